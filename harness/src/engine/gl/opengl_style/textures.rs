//! Textures, the window, and the framebuffers that are made of them.

use std::collections::HashMap;

use glow::{self as gl, HasContext, PixelUnpackData};

use super::{Observation, state};
use crate::engine::EngineError;
use crate::engine::gl::context::Context;
use crate::engine::gl::formats::{self, Storage, Transfer};
use crate::engine::gl::names;
use crate::format::{Channel, Format};
use crate::script::Filter;
use crate::script::opengl::{Attachment, Case, Framebuffer, Profile, Sampling, Target, Texture, TextureId};

const WINDOW_FORMAT: Format = Format::R8G8B8A8_UNORM;

/// A framebuffer, with the format and size of its first colour attachment.
#[derive(Clone, Copy)]
struct Surface {
    framebuffer: gl::Framebuffer,
    format: Format,
    size: [u32; 2],
}

#[derive(Clone, Copy)]
enum Object {
    Texture(gl::Texture),
    Renderbuffer(gl::Renderbuffer),
}

pub(super) struct Textures {
    /// Each is made when it is first used.
    objects: HashMap<TextureId, Object>,
    window: Surface,
    drawn: Surface,
    read: Surface,
}

impl Textures {
    /// Makes the window, with black colours and the farthest depth, and draws to and reads from it.
    pub fn new(gl: &Context<'_>, case: &Case) -> Result<Self, EngineError> {
        let window = Surface { framebuffer: gl.new_framebuffer()?, format: WINDOW_FORMAT, size: case.window };
        let depth = case.has_depth.then_some((gl::DEPTH_ATTACHMENT, gl::DEPTH_COMPONENT24));
        for (attachment, internal) in [(gl::COLOR_ATTACHMENT0, gl::RGBA8)].into_iter().chain(depth) {
            let image = Some(renderbuffer(gl, internal, case.window, 1)?);
            // SAFETY: the context is current.
            unsafe { gl.framebuffer_renderbuffer(gl::FRAMEBUFFER, attachment, gl::RENDERBUFFER, image) };
        }
        // SAFETY: the context is current.
        unsafe { gl.viewport(0, 0, case.window[0] as i32, case.window[1] as i32) };
        state::clear(gl, Some([0.0; 4]), Some(1.0));
        gl.errors(EngineError::Pipeline)?;
        Ok(Self { objects: HashMap::new(), window, drawn: window, read: window })
    }

    fn object(&mut self, gl: &Context<'_>, case: &Case, id: TextureId) -> Result<Object, EngineError> {
        if let Some(&object) = self.objects.get(&id) {
            return Ok(object);
        }
        let source = &case.textures[id.0];
        let storage = formats::required_storage(source.format)?;
        let object = match (source.target, source.size) {
            (Target::Renderbuffer, [width, height, _]) => {
                Object::Renderbuffer(renderbuffer(gl, storage.internal, [width, height], source.samples)?)
            }
            _ => Object::Texture(texture(gl, source, &storage)?),
        };
        Ok(*self.objects.entry(id).or_insert(object))
    }

    fn texture(&mut self, gl: &Context<'_>, case: &Case, id: TextureId) -> Result<gl::Texture, EngineError> {
        match self.object(gl, case, id)? {
            Object::Texture(texture) => Ok(texture),
            Object::Renderbuffer(_) => Err(EngineError::Execute("a shader cannot use a renderbuffer".into())),
        }
    }

