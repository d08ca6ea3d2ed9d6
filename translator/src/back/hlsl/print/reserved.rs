//! The words that FXC, DXC or glslang keep for themselves.

use crate::back::text::{Prefixes, Reserved};

/// Each scalar, with its vectors and matrices.
macro_rules! numeric_types {
    ($($scalar:literal)*) => {
        concat!($(numeric_types!(@shapes $scalar:
            "" "1" "2" "3" "4" "1x1" "1x2" "1x3" "1x4" "2x1" "2x2" "2x3" "2x4" "3x1" "3x2" "3x3" "3x4" "4x1" "4x2" "4x3" "4x4"
        )),*)
    };
    (@shapes $scalar:literal: $($shape:literal)*) => { concat!($($scalar, $shape, " "),*) };
}

macro_rules! keywords {
    () => {
        concat!(
            numeric_types!(
                "bool" "int" "uint" "dword" "half" "float" "double" "min10float" "min16float" "min12int" "min16int"
                "min16uint" "int16_t" "uint16_t" "int32_t" "uint32_t" "int64_t" "uint64_t" "float16_t" "float32_t"
                "float64_t"
            ),
            "
    AppendStructuredBuffer asm asm_fragment BlendState break Buffer ByteAddressBuffer case cbuffer centroid class
    column_major compile compile_fragment CompileShader const continue ComputeShader ConstantBuffer
    ConsumeStructuredBuffer decl default DepthStencilState DepthStencilView discard do DomainShader else export
    extern false FeedbackTexture2D FeedbackTexture2DArray for fxgroup GeometryShader globallycoherent groupshared
    HullShader Hullshader if in indices inline inout InputPatch interface layout line lineadj linear LineStream
    matrix namespace nointerpolation noperspective NULL out OutputPatch packoffset pass Pass PASS payload
    pixelfragment PixelShader pixelshader point PointStream precise primitives RasterizerState RenderTargetView
    reordercoherent return register row_major RasterizerOrderedBuffer RasterizerOrderedByteAddressBuffer
    RasterizerOrderedStructuredBuffer RasterizerOrderedTexture1D RasterizerOrderedTexture1DArray
    RasterizerOrderedTexture2D RasterizerOrderedTexture2DArray RasterizerOrderedTexture3D RayDesc RayQuery
    RaytracingAccelerationStructure RWBuffer RWByteAddressBuffer RWStructuredBuffer RWTexture1D RWTexture1DArray
    RWTexture2D RWTexture2DArray RWTexture2DMS RWTexture2DMSArray RWTexture3D sample sampler Sampler sampler1D
    sampler2D sampler3D samplerCUBE sampler_state SamplerState SamplerComparisonState shared snorm stateblock
    stateblock_state static string String struct switch StructuredBuffer SubpassInput SubpassInputMS tbuffer
    technique Technique TECHNIQUE technique10 technique11 texture Texture Texture1D texture1D Texture1DArray
    Texture2D texture2D Texture2DArray Texture2DMS Texture2DMSArray Texture3D texture3D TextureBuffer TextureCube
    textureCube textureCUBE TextureCubeArray true typedef triangle triangleadj TriangleStream uniform unorm unsigned
    vector vertexfragment VertexShader vertexshader vertices void volatile while center auto catch char const_cast
    delete dynamic_cast enum explicit friend goto long mutable new operator private protected public
    reinterpret_cast short signed sizeof static_cast template this throw try typename union using virtual typeid
    typeof decltype nullptr constexpr defined VULKAN
    vk spv dx std hlsl attributes uint8_t4_packed int8_t4_packed
    "
        )
    };
}

/// What no member may be called.
pub static KEYWORDS: Reserved = Reserved::new(keywords!());

/// What nothing else may be called: those, and the intrinsic functions.
pub static NAMES: Reserved = Reserved::new(concat!(
    keywords!(),
    "
    main abort abs acos all AllMemoryBarrier AllMemoryBarrierWithGroupSync and any asdouble asfloat asfloat16 asin
    asint asint16 asuint asuint16 atan atan2 ceil CheckAccessFullyMapped clamp clip cos cosh countbits cross
    D3DCOLORtoUBYTE4 ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees determinant DeviceMemoryBarrier
    DeviceMemoryBarrierWithGroupSync distance dot dot2add dst errorf EvaluateAttributeAtCentroid
    EvaluateAttributeCentroid EvaluateAttributeAtSample EvaluateAttributeSnapped exp exp2 f16tof32 f32tof16
    faceforward firstbithigh firstbitlow floor fma fmod frac frexp fwidth GetAttributeAtVertex
    GetRenderTargetSampleCount GetRenderTargetSamplePosition GroupMemoryBarrier GroupMemoryBarrierWithGroupSync
    InterlockedAdd InterlockedAnd InterlockedCompareExchange InterlockedCompareStore InterlockedExchange
    InterlockedMax InterlockedMin InterlockedOr InterlockedXor isfinite IsHelperLane isinf isnan ldexp length lerp
    lit log log10 log2 mad max min modf msad4 mul noise NonUniformResourceIndex normalize or pow printf QuadAll
    QuadAny QuadReadAcrossDiagonal QuadReadAcrossX QuadReadAcrossY QuadReadLaneAt radians rcp reflect refract
    ResourceDescriptorHeap reversebits round rsqrt SamplerDescriptorHeap saturate select sign sin sincos sinh
    smoothstep sqrt step tan tanh transpose trunc WaveActiveAllEqual WaveActiveAllTrue WaveActiveAnyTrue
    WaveActiveBallot WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor WaveActiveCountBits WaveActiveMax
    WaveActiveMin WaveActiveProduct WaveActiveSum WaveGetLaneCount WaveGetLaneIndex WaveIsFirstLane WaveMatch
    WavePrefixCountBits WavePrefixProduct WavePrefixSum WaveReadLaneAt WaveReadLaneFirst Barrier Append RestartStrip
    Load Sample Store GetDimensions Gather tex1D tex1Dbias tex1Dgrad tex1Dlod tex1Dproj tex2D tex2Dbias tex2Dgrad
    tex2Dlod tex2Dproj tex3D tex3Dbias tex3Dgrad tex3Dlod tex3Dproj texCUBE texCUBEbias texCUBEgrad texCUBElod
    texCUBEproj
    "
));

/// The macros of specialization constants, and those that compilers define.
pub static PREFIXES: Prefixes = Prefixes::new(&["SPIRV_CROSS_", "GL_"]);
