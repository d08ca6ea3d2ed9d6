RWByteAddressBuffer Data : register(u0);

[numthreads(1, 1, 1)]
void main() {
    float4 own = (float4)0.0f;
    for (int i = 0; i < int(Data.Load(0u)); i++) {
        if (i == 1) {
            continue;
        } else {
            float _0 = (asuint(asfloat(Data.Load(16u))) & 2147483647u) > 2139095040u ? 0.0f : 1.0f;
            if (i == 0) {
                own.x = _0;
            }
            if (i == 1) {
                own.y = _0;
            }
            if (i == 2) {
                own.z = _0;
            }
            if (i == 3) {
                own.w = _0;
            }
        }
    }
    uint4 _1 = asuint(own);
    Data.Store4(16u, _1);
}
