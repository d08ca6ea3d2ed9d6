// options: --version 430 --force-temporary --no-cfg-analysis
#version 450
layout(local_size_x_id = 2) in;
layout(binding = 0) buffer Data { float numbers[]; };

void main() {
    for (int i = 0; i < 4; i++) {
        float doubled = numbers[i] * 2.0 + 1.0;
        numbers[i] = doubled;
    }
}
