//! Vulkan's feature names as scripts spell them, and what SPIR-V capabilities need of a device.

use ash::vk;
use rspirv::spirv::{Capability, ExecutionMode};

use crate::script::CORE_FEATURES;

/// A features structure: a header followed by one `VkBool32` for each name.
pub(super) struct Group {
    pub structure_type: vk::StructureType,
    /// Any one of these brings the structure. None is needed for those of Vulkan 1.2.
    pub extensions: &'static [&'static str],
    /// The members in order, separated by spaces.
    names: &'static str,
}

impl Group {
    /// Fails to compile unless `names` has a word for each member of `T`.
    const fn of<T: vk::TaggedStructure>(extensions: &'static [&'static str], names: &'static str) -> Self {
        let (mut count, mut index) = (1, 0);
        while index < names.len() {
            count += (names.as_bytes()[index] == b' ') as usize;
            index += 1;
        }
        let size = size_of::<vk::BaseOutStructure>() + count * size_of::<vk::Bool32>();
        assert!(count <= MOST_MEMBERS && size.next_multiple_of(align_of::<T>()) == size_of::<T>());
        Self { structure_type: T::STRUCTURE_TYPE, extensions, names }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split(' ')
    }
}

/// No features structure has more members than this.
pub(super) const MOST_MEMBERS: usize = 56;

