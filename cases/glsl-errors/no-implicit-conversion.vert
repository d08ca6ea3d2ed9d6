// GLSL ES 3.00 does not convert an int to a float.
//
// [config]
// expect_result: fail
// glsl_version: 3.00
// [end config]

#version 300 es
void main() { gl_Position = vec4(1.0) * 2; }
