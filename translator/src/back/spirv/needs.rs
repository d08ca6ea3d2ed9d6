//! The capabilities, extensions and version that a module needs.

use rspirv::spirv::{Capability as C, Op as Core};
use smallvec::SmallVec;

use super::section::Section;
use crate::ir::{
    BuiltIn, Dimension, Image, ImageFormat, Mode, Op, OpSet, Scalar, ScalarSet, Space, SpirvVersion, Stage,
};

#[derive(Default)]
pub(super) struct Needs {
    pub version: SpirvVersion,
    /// The operations that were written.
    pub ops: OpSet,
    /// The 8- and 16-bit scalars that were declared. Loading, storing and converting them takes less than arithmetic.
    pub narrow: ScalarSet,
    stored: ScalarSet,
    capabilities: SmallVec<[C; 16]>,
    extensions: SmallVec<[&'static str; 4]>,
}

/// What each operation needs whatever its operands are.
static OPERATIONS: &[(OpSet, C)] = &[
    (OpSet::range(Op::DPdxFine, Op::FwidthCoarse), C::DerivativeControl),
    (OpSet::range(Op::ImageQuerySize, Op::ImageQuerySamples), C::ImageQuery),
    (OpSet::range(Op::InterpolateAtCentroid, Op::InterpolateAtOffset), C::InterpolationFunction),
    (OpSet::of(&[Op::TexelsResident]), C::SparseResidency),
    (OpSet::of(&[Op::TileColorRead]), C::TileImageColorReadAccessEXT),
    (OpSet::of(&[Op::TileDepthRead]), C::TileImageDepthReadAccessEXT),
    (OpSet::of(&[Op::TileStencilRead]), C::TileImageStencilReadAccessEXT),
    (OpSet::range(Op::SubgroupElect, Op::QuadAny), C::GroupNonUniform),
    (OpSet::range(Op::SubgroupAll, Op::SubgroupAllEqual), C::GroupNonUniformVote),
    (OpSet::range(Op::SubgroupBroadcast, Op::SubgroupBallotFindMsb), C::GroupNonUniformBallot),
    (OpSet::of(&[Op::SubgroupBallotBitCount]), C::GroupNonUniformBallot),
    (OpSet::of(&[Op::SubgroupShuffle, Op::SubgroupShuffleXor]), C::GroupNonUniformShuffle),
    (OpSet::of(&[Op::SubgroupShuffleUp, Op::SubgroupShuffleDown]), C::GroupNonUniformShuffleRelative),
    (OpSet::of(&[Op::SubgroupRotate]), C::GroupNonUniformRotateKHR),
    (OpSet::of(&[Op::QuadBroadcast, Op::QuadSwap]), C::GroupNonUniformQuad),
    (OpSet::of(&[Op::QuadAll, Op::QuadAny]), C::QuadControlKHR),
    (OpSet::of(&[Op::EmitStreamVertex, Op::EndStreamPrimitive]), C::GeometryStreams),
    (OpSet::of(&[Op::Demote, Op::IsHelperInvocation]), C::DemoteToHelperInvocation),
    (OpSet::of(&[Op::ReadClock]), C::ShaderClockKHR),
    (OpSet::of(&[Op::FusedMultiplyAdd]), C::FMAKHR),
    (OpSet::of(&[Op::ArithmeticFence]), C::ArithmeticFenceEXT),
    (OpSet::of(&[Op::IntegerDot]), C::DotProduct),
];

const NEVER: u8 = u8::MAX;

/// The extension that has a capability, and the minor version from which the core has it.
fn extension(capability: C) -> Option<(&'static str, u8)> {
    Some(match capability {
        C::DrawParameters => ("SPV_KHR_shader_draw_parameters", 3),
        C::DeviceGroup => ("SPV_KHR_device_group", 3),
        C::MultiView => ("SPV_KHR_multiview", 3),
        C::StorageBuffer16BitAccess
        | C::UniformAndStorageBuffer16BitAccess
        | C::StoragePushConstant16
        | C::StorageInputOutput16 => ("SPV_KHR_16bit_storage", 3),
        C::DenormPreserve
        | C::DenormFlushToZero
        | C::SignedZeroInfNanPreserve
        | C::RoundingModeRTE
        | C::RoundingModeRTZ => ("SPV_KHR_float_controls", 4),
        C::StorageBuffer8BitAccess | C::UniformAndStorageBuffer8BitAccess | C::StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", 5)
        }
        _ if (C::ShaderNonUniform..=C::StorageTexelBufferArrayNonUniformIndexing).contains(&capability) => {
            ("SPV_EXT_descriptor_indexing", 5)
        }
        C::VulkanMemoryModel => ("SPV_KHR_vulkan_memory_model", 5),
        C::DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", 6),
        C::DotProduct => ("SPV_KHR_integer_dot_product", 6),
        C::ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", NEVER),
        C::SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", NEVER),
        C::StencilExportEXT => ("SPV_EXT_shader_stencil_export", NEVER),
        C::FragmentShaderPixelInterlockEXT
        | C::FragmentShaderSampleInterlockEXT
        | C::FragmentShaderShadingRateInterlockEXT => ("SPV_EXT_fragment_shader_interlock", NEVER),
        C::TileImageColorReadAccessEXT | C::TileImageDepthReadAccessEXT | C::TileImageStencilReadAccessEXT => {
            ("SPV_EXT_shader_tile_image", NEVER)
        }
        C::FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", NEVER),
        C::FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", NEVER),
        C::FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", NEVER),
        C::FragmentDensityEXT => ("SPV_EXT_fragment_invocation_density", NEVER),
        C::MeshShadingEXT => ("SPV_EXT_mesh_shader", NEVER),
        C::Int64ImageEXT => ("SPV_EXT_shader_image_int64", NEVER),
        C::AtomicFloat32AddEXT | C::AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", NEVER),
        C::AtomicFloat16AddEXT => ("SPV_EXT_shader_atomic_float16_add", NEVER),
        C::AtomicFloat16MinMaxEXT | C::AtomicFloat32MinMaxEXT | C::AtomicFloat64MinMaxEXT => {
            ("SPV_EXT_shader_atomic_float_min_max", NEVER)
        }
        C::AtomicStorageOps => ("SPV_KHR_shader_atomic_counter_ops", NEVER),
        C::WorkgroupMemoryExplicitLayoutKHR => ("SPV_KHR_workgroup_memory_explicit_layout", NEVER),
        C::GroupNonUniformRotateKHR => ("SPV_KHR_subgroup_rotate", NEVER),
        C::QuadControlKHR => ("SPV_KHR_quad_control", NEVER),
        C::ShaderClockKHR => ("SPV_KHR_shader_clock", NEVER),
        C::ComputeDerivativeGroupQuadsKHR | C::ComputeDerivativeGroupLinearKHR => {
            ("SPV_KHR_compute_shader_derivatives", NEVER)
        }
        C::FloatControls2 => ("SPV_KHR_float_controls2", NEVER),
        C::FMAKHR => ("SPV_KHR_fma", NEVER),
        C::ArithmeticFenceEXT => ("SPV_EXT_arithmetic_fence", NEVER),
        C::BFloat16TypeKHR => ("SPV_KHR_bfloat16", NEVER),
        C::Float8EXT => ("SPV_EXT_float8", NEVER),
        C::Shader64BitIndexingEXT => ("SPV_EXT_shader_64bit_indexing", NEVER),
        _ => return None,
    })
}