    pub fn bind(
        &mut self,
        gl: &Context<'_>,
        case: &Case,
        unit: u32,
        id: TextureId,
        sampling: &Sampling,
    ) -> Result<(), EngineError> {
        let (texture, target) = (self.texture(gl, case, id)?, case.textures[id.0].target as u32);
        let default = Sampling::default();
        // SAFETY: a border colour is four values.
        unsafe {
            gl.active_texture(gl::TEXTURE0 + unit);
            gl.bind_texture(target, Some(texture));
            let set = |name, value: u32| gl.tex_parameter_i32(target, name, value as i32);
            let has_levels = target != gl::TEXTURE_RECTANGLE;
            set(gl::TEXTURE_MAG_FILTER, names::filter(sampling.mag_filter, None));
            set(
                gl::TEXTURE_MIN_FILTER,
                names::filter(sampling.min_filter, sampling.mipmap_filter.filter(|_| has_levels)),
            );
            for (axis, mode) in names::WRAP_AXES.into_iter().zip(sampling.wrap.map(names::wrap)) {
                set(axis, if mode == gl::REPEAT && !has_levels { gl::CLAMP_TO_EDGE } else { mode });
            }
            if has_levels {
                set(gl::TEXTURE_BASE_LEVEL, sampling.base_level);
                set(gl::TEXTURE_MAX_LEVEL, sampling.max_level);
            }
            set(gl::TEXTURE_COMPARE_MODE, sampling.compare.map_or(gl::NONE, |_| gl::COMPARE_REF_TO_TEXTURE));
            sampling.compare.into_iter().for_each(|op| set(gl::TEXTURE_COMPARE_FUNC, names::comparison(op)));
            if sampling.red <= Channel::Alpha {
                set(gl::TEXTURE_SWIZZLE_R, gl::RED + sampling.red as u32);
            }
            if !gl.is.is_es() || sampling.border_color != default.border_color {
                gl.tex_parameter_f32_slice(target, gl::TEXTURE_BORDER_COLOR, &sampling.border_color);
            }
            if !gl.is.is_es() || sampling.lod_bias != default.lod_bias {
                gl.tex_parameter_f32(target, gl::TEXTURE_LOD_BIAS, sampling.lod_bias);
            }
            // A translation may run in the compatibility profile though its source was written for another.
            let is_borrowed = gl.is.profile == Profile::Compatibility && case.profile != Profile::Compatibility;
            let depth_mode = sampling.depth_mode.map(|mode| mode as u32).or(is_borrowed.then_some(gl::RED));
            if let Some(mode) = depth_mode.filter(|&mode| mode != gl::RED || gl.is.profile == Profile::Compatibility) {
                set(names::DEPTH_TEXTURE_MODE, mode);
            }
        }
        Ok(())
    }

    pub fn bind_image(
        &mut self,
        gl: &Context<'_>,
        case: &Case,
        unit: u32,
        id: TextureId,
        format: Format,
    ) -> Result<(), EngineError> {
        let (texture, internal) = (self.texture(gl, case, id)?, formats::required_storage(format)?.internal);
        // SAFETY: the context is current.
        unsafe { gl.bind_image_texture(unit, Some(texture), 0, false, 0, gl::READ_WRITE, internal) };
        Ok(())
    }

    pub fn draw_to(&mut self, gl: &Context<'_>, case: &Case, framebuffer: &Framebuffer) -> Result<(), EngineError> {
        self.drawn = self.surface(gl, case, framebuffer)?;
        self.select(gl, self.read);
        Ok(())
    }

    pub fn read_from(&mut self, gl: &Context<'_>, case: &Case, framebuffer: &Framebuffer) -> Result<(), EngineError> {
        self.read = self.surface(gl, case, framebuffer)?;
        self.select(gl, self.read);
        Ok(())
    }

    fn select(&self, gl: &Context<'_>, read: Surface) {
        // SAFETY: the context is current.
        unsafe {
            gl.bind_framebuffer(gl::DRAW_FRAMEBUFFER, Some(self.drawn.framebuffer));
            gl.bind_framebuffer(gl::READ_FRAMEBUFFER, Some(read.framebuffer));
        }
    }

