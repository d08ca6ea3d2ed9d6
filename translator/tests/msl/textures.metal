// Compile with -std=macos-metal1.2
#include <metal_stdlib>

using namespace metal;

struct main0_out {
    float4 colour [[color(0)]];
};

struct main0_in {
    float4 at [[user(locn0)]];
};

fragment main0_out main0(
    main0_in in [[stage_in]],
    float4 position [[position]],
    texture1d_array<float> layers [[texture(0)]],
    sampler layers_sampler [[sampler(0)]],
    depthcube_array<float> shadows [[texture(1)]],
    sampler shadows_sampler [[sampler(1)]],
    texturecube<float, access::write> faces [[texture(2)]],
    texture2d<float> previous [[texture(3)]]
) {
    main0_out out = {};
    faces.write(layers.sample(layers_sampler, in.at.xy.x + float(-2) / float(layers.get_width()), uint(min(max(rint(in.at.xy.y), 0.0f), float(layers.get_array_size() - 1u)))) * shadows.sample_compare(shadows_sampler, in.at.xyz, uint(min(max(rint(in.at.w), 0.0f), float(shadows.get_array_size() - 1u))), 0.5f), uint2(1u, 2u), 5u);
    out.colour = previous.read(uint2(position.xy));
    return out;
}
