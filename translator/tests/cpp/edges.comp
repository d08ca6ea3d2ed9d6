#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Each line would be undefined in plain C++. edges.cpp gives the operands, and checks the results.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Given { int least, most, zero, minus_one, far; float huge, nan; int rest[]; };
layout(binding = 1) buffer Results { int results[]; };
int count = 0;

void put(int value) { results[count++] = value; }

int unfinished(int x) { if (x > 0) return 1; }

void main() {
    put(most + 1); put(least - 1); put(most * most); put(-least); put(abs(least));
    put(most / zero); put(least / minus_one); put(least / -1); put(most % zero); put(least % minus_one);
    put(int(uint(most) / uint(zero)));
    put(minus_one << 31); put(1 << far); put(least >> far); put(int(uint(least) >> minus_one));
    put(int(huge)); put(int(-huge)); put(int(nan)); put(int(uint(-huge))); put(int(int64_t(huge) >> 32));
    put(int(uint16_t(minus_one) * uint16_t(minus_one))); put(int(int8_t(most) + int8_t(-128)));
    put(int((int64_t(least) << 32) / int64_t(minus_one) >> 32));
    ivec2 pair = ivec2(most, least);
    put((pair + 1).x); put((pair / ivec2(zero, minus_one)).y); put((pair << far).x); put(pair[far]);
    put(bitfieldExtract(minus_one, far, far)); put(bitfieldInsert(zero, minus_one, zero, 32));
    int table[3] = int[](7, 8, 9), unset;
    table[minus_one] += 1;
    put(table[far]); put(unset); put(unfinished(zero));
    rest[far] = 5;
    put(rest[far]); put(rest[least]); put(atomicAdd(rest[most], 1)); put(rest.length());
    put(atomicAdd(most, 1)); put(most);
}