impl Needs {
    pub fn add(&mut self, capability: C) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn extension(&mut self, name: &'static str) {
        if !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    pub fn at_least(&mut self, version: SpirvVersion) {
        self.version = self.version.max(version);
    }

    /// A scalar type is declared.
    pub fn scalar(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::I64 | Scalar::U64 => self.add(C::Int64),
            Scalar::F64 => self.add(C::Float64),
            Scalar::BF16 => self.add(C::BFloat16TypeKHR),
            Scalar::E4M3 | Scalar::E5M2 => self.add(C::Float8EXT),
            _ if scalar.bits() < 32 => self.narrow |= ScalarSet::of(&[scalar]),
            _ => {}
        }
    }

    /// These scalars are used for more than loads, stores and conversions.
    #[inline]
    pub fn arithmetic(&mut self, scalars: ScalarSet) {
        if !scalars.intersects(self.narrow) {
            return;
        }
        for scalar in scalars.iter() {
            match scalar {
                Scalar::I8 | Scalar::U8 => self.add(C::Int8),
                Scalar::I16 | Scalar::U16 => self.add(C::Int16),
                Scalar::F16 => self.add(C::Float16),
                _ => {}
            }
        }
    }

    /// A variable holds these scalars.
    pub fn storage(&mut self, scalars: ScalarSet, space: Space, is_block: bool) {
        let capabilities = match space {
            Space::Storage => [Some(C::StorageBuffer8BitAccess), Some(C::StorageBuffer16BitAccess)],
            Space::Uniform => [Some(C::UniformAndStorageBuffer8BitAccess), Some(C::UniformAndStorageBuffer16BitAccess)],
            Space::PushConstant => [Some(C::StoragePushConstant8), Some(C::StoragePushConstant16)],
            Space::Input | Space::Output => [None, Some(C::StorageInputOutput16)],
            Space::Workgroup if is_block => {
                self.add(C::WorkgroupMemoryExplicitLayoutKHR);
                self.arithmetic(scalars);
                [
                    Some(C::WorkgroupMemoryExplicitLayout8BitAccessKHR),
                    Some(C::WorkgroupMemoryExplicitLayout16BitAccessKHR),
                ]
            }
            _ => return self.arithmetic(scalars),
        };
        for (width, capability) in [ScalarSet::BYTES, ScalarSet::HALVES].into_iter().zip(capabilities) {
            if let Some(capability) = capability.filter(|_| scalars.intersects(width)) {
                self.add(capability);
                self.stored |= width;
            }
        }
    }

