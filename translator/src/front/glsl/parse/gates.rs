//! The features of the grammar, each with the versions and extensions that have it.

use crate::front::glsl::Extension::*;
use crate::front::glsl::{Gate, NEVER};
use crate::ir::Stage;

/// A feature, and how a message names it.
pub(super) struct Rule {
    pub(super) gate: Gate,
    pub(super) what: &'static str,
    /// Whether Vulkan GLSL has it in every version.
    pub(super) is_in_vulkan: bool,
}

macro_rules! rules {
    ($($name:ident: $es:expr, $gl:expr, [$($extension:ident),*], $($vulkan:ident,)? $what:literal;)*) => {$(
        pub(super) const $name: Rule = Rule {
            gate: Gate::new($es, $gl, &[$($extension),*]),
            what: $what,
            is_in_vulkan: !stringify!($($vulkan)?).is_empty(),
        };
    )*};
}

rules! {
    GEOMETRY: 320, 150, [ExtGeometryShader, OesGeometryShader], "a geometry shader";
    TESSELLATION: 320, 400, [ArbTessellationShader, ExtTessellationShader, OesTessellationShader], "a tessellation shader";
    COMPUTE: 310, 430, [ArbComputeShader], "a compute shader";

    INTEGER_OPERATORS: 300, 130, [], "this operator";
    ARRAY_VALUES: 300, 120, [], "an array as a value";
    ARRAY_TYPES: 300, 120, [], "a size that follows a type";
    ARRAYS_OF_ARRAYS: 310, 430, [ArbArraysOfArrays], "an array of arrays";
    MATRIX_FROM_MATRIX: 100, 120, [], "making a matrix from a matrix";
    ARRAY_LENGTH: 300, 120, [], "`length()`";
    VECTOR_LENGTH: 310, 420, [ArbShadingLanguage420pack], "`length()` of a vector or a matrix";
    LATE_LENGTHS: NEVER, NEVER, [ArbShaderStorageBufferObject], "the length of an array without a size";
    SCALAR_SWIZZLES: NEVER, 420, [ArbShadingLanguage420pack], "a swizzle of a scalar";
    INITIALIZER_LISTS: NEVER, 420, [ArbShadingLanguage420pack], "an initializer list";
    NULL_INITIALIZERS: NEVER, NEVER, [ExtNullInitializer], "an empty initializer";
    RUNTIME_CONSTANTS: NEVER, 420, [ArbShadingLanguage420pack], "a `const` whose initializer is not a constant expression";
    RUNTIME_GLOBAL_INITIALIZERS: NEVER, 110, [ExtShaderNonConstantGlobalInitializers], "a global initializer that is not a constant expression";
    UNIFORM_INITIALIZERS: NEVER, 120, [], "a uniform's initializer";
    RETURN_CONVERSIONS: NEVER, 420, [ArbShadingLanguage420pack, ExtShaderImplicitConversions], vulkan, "converting a returned value";
    DYNAMIC_RESOURCE_INDICES: 320, 400, [ArbGpuShader5, ExtGpuShader5, OesGpuShader5], vulkan, "an index into samplers or uniform blocks that is not constant";
    DYNAMIC_STORAGE_INDICES: NEVER, 110, [], vulkan, "an index into images or storage blocks that is not constant";
    DYNAMIC_OUTPUT_INDICES: NEVER, 110, [], "an index into fragment outputs that is not constant";
    DESCRIPTOR_INDEXING: NEVER, NEVER, [ExtNonuniformQualifier], "a variable index into an array of resources without a size";
    ATTRIBUTES: NEVER, NEVER, [ExtControlFlowAttributes, ExtSubgroupUniformControlFlow, ExtMaximalReconvergence], "an attribute in `[[ ]]`";

    ANY_QUALIFIER_ORDER: 310, 420, [ArbShadingLanguage420pack], vulkan, "this order of qualifiers";
    SEVERAL_LAYOUTS: 310, 420, [ArbShadingLanguage420pack], vulkan, "a second `layout`";
    REPEATED_LAYOUT_NAMES: 310, 420, [ArbShadingLanguage420pack, ArbEnhancedLayouts], vulkan, "repeating a layout qualifier";
    LAYOUT_EXPRESSIONS: NEVER, 440, [ArbEnhancedLayouts], vulkan, "a layout value that is not a literal";
    IN_AND_OUT: 300, 130, [ArbExplicitAttribLocation, ArbSeparateShaderObjects, ArbFragmentCoordConventions], "`in` or `out` on a global variable";
    FRAMEBUFFER_FETCH: NEVER, NEVER, [ExtShaderFramebufferFetch, ExtShaderFramebufferFetchNonCoherent], "`inout` on a global variable";
    INTEGER_VARYINGS: 300, 130, [], "an input or output that is not floating-point";
    STRUCT_VARYINGS: 300, 150, [], "a struct as an input or output";
    ARRAY_ATTRIBUTES: NEVER, 150, [], "an array as a vertex input";
    DOUBLE_ATTRIBUTES: NEVER, 410, [ArbVertexAttrib64bit], "a double as a vertex input";
    UNIFORM_BLOCKS: 300, 140, [ArbUniformBufferObject], "a uniform block";
    INSTANCE_NAMES: 300, 150, [], vulkan, "a block's instance name";
    STORAGE_BLOCKS: 310, 430, [ArbShaderStorageBufferObject], "a storage block";
    SHARED_BLOCKS: NEVER, NEVER, [ExtSharedMemoryBlock], "a shared block";
    VARYING_BLOCKS: 320, 150, [ExtShaderIoBlocks, OesShaderIoBlocks], "an input or output block";
    SEPARATE_SHADERS: NEVER, 410, [ArbSeparateShaderObjects, ExtSeparateShaderObjects], vulkan, "redeclaring this built-in";
    FORMATLESS_IMAGES: NEVER, NEVER, [ExtShaderImageLoadFormatted], "an image that has no format and is not `writeonly`";

    ATTRIBUTE_LOCATIONS: 300, 330, [ArbExplicitAttribLocation], vulkan, "a location";
    VARYING_LOCATIONS: 310, 410, [ArbSeparateShaderObjects, ExtSeparateShaderObjects], vulkan, "a varying's location";
    UNIFORM_LOCATIONS: 310, 430, [ArbExplicitUniformLocation], "a uniform's location";
    MEMBER_LOCATIONS: 320, 440, [ArbEnhancedLayouts, ExtShaderIoBlocks, OesShaderIoBlocks], vulkan, "a member's location";
    MEMBER_OFFSETS: NEVER, 440, [ArbEnhancedLayouts], vulkan, "a member's offset or alignment";
    ANY: 0, 0, [], "this";
    VULKAN: NEVER, NEVER, [KhrVulkanGlsl], vulkan, "this layout qualifier";
    ENHANCED_LAYOUTS: NEVER, 440, [ArbEnhancedLayouts], "this layout qualifier";
    BINDINGS: 310, 420, [ArbShadingLanguage420pack, ArbShaderAtomicCounters, ArbShaderStorageBufferObject], vulkan, "a binding";
    BLEND_INDICES: NEVER, 330, [ArbExplicitAttribLocation, ArbExplicitUniformLocation, ExtBlendFuncExtended], vulkan, "`index`";
    STREAMS: NEVER, 400, [ArbGpuShader5], "`stream`";
    INVOCATIONS: 320, 400, [ArbGpuShader5, ExtGeometryShader, OesGeometryShader], "`invocations`";
    MULTIVIEW: NEVER, NEVER, [OvrMultiview], "`num_views`";
    SCALAR_LAYOUT: NEVER, NEVER, [ExtScalarBlockLayout], "this block layout";
    COORDINATE_CONVENTIONS: NEVER, 150, [ArbFragmentCoordConventions], "redeclaring `gl_FragCoord`";
    CONSERVATIVE_DEPTH: NEVER, 420, [ArbConservativeDepth, AmdConservativeDepth, ExtConservativeDepth], "redeclaring `gl_FragDepth`";
    IMAGES: 310, 420, [ArbShaderImageLoadStore], "this layout qualifier";
    DESKTOP_FORMATS: NEVER, 110, [ExtShaderImageInt64], "this image format";
    POST_DEPTH_COVERAGE: NEVER, NEVER, [ArbPostDepthCoverage, ExtPostDepthCoverage], "`post_depth_coverage`";
    INTERLOCK: NEVER, NEVER, [ArbFragmentShaderInterlock], "an interlock mode";
    ADVANCED_BLENDING: 320, NEVER, [KhrBlendEquationAdvanced], "a blend equation";
    YUV: NEVER, NEVER, [ExtYuvTarget], "`yuv`";
    NON_COHERENT: NEVER, NEVER, [ExtShaderFramebufferFetchNonCoherent], "`noncoherent`";
    COMPUTE_DERIVATIVES: NEVER, NEVER, [NvComputeShaderDerivatives], "a derivative group";
    QUAD_CONTROL: NEVER, NEVER, [ExtShaderQuadControl], "this layout qualifier";
}

/// The rule for a stage that some versions lack.
pub(super) fn of_stage(stage: Stage) -> Option<&'static Rule> {
    match stage {
        Stage::Vertex | Stage::Fragment => None,
        Stage::Geometry => Some(&GEOMETRY),
        Stage::TessellationControl | Stage::TessellationEvaluation => Some(&TESSELLATION),
        Stage::Compute => Some(&COMPUTE),
    }
}
