#version 300 es
#extension GL_EXT_shader_pixel_local_storage : require
precision highp float;
precision highp int;

float _0;
vec2 _1;
ivec4 _2;
vec4 _3;
vec4 _4;
vec4 _5;
ivec2 _6;
uvec4 _7;
uvec4 _8;
uvec2 _9;
uint _10;
__pixel_local_inEXT _PLSIn {
    layout(r11f_g11f_b10f) vec3 light;
    layout(r32f) float depth;
    layout(rg16f) vec2 normal;
    layout(rgba8i) ivec4 signs;
};
__pixel_local_outEXT _PLSOut {
    layout(rg16) vec2 a;
    layout(rgb10_a2) vec4 b;
    layout(rgba8) vec4 c;
    layout(rg16i) ivec2 d;
    layout(rgba8ui) uvec4 e;
    layout(rgb10_a2ui) uvec4 f;
    layout(rg16ui) uvec2 g;
    layout(r32ui) uint h;
};

void main() {
    _2 = signs;
    _1 = normal;
    _0 = depth;
    vec4 _11 = light.xyzz * _0 + _1.xyxy;
    _5 = _11;
    _4 = _11;
    _3 = _11;
    _6 = _2.zw;
    uvec4 _12 = uvec4(_2);
    _8 = _12;
    _7 = _12;
    _9 = uvec2(1u, 2u);
    _10 = 3u;
    a = _3.xy;
    b = _4;
    c = _5;
    d = _6;
    e = _7;
    f = _8;
    g = _9;
    h = _10;
}
