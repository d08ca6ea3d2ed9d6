//! The names that the output must not declare.

use crate::back::text::{Prefixes, Reserved, cpp_keywords};

/// C++'s keywords, the macros that compilers and the standard headers define, and what the output takes from the runtime.
pub static NAMES: Reserved = Reserved::new(concat!(
    cpp_keywords!(),
    "linux unix i386 mips sun errno assert offsetof alloca stdin stdout stderr math_errhandling issubnormal NULL NAN
    INFINITY MAXFLOAT EOF RAND_MAX SIZE_MAX SIZE_WIDTH BIG_ENDIAN LITTLE_ENDIAN PDP_ENDIAN BYTE_ORDER WIN32 WIN64
    std sp fallthrough

    Shader Workgroup shader invocation built_ins workgroup_size here run T N
    i8 u8 i16 u16 uint i64 u64 half bfloat16 float_e4m3 float_e5m2 rounding vec mat array buffer image
    vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4
    bit_cast convert splat select join add subtract multiply negate divide remainder mod shift_left shift_right
    round_even trunc floor ceil sqrt exp exp2 log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
    fabs abs sign fract radians degrees inverse_sqrt is_nan is_infinite modf_fraction atan2 pow ldexp min max step clamp
    mix fma smoothstep frexp_significand frexp_exponent bit_count find_lsb find_msb bit_reverse bit_field with_bit_field
    any all dot cross length distance normalize face_forward reflect refract transpose
    memory_barrier atomic_exchange atomic_add atomic_subtract atomic_min atomic_max atomic_and atomic_or atomic_xor
    atomic_load atomic_compare_exchange read_clock bind_buffer bind_image bind_workgroup copy_built_in read_input
    write_output interpolate_at_centroid interpolate_at_sample interpolate_at_offset global_invocation_id
    local_invocation_index discard is_helper barrier converge derivative fwidth subgroup subgroup_scan lane_mask
    first_descriptor interpolate ballot_bit inverse_ballot ballot_count ballot_find",
));

/// The families of macros in the runtime, `<stdint.h>`, `<cmath>` and `<atomic>`.
pub static PREFIXES: Prefixes = Prefixes::new(&[
    "sp_",
    "SP_",
    "SHADERPROOF_",
    "INT8",
    "INT16",
    "INT32",
    "INT64",
    "INT_",
    "INTMAX",
    "INTPTR",
    "UINT",
    "PTRDIFF_",
    "SIG_ATOMIC",
    "WCHAR_",
    "WINT_",
    "M_",
    "FP_",
    "HUGE_VAL",
    "MATH_",
    "SNAN",
    "ATOMIC_",
    "EXIT_",
    "FD_",
]);