/// `VkPhysicalDeviceFeatures2` comes first because it heads the chain.
pub(super) const GROUPS: &[Group] = &[
    Group::of::<vk::PhysicalDeviceFeatures2>(&[], CORE_FEATURES),
    Group::of::<vk::PhysicalDeviceVulkan11Features>(
        &[],
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 \
         storageInputOutput16 multiview multiviewGeometryShader multiviewTessellationShader \
         variablePointersStorageBuffer variablePointers protectedMemory samplerYcbcrConversion \
         shaderDrawParameters",
    ),
    Group::of::<vk::PhysicalDeviceVulkan12Features>(
        &[],
        "samplerMirrorClampToEdge drawIndirectCount storageBuffer8BitAccess \
         uniformAndStorageBuffer8BitAccess storagePushConstant8 shaderBufferInt64Atomics \
         shaderSharedInt64Atomics shaderFloat16 shaderInt8 descriptorIndexing \
         shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing \
         shaderStorageTexelBufferArrayDynamicIndexing \
         shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing \
         shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing \
         shaderInputAttachmentArrayNonUniformIndexing \
         shaderUniformTexelBufferArrayNonUniformIndexing \
         shaderStorageTexelBufferArrayNonUniformIndexing \
         descriptorBindingUniformBufferUpdateAfterBind \
         descriptorBindingSampledImageUpdateAfterBind \
         descriptorBindingStorageImageUpdateAfterBind \
         descriptorBindingStorageBufferUpdateAfterBind \
         descriptorBindingUniformTexelBufferUpdateAfterBind \
         descriptorBindingStorageTexelBufferUpdateAfterBind \
         descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound \
         descriptorBindingVariableDescriptorCount runtimeDescriptorArray samplerFilterMinmax \
         scalarBlockLayout imagelessFramebuffer uniformBufferStandardLayout \
         shaderSubgroupExtendedTypes separateDepthStencilLayouts hostQueryReset \
         timelineSemaphore bufferDeviceAddress bufferDeviceAddressCaptureReplay \
         bufferDeviceAddressMultiDevice vulkanMemoryModel vulkanMemoryModelDeviceScope \
         vulkanMemoryModelAvailabilityVisibilityChains shaderOutputViewportIndex \
         shaderOutputLayer subgroupBroadcastDynamicId",
    ),
    Group::of::<vk::PhysicalDeviceSubgroupSizeControlFeatures>(
        &["VK_EXT_subgroup_size_control"],
        "subgroupSizeControl computeFullSubgroups",
    ),
    Group::of::<vk::PhysicalDeviceShaderTerminateInvocationFeatures>(
        &["VK_KHR_shader_terminate_invocation"],
        "shaderTerminateInvocation",
    ),
    Group::of::<vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures>(
        &["VK_EXT_shader_demote_to_helper_invocation"],
        "shaderDemoteToHelperInvocation",
    ),
    Group::of::<vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures>(
        &["VK_KHR_zero_initialize_workgroup_memory"],
        "shaderZeroInitializeWorkgroupMemory",
    ),
    Group::of::<vk::PhysicalDeviceShaderIntegerDotProductFeatures>(
        &["VK_KHR_shader_integer_dot_product"],
        "shaderIntegerDotProduct",
    ),
    Group::of::<vk::PhysicalDeviceMaintenance4Features>(&["VK_KHR_maintenance4"], "maintenance4"),
    Group::of::<vk::PhysicalDeviceMaintenance5FeaturesKHR>(&["VK_KHR_maintenance5"], "maintenance5"),
    Group::of::<vk::PhysicalDeviceImageRobustnessFeatures>(&["VK_EXT_image_robustness"], "robustImageAccess"),
    Group::of::<vk::PhysicalDeviceRobustness2FeaturesEXT>(
        &["VK_EXT_robustness2"],
        "robustBufferAccess2 robustImageAccess2 nullDescriptor",
    ),
    Group::of::<vk::PhysicalDeviceDepthClampZeroOneFeaturesEXT>(
        &["VK_KHR_depth_clamp_zero_one", "VK_EXT_depth_clamp_zero_one"],
        "depthClampZeroOne",
    ),
    Group::of::<vk::PhysicalDeviceIndexTypeUint8FeaturesKHR>(
        &["VK_KHR_index_type_uint8", "VK_EXT_index_type_uint8"],
        "indexTypeUint8",
    ),
    Group::of::<vk::PhysicalDevicePrimitiveTopologyListRestartFeaturesEXT>(
        &["VK_EXT_primitive_topology_list_restart"],
        "primitiveTopologyListRestart primitiveTopologyPatchListRestart",
    ),
    Group::of::<vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR>(
        &["VK_KHR_workgroup_memory_explicit_layout"],
        "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout \
         workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess",
    ),
    Group::of::<vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR>(
        &["VK_KHR_shader_subgroup_uniform_control_flow"],
        "shaderSubgroupUniformControlFlow",
    ),
    Group::of::<vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR>(
        &["VK_KHR_shader_maximal_reconvergence"],
        "shaderMaximalReconvergence",
    ),
    Group::of::<vk::PhysicalDeviceShaderQuadControlFeaturesKHR>(&["VK_KHR_shader_quad_control"], "shaderQuadControl"),
    Group::of::<vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR>(
        &["VK_KHR_shader_subgroup_rotate"],
        "shaderSubgroupRotate shaderSubgroupRotateClustered",
    ),
    Group::of::<vk::PhysicalDeviceShaderExpectAssumeFeaturesKHR>(
        &["VK_KHR_shader_expect_assume"],
        "shaderExpectAssume",
    ),
    Group::of::<vk::PhysicalDeviceShaderFloatControls2FeaturesKHR>(
        &["VK_KHR_shader_float_controls2"],
        "shaderFloatControls2",
    ),
    // `VkPhysicalDeviceShaderFmaFeaturesKHR` is newer than ash.
    Group {
        structure_type: vk::StructureType::from_raw(1_000_579_000),
        extensions: &["VK_KHR_shader_fma"],
        names: "shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64",
    },
    Group::of::<vk::PhysicalDeviceShaderClockFeaturesKHR>(
        &["VK_KHR_shader_clock"],
        "shaderSubgroupClock shaderDeviceClock",
    ),
    Group::of::<vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT>(
        &["VK_EXT_shader_atomic_float"],
        "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics \
         shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd \
         shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics \
         shaderImageFloat32AtomicAdd sparseImageFloat32Atomics sparseImageFloat32AtomicAdd",
    ),
    Group::of::<vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT>(
        &["VK_EXT_shader_atomic_float2"],
        "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd \
         shaderBufferFloat16AtomicMinMax shaderBufferFloat32AtomicMinMax \
         shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics \
         shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax \
         shaderSharedFloat32AtomicMinMax shaderSharedFloat64AtomicMinMax \
         shaderImageFloat32AtomicMinMax sparseImageFloat32AtomicMinMax",
    ),
    Group::of::<vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT>(
        &["VK_EXT_shader_image_atomic_int64"],
        "shaderImageInt64Atomics sparseImageInt64Atomics",
    ),
    Group::of::<vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT>(
        &["VK_EXT_fragment_shader_interlock"],
        "fragmentShaderSampleInterlock fragmentShaderPixelInterlock \
         fragmentShaderShadingRateInterlock",
    ),
    Group::of::<vk::PhysicalDeviceFragmentShaderBarycentricFeaturesKHR>(
        &["VK_KHR_fragment_shader_barycentric"],
        "fragmentShaderBarycentric",
    ),
    Group::of::<vk::PhysicalDeviceComputeShaderDerivativesFeaturesNV>(
        &["VK_KHR_compute_shader_derivatives", "VK_NV_compute_shader_derivatives"],
        "computeDerivativeGroupQuads computeDerivativeGroupLinear",
    ),
    Group::of::<vk::PhysicalDeviceShaderEarlyAndLateFragmentTestsFeaturesAMD>(
        &["VK_AMD_shader_early_and_late_fragment_tests"],
        "shaderEarlyAndLateFragmentTests",
    ),
    Group::of::<vk::PhysicalDeviceBlendOperationAdvancedFeaturesEXT>(
        &["VK_EXT_blend_operation_advanced"],
        "advancedBlendCoherentOperations",
    ),
    Group::of::<vk::PhysicalDeviceCooperativeMatrixFeaturesKHR>(
        &["VK_KHR_cooperative_matrix"],
        "cooperativeMatrix cooperativeMatrixRobustBufferAccess",
    ),
    Group::of::<vk::PhysicalDeviceTransformFeedbackFeaturesEXT>(
        &["VK_EXT_transform_feedback"],
        "transformFeedback geometryStreams",
    ),
    Group::of::<vk::PhysicalDeviceProvokingVertexFeaturesEXT>(
        &["VK_EXT_provoking_vertex"],
        "provokingVertexLast transformFeedbackPreservesProvokingVertex",
    ),
    Group::of::<vk::PhysicalDeviceCustomBorderColorFeaturesEXT>(
        &["VK_EXT_custom_border_color"],
        "customBorderColors customBorderColorWithoutFormat",
    ),
    Group::of::<vk::PhysicalDevice4444FormatsFeaturesEXT>(&["VK_EXT_4444_formats"], "formatA4R4G4B4 formatA4B4G4R4"),
];

