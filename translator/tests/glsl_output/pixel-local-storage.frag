// options: --es --version 300 --pls-in r11f_g11f_b10f light --pls-in r32f depth --pls-in rg16f normal --pls-in rgba8i signs
// options: --pls-out rg16 a --pls-out rgb10_a2 b --pls-out rgba8 c --pls-out rg16i d
// options: --pls-out rgba8ui e --pls-out rgb10_a2ui f --pls-out rg16ui g --pls-out r32ui h
// unchecked: glslang lacks pixel local storage
#version 450
layout(input_attachment_index = 0, binding = 0) uniform subpassInput light;
layout(location = 0) in float depth;
layout(location = 1) in vec2 normal;
layout(location = 2) flat in ivec4 signs;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
layout(location = 2) out vec4 c;
layout(location = 3) out ivec2 d;
layout(location = 4) out uvec4 e;
layout(location = 5) out uvec4 f;
layout(location = 6) out uvec2 g;
layout(location = 7) out uint h;

void main() {
    a = b = c = subpassLoad(light) * depth + normal.xyxy;
    d = signs.zw;
    e = f = uvec4(signs);
    g = uvec2(1u, 2u);
    h = 3u;
}
