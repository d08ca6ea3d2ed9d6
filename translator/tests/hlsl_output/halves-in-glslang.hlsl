RWByteAddressBuffer Data : register(u0);

[numthreads(1, 1, 1)]
void main() {
    float2 _0 = asfloat(Data.Load2(0u));
    float2 _1 = asfloat(Data.Load2(8u));
    float2 _2 = float2(f16tof32(f32tof16(_0.x)), f16tof32(f32tof16(_0.y))) * float2(f16tof32(f32tof16(_1.x)), f16tof32(f32tof16(_1.y)));
    uint2 _3 = asuint(float2(f16tof32(f32tof16(_2.x)), f16tof32(f32tof16(_2.y))));
    Data.Store2(0u, _3);
}