/// Features that change what a shader computes or how fast, so they are on only for a script that
/// asks for them.
pub(super) const ON_REQUEST: &[&str] = &[
    "robustBufferAccess",
    "robustBufferAccess2",
    "robustImageAccess",
    "robustImageAccess2",
    "nullDescriptor",
    "cooperativeMatrixRobustBufferAccess",
    "depthClampZeroOne",
    "protectedMemory",
    "bufferDeviceAddressCaptureReplay",
    // Some devices cannot have these together with robustBufferAccess.
    "descriptorBindingUniformBufferUpdateAfterBind",
    "descriptorBindingStorageBufferUpdateAfterBind",
    "descriptorBindingUniformTexelBufferUpdateAfterBind",
    "descriptorBindingStorageTexelBufferUpdateAfterBind",
];

/// Extensions without a features structure that only allow more, so they are always enabled.
pub(super) const PLAIN_EXTENSIONS: &[&str] = &[
    "VK_KHR_shader_non_semantic_info",
    "VK_EXT_post_depth_coverage",
    "VK_EXT_shader_stencil_export",
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_EXT_shader_viewport_index_layer",
    "VK_GOOGLE_decorate_string",
    "VK_GOOGLE_hlsl_functionality1",
    "VK_GOOGLE_user_type",
    // VK_KHR_maintenance5 depends on this one.
    "VK_KHR_dynamic_rendering",
    // A driver that lists this one must have it enabled.
    "VK_KHR_portability_subset",
];

/// Extensions that scripts name although Vulkan 1.2 includes them, so nothing needs enabling.
pub(super) const CORE_EXTENSIONS: &[&str] = &[
    "VK_KHR_16bit_storage",
    "VK_KHR_8bit_storage",
    "VK_KHR_relaxed_block_layout",
    "VK_KHR_shader_float16_int8",
    "VK_KHR_shader_float_controls",
    "VK_KHR_shader_subgroup_extended_types",
    "VK_KHR_spirv_1_4",
    "VK_KHR_storage_buffer_storage_class",
    "VK_KHR_uniform_buffer_standard_layout",
    "VK_KHR_variable_pointers",
];

