#version 310 es
layout(local_size_x = 2, local_size_y = 1, local_size_z = 1) in;

layout(binding = 0, offset = 4) uniform atomic_uint hits;
layout(binding = 2, rgba8) writeonly uniform highp image2D row;
layout(binding = 0, std430) buffer Totals {
    uint total;
};

void main() {
    atomicAdd(total, atomicCounterDecrement(hits) + 1u - 1u);
    memoryBarrierBuffer();
    barrier();
    imageStore(row, ivec2(int(total), 0), vec4(float(imageSize(row).x)));
}
