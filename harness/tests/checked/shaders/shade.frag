#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) flat in float weight;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out ivec2 pixel;
uniform samplerCube sky;
layout(binding = 0) uniform sampler2DArray layers;
layout(push_constant) uniform Material { float layer; };

void main() {
    color = texture(sky, normal) * weight + texture(layers, vec3(uv, layer));
    pixel = ivec2(gl_FragCoord.xy);
    gl_FragDepth = 0.5 + 0.25 * sin(uv.x);
    if (uv.y > 0.75) discard;
}
