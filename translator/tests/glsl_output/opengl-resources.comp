// options: --es --version 310
#version 430
layout(local_size_x = 2) in;
layout(binding = 0, offset = 4) uniform atomic_uint hits;
layout(binding = 2, rgba8) uniform image1D row;
layout(std430, binding = 0) buffer Totals { uint total; };

void main() {
    atomicAdd(total, atomicCounterDecrement(hits));
    memoryBarrierBuffer();
    barrier();
    imageStore(row, int(total), vec4(imageSize(row)));
}
