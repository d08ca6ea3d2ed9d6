#version 330
#extension GL_ARB_separate_shader_objects : require
#ifndef SPIRV_CROSS_CONSTANT_ID_0
#define SPIRV_CROSS_CONSTANT_ID_0 2
#endif
const int count = SPIRV_CROSS_CONSTANT_ID_0;
const int _0 = count + 1;

layout(location = 0) out vec4 Block_list[_0];
layout(location = 3) out vec4 Block_after;
out gl_PerVertex {
    vec4 gl_Position;
    float gl_ClipDistance[count];
};

void main() {
    gl_Position = vec4(1.0);
    Block_after = vec4(1.0);
    Block_list[2] = vec4(1.0);
    gl_ClipDistance[1] = 1.0;
}
