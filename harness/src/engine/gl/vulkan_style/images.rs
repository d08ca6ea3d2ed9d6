//! A script's images as textures, and its samplers. Row 0 of a texture is Vulkan's top row.

use glow::{self as gl, HasContext, PixelPackData, PixelUnpackData};

use crate::engine::gl::context::Context;
use crate::engine::gl::formats::{self, Storage, Transfer};
use crate::engine::gl::{NEVER, names};
use crate::engine::{EngineError, inexpressible};
use crate::format::{Aspect, Format, Numeric};
use crate::outcome::SkipReason;
use crate::script::{AddressMode, BorderColor, Dimension, ImageShape, Plane, Sampler};

pub(super) struct Image {
    pub texture: gl::Texture,
    pub target: u32,
    pub storage: Storage,
    pub format: Format,
    shape: ImageShape,
}

impl Image {
    /// A texture of zeros.
    pub fn new(gl: &Context<'_>, format: Format, shape: ImageShape) -> Result<Self, EngineError> {
        let storage = formats::required_storage(format)?;
        gl.is.require(gl.is.offers(42, 30, &["GL_ARB_texture_storage"]), "immutable textures")?;
        let (target, size_limit) = match shape.dimension {
            Dimension::TwoArray if shape.samples > 1 => {
                return Err(SkipReason::NotImplemented("multisampled array textures on OpenGL".into()).into());
            }
            _ if shape.samples > 1 => (gl::TEXTURE_2D_MULTISAMPLE, gl::MAX_TEXTURE_SIZE),
            // GLSL ES has no one-dimensional images, so its translations read a row of a two-dimensional one.
            Dimension::One if !gl.is.is_es() => (gl::TEXTURE_1D, gl::MAX_TEXTURE_SIZE),
            Dimension::One | Dimension::Two => (gl::TEXTURE_2D, gl::MAX_TEXTURE_SIZE),
            Dimension::Three => (gl::TEXTURE_3D, gl::MAX_3D_TEXTURE_SIZE),
            Dimension::OneArray if !gl.is.is_es() => (gl::TEXTURE_1D_ARRAY, gl::MAX_ARRAY_TEXTURE_LAYERS),
            Dimension::OneArray | Dimension::TwoArray => (gl::TEXTURE_2D_ARRAY, gl::MAX_ARRAY_TEXTURE_LAYERS),
            Dimension::Cube => (gl::TEXTURE_CUBE_MAP, gl::MAX_CUBE_MAP_TEXTURE_SIZE),
            Dimension::CubeArray => {
                gl.is.require(gl.is.offers(40, 32, &["GL_ARB_texture_cube_map_array"]), "arrays of cubes")?;
                (gl::TEXTURE_CUBE_MAP_ARRAY, gl::MAX_CUBE_MAP_TEXTURE_SIZE)
            }
        };
        gl.within(shape.width.max(shape.height).max(shape.depth).into(), size_limit, "texels along an image")?;
        let [width, height, depth] = shape.extent(0).map(|size| size as i32);
        let (levels, samples, internal) = (shape.mip_levels as i32, shape.samples as i32, storage.internal);
        // SAFETY: the context is current.
        let texture = unsafe {
            let texture = gl.create_texture().map_err(EngineError::Pipeline)?;
            gl.bind_texture(target, Some(texture));
            match target {
                gl::TEXTURE_1D => gl.tex_storage_1d(target, levels, internal, width),
                gl::TEXTURE_1D_ARRAY => gl.tex_storage_2d(target, levels, internal, width, depth),
                gl::TEXTURE_2D | gl::TEXTURE_CUBE_MAP => gl.tex_storage_2d(target, levels, internal, width, height),
                gl::TEXTURE_2D_MULTISAMPLE => {
                    gl.tex_storage_2d_multisample(target, samples, internal, width, height, true)
                }
                _ => gl.tex_storage_3d(target, levels, internal, width, height, depth),
            }
            // Vulkan and OpenGL ES always filter across the edges of a cube.
            if matches!(shape.dimension, Dimension::Cube | Dimension::CubeArray) && gl.is.offers(32, NEVER, &[]) {
                gl.enable(gl::TEXTURE_CUBE_MAP_SEAMLESS);
            }
            // A driver may give more samples than it is asked for.
            let is_exact = samples == 1 || gl.get_tex_level_parameter_i32(target, 0, gl::TEXTURE_SAMPLES) == samples;
            let unsupported = || gl.is.lacks(format_args!("images of format {format} with {samples} samples"));
            gl.errors(|_| unsupported())?;
            is_exact.then_some(texture).ok_or_else(unsupported)?
        };
        let image = Self { texture, target, storage, format, shape };
        image.zero(gl)?;
        Ok(image)
    }

