//! A case's buffers and images on the device.

use ash::vk;

use super::device::Device;
use super::memory::{Buffer, Image};
use crate::engine::EngineError;
use crate::script::{BufferId, Script, Usage};

const BUFFER_USAGES: [(Usage, vk::BufferUsageFlags); 7] = [
    (Usage::FEEDBACK, vk::BufferUsageFlags::TRANSFORM_FEEDBACK_BUFFER_EXT),
    (Usage::UNIFORM, vk::BufferUsageFlags::UNIFORM_BUFFER),
    (Usage::STORAGE, vk::BufferUsageFlags::STORAGE_BUFFER),
    (Usage::UNIFORM_TEXEL, vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER),
    (Usage::STORAGE_TEXEL, vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER),
    (Usage::VERTEX, vk::BufferUsageFlags::VERTEX_BUFFER),
    (Usage::INDEX, vk::BufferUsageFlags::INDEX_BUFFER),
];

const IMAGE_USAGES: [(Usage, vk::ImageUsageFlags); 6] = [
    (Usage::INPUT_ATTACHMENT, vk::ImageUsageFlags::INPUT_ATTACHMENT),
    (Usage::SAMPLED_IMAGE, vk::ImageUsageFlags::SAMPLED),
    (Usage::STORAGE_IMAGE, vk::ImageUsageFlags::STORAGE),
    (Usage::COLOR_ATTACHMENT, vk::ImageUsageFlags::COLOR_ATTACHMENT),
    (Usage::DEPTH_STENCIL_ATTACHMENT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT),
    (Usage::IMAGE, vk::ImageUsageFlags::from_raw(TRANSFER_SOURCE | TRANSFER_DESTINATION)),
];
const TRANSFER_SOURCE: u32 = vk::ImageUsageFlags::TRANSFER_SRC.as_raw();
const TRANSFER_DESTINATION: u32 = vk::ImageUsageFlags::TRANSFER_DST.as_raw();

fn flags<F: Copy + Default + std::ops::BitOr<Output = F>>(table: &[(Usage, F)], usage: Usage) -> F {
    table.iter().filter(|row| usage.intersects(row.0)).fold(F::default(), |flags, row| flags | row.1)
}

pub(super) fn image_usage(usage: Usage) -> vk::ImageUsageFlags {
    flags(&IMAGE_USAGES, usage)
}

/// Both lists run parallel to [`Script::buffers`].
#[derive(Default)]
pub(super) struct Resources<'d> {
    buffers: Vec<Option<Buffer<'d>>>,
    images: Vec<Option<Image<'d>>>,
}

impl<'d> Resources<'d> {
    pub fn new(device: &'d Device, script: &Script) -> Result<Self, EngineError> {
        let mut resources = Self::default();
        for source in &script.buffers {
            let buffer = (source.usage.intersects(Usage::LINEAR))
                .then(|| Buffer::new(device, source.size, flags(&BUFFER_USAGES, source.usage)));
            let mut buffer = buffer.transpose()?;
            if let Some(buffer) = &mut buffer {
                buffer.bytes().fill(0);
            }
            resources.buffers.push(buffer);

            let image = (source.image.zip(source.format).filter(|_| source.usage.intersects(Usage::IMAGE)))
                .map(|(shape, format)| Image::new(device, shape, format, image_usage(source.usage)));
            resources.images.push(image.transpose()?);
        }
        Ok(resources)
    }

    pub fn buffer(&self, id: BufferId) -> vk::Buffer {
        *self.buffers[id.0].as_ref().expect("a buffer's usage covers its uses").raw
    }

    /// The buffer's memory, which the device must not be using.
    pub fn bytes(&mut self, id: BufferId) -> &mut [u8] {
        self.buffers[id.0].as_mut().expect("a buffer's usage covers its uses").bytes()
    }

    pub fn image(&self, id: BufferId) -> &Image<'d> {
        self.images[id.0].as_ref().expect("an image's usage covers its uses")
    }
}
