//! The objects that stand for a script's buffers, images, samplers and framebuffers.

use glow::{self as gl, HasContext};

use super::images::{self, Image};
use super::state;
use crate::engine::EngineError;
use crate::engine::gl::context::Context;
use crate::script::{Buffer, BufferId, Framebuffer, FramebufferId, Sampler, SamplerId, Script, Usage};

/// A driver reads a uniform block in whole vectors, so buffers are padded to this.
pub(super) const VECTOR_SIZE: usize = 16;

pub(super) struct Resources {
    buffers: Vec<Option<gl::Buffer>>,
    images: Vec<Option<Image>>,
    samplers: Vec<gl::Sampler>,
    framebuffers: Vec<gl::Framebuffer>,
}

fn buffer(gl: &Context<'_>, source: &Buffer) -> Result<Option<gl::Buffer>, EngineError> {
    let zeros = || vec![0; source.size.next_multiple_of(VECTOR_SIZE)];
    source.usage.intersects(Usage::LINEAR).then(|| gl.buffer(gl::COPY_WRITE_BUFFER, &zeros())).transpose()
}

fn image(gl: &Context<'_>, source: &Buffer) -> Result<Option<Image>, EngineError> {
    let wanted = source.format.zip(source.image).filter(|_| source.usage.intersects(Usage::IMAGE));
    wanted.map(|(format, shape)| Image::new(gl, format, shape)).transpose()
}

impl Resources {
    pub fn new(gl: &Context<'_>, script: &Script) -> Result<Self, EngineError> {
        let mut resources = Self {
            buffers: script.buffers.iter().map(|source| buffer(gl, source)).collect::<Result<_, _>>()?,
            images: script.buffers.iter().map(|source| image(gl, source)).collect::<Result<_, _>>()?,
            samplers: script
                .samplers
                .iter()
                .map(|source: &Sampler| images::sampler(gl, source))
                .collect::<Result<_, _>>()?,
            framebuffers: Vec::new(),
        };
        resources.framebuffers =
            script.framebuffers.iter().map(|source| resources.framebuffer(gl, source)).collect::<Result<_, _>>()?;
        Ok(resources)
    }

    fn framebuffer(&self, gl: &Context<'_>, source: &Framebuffer) -> Result<gl::Framebuffer, EngineError> {
        let count = source.colors.last().map_or(0, |color| u64::from(color.location) + 1);
        gl.within(count, gl::MAX_DRAW_BUFFERS, "colour attachments")?;
        let framebuffer = gl.new_framebuffer()?;
        let (mut points, mut formats) = (vec![gl::NONE; count as usize], Vec::new());
        let colors = source.colors.iter().map(|color| (color.image, color.location, color.mip_level));
        for (id, location, level) in colors.chain(source.depth_stencil.map(|image| (image, 0, 0))) {
            let image = self.image(id)?;
            image.attach(gl, location, level, 0);
            formats.push(image.format.name());
        }
        source.colors.iter().for_each(|color| points[color.location as usize] = gl::COLOR_ATTACHMENT0 + color.location);
        // SAFETY: the context is current.
        unsafe { gl.draw_buffers(&points) };
        gl.is.require(gl.is_framebuffer_complete(), format_args!("a framebuffer of {}", formats.join(" and ")))?;
        Ok(framebuffer)
    }

    pub fn buffer(&self, id: BufferId) -> Result<gl::Buffer, EngineError> {
        self.buffers[id.0].ok_or_else(|| EngineError::Pipeline("an image is used as a buffer".into()))
    }

    pub fn image(&self, id: BufferId) -> Result<&Image, EngineError> {
        self.images[id.0].as_ref().ok_or_else(|| EngineError::Pipeline("a buffer is used as an image".into()))
    }

    pub fn sampler(&self, id: SamplerId) -> gl::Sampler {
        self.samplers[id.0]
    }

    pub fn draw_to(&self, gl: &Context<'_>, id: FramebufferId) {
        // SAFETY: the context is current.
        unsafe { gl.bind_framebuffer(gl::FRAMEBUFFER, Some(self.framebuffers[id.0])) }
    }

    /// Resolves each attachment that has a resolve target.
    pub fn resolve(&self, gl: &Context<'_>, source: &Framebuffer, id: FramebufferId) -> Result<(), EngineError> {
        let (width, height) = (source.width as i32, source.height as i32);
        for color in &source.colors {
            let Some(target) = color.resolve else { continue };
            state::unmask(gl);
            let framebuffer = self.image(target)?.alone_in_framebuffer(gl, 0, 0)?;
            // SAFETY: the context is current.
            unsafe {
                gl.bind_framebuffer(gl::READ_FRAMEBUFFER, Some(self.framebuffers[id.0]));
                gl.read_buffer(gl::COLOR_ATTACHMENT0 + color.location);
                gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, gl::COLOR_BUFFER_BIT, gl::NEAREST);
                gl.delete_framebuffer(framebuffer);
            }
        }
        Ok(())
    }
}
