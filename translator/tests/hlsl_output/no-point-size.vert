#version 450
// options: --hlsl --shader-model 50
// refused: a point size other than 1
void main() { gl_PointSize = 2.0; }