    fn zero(&self, gl: &Context<'_>) -> Result<(), EngineError> {
        if self.shape.samples > 1 {
            self.alone_in_framebuffer(gl, 0, 0)?;
            self.clear_attached(gl, 0, [0.0; 4], 0.0, 0);
            return Ok(());
        }
        let zeros = vec![0; self.shape.texels(0) * self.storage.transfer.layout.stride];
        (0..self.shape.mip_levels).for_each(|level| self.upload(gl, level, &zeros));
        // SAFETY: the context is current, and the texture is bound.
        unsafe {
            // These make an integer or depth texture complete, which an image unit asks of it.
            gl.tex_parameter_i32(self.target, gl::TEXTURE_MIN_FILTER, gl::NEAREST_MIPMAP_NEAREST as i32);
            gl.tex_parameter_i32(self.target, gl::TEXTURE_MAG_FILTER, gl::NEAREST as i32);
        }
        Ok(())
    }

    /// Where it attaches to a framebuffer, if `location` is its place among the colours.
    pub fn attachment(&self, location: u32) -> u32 {
        match self.format.aspects() {
            [Aspect::Color] => gl::COLOR_ATTACHMENT0 + location,
            [Aspect::Depth] => gl::DEPTH_ATTACHMENT,
            [Aspect::Stencil] => gl::STENCIL_ATTACHMENT,
            _ => gl::DEPTH_STENCIL_ATTACHMENT,
        }
    }

    /// Attaches one slice of a level to the bound framebuffer.
    pub fn attach(&self, gl: &Context<'_>, location: u32, level: u32, slice: u32) {
        let (attachment, texture, level) = (self.attachment(location), Some(self.texture), level as i32);
        // SAFETY: the context is current.
        unsafe {
            match self.target {
                gl::TEXTURE_1D => gl.framebuffer_texture(gl::FRAMEBUFFER, attachment, texture, level),
                gl::TEXTURE_CUBE_MAP => {
                    gl.framebuffer_texture_2d(gl::FRAMEBUFFER, attachment, face(slice), texture, level)
                }
                gl::TEXTURE_2D | gl::TEXTURE_2D_MULTISAMPLE => {
                    gl.framebuffer_texture_2d(gl::FRAMEBUFFER, attachment, self.target, texture, level)
                }
                _ => gl.framebuffer_texture_layer(gl::FRAMEBUFFER, attachment, texture, level, slice as _),
            }
        }
    }

    /// Binds a new framebuffer that has only this image.
    pub fn alone_in_framebuffer(
        &self,
        gl: &Context<'_>,
        level: u32,
        slice: u32,
    ) -> Result<gl::Framebuffer, EngineError> {
        let framebuffer = gl.new_framebuffer()?;
        self.attach(gl, 0, level, slice);
        gl.is.require(gl.is_framebuffer_complete(), format_args!("attachments of format {}", self.format))?;
        Ok(framebuffer)
    }

