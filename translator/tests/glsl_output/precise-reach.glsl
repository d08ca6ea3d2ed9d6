#version 450

invariant gl_Position;
in vec4 v;
out float late;
out float loose;
out float through;
out float declared;
out Block {
    float member;
};

float plain(float x) {
    return x * 2.0 + 2.5;
}

float exact(float x) {
    precise float _0 = x * 3.0;
    precise float _1 = _0 + 3.5;
    return _1;
}

void fill(float x, inout float result) {
    precise float _2 = x * 4.0;
    precise float _3 = _2 + 4.5;
    result = _3;
}

void main() {
    float _4;
    gl_Position = v * 5.0 + vec4(5.5);
    precise float _5 = v.x * 6.0;
    float sum = _5;
    for (int i = 0; float(i) * 7.0 < v.y; i++) {
        precise float _6 = sum + 6.5;
        sum = _6;
    }
    late = sum;
    precise float _7 = v.y * 8.0;
    declared = plain(_7);
    precise float _8 = v.z * 9.0;
    member = _8;
    loose = exact(v.w * 10.0);
    fill(v.x, _4);
    through = _4;
}
