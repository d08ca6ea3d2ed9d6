#version 300 es
precision highp float;
precision highp int;

in mediump vec2 uv;
flat in uint bits;
layout(location = 0) out mediump vec4 colour;
uniform lowp sampler2D picture;

void main() {
    float wide = uv.x;
    colour = texture(picture, uv) * (wide * 1000.0) + vec4(float((bits >> 3) & 3u));
}
