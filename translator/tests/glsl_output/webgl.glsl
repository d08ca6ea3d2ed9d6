#version 330

uniform sampler2D picture;
in vec2 uv;
layout(location = 0) out vec4 webgl_FragColor;

void main() {
    webgl_FragColor = texture(picture, uv);
}
