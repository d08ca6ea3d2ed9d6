#version 300 es
precision highp float;
precision highp int;

out vec4 colours[2];
vec4 _0[2];

void main() {
    for (int i = 0; i < 2; i++) {
        _0[i] = vec4(float(i));
    }
    colours[0] = _0[0];
    colours[1] = _0[1];
}
