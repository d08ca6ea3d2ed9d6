#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int count = 3;
struct Item { vec3 position; uint flags; mat2 turn; float weights[2]; };
layout(binding = 0, std140, row_major) uniform Settings { mat3x2 project; Item first; } settings;
layout(binding = 1, std430) buffer Items { uint total; int16_t narrow; double wide; Item items[]; };
layout(binding = 2, r32ui) uniform uimage2D counts;
layout(push_constant) uniform Push { ivec2 shift; } push;
shared float partial[count * 2];

float weigh(inout Item item, out int exponent) {
    item.weights[item.flags & 1u] = frexp(item.position.x, exponent);
    return determinant(inverse(item.turn));
}

void main() {
    Item item = settings.first;
    for (int i = 0; i < items.length(); i++) {
        int exponent;
        switch (i % count) {
        case 0: item = items[i];
        case 1: partial[i] = weigh(item, exponent); break;
        default: if (item.flags > 9u) continue;
        }
        uint carry;
        item.flags = uaddCarry(item.flags, bitfieldExtract(total, exponent, 3), carry) + subgroupAdd(carry);
    }
    barrier();
    do {
        item.position.zx += settings.project * item.position * partial[1];
    } while (atomicCompSwap(total, 1u, item.flags) != 0u);
    narrow += int16_t(imageAtomicMax(counts, push.shift, packHalf2x16(item.position.xy)));
    wide = sqrt(wide);
    items[gl_GlobalInvocationID.x] = item;
}
