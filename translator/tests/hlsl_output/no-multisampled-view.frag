#version 450
// options: --hlsl --shader-model 62
// refused: multisampled storage images
layout(binding = 0, rgba8) uniform image2DMS image;
layout(location = 0) out int count;
void main() { count = imageSamples(image); }
