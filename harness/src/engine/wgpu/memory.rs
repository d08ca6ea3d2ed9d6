//! A case's buffers and images on the device, and copies to and from them.

use std::borrow::Cow;

use wgpu::{TextureFormatFeatureFlags as FormatFlags, TextureUsages};

use super::gpu::Gpu;
use super::{depth, formats, inexpressible, lacks};
use crate::engine::{EngineError, Place};
use crate::format::{Aspect, Format};
use crate::script::{Buffer, BufferId, Dimension, ImageShape, Plane, Script, Usage};

/// A script's buffer as plain memory.
enum Linear {
    /// Memory that no shader writes. Vertices, indices and texels are converted from here.
    Host(Vec<u8>),
    /// Memory that is bound as a uniform or storage buffer, padded to whole words.
    Device(wgpu::Buffer),
}

/// Every buffer and image of one case.
pub struct Memory<'a> {
    gpu: &'a Gpu,
    script: &'a Script,
    linear: Vec<Option<Linear>>,
    textures: Vec<Option<wgpu::Texture>>,
}

/// Every use to which a shader's buffer can be put.
pub const BUFFER_USAGES: wgpu::BufferUsages = wgpu::BufferUsages::UNIFORM
    .union(wgpu::BufferUsages::STORAGE)
    .union(wgpu::BufferUsages::COPY_SRC)
    .union(wgpu::BufferUsages::COPY_DST);

impl<'a> Memory<'a> {
    pub fn new(gpu: &'a Gpu, script: &'a Script) -> Result<Self, EngineError> {
        // Shaders declare a BGRA storage image as `rgba8`, and WebGPU insists that the two formats agree.
        let is_bgra = |buffer: &Buffer| buffer.format == Some(Format::B8G8R8A8_UNORM);
        let as_rgba =
            script.buffers.iter().any(|buffer| is_bgra(buffer) && buffer.usage.contains(Usage::STORAGE_IMAGE));
        let mut memory = Self { gpu, script, linear: Vec::new(), textures: Vec::new() };
        for buffer in &script.buffers {
            memory.linear.push(if buffer.usage.intersects(Usage::UNIFORM | Usage::STORAGE) {
                let size = buffer.size.next_multiple_of(4) as u64;
                gpu.require_limit("bytes in a buffer", size, gpu.limits.max_buffer_size)?;
                Some(Linear::Device(gpu.buffer(size, BUFFER_USAGES)))
            } else {
                buffer.usage.intersects(Usage::LINEAR).then(|| Linear::Host(vec![0; buffer.size]))
            });
            memory.textures.push(match (buffer.image, buffer.format) {
                (Some(shape), Some(format)) if buffer.usage.intersects(Usage::IMAGE) => {
                    let format = if as_rgba && is_bgra(buffer) { Format::R8G8B8A8_UNORM } else { format };
                    Some(create_texture(gpu, shape, format, buffer.usage)?)
                }
                _ => None,
            });
        }
        Ok(memory)
    }

    /// The device's copy of a uniform or storage buffer.
    pub fn buffer(&self, id: BufferId) -> Result<&wgpu::Buffer, EngineError> {
        match &self.linear[id.0] {
            Some(Linear::Device(buffer)) => Ok(buffer),
            _ => Err(self.misuse(id, "a uniform or storage buffer")),
        }
    }

    /// The device's copy of an image.
    pub fn texture(&self, id: BufferId) -> Result<&wgpu::Texture, EngineError> {
        self.textures[id.0].as_ref().ok_or_else(|| self.misuse(id, "an image"))
    }

    fn misuse(&self, id: BufferId, expected: &str) -> EngineError {
        EngineError::Execute(format!("`{}` is not {expected}", self.script[id].name))
    }

