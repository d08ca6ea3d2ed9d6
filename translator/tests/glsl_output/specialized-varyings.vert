// options: --version 330
#version 450
layout(constant_id = 0) const int count = 2;
layout(location = 0) out Block { vec4 list[count + 1]; vec4 after; } block;
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[count]; };

void main() {
    block.list[2] = block.after = gl_Position = vec4(1.0);
    gl_ClipDistance[1] = 1.0;
}
