// The ARB forms of layouts that later versions have in their core.
//
// [config]
// expect_result: pass
// glsl_version: 1.40
// require_extensions: GL_ARB_enhanced_layouts GL_ARB_shading_language_420pack
// check_link: true
// [end config]

#version 140
#extension GL_ARB_enhanced_layouts : require
#extension GL_ARB_shading_language_420pack : require
const int STEP = 16;
layout(std140, binding = 2) uniform Material {
    layout(offset = 2 * STEP) vec4 tint;
    layout(align = 64, row_major) mat4 transform;
};
out vec4 color;
void main() { color = transform * tint; }
