#version 450
// options: --hlsl --shader-model 50 --hlsl-patch-size 4 --hlsl-tessellator quads,fractional_odd_spacing,cw
layout(vertices = 2) out;
layout(location = 0) out float height[];
layout(location = 1) patch out float sum;
void main() {
    float own = gl_in[gl_InvocationID * 2].gl_Position.z;
    height[gl_InvocationID] = own;
    barrier();
    if (gl_InvocationID == 1) {
        sum = own + height[0];
        gl_TessLevelOuter = float[4](1.0, 2.0, 3.0, 4.0);
    }
}
