//! Transform feedback around one draw, with the query that counts its primitives.

use ash::vk;

use super::device::Device;
use super::failure;
use super::owned::Owned;
use super::resources::Resources;
use crate::engine::EngineError;
use crate::script::Feedback;

pub(super) struct Capture<'d> {
    device: &'d Device,
    query: Owned<'d, vk::QueryPool>,
    buffers: Vec<(u32, vk::Buffer)>,
}

impl<'d> Capture<'d> {
    /// The device must have `VK_EXT_transform_feedback` with its queries.
    pub fn new(device: &'d Device, feedback: &Feedback, resources: &Resources<'_>) -> Result<Self, EngineError> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT).query_count(1);
        // SAFETY: the device has this type of query.
        let query = Owned::new(device, |device| unsafe { device.create_query_pool(&info, None) })?;
        let buffers = feedback.buffers.iter().map(|&(binding, id)| (binding, resources.buffer(id))).collect();
        Ok(Self { device, query, buffers })
    }

    /// # Safety
    ///
    /// `commands` must be recording outside a render pass.
    pub unsafe fn reset(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.device.raw.cmd_reset_query_pool(commands, *self.query, 0, 1) }
    }

    /// # Safety
    ///
    /// `commands` must be inside a render pass, after [`reset`](Self::reset) and with the pipeline bound.
    pub unsafe fn begin(&self, commands: vk::CommandBuffer) {
        let (functions, none) = (self.device.feedback.fp(), std::ptr::null());
        // SAFETY: the caller's promise. The buffers were made for this use, and each is bound whole.
        unsafe {
            for (binding, buffer) in &self.buffers {
                (functions.cmd_bind_transform_feedback_buffers_ext)(commands, *binding, 1, buffer, &0, &vk::WHOLE_SIZE);
            }
            self.device.raw.cmd_begin_query(commands, *self.query, 0, vk::QueryControlFlags::empty());
            (functions.cmd_begin_transform_feedback_ext)(commands, 0, 0, none, std::ptr::null());
        }
    }

    /// # Safety
    ///
    /// `commands` must still be in the render pass of [`begin`](Self::begin).
    pub unsafe fn end(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            (self.device.feedback.fp().cmd_end_transform_feedback_ext)(
                commands,
                0,
                0,
                std::ptr::null(),
                std::ptr::null(),
            );
            self.device.raw.cmd_end_query(commands, *self.query, 0);
        }
    }

    /// The primitives written and generated, once the commands have run.
    pub fn counts(&self) -> Result<[u32; 2], EngineError> {
        let mut counts = [[0; 2]];
        // SAFETY: the query has ended, and its result is two numbers.
        unsafe { self.device.raw.get_query_pool_results(*self.query, 0, &mut counts, vk::QueryResultFlags::WAIT) }
            .map_err(|result| failure(EngineError::Execute, "counting primitives", result))?;
        Ok(counts[0])
    }
}
