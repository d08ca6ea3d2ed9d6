struct Output {
    nointerpolation int instance : TEXCOORD0;
    precise float4 position : SV_Position;
    float4 clip_distances : SV_ClipDistance0;
    float clip_distances_1 : SV_ClipDistance1;
};

struct Input {
    float4 position : POSITION;
    float2 turn : TEXCOORD1_0;
    float2 turn_1 : TEXCOORD1_1;
    float bones : BLENDWEIGHT2;
    float bones_1 : BLENDWEIGHT3;
};

cbuffer SPIRV_Cross_VertexInfo : register(b3, space1) {
    int SPIRV_Cross_BaseVertex : packoffset(c0);
    int SPIRV_Cross_BaseInstance : packoffset(c0.y);
    int SPIRV_Cross_DrawIndex : packoffset(c0.z);
};

static float4 position;
static float2x2 turn;
static float bones[2];
static int instance;
static float4 gl_Position;
static int gl_VertexIndex;
static float gl_ClipDistance[5];
static int gl_InstanceIndex;

Output shade(Input stage_input, uint vertex : SV_VertexID, uint instance_1 : SV_InstanceID) {
    Output stage_output;
    position = stage_input.position;
    turn = float2x2(stage_input.turn, stage_input.turn_1);
    float _0[2] = {stage_input.bones, stage_input.bones_1};
    bones = _0;
    gl_VertexIndex = int(vertex + uint(SPIRV_Cross_BaseVertex));
    gl_InstanceIndex = int(instance_1 + uint(SPIRV_Cross_BaseInstance));
    gl_Position = float4(mul(position.xy, turn), bones[1], float(gl_VertexIndex));
    gl_ClipDistance[4] = bones[0];
    instance = gl_InstanceIndex;
    gl_Position = float4(gl_Position.x, -gl_Position.y, (gl_Position.z + gl_Position.w) * 0.5f, gl_Position.w);
    stage_output.instance = instance;
    stage_output.position = gl_Position;
    stage_output.clip_distances = float4(gl_ClipDistance[0], gl_ClipDistance[1], gl_ClipDistance[2], gl_ClipDistance[3]);
    stage_output.clip_distances_1 = gl_ClipDistance[4];
    return stage_output;
}
