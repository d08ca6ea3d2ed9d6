// An invocation may write only its own vertex.
//
// [config]
// expect_result: fail
// glsl_version: 4.00
// [end config]

#version 400
layout(vertices = 3) out;
void main() { gl_out[0].gl_Position = vec4(1.0); }
