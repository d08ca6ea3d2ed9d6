#version 300 es
precision highp float;
precision highp int;

in mediump vec2 varying_0;
flat in uint varying_1;
layout(location = 0) out mediump vec4 colour;
uniform lowp sampler2D picture;

void main() {
    float wide = varying_0.x;
    colour = texture(picture, varying_0) * (wide * 1000.0) + vec4(float((varying_1 >> 3) & 3u));
}
