#ifndef SPIRV_CROSS_CONSTANT_ID_3
#define SPIRV_CROSS_CONSTANT_ID_3 1u
#endif
static const uint _0 = SPIRV_CROSS_CONSTANT_ID_3;

cbuffer Scale {
    float scale : packoffset(c0);
};
Texture1D<float> row : register(t2);
RWByteAddressBuffer Source : register(u1);
RWByteAddressBuffer Result : register(u3);
cbuffer SPIRV_Cross_NumWorkgroups {
    uint3 SPIRV_Cross_NumWorkgroups_1_count : packoffset(c0);
};

static uint3 gl_NumWorkGroups;

[numthreads(_0, 1, 1)]
void main() {
    gl_NumWorkGroups = SPIRV_Cross_NumWorkgroups_1_count;
    uint3 _1 = gl_NumWorkGroups;
    Result.Store3(0u, _1);
    Result.Store(12u, asuint(scale * asfloat(Source.Load(4u)) + float4(row[2u], 0.0f, 0.0f, 1.0f).x));
}
