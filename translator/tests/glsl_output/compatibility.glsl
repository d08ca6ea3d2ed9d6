#version 150 compatibility

struct Light {
    vec3 direction;
    float sample_1;
};

uniform Light light;
uniform float distance_1 = 2.0;
in float weight;
out float shade;
out vec4 gl_TexCoord[2];

void main() {
    gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
    gl_TexCoord[1] = gl_MultiTexCoord0;
    shade = dot(light.direction, gl_Normal) * light.sample_1 * distance_1 * weight * gl_DepthRange.far;
}