/// The boolean members of `VkPhysicalDeviceFloatControlsProperties`.
pub(super) fn float_controls(
    properties: &vk::PhysicalDeviceFloatControlsProperties,
) -> [(&'static str, vk::Bool32); 15] {
    let p = properties;
    [
        ("shaderSignedZeroInfNanPreserveFloat16", p.shader_signed_zero_inf_nan_preserve_float16),
        ("shaderSignedZeroInfNanPreserveFloat32", p.shader_signed_zero_inf_nan_preserve_float32),
        ("shaderSignedZeroInfNanPreserveFloat64", p.shader_signed_zero_inf_nan_preserve_float64),
        ("shaderDenormPreserveFloat16", p.shader_denorm_preserve_float16),
        ("shaderDenormPreserveFloat32", p.shader_denorm_preserve_float32),
        ("shaderDenormPreserveFloat64", p.shader_denorm_preserve_float64),
        ("shaderDenormFlushToZeroFloat16", p.shader_denorm_flush_to_zero_float16),
        ("shaderDenormFlushToZeroFloat32", p.shader_denorm_flush_to_zero_float32),
        ("shaderDenormFlushToZeroFloat64", p.shader_denorm_flush_to_zero_float64),
        ("shaderRoundingModeRTEFloat16", p.shader_rounding_mode_rte_float16),
        ("shaderRoundingModeRTEFloat32", p.shader_rounding_mode_rte_float32),
        ("shaderRoundingModeRTEFloat64", p.shader_rounding_mode_rte_float64),
        ("shaderRoundingModeRTZFloat16", p.shader_rounding_mode_rtz_float16),
        ("shaderRoundingModeRTZFloat32", p.shader_rounding_mode_rtz_float32),
        ("shaderRoundingModeRTZFloat64", p.shader_rounding_mode_rtz_float64),
    ]
}

pub(super) const SUBGROUP_OPERATIONS: &[(&str, vk::SubgroupFeatureFlags)] = &[
    ("SubgroupSupportedOperations.basic", vk::SubgroupFeatureFlags::BASIC),
    ("SubgroupSupportedOperations.vote", vk::SubgroupFeatureFlags::VOTE),
    ("SubgroupSupportedOperations.arithmetic", vk::SubgroupFeatureFlags::ARITHMETIC),
    ("SubgroupSupportedOperations.ballot", vk::SubgroupFeatureFlags::BALLOT),
    ("SubgroupSupportedOperations.shuffle", vk::SubgroupFeatureFlags::SHUFFLE),
    ("SubgroupSupportedOperations.shuffleRelative", vk::SubgroupFeatureFlags::SHUFFLE_RELATIVE),
    ("SubgroupSupportedOperations.clustered", vk::SubgroupFeatureFlags::CLUSTERED),
    ("SubgroupSupportedOperations.quad", vk::SubgroupFeatureFlags::QUAD),
];

pub(super) const SUBGROUP_STAGES: &[(&str, vk::ShaderStageFlags)] = &[
    ("SubgroupSupportedStages.vertex", vk::ShaderStageFlags::VERTEX),
    ("SubgroupSupportedStages.tessellationControl", vk::ShaderStageFlags::TESSELLATION_CONTROL),
    ("SubgroupSupportedStages.tessellationEvaluation", vk::ShaderStageFlags::TESSELLATION_EVALUATION),
    ("SubgroupSupportedStages.geometry", vk::ShaderStageFlags::GEOMETRY),
    ("SubgroupSupportedStages.fragment", vk::ShaderStageFlags::FRAGMENT),
    ("SubgroupSupportedStages.compute", vk::ShaderStageFlags::COMPUTE),
];

/// The name by which the tables know a feature: `Float16Int8Features.shaderInt8` is `shaderInt8`.
pub(super) fn bare_name(name: &str) -> &str {
    match name.split_once('.') {
        Some((structure, member)) if !structure.starts_with("SubgroupSupported") => member,
        _ => name,
    }
}

/// What a device needs, any one of them, to take a module that declares `capability`. This is the
/// table in the Vulkan specification's "SPIR-V Environment" appendix; capabilities that are not
/// listed are left to the validation layers.
pub(super) fn needed_for(capability: Capability) -> &'static [&'static str] {
    use Capability as C;
    match capability {
        C::Geometry => &["geometryShader"],
        C::Tessellation => &["tessellationShader"],
        C::Float64 => &["shaderFloat64"],
        C::Float16 => &["shaderFloat16"],
        C::Int64 => &["shaderInt64"],
        C::Int16 => &["shaderInt16"],
        C::Int8 => &["shaderInt8"],
        C::Int64Atomics => &["shaderBufferInt64Atomics", "shaderSharedInt64Atomics", "shaderImageInt64Atomics"],
        C::Int64ImageEXT => &["shaderImageInt64Atomics"],
        C::TessellationPointSize | C::GeometryPointSize => &["shaderTessellationAndGeometryPointSize"],
        C::ImageGatherExtended => &["shaderImageGatherExtended"],
        C::StorageImageMultisample | C::ImageMSArray => &["shaderStorageImageMultisample"],
        C::ClipDistance => &["shaderClipDistance"],
        C::CullDistance => &["shaderCullDistance"],
        C::ImageCubeArray | C::SampledCubeArray => &["imageCubeArray"],
        C::SampleRateShading | C::InterpolationFunction => &["sampleRateShading"],
        C::SparseResidency => &["shaderResourceResidency"],
        C::MinLod => &["shaderResourceMinLod"],
        C::TransformFeedback => &["transformFeedback"],
        C::GeometryStreams => &["geometryStreams"],
        C::MultiViewport => &["multiViewport"],
        C::DrawParameters => &["shaderDrawParameters"],
        C::MultiView => &["multiview"],
        C::VariablePointersStorageBuffer => &["variablePointersStorageBuffer"],
        C::VariablePointers => &["variablePointers"],
        C::StorageBuffer16BitAccess => &["storageBuffer16BitAccess"],
        C::UniformAndStorageBuffer16BitAccess => &["uniformAndStorageBuffer16BitAccess"],
        C::StoragePushConstant16 => &["storagePushConstant16"],
        C::StorageInputOutput16 => &["storageInputOutput16"],
        C::StorageBuffer8BitAccess => &["storageBuffer8BitAccess"],
        C::UniformAndStorageBuffer8BitAccess => &["uniformAndStorageBuffer8BitAccess"],
        C::StoragePushConstant8 => &["storagePushConstant8"],
        C::VulkanMemoryModel => &["vulkanMemoryModel"],
        C::VulkanMemoryModelDeviceScope => &["vulkanMemoryModelDeviceScope"],
        C::PhysicalStorageBufferAddresses => &["bufferDeviceAddress"],
        C::RuntimeDescriptorArray => &["runtimeDescriptorArray"],
        C::ShaderLayer => &["shaderOutputLayer"],
        C::ShaderViewportIndex => &["shaderOutputViewportIndex"],
        C::ShaderViewportIndexLayerEXT => &["VK_EXT_shader_viewport_index_layer"],
        C::StencilExportEXT => &["VK_EXT_shader_stencil_export"],
        C::SampleMaskPostDepthCoverage => &["VK_EXT_post_depth_coverage"],
        C::SubgroupBallotKHR => &["VK_EXT_shader_subgroup_ballot"],
        C::SubgroupVoteKHR => &["VK_EXT_shader_subgroup_vote"],
        C::ShaderClockKHR => &["VK_KHR_shader_clock"],
        C::DemoteToHelperInvocation => &["shaderDemoteToHelperInvocation"],
        C::DotProduct => &["shaderIntegerDotProduct"],
        C::WorkgroupMemoryExplicitLayoutKHR => &["workgroupMemoryExplicitLayout"],
        C::WorkgroupMemoryExplicitLayout8BitAccessKHR => &["workgroupMemoryExplicitLayout8BitAccess"],
        C::WorkgroupMemoryExplicitLayout16BitAccessKHR => &["workgroupMemoryExplicitLayout16BitAccess"],
        C::AtomicFloat32AddEXT => {
            &["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd", "shaderImageFloat32AtomicAdd"]
        }
        C::AtomicFloat64AddEXT => &["shaderBufferFloat64AtomicAdd", "shaderSharedFloat64AtomicAdd"],
        C::AtomicFloat32MinMaxEXT => {
            &["shaderBufferFloat32AtomicMinMax", "shaderSharedFloat32AtomicMinMax", "shaderImageFloat32AtomicMinMax"]
        }
        C::FragmentShaderSampleInterlockEXT => &["fragmentShaderSampleInterlock"],
        C::FragmentShaderPixelInterlockEXT => &["fragmentShaderPixelInterlock"],
        C::FragmentBarycentricKHR => &["fragmentShaderBarycentric"],
        C::ComputeDerivativeGroupQuadsKHR => &["computeDerivativeGroupQuads"],
        C::ComputeDerivativeGroupLinearKHR => &["computeDerivativeGroupLinear"],
        C::QuadControlKHR => &["shaderQuadControl"],
        C::GroupNonUniformRotateKHR => &["shaderSubgroupRotate"],
        C::ExpectAssumeKHR => &["shaderExpectAssume"],
        C::FMAKHR => &["shaderFmaFloat32", "shaderFmaFloat16", "shaderFmaFloat64"],
        C::FloatControls2 => &["shaderFloatControls2"],
        C::CooperativeMatrixKHR => &["cooperativeMatrix"],
        C::GroupNonUniformVote => &["SubgroupSupportedOperations.vote"],
        C::GroupNonUniformArithmetic => &["SubgroupSupportedOperations.arithmetic"],
        C::GroupNonUniformBallot => &["SubgroupSupportedOperations.ballot"],
        C::GroupNonUniformShuffle => &["SubgroupSupportedOperations.shuffle"],
        C::GroupNonUniformShuffleRelative => &["SubgroupSupportedOperations.shuffleRelative"],
        C::GroupNonUniformClustered => &["SubgroupSupportedOperations.clustered"],
        C::GroupNonUniformQuad => &["SubgroupSupportedOperations.quad"],
        C::SignedZeroInfNanPreserve => &[
            "shaderSignedZeroInfNanPreserveFloat16",
            "shaderSignedZeroInfNanPreserveFloat32",
            "shaderSignedZeroInfNanPreserveFloat64",
        ],
        C::DenormPreserve => {
            &["shaderDenormPreserveFloat16", "shaderDenormPreserveFloat32", "shaderDenormPreserveFloat64"]
        }
        C::DenormFlushToZero => {
            &["shaderDenormFlushToZeroFloat16", "shaderDenormFlushToZeroFloat32", "shaderDenormFlushToZeroFloat64"]
        }
        C::RoundingModeRTE => {
            &["shaderRoundingModeRTEFloat16", "shaderRoundingModeRTEFloat32", "shaderRoundingModeRTEFloat64"]
        }
        C::RoundingModeRTZ => {
            &["shaderRoundingModeRTZFloat16", "shaderRoundingModeRTZFloat32", "shaderRoundingModeRTZFloat64"]
        }
        _ => &[],
    }
}

