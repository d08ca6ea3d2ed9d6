//! The extensions that the compiler implements, the versions that have each, and sets of them.

use super::{NEVER, Spec, Version};
use crate::Deferred;

/// The APIs that have an extension.
#[derive(Clone, Copy)]
enum Apis {
    /// Every one.
    All,
    /// WebGL, OpenGL and OpenGL ES.
    Web,
    /// OpenGL and OpenGL ES.
    OpenGl,
    Vulkan,
    /// All but WebGL.
    Native,
}

/// The first and the last version of GLSL ES that have an extension.
type EsVersions = (u16, u16);

const NONE: EsVersions = (NEVER, NEVER);
const ONLY_100: EsVersions = (100, 100);

const fn from(version: u16) -> EsVersions {
    (version, NEVER)
}

macro_rules! extensions {
    ($($variant:ident = $name:literal, $es:expr, $gl:expr, $apis:ident;)*) => {
        /// An extension that the compiler implements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Extension { $(#[doc = concat!("`", $name, "`.")] $variant),* }

        spelled!(Extension { $($variant = $name),* });

        static TABLE: [(EsVersions, u16, Apis); Extension::ALL.len()] = [$(($es, $gl, Apis::$apis)),*];
    };
}

// The name, the versions of GLSL ES, the first version of desktop GLSL, and the APIs.
extensions! {
    AmdConservativeDepth = "GL_AMD_conservative_depth", NONE, 110, Native;
    AmdGpuShaderHalfFloat = "GL_AMD_gpu_shader_half_float", NONE, 400, Native;
    AmdGpuShaderInt16 = "GL_AMD_gpu_shader_int16", NONE, 400, Native;
    AmdShaderStencilExport = "GL_AMD_shader_stencil_export", NONE, 110, Native;
    AmdShaderTrinaryMinmax = "GL_AMD_shader_trinary_minmax", NONE, 110, Native;
    AmdVertexShaderLayer = "GL_AMD_vertex_shader_layer", NONE, 130, Native;
    AmdVertexShaderViewportIndex = "GL_AMD_vertex_shader_viewport_index", NONE, 130, Native;
    AndroidExtensionPackEs31a = "GL_ANDROID_extension_pack_es31a", from(310), NEVER, Native;
    AngleBaseVertexBaseInstance = "GL_ANGLE_base_vertex_base_instance", from(300), NEVER, Web;
    AngleClipCullDistance = "GL_ANGLE_clip_cull_distance", from(300), NEVER, Web;
    AngleMultiDraw = "GL_ANGLE_multi_draw", from(100), NEVER, Web;
    AngleTextureMultisample = "GL_ANGLE_texture_multisample", from(300), NEVER, OpenGl;
    AppleClipDistance = "GL_APPLE_clip_distance", ONLY_100, NEVER, OpenGl;
    ArbArraysOfArrays = "GL_ARB_arrays_of_arrays", NONE, 120, Native;
    ArbCompatibility = "GL_ARB_compatibility", NONE, 140, OpenGl;
    ArbComputeShader = "GL_ARB_compute_shader", NONE, 110, Native;
    ArbConservativeDepth = "GL_ARB_conservative_depth", NONE, 110, Native;
    ArbCullDistance = "GL_ARB_cull_distance", NONE, 130, Native;
    ArbDerivativeControl = "GL_ARB_derivative_control", NONE, 150, Native;
    ArbDrawBuffers = "GL_ARB_draw_buffers", NONE, 110, Native;
    ArbDrawInstanced = "GL_ARB_draw_instanced", NONE, 110, Native;
    ArbEnhancedLayouts = "GL_ARB_enhanced_layouts", NONE, 140, Native;
    ArbEs31Compatibility = "GL_ARB_ES3_1_compatibility", NONE, 440, Native;
    ArbExplicitAttribLocation = "GL_ARB_explicit_attrib_location", NONE, 110, Native;
    ArbExplicitUniformLocation = "GL_ARB_explicit_uniform_location", NONE, 110, Native;
    ArbFragmentCoordConventions = "GL_ARB_fragment_coord_conventions", NONE, 110, Native;
    ArbFragmentLayerViewport = "GL_ARB_fragment_layer_viewport", NONE, 140, Native;
    ArbFragmentShaderInterlock = "GL_ARB_fragment_shader_interlock", NONE, 420, Native;
    ArbGpuShader5 = "GL_ARB_gpu_shader5", NONE, 150, Native;
    ArbGpuShaderFp64 = "GL_ARB_gpu_shader_fp64", NONE, 150, Native;
    ArbGpuShaderInt64 = "GL_ARB_gpu_shader_int64", NONE, 150, Native;
    ArbPostDepthCoverage = "GL_ARB_post_depth_coverage", NONE, 130, Native;
    ArbSampleShading = "GL_ARB_sample_shading", NONE, 130, Native;
    ArbSeparateShaderObjects = "GL_ARB_separate_shader_objects", NONE, 110, Native;
    ArbShaderAtomicCounterOps = "GL_ARB_shader_atomic_counter_ops", NONE, 140, OpenGl;
    ArbShaderAtomicCounters = "GL_ARB_shader_atomic_counters", NONE, 110, Native;
    ArbShaderBallot = "GL_ARB_shader_ballot", NONE, 140, Native;
    ArbShaderBitEncoding = "GL_ARB_shader_bit_encoding", NONE, 110, Native;
    ArbShaderClock = "GL_ARB_shader_clock", NONE, 130, Native;
    ArbShaderDrawParameters = "GL_ARB_shader_draw_parameters", NONE, 140, Native;
    ArbShaderGroupVote = "GL_ARB_shader_group_vote", NONE, 110, Native;
    ArbShaderImageLoadStore = "GL_ARB_shader_image_load_store", NONE, 130, Native;
    ArbShaderImageSize = "GL_ARB_shader_image_size", NONE, 130, Native;
    ArbShaderPrecision = "GL_ARB_shader_precision", NONE, 400, Native;
    ArbShaderStencilExport = "GL_ARB_shader_stencil_export", NONE, 110, Native;
    ArbShaderStorageBufferObject = "GL_ARB_shader_storage_buffer_object", NONE, 110, Native;
    ArbShaderSubroutine = "GL_ARB_shader_subroutine", NONE, 150, OpenGl;
    ArbShaderTextureImageSamples = "GL_ARB_shader_texture_image_samples", NONE, 150, Native;
    ArbShaderTextureLod = "GL_ARB_shader_texture_lod", NONE, 110, Native;
    ArbShaderViewportLayerArray = "GL_ARB_shader_viewport_layer_array", NONE, 150, Native;
    ArbShadingLanguage420pack = "GL_ARB_shading_language_420pack", NONE, 110, Native;
    ArbShadingLanguageInclude = "GL_ARB_shading_language_include", NONE, 110, Native;
    ArbShadingLanguagePacking = "GL_ARB_shading_language_packing", NONE, 110, Native;
    ArbSparseTexture2 = "GL_ARB_sparse_texture2", NONE, 130, Native;
    ArbSparseTextureClamp = "GL_ARB_sparse_texture_clamp", NONE, 130, Native;
    ArbTessellationShader = "GL_ARB_tessellation_shader", NONE, 150, Native;
    ArbTextureCubeMapArray = "GL_ARB_texture_cube_map_array", NONE, 130, Native;
    ArbTextureGather = "GL_ARB_texture_gather", NONE, 130, Native;
    ArbTextureMultisample = "GL_ARB_texture_multisample", NONE, 130, Native;
    ArbTextureQueryLevels = "GL_ARB_texture_query_levels", NONE, 130, Native;
    ArbTextureQueryLod = "GL_ARB_texture_query_lod", NONE, 130, Native;
    ArbTextureRectangle = "GL_ARB_texture_rectangle", from(100), 110, Web;
    ArbUniformBufferObject = "GL_ARB_uniform_buffer_object", NONE, 110, Native;
    ArbVertexAttrib64bit = "GL_ARB_vertex_attrib_64bit", NONE, 150, Native;
    ArbViewportArray = "GL_ARB_viewport_array", NONE, 150, Native;
    ArmShaderFramebufferFetch = "GL_ARM_shader_framebuffer_fetch", from(100), NEVER, Web;
    ExtBlendFuncExtended = "GL_EXT_blend_func_extended", from(100), NEVER, All;
    ExtClipCullDistance = "GL_EXT_clip_cull_distance", from(300), NEVER, All;
    ExtConservativeDepth = "GL_EXT_conservative_depth", from(300), NEVER, All;
    ExtControlFlowAttributes = "GL_EXT_control_flow_attributes", from(100), 110, Native;
    ExtDemoteToHelperInvocation = "GL_EXT_demote_to_helper_invocation", from(300), 130, Native;
    ExtDeviceGroup = "GL_EXT_device_group", from(310), 140, Vulkan;
    ExtDrawBuffers = "GL_EXT_draw_buffers", ONLY_100, NEVER, Web;
    ExtFragDepth = "GL_EXT_frag_depth", ONLY_100, NEVER, Web;
    ExtFragmentInvocationDensity = "GL_EXT_fragment_invocation_density", from(310), 450, Vulkan;
    ExtFragmentShaderBarycentric = "GL_EXT_fragment_shader_barycentric", from(320), 450, Vulkan;
    ExtFragmentShadingRate = "GL_EXT_fragment_shading_rate", from(310), 450, Vulkan;
    ExtGeometryPointSize = "GL_EXT_geometry_point_size", from(310), NEVER, Native;
    ExtGeometryShader = "GL_EXT_geometry_shader", from(310), NEVER, Native;
    ExtGpuShader5 = "GL_EXT_gpu_shader5", from(310), NEVER, Native;
    ExtMaximalReconvergence = "GL_EXT_maximal_reconvergence", from(310), 140, Vulkan;
    ExtMultiview = "GL_EXT_multiview", from(310), 140, Vulkan;
    ExtNonuniformQualifier = "GL_EXT_nonuniform_qualifier", from(310), 140, Vulkan;
    ExtNullInitializer = "GL_EXT_null_initializer", from(310), 140, Native;
    ExtPostDepthCoverage = "GL_EXT_post_depth_coverage", from(310), 130, Native;
    ExtPrimitiveBoundingBox = "GL_EXT_primitive_bounding_box", from(310), NEVER, Native;
    ExtSamplerlessTextureFunctions = "GL_EXT_samplerless_texture_functions", from(310), 140, Vulkan;
    ExtScalarBlockLayout = "GL_EXT_scalar_block_layout", from(310), 140, Vulkan;
    ExtSeparateShaderObjects = "GL_EXT_separate_shader_objects", from(100), NEVER, OpenGl;
    ExtShader16bitStorage = "GL_EXT_shader_16bit_storage", from(310), 140, Vulkan;
    ExtShader8bitStorage = "GL_EXT_shader_8bit_storage", from(310), 140, Vulkan;
    ExtShaderAtomicFloat = "GL_EXT_shader_atomic_float", from(310), 140, Vulkan;
    ExtShaderAtomicFloat2 = "GL_EXT_shader_atomic_float2", from(310), 140, Vulkan;
    ExtShaderAtomicInt64 = "GL_EXT_shader_atomic_int64", from(310), 140, Vulkan;
    ExtShaderExplicitArithmeticTypes = "GL_EXT_shader_explicit_arithmetic_types", from(310), 140, Native;
    ExtShaderExplicitArithmeticTypesFloat16 = "GL_EXT_shader_explicit_arithmetic_types_float16", from(310), 140, Native;
    ExtShaderExplicitArithmeticTypesFloat32 = "GL_EXT_shader_explicit_arithmetic_types_float32", from(310), 140, Native;
    ExtShaderExplicitArithmeticTypesFloat64 = "GL_EXT_shader_explicit_arithmetic_types_float64", from(310), 140, Native;
    ExtShaderExplicitArithmeticTypesInt16 = "GL_EXT_shader_explicit_arithmetic_types_int16", from(310), 140, Native;
    ExtShaderExplicitArithmeticTypesInt32 = "GL_EXT_shader_explicit_arithmetic_types_int32", from(310), 140, Native;
    ExtShaderExplicitArithmeticTypesInt64 = "GL_EXT_shader_explicit_arithmetic_types_int64", from(310), 140, Native;
    ExtShaderExplicitArithmeticTypesInt8 = "GL_EXT_shader_explicit_arithmetic_types_int8", from(310), 140, Native;
    ExtShaderFramebufferFetch = "GL_EXT_shader_framebuffer_fetch", from(100), 130, Web;
    ExtShaderFramebufferFetchNonCoherent = "GL_EXT_shader_framebuffer_fetch_non_coherent", from(100), 130, OpenGl;
    ExtShaderImageInt64 = "GL_EXT_shader_image_int64", from(310), 420, Vulkan;
    ExtShaderImageLoadFormatted = "GL_EXT_shader_image_load_formatted", NONE, 130, Native;
    ExtShaderImplicitConversions = "GL_EXT_shader_implicit_conversions", from(310), NEVER, Native;
    ExtShaderIntegerMix = "GL_EXT_shader_integer_mix", from(300), 130, Native;
    ExtShaderIoBlocks = "GL_EXT_shader_io_blocks", from(310), NEVER, Native;
    ExtShaderNonConstantGlobalInitializers = "GL_EXT_shader_non_constant_global_initializers", from(100), NEVER, Native;
    ExtShaderQuadControl = "GL_EXT_shader_quad_control", from(310), 140, Vulkan;
    ExtShaderRealtimeClock = "GL_EXT_shader_realtime_clock", from(310), 140, Native;
    ExtShaderSubgroupExtendedTypesFloat16 = "GL_EXT_shader_subgroup_extended_types_float16", from(310), 140, Native;
    ExtShaderSubgroupExtendedTypesInt16 = "GL_EXT_shader_subgroup_extended_types_int16", from(310), 140, Native;
    ExtShaderSubgroupExtendedTypesInt64 = "GL_EXT_shader_subgroup_extended_types_int64", from(310), 140, Native;
    ExtShaderSubgroupExtendedTypesInt8 = "GL_EXT_shader_subgroup_extended_types_int8", from(310), 140, Native;
    ExtShaderTextureLod = "GL_EXT_shader_texture_lod", ONLY_100, NEVER, Web;
    ExtShadowSamplers = "GL_EXT_shadow_samplers", ONLY_100, NEVER, OpenGl;
    ExtSharedMemoryBlock = "GL_EXT_shared_memory_block", from(310), 140, Vulkan;
    ExtSubgroupUniformControlFlow = "GL_EXT_subgroup_uniform_control_flow", from(310), 140, Vulkan;
    ExtTerminateInvocation = "GL_EXT_terminate_invocation", from(310), 140, Native;
    ExtTessellationPointSize = "GL_EXT_tessellation_point_size", from(310), NEVER, Native;
    ExtTessellationShader = "GL_EXT_tessellation_shader", from(310), NEVER, Native;
    ExtTextureArray = "GL_EXT_texture_array", NONE, 110, OpenGl;
    ExtTextureBuffer = "GL_EXT_texture_buffer", from(310), NEVER, Native;
    ExtTextureCubeMapArray = "GL_EXT_texture_cube_map_array", from(310), NEVER, Native;
    ExtTextureQueryLod = "GL_EXT_texture_query_lod", from(300), NEVER, Native;
    ExtTextureShadowLod = "GL_EXT_texture_shadow_lod", from(300), 130, Native;
    ExtYuvTarget = "GL_EXT_YUV_target", from(300), NEVER, OpenGl;
    GoogleCppStyleLineDirective = "GL_GOOGLE_cpp_style_line_directive", from(100), 110, Native;
    GoogleIncludeDirective = "GL_GOOGLE_include_directive", from(100), 110, Native;
    KhrBlendEquationAdvanced = "GL_KHR_blend_equation_advanced", from(100), 150, Native;
    KhrMemoryScopeSemantics = "GL_KHR_memory_scope_semantics", from(310), 140, Vulkan;
    KhrShaderSubgroupArithmetic = "GL_KHR_shader_subgroup_arithmetic", from(310), 140, Native;
    KhrShaderSubgroupBallot = "GL_KHR_shader_subgroup_ballot", from(310), 140, Native;
    KhrShaderSubgroupBasic = "GL_KHR_shader_subgroup_basic", from(310), 140, Native;
    KhrShaderSubgroupClustered = "GL_KHR_shader_subgroup_clustered", from(310), 140, Native;
    KhrShaderSubgroupQuad = "GL_KHR_shader_subgroup_quad", from(310), 140, Native;
    KhrShaderSubgroupRotate = "GL_KHR_shader_subgroup_rotate", from(310), 140, Native;
    KhrShaderSubgroupShuffle = "GL_KHR_shader_subgroup_shuffle", from(310), 140, Native;
    KhrShaderSubgroupShuffleRelative = "GL_KHR_shader_subgroup_shuffle_relative", from(310), 140, Native;
    KhrShaderSubgroupVote = "GL_KHR_shader_subgroup_vote", from(310), 140, Native;
    KhrVulkanGlsl = "GL_KHR_vulkan_glsl", from(310), 140, Vulkan;
    MesaShaderIntegerFunctions = "GL_MESA_shader_integer_functions", from(300), 130, OpenGl;
    NvComputeShaderDerivatives = "GL_NV_compute_shader_derivatives", from(320), 430, Native;
    NvEglStreamConsumerExternal = "GL_NV_EGL_stream_consumer_external", from(100), NEVER, Web;
    NvShaderAtomicFloat = "GL_NV_shader_atomic_float", NONE, 110, Native;
    NvShaderAtomicInt64 = "GL_NV_shader_atomic_int64", NONE, 400, Native;
    NvShaderFramebufferFetch = "GL_NV_shader_framebuffer_fetch", ONLY_100, NEVER, Web;
    NvShaderNoperspectiveInterpolation = "GL_NV_shader_noperspective_interpolation", from(300), NEVER, All;
    OesEglImageExternal = "GL_OES_EGL_image_external", from(100), NEVER, Web;
    OesEglImageExternalEssl3 = "GL_OES_EGL_image_external_essl3", from(300), NEVER, Web;
    OesGeometryPointSize = "GL_OES_geometry_point_size", from(310), NEVER, Native;
    OesGeometryShader = "GL_OES_geometry_shader", from(310), NEVER, Native;
    OesGpuShader5 = "GL_OES_gpu_shader5", from(310), NEVER, Native;
    OesPrimitiveBoundingBox = "GL_OES_primitive_bounding_box", from(310), NEVER, Native;
    OesSampleVariables = "GL_OES_sample_variables", from(300), NEVER, All;
    OesShaderImageAtomic = "GL_OES_shader_image_atomic", from(310), NEVER, Native;
    OesShaderIoBlocks = "GL_OES_shader_io_blocks", from(310), NEVER, Native;
    OesShaderMultisampleInterpolation = "GL_OES_shader_multisample_interpolation", from(300), NEVER, All;
    OesStandardDerivatives = "GL_OES_standard_derivatives", ONLY_100, NEVER, Web;
    OesTessellationPointSize = "GL_OES_tessellation_point_size", from(310), NEVER, Native;
    OesTessellationShader = "GL_OES_tessellation_shader", from(310), NEVER, Native;
    OesTexture3D = "GL_OES_texture_3D", ONLY_100, NEVER, OpenGl;
    OesTextureBuffer = "GL_OES_texture_buffer", from(310), NEVER, Native;
    OesTextureCubeMapArray = "GL_OES_texture_cube_map_array", from(310), NEVER, Native;
    OesTextureStorageMultisample2dArray = "GL_OES_texture_storage_multisample_2d_array", from(310), NEVER, Native;
    OesViewportArray = "GL_OES_viewport_array", from(310), NEVER, Native;
    OvrMultiview = "GL_OVR_multiview", from(300), 130, Web;
    OvrMultiview2 = "GL_OVR_multiview2", from(300), 130, Web;
}

