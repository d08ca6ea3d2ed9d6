// Runs edges.comp, and checks the runtime's small floats against the definition of rounding.
#define SHADERPROOF_DISPATCH
#include "shader.cpp"

#include <climits>
#include <cmath>
#include <cstdio>

static int failures = 0;

static void expect(bool holds, const char *what, long long which) {
    if (!holds) std::printf("%s %lld\n", what, which), failures++;
}

static void run_shader() {
    struct { int numbers[5]; float huge, nan; int rest[2]; } given{{INT_MIN, INT_MAX, 0, -1, 33}, 1e30f, NAN, {1, 2}};
    const int expected[] = {
        INT_MIN, INT_MAX, 1, INT_MIN, INT_MIN,
        0, INT_MIN, INT_MIN, 0, 0,
        0,
        INT_MIN, 2, INT_MIN / 2, 1,
        INT_MAX, INT_MIN, 0, 0, INT_MAX,
        1, 127,
        INT_MIN,
        INT_MIN, INT_MIN, -2, INT_MIN,
        0, -1,
        10, 0, 0,
        0, 0, 0, 2,
        INT_MAX, INT_MIN,
    };
    std::vector<int> results(sizeof expected / sizeof(int), 12345);
    const sp_descriptor descriptors[] = {{&given, sizeof given, nullptr}, {results.data(), sizeof expected, nullptr}};
    const sp_binding bindings[] = {{&descriptors[0], 1}, {&descriptors[1], 1}};
    expect(sp::dispatch(*shaderproof_get_interface(), bindings, 1), "dispatch", 0);
    for (size_t i = 0; i < results.size(); i++) expect(results[i] == expected[i], "result", (long long)i);
}

template <class F> static void check_float(const char *name, unsigned one, float largest, float least) {
    using sp::rounding;
    const auto value = [](unsigned bits) { return double(sp::bit_cast<F>(sp::raw<F>(bits))); };
    expect(value(one) == 1 && value(F::overflow - 1) == largest && value(1) == least && value(0) == 0, name, -1);
    for (unsigned bits = 0; bits + 1 < F::overflow; bits++) {
        const double low = value(bits), middle = (low + value(bits + 1)) / 2;
        expect(low < middle && F(low).bits == bits && F(-low).bits == (bits | F::sign), name, bits);
        expect(F(middle).bits == bits + bits % 2 && F(std::nextafter(middle, 0)).bits == bits, name, bits);
        expect(F(std::nextafter(middle, INFINITY)).bits == bits + 1, name, bits);
        expect(F(std::nextafter(value(bits + 1), 0), rounding::toward_zero).bits == bits, name, bits);
    }
    expect(!std::isfinite(F(2.0 * largest)) && std::isnan(F(NAN)) && F(1e-300).bits == 0, name, -2);
    expect(F(1e300, rounding::toward_zero) == largest && F(-INFINITY, rounding::saturating) == -largest, name, -3);
}

int main() {
    run_shader();
    check_float<sp::half>("half", 0x3c00, 65504.0f, 0x1p-24f);
    check_float<sp::bfloat16>("bfloat16", 0x3f80, 0x1.fep127f, 0x1p-133f);
    check_float<sp::float_e4m3>("e4m3", 0x38, 448.0f, 0x1p-9f);
    check_float<sp::float_e5m2>("e5m2", 0x3c, 57344.0f, 0x1p-16f);
    return failures != 0;
}
