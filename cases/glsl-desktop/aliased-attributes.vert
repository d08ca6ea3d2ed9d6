// Desktop attributes of different types may share a location if no path reads both. A target that cannot say so
// skips the shader, and must not call it wrong.
//
// [config]
// expect_result: pass
// glsl_version: 4.40
// check_link: true
// [end config]

#version 440
uniform bool is_whole;
layout(location = 2) in uvec2 whole;
layout(location = 2, component = 2) in vec2 real;
void main() { gl_Position = is_whole ? vec4(whole.xyxy) : real.xyxy; }