impl Extension {
    /// Whether shaders of this API and version can ask for it.
    pub fn exists_in(self, spec: Spec, version: Version) -> bool {
        let ((first, last), gl, apis) = TABLE[self as usize];
        let has_api = match apis {
            Apis::All => true,
            Apis::Web => spec != Spec::Vulkan,
            Apis::OpenGl => matches!(spec, Spec::Gl | Spec::Gles),
            Apis::Vulkan => spec == Spec::Vulkan,
            Apis::Native => !spec.is_webgl(),
        };
        has_api && if version.is_es() { (first..=last).contains(&version.number) } else { version.number >= gl }
    }

    /// The extensions that `#extension` switches along with it.
    pub fn implies(self) -> &'static [Self] {
        use Extension::*;
        match self {
            AndroidExtensionPackEs31a => &[
                KhrBlendEquationAdvanced,
                OesSampleVariables,
                OesShaderImageAtomic,
                OesShaderMultisampleInterpolation,
                OesTextureStorageMultisample2dArray,
                ExtGeometryShader,
                ExtGpuShader5,
                ExtPrimitiveBoundingBox,
                ExtShaderIoBlocks,
                ExtTessellationShader,
                ExtTextureBuffer,
                ExtTextureCubeMapArray,
            ],
            ExtGeometryShader | ExtTessellationShader => &[ExtShaderIoBlocks],
            OesGeometryShader | OesTessellationShader => &[OesShaderIoBlocks],
            ExtShaderExplicitArithmeticTypes => &[
                ExtShaderExplicitArithmeticTypesFloat16,
                ExtShaderExplicitArithmeticTypesFloat32,
                ExtShaderExplicitArithmeticTypesFloat64,
                ExtShaderExplicitArithmeticTypesInt8,
                ExtShaderExplicitArithmeticTypesInt16,
                ExtShaderExplicitArithmeticTypesInt32,
                ExtShaderExplicitArithmeticTypesInt64,
            ],
            ArbShaderBallot => &[ArbGpuShaderInt64],
            ExtShaderAtomicFloat2 => &[ExtShaderAtomicFloat],
            ExtShaderQuadControl => &[KhrShaderSubgroupVote, KhrShaderSubgroupBasic],
            GoogleIncludeDirective => &[GoogleCppStyleLineDirective],
            OvrMultiview2 => &[OvrMultiview],
            _ if (KhrShaderSubgroupArithmetic..=KhrShaderSubgroupVote).contains(&self) => &[KhrShaderSubgroupBasic],
            _ => &[],
        }
    }
}

