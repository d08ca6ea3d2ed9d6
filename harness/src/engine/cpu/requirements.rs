//! What the engine has of all that a script can ask for.

use super::{LANES, draw, subgroups};
use crate::engine::{EngineError, lacks};
use crate::script::{Feature, Script, Stage};

/// This keeps the rasteriser's arithmetic exact.
const VIEWPORT_BOUND: f32 = 65_536.0;

/// How the names start of the features that it lacks.
const MISSING_FEATURES: &str = "geometry tessellation shaderTessellation textureCompression sparse samplerAnisotropy \
    shaderResourceResidency variablePointers bufferDeviceAddress cooperativeMatrix shaderDenormFlushToZero \
    shaderRoundingModeRTZ";

/// Its extensions, without `VK_KHR_` or `VK_EXT_`.
const EXTENSIONS: &str = "16bit_storage 8bit_storage compute_shader_derivatives custom_border_color \
    depth_clamp_zero_one depth_range_unrestricted descriptor_indexing device_group fragment_shader_interlock \
    get_physical_device_properties2 index_type_uint8 maintenance1 maintenance2 maintenance3 maintenance4 maintenance5 \
    maintenance8 post_depth_coverage primitive_topology_list_restart provoking_vertex relaxed_block_layout \
    sampler_mirror_clamp_to_edge scalar_block_layout shader_atomic_float shader_atomic_float2 shader_atomic_int64 \
    shader_clock shader_demote_to_helper_invocation shader_draw_parameters shader_expect_assume shader_float16_int8 \
    shader_float_controls shader_float_controls2 shader_fma shader_image_atomic_int64 shader_integer_dot_product \
    shader_maximal_reconvergence shader_non_semantic_info shader_quad_control shader_stencil_export \
    shader_subgroup_ballot shader_subgroup_extended_types shader_subgroup_rotate shader_subgroup_uniform_control_flow \
    shader_subgroup_vote shader_terminate_invocation shader_viewport_index_layer spirv_1_4 \
    storage_buffer_storage_class subgroup_size_control uniform_buffer_standard_layout vulkan_memory_model \
    workgroup_memory_explicit_layout zero_initialize_workgroup_memory";

fn has_feature(feature: &Feature) -> bool {
    !MISSING_FEATURES.split(' ').any(|start| feature.member().starts_with(start))
}

fn has_extension(name: &str) -> bool {
    let bare = name.strip_prefix("VK_KHR_").or_else(|| name.strip_prefix("VK_EXT_"));
    bare.is_some_and(|bare| EXTENSIONS.split(' ').any(|known| known == bare))
}

pub(super) fn check(script: &Script) -> Result<(), EngineError> {
    let requirements = &script.requirements;
    if let Some(feature) = requirements.features.iter().find(|feature| !has_feature(feature)) {
        return Err(lacks(feature.to_string()));
    }
    let mut extensions = requirements.device_extensions.iter().chain(&requirements.instance_extensions);
    if let Some(name) = extensions.find(|name| !has_extension(name)) {
        return Err(lacks(name));
    }
    for stage in script.programs.iter().flat_map(|program| &program.stages) {
        let size = subgroups::size(stage.subgroup);
        match stage.stage {
            Stage::Geometry => return Err(lacks("geometryShader")),
            Stage::TessellationControl | Stage::TessellationEvaluation => return Err(lacks("tessellationShader")),
            _ if !(subgroups::SMALLEST..=LANES).contains(&size) => return Err(lacks(format!("subgroups of {size}"))),
            _ => {}
        }
    }
    if script.pipelines.iter().flat_map(|pipeline| &pipeline.graphics).any(|graphics| graphics.feedback.is_some()) {
        return Err(lacks("transformFeedback"));
    }
    for graphics in script.pipelines.iter().flat_map(|pipeline| &pipeline.graphics) {
        let viewports = graphics.state.viewport.iter().chain(&graphics.further_viewports);
        if !viewports.flat_map(|it| [it.x, it.y, it.width, it.height]).all(|it| it.abs() <= VIEWPORT_BOUND) {
            return Err(lacks(format!("viewports that lie or reach further than {VIEWPORT_BOUND} pixels")));
        }
    }
    let mut counts = script.buffers.iter().filter_map(|buffer| Some(buffer.image?.samples));
    match counts.find(|&count| draw::sample_positions(count).is_empty()) {
        Some(count) => Err(lacks(format!("images with {count} samples"))),
        None => Ok(()),
    }
}
