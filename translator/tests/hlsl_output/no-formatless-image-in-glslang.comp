#version 450
// options: --hlsl --shader-model 62 --hlsl-for glslang
// refused: a storage image without a format
layout(binding = 0) uniform writeonly image2D image;
void main() { imageStore(image, ivec2(0), vec4(1)); }
