//! GLSL's built-in variables.

use super::dialect::Needs;
use super::extensions::Extension::*;
use super::gates;
use crate::ir::{BuiltIn, Module, Scalar, Space, Stage, Value};

/// The components of a built-in that is an integer.
pub(super) fn integer_type(built_in: BuiltIn) -> Scalar {
    if (BuiltIn::NumWorkgroups..=BuiltIn::SubgroupLtMask).contains(&built_in) { Scalar::U32 } else { Scalar::I32 }
}

/// The name of a variable that OpenGL declares and the IR has no [`BuiltIn`] for, such as `gl_FragColor`.
pub(super) fn opengl_name(module: &Module, variable: Value) -> Option<&str> {
    let name = module.name_of(variable);
    (module.source.is_opengl && name.starts_with("gl_") && super::lower::is_identifier(name)).then_some(name)
}

/// How to write a built-in, if the API has it. It notes what that needs.
pub(super) fn spelling(built_in: BuiltIn, stage: Stage, space: Space, needs: &mut Needs) -> Option<&'static str> {
    use BuiltIn::*;
    let dialect = needs.dialect;
    match (built_in, stage) {
        (PointSize, Stage::Geometry) => needs.feature(&gates::GEOMETRY_POINT_SIZE),
        (PointSize, Stage::TessellationControl | Stage::TessellationEvaluation) => {
            needs.feature(&gates::TESSELLATION_POINT_SIZE)
        }
        (ClipDistance, _) => needs.feature(&gates::CLIP_DISTANCE),
        (CullDistance, _) => needs.feature(&gates::CULL_DISTANCE),
        (VertexId | VertexIndex, _) => needs.feature(&gates::VERTEX_ID),
        (InstanceId | InstanceIndex, _) => needs.feature(&gates::INSTANCE_ID),
        (BaseVertex | BaseInstance | DrawIndex, _) => needs.feature(&gates::DRAW_PARAMETERS),
        (PrimitiveId, Stage::Fragment) => needs.feature(&gates::GEOMETRY),
        (InvocationId, Stage::Geometry) => needs.feature(&gates::GEOMETRY_INVOCATIONS),
        (Layer | ViewportIndex, Stage::Fragment) => needs.feature(&gates::FRAGMENT_LAYER),
        (Layer | ViewportIndex, _) if stage < Stage::Geometry => needs.require(ARB_shader_viewport_layer_array),
        (SampleMask, _) if space == Space::Input => needs.feature(&gates::SAMPLE_MASK_INPUT),
        (SampleId | SamplePosition | SampleMask, _) => needs.feature(&gates::SAMPLE_SHADING),
        (FragDepth, _) => needs.feature(&gates::FRAGMENT_DEPTH),
        (HelperInvocation, _) => needs.feature(&gates::HELPER_INVOCATION),
        (DeviceIndex, _) => needs.require(EXT_device_group),
        (ViewIndex, _) => needs.require(if dialect.is_vulkan { EXT_multiview } else { OVR_multiview2 }),
        (PrimitiveShadingRate | ShadingRate, _) => needs.require(EXT_fragment_shading_rate),
        (FragStencilRef, _) => needs.require(ARB_shader_stencil_export),
        (FullyCovered, _) => needs.require(NV_conservative_raster_underestimation),
        (BaryCoord | BaryCoordNoPersp, _) => needs.require(EXT_fragment_shader_barycentric),
        (FragSize | FragInvocationCount, _) => needs.require(EXT_fragment_invocation_density),
        _ if (SubgroupSize..=SubgroupLtMask).contains(&built_in) => {
            needs.feature(&gates::SUBGROUPS);
            needs.require(if built_in < SubgroupEqMask {
                KHR_shader_subgroup_basic
            } else {
                KHR_shader_subgroup_ballot
            });
        }
        _ => {}
    }
    // On the desktop, the extensions that bring it to the other stages declare it too.
    needs.feature_if(built_in == ViewportIndex && (dialect.is_es || stage == Stage::Geometry), &gates::VIEWPORTS);
    needs.feature_if(built_in == ViewIndex, &gates::MULTIVIEW);
    needs.feature_if(matches!(built_in, BaryCoord | BaryCoordNoPersp), &gates::BARYCENTRICS);
    needs.feature_if(
        matches!(built_in, PrimitiveShadingRate | ShadingRate | FragSize | FragInvocationCount),
        &gates::SHADING_RATE,
    );
    Some(match built_in {
        Position => "gl_Position",
        PointSize => "gl_PointSize",
        ClipDistance => "gl_ClipDistance",
        CullDistance => "gl_CullDistance",
        VertexId | InstanceId if dialect.is_vulkan => return None,
        VertexIndex if dialect.is_vulkan => "gl_VertexIndex",
        InstanceIndex if dialect.is_vulkan => "gl_InstanceIndex",
        VertexId | VertexIndex => "gl_VertexID",
        InstanceId if !dialect.has(&gates::INSTANCE_ID) => "gl_InstanceIDARB",
        InstanceId => "gl_InstanceID",
        InstanceIndex if !dialect.has(&gates::INSTANCE_ID) => "(gl_InstanceIDARB + SPIRV_Cross_BaseInstance)",
        InstanceIndex => "(gl_InstanceID + SPIRV_Cross_BaseInstance)",
        BaseVertex => "gl_BaseVertexARB",
        BaseInstance => "gl_BaseInstanceARB",
        DrawIndex => "gl_DrawIDARB",
        PrimitiveId if (stage, space) == (Stage::Geometry, Space::Input) => "gl_PrimitiveIDIn",
        PrimitiveId => "gl_PrimitiveID",
        InvocationId => "gl_InvocationID",
        Layer => "gl_Layer",
        ViewportIndex => "gl_ViewportIndex",
        TessLevelOuter => "gl_TessLevelOuter",
        TessLevelInner => "gl_TessLevelInner",
        TessCoord => "gl_TessCoord",
        PatchVertices => "gl_PatchVerticesIn",
        FragCoord => "gl_FragCoord",
        PointCoord => "gl_PointCoord",
        FrontFacing => "gl_FrontFacing",
        SampleId => "gl_SampleID",
        SamplePosition => "gl_SamplePosition",
        SampleMask if space == Space::Input => "gl_SampleMaskIn",
        SampleMask => "gl_SampleMask",
        FragDepth if !dialect.has(&gates::FRAGMENT_DEPTH) => "gl_FragDepthEXT",
        FragDepth => "gl_FragDepth",
        HelperInvocation => "gl_HelperInvocation",
        NumWorkgroups => "gl_NumWorkGroups",
        WorkgroupId => "gl_WorkGroupID",
        LocalInvocationId => "gl_LocalInvocationID",
        GlobalInvocationId => "gl_GlobalInvocationID",
        LocalInvocationIndex => "gl_LocalInvocationIndex",
        SubgroupSize => "gl_SubgroupSize",
        NumSubgroups => "gl_NumSubgroups",
        SubgroupId => "gl_SubgroupID",
        SubgroupLocalInvocationId => "gl_SubgroupInvocationID",
        SubgroupEqMask => "gl_SubgroupEqMask",
        SubgroupGeMask => "gl_SubgroupGeMask",
        SubgroupGtMask => "gl_SubgroupGtMask",
        SubgroupLeMask => "gl_SubgroupLeMask",
        SubgroupLtMask => "gl_SubgroupLtMask",
        DeviceIndex => "gl_DeviceIndex",
        ViewIndex if dialect.is_vulkan => "gl_ViewIndex",
        ViewIndex => "int(gl_ViewID_OVR)",
        PrimitiveShadingRate => "gl_PrimitiveShadingRateEXT",
        ShadingRate => "gl_ShadingRateEXT",
        FragStencilRef => "gl_FragStencilRefARB",
        FullyCovered => "gl_FragFullyCoveredNV",
        BaryCoord => "gl_BaryCoordEXT",
        BaryCoordNoPersp => "gl_BaryCoordNoPerspEXT",
        FragSize => "gl_FragSizeEXT",
        FragInvocationCount => "gl_FragInvocationCountEXT",
    })
}
