// A shader cannot require an extension that the implementation lacks.
//
// [config]
// expect_result: fail
// glsl_version: 1.00
// require_extensions: !GL_EXT_frag_depth
// [end config]

#version 100
#extension GL_EXT_frag_depth : require
void main() { gl_FragDepthEXT = 0.5; }
