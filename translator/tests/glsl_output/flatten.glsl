#version 300 es
uniform int SPIRV_Cross_BaseInstance;

layout(location = 0) in vec4 position;
uniform vec4 Bones[6];
uniform uvec4 Mixed[1];

void main() {
    gl_Position = vec4(mat2(vec2(Bones[0].x, Bones[1].x), vec2(Bones[0].y, Bones[1].y)) * position.xy, 0.0, uintBitsToFloat(Mixed[0].x)) + Bones[uint(int(Mixed[0].y) + (gl_InstanceID + SPIRV_Cross_BaseInstance)) + 2u].xyz.xyzz;
}
