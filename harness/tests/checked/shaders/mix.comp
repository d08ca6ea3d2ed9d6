#version 450
layout(local_size_x = 2) in;
layout(constant_id = 3) const float gain = 1.5;
struct Item { vec3 direction; int kind; };
layout(binding = 0) uniform Frame { layout(row_major) mat3 turn; int total; };
layout(binding = 1) readonly buffer Items { Item items[]; };
layout(binding = 2) buffer Results { uint count; Item results[]; };

void main() {
    uint index = gl_GlobalInvocationID.x + 6 * gl_WorkGroupID.y + 12 * gl_WorkGroupID.z;
    Item item = items[index];
    int kind = total / 3;
    switch (item.kind) {
    case 41:
        kind += 2;
    case 17:
        kind += 5;
        break;
    }
    results[index] = Item(gain * normalize(turn * item.direction), kind);
    atomicAdd(count, 1u);
}
