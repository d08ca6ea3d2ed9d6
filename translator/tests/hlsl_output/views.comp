#version 450
// options: --hlsl --shader-model 50 --hlsl-force-storage-buffer-as-uav --hlsl-nonwritable-uav-texture-as-srv --hlsl-auto-binding cbv
layout(local_size_x_id = 3) in;
layout(binding = 0) uniform Scale { float scale; };
layout(set = 2, binding = 1) readonly buffer Source { float source[]; };
layout(binding = 2, r32f) readonly uniform image1D row;
layout(binding = 3) buffer Result { uvec3 groups; float sum; };
void main() {
    groups = gl_NumWorkGroups;
    sum = scale * source[1] + imageLoad(row, 2).x;
}
