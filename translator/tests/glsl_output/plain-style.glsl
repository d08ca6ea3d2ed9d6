#version 430
#ifndef SPIRV_CROSS_CONSTANT_ID_2
#define SPIRV_CROSS_CONSTANT_ID_2 1u
#endif
layout(local_size_x = SPIRV_CROSS_CONSTANT_ID_2, local_size_y = 1, local_size_z = 1) in;
const uint _0 = SPIRV_CROSS_CONSTANT_ID_2;

layout(binding = 0, std430) buffer Data {
    float numbers[];
} _1;

void main() {
    int i;
    float doubled;
    i = 0;
    for (;;) {
        bool _2 = i < 4;
        if (!_2) {
            break;
        }
        float _3 = _1.numbers[i] * 2.0;
        float _4 = _3 + 1.0;
        doubled = _4;
        _1.numbers[i] = doubled;
        int _5 = i + 1;
        i = _5;
    }
}
