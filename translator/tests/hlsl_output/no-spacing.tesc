#version 450
// options: --hlsl --shader-model 50 --hlsl-patch-size 3
// refused: --hlsl-tessellator
layout(vertices = 3) out;
void main() {}
