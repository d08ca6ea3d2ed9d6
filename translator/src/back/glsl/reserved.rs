//! The words that GLSL and the extensions that we use keep for themselves.

use crate::back::text::{Prefixes, Reserved};

macro_rules! keywords {
    () => {
        "
    attribute const uniform varying buffer shared coherent volatile restrict readonly writeonly atomic_uint layout
    centroid flat smooth noperspective patch sample invariant precise break continue do for while switch case
    default if else subroutine in out inout true false discard return lowp mediump highp precision struct void
    common partition active asm class union enum typedef template this resource goto inline noinline public static
    extern external interface long short half fixed unsigned superp input output filter sizeof cast namespace using
    packed row_major demote terminateInvocation nonuniformEXT devicecoherent queuefamilycoherent workgroupcoherent
    subgroupcoherent shadercallcoherent nonprivate nontemporal pervertexEXT pervertexNV perprimitiveEXT
    perprimitiveNV perviewNV taskNV taskPayloadSharedEXT tileImageEXT accelerationStructureEXT rayQueryEXT
    spirv_instruction spirv_execution_mode spirv_execution_mode_id spirv_decorate spirv_decorate_id
    spirv_decorate_string spirv_type spirv_storage_class spirv_by_reference spirv_literal defined VULKAN length
    bool int uint float double int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t float16_t float32_t
    float64_t bfloat16_t floate4m3_t floate5m2_t vec2 vec3 vec4 bvec2 bvec3 bvec4 ivec2 ivec3 ivec4 uvec2 uvec3
    uvec4 dvec2 dvec3 dvec4 hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 i8vec2 i8vec3 i8vec4 u8vec2 u8vec3 u8vec4 i16vec2
    i16vec3 i16vec4 u16vec2 u16vec3 u16vec4 i32vec2 i32vec3 i32vec4 u32vec2 u32vec3 u32vec4 i64vec2 i64vec3 i64vec4
    u64vec2 u64vec3 u64vec4 f16vec2 f16vec3 f16vec4 f32vec2 f32vec3 f32vec4 f64vec2 f64vec3 f64vec4 bf16vec2
    bf16vec3 bf16vec4 fe4m3vec2 fe4m3vec3 fe4m3vec4 fe5m2vec2 fe5m2vec3 fe5m2vec4 mat2 mat2x2 mat2x3 mat2x4 mat3
    mat3x2 mat3x3 mat3x4 mat4 mat4x2 mat4x3 mat4x4 dmat2 dmat2x2 dmat2x3 dmat2x4 dmat3 dmat3x2 dmat3x3 dmat3x4 dmat4
    dmat4x2 dmat4x3 dmat4x4 f16mat2 f16mat2x2 f16mat2x3 f16mat2x4 f16mat3 f16mat3x2 f16mat3x3 f16mat3x4 f16mat4
    f16mat4x2 f16mat4x3 f16mat4x4 f32mat2 f32mat2x2 f32mat2x3 f32mat2x4 f32mat3 f32mat3x2 f32mat3x3 f32mat3x4
    f32mat4 f32mat4x2 f32mat4x3 f32mat4x4 f64mat2 f64mat2x2 f64mat2x3 f64mat2x4 f64mat3 f64mat3x2 f64mat3x3
    f64mat3x4 f64mat4 f64mat4x2 f64mat4x3 f64mat4x4 sampler1D sampler1DArray sampler2D sampler2DArray sampler2DMS
    sampler2DMSArray sampler2DRect sampler3D samplerCube samplerCubeArray samplerBuffer texture1D texture1DArray
    texture2D texture2DArray texture2DMS texture2DMSArray texture2DRect texture3D textureCube textureCubeArray
    textureBuffer image1D image1DArray image2D image2DArray image2DMS image2DMSArray image2DRect image3D imageCube
    imageCubeArray imageBuffer subpassInput subpassInputMS attachmentEXT isampler1D isampler1DArray isampler2D
    isampler2DArray isampler2DMS isampler2DMSArray isampler2DRect isampler3D isamplerCube isamplerCubeArray
    isamplerBuffer itexture1D itexture1DArray itexture2D itexture2DArray itexture2DMS itexture2DMSArray
    itexture2DRect itexture3D itextureCube itextureCubeArray itextureBuffer iimage1D iimage1DArray iimage2D
    iimage2DArray iimage2DMS iimage2DMSArray iimage2DRect iimage3D iimageCube iimageCubeArray iimageBuffer
    isubpassInput isubpassInputMS iattachmentEXT usampler1D usampler1DArray usampler2D usampler2DArray usampler2DMS
    usampler2DMSArray usampler2DRect usampler3D usamplerCube usamplerCubeArray usamplerBuffer utexture1D
    utexture1DArray utexture2D utexture2DArray utexture2DMS utexture2DMSArray utexture2DRect utexture3D utextureCube
    utextureCubeArray utextureBuffer uimage1D uimage1DArray uimage2D uimage2DArray uimage2DMS uimage2DMSArray
    uimage2DRect uimage3D uimageCube uimageCubeArray uimageBuffer usubpassInput usubpassInputMS uattachmentEXT
    i64image1D i64image1DArray i64image2D i64image2DArray i64image2DMS i64image2DMSArray i64image2DRect i64image3D
    i64imageCube i64imageCubeArray i64imageBuffer u64image1D u64image1DArray u64image2D u64image2DArray u64image2DMS
    u64image2DMSArray u64image2DRect u64image3D u64imageCube u64imageCubeArray u64imageBuffer sampler1DShadow
    sampler1DArrayShadow sampler2DShadow sampler2DArrayShadow sampler2DRectShadow samplerCubeShadow
    image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow
    samplerCubeArrayShadow sampler samplerShadow sampler3DRect samplerExternalOES "
    };
}

