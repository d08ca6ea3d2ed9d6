struct Tile {
    float4 tint;
};

struct Output {
    float4 colour : SV_Target0;
};

struct Input {
    centroid float2 uv : TEXCOORD0;
    float4 position : SV_Position;
};

cbuffer Camera : register(b0, space1) {
    row_major float4x4 camera_view : packoffset(c0);
    column_major float2x3 camera_skew : packoffset(c4);
    float3 camera_eye : packoffset(c7);
    float camera_near : packoffset(c7.w);
    float camera_weights[2] : packoffset(c8);
};
ConstantBuffer<Tile> tiles[2] : register(b2);
cbuffer Push : register(b0) {
    int push_layer : packoffset(c1.y);
};
Texture2DArray<float4> albedo : register(t4);
Texture2D<float4> depth : register(t5);
SamplerState plain : register(s6);
RWTexture2D<unorm float2> history : register(u7);
cbuffer Lamps : register(b1) {
    uint4 cells[2] : packoffset(c0);
};
ByteAddressBuffer palette : register(t8);
globallycoherent RWByteAddressBuffer counts : register(u9);
SamplerState _albedo_sampler : register(s4);
SamplerComparisonState _plain_sampler : register(s0);

static float2 uv;
static float4 colour;
static float4 gl_FragCoord;

Output main(Input stage_input) {
    Output stage_output;
    uint size;
    uint old;
    uv = stage_input.uv;
    gl_FragCoord = float4(stage_input.position.xy, stage_input.position.z, 1.0f / stage_input.position.w);
    colour = mul(albedo.Sample(_albedo_sampler, float3(uv, float(push_layer))), camera_view) * tiles[1].tint;
    float3 _0 = colour.xyz + mul(uv, camera_skew) * asfloat(cells[1].xyz) * camera_weights[push_layer] * gl_FragCoord.w;
    colour.x = _0.x;
    colour.y = _0.y;
    colour.z = _0.z;
    float3 _1 = float3(uv, camera_near);
    colour += depth.Sample(plain, uv) * depth.SampleCmp(_plain_sampler, _1.xy, _1.z);
    palette.GetDimensions(size);
    history[uint2(int2(gl_FragCoord.xy))] = asfloat(palette.Load4(uint(int(size / 16u) - 1) * 16u)).xy;
    counts.InterlockedAdd(4u, 1u, old);
    stage_output.colour = colour;
    return stage_output;
}
