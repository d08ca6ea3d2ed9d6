#version 450
struct Light { vec3 direction; float power; };
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1, row_major) uniform Scene { mat4x3 tint; Light lights[4]; int taps; };
layout(constant_id = 3) const float cutoff = 0.5;
layout(location = 0) in vec2 uv;
layout(location = 1) centroid in vec3 normal;
layout(location = 0) out vec3 colour;

vec4 blur(vec2 centre) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < taps; i++) sum += texture(albedo, centre + vec2(i) * 0.125);
    return sum / float(taps);
}

void main() {
    vec4 surface = blur(uv);
    if (surface.a < cutoff) discard;
    for (uint i = 0u; i < 4u; i++) {
        Light light = lights[i];
        surface.rgb *= light.power * max(dot(light.direction, normal), 0.0);
    }
    colour = tint * surface;
    gl_FragDepth = gl_FragCoord.z;
}
