#version 450
// options: --hlsl --shader-model 50 --set-hlsl-vertex-input-semantic 0 A;}
// refused: is not an identifier
layout(location = 0) in vec4 position;
void main() { gl_Position = position; }
