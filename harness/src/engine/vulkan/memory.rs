//! Buffers and images with their memory.

use std::cell::Cell;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::adapter::vk_format;
use super::device::Device;
use super::failure;
use super::owned::Owned;
use crate::engine::EngineError;
use crate::format::Format;
use crate::script::{Dimension, ImageShape, Plane};

/// Part of one of the allocator's blocks, returned on drop.
struct Memory<'d> {
    device: &'d Device,
    allocation: Allocation,
}

impl<'d> Memory<'d> {
    fn new(
        device: &'d Device,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<Self, EngineError> {
        // Here buffers are in host memory and images, all optimally tiled, are not.
        let linear = location != MemoryLocation::GpuOnly;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        match device.allocator.borrow_mut().allocate(&request) {
            Ok(allocation) => Ok(Self { device, allocation }),
            Err(error) => Err(EngineError::Pipeline(format!("allocating {} bytes: {error}", requirements.size))),
        }
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        // Freeing fails only for an allocation that is not the allocator's.
        let freed = self.device.allocator.borrow_mut().free(std::mem::take(&mut self.allocation));
        debug_assert!(freed.is_ok());
    }
}

fn binding_failed(result: vk::Result) -> EngineError {
    failure(EngineError::Pipeline, "binding memory", result)
}

/// A buffer in coherent memory that the host reads and writes directly. Its first contents are undefined.
pub(super) struct Buffer<'d> {
    pub raw: Owned<'d, vk::Buffer>,
    memory: Memory<'d>,
    size: usize,
}

impl<'d> Buffer<'d> {
    pub fn new(device: &'d Device, size: usize, usage: vk::BufferUsageFlags) -> Result<Self, EngineError> {
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the memory meets the new buffer's requirements, and the buffer is dropped before it.
        unsafe {
            let raw = Owned::new(device, |device| device.create_buffer(&info, None))?;
            let memory =
                Memory::new(device, device.raw.get_buffer_memory_requirements(*raw), MemoryLocation::GpuToCpu)?;
            let Memory { allocation, .. } = &memory;
            device.raw.bind_buffer_memory(*raw, allocation.memory(), allocation.offset()).map_err(binding_failed)?;
            Ok(Self { raw, memory, size })
        }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("host memory is always mapped")[..self.size]
    }
}

/// An image, which stays in the general layout from its first use on.
pub(super) struct Image<'d> {
    pub raw: Owned<'d, vk::Image>,
    pub shape: ImageShape,
    pub format: Format,
    /// No command has given it a layout or contents yet.
    pub untouched: Cell<bool>,
    memory: Memory<'d>,
}

impl<'d> Image<'d> {
    /// The device must support such an image.
    pub fn new(
        device: &'d Device,
        shape: ImageShape,
        format: Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self, EngineError> {
        let info = vk::ImageCreateInfo::default()
            .flags(image_flags(shape))
            .image_type(vk::ImageType::from_raw(shape.dimension.of_layer() as i32))
            .format(vk_format(format))
            .extent(extent(shape, 0))
            .mip_levels(shape.mip_levels)
            .array_layers(shape.layers())
            .samples(vk::SampleCountFlags::from_raw(shape.samples))
            .usage(usage);
        // SAFETY: the memory meets the new image's requirements, and the image is dropped before it.
        unsafe {
            let raw = Owned::new(device, |device| device.create_image(&info, None))?;
            let memory = Memory::new(device, device.raw.get_image_memory_requirements(*raw), MemoryLocation::GpuOnly)?;
            let Memory { allocation, .. } = &memory;
            device.raw.bind_image_memory(*raw, allocation.memory(), allocation.offset()).map_err(binding_failed)?;
            Ok(Self { raw, shape, format, untouched: Cell::new(true), memory })
        }
    }

    /// Every aspect of every level.
    pub fn whole(&self) -> vk::ImageSubresourceRange {
        let aspects = self.format.aspects().iter().fold(0, |mask, &aspect| mask | aspect as u32);
        vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::from_raw(aspects))
            .level_count(self.shape.mip_levels)
            .layer_count(self.shape.layers())
    }

    pub fn view(
        &self,
        dimension: Dimension,
        range: vk::ImageSubresourceRange,
    ) -> Result<Owned<'d, vk::ImageView>, EngineError> {
        let info = vk::ImageViewCreateInfo::default()
            .image(*self.raw)
            .view_type(vk::ImageViewType::from_raw(dimension as i32))
            .format(vk_format(self.format))
            .subresource_range(range);
        // SAFETY: the image is live and bound to memory.
        Owned::new(self.memory.device, |device| unsafe { device.create_image_view(&info, None) })
    }

    /// A copy between `plane` and the start of a buffer.
    pub fn copy_region(&self, plane: Plane) -> vk::BufferImageCopy {
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::from_raw(plane.aspect as u32))
            .mip_level(plane.level)
            .layer_count(self.shape.layers());
        vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(self.shape, plane.level))
    }
}

fn extent(shape: ImageShape, level: u32) -> vk::Extent3D {
    let [width, height, depth] = shape.extent(level);
    vk::Extent3D { width, height, depth: depth / shape.layers() }
}

pub(super) fn image_flags(shape: ImageShape) -> vk::ImageCreateFlags {
    match shape.dimension {
        Dimension::Cube | Dimension::CubeArray => vk::ImageCreateFlags::CUBE_COMPATIBLE,
        _ => vk::ImageCreateFlags::empty(),
    }
}