    /// Clears it where it is attached to the bound framebuffer. An integer image is given the bits of `color`.
    pub fn clear_attached(&self, gl: &Context<'_>, location: u32, color: [f32; 4], depth: f32, stencil: u32) {
        let bits = color.map(f32::to_bits);
        // SAFETY: a colour is four values, and a depth or a stencil value is one.
        unsafe {
            for aspect in self.format.aspects() {
                match (aspect, self.format.numeric()) {
                    (Aspect::Depth, _) => gl.clear_buffer_f32_slice(gl::DEPTH, 0, &[depth]),
                    (Aspect::Stencil, _) => gl.clear_buffer_i32_slice(gl::STENCIL, 0, &[stencil as i32]),
                    (_, Numeric::Uint) => gl.clear_buffer_u32_slice(gl::COLOR, location, &bits),
                    (_, Numeric::Sint) => {
                        gl.clear_buffer_i32_slice(gl::COLOR, location, bytemuck::cast_slice(&bits));
                    }
                    _ => gl.clear_buffer_f32_slice(gl::COLOR, location, &color),
                }
            }
        }
    }

    /// A texture of the levels from `first` on.
    pub fn levels_from(&self, gl: &Context<'_>, first: u32) -> Result<gl::Texture, EngineError> {
        if first == 0 {
            return Ok(self.texture);
        }
        let has_views = gl.is.offers(43, NEVER, &["GL_ARB_texture_view", "GL_OES_texture_view"]);
        gl.is.require(has_views, "texture views")?;
        // SAFETY: the context is current.
        unsafe {
            let view = gl.create_texture().map_err(EngineError::Pipeline)?;
            let (internal, count) = (self.storage.internal, self.shape.mip_levels - first);
            let make = if gl.is.is_es() { gl.more.TextureViewOES } else { gl.more.TextureView };
            make(view.0.get(), self.target, self.texture.0.get(), internal, first, count, 0, self.shape.layers());
            Ok(view)
        }
    }

    pub fn write(&self, gl: &Context<'_>, plane: Plane, bytes: &[u8]) -> Result<(), EngineError> {
        let (own, layout) = (self.format.aspect_format(plane.aspect).layout(), &self.storage.transfer.layout);
        let mut texels = vec![0; self.shape.texels(plane.level) * layout.stride];
        // Depth and stencil are written together, so the other one must be read first.
        if self.format.aspects().len() > 1 {
            self.download(gl, plane.level, &self.storage.transfer, &mut texels)?;
        }
        formats::transcode(own, bytes, layout, &mut texels);
        if self.format == Format::X8_D24_UNORM_PACK32 {
            // The driver scales 32 bits down to 24, which is exact only if the top bits repeat.
            texels.chunks_exact_mut(4).for_each(|texel| texel[0] = texel[3]);
        }
        self.upload(gl, plane.level, &texels);
        Ok(())
    }

    pub fn read(&self, gl: &Context<'_>, plane: Plane, bytes: &mut [u8]) -> Result<(), EngineError> {
        let widened = gl.is.is_es().then(|| formats::es_read_transfer(self.format)).flatten();
        let transfer = widened.as_ref().unwrap_or(&self.storage.transfer);
        let mut texels = vec![0; self.shape.texels(plane.level) * transfer.layout.stride];
        self.download(gl, plane.level, transfer, &mut texels)?;
        formats::transcode(&transfer.layout, &texels, self.format.aspect_format(plane.aspect).layout(), bytes);
        Ok(())
    }

    fn upload(&self, gl: &Context<'_>, level: u32, texels: &[u8]) {
        let Transfer { components, kind, ref layout } = self.storage.transfer;
        assert!(texels.len() >= self.shape.texels(level) * layout.stride);
        let [width, height, depth] = self.shape.extent(level).map(|size| size as i32);
        let (target, level, data) = (self.target, level as i32, PixelUnpackData::Slice(Some(texels)));
        // SAFETY: the texels fill the level.
        unsafe {
            gl.bind_texture(target, Some(self.texture));
            match target {
                gl::TEXTURE_1D => {
                    (gl.more.TexSubImage1D)(target, level, 0, width, components, kind, texels.as_ptr().cast())
                }
                gl::TEXTURE_2D => gl.tex_sub_image_2d(target, level, 0, 0, width, height, components, kind, data),
                gl::TEXTURE_1D_ARRAY => gl.tex_sub_image_2d(target, level, 0, 0, width, depth, components, kind, data),
                gl::TEXTURE_CUBE_MAP => {
                    for (index, texels) in (0..6).zip(texels.chunks_exact((width * height) as usize * layout.stride)) {
                        let data = PixelUnpackData::Slice(Some(texels));
                        gl.tex_sub_image_2d(face(index), level, 0, 0, width, height, components, kind, data);
                    }
                }
                _ => gl.tex_sub_image_3d(target, level, 0, 0, 0, width, height, depth, components, kind, data),
            }
        }
    }