    pub fn image(&mut self, image: Image) {
        use ImageFormat as F;
        let by_use = |sampled, storage| Some(if image.storage { storage } else { sampled });
        let shape = match image.dimension {
            Dimension::D1 => by_use(C::Sampled1D, C::Image1D),
            Dimension::Rectangle => by_use(C::SampledRect, C::ImageRect),
            Dimension::Buffer => by_use(C::SampledBuffer, C::ImageBuffer),
            Dimension::Cube if image.arrayed => by_use(C::SampledCubeArray, C::ImageCubeArray),
            Dimension::Subpass => Some(C::InputAttachment),
            Dimension::Tile => Some(C::TileImageColorReadAccessEXT),
            Dimension::D2 if image.storage && image.multisampled => {
                self.add_if(image.arrayed, C::ImageMSArray);
                Some(C::StorageImageMultisample)
            }
            _ => None,
        };
        shape.into_iter().for_each(|capability| self.add(capability));
        let is_wide = image.texel.bits() == 64 || matches!(image.format, F::R64i | F::R64ui);
        let is_basic = image.format <= F::Rgba8Snorm
            || (F::Rgba32i..=F::R32i).contains(&image.format)
            || (F::Rgba32ui..=F::R32ui).contains(&image.format);
        self.add_if(is_wide, C::Int64ImageEXT);
        self.add_if(!is_basic && !is_wide, C::StorageImageExtendedFormats);
    }

    pub fn add_if(&mut self, condition: bool, capability: C) {
        if condition {
            self.add(capability);
        }
    }

    pub fn built_in(&mut self, built_in: BuiltIn, stage: Stage, version: SpirvVersion) {
        use BuiltIn as B;
        let is_early = stage < Stage::Geometry;
        self.add_if(built_in == B::ViewportIndex, C::MultiViewport);
        self.add(match (built_in, stage) {
            (B::PointSize, Stage::Geometry) => C::GeometryPointSize,
            (B::PointSize, Stage::TessellationControl | Stage::TessellationEvaluation) => C::TessellationPointSize,
            (B::ClipDistance, _) => C::ClipDistance,
            (B::CullDistance, _) => C::CullDistance,
            (B::Layer | B::ViewportIndex, _) if is_early && version < SpirvVersion::V1_5 => {
                C::ShaderViewportIndexLayerEXT
            }
            (B::Layer, _) if is_early => C::ShaderLayer,
            (B::ViewportIndex, _) if is_early => C::ShaderViewportIndex,
            (B::Layer | B::PrimitiveId, Stage::Fragment) => C::Geometry,
            (B::SampleId | B::SamplePosition, _) => C::SampleRateShading,
            (B::BaseVertex | B::BaseInstance | B::DrawIndex, _) => C::DrawParameters,
            (B::DeviceIndex, _) => C::DeviceGroup,
            (B::ViewIndex, _) => C::MultiView,
            (B::PrimitiveShadingRate | B::ShadingRate, _) => C::FragmentShadingRateKHR,
            (B::FragStencilRef, _) => C::StencilExportEXT,
            (B::FullyCovered, _) => C::FragmentFullyCoveredEXT,
            (B::BaryCoord | B::BaryCoordNoPersp, _) => C::FragmentBarycentricKHR,
            (B::FragSize | B::FragInvocationCount, _) => C::FragmentDensityEXT,
            _ if (B::SubgroupSize..=B::SubgroupLocalInvocationId).contains(&built_in) => C::GroupNonUniform,
            _ if (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&built_in) => C::GroupNonUniformBallot,
            _ => return,
        });
    }

