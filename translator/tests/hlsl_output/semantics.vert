#version 450
// options: --hlsl --shader-model 51 --set-hlsl-vertex-input-semantic 0 POSITION --set-hlsl-named-vertex-input-semantic bones BLENDWEIGHT2
// options: --hlsl-support-nonzero-basevertex-baseinstance --hlsl-basevertex-baseinstance-binding 3 1
// options: --rename-entry-point main shade vert --flip-vert-y --fixup-clipspace
// glslang: -e
// glslang: shade
layout(location = 0) in vec4 position;
layout(location = 1) in mat2 turn;
layout(location = 3) in float bones[2];
layout(location = 0) flat out int instance;
invariant gl_Position;
void main() {
    gl_Position = vec4(turn * position.xy, bones[1], float(gl_VertexIndex));
    gl_ClipDistance[4] = bones[0];
    instance = gl_InstanceIndex;
}
