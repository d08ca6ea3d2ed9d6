struct Output {
    float4 position : SV_Position;
};

struct Output_1 {
    float total : TEXCOORD0;
};

struct Input {
    float heat : TEXCOORD0;
    float4 position : SV_Position;
};

static float heat[2];
static float total;
static float4 gl_Position;
static int gl_InvocationID;
static float4 gl_Position_1[2];

Output gather_vertex() {
    Output stage_output;
    stage_output.position = gl_Position;
    return stage_output;
}

Output_1 gather_vertex_1() {
    Output_1 stage_output;
    stage_output.total = total;
    return stage_output;
}

void finish(inout PointStream<Output> stream, inout PointStream<Output_1> stream_1) {
    total = heat[0] + heat[1];
    stream_1.Append(gather_vertex_1());
}

[maxvertexcount(2)]
[instance(2)]
void main(line Input stage_input[2], uint instance : SV_GSInstanceID, inout PointStream<Output> stream, inout PointStream<Output_1> stream_1) {
    for (int i = 0; i < 2; i++) {
        heat[i] = stage_input[i].heat;
        gl_Position_1[i] = stage_input[i].position;
    }
    gl_InvocationID = int(instance);
    gl_Position = gl_Position_1[gl_InvocationID];
    stream.Append(gather_vertex());
    finish(stream, stream_1);
}