    fn download(
        &self,
        gl: &Context<'_>,
        level: u32,
        transfer: &Transfer,
        texels: &mut [u8],
    ) -> Result<(), EngineError> {
        let Transfer { components, kind, ref layout } = *transfer;
        assert!(texels.len() == self.shape.texels(level) * layout.stride);
        let [width, height, depth] = self.shape.extent(level);
        // SAFETY: the texels have room for the level, and each chunk for one slice of it.
        unsafe {
            if !gl.is.is_es() {
                gl.bind_texture(self.target, Some(self.texture));
                let is_cube = self.target == gl::TEXTURE_CUBE_MAP;
                for (index, texels) in (0..).zip(texels.chunks_exact_mut(texels.len() / if is_cube { 6 } else { 1 })) {
                    let target = if is_cube { face(index) } else { self.target };
                    gl.get_tex_image(target, level as i32, components, kind, PixelPackData::Slice(Some(texels)));
                }
                return Ok(());
            }
            gl.errors(EngineError::Execute)?;
            for (slice, texels) in (0..).zip(texels.chunks_exact_mut(texels.len() / depth as usize)) {
                let framebuffer = self.alone_in_framebuffer(gl, level, slice)?;
                gl.read_texels([width, height], transfer, texels);
                gl.delete_framebuffer(framebuffer);
            }
        }
        gl.errors(|_| gl.is.lacks(format_args!("reading back images of format {}", self.format)))
    }
}

fn face(index: u32) -> u32 {
    gl::TEXTURE_CUBE_MAP_POSITIVE_X + index
}

pub(super) fn sampler(gl: &Context<'_>, source: &Sampler) -> Result<gl::Sampler, EngineError> {
    if !source.normalized_coordinates {
        return Err(inexpressible("samplers with unnormalized coordinates"));
    }
    // SAFETY: a border colour is four values.
    unsafe {
        let sampler = gl.create_sampler().map_err(EngineError::Pipeline)?;
        let set = |name, value: u32| gl.sampler_parameter_i32(sampler, name, value as i32);
        set(gl::TEXTURE_MIN_FILTER, names::filter(source.min_filter, Some(source.mipmap_filter)));
        set(gl::TEXTURE_MAG_FILTER, names::filter(source.mag_filter, None));
        gl.sampler_parameter_f32(sampler, gl::TEXTURE_MIN_LOD, source.min_lod);
        gl.sampler_parameter_f32(sampler, gl::TEXTURE_MAX_LOD, source.max_lod);
        if let Some(compare) = source.compare {
            set(gl::TEXTURE_COMPARE_MODE, gl::COMPARE_REF_TO_TEXTURE);
            set(gl::TEXTURE_COMPARE_FUNC, names::comparison(compare));
        }
        gl.errors(EngineError::Pipeline)?;
        for (axis, mode) in names::WRAP_AXES.into_iter().zip(source.address_modes) {
            set(axis, names::wrap(mode));
            gl.errors(|_| gl.is.lacks(format_args!("the address mode {mode:?}")))?;
        }
        if source.address_modes.contains(&AddressMode::ClampToBorder) {
            use BorderColor::{IntOpaqueBlack, IntOpaqueWhite, IntTransparentBlack};
            let color = [[0, 0, 0, 0], [0, 0, 0, 1], [1, 1, 1, 1]][source.border_color as usize / 2];
            if matches!(source.border_color, IntTransparentBlack | IntOpaqueBlack | IntOpaqueWhite) {
                (gl.more.SamplerParameterIiv)(sampler.0.get(), gl::TEXTURE_BORDER_COLOR, color.as_ptr());
            } else {
                gl.sampler_parameter_f32_slice(sampler, gl::TEXTURE_BORDER_COLOR, &color.map(|value| value as f32));
            }
        }
        Ok(sampler)
    }
}
