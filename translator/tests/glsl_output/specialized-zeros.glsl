#version 450
layout(local_size_x = 1, local_size_y = 1, local_size_z = 1) in;
layout(constant_id = 0) const int count = 2;

layout(set = 0, binding = 0, std430) buffer Data {
    int number;
} _0;
int kept[count];

void main() {
    int own[count];
    for (int i = 0; i < count; i++) {
        kept[i] = 0;
    }
    for (int i_1 = 0; i_1 < count; i_1++) {
        own[i_1] = 0;
    }
    _0.number = kept[_0.number] + own[_0.number];
}