/// The feature behind an extension of Vulkan GLSL that the IR cannot represent.
pub fn deferred(name: &str) -> Option<Deferred> {
    let (vendor, feature) = name.strip_prefix("GL_")?.split_once('_')?;
    let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| feature.starts_with(prefix));
    Some(match vendor {
        _ if is_any(&["mesh_shader"]) => Deferred::MeshShading,
        _ if is_any(&["ray_query"]) => Deferred::RayQueries,
        _ if is_any(&["ray_", "opacity_micromap", "shader_invocation_reorder"]) => Deferred::RayTracing,
        _ if is_any(&["buffer_reference"]) => Deferred::BufferDeviceAddresses,
        _ if is_any(&["cooperative_"]) => Deferred::CooperativeTypes,
        _ if is_any(&["tensors"]) => Deferred::Tensors,
        _ if is_any(&["descriptor_heap"]) => Deferred::DescriptorHeaps,
        "AMD" | "ARM" | "INTEL" | "NV" | "QCOM" => Deferred::VendorExtension(name.to_owned()),
        "EXT"
            if is_any(&["spirv_intrinsics", "bfloat16", "float_e", "shader_tile_image", "integer_dot_product"])
                || is_any(&["debug_printf", "expect_assume", "long_vector", "texture_offset_non_const"]) =>
        {
            Deferred::GlslExtension(name.to_owned())
        }
        _ => return None,
    })
}

