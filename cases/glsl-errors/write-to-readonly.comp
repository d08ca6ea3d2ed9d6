// A readonly block cannot be written.
//
// [config]
// expect_result: fail
// glsl_version: 3.10 es
// [end config]

#version 310 es
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer Data { uint total; };
void main() { total++; }