    fn surface(&mut self, gl: &Context<'_>, case: &Case, source: &Framebuffer) -> Result<Surface, EngineError> {
        let Framebuffer::Attachments(attachments) = source else { return Ok(self.window) };
        let framebuffer = gl.new_framebuffer()?;
        let mut points = vec![gl::NONE; attachments.len()];
        let mut first = None;
        for ((point, attachment), buffer) in (gl::COLOR_ATTACHMENT0..).zip(attachments).zip(&mut points) {
            let Some(attachment) = *attachment else { continue };
            let source = &case.textures[attachment.texture.0];
            attach(gl, point, self.object(gl, case, attachment.texture)?, source.target, attachment);
            let [width, height, _] = source.extent(attachment.level.saturating_sub(source.first_level));
            let size = [width, if source.target.axes() == 1 { 1 } else { height }];
            first.get_or_insert((point, Surface { framebuffer, format: source.format, size }));
            *buffer = point;
        }
        let (point, surface) = first.ok_or_else(|| EngineError::Execute("the framebuffer has no attachment".into()))?;
        // SAFETY: the context is current.
        unsafe {
            gl.draw_buffers(&points);
            gl.read_buffer(point);
        }
        gl.errors(EngineError::Execute)?;
        gl.is.require(gl.is_framebuffer_complete(), format_args!("this framebuffer of format {}", surface.format))?;
        Ok(surface)
    }

    pub fn blit(&self, gl: &Context<'_>, filter: Filter) {
        let [[from_x, from_y], [to_x, to_y]] =
            [self.read, self.drawn].map(|surface| surface.size.map(|size| size as i32));
        // SAFETY: the context is current.
        unsafe {
            gl.blit_framebuffer(
                0,
                0,
                from_x,
                from_y,
                0,
                0,
                to_x,
                to_y,
                gl::COLOR_BUFFER_BIT,
                names::filter(filter, None),
            )
        }
    }

    pub fn read_color(&self, gl: &Context<'_>) -> Result<Observation, EngineError> {
        self.read_surface(gl, self.read)
    }

    pub fn read_window(&self, gl: &Context<'_>) -> Result<Observation, EngineError> {
        self.read_surface(gl, self.window)
    }

    pub fn read_depth(&self, gl: &Context<'_>) -> Result<Observation, EngineError> {
        self.read_surface(gl, Surface { format: Format::X8_D24_UNORM_PACK32, ..self.window })
    }

    fn read_surface(&self, gl: &Context<'_>, surface: Surface) -> Result<Observation, EngineError> {
        let Surface { format, size, .. } = surface;
        let transfer = formats::es_read_transfer(format).unwrap_or(formats::required_storage(format)?.transfer);
        let count = size[0] as usize * size[1] as usize;
        let mut texels = vec![0; count * transfer.layout.stride];
        self.select(gl, surface);
        gl.read_texels(size, &transfer, &mut texels);
        self.select(gl, self.read);
        Ok(Observation::Image(format, size, formats::transcoded(&transfer.layout, texels, format.layout())))
    }
}

fn attach(gl: &Context<'_>, point: u32, object: Object, target: Target, Attachment { level, layer, .. }: Attachment) {
    let (bound, level) = (gl::FRAMEBUFFER, level as i32);
    // SAFETY: the context is current.
    unsafe {
        let texture = match object {
            Object::Renderbuffer(image) => {
                return gl.framebuffer_renderbuffer(bound, point, gl::RENDERBUFFER, Some(image));
            }
            Object::Texture(texture) => Some(texture),
        };
        match (target, layer) {
            (Target::D2 | Target::Rectangle, _) => {
                gl.framebuffer_texture_2d(bound, point, target as u32, texture, level)
            }
            (Target::D1, _) | (_, None) => gl.framebuffer_texture(bound, point, texture, level),
            (Target::Cube, Some(face)) => {
                gl.framebuffer_texture_2d(bound, point, gl::TEXTURE_CUBE_MAP_POSITIVE_X + face, texture, level);
            }
            (_, Some(layer)) => gl.framebuffer_texture_layer(bound, point, texture, level, layer as i32),
        }
    }
}

