#version 330
#extension GL_ARB_enhanced_layouts : require
#extension GL_ARB_separate_shader_objects : require

layout(location = 0) out Pair {
    float first;
    float second;
} pairs[2];

void main() {
    pairs[1].second = 1.0;
}
