#version 450
// options: --hlsl --shader-model 62 --hlsl-for glslang
// Each rounding takes one component. Given a vector, glslang would copy the whole inner expression for each.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(binding = 0) buffer Data { vec2 a; vec2 b; };
void main() { a = vec2(f16vec2(a) * f16vec2(b)); }
