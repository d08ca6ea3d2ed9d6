#version 450
// options: --hlsl --shader-model 50
// unchecked: glslang takes one stream.
layout(lines, invocations = 2) in;
layout(points, max_vertices = 2) out;
layout(location = 0) in float heat[];
layout(location = 0, stream = 1) out float total;
void finish() { total = heat[0] + heat[1]; EmitStreamVertex(1); }
void main() {
    gl_Position = gl_in[gl_InvocationID].gl_Position;
    EmitStreamVertex(0);
    finish();
}
