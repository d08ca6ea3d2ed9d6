#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in mat3 bones;
layout(location = 0) out vec3 normals[2];
layout(binding = 0) uniform Camera { mat4 view; bool flips; float planes[2]; };
invariant gl_Position;

void main() {
    gl_Position = view * position;
    normals[gl_VertexIndex & 1] = flips ? -bones[gl_InstanceIndex] : normalize(position.xyz * transpose(bones));
    gl_ClipDistance[0] = planes[1];
}
