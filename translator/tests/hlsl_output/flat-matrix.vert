#version 450
// options: --hlsl --shader-model 68 --hlsl-flatten-matrix-vertex-input-semantics --flatten-ubo --force-temporary
layout(binding = 0) uniform View { mat4 view; };
layout(location = 1) in mat2x4 sides;
void main() { gl_Position = view * (sides[gl_VertexIndex] + 1.0); }