const WORDS: usize = Extension::ALL.len().div_ceil(64);

/// A set of extensions.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Extensions([u64; WORDS]);

impl Extensions {
    /// No extension.
    pub const NONE: Self = Self([0; WORDS]);
    /// Every extension.
    pub const ALL: Self = Self::of(Extension::ALL);

    /// The set of these.
    pub const fn of(mut extensions: &[Extension]) -> Self {
        let mut set = Self::NONE;
        while let [first, rest @ ..] = extensions {
            set.set(*first, true);
            extensions = rest;
        }
        set
    }

    /// Adds or removes an extension.
    #[inline]
    pub const fn set(&mut self, extension: Extension, is_member: bool) {
        let (word, bit) = (&mut self.0[extension as usize / 64], 1 << (extension as usize % 64));
        *word = if is_member { *word | bit } else { *word & !bit };
    }

    /// Whether `extension` is in the set.
    #[inline]
    pub const fn contains(&self, extension: Extension) -> bool {
        self.0[extension as usize / 64] >> (extension as usize % 64) & 1 != 0
    }

    /// Whether the sets share an extension.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |shared, (a, b)| shared | a & b) != 0
    }

    /// The extensions in the set.
    pub fn iter(self) -> impl Iterator<Item = Extension> + Clone {
        Extension::ALL.iter().copied().filter(move |&extension| self.contains(extension))
    }
}

impl FromIterator<Extension> for Extensions {
    fn from_iter<I: IntoIterator<Item = Extension>>(extensions: I) -> Self {
        let mut set = Self::NONE;
        extensions.into_iter().for_each(|extension| set.set(extension, true));
        set
    }
}

impl std::fmt::Debug for Extensions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter().map(Extension::name)).finish()
    }
}
