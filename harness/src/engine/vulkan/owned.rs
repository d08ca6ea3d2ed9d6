//! Owners that destroy Vulkan objects.

use std::ops::Deref;

use ash::prelude::VkResult;
use ash::vk;

use super::device::Device;
use super::failure;
use crate::engine::EngineError;

/// An object that a device destroys.
pub(super) trait Object: Copy {
    /// What messages call it.
    const NAME: &str;

    /// # Safety
    ///
    /// The object must be `device`'s, and neither in use nor used again.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($handle:ident $name:literal $destroy:ident,)*) => {$(
        impl Object for vk::$handle {
            const NAME: &str = $name;

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

objects! {
    Buffer "buffer" destroy_buffer,
    BufferView "buffer view" destroy_buffer_view,
    DescriptorPool "descriptor pool" destroy_descriptor_pool,
    DescriptorSetLayout "descriptor set layout" destroy_descriptor_set_layout,
    Framebuffer "framebuffer" destroy_framebuffer,
    Image "image" destroy_image,
    ImageView "image view" destroy_image_view,
    Pipeline "pipeline" destroy_pipeline,
    PipelineLayout "pipeline layout" destroy_pipeline_layout,
    QueryPool "query pool" destroy_query_pool,
    RenderPass "render pass" destroy_render_pass,
    Sampler "sampler" destroy_sampler,
    ShaderModule "shader module" destroy_shader_module,
}

/// An object that is destroyed on drop. Nothing can be using it then, because each submission is waited for at once.
pub(super) struct Owned<'d, T: Object> {
    device: &'d Device,
    handle: T,
}

impl<'d, T: Object> Owned<'d, T> {
    /// Owns the new object that `create` makes with the device that it is given.
    ///
    /// A validation error ends the case here, before the object can crash the driver.
    pub fn new(device: &'d Device, create: impl FnOnce(&ash::Device) -> VkResult<T>) -> Result<Self, EngineError> {
        let owned = create(&device.raw).map(|handle| Self { device, handle });
        device.validation()?;
        owned.map_err(|result| failure(EngineError::Pipeline, &format!("creating a {}", T::NAME), result))
    }
}

impl<T: Object> Deref for Owned<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Object> Drop for Owned<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the handle came from this device, has no other owner, and no work is pending.
        unsafe { self.handle.destroy(&self.device.raw) }
    }
}