/// What a member cannot be called.
pub(super) static KEYWORDS: Reserved = Reserved::new(keywords!());

/// For members whose names are known to be allowed.
pub(super) static NOTHING: Reserved = Reserved::new("");

/// The keywords, and the built-in functions, which a variable would hide and a function would overload.
pub(super) static NAMES: Reserved = Reserved::new(concat!(
    keywords!(),
    "
    main fusedMultiplyAdd beginInterlock endInterlock SPIRV_Cross_BaseInstance _PLSIn _PLSOut textureQueryLOD
    texture1DProj texture1DLod texture1DProjLod texture2DProj texture2DLod texture2DProjLod texture3DProj texture3DLod
    texture3DProjLod textureCubeLod texture2DRectProj shadow1D shadow2D shadow1DProj shadow2DProj shadow1DLod
    shadow2DLod shadow1DProjLod shadow2DProjLod shadow2DRect shadow2DRectProj shadow2DEXT shadow2DProjEXT
    texture2DLodEXT texture2DProjLodEXT textureCubeLodEXT texture2DGradEXT texture2DProjGradEXT textureCubeGradEXT
    radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log
    exp2 log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod modf min max clamp mix step
    smoothstep isnan isinf fma frexp ldexp distance dot cross normalize faceforward reflect refract matrixCompMult
    outerProduct transpose determinant inverse lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual
    any all not uaddCarry usubBorrow umulExtended imulExtended bitfieldExtract bitfieldInsert bitfieldReverse
    bitCount findLSB findMSB floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat doubleBitsToInt64
    doubleBitsToUint64 int64BitsToDouble uint64BitsToDouble float16BitsToInt16 float16BitsToUint16
    int16BitsToFloat16 uint16BitsToFloat16 halfBitsToInt16 halfBitsToUint16 int16BitsToHalf uint16BitsToHalf
    bfloat16BitsToIntEXT bfloat16BitsToUintEXT intBitsToBFloat16EXT uintBitsToBFloat16EXT floate4m3BitsToIntEXT
    floate4m3BitsToUintEXT intBitsToFloate4m3EXT uintBitsToFloate4m3EXT floate5m2BitsToIntEXT floate5m2BitsToUintEXT
    intBitsToFloate5m2EXT uintBitsToFloate5m2EXT packUnorm2x16 unpackUnorm2x16 packSnorm2x16 unpackSnorm2x16
    packUnorm4x8 unpackUnorm4x8 packSnorm4x8 unpackSnorm4x8 packHalf2x16 unpackHalf2x16 packDouble2x32
    unpackDouble2x32 packFloat2x16 unpackFloat2x16 packInt2x16 unpackInt2x16 packUint2x16 unpackUint2x16 packInt4x16
    unpackInt4x16 packUint4x16 unpackUint4x16 packInt2x32 unpackInt2x32 packUint2x32 unpackUint2x32 pack16 unpack16
    pack32 unpack32 pack64 unpack8 dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse
    interpolateAtCentroid interpolateAtSample interpolateAtOffset noise1 noise2 noise3 noise4 ftransform EmitVertex
    EndPrimitive EmitStreamVertex EndStreamPrimitive barrier controlBarrier memoryBarrier memoryBarrierAtomicCounter
    memoryBarrierBuffer memoryBarrierShared memoryBarrierImage groupMemoryBarrier anyInvocation allInvocations
    allInvocationsEqual min3 max3 mid3 helperInvocationEXT beginInvocationInterlockARB endInvocationInterlockARB
    clockARB clock2x32ARB clockRealtimeEXT clockRealtime2x32EXT colorAttachmentReadEXT depthAttachmentReadEXT
    stencilAttachmentReadEXT subpassLoad textureSize textureQueryLod textureQueryLevels textureSamples texture
    textureProj textureLod textureOffset texelFetch texelFetchOffset textureProjOffset textureLodOffset
    textureProjLod textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset
    textureGather textureGatherOffset textureGatherOffsets textureClampARB textureOffsetClampARB textureGradClampARB
    textureGradOffsetClampARB imageSize imageSamples imageLoad imageStore atomicCounter atomicCounterIncrement
    atomicCounterDecrement atomicAdd imageAtomicAdd atomicMin imageAtomicMin atomicMax imageAtomicMax atomicAnd
    imageAtomicAnd atomicOr imageAtomicOr atomicXor imageAtomicXor atomicExchange imageAtomicExchange atomicCompSwap
    imageAtomicCompSwap atomicLoad imageAtomicLoad atomicStore imageAtomicStore sparseTextureARB sparseTextureLodARB
    sparseTextureOffsetARB sparseTexelFetchARB sparseTexelFetchOffsetARB sparseTextureLodOffsetARB
    sparseTextureGradARB sparseTextureGradOffsetARB sparseTextureGatherARB sparseTextureGatherOffsetARB
    sparseTextureGatherOffsetsARB sparseImageLoadARB sparseTexelsResidentARB sparseTextureClampARB
    sparseTextureOffsetClampARB sparseTextureGradClampARB sparseTextureGradOffsetClampARB subgroupBarrier
    subgroupMemoryBarrier subgroupMemoryBarrierBuffer subgroupMemoryBarrierShared subgroupMemoryBarrierImage
    subgroupElect subgroupAll subgroupAny subgroupAllEqual subgroupBroadcast subgroupBroadcastFirst subgroupBallot
    subgroupInverseBallot subgroupBallotBitExtract subgroupBallotBitCount subgroupBallotInclusiveBitCount
    subgroupBallotExclusiveBitCount subgroupBallotFindLSB subgroupBallotFindMSB subgroupShuffle subgroupShuffleXor
    subgroupShuffleUp subgroupShuffleDown subgroupRotate subgroupClusteredRotate subgroupQuadBroadcast
    subgroupQuadSwapHorizontal subgroupQuadSwapVertical subgroupQuadSwapDiagonal subgroupQuadAll subgroupQuadAny
    subgroupAdd subgroupMul subgroupMin subgroupMax subgroupAnd subgroupOr subgroupXor subgroupInclusiveAdd
    subgroupInclusiveMul subgroupInclusiveMin subgroupInclusiveMax subgroupInclusiveAnd subgroupInclusiveOr
    subgroupInclusiveXor subgroupExclusiveAdd subgroupExclusiveMul subgroupExclusiveMin subgroupExclusiveMax
    subgroupExclusiveAnd subgroupExclusiveOr subgroupExclusiveXor subgroupClusteredAdd subgroupClusteredMul
    subgroupClusteredMin subgroupClusteredMax subgroupClusteredAnd subgroupClusteredOr subgroupClusteredXor"
));

/// The starts of built-in variables and macros.
pub(super) static PREFIXES: Prefixes = Prefixes::new(&["gl_", "GL_", "SPIRV_CROSS_"]);
