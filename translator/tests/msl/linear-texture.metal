// Compile with -std=metal3.0
#include <metal_stdlib>

using namespace metal;

struct Texels {
    uint texels[1];
};

constant uint texture_row_alignment_given [[function_constant(65535)]];
constant uint texture_row_alignment = is_function_constant_defined(texture_row_alignment_given) ? texture_row_alignment_given : 4u;

kernel void main0(
    texture2d<uint, access::read_write> counts [[texture(0)]],
    device Texels& counts_atomic [[buffer(0)]]
) {
    atomic_fetch_add_explicit((device atomic_uint*)&counts_atomic.texels[3u * (((counts.get_width() - 1u) | (texture_row_alignment / 4u - 1u)) + 1u) + 2u], 1u, memory_order_relaxed);
}
