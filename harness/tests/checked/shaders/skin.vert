#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in uint bone;
layout(location = 0) out Varyings { mat2 frame; uint id; } next;
layout(binding = 0) uniform Bones { mat4 bones[2]; };

void main() {
    gl_Position = bones[bone] * position;
    next.frame = transpose(mat2(bones[0]));
    gl_PointSize = position.x - position.y;
    gl_ClipDistance[0] = -2.0 / abs(position.z);
    next.id = bone + gl_InstanceIndex;
}
