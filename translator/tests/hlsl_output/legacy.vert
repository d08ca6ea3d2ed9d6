#version 450
// options: --hlsl
layout(binding = 0) uniform View { mat4 matrix; float scales[2]; int chosen; } view;
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 uv;
void main() {
    switch (view.chosen) {
        case 0: uv = position.xy; break;
        default: uv = position.yx * view.scales[view.chosen];
    }
    gl_Position = view.matrix * position;
    gl_PointSize = 2.0;
}
