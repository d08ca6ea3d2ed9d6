//! Whether wgpu and the device have what a script and its shaders need.

use shaderproof_translator::back::wgsl::{BufferUsage, Count, Extensions, Interface, ResourceKind};
use wgpu::{DownlevelFlags, Features};

use super::gpu::Gpu;
use super::{inexpressible, lacks};
use crate::engine::EngineError;
use crate::outcome::SkipReason;
use crate::script::{Feature, Script, SubgroupControl};

/// Checks the requirements that change how a case runs.
///
/// Most of Vulkan's features only permit something that a shader or a pipeline shows for itself, and are judged there.
pub fn check_script(gpu: &Gpu, script: &Script) -> Result<(), EngineError> {
    script.requirements.features.iter().try_for_each(|&feature| check_feature(gpu, feature))?;
    if let Some(extension) = script.requirements.device_extensions.iter().find(|name| changes_behaviour(name)) {
        return Err(inexpressible(extension));
    }
    for graphics in script.pipelines.iter().filter_map(|pipeline| pipeline.graphics.as_ref()) {
        let needs = [
            (graphics.feedback.is_some(), "transform feedback"),
            (!graphics.further_viewports.is_empty(), "several viewports"),
            (graphics.state.provoking_last, "flat values from the last vertex of a primitive"),
        ];
        needs.iter().find(|need| need.0).map_or(Ok(()), |need| Err(inexpressible(need.1)))?;
    }
    let mut attached = script.framebuffers.iter().flat_map(|framebuffer| framebuffer.attachments());
    if attached.any(|(image, _)| script[image].image.is_some_and(|shape| shape.layers() > 1)) {
        return Err(SkipReason::NotImplemented("drawing to the layers of an image on wgpu".to_owned()).into());
    }
    let info = gpu.adapter.get_info();
    let stages = script.programs.iter().flat_map(|program| &program.stages);
    // Where subgroups have only one size, there is nothing to control.
    if info.subgroup_min_size != info.subgroup_max_size
        && stages.clone().any(|stage| stage.subgroup != SubgroupControl::default())
    {
        return Err(inexpressible("subgroup size control"));
    }
    for stage in stages {
        if let Some(crate::script::SubgroupSize::Exactly(size)) = stage.subgroup.required_size
            && size != info.subgroup_min_size
        {
            return Err(lacks(format!("subgroups of {size}")));
        }
    }
    Ok(())
}

fn changes_behaviour(extension: &str) -> bool {
    matches!(extension, "VK_EXT_depth_range_unrestricted" | "VK_EXT_depth_clamp_zero_one")
}

fn check_feature(gpu: &Gpu, feature: Feature) -> Result<(), EngineError> {
    let downlevel = |flag| {
        let has_flag = gpu.adapter.get_downlevel_capabilities().flags.contains(flag);
        if has_flag { Ok(()) } else { Err(lacks(feature.to_string())) }
    };
    match (feature.group(), feature.member()) {
        (_, "geometryShader" | "tessellationShader" | "shaderStorageImageMultisample" | "depthClampZeroOne") => {
            Err(inexpressible(feature.to_string()))
        }
        (_, "vertexPipelineStoresAndAtomics") => gpu.require(Features::VERTEX_WRITABLE_STORAGE),
        (_, "fragmentStoresAndAtomics") => downlevel(DownlevelFlags::FRAGMENT_WRITABLE_STORAGE),
        (_, "sampleRateShading") => downlevel(DownlevelFlags::MULTISAMPLED_SHADING),
        (_, "depthBiasClamp") => downlevel(DownlevelFlags::DEPTH_BIAS_CLAMP),
        ("SubgroupSupportedOperations" | "SubgroupSupportedStages", _) => gpu.require(Features::SUBGROUP),
        _ => Ok(()),
    }
}

const EXTENSIONS: [(Extensions, Features); 16] = [
    (Extensions::F16, Features::SHADER_F16),
    (Extensions::CLIP_DISTANCES, Features::CLIP_DISTANCES),
    (Extensions::DUAL_SOURCE_BLENDING, Features::DUAL_SOURCE_BLENDING),
    (Extensions::PRIMITIVE_INDEX, Features::PRIMITIVE_INDEX),
    (Extensions::SUBGROUPS, Features::SUBGROUP),
    (Extensions::IMMEDIATES, Features::IMMEDIATES),
    (Extensions::F64, Features::SHADER_F64),
    (Extensions::INT64, Features::SHADER_INT64),
    (Extensions::INT64_ATOMICS, Features::SHADER_INT64_ATOMIC_ALL_OPS),
    (
        Extensions::BINDING_ARRAYS,
        Features::TEXTURE_BINDING_ARRAY.union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING),
    ),
    (Extensions::SUBGROUP_BARRIER, Features::SUBGROUP_BARRIER),
    (Extensions::TEXTURE_ATOMICS, Features::TEXTURE_ATOMIC),
    (Extensions::EARLY_DEPTH_TEST, Features::SHADER_EARLY_DEPTH_TEST),
    (Extensions::DRAW_INDEX, Features::SHADER_DRAW_INDEX),
    (Extensions::MULTIVIEW, Features::MULTIVIEW),
    (Extensions::BARYCENTRICS, Features::SHADER_BARYCENTRICS),
];

/// Checks a shader before it is compiled, so that whatever naga then rejects is the translation's fault.
pub fn check_shader(gpu: &Gpu, interface: &Interface) -> Result<(), EngineError> {
    for (extension, features) in EXTENSIONS {
        if interface.extensions.contains(extension) {
            gpu.require(features)?;
        }
    }
    let limits = &gpu.limits;
    gpu.require_limit("bytes of push constants", interface.immediate_size, limits.max_immediate_size)?;
    let count = |is_counted: fn(ResourceKind) -> bool| {
        interface.resources.iter().filter(|resource| resource.count == Count::One && is_counted(resource.kind)).count()
    };
    let uniform = count(|kind| matches!(kind, ResourceKind::Buffer { usage: BufferUsage::Uniform, .. }));
    let storage = count(|kind| matches!(kind, ResourceKind::Buffer { .. })) - uniform;
    let samplers = count(|kind| matches!(kind, ResourceKind::Sampler { .. }));
    let textures = count(|kind| matches!(kind, ResourceKind::Texture { .. }));
    let images = count(|kind| matches!(kind, ResourceKind::StorageTexture { .. }));
    for (what, needed, limit) in [
        ("uniform buffers in a stage", uniform, limits.max_uniform_buffers_per_shader_stage),
        ("storage buffers in a stage", storage, limits.max_storage_buffers_per_shader_stage),
        ("samplers in a stage", samplers, limits.max_samplers_per_shader_stage),
        ("sampled textures in a stage", textures, limits.max_sampled_textures_per_shader_stage),
        ("storage textures in a stage", images, limits.max_storage_textures_per_shader_stage),
    ] {
        gpu.require_limit(what, needed as u64, limit)?;
    }
    if let Some([x, y, z]) = interface.workgroup_size {
        gpu.require_limit("invocations along x", x, limits.max_compute_workgroup_size_x)?;
        gpu.require_limit("invocations along y", y, limits.max_compute_workgroup_size_y)?;
        gpu.require_limit("invocations along z", z, limits.max_compute_workgroup_size_z)?;
        let total = u64::from(x) * u64::from(y) * u64::from(z);
        gpu.require_limit("invocations in a workgroup", total, limits.max_compute_invocations_per_workgroup)?;
    }
    Ok(())
}
