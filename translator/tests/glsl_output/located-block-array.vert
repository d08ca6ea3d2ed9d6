// options: --version 330
#version 450
layout(location = 0) out Pair { float first, second; } pairs[2];
void main() { pairs[1].second = 1.0; }
