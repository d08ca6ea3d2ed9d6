#version 450
// options: --hlsl --shader-model 62 --hlsl-for glslang
// refused: a written stencil reference
#extension GL_ARB_shader_stencil_export : require
void main() { gl_FragStencilRefARB = 1; }
