#version 450
#extension GL_EXT_null_initializer : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int count = 2;
const int twice = count * 2;
const ivec2 pair = ivec2(twice, 1);
struct Item { bool flags[3]; mat2x3 turn; bvec2 mask; };
layout(std430, binding = 0, row_major) buffer Data { float sized[twice]; Item item; Item items[]; } data[2];
layout(binding = 1) uniform Settings { layout(offset = 16) vec4 scale; bool on; };
layout(binding = 2, r32ui) uniform uimage2D counts[2];
layout(binding = 3, rgba8ui) uniform uimage2D bytes;
shared uint total[gl_WorkGroupSize.x] = {};
const vec2 corners[] = { { 0, 1 }, vec2(2), };
float open[];
vec4 start = scale * 2.0;
uvec4 read(uimage2D picture) { return imageLoad(picture, ivec2(0)); }
float swap(inout vec2 v, out double old, const int i) { old = v[i]; v = v.yx; return v.x; }
int pick(int i) { if (i > 0) return 1; else return pair.x; }
void main() {
  int i = int(gl_LocalInvocationIndex);
  Item copy = data[0].items[i];
  double old;
  open[3] = swap(start.zw, old, i++) + corners[i].y;
  [[unroll]] for (uint k = 0u; k < 2u && on; ++k) {
    float inner;
    switch (i) { case 0: inner = 1.0; case 1: continue; default: break; }
    do { start.wzy[i] *= inner; } while (bool(i--) || copy == data[1].item);
  }
  while (bool more = i < data[1].items.length()) i += more ? pick(i) : 0;
  data[1].item = on ? copy : data[0].item;
  data[0].item.mask.yx = not(copy.mask);
  data[0].item.turn += mat2x3(mat4(start, start.xy, mat2(1.0)[0], scale, 1, 2u, true, old)) / 2;
  atomicAdd(total[0], read(counts[1]).x + read(bytes).y + imageAtomicAdd(counts[0], pair, 1u));
}
