#version 450
// options: --hlsl --hlsl-enable-compat
// glslang: --hlsl-dx9-compatible
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform samplerCube sky;
layout(location = 0) in vec3 ray;
layout(location = 0) out vec2 colour;
void main() {
    vec4 sum = texture(albedo, gl_PointCoord) + textureLod(albedo, gl_FragCoord.xy, 1.0) + texture(sky, ray);
    colour = gl_FrontFacing ? sum.xy : sum.zw;
}
