#version 450
layout(vertices = 3) out;
layout(location = 0) in mat2 turn[];
layout(location = 0) out Corner { vec2 uv; } corners[];
layout(location = 1) patch out float size;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    corners[gl_InvocationID].uv = turn[gl_InvocationID][1];
    barrier();
    precise float level = fma(corners[0].uv.x, 2.0, 1.0);
    size = gl_TessLevelInner[0] = level;
}
