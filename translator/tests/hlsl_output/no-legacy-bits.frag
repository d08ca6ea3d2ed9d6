#version 450
// options: --hlsl
// refused: Shader Model 3.0 cannot express the operation BitwiseAnd
layout(location = 0) out vec4 colour;
layout(location = 0) in float x;
void main() { colour = vec4(int(x) & 5); }
