// Compile with -std=macos-metal1.2
#include <metal_stdlib>

using namespace metal;

template <typename T, size_t N>
struct Array {
    T elements[N];
};

constant Array<int, 2> _1 = {{3, 5}};

constant int limit_given [[function_constant(7)]];
constant int limit = is_function_constant_defined(limit_given) ? limit_given : 4;

static void add(int amount, thread int& total, threadgroup int (&tile)[8], uint index) {
    int _0 = int(uint(total) + uint(amount));
    total = _0;
    tile[index] = _0;
}

kernel void main0(uint index [[thread_index_in_threadgroup]]) {
    int total;
    threadgroup int tile[8];
    total = 0;
    Array<int, 2> table = _1;
    for (int i = 0; i < limit; i++) {
        add(table.elements[i], total, tile, index);
    }
}
