// options: --to glsl --vulkan-semantics
// glslang: -V
// glslang: -o
// glslang: /dev/null
#version 450
#extension GL_EXT_null_initializer : require
layout(constant_id = 0) const int count = 2;
layout(binding = 0) buffer Data { int number; };
int kept[count] = {};

void main() {
    int own[count] = {};
    number = kept[number] + own[number];
}
