//! GLSL's built-in variables.

use super::extensions::Extension::{self, *};
use crate::ir::{BuiltIn, Scalar, Space, Stage};

/// The components of a built-in that is an integer.
pub(super) fn integer_type(built_in: BuiltIn) -> Scalar {
    if (BuiltIn::NumWorkgroups..=BuiltIn::SubgroupLtMask).contains(&built_in) { Scalar::U32 } else { Scalar::I32 }
}

/// A built-in's name, and the extension that has it. Vulkan has nothing for OpenGL's vertex and instance IDs.
pub(super) fn spelling(built_in: BuiltIn, stage: Stage, space: Space) -> Option<(&'static str, Option<Extension>)> {
    use BuiltIn::*;
    let before_geometry = (stage < Stage::Geometry).then_some(ARB_shader_viewport_layer_array);
    Some(match built_in {
        Position => ("gl_Position", None),
        PointSize => ("gl_PointSize", None),
        ClipDistance => ("gl_ClipDistance", None),
        CullDistance => ("gl_CullDistance", None),
        VertexId | InstanceId => return None,
        VertexIndex => ("gl_VertexIndex", None),
        InstanceIndex => ("gl_InstanceIndex", None),
        BaseVertex => ("gl_BaseVertexARB", Some(ARB_shader_draw_parameters)),
        BaseInstance => ("gl_BaseInstanceARB", Some(ARB_shader_draw_parameters)),
        DrawIndex => ("gl_DrawIDARB", Some(ARB_shader_draw_parameters)),
        PrimitiveId if (stage, space) == (Stage::Geometry, Space::Input) => ("gl_PrimitiveIDIn", None),
        PrimitiveId => ("gl_PrimitiveID", None),
        InvocationId => ("gl_InvocationID", None),
        Layer => ("gl_Layer", before_geometry),
        ViewportIndex => ("gl_ViewportIndex", before_geometry),
        TessLevelOuter => ("gl_TessLevelOuter", None),
        TessLevelInner => ("gl_TessLevelInner", None),
        TessCoord => ("gl_TessCoord", None),
        PatchVertices => ("gl_PatchVerticesIn", None),
        FragCoord => ("gl_FragCoord", None),
        PointCoord => ("gl_PointCoord", None),
        FrontFacing => ("gl_FrontFacing", None),
        SampleId => ("gl_SampleID", None),
        SamplePosition => ("gl_SamplePosition", None),
        SampleMask if space == Space::Input => ("gl_SampleMaskIn", None),
        SampleMask => ("gl_SampleMask", None),
        FragDepth => ("gl_FragDepth", None),
        HelperInvocation => ("gl_HelperInvocation", None),
        NumWorkgroups => ("gl_NumWorkGroups", None),
        WorkgroupId => ("gl_WorkGroupID", None),
        LocalInvocationId => ("gl_LocalInvocationID", None),
        GlobalInvocationId => ("gl_GlobalInvocationID", None),
        LocalInvocationIndex => ("gl_LocalInvocationIndex", None),
        SubgroupSize => ("gl_SubgroupSize", Some(KHR_shader_subgroup_basic)),
        NumSubgroups => ("gl_NumSubgroups", Some(KHR_shader_subgroup_basic)),
        SubgroupId => ("gl_SubgroupID", Some(KHR_shader_subgroup_basic)),
        SubgroupLocalInvocationId => ("gl_SubgroupInvocationID", Some(KHR_shader_subgroup_basic)),
        SubgroupEqMask => ("gl_SubgroupEqMask", Some(KHR_shader_subgroup_ballot)),
        SubgroupGeMask => ("gl_SubgroupGeMask", Some(KHR_shader_subgroup_ballot)),
        SubgroupGtMask => ("gl_SubgroupGtMask", Some(KHR_shader_subgroup_ballot)),
        SubgroupLeMask => ("gl_SubgroupLeMask", Some(KHR_shader_subgroup_ballot)),
        SubgroupLtMask => ("gl_SubgroupLtMask", Some(KHR_shader_subgroup_ballot)),
        DeviceIndex => ("gl_DeviceIndex", Some(EXT_device_group)),
        ViewIndex => ("gl_ViewIndex", Some(EXT_multiview)),
        PrimitiveShadingRate => ("gl_PrimitiveShadingRateEXT", Some(EXT_fragment_shading_rate)),
        ShadingRate => ("gl_ShadingRateEXT", Some(EXT_fragment_shading_rate)),
        FragStencilRef => ("gl_FragStencilRefARB", Some(ARB_shader_stencil_export)),
        FullyCovered => ("gl_FragFullyCoveredNV", Some(NV_conservative_raster_underestimation)),
        BaryCoord => ("gl_BaryCoordEXT", Some(EXT_fragment_shader_barycentric)),
        BaryCoordNoPersp => ("gl_BaryCoordNoPerspEXT", Some(EXT_fragment_shader_barycentric)),
        FragSize => ("gl_FragSizeEXT", Some(EXT_fragment_invocation_density)),
        FragInvocationCount => ("gl_FragInvocationCountEXT", Some(EXT_fragment_invocation_density)),
    })
}
