#version 450
// options: --hlsl
// refused: the z and w of a fragment
layout(location = 0) out vec4 colour;
void main() { colour = gl_FragCoord.xyzz; }
