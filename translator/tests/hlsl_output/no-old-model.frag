#version 450
// options: --hlsl --shader-model 20
// refused: the Shader Models are 30
layout(location = 0) out vec4 colour;
void main() {}
