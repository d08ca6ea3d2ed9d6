#version 450
// options: --hlsl --shader-model 50
layout(binding = 0) buffer Data { int count; vec4 sums; };
void main() {
    vec4 own = vec4(0.0);
    for (int i = 0; i < count; i++) {
        switch (i) {
            case 1: continue;
            default: own[i] = isnan(sums.x) ? 0.0 : 1.0;
        }
    }
    sums = own;
}
