#version 450
// options: --hlsl --shader-model 51
layout(set = 1, binding = 0) uniform Camera { mat4 view; layout(row_major) mat2x3 skew; vec3 eye; float near; float weights[2]; } camera;
struct Lamp { float power; vec3 colour; };
layout(binding = 1) uniform Lamps { Lamp lamp; };
layout(binding = 2) uniform Tile { vec4 tint; } tiles[2];
layout(push_constant) uniform Push { layout(offset = 20) int layer; } push;
layout(binding = 4) uniform sampler2DArray albedo;
layout(binding = 5) uniform texture2D depth;
layout(binding = 6) uniform sampler plain;
layout(binding = 7, rg16) uniform image2D history;
layout(binding = 8) readonly buffer Palette { vec4 colours[]; } palette;
layout(binding = 9) coherent buffer Counts { int most; uint total; } counts;
layout(location = 0) centroid in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
    colour = camera.view * texture(albedo, vec3(uv, push.layer)) * tiles[1].tint;
    colour.xyz += camera.skew * uv * lamp.colour * camera.weights[push.layer] * gl_FragCoord.w;
    colour += texture(sampler2D(depth, plain), uv) * texture(sampler2DShadow(depth, plain), vec3(uv, camera.near));
    imageStore(history, ivec2(gl_FragCoord.xy), palette.colours[palette.colours.length() - 1]);
    atomicAdd(counts.total, 1u);
}
