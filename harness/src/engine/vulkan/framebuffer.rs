//! A framebuffer with the render pass that loads and stores all its attachments.

use ash::vk;

use super::adapter::vk_format;
use super::device::Device;
use super::owned::Owned;
use super::resources::Resources;
use crate::engine::EngineError;
use crate::script::{self, BufferId, Clear, Dimension};

pub(super) struct Framebuffer<'d> {
    raw: Owned<'d, vk::Framebuffer>,
    pub render_pass: Owned<'d, vk::RenderPass>,
    _views: Vec<Owned<'d, vk::ImageView>>,
    /// The attached images, resolve targets and input attachments included.
    pub images: Vec<BufferId>,
    pub area: vk::Rect2D,
    /// One more than the highest colour location.
    pub color_slots: usize,
    /// Each attachment that a clear fills, without its value.
    clears: Vec<vk::ClearAttachment>,
}

impl<'d> Framebuffer<'d> {
    pub fn new(
        device: &'d Device,
        source: &script::Framebuffer,
        resources: &Resources<'d>,
    ) -> Result<Self, EngineError> {
        let layout = vk::ImageLayout::GENERAL;
        let (mut images, mut views) = (Vec::new(), Vec::new());
        let mut attach = |id, base_mip_level, base_array_layer| {
            let image = resources.image(id);
            let dimension = match image.shape.dimension {
                Dimension::Cube | Dimension::CubeArray => Dimension::TwoArray,
                other => other,
            };
            let (level_count, layer_count) = (1, source.layers);
            let range = vk::ImageSubresourceRange {
                base_mip_level,
                level_count,
                base_array_layer,
                layer_count,
                ..image.whole()
            };
            views.push(image.view(dimension, range)?);
            images.push(id);
            Ok::<_, EngineError>(vk::AttachmentReference { attachment: images.len() as u32 - 1, layout })
        };

        let color_slots = source.colors.last().map_or(0, |color| color.location as usize + 1);
        let unused = vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout };
        let mut colors = vec![unused; color_slots];
        let mut resolves = colors.clone();
        let mut clears = Vec::new();
        let clear =
            |aspect_mask, color_attachment| vk::ClearAttachment { aspect_mask, color_attachment, ..Default::default() };
        for color in &source.colors {
            colors[color.location as usize] = attach(color.image, color.mip_level, color.layer)?;
            if let Some(target) = color.resolve {
                resolves[color.location as usize] = attach(target, 0, 0)?;
            }
            clears.push(clear(vk::ImageAspectFlags::COLOR, color.location));
        }
        let depth_stencil = source.depth_stencil.map(|id| attach(id, 0, 0)).transpose()?;
        clears.extend(source.depth_stencil.map(|id| clear(resources.image(id).whole().aspect_mask, 0)));
        let input_slots = source.inputs.last().map_or(0, |&(index, _)| index as usize + 1);
        let mut inputs = vec![unused; input_slots];
        for &(index, id) in &source.inputs {
            inputs[index as usize] = attach(id, 0, 0)?;
        }

        let mut subpass = vk::SubpassDescription::default().color_attachments(&colors).input_attachments(&inputs);
        if source.colors.iter().any(|color| color.resolve.is_some()) {
            subpass = subpass.resolve_attachments(&resolves);
        }
        if let Some(depth_stencil) = &depth_stencil {
            subpass = subpass.depth_stencil_attachment(depth_stencil);
        }
        let render_pass = render_pass(device, &images, subpass, resources)?;

        let handles: Vec<_> = views.iter().map(|view| **view).collect();
        let script::Framebuffer { width, height, .. } = *source;
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(*render_pass)
            .attachments(&handles)
            .width(width)
            .height(height)
            .layers(source.layers);
        // SAFETY: the views match the render pass's attachments, and have the framebuffer's size.
        let raw = Owned::new(device, |device| unsafe { device.create_framebuffer(&info, None) })?;
        let area = vk::Extent2D { width, height }.into();
        Ok(Self { raw, render_pass, _views: views, images, area, color_slots, clears })
    }

    /// Records the render pass around whatever `inside` records.
    ///
    /// # Safety
    ///
    /// `commands` must be recording outside a render pass, and the images must have their layout.
    pub unsafe fn render(&self, device: &ash::Device, commands: vk::CommandBuffer, inside: impl FnOnce()) {
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(*self.render_pass)
            .framebuffer(*self.raw)
            .render_area(self.area);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            inside();
            device.cmd_end_render_pass(commands);
        }
    }

    /// What `vkCmdClearAttachments` takes to carry out `clear`.
    pub fn clear_attachments(&self, clear: &Clear) -> Vec<vk::ClearAttachment> {
        let color = vk::ClearValue { color: vk::ClearColorValue { float32: clear.color } };
        let depth_stencil = vk::ClearDepthStencilValue { depth: clear.depth, stencil: clear.stencil };
        let with_value = |attachment: &vk::ClearAttachment| match attachment.aspect_mask {
            vk::ImageAspectFlags::COLOR => attachment.clear_value(color),
            _ => attachment.clear_value(vk::ClearValue { depth_stencil }),
        };
        self.clears.iter().map(with_value).collect()
    }
}

fn render_pass<'d>(
    device: &'d Device,
    images: &[BufferId],
    subpass: vk::SubpassDescription<'_>,
    resources: &Resources<'d>,
) -> Result<Owned<'d, vk::RenderPass>, EngineError> {
    let describe = |&id: &BufferId| {
        let image = resources.image(id);
        vk::AttachmentDescription::default()
            .format(vk_format(image.format))
            .samples(vk::SampleCountFlags::from_raw(image.shape.samples))
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)
            .stencil_load_op(vk::AttachmentLoadOp::LOAD)
            .stencil_store_op(vk::AttachmentStoreOp::STORE)
            .initial_layout(vk::ImageLayout::GENERAL)
            .final_layout(vk::ImageLayout::GENERAL)
    };
    let attachments: Vec<_> = images.iter().map(describe).collect();
    let subpasses = [subpass];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    // SAFETY: the subpass refers only to these attachments.
    Owned::new(device, |device| unsafe { device.create_render_pass(&info, None) })
}