    /// What a buffer holds after all earlier work.
    pub fn contents(&self, id: BufferId) -> Result<Cow<'_, [u8]>, EngineError> {
        if let Some(Linear::Host(bytes)) = &self.linear[id.0] {
            return Ok(bytes.into());
        }
        self.gpu.read_buffer(self.buffer(id)?, self.script[id].size).map(Cow::from)
    }

    pub fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), EngineError> {
        let mut bytes = Cow::from(bytes);
        match place {
            Place::Buffer(id) => {
                if let Some(Linear::Host(host)) = &mut self.linear[id.0] {
                    *host = bytes.into_owned();
                    return Ok(());
                }
                let buffer = self.buffer(id)?;
                if bytes.len() as u64 != buffer.size() {
                    bytes.to_mut().resize(buffer.size() as usize, 0);
                }
                self.gpu.queue.write_buffer(buffer, 0, &bytes);
            }
            Place::Image(id, plane) => {
                let (to, format) = self.plane(id, plane)?;
                if plane.aspect == Aspect::Depth && format != Format::D16_UNORM {
                    depth::write(self.gpu, to.texture, plane.level, format, &bytes);
                    return Ok(());
                }
                if is_swapped(format, to.texture) {
                    formats::swap_red_and_blue(bytes.to_mut());
                }
                self.gpu.write_texture(to, &bytes);
            }
        }
        Ok(())
    }

    pub fn read(&self, place: Place, bytes: &mut [u8]) -> Result<(), EngineError> {
        match place {
            Place::Buffer(id) => bytes.copy_from_slice(&self.contents(id)?),
            Place::Image(id, plane) => {
                let (from, format) = self.plane(id, plane)?;
                if format == Format::X8_D24_UNORM_PACK32 {
                    return depth::read(self.gpu, from.texture, plane.level, format, bytes);
                }
                self.gpu.read_texture(from, bytes)?;
                if is_swapped(format, from.texture) {
                    formats::swap_red_and_blue(bytes);
                }
            }
        }
        Ok(())
    }

    /// Where a plane is, and the format of its texels on the host.
    fn plane(&self, id: BufferId, plane: Plane) -> Result<(wgpu::TexelCopyTextureInfo<'_>, Format), EngineError> {
        let format = self.script[id].format.ok_or_else(|| self.misuse(id, "an image"))?;
        let aspect = match plane.aspect {
            Aspect::Color => wgpu::TextureAspect::All,
            Aspect::Depth => wgpu::TextureAspect::DepthOnly,
            Aspect::Stencil => wgpu::TextureAspect::StencilOnly,
        };
        let place = wgpu::TexelCopyTextureInfo { mip_level: plane.level, aspect, ..self.texture(id)?.as_image_copy() };
        Ok((place, format.aspect_format(plane.aspect)))
    }
}

fn is_swapped(format: Format, texture: &wgpu::Texture) -> bool {
    format == Format::B8G8R8A8_UNORM && texture.format() == wgpu::TextureFormat::Rgba8Unorm
}

/// Creates an image. One of one dimension is a row of a two-dimensional texture, as the translator declares it.
pub fn create_texture(
    gpu: &Gpu,
    shape: ImageShape,
    format: Format,
    usage: Usage,
) -> Result<wgpu::Texture, EngineError> {
    let native = formats::texture_format(format).ok_or_else(|| inexpressible(format!("images of format {format}")))?;
    gpu.require(native.required_features())?;
    let features = gpu.format_features(native);

    let is_multisampled = shape.samples > 1;
    if is_multisampled && usage.contains(Usage::STORAGE_IMAGE) {
        return Err(inexpressible("multisampled storage images"));
    }
    if !features.flags.sample_count_supported(shape.samples) {
        return Err(lacks(format!("{} samples of format {format}", shape.samples)));
    }
    // Of multisampled images, wgpu's OpenGL backend can make only renderbuffers.
    let is_renderbuffer = is_multisampled && gpu.is_opengl();
    if is_renderbuffer && usage.intersects(Usage::IMAGE - Usage::COLOR_ATTACHMENT - Usage::DEPTH_STENCIL_ATTACHMENT) {
        return Err(lacks("multisampled textures on wgpu's OpenGL backend"));
    }
    let mut usages = if is_renderbuffer { TextureUsages::empty() } else { TextureUsages::TEXTURE_BINDING };
    if !is_multisampled {
        usages |= TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    }
    let is_attachment = usage.intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT);
    if is_attachment || is_multisampled || native.has_depth_aspect() {
        usages |= TextureUsages::RENDER_ATTACHMENT;
    }
    if usage.contains(Usage::STORAGE_IMAGE) {
        usages |= TextureUsages::STORAGE_BINDING;
        if features.flags.contains(FormatFlags::STORAGE_ATOMIC) {
            usages |= features.allowed_usages & TextureUsages::STORAGE_ATOMIC;
        }
    }
    let missing = usages - features.allowed_usages;
    if !missing.is_empty() {
        return Err(lacks(format!("format {format} with {missing:?}")));
    }

    let (dimension, limit) = match shape.dimension {
        Dimension::Three => (wgpu::TextureDimension::D3, gpu.limits.max_texture_dimension_3d),
        _ => (wgpu::TextureDimension::D2, gpu.limits.max_texture_dimension_2d),
    };
    gpu.require_limit("layers in an image", shape.layers(), gpu.limits.max_texture_array_layers)?;
    gpu.require_limit("texels along an image", shape.width.max(shape.height).max(shape.depth), limit)?;
    Ok(gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: shape.width, height: shape.height, depth_or_array_layers: shape.depth },
        mip_level_count: shape.mip_levels,
        sample_count: shape.samples,
        dimension,
        format: native,
        usage: usages,
        view_formats: &[],
        // An OpenGL texture is a cube or is not, whatever its views are.
        texture_binding_view_dimension: match shape.dimension {
            Dimension::Cube if gpu.is_opengl() => Some(wgpu::TextureViewDimension::Cube),
            Dimension::CubeArray if gpu.is_opengl() => Some(wgpu::TextureViewDimension::CubeArray),
            _ => None,
        },
    }))
}
