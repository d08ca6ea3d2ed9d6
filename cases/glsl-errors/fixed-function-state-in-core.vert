// The core profile has no gl_Vertex.
//
// [config]
// expect_result: fail
// glsl_version: 1.50
// [end config]

#version 150
void main() { gl_Position = gl_Vertex; }
