struct Outputs {
    @builtin(sample_mask) sample_mask: u32,
    @location(0) colour: vec2f,
}

var<private> fade: f32;

fn faded(v: vec2f) -> vec2f {
    return v * fade;
}

@fragment
fn shade(
    @location(0) frame: vec2f,
    @location(1) frame_1: vec2f,
    @location(2) @interpolate(flat) low: vec4i,
    @location(3) @interpolate(linear, centroid) fade_1: f32,
) -> Outputs {
    var mask: array<i32, 1>;
    var frame_2: mat2x2f = mat2x2f(frame, frame_1);
    fade = fade_1;
    var colour: vec2f = faded(frame_2[low.zw.y]);
    mask[0] = low.x;
    return Outputs(u32(mask[0]), colour);
}
