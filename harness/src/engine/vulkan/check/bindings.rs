//! A pipeline's descriptors, samplers and push constants.

use ash::vk;

use super::{Adapter, Verdict, supported, valid, within};
use crate::script::{
    AddressMode, Binding, Descriptor, DescriptorKind as Kind, Filter, Pipeline, Sampler, Script, Usage,
};

pub(super) fn pipeline(adapter: &Adapter, script: &Script, pipeline: &Pipeline) -> Verdict {
    let limits = &adapter.limits;
    let sets = pipeline.bindings.last().map_or(0, |binding| u64::from(binding.set) + 1);
    within(sets, limits.max_bound_descriptor_sets, "maxBoundDescriptorSets")?;
    let pushed = pipeline.push_constants.map_or(0, |buffer| script[buffer].size);
    within(pushed, limits.max_push_constants_size, "maxPushConstantsSize")?;
    counts(limits, &pipeline.bindings)?;
    for binding in &pipeline.bindings {
        binding.elements.iter().try_for_each(|element| descriptor(adapter, script, binding.kind, element))?;
    }
    Ok(())
}

/// Every stage sees every binding, so the per-stage limits are the tightest.
fn counts(limits: &vk::PhysicalDeviceLimits, bindings: &[Binding]) -> Verdict {
    let rows: [(&[Kind], u32, &str); 8] = [
        (
            &[Kind::InputAttachment],
            limits.max_per_stage_descriptor_input_attachments,
            "maxPerStageDescriptorInputAttachments",
        ),
        (
            &[Kind::Sampler, Kind::CombinedImageSampler],
            limits.max_per_stage_descriptor_samplers,
            "maxPerStageDescriptorSamplers",
        ),
        (
            &[Kind::CombinedImageSampler, Kind::SampledImage, Kind::UniformTexelBuffer],
            limits.max_per_stage_descriptor_sampled_images,
            "maxPerStageDescriptorSampledImages",
        ),
        (
            &[Kind::StorageImage, Kind::StorageTexelBuffer],
            limits.max_per_stage_descriptor_storage_images,
            "maxPerStageDescriptorStorageImages",
        ),
        (
            &[Kind::UniformBuffer, Kind::UniformBufferDynamic],
            limits.max_per_stage_descriptor_uniform_buffers,
            "maxPerStageDescriptorUniformBuffers",
        ),
        (
            &[Kind::StorageBuffer, Kind::StorageBufferDynamic],
            limits.max_per_stage_descriptor_storage_buffers,
            "maxPerStageDescriptorStorageBuffers",
        ),
        (
            &[Kind::UniformBufferDynamic],
            limits.max_descriptor_set_uniform_buffers_dynamic,
            "maxDescriptorSetUniformBuffersDynamic",
        ),
        (
            &[Kind::StorageBufferDynamic],
            limits.max_descriptor_set_storage_buffers_dynamic,
            "maxDescriptorSetStorageBuffersDynamic",
        ),
    ];
    rows.into_iter().try_for_each(|(kinds, limit, name)| {
        let matching = bindings.iter().filter(|binding| kinds.contains(&binding.kind));
        within(matching.map(|binding| binding.elements.len()).sum::<usize>(), limit, name)
    })
}

fn descriptor(adapter: &Adapter, script: &Script, kind: Kind, descriptor: &Descriptor) -> Verdict {
    let limits = &adapter.limits;
    match *descriptor {
        Descriptor::Buffer { offset, size, dynamic_offset, .. } => {
            let (alignment, range, name) = if kind.usage() == Usage::UNIFORM {
                (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range, "maxUniformBufferRange")
            } else {
                (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range, "maxStorageBufferRange")
            };
            valid(size > 0, "a buffer descriptor's range is empty")?;
            within(size, range, name)?;
            [offset, dynamic_offset.into()].into_iter().try_for_each(|offset| {
                let what = format_args!("a buffer offset of {offset} (it needs multiples of {alignment})");
                supported(offset.checked_rem(alignment).unwrap_or(0) == 0, what)
            })
        }
        Descriptor::Image { image, sampler: Some(id), .. } => {
            let source = &script[id];
            sampler(adapter, source)?;
            // Comparison samplers may filter any depth format.
            let linear = source.compare.is_none()
                && [source.mag_filter, source.min_filter, source.mipmap_filter].contains(&Filter::Linear);
            script[image].format.filter(|_| linear).map_or(Ok(()), |format| {
                let features = adapter.format_properties(format).optimal_tiling_features;
                let filters = features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR);
                supported(filters, format_args!("linear filtering of format {format}"))
            })
        }
        Descriptor::Sampler(id) => sampler(adapter, &script[id]),
        Descriptor::Image { .. } | Descriptor::TexelBuffer(_) => Ok(()),
    }
}

fn sampler(adapter: &Adapter, sampler: &Sampler) -> Verdict {
    if sampler.address_modes.contains(&AddressMode::MirrorClampToEdge) {
        adapter.require("samplerMirrorClampToEdge")?;
    }
    if sampler.custom_border.is_some() {
        adapter.require("customBorderColorWithoutFormat")?;
    }
    supported(sampler.lod_bias.abs() <= adapter.limits.max_sampler_lod_bias, "so large a level-of-detail bias")?;
    valid(sampler.min_lod <= sampler.max_lod, "a sampler's MIN_LOD is above its MAX_LOD")?;
    let clamps = |mode: &AddressMode| matches!(mode, AddressMode::ClampToEdge | AddressMode::ClampToBorder);
    let plain = sampler.min_filter == sampler.mag_filter
        && sampler.mipmap_filter == Filter::Nearest
        && [sampler.min_lod, sampler.max_lod] == [0.0; 2]
        && sampler.compare.is_none()
        && sampler.address_modes[..2].iter().all(clamps);
    valid(
        sampler.normalized_coordinates || plain,
        "a sampler with UNNORMALIZED_COORDS must clamp u and v, use one filter and level 0, and not compare",
    )
}