/// The feature behind an execution mode that only asks for a promise about reconvergence. Many drivers keep the
/// promise without making it.
pub(super) fn promise_behind(mode: ExecutionMode) -> Option<&'static str> {
    match mode {
        ExecutionMode::SubgroupUniformControlFlowKHR => Some("shaderSubgroupUniformControlFlow"),
        ExecutionMode::MaximallyReconvergesKHR => Some("shaderMaximalReconvergence"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::Feature;

    fn is_known(name: &str) -> bool {
        let mut names = (GROUPS.iter().flat_map(Group::names))
            .chain(float_controls(&Default::default()).map(|(name, _)| name))
            .chain(SUBGROUP_OPERATIONS.iter().map(|&(name, _)| name))
            .chain(SUBGROUP_STAGES.iter().map(|&(name, _)| name));
        names.any(|known| known == name)
    }

    #[test]
    fn every_feature_that_a_script_can_name_is_queried() {
        for feature in Feature::all() {
            assert!(is_known(bare_name(&feature.to_string())), "{feature}");
        }
    }

    #[test]
    fn the_tables_name_only_known_features() {
        let capabilities = (0..8000).filter_map(Capability::from_u32).flat_map(needed_for);
        for name in capabilities.chain(ON_REQUEST) {
            assert!(name.starts_with("VK_") || is_known(name), "{name}");
        }
    }

    #[test]
    fn a_structure_prefix_is_dropped_except_for_subgroup_flags() {
        assert_eq!(bare_name("Float16Int8Features.shaderInt8"), "shaderInt8");
        assert_eq!(bare_name("shaderInt8"), "shaderInt8");
        assert_eq!(bare_name("SubgroupSupportedStages.vertex"), "SubgroupSupportedStages.vertex");
    }
}