    pub fn mode(&mut self, mode: Mode) {
        use Mode as M;
        self.add(match mode {
            M::Xfb => C::TransformFeedback,
            M::PostDepthCoverage => C::SampleMaskPostDepthCoverage,
            M::StencilRefReplacing => C::StencilExportEXT,
            M::PixelInterlockOrdered | M::PixelInterlockUnordered => C::FragmentShaderPixelInterlockEXT,
            M::SampleInterlockOrdered | M::SampleInterlockUnordered => C::FragmentShaderSampleInterlockEXT,
            M::ShadingRateInterlockOrdered | M::ShadingRateInterlockUnordered => {
                C::FragmentShaderShadingRateInterlockEXT
            }
            M::NonCoherentColorRead => C::TileImageColorReadAccessEXT,
            M::NonCoherentDepthRead => C::TileImageDepthReadAccessEXT,
            M::NonCoherentStencilRead => C::TileImageStencilReadAccessEXT,
            M::QuadDerivatives | M::RequireFullQuads => C::QuadControlKHR,
            M::DerivativeGroupQuads => C::ComputeDerivativeGroupQuadsKHR,
            M::DerivativeGroupLinear => C::ComputeDerivativeGroupLinearKHR,
            M::Indexing64Bit => C::Shader64BitIndexingEXT,
            M::SubgroupUniformControlFlow => {
                self.at_least(SpirvVersion::V1_3);
                return self.extension("SPV_KHR_subgroup_uniform_control_flow");
            }
            M::MaximallyReconverges => return self.extension("SPV_KHR_maximal_reconvergence"),
            _ => return,
        });
    }

    /// An atomic operation works on a cell of this scalar.
    pub fn atomic(&mut self, op: Op, scalar: Scalar) {
        self.add(match (op, scalar) {
            (_, Scalar::I64 | Scalar::U64) => C::Int64Atomics,
            (Op::AtomicFAdd, Scalar::F16) => C::AtomicFloat16AddEXT,
            (Op::AtomicFAdd, Scalar::F64) => C::AtomicFloat64AddEXT,
            (Op::AtomicFAdd, _) => C::AtomicFloat32AddEXT,
            (Op::AtomicFMin | Op::AtomicFMax, Scalar::F16) => C::AtomicFloat16MinMaxEXT,
            (Op::AtomicFMin | Op::AtomicFMax, Scalar::F64) => C::AtomicFloat64MinMaxEXT,
            (Op::AtomicFMin | Op::AtomicFMax, _) => C::AtomicFloat32MinMaxEXT,
            _ => return,
        });
    }

    /// Adds what follows from everything that was noted.
    pub fn complete(&mut self) {
        for (ops, capability) in OPERATIONS {
            self.add_if(self.ops.intersects(ops), *capability);
        }
        for scalar in self.narrow.iter() {
            if !self.stored.contains(scalar) {
                self.arithmetic(ScalarSet::of(&[scalar]));
            }
        }
        for &capability in &self.capabilities {
            self.version = self.version.max(match capability {
                C::WorkgroupMemoryExplicitLayoutKHR | C::MeshShadingEXT => SpirvVersion::V1_4,
                C::GroupNonUniform | C::GroupNonUniformBallot | C::QuadControlKHR | C::VulkanMemoryModel => {
                    SpirvVersion::V1_3
                }
                C::FloatControls2 => SpirvVersion::V1_2,
                _ => SpirvVersion::V1_0,
            });
        }
    }

    pub fn write(mut self, version: SpirvVersion, section: &mut Section) {
        section.add(Core::Capability, &[C::Shader as u32]);
        self.capabilities.sort_unstable();
        for capability in std::mem::take(&mut self.capabilities) {
            section.add(Core::Capability, &[capability as u32]);
            if let Some((name, _)) = extension(capability).filter(|&(_, core)| version.minor() < core) {
                self.extension(name);
            }
            if capability == C::AtomicFloat16AddEXT {
                self.extension("SPV_EXT_shader_atomic_float_add");
            }
        }
        if self.ops.contains(Op::IsHelperInvocation) {
            self.extension("SPV_EXT_demote_to_helper_invocation");
        }
        if self.ops.contains(Op::Terminate) && version < SpirvVersion::V1_6 {
            self.extension("SPV_KHR_terminate_invocation");
        }
        self.extensions.iter().for_each(|name| section.with_string(Core::Extension, &[], name, &[]));
    }
}
