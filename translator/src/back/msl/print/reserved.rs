//! The words that a translation must not declare: C++'s, and those of the Metal standard library.

use crate::back::text::{Prefixes, Reserved, cpp_keywords};

/// What the library's macros start with.
pub static PREFIXES: Prefixes = Prefixes::new(&["METAL_", "M_", "FLT_", "HALF_", "DBL_", "BFLT_", "FP_", "TARGET_OS_"]);

/// Keywords, macros and the names of types.
macro_rules! keywords {
    () => {
        concat!(cpp_keywords!(), "restrict _Alignas _Alignof _Atomic _Bool _Complex _Float16 _Generic _Imaginary
        _Noreturn _Nonnull _Nullable _Pragma _Static_assert _Thread_local
        kernel vertex fragment device constant thread threadgroup threadgroup_imageblock ray_data object_data coherent
        as_type is_function_constant_defined assert offsetof NULL NAN INFINITY MAXFLOAT MAXHALF HUGE_VALF HUGE_VALH
        CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX INT_MIN UINT_MAX
        LONG_MAX LONG_MIN ULONG_MAX
        Array uchar ushort uint ulong half bfloat size_t ptrdiff_t intptr_t uintptr_t int8_t int16_t int32_t int64_t
        uint8_t uint16_t uint32_t uint64_t interpolant packed_vec
        bool2 bool3 bool4 char2 char3 char4 uchar2 uchar3 uchar4 short2 short3 short4 ushort2 ushort3 ushort4 int2 int3
        int4 uint2 uint3 uint4 long2 long3 long4 ulong2 ulong3 ulong4 half2 half3 half4 bfloat2 bfloat3 bfloat4 float2
        float3 float4 double2 double3 double4
        half2x2 half2x3 half2x4 half3x2 half3x3 half3x4 half4x2 half4x3 half4x4 float2x2 float2x3 float2x4 float3x2
        float3x3 float3x4 float4x2 float4x3 float4x4
        packed_bool2 packed_bool3 packed_bool4 packed_char2 packed_char3 packed_char4 packed_uchar2 packed_uchar3
        packed_uchar4 packed_short2 packed_short3 packed_short4 packed_ushort2 packed_ushort3 packed_ushort4 packed_int2
        packed_int3 packed_int4 packed_uint2 packed_uint3 packed_uint4 packed_long2 packed_long3 packed_long4
        packed_ulong2 packed_ulong3 packed_ulong4 packed_half2 packed_half3 packed_half4 packed_bfloat2 packed_bfloat3
        packed_bfloat4 packed_float2 packed_float3 packed_float4 ")
    };
}

/// What a member cannot be called.
pub static KEYWORDS: Reserved = Reserved::new(keywords!());

/// What nothing else can be called either, since `using namespace metal` would make it ambiguous or hide it.
pub static NAMES: Reserved = Reserved::new(concat!(
    keywords!(),
    "main metal std simd fast precise raytracing vec matrix array array_ref uniform make_uniform numeric_limits
    atomic atomic_bool atomic_int atomic_uint atomic_ulong atomic_float atomic_load_explicit atomic_store_explicit
    atomic_exchange_explicit atomic_compare_exchange_weak_explicit atomic_fetch_add_explicit atomic_fetch_sub_explicit
    atomic_fetch_and_explicit atomic_fetch_or_explicit atomic_fetch_xor_explicit atomic_fetch_min_explicit
    atomic_fetch_max_explicit atomic_min_explicit atomic_max_explicit atomic_thread_fence memory_order
    memory_order_relaxed memory_order_seq_cst thread_scope thread_scope_thread thread_scope_simdgroup
    thread_scope_threadgroup thread_scope_device memory_coherence memory_coherence_device memory_coherence_threadgroup
    mem_flags threadgroup_barrier simdgroup_barrier
    sampler texture1d texture1d_array texture2d texture2d_array texture2d_ms texture2d_ms_array texture3d texturecube
    texturecube_array texture_buffer depth2d depth2d_array depth2d_ms depth2d_ms_array depthcube depthcube_array access
    component bias level min_lod_clamp gradient2d gradient3d gradientcube sparse_color coord address s_address
    t_address r_address filter mag_filter min_filter mip_filter compare_func border_color lod_clamp max_anisotropy
    reduction is_null_texture interpolation imageblock imageblock_slice mesh mesh_grid_properties topology
    patch_control_point visible_function_table command_buffer render_command compute_command primitive_type tensor
    extents dextents simdgroup_matrix os_log
    abs absdiff addsat all any clamp clz ctz extract_bits hadd insert_bits mad24 madhi madsat max max3 median3 min min3
    mul24 mulhi popcount reverse_bits rhadd rotate subsat mix saturate sign smoothstep step isfinite isinf isnan
    isnormal isordered isunordered select signbit acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh cospi
    divide exp exp2 exp10 fabs fdim floor fma fmax fmax3 fmedian3 fmin fmin3 fmod fract frexp ilogb ldexp log log2
    log10 modf nextafter pow powr rint round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi trunc determinant
    transpose cross distance distance_squared dot faceforward length length_squared normalize reflect refract
    dfdx dfdy fwidth get_num_samples get_sample_position discard_fragment pack unpack
    pack_float_to_snorm4x8 pack_float_to_unorm4x8 pack_float_to_snorm2x16 pack_float_to_unorm2x16
    unpack_snorm4x8_to_float unpack_unorm4x8_to_float unpack_snorm2x16_to_float unpack_unorm2x16_to_float
    simd_vote simd_active_threads_mask simd_all simd_any simd_ballot simd_broadcast simd_broadcast_first simd_is_first
    simd_is_helper_thread simd_shuffle simd_shuffle_down simd_shuffle_up simd_shuffle_xor simd_shuffle_rotate_down
    simd_shuffle_rotate_up simd_and simd_or simd_xor simd_max simd_min simd_sum simd_product simd_prefix_exclusive_sum
    simd_prefix_inclusive_sum simd_prefix_exclusive_product simd_prefix_inclusive_product quad_vote quad_all quad_any
    quad_ballot quad_broadcast quad_shuffle quad_shuffle_xor quad_sum quad_min quad_max
    enable_if conditional is_same integral_constant true_type false_type declval remove_cv remove_reference"
));
