// A control shader links with the empty stages that the harness puts around it.
//
// [config]
// expect_result: pass
// glsl_version: 1.50
// require_extensions: GL_ARB_tessellation_shader
// check_link: true
// [end config]

#version 150
#extension GL_ARB_tessellation_shader : require
layout(vertices = 5) out;
void main() {
    int five[gl_out.length() == 5 ? 1 : -1];
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
}
