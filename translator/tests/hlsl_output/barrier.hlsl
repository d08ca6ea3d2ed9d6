static const float _0[4] = {1.0f, 2.0f, 3.0f, 4.0f};

struct Patch {
    float sum : PATCH1;
    float edges[4] : SV_TessFactor;
    float inside[2] : SV_InsideTessFactor;
};

struct Input {
    float4 position : SV_Position;
};

struct Output {
    float height : TEXCOORD0;
};

static float height[2];
static float sum;
static int gl_InvocationID;
static float4 gl_Position[32];
static float gl_TessLevelOuter[4];
static float own[2];
static bool has_returned[2];

void invocation() {
    has_returned[gl_InvocationID] = false;
    own[gl_InvocationID] = gl_Position[gl_InvocationID * 2].z;
    height[gl_InvocationID] = own[gl_InvocationID];
}

void invocation_1() {
    if (has_returned[gl_InvocationID]) {
        return;
    }
    if (gl_InvocationID == 1) {
        sum = own[gl_InvocationID] + height[0];
        gl_TessLevelOuter = _0;
    }
}

Patch patch_constants(InputPatch<Input, 4> stage_input) {
    Patch stage_output;
    for (int i = 0; i < 4; i++) {
        gl_Position[i] = stage_input[i].position;
    }
    for (int i_1 = 0; i_1 < 2; i_1++) {
        gl_InvocationID = i_1;
        invocation();
    }
    for (int i_2 = 0; i_2 < 2; i_2++) {
        gl_InvocationID = i_2;
        invocation_1();
    }
    stage_output.sum = sum;
    float _1[4] = {gl_TessLevelOuter[0], gl_TessLevelOuter[1], gl_TessLevelOuter[2], gl_TessLevelOuter[3]};
    stage_output.edges = _1;
    stage_output.inside[0] = 0.0f;
    stage_output.inside[1] = 0.0f;
    return stage_output;
}

[domain("quad")]
[partitioning("fractional_odd")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(2)]
[patchconstantfunc("patch_constants")]
Output main(InputPatch<Input, 4> stage_input, uint point_index : SV_OutputControlPointID) {
    Output stage_output;
    for (int i = 0; i < 4; i++) {
        gl_Position[i] = stage_input[i].position;
    }
    for (int i_1 = 0; i_1 < 2; i_1++) {
        gl_InvocationID = i_1;
        invocation();
    }
    for (int i_2 = 0; i_2 < 2; i_2++) {
        gl_InvocationID = i_2;
        invocation_1();
    }
    stage_output.height = height[point_index];
    return stage_output;
}
