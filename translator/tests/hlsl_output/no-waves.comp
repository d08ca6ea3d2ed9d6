#version 450
// options: --hlsl --shader-model 51
// refused: SubgroupElect
#extension GL_KHR_shader_subgroup_basic : require
layout(binding = 0) buffer Data { int first; };
void main() { if (subgroupElect()) first = 1; }
