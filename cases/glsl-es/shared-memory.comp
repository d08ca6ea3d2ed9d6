// A compute shader with shared memory, a runtime array and an image.
//
// [config]
// expect_result: pass
// glsl_version: 3.10 es
// check_link: true
// [end config]

#version 310 es
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { uint total; uint cells[]; };
layout(r32ui, binding = 1) writeonly uniform highp uimage2D picture;
shared uint partial[gl_WorkGroupSize.x];
void main() {
    partial[gl_LocalInvocationIndex] = cells[gl_GlobalInvocationID.x % uint(cells.length())];
    barrier();
    imageStore(picture, ivec2(gl_GlobalInvocationID), uvec4(atomicAdd(total, partial[7u - gl_LocalInvocationIndex])));
}
