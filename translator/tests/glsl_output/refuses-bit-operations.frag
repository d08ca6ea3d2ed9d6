// options: --es --version 100
// refused: GLSL ES 1.00 cannot express bit operations and unsigned division
#version 330
uniform int mask;
out vec4 colour;

void main() {
    colour = vec4(mask & 3);
}
