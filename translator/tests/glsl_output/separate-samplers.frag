// options: --version 330
#version 450
layout(location = 0) in vec3 uv;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 0) uniform texture2D maps[2];
layout(set = 0, binding = 1) uniform sampler linear;
layout(set = 0, binding = 2) uniform samplerShadow comparing;
layout(set = 0, binding = 3) uniform sampler2D first[2];
layout(set = 1, binding = 4) uniform sampler2D second;
layout(constant_id = 7) const float gain = 1.5;

vec4 look(texture2D map, sampler how) { return texture(sampler2D(map, how), uv.xy); }

void main() {
    colour = look(maps[1], linear) * texture(sampler2DShadow(maps[0], comparing), uv) * gain;
    colour += texture(first[1], uv.xy) + texture(second, uv.xy);
}
