// options: --version 110 --fixup-clipspace --flip-vert-y
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in ivec2 cell;
layout(location = 0) out Surface { vec2 uv; float shade; } surface;
layout(push_constant) uniform Camera { mat4 view; } camera;
layout(binding = 0) uniform sampler2D heights;

void main() {
    gl_Position = transpose(camera.view) * position;
    surface.uv = vec2(abs(cell));
    surface.shade = textureProjLod(heights, position.xyz, 0.0).x;
}
