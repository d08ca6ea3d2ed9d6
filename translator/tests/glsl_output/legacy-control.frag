// options: --es --version 100
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Settings { int mode; uint count; float weights[2]; } settings;

float sum(float values[2]) { return values[0] + values[1]; }

void main() {
    colour = texture(picture, uv) * sum(settings.weights);
    for (uint i = 0u; i < settings.count; i++) {
        switch (settings.mode % 3) {
            case 0: continue;
            case 1: colour.x = trunc(colour.x);
            default:
                if (colour.y > 0.5) break;
                colour.y = textureLod(picture, uv, 1.0).y + dFdx(uv.x);
        }
    }
}
