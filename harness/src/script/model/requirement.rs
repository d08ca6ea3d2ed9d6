//! What a case needs of a device.

use std::fmt;

/// Everything that a script declares it needs. A device that lacks any of it skips the case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements {
    /// Features to enable, and properties that must be true.
    pub features: Vec<Feature>,
    /// Vulkan device extensions.
    pub device_extensions: Vec<String>,
    /// Vulkan instance extensions.
    pub instance_extensions: Vec<String>,
}

/// A Vulkan feature or boolean property, as Amber spells it: `shaderInt64`, `Float16Int8Features.shaderInt8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Feature {
    group: &'static str,
    member: &'static str,
}

/// The members of `VkPhysicalDeviceFeatures`, in order.
pub(crate) const CORE_FEATURES: &str = "robustBufferAccess fullDrawIndexUint32 imageCubeArray independentBlend geometryShader tessellationShader \
     sampleRateShading dualSrcBlend logicOp multiDrawIndirect drawIndirectFirstInstance depthClamp depthBiasClamp \
     fillModeNonSolid depthBounds wideLines largePoints alphaToOne multiViewport samplerAnisotropy \
     textureCompressionETC2 textureCompressionASTC_LDR textureCompressionBC occlusionQueryPrecise \
     pipelineStatisticsQuery vertexPipelineStoresAndAtomics fragmentStoresAndAtomics \
     shaderTessellationAndGeometryPointSize shaderImageGatherExtended shaderStorageImageExtendedFormats \
     shaderStorageImageMultisample shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat \
     shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing \
     shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing shaderClipDistance \
     shaderCullDistance shaderFloat64 shaderInt64 shaderInt16 shaderResourceResidency shaderResourceMinLod \
     sparseBinding sparseResidencyBuffer sparseResidencyImage2D sparseResidencyImage3D sparseResidency2Samples \
     sparseResidency4Samples sparseResidency8Samples sparseResidency16Samples sparseResidencyAliased \
     variableMultisampleRate inheritedQueries";

/// Each group with its members. The unnamed group is `VkPhysicalDeviceFeatures`.
const FEATURES: &[(&str, &str)] = &[
    ("", CORE_FEATURES),
    ("VariablePointerFeatures", "variablePointers variablePointersStorageBuffer"),
    ("Float16Int8Features", "shaderFloat16 shaderInt8"),
    ("Storage8BitFeatures", "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"),
    (
        "Storage16BitFeatures",
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16",
    ),
    ("SubgroupSizeControl", "subgroupSizeControl computeFullSubgroups"),
    ("SubgroupSupportedOperations", "basic vote arithmetic ballot shuffle shuffleRelative clustered quad"),
    ("SubgroupSupportedStages", "vertex tessellationControl tessellationEvaluation geometry fragment compute"),
    ("ShaderSubgroupExtendedTypesFeatures", "shaderSubgroupExtendedTypes"),
    ("IndexTypeUint8Features", "indexTypeUint8"),
    ("DepthClampZeroOneFeatures", "depthClampZeroOne"),
    ("VulkanMemoryModelFeatures", "vulkanMemoryModel vulkanMemoryModelDeviceScope"),
    ("ZeroInitializeWorkgroupMemoryFeatures", "shaderZeroInitializeWorkgroupMemory"),
    ("BufferDeviceAddressFeatures", "bufferDeviceAddress"),
    ("CooperativeMatrixFeaturesKHR", "cooperativeMatrix"),
    (
        "FloatControlsProperties",
        "shaderSignedZeroInfNanPreserveFloat16 shaderSignedZeroInfNanPreserveFloat32 \
         shaderSignedZeroInfNanPreserveFloat64 shaderDenormPreserveFloat16 shaderDenormPreserveFloat32 \
         shaderDenormPreserveFloat64 shaderDenormFlushToZeroFloat16 shaderDenormFlushToZeroFloat32 \
         shaderDenormFlushToZeroFloat64 shaderRoundingModeRTEFloat16 shaderRoundingModeRTEFloat32 \
         shaderRoundingModeRTEFloat64 shaderRoundingModeRTZFloat16 shaderRoundingModeRTZFloat32 \
         shaderRoundingModeRTZFloat64",
    ),
];

impl Feature {
    /// Every feature that a script can name.
    pub fn all() -> impl Iterator<Item = Self> {
        FEATURES.iter().flat_map(|&(group, members)| members.split(' ').map(move |member| Self { group, member }))
    }

    /// Looks a feature up by its full name.
    pub fn from_name(name: &str) -> Option<Self> {
        let (group, member) = name.split_once('.').unwrap_or(("", name));
        let &(group, members) = FEATURES.iter().find(|row| row.0 == group)?;
        members.split(' ').find(|known| *known == member).map(|member| Self { group, member })
    }

    /// The part before the dot, which is empty for a Vulkan 1.0 feature.
    pub fn group(self) -> &'static str {
        self.group
    }

    /// The part after the dot: the member of the Vulkan structure, or the subgroup operation or stage.
    pub fn member(self) -> &'static str {
        self.member
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group {
            "" => f.write_str(self.member),
            group => write!(f, "{group}.{}", self.member),
        }
    }
}
