#version 450

layout(location = 0) out vec4 target0;
layout(binding = 0, std140) uniform FragmentConstants0 {
    ivec4 c0;
    vec4 c1;
} constants0;
layout(location = 0) in vec4 generic0;
layout(binding = 1, std140) uniform FragmentConstants1 {
    vec4 data[8];
} constants1;
layout(binding = 0) uniform sampler2D texture0;
layout(location = 16) in vec4 texcoord0;

void main() {
    int temp1 = 0;
    vec3 temp0 = constants0.c1.xyz;
    for (;;) {
        int _0 = temp1;
        if (_0 >= constants0.c0.x) {
            break;
        }
        temp1 = _0 + 1;
        temp0 += vec3(clamp(dot(generic0.xyz, -constants1.data[_0].xyz), 0.0, 1.0));
    }
    vec4 _1 = texture(texture0, texcoord0.xy);
    bvec2 _2 = lessThan(vec2(0.5), _1.wx);
    target0 = vec4(temp0 * _1.xyz, _2.x && _2.y ? 1.0 : 0.0);
}
