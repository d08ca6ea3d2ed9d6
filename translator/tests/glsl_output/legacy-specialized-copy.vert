// options: --es --version 100
#version 450
layout(constant_id = 0) const int count = 2;
layout(constant_id = 1) const float scale = 0.5;
layout(location = 0) in vec4 position;

float last(float list[count]) {
    list[count - 1] *= scale;
    return list[count - 1];
}

void main() {
    float list[count];
    list[0] = position.x;
    list[1] = position.y;
    gl_Position = vec4(last(list));
}
