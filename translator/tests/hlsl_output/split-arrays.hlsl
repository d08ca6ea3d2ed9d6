struct Output {
    float4 colour : SV_Target0;
};

cbuffer Tile : register(b2) {
    float4 tiles_1_tint : packoffset(c0);
    int tiles_1_map : packoffset(c1);
};
cbuffer Tile_1 : register(b1) {
    float4 tiles_0_tint : packoffset(c0);
    int tiles_0_map : packoffset(c1);
};
Texture2D<float4> maps_0 : register(t3);
Texture2D<float4> maps_1 : register(t4);
SamplerState _maps_0_sampler : register(s3);
SamplerState _maps_1_sampler : register(s4);

static float4 colour;

Output main() {
    float4 _0;
    Output stage_output;
    switch (tiles_0_map) {
        case 0: {
            _0 = maps_0.Load(int3((int2)0, 0));
            break;
        }
        default: {
            _0 = maps_1.Load(int3((int2)0, 0));
            break;
        }
    }
    colour = tiles_1_tint * _0;
    stage_output.colour = colour;
    return stage_output;
}
