#version 100
#ifndef SPIRV_CROSS_CONSTANT_ID_1
#define SPIRV_CROSS_CONSTANT_ID_1 0.5
#endif
#ifdef SPIRV_CROSS_CONSTANT_ID_0
#error This constant was fixed when the shader was translated.
#endif
const int count = 2;
const float scale = SPIRV_CROSS_CONSTANT_ID_1;

attribute vec4 position;

float last(float list[2]) {
    float list_1[2];
    list_1[0] = list[0];
    list_1[1] = list[1];
    list_1[1] = list_1[1] * scale;
    return list_1[1];
}

void main() {
    float list[2];
    float _0[2];
    list[0] = position.x;
    list[1] = position.y;
    _0[0] = list[0];
    _0[1] = list[1];
    gl_Position = vec4(last(_0));
}