fn renderbuffer(
    gl: &Context<'_>,
    internal: u32,
    [width, height]: [u32; 2],
    samples: u32,
) -> Result<gl::Renderbuffer, EngineError> {
    gl.within(width.max(height).into(), gl::MAX_RENDERBUFFER_SIZE, "pixels along a framebuffer")?;
    let samples = if samples > 1 { samples } else { 0 };
    gl.within(samples.into(), gl::MAX_SAMPLES, "samples")?;
    // SAFETY: the context is current.
    unsafe {
        let image = gl.create_renderbuffer().map_err(EngineError::Pipeline)?;
        gl.bind_renderbuffer(gl::RENDERBUFFER, Some(image));
        gl.renderbuffer_storage_multisample(gl::RENDERBUFFER, samples as i32, internal, width as i32, height as i32);
        Ok(image)
    }
}

/// Makes a texture on the last unit, so that no binding of the case's changes.
fn texture(gl: &Context<'_>, source: &Texture, storage: &Storage) -> Result<gl::Texture, EngineError> {
    let Transfer { components, kind, ref layout } = storage.transfer;
    let target = source.target as u32;
    let axes = match source.target {
        Target::D1 => 1,
        Target::D3 | Target::D2Array | Target::CubeArray => 3,
        _ => 2,
    };
    // SAFETY: the texels of each level, and of each face in it, fill that image.
    unsafe {
        let texture = gl.create_texture().map_err(EngineError::Execute)?;
        gl.active_texture(gl::TEXTURE0 + gl.limit(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1);
        gl.bind_texture(target, Some(texture));
        let ([width, height, depth], levels) = (source.size.map(|size| size as i32), source.levels.len() as i32);
        // OpenGL ES takes only immutable textures as images.
        let is_immutable = source.is_immutable || gl.is.is_es() && source.first_level == 0 && source.levels.len() == 1;
        match axes {
            _ if !is_immutable => {}
            1 => gl.tex_storage_1d(target, levels, storage.internal, width),
            2 => gl.tex_storage_2d(target, levels, storage.internal, width, height),
            _ => gl.tex_storage_3d(target, levels, storage.internal, width, height, depth),
        }
        for (step, texels) in (0..).zip(&source.levels) {
            let extent = source.extent(step);
            let mut texels = formats::transcoded(source.format.layout(), texels.clone(), layout);
            texels.resize(extent.iter().fold(layout.stride, |size, &side| size * side as usize), 0);
            let (level, [width, height, depth]) = ((source.first_level + step) as i32, extent.map(|size| size as i32));
            let (first, faces) =
                if source.target == Target::Cube { (gl::TEXTURE_CUBE_MAP_POSITIVE_X, extent[2]) } else { (target, 1) };
            for (face, texels) in (first..).zip(texels.chunks_exact((texels.len() / faces.max(1) as usize).max(1))) {
                let (internal, data) = (storage.internal as i32, PixelUnpackData::Slice(Some(texels)));
                match (axes, is_immutable) {
                    (1, false) => gl.tex_image_1d(face, level, internal, width, 0, components, kind, data),
                    (2, false) => gl.tex_image_2d(face, level, internal, width, height, 0, components, kind, data),
                    (_, false) => {
                        gl.tex_image_3d(face, level, internal, width, height, depth, 0, components, kind, data)
                    }
                    (1, true) => {
                        (gl.more.TexSubImage1D)(face, level, 0, width, components, kind, texels.as_ptr().cast())
                    }
                    (2, true) => gl.tex_sub_image_2d(face, level, 0, 0, width, height, components, kind, data),
                    (_, true) => {
                        gl.tex_sub_image_3d(face, level, 0, 0, 0, width, height, depth, components, kind, data)
                    }
                }
            }
        }
        Ok(texture)
    }
}
