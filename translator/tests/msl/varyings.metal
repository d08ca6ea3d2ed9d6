// Compile with -std=macos-metal1.2
#include <metal_stdlib>

using namespace metal;

struct shade_in {
    float2 frame [[user(locn0)]];
    float2 frame_1 [[user(locn1)]];
    int4 low [[user(locn2), flat]];
    float fade [[user(locn3), centroid_no_perspective]];
};

struct shade_out {
    uint mask [[sample_mask]];
    float2 colour [[color(0)]];
};

static float2 faded(float2 v, thread shade_in& in) {
    return v * in.fade;
}

fragment shade_out shade(shade_in in [[stage_in]]) {
    shade_out out = {};
    int mask[1];
    float2x2 frame = float2x2(in.frame, in.frame_1);
    int low = in.low.x;
    int2 high = in.low.zw;
    out.colour = faded(frame[high.y], in);
    mask[0] = low;
    out.mask = uint(mask[0]);
    return out;
}
