@group(0) @binding(0) var layers: texture_2d_array<f32>;
@group(0) @binding(512) var layers_sampler: sampler;
@group(0) @binding(1) var shadows: texture_depth_cube_array;
@group(0) @binding(513) var shadows_sampler: sampler_comparison;
@group(0) @binding(2) var faces: texture_storage_2d_array<rgba8unorm, write>;
@group(0) @binding(3) var previous: texture_2d<f32>;

@fragment
fn main(
    @location(0) at: vec4f,
    @builtin(position) position: vec4f,
) -> @location(0) vec4f {
    textureStore(faces, vec2i(1, 2), 5, textureSample(layers, layers_sampler, vec2f(at.xy.x, 0.5), u32(round(at.xy.y)), vec2i(-2, 0)) * textureSampleCompare(shadows, shadows_sampler, at.xyz, u32(round(at.w)), 0.5));
    var colour: vec4f = textureLoad(previous, vec2i(position.xy), 0);
    return colour;
}
