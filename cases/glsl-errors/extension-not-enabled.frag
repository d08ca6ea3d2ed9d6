// A function of an extension is not there until the shader enables it.
//
// [config]
// expect_result: fail
// glsl_version: 1.00
// require_extensions: GL_OES_standard_derivatives
// [end config]

#version 100
void main() { gl_FragColor = vec4(dFdx(gl_FragCoord.x)); }
