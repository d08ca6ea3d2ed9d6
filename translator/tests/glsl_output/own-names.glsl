#version 120
#extension GL_ARB_shader_texture_lod : require

struct Light {
    float sample;
};

uniform Light light;
uniform float distance;
uniform sampler2D texture;
attribute vec2 buffer;

void main() {
    gl_Position = texture2DLod(texture, buffer, 0.0) * light.sample * distance;
}
