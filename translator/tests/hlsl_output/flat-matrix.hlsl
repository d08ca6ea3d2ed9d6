struct Output {
    float4 position : SV_Position;
};

struct Input {
    float4 sides : TEXCOORD1;
    float4 sides_1 : TEXCOORD2;
};

uniform float4 View[4];

static float2x4 sides;
static float4 gl_Position;
static int gl_VertexIndex;

Output main(Input stage_input, uint vertex : SV_VertexID, int base_vertex : SV_StartVertexLocation) {
    Output stage_output;
    float2x4 _0 = float2x4(stage_input.sides, stage_input.sides_1);
    sides = _0;
    uint _1 = uint(base_vertex);
    uint _2 = vertex + _1;
    int _3 = int(_2);
    gl_VertexIndex = _3;
    float4x4 _4 = float4x4(View[0], View[1], View[2], View[3]);
    float4 _5 = sides[gl_VertexIndex] + 1.0f;
    float4 _6 = mul(_5, _4);
    gl_Position = _6;
    stage_output.position = gl_Position;
    return stage_output;
}
