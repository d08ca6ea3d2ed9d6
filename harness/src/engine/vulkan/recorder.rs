//! Recording a case's work in the device's one command buffer, and running it when a result is needed.

use ash::prelude::VkResult;
use ash::vk;

use super::device::Device;
use super::failure;
use super::memory::{Buffer, Image};
use crate::engine::EngineError;
use crate::script::Plane;

/// Whether a command that is about to use an image replaces all that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contents {
    Needed,
    Replaced,
}

impl Contents {
    pub fn replaced_if(whole: bool) -> Self {
        if whole { Self::Replaced } else { Self::Needed }
    }
}

pub(super) struct Recorder<'d> {
    device: &'d Device,
    /// The steps recorded and not yet run.
    steps: usize,
    /// The sources of recorded uploads.
    staging: Vec<Buffer<'d>>,
}

impl<'d> Recorder<'d> {
    /// Bounds the memory that a long `REPEAT` takes.
    const MOST_STEPS: usize = 1024;

    pub fn new(device: &'d Device) -> Self {
        Self { device, steps: 0, staging: Vec::new() }
    }

    /// The command buffer, ready for commands that must see all that earlier ones wrote.
    pub fn step(&mut self) -> Result<vk::CommandBuffer, EngineError> {
        let Device { raw, command_pool, command_buffer, .. } = self.device;
        if self.steps == Self::MOST_STEPS {
            self.run()?;
        }
        if self.steps == 0 {
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            // SAFETY: nothing is pending. The reset discards whatever a failed case left half recorded.
            unsafe {
                (raw.reset_command_pool(*command_pool, vk::CommandPoolResetFlags::empty()))
                    .and_then(|()| raw.begin_command_buffer(*command_buffer, &once))
                    .map_err(|result| failure(EngineError::Execute, "recording", result))?;
            }
        } else {
            self.barrier(vk::PipelineStageFlags::empty(), vk::AccessFlags::empty());
        }
        self.steps += 1;
        Ok(*command_buffer)
    }

    /// Orders all earlier commands before all later ones, and before the given further stage and access.
    fn barrier(&self, stage: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | access);
        let Device { raw, command_buffer, .. } = self.device;
        // SAFETY: the command buffer is recording, outside a render pass.
        unsafe { raw.cmd_pipeline_barrier(*command_buffer, all, all | stage, Default::default(), &[barrier], &[], &[]) }
    }

    /// Writes the numbers of the next draw or dispatch to the buffer in which its shaders look for them, if they do.
    pub fn supply(&mut self, buffer: Option<&Buffer<'_>>, numbers: [u32; 3]) -> Result<(), EngineError> {
        let Some(buffer) = buffer else { return Ok(()) };
        let commands = self.step()?;
        // SAFETY: the command buffer is recording outside a render pass, and the buffer is a long enough destination.
        unsafe { self.device.raw.cmd_update_buffer(commands, *buffer.raw, 0, bytemuck::bytes_of(&numbers)) };
        Ok(())
    }

    /// Gives an image its layout before its first use, and zeros unless that use replaces them.
    pub fn prepare(&mut self, image: &Image<'_>, contents: Contents) -> Result<(), EngineError> {
        if !image.untouched.replace(false) {
            return Ok(());
        }
        let commands = self.step()?;
        let (all, layout, whole) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::ImageLayout::GENERAL, image.whole());
        let transition = vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .new_layout(layout)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(*image.raw)
            .subresource_range(whole);
        let device = &self.device.raw;
        // SAFETY: the command buffer is recording, and every image is a transfer destination.
        unsafe {
            device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[transition]);
            match contents {
                Contents::Replaced => {}
                Contents::Needed if whole.aspect_mask == vk::ImageAspectFlags::COLOR => {
                    device.cmd_clear_color_image(commands, *image.raw, layout, &Default::default(), &[whole]);
                }
                Contents::Needed => {
                    device.cmd_clear_depth_stencil_image(commands, *image.raw, layout, &Default::default(), &[whole]);
                }
            }
        }
        Ok(())
    }

    /// Records a copy of `bytes`, which must be as long as `plane`, into it.
    pub fn upload(&mut self, image: &Image<'_>, plane: Plane, bytes: &[u8]) -> Result<(), EngineError> {
        let mut source = Buffer::new(self.device, bytes.len(), vk::BufferUsageFlags::TRANSFER_SRC)?;
        source.bytes().copy_from_slice(bytes);
        self.prepare(image, Contents::replaced_if(image.shape.mip_levels == 1 && image.format.aspects().len() == 1))?;
        let (commands, region) = (self.step()?, [image.copy_region(plane)]);
        // SAFETY: the command buffer is recording, and the source holds the plane and is kept until the copy has run.
        unsafe {
            self.device.raw.cmd_copy_buffer_to_image(
                commands,
                *source.raw,
                *image.raw,
                vk::ImageLayout::GENERAL,
                &region,
            );
        }
        self.staging.push(source);
        Ok(())
    }

    /// Records a copy of `plane`, which is `size` bytes long, to a new buffer that must be kept until the next run.
    pub fn download(&mut self, image: &Image<'_>, plane: Plane, size: usize) -> Result<Buffer<'d>, EngineError> {
        let target = Buffer::new(self.device, size, vk::BufferUsageFlags::TRANSFER_DST)?;
        self.prepare(image, Contents::Needed)?;
        let (commands, region) = (self.step()?, [image.copy_region(plane)]);
        // SAFETY: the command buffer is recording, and the target has room for the plane.
        unsafe {
            self.device.raw.cmd_copy_image_to_buffer(
                commands,
                *image.raw,
                vk::ImageLayout::GENERAL,
                *target.raw,
                &region,
            );
        }
        Ok(target)
    }

    /// Runs what has been recorded and waits, after which the host may use every buffer.
    pub fn run(&mut self) -> Result<(), EngineError> {
        if std::mem::take(&mut self.steps) == 0 {
            return Ok(());
        }
        self.barrier(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ | vk::AccessFlags::HOST_WRITE);
        self.device.validation()?;
        self.submit_and_wait().map_err(|result| failure(EngineError::Execute, "running commands", result))?;
        self.staging.clear();
        self.device.validation()
    }

    fn submit_and_wait(&self) -> VkResult<()> {
        let Device { raw, queue, command_buffer, fence, .. } = self.device;
        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(command_buffer));
        // SAFETY: the command buffer is recording, all that it names is alive, and the fence is idle.
        unsafe {
            raw.end_command_buffer(*command_buffer)?;
            raw.queue_submit(*queue, &[submit], *fence)?;
            // The runner ends a worker that hangs here. After any error the work may still be pending, so the device
            // is as good as lost.
            raw.wait_for_fences(&[*fence], true, u64::MAX).or(Err(vk::Result::ERROR_DEVICE_LOST))?;
            raw.reset_fences(&[*fence])
        }
    }
}
