// options: --no-es
#version 120
struct Light { float sample; };
uniform Light light;
uniform float distance;
uniform sampler2D texture;
attribute vec2 buffer;

void main() {
    gl_Position = texture2DLod(texture, buffer, 0.0) * light.sample * distance;
}
