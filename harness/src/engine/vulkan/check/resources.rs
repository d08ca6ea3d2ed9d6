//! Formats and sizes of buffers, images and framebuffers.

use ash::vk;

use super::{Adapter, Verdict, lacks, supported, within};
use crate::engine::vulkan::ASSUME_FORMATS;
use crate::engine::vulkan::adapter::vk_format;
use crate::engine::vulkan::memory::image_flags;
use crate::engine::vulkan::resources::image_usage;
use crate::format::Format;
use crate::script::{Buffer, Framebuffer, ImageShape, Usage};

const IMAGE_FEATURES: [(Usage, vk::FormatFeatureFlags, &str); 4] = [
    (Usage::SAMPLED_IMAGE, vk::FormatFeatureFlags::SAMPLED_IMAGE, "sampled images"),
    (Usage::STORAGE_IMAGE, vk::FormatFeatureFlags::STORAGE_IMAGE, "storage images"),
    (Usage::COLOR_ATTACHMENT, vk::FormatFeatureFlags::COLOR_ATTACHMENT, "colour attachments"),
    (
        Usage::DEPTH_STENCIL_ATTACHMENT,
        vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT,
        "depth and stencil attachments",
    ),
];

const TEXEL_FEATURES: [(Usage, vk::FormatFeatureFlags, &str); 2] = [
    (Usage::UNIFORM_TEXEL, vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER, "uniform texel buffers"),
    (Usage::STORAGE_TEXEL, vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER, "storage texel buffers"),
];

pub(super) fn buffer(adapter: &Adapter, buffer: &Buffer) -> Verdict {
    let formatted = Usage::IMAGE | Usage::UNIFORM_TEXEL | Usage::STORAGE_TEXEL;
    let Some(format) = buffer.format.filter(|_| buffer.usage.intersects(formatted)) else { return Ok(()) };
    if std::env::var_os(ASSUME_FORMATS).is_some_and(|value| value == "1") {
        return Ok(());
    }
    let properties = adapter.format_properties(format);
    let tables =
        [(&IMAGE_FEATURES[..], properties.optimal_tiling_features), (&TEXEL_FEATURES, properties.buffer_features)];
    for (table, features) in tables {
        for &(_, feature, what) in table.iter().filter(|row| buffer.usage.contains(row.0)) {
            supported(features.contains(feature), format_args!("{what} of format {format}"))?;
        }
    }
    if buffer.usage.intersects(Usage::UNIFORM_TEXEL | Usage::STORAGE_TEXEL) {
        within(buffer.size / format.size(), adapter.limits.max_texel_buffer_elements, "maxTexelBufferElements")?;
    }
    match buffer.image {
        Some(shape) if buffer.usage.intersects(Usage::IMAGE) => image(adapter, shape, format, buffer.usage),
        _ => Ok(()),
    }
}

fn image(adapter: &Adapter, shape: ImageShape, format: Format, usage: Usage) -> Verdict {
    let ImageShape { dimension, width, height, depth, mip_levels, samples } = shape;
    // SAFETY: a query on the instance's own device.
    let most = unsafe {
        adapter.instance.raw.get_physical_device_image_format_properties(
            adapter.raw,
            vk_format(format),
            vk::ImageType::from_raw(dimension.of_layer() as i32),
            vk::ImageTiling::OPTIMAL,
            image_usage(usage),
            image_flags(shape),
        )
    };
    let most =
        most.map_err(|_| lacks(format!("{}D images of format {format} for this use", dimension.of_layer() as u8 + 1)))?;
    let vk::Extent3D { width: widest, height: highest, depth: deepest } = most.max_extent;
    supported(
        width <= widest
            && height <= highest
            && depth / shape.layers() <= deepest
            && shape.layers() <= most.max_array_layers
            && mip_levels <= most.max_mip_levels,
        format_args!("{width}x{height}x{depth} images of format {format} with {mip_levels} mip levels"),
    )?;
    if samples > 1 && usage.contains(Usage::STORAGE_IMAGE) {
        adapter.require("shaderStorageImageMultisample")?;
    }
    supported(
        most.sample_counts.as_raw() & samples != 0,
        format_args!("images of format {format} with {samples} samples"),
    )
}

pub(super) fn framebuffer(adapter: &Adapter, framebuffer: &Framebuffer) -> Verdict {
    let limits = &adapter.limits;
    within(framebuffer.width, limits.max_framebuffer_width, "maxFramebufferWidth")?;
    within(framebuffer.height, limits.max_framebuffer_height, "maxFramebufferHeight")?;
    within(framebuffer.layers, limits.max_framebuffer_layers, "maxFramebufferLayers")?;
    let inputs = framebuffer.inputs.last().map_or(0, |&(index, _)| u64::from(index) + 1);
    within(inputs, limits.max_per_stage_descriptor_input_attachments, "maxPerStageDescriptorInputAttachments")?;
    let slots = framebuffer.colors.last().map_or(0, |color| u64::from(color.location) + 1);
    within(slots, limits.max_color_attachments, "maxColorAttachments")
}
