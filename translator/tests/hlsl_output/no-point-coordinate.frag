#version 450
// options: --hlsl --shader-model 50
// refused: PointCoord
layout(location = 0) out vec4 colour;
void main() { colour = gl_PointCoord.xyxy; }
