// options: --es --version 300
#version 330
out vec4 colours[2];

void main() {
    for (int i = 0; i < 2; i++) colours[i] = vec4(i);
}
