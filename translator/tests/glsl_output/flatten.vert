// options: --es --version 300 --flatten-ubo --remove-unused-variables
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec3 unused;
layout(binding = 0) uniform Bones { layout(row_major) mat2 turn; vec3 offsets[4]; } bones;
layout(push_constant) uniform Mixed { float scale; int bone; } mixed;

void main() {
    gl_Position = vec4(bones.turn * position.xy, 0.0, mixed.scale) + bones.offsets[mixed.bone + gl_InstanceIndex].xyzz;
}
