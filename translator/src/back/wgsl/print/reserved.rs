//! The words that the author's names must not become.

use crate::back::text::Reserved;

/// The WGSL specification's keywords and reserved words.
macro_rules! keywords {
    () => {
        "
        NULL Self abstract active alias alignas alignof as asm asm_fragment async attribute auto await become break
        case cast catch class co_await co_return co_yield coherent column_major common compile compile_fragment
        concept const const_assert const_cast consteval constexpr constinit continue continuing crate debugger
        decltype default delete demote demote_to_helper diagnostic discard do dynamic_cast else enable enum explicit
        export extends extern external fallthrough false filter final finally fn for friend from fxgroup get goto
        groupshared highp if impl implements import inline instanceof interface layout let loop lowp macro macro_rules
        match mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation
        non_coherent noncoherent noperspective null nullptr of operator override package packoffset partition pass
        patch pixelfragment precise precision premerge priv protected pub public readonly ref regardless register
        reinterpret_cast require requires resource restrict return self set shared sizeof smooth snorm static
        static_assert static_cast std struct subroutine super switch target template this thread_local throw trait
        true try type typedef typeid typename typeof union unless unorm unsafe unsized use using var varying virtual
        volatile wgsl where while with writeonly yield"
    };
}

/// What a member cannot be called.
pub static KEYWORDS: Reserved = Reserved::new(keywords!());

/// Those, and the predeclared types, enumerants and functions that the output uses, which a declaration would hide.
pub static NAMES: Reserved = Reserved::new(concat!(
    keywords!(),
    "
    bool f16 f32 f64 i16 i32 i64 u16 u32 u64 array atomic binding_array ptr sampler sampler_comparison vec2 vec2f
    vec2h vec2i vec2u vec3 vec3f vec3h vec3i vec3u vec4 vec4f vec4h vec4i vec4u mat2x2 mat2x2f mat2x2h mat2x3 mat2x3f
    mat2x3h mat2x4 mat2x4f mat2x4h mat3x2 mat3x2f mat3x2h mat3x3 mat3x3f mat3x3h mat3x4 mat3x4f mat3x4h mat4x2 mat4x2f
    mat4x2h mat4x3 mat4x3f mat4x3h mat4x4 mat4x4f mat4x4h texture_2d texture_2d_array texture_3d texture_cube
    texture_cube_array texture_multisampled_2d texture_depth_2d texture_depth_2d_array texture_depth_cube
    texture_depth_cube_array texture_depth_multisampled_2d texture_storage_2d texture_storage_2d_array
    texture_storage_3d

    function immediate private read read_write storage uniform workgroup write rgba32float rgba16float r32float
    rgba8unorm rgba8snorm rg32float rg16float rg11b10ufloat r16float rgba16unorm rgb10a2unorm rg16unorm rg8unorm
    r16unorm r8unorm rgba16snorm rg16snorm rg8snorm r16snorm r8snorm rgba32sint rgba16sint rgba8sint r32sint rg32sint
    rg16sint rg8sint r16sint r8sint rgba32uint rgba16uint rgba8uint r32uint rgb10a2uint rg32uint rg16uint rg8uint
    r16uint r8uint

    abs acos acosh all any arrayLength asin asinh atan atan2 atanh atomicAdd atomicAnd atomicCompareExchangeWeak
    atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor bitcast ceil clamp cos cosh
    countOneBits cross degrees determinant distance dot dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine exp exp2
    extractBits faceForward firstLeadingBit firstTrailingBit floor fma fract frexp fwidth fwidthCoarse fwidthFine
    insertBits inverseSqrt ldexp length log log2 max min mix modf normalize pack2x16float pack2x16snorm pack2x16unorm
    pack4x8snorm pack4x8unorm pow quadBroadcast quadSwapDiagonal quadSwapX quadSwapY radians reflect refract
    reverseBits round select sign sin sinh smoothstep sqrt step storageBarrier subgroupAdd subgroupAll subgroupAnd
    subgroupAny subgroupBallot subgroupBarrier subgroupBroadcast subgroupBroadcastFirst subgroupExclusiveAdd
    subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr
    subgroupShuffle subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor subgroupXor tan tanh textureAtomicAdd
    textureAtomicAnd textureAtomicMax textureAtomicMin textureAtomicOr textureAtomicXor textureBarrier
    textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers textureNumLevels
    textureNumSamples textureSample textureSampleBias textureSampleCompare textureSampleCompareLevel textureSampleGrad
    textureSampleLevel textureStore transpose trunc unpack2x16float unpack2x16snorm unpack2x16unorm unpack4x8snorm
    unpack4x8unorm workgroupBarrier workgroupUniformLoad"
));
