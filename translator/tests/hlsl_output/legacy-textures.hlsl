struct Output {
    float4 colour : COLOR0;
};

struct Input {
    float3 ray : TEXCOORD0;
    float2 position : VPOS;
};

sampler2D albedo : register(s1);
samplerCUBE sky : register(s2);

static float3 ray;
static float2 colour;
static float2 gl_PointCoord;
static float4 gl_FragCoord;
static bool gl_FrontFacing;

Output main(Input stage_input, float face : VFACE) {
    Output stage_output;
    ray = stage_input.ray;
    gl_FragCoord = float4(stage_input.position + 0.5f, 0.0f, 0.0f);
    gl_PointCoord = (float2)0.5f;
    gl_FrontFacing = face > 0.0f;
    float4 sum = tex2D(albedo, gl_PointCoord) + tex2Dlod(albedo, float4(float3(gl_FragCoord.xy, 0.0f), 1.0f)) + texCUBE(sky, ray);
    colour = gl_FrontFacing ? sum.xy : sum.zw;
    stage_output.colour = float4(colour, 0.0f, 0.0f);
    return stage_output;
}
