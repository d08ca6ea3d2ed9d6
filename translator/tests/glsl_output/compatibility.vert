// options: --version 150
#version 120
struct Light { vec3 direction; float sample; };
uniform Light light;
uniform float distance = 2.0;
attribute float weight;
varying float shade;

void main() {
    gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
    gl_TexCoord[1] = gl_MultiTexCoord0;
    shade = dot(light.direction, gl_Normal) * light.sample * distance * weight * gl_DepthRange.far;
}
