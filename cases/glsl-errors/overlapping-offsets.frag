// An offset may not lie inside the member before it.
//
// [config]
// expect_result: fail
// glsl_version: 4.40
// [end config]

#version 440
layout(std140) uniform Material { vec4 tint; layout(offset = 12) float gloss; };
out vec4 color;
void main() { color = tint * gloss; }
