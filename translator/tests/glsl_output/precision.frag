// options: --es --version 300
#version 310 es
precision mediump float;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in highp uint bits;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform lowp sampler2D picture;

void main() {
    highp float wide = uv.x;
    colour = texture(picture, uv) * (wide * 1000.0) + float(bitfieldExtract(bits, 3, 2));
}
