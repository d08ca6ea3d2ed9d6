// Compile with -std=macos-metal1.2
#include <metal_stdlib>

using namespace metal;

struct Results {
    uint2 counts;
    char padding[24];
    packed_float3 direction;
    char padding_1[4];
    float rest[1];
};

struct Padded {
    float2 value;
    char padding[8];
};

struct Padded_1 {
    float value;
    char padding[12];
};

struct Light {
    packed_float3 direction;
    float power;
    char padding[4];
    packed_float2 tint;
};

struct Settings {
    Padded turn[2];
    Padded_1 weights[2];
    Padded skew[3];
    char padding[20];
    Light lights[2];
};

struct BufferSizes {
    uint bytes[1];
};

kernel void main0(
    device Results& results [[buffer(0)]],
    constant Settings& settings [[buffer(1)]],
    constant BufferSizes& buffer_sizes [[buffer(2)]]
) {
    uint _0 = atomic_fetch_add_explicit((device atomic_uint*)&results.counts + 1, 1u, memory_order_relaxed);
    ((device uint*)&results.counts)[0] = (max(buffer_sizes.bytes[0], 48u) - 48u) / 4u;
    results.rest[_0] = settings.weights[_0].value + settings.skew[_0].value.y;
    results.direction = float3(settings.lights[_0].direction);
}
