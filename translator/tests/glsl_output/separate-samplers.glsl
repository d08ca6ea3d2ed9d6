#version 330
#extension GL_ARB_separate_shader_objects : require
#extension GL_ARB_shading_language_420pack : require
#ifndef SPIRV_CROSS_CONSTANT_ID_7
#define SPIRV_CROSS_CONSTANT_ID_7 1.5
#endif
const float gain = SPIRV_CROSS_CONSTANT_ID_7;

layout(location = 0) in vec3 uv;
layout(location = 0) out vec4 colour;
layout(binding = 3) uniform sampler2D first[2];
layout(binding = 5) uniform sampler2D second;
uniform sampler2DShadow SPIRV_Cross_Combinedmapscomparing[2];
uniform sampler2D SPIRV_Cross_Combinedmapslinear[2];

vec4 look() {
    return texture(SPIRV_Cross_Combinedmapslinear[1], uv.xy);
}

void main() {
    colour = look() * texture(SPIRV_Cross_Combinedmapscomparing[0], vec3(uv.xy, uv.z)) * gain;
    colour += texture(first[1], uv.xy) + texture(second, uv.xy);
}
