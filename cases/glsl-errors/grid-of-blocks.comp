// GLSL ES has arrays of arrays, but not of blocks.
//
// [config]
// expect_result: fail
// glsl_version: 3.10 es
// [end config]

#version 310 es
layout(local_size_x = 1) in;
layout(std430) buffer Cell { uint value; } cells[2][3];
void main() { cells[1][2].value = 1u; }
