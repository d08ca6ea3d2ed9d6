/* What translated shaders are built on. Every operation here is defined for all operands: integers wrap, shift counts
   are masked, conversions saturate, indices are clamped, and a buffer reads as zero past its end. */
#if defined(__cplusplus) && !defined(SHADERPROOF_RUNTIME_H)
#define SHADERPROOF_RUNTIME_H

/* <cmath> alone takes longer to compile than most shaders, so it is left out where the compiler has built-ins. */
#if defined(__GNUC__) && !defined(SHADERPROOF_PORTABLE)
#define SP_BUILT_INS
#define SP_COPY __builtin_memcpy
#define SP_MATH(name, ...) (sizeof(T) == 8 ? T(__builtin_##name(__VA_ARGS__)) : T(__builtin_##name##f(__VA_ARGS__)))
#else
#include <atomic>
#include <cmath>
#include <cstring>
#define SP_COPY std::memcpy
#define SP_MATH(name, ...) T(std::name(__VA_ARGS__))
#endif

namespace sp {

using i8 = int8_t;
using u8 = uint8_t;
using i16 = int16_t;
using u16 = uint16_t;
using uint = unsigned;
using i64 = long long;
using u64 = unsigned long long;

static_assert(sizeof(int) == 4 && sizeof(i64) == 8 && int(~0u) == -1 && (-2 >> 1) == -1, "two's complement integers");
static_assert(sizeof(float) == 4 && sizeof(double) == 8, "IEEE 754 floats");

template <class To, class From> To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "one size");
    To to;
    SP_COPY(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

/* ---- Scalars ---- */

enum class rounding { nearest, toward_zero, saturating };

/* A float of 16 or 8 bits, which computes as a `float`. One with 4 bits of exponent has no infinity. */
template <class Bits, int Exponent> struct small_float {
    static constexpr int width = 8 * sizeof(Bits), fraction = width - 1 - Exponent, bias = (1 << (Exponent - 1)) - 1;
    static constexpr uint sign = 1u << (width - 1), nan = sign - 1;
    static constexpr uint overflow = Exponent == 4 ? nan : nan >> fraction << fraction;
    Bits bits;

    small_float() = default;
    explicit small_float(double x, rounding mode = rounding::nearest) {
        const u64 all = bit_cast<u64>(x), magnitude = all << 1 >> 1, infinity = 0x7ffull << 52;
        const int exponent = int(magnitude >> 52) - 1023 + bias;
        const int lost = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
        u64 kept = 0;
        if (lost < 54) {
            u64 digits = (magnitude & ((1ull << 52) - 1)) | 1ull << 52;
            if (mode != rounding::toward_zero) digits += (1ull << (lost - 1)) - 1 + (digits >> lost & 1);
            kept = (digits >> lost) + (u64(exponent < 1 ? 0 : exponent - 1) << fraction);
        }
        const bool stays_finite = mode == rounding::saturating || (mode != rounding::nearest && magnitude < infinity);
        if (kept >= overflow) kept = overflow - stays_finite;
        bits = Bits((magnitude > infinity ? nan : kept) | (all >> 63 ? sign : 0));
    }
    operator float() const {
        const uint magnitude = bits & nan, exponent = magnitude >> fraction;
        const uint digits = (magnitude & ((1u << fraction) - 1)) | (exponent ? 1u << fraction : 0);
        const double unit = bit_cast<double>(u64(1023 + int(exponent ? exponent : 1) - bias - fraction) << 52);
        const uint special = magnitude == nan || magnitude > overflow ? 0x7fc00000u : 0x7f800000u;
        const float x = magnitude >= overflow ? bit_cast<float>(special) : float(digits * unit);
        return bits & sign ? -x : x;
    }
};

using half = small_float<u16, 5>;
using bfloat16 = small_float<u16, 8>;
using float_e4m3 = small_float<u8, 4>;
using float_e5m2 = small_float<u8, 5>;

/* `wide` is what a scalar computes as, and `raw` holds its bits. */
template <class T> struct traits;
#define SP_TRAITS(T, Wide, Raw, Code) \
    template <> struct traits<T> { using wide = Wide; using raw = Raw; static constexpr uint code = Code; };
SP_TRAITS(bool, uint, u8, SP_BOOL) SP_TRAITS(i8, uint, u8, SP_I8) SP_TRAITS(u8, uint, u8, SP_U8)
SP_TRAITS(i16, uint, u16, SP_I16) SP_TRAITS(u16, uint, u16, SP_U16) SP_TRAITS(int, uint, uint, SP_I32)
SP_TRAITS(uint, uint, uint, SP_U32) SP_TRAITS(i64, u64, u64, SP_I64) SP_TRAITS(u64, u64, u64, SP_U64)
SP_TRAITS(half, float, u16, SP_F16) SP_TRAITS(float, float, uint, SP_F32) SP_TRAITS(double, double, u64, SP_F64)
SP_TRAITS(bfloat16, float, u16, SP_F16) SP_TRAITS(float_e4m3, float, u8, SP_F16) SP_TRAITS(float_e5m2, float, u8, SP_F16)

template <class T> using wide = typename traits<T>::wide;
template <class T> using raw = typename traits<T>::raw;
template <class T> constexpr bool is_float = traits<T>::code >= SP_F16;
template <class T> constexpr bool is_signed = traits<T>::code % 2 == 1;
template <class T> constexpr uint width_of = 8 * sizeof(T);

/* ---- Vectors, matrices and arrays ---- */

#define SP_SUBSCRIPT(T, part) \
    T &operator[](u64 i) { return part; } \
    const T &operator[](u64 i) const { return part; }

template <class T, int N> struct vec;
template <class T> struct vec<T, 2> { T x, y; SP_SUBSCRIPT(T, i == 0 ? x : y) };
template <class T> struct vec<T, 3> { T x, y, z; SP_SUBSCRIPT(T, i == 0 ? x : i == 1 ? y : z) };
template <class T> struct vec<T, 4> { T x, y, z, w; SP_SUBSCRIPT(T, i == 0 ? x : i == 1 ? y : i == 2 ? z : w) };
template <class T, int C, int R> struct mat { using column = vec<T, R>; column columns[C]; SP_SUBSCRIPT(column, columns[i < C ? i : C - 1]) };
template <class T, u64 N> struct array { T elements[N]; SP_SUBSCRIPT(T, elements[i < N ? i : N - 1]) };

using vec2 = vec<float, 2>;  using vec3 = vec<float, 3>;  using vec4 = vec<float, 4>;
using ivec2 = vec<int, 2>;   using ivec3 = vec<int, 3>;   using ivec4 = vec<int, 4>;
using uvec2 = vec<uint, 2>;  using uvec3 = vec<uint, 3>;  using uvec4 = vec<uint, 4>;
using bvec2 = vec<bool, 2>;  using bvec3 = vec<bool, 3>;  using bvec4 = vec<bool, 4>;
using mat2 = mat<float, 2, 2>;  using mat3 = mat<float, 3, 3>;  using mat4 = mat<float, 4, 4>;

template <class V> struct shape { using scalar = V; static constexpr int rows = 1, columns = 1; };
template <class T, int N> struct shape<vec<T, N>> { using scalar = T; static constexpr int rows = N, columns = 1; };
template <class T, int C, int R> struct shape<mat<T, C, R>> { using scalar = T; static constexpr int rows = R, columns = C; };
template <class V> using scalar = typename shape<V>::scalar;

template <class V> auto &component(V &v, int i) {
    if constexpr (shape<V>::rows == 1) return (void)i, v; else return v[i];
}

/* The body of a function that gives `E(c)` for each component `c`. */
#define SP_EACH(E) { \
    if constexpr (N == 2) return {E(x), E(y)}; \
    else if constexpr (N == 3) return {E(x), E(y), E(z)}; \
    else return {E(x), E(y), E(z), E(w)}; }
#define SP_VECTOR template <class T, int N>
#define SP_V vec<T, N>

#define SP_E(c) a
template <int N, class T> SP_V splat(T a) SP_EACH(SP_E)
#undef SP_E
#define SP_E(c) a.c ? b.c : d.c
SP_VECTOR SP_V select(vec<bool, N> a, SP_V b, SP_V d) SP_EACH(SP_E)
#undef SP_E

template <class T> vec<T, 3> join(vec<T, 2> a, T b) { return {a.x, a.y, b}; }
template <class T> vec<T, 3> join(T a, vec<T, 2> b) { return {a, b.x, b.y}; }
template <class T> vec<T, 4> join(vec<T, 3> a, T b) { return {a.x, a.y, a.z, b}; }
template <class T> vec<T, 4> join(T a, vec<T, 3> b) { return {a, b.x, b.y, b.z}; }
template <class T> vec<T, 4> join(vec<T, 2> a, vec<T, 2> b) { return {a.x, a.y, b.x, b.y}; }
template <class T> vec<T, 4> join(vec<T, 2> a, T b, T c) { return {a.x, a.y, b, c}; }
template <class T> vec<T, 4> join(T a, vec<T, 2> b, T c) { return {a, b.x, b.y, c}; }
template <class T> vec<T, 4> join(T a, T b, vec<T, 2> c) { return {a, b, c.x, c.y}; }

/* ---- Functions of each component ---- */

/* The body of a function of vectors that applies `name` to each component of `a`, and to the operands that `R` lists. */
#define SP_LIFT(R, name) { \
    if constexpr (N == 2) return {name(a.x SP_##R(x)), name(a.y SP_##R(y))}; \
    else if constexpr (N == 3) return {name(a.x SP_##R(x)), name(a.y SP_##R(y)), name(a.z SP_##R(z))}; \
    else return {name(a.x SP_##R(x)), name(a.y SP_##R(y)), name(a.z SP_##R(z)), name(a.w SP_##R(w))}; }
#define SP_ONE(c)
#define SP_TWO(c) , b.c
#define SP_THREE(c) , b.c, d.c
#define SP_FIELD(c) , offset, count
#define SP_TWO_FIELD(c) , b.c, offset, count
#define SP_UNARY(R, name, ...) \
    template <class T> R name(T a) { return __VA_ARGS__; } \
    SP_VECTOR vec<R, N> name(SP_V a) SP_LIFT(ONE, name)
#define SP_BINARY(name, ...) \
    template <class T, class U> T name(T a, U b) { return __VA_ARGS__; } \
    template <class T, class U, int N> SP_V name(SP_V a, vec<U, N> b) SP_LIFT(TWO, name)
#define SP_TERNARY(name, ...) \
    template <class T> T name(T a, T b, T d) { return __VA_ARGS__; } \
    SP_VECTOR SP_V name(SP_V a, SP_V b, SP_V d) SP_LIFT(THREE, name)
#define SP_LIBRARY(name, c_name) SP_UNARY(T, name, SP_MATH(c_name, wide<T>(a)))
#define SP_OPERATOR(R, W, op) SP_VECTOR vec<R, N> operator op(SP_V a, SP_V b) { \
    if constexpr (N == 2) return {R(W(a.x) op W(b.x)), R(W(a.y) op W(b.y))}; \
    else if constexpr (N == 3) return {R(W(a.x) op W(b.x)), R(W(a.y) op W(b.y)), R(W(a.z) op W(b.z))}; \
    else return {R(W(a.x) op W(b.x)), R(W(a.y) op W(b.y)), R(W(a.z) op W(b.z)), R(W(a.w) op W(b.w))}; }

template <class T> T add(T a, T b) { return T(wide<T>(a) + wide<T>(b)); }
template <class T> T subtract(T a, T b) { return T(wide<T>(a) - wide<T>(b)); }
template <class T> T multiply(T a, T b) { return T(wide<T>(a) * wide<T>(b)); }
template <class T> T negate(T a) {
    if constexpr (is_float<T>) return T(-a); else return T(0u - wide<T>(a));
}
template <class T> T divide(T a, T b) {
    if constexpr (is_float<T>) return T(a / b);
    else return b == 0 ? T(0) : is_signed<T> && b == T(-1) ? negate(a) : T(a / b);
}
/* The remainder with the sign of `a`. */
template <class T> T remainder(T a, T b) {
    if constexpr (is_float<T>) return SP_MATH(fmod, wide<T>(a), wide<T>(b));
    else return b == 0 || (is_signed<T> && b == T(-1)) ? T(0) : T(a % b);
}
/* The remainder with the sign of `b`. */
template <class T> T mod(T a, T b) {
    if constexpr (is_float<T>) return T(a - b * SP_MATH(floor, a / b));
    else return remainder(a, b) != 0 && (a < 0) != (b < 0) ? add(remainder(a, b), b) : remainder(a, b);
}
template <class T, class U> T shift_left(T a, U b) { return T(wide<T>(a) << (uint(b) % width_of<T>)); }
template <class T, class U> T shift_right(T a, U b) { return T(a >> (uint(b) % width_of<T>)); }

SP_OPERATOR(T, wide<T>, +) SP_OPERATOR(T, wide<T>, -) SP_OPERATOR(T, wide<T>, *)
SP_OPERATOR(T, , &) SP_OPERATOR(T, , |) SP_OPERATOR(T, , ^) SP_OPERATOR(bool, , &&) SP_OPERATOR(bool, , ||)
SP_OPERATOR(bool, , ==) SP_OPERATOR(bool, , !=) SP_OPERATOR(bool, , <) SP_OPERATOR(bool, , >)
SP_OPERATOR(bool, , <=) SP_OPERATOR(bool, , >=)
SP_VECTOR SP_V operator-(SP_V a) SP_LIFT(ONE, negate)
SP_VECTOR SP_V operator/(SP_V a, SP_V b) SP_LIFT(TWO, divide)
SP_VECTOR SP_V operator%(SP_V a, SP_V b) SP_LIFT(TWO, remainder)
SP_VECTOR SP_V mod(SP_V a, SP_V b) SP_LIFT(TWO, mod)
template <class T, class U, int N> SP_V operator<<(SP_V a, vec<U, N> b) SP_LIFT(TWO, shift_left)
template <class T, class U, int N> SP_V operator>>(SP_V a, vec<U, N> b) SP_LIFT(TWO, shift_right)
#define SP_E(c) T(~a.c)
SP_VECTOR SP_V operator~(SP_V a) SP_EACH(SP_E)
#undef SP_E
#define SP_E(c) !a.c
SP_VECTOR SP_V operator!(SP_V a) SP_EACH(SP_E)
#undef SP_E
#define SP_E(c) T(a.c * b)
SP_VECTOR SP_V operator*(SP_V a, T b) SP_EACH(SP_E)
#undef SP_E
SP_VECTOR SP_V operator/(SP_V a, T b) { return a / splat<N>(b); }
SP_VECTOR SP_V &operator+=(SP_V &a, SP_V b) { return a = a + b; }
SP_VECTOR SP_V &operator-=(SP_V &a, SP_V b) { return a = a - b; }
template <class T, int N, class U> SP_V &operator*=(SP_V &a, U b) { return a = a * b; }

template <class To, rounding Mode = rounding::nearest, class T> To convert(T a) {
    if constexpr (is_float<To> && sizeof(To) < 4) {
        return To(double(a), Mode);
    } else if constexpr (is_float<T> && !is_float<To>) {
        const To least = To(is_signed<To> ? 1ull << (width_of<To> - 1) : 0), most = To(~least);
        const double x = a;
        return x >= double(most) ? most : x > double(least) ? To(x) : x <= double(least) ? least : To(0);
    } else if constexpr (Mode == rounding::toward_zero && sizeof(To) < sizeof(T)) {
        const To near = To(a);
        return (a < 0 ? near < a : near > a) ? bit_cast<To>(bit_cast<raw<To>>(near) - 1) : near;
    } else {
        return To(a);
    }
}
#define SP_E(c) convert<scalar<To>, Mode>(a.c)
template <class To, rounding Mode = rounding::nearest, class T, int N> To convert(SP_V a) SP_EACH(SP_E)
#undef SP_E

SP_LIBRARY(round_even, nearbyint) SP_LIBRARY(trunc, trunc) SP_LIBRARY(floor, floor)
SP_LIBRARY(ceil, ceil) SP_LIBRARY(sqrt, sqrt) SP_LIBRARY(exp, exp) SP_LIBRARY(exp2, exp2) SP_LIBRARY(log, log)
SP_LIBRARY(log2, log2) SP_LIBRARY(sin, sin) SP_LIBRARY(cos, cos) SP_LIBRARY(tan, tan) SP_LIBRARY(asin, asin)
SP_LIBRARY(acos, acos) SP_LIBRARY(atan, atan) SP_LIBRARY(sinh, sinh) SP_LIBRARY(cosh, cosh) SP_LIBRARY(tanh, tanh)
SP_LIBRARY(asinh, asinh) SP_LIBRARY(acosh, acosh) SP_LIBRARY(atanh, atanh)

SP_UNARY(T, fabs, SP_MATH(copysign, wide<T>(a), wide<T>(1)))
SP_UNARY(T, abs, a < 0 ? negate(a) : a)
SP_UNARY(T, sign, a > 0 ? T(1) : a < 0 ? T(-1) : a)
SP_UNARY(T, fract, T(a - floor(a)))
SP_UNARY(T, radians, T(a * wide<T>(0.017453292519943295)))
SP_UNARY(T, degrees, T(a * wide<T>(57.29577951308232)))
SP_UNARY(T, inverse_sqrt, T(1 / sqrt(wide<T>(a))))
SP_UNARY(bool, is_nan, a != a)
SP_UNARY(bool, is_infinite, double(fabs(a)) > 1.7976931348623157e308)
SP_UNARY(T, modf_fraction, SP_MATH(copysign, is_infinite(a) ? wide<T>(0) : a - trunc(a), wide<T>(a)))
SP_BINARY(atan2, SP_MATH(atan2, wide<T>(a), wide<T>(b)))
SP_BINARY(pow, SP_MATH(pow, wide<T>(a), wide<T>(b)))
SP_BINARY(min, b < a || a != a ? b : a)
SP_BINARY(max, b > a || a != a ? b : a)
SP_BINARY(step, T(b < a ? 0 : 1))
SP_TERNARY(clamp, min(max(a, b), d))
SP_BINARY(ldexp, SP_MATH(ldexp, wide<T>(a), int(clamp<i64>(b, -4096, 4096))))
SP_TERNARY(mix, T(a * (1 - d) + b * d))
SP_TERNARY(fma, sizeof(T) < 4 ? T(double(a) * b + d) : SP_MATH(fma, wide<T>(a), wide<T>(b), wide<T>(d)))

template <class T> T smoothstep(T a, T b, T d) {
    const wide<T> t = clamp<wide<T>>((d - a) / (b - a), 0, 1);
    return T(t * t * (3 - 2 * t));
}
template <class T> T frexp_significand(T a) {
    int exponent = 0;
    return SP_MATH(frexp, wide<T>(a), &exponent);
}
template <class T> int frexp_exponent(T a) {
    int exponent = 0;
    return (void)SP_MATH(frexp, wide<T>(a), &exponent), exponent;
}
SP_VECTOR SP_V smoothstep(SP_V a, SP_V b, SP_V d) SP_LIFT(THREE, smoothstep)
SP_VECTOR SP_V frexp_significand(SP_V a) SP_LIFT(ONE, frexp_significand)
SP_VECTOR vec<int, N> frexp_exponent(SP_V a) SP_LIFT(ONE, frexp_exponent)

/* ---- Bits ---- */

constexpr u64 ones(int count) { return uint(count) >= 64 ? ~0ull : (1ull << count) - 1; }
constexpr int count_ones(u64 a) { return a ? 1 + count_ones(a & (a - 1)) : 0; }
constexpr int highest_one(u64 a) { return a ? 1 + highest_one(a >> 1) : -1; }
constexpr u64 reversed(u64 a, uint count) { return count ? (a & 1) << (count - 1) | reversed(a >> 1, count - 1) : 0; }

template <class T> struct signed_form { using type = T; };
template <> struct signed_form<u8> { using type = i8; };
template <> struct signed_form<u16> { using type = i16; };
template <> struct signed_form<uint> { using type = int; };
template <> struct signed_form<u64> { using type = i64; };
template <class T> using count_of = typename signed_form<T>::type;

SP_UNARY(count_of<T>, bit_count, count_of<T>(count_ones(raw<T>(a))))
SP_UNARY(count_of<T>, find_lsb, count_of<T>(highest_one(u64(a) & (0 - u64(a)))))
SP_UNARY(count_of<T>, find_msb, count_of<T>(highest_one(is_signed<T> && i64(a) < 0 ? ~u64(a) : u64(a))))
SP_UNARY(T, bit_reverse, T(reversed(raw<T>(a), width_of<T>)))

template <class T> T bit_field(T a, int offset, int count) {
    const u64 field = u64(raw<T>(a)) >> (uint(offset) % 64) & ones(count);
    const u64 top = is_signed<T> ? ones(count) ^ ones(count) >> 1 : 0;
    return T((field ^ top) - top);
}
template <class T> T with_bit_field(T a, T b, int offset, int count) {
    const u64 mask = ones(count) << (uint(offset) % 64);
    return T((u64(a) & ~mask) | (u64(b) << (uint(offset) % 64) & mask));
}
SP_VECTOR SP_V bit_field(SP_V a, int offset, int count) SP_LIFT(FIELD, bit_field)
SP_VECTOR SP_V with_bit_field(SP_V a, SP_V b, int offset, int count) SP_LIFT(TWO_FIELD, with_bit_field)

/* ---- Geometry and linear algebra ---- */

template <int N> bool any(vec<bool, N> a) { return a.x || a.y || a[2] || a[3]; }
template <int N> bool all(vec<bool, N> a) { return a.x && a.y && a[2] && a[3]; }

template <class T> T dot(T a, T b) { return T(a * b); }
SP_VECTOR T dot(SP_V a, SP_V b) {
    if constexpr (N == 2) return T(a.x * b.x + a.y * b.y);
    else if constexpr (N == 3) return T(a.x * b.x + a.y * b.y + a.z * b.z);
    else return T(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
}
template <class T> vec<T, 3> cross(vec<T, 3> a, vec<T, 3> b) {
    return {T(a.y * b.z - b.y * a.z), T(a.z * b.x - b.z * a.x), T(a.x * b.y - b.x * a.y)};
}
template <class T> T length(T a) { return fabs(a); }
SP_VECTOR T length(SP_V a) { return sqrt(dot(a, a)); }
template <class V> scalar<V> distance(V a, V b) { return length(V(a - b)); }
template <class V> V normalize(V a) { return V(a / length(a)); }
template <class V> V face_forward(V normal, V incident, V reference) { return dot(reference, incident) < 0 ? normal : V(-normal); }
template <class V> V reflect(V incident, V normal) { return V(incident - normal * scalar<V>(2 * dot(normal, incident))); }
template <class V, class U> V refract(V incident, V normal, U ratio) {
    using T = scalar<V>;
    const wide<T> cosine = dot(normal, incident), eta = wide<T>(ratio), k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? V{} : V(incident * T(eta) - normal * T(eta * cosine + sqrt(k)));
}

#define SP_MATRIX template <class T, int C, int R>
SP_MATRIX mat<T, C, R> operator*(mat<T, C, R> a, T b) {
    for (auto &column : a.columns) column = column * b;
    return a;
}
SP_MATRIX vec<T, R> operator*(mat<T, C, R> a, vec<T, C> b) {
    vec<T, R> sum = a.columns[0] * b.x + a.columns[1] * b.y;
    if constexpr (C > 2) sum = sum + a.columns[2] * b.z;
    if constexpr (C > 3) sum = sum + a.columns[3] * b.w;
    return sum;
}
SP_MATRIX vec<T, C> operator*(vec<T, R> a, mat<T, C, R> b) {
    vec<T, C> product{};
    for (int c = 0; c < C; c++) product[c] = dot(a, b.columns[c]);
    return product;
}
template <class T, int C, int R, int K> mat<T, C, R> operator*(mat<T, K, R> a, mat<T, C, K> b) {
    mat<T, C, R> product{};
    for (int c = 0; c < C; c++) product.columns[c] = a * b.columns[c];
    return product;
}
SP_MATRIX mat<T, R, C> transpose(mat<T, C, R> a) {
    mat<T, R, C> flipped{};
    for (int i = 0; i < C * R; i++) flipped.columns[i % R][i / R] = a.columns[i / R][i % R];
    return flipped;
}

/* ---- Atomic operations. A null cell reads as zero. ---- */

#ifdef SP_BUILT_INS
inline void memory_barrier() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

/* Replaces the value in `cell` by `next` of it, and gives the old one. */
template <class T, class Next> T update(void *cell, Next next) {
    typedef raw<T> __attribute__((may_alias)) word;
    if (!cell) return T{};
    raw<T> old = __atomic_load_n(static_cast<word *>(cell), __ATOMIC_SEQ_CST);
    while (!__atomic_compare_exchange_n(static_cast<word *>(cell), &old, bit_cast<raw<T>>(T(next(bit_cast<T>(old)))),
                                        false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
    return bit_cast<T>(old);
}
#else
inline void memory_barrier() { std::atomic_thread_fence(std::memory_order_seq_cst); }

/* C++17 has no atomic access to plain memory. */
inline std::atomic<bool> is_updating{false};
template <class T, class Next> T update(void *cell, Next next) {
    T old{};
    if (!cell) return old;
    while (is_updating.exchange(true)) {}
    SP_COPY(&old, cell, sizeof old);
    const T result = T(next(old));
    SP_COPY(cell, &result, sizeof result);
    is_updating = false;
    return old;
}
#endif

#define SP_ATOMIC(name, next) \
    template <class T> T atomic_##name(void *cell, T a) { return update<T>(cell, [a](T old) { return (void)old, next; }); }
SP_ATOMIC(exchange, a) SP_ATOMIC(add, add(old, a)) SP_ATOMIC(subtract, subtract(old, a)) SP_ATOMIC(min, min(old, a))
SP_ATOMIC(max, max(old, a)) SP_ATOMIC(and, old & a) SP_ATOMIC(or, old | a) SP_ATOMIC(xor, old ^ a)
template <class T> T atomic_load(void *cell) { return update<T>(cell, [](T old) { return old; }); }
template <class T> T atomic_compare_exchange(void *cell, T a, T expected) {
    return update<T>(cell, [=](T old) { return old == expected ? a : old; });
}

inline u64 ticks;
template <class V> V read_clock() { return bit_cast<V>(atomic_add(&ticks, 1ull)); }

/* ---- Resources ---- */

/* One descriptor, or the first of an array of them. */
template <class Self> struct resource {
    sp_invocation *invocation;
    sp_binding binding;
    sp_descriptor own;

    Self operator[](u64 i) const {
        Self element = static_cast<const Self &>(*this);
        element.own = i < binding.count ? binding.descriptors[i] : sp_descriptor{};
        return element;
    }
};

/* Places are offsets in bytes. `step` parts the components of a vector, and `column_step` the columns of a matrix. */
struct buffer : resource<buffer> {
    unsigned char *find(u64 at, u64 size) const {
        return at < own.size && size <= own.size - at ? static_cast<unsigned char *>(own.data) + at : nullptr;
    }
    template <class V> V load(u64 at, u64 step = 0, u64 column_step = 0) const {
        V v{};
        if constexpr (shape<V>::columns > 1) {
            for (int c = 0; c < shape<V>::columns; c++) v.columns[c] = load<typename V::column>(at + c * column_step, step);
        } else if constexpr (traits<scalar<V>>::code == SP_BOOL) {
            for (int i = 0; i < shape<V>::rows; i++) component(v, i) = load<uint>(at + 4 * i) != 0;
        } else if (const void *bytes = step ? nullptr : find(at, sizeof v)) {
            SP_COPY(static_cast<void *>(&v), bytes, sizeof v);
        } else if constexpr (shape<V>::rows > 1) {
            for (int i = 0; i < shape<V>::rows; i++) v[i] = load<scalar<V>>(at + i * (step ? step : sizeof v.x));
        }
        return v;
    }
    template <class V> void store(V v, u64 at, u64 step = 0, u64 column_step = 0) const {
        if constexpr (shape<V>::columns > 1) {
            for (int c = 0; c < shape<V>::columns; c++) store(v.columns[c], at + c * column_step, step);
        } else if constexpr (traits<scalar<V>>::code == SP_BOOL) {
            for (int i = 0; i < shape<V>::rows; i++) store(uint(component(v, i)), at + 4 * i);
        } else if (void *bytes = step || invocation->built_ins.is_helper ? nullptr : find(at, sizeof v)) {
            SP_COPY(bytes, &v, sizeof v);
        } else if constexpr (shape<V>::rows > 1) {
            for (int i = 0; i < shape<V>::rows; i++) store(v[i], at + i * (step ? step : sizeof v.x));
        }
    }
    void *cell(u64 size, u64 at) const { return invocation->built_ins.is_helper || at % size ? nullptr : find(at, size); }
    uint length(u64 stride, u64 at) const { return at < own.size ? uint((own.size - at) / stride) : 0; }
};

/* The bits of each component, as the host takes and gives them. */
template <class V> void to_lanes(uint64_t *lanes, V v) {
    for (int i = 0; i < shape<V>::rows; i++) lanes[i] = bit_cast<raw<scalar<V>>>(component(v, i));
}
template <class V> V from_lanes(const uint64_t *lanes) {
    V v{};
    for (int i = 0; i < shape<V>::rows; i++) component(v, i) = bit_cast<scalar<V>>(raw<scalar<V>>(lanes[i]));
    return v;
}

/* An operation on an image: any options, and then what to do. */
struct image_call {
    sp_invocation *invocation;
    sp_image_call call;

    image_call &level(int level) { return call.level = level, *this; }
    image_call &of_sample(int sample) { return call.sample = sample, *this; }
    image_call &lod(float lod) { return call.lod = lod, *this; }
    image_call &bias(float bias) { return call.lod = bias, *this; }
    image_call &minimum_lod(float lod) { return call.flags |= SP_MINIMUM_LOD, call.minimum_lod = lod, *this; }
    image_call &compare(float reference) { return call.flags |= SP_COMPARE, call.reference = reference, *this; }
    template <class V> image_call &offset(V offset) { return SP_COPY(call.offset, &offset, sizeof offset), *this; }
    template <class V> image_call &gradients(V x, V y) {
        SP_COPY(call.gradients[0], &x, sizeof x);
        SP_COPY(call.gradients[1], &y, sizeof y);
        return call.flags |= SP_GRADIENTS, *this;
    }
    image_call &project() {
        const uint axes = call.dimension - SP_1D + 1;
        for (uint i = 0; i < axes; i++) call.coordinate[i] /= call.coordinate[axes];
        call.reference /= call.coordinate[axes];
        return call.coordinate[axes] = 0, *this;
    }

    const uint64_t *run(uint operation, sp_position position = 0) {
        call.operation = operation;
        if (position) call.flags |= SP_IMPLICIT_LOD;
        invocation->host->image(invocation, position, &call);
        return call.texel;
    }
    template <class V> V sample(sp_position position = 0) { return from_lanes<V>(run(SP_IMAGE_SAMPLE, position)); }
    template <class V> V fetch() { return from_lanes<V>(run(SP_IMAGE_FETCH)); }
    template <class V> V read() { return from_lanes<V>(run(SP_IMAGE_READ)); }
    template <class V> V gather(int component) { return call.component = component, from_lanes<V>(run(SP_IMAGE_GATHER)); }
    template <class V> V gather(int component, array<ivec2, 4> offsets) {
        V texels{};
        for (int i = 0; i < 4; i++) texels[i] = offset(offsets[i]).template gather<V>(component).w;
        return texels;
    }
    template <class V> void write(V texel) {
        to_lanes(call.texel, texel);
        if (!invocation->built_ins.is_helper) run(SP_IMAGE_WRITE);
    }
    template <class V> V query_lod(sp_position position) { return from_lanes<V>(run(SP_IMAGE_LOD, position)); }
    void *cell() { return invocation->built_ins.is_helper ? nullptr : (run(SP_IMAGE_POINTER), call.pointer); }
};

/* An image, a sampler or both. */
struct image : resource<image> {
    uint dimension, flags, texel;

    image with(image sampler) const {
        image both = *this;
        return both.own.sampler = sampler.own.sampler, both;
    }
    image_call begin() const {
        image_call it{invocation, {}};
        it.call.dimension = dimension, it.call.flags = flags, it.call.scalar = texel;
        it.call.image = own.data, it.call.sampler = own.sampler;
        return it;
    }
    template <class V> image_call at(V place) const {
        image_call it = begin();
        if constexpr (is_float<scalar<V>>) SP_COPY(it.call.coordinate, &place, sizeof place);
        else SP_COPY(it.call.address, &place, sizeof place);
        for (int i = 0; dimension == SP_SUBPASS && i < 2; i++) {
            it.call.address[i] = int(uint(it.call.address[i]) + uint(invocation->built_ins.frag_coord[i]));
        }
        return it;
    }
    template <class V> V size(int level = 0) const {
        image_call it = begin();
        it.level(level).run(SP_IMAGE_SIZE);
        if (flags & SP_ARRAYED) it.call.texel[shape<V>::rows - 1] = it.call.texel[3];
        return from_lanes<V>(it.call.texel);
    }
    int levels() const { return int(*begin().run(SP_IMAGE_LEVELS)); }
    int samples() const { return int(*begin().run(SP_IMAGE_SAMPLES)); }
};

/* ---- The base of every shader ---- */

struct shader {
    sp_invocation *invocation;
    sp_built_ins &built_ins;

    sp_descriptor first_descriptor(uint slot) const {
        return invocation->bindings[slot].count ? *invocation->bindings[slot].descriptors : sp_descriptor{};
    }
    buffer bind_buffer(uint slot) const { return {{invocation, invocation->bindings[slot], first_descriptor(slot)}}; }
    image bind_image(uint slot, uint dimension = 0, uint texel = 0, uint flags = 0) const {
        return {{invocation, invocation->bindings[slot], first_descriptor(slot)}, dimension, flags, texel};
    }
    buffer bind_workgroup(u64 size) const { return {{invocation, {}, {invocation->workgroup, size, nullptr}}}; }

    /* Copies a built-in, which the shader may have declared with the other signedness or a shorter array. */
    template <class To, class From> static void copy_built_in(To &to, const From &from) {
        if constexpr (sizeof to == 1) to = from != 0;
        else SP_COPY(static_cast<void *>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    }
    template <class V> V read_input(uint word) const {
        V v;
        return SP_COPY(static_cast<void *>(&v), invocation->inputs + word, sizeof v), v;
    }
    template <class V> void write_output(uint word, V v) const { SP_COPY(invocation->outputs + word, &v, sizeof v); }
    template <class V> V interpolate(u64 word, uint place, int sample = 0, vec2 offset = {}) const {
        V v{};
        for (int i = 0; i < shape<V>::rows; i++) {
            component(v, i) = scalar<V>(invocation->host->interpolate(invocation, uint(word + i), place, sample, offset.x, offset.y));
        }
        return v;
    }
    template <class V> V interpolate_at_centroid(u64 word) const { return interpolate<V>(word, SP_AT_CENTROID); }
    template <class V> V interpolate_at_sample(u64 word, int sample) const { return interpolate<V>(word, SP_AT_SAMPLE, sample); }
    template <class V> V interpolate_at_offset(u64 word, vec2 offset) const { return interpolate<V>(word, SP_AT_OFFSET, 0, offset); }
    uvec3 global_invocation_id(uvec3 size) const {
        const uint32_t *group = built_ins.workgroup_id, *local = built_ins.local_id;
        return {group[0] * size.x + local[0], group[1] * size.y + local[1], group[2] * size.z + local[2]};
    }
    uint local_invocation_index(uvec3 size) const {
        return built_ins.local_id[0] + size.x * (built_ins.local_id[1] + size.y * built_ins.local_id[2]);
    }

    void discard() const { built_ins.is_helper = 1; }
    bool is_helper() const { return built_ins.is_helper != 0; }
    void barrier() const { invocation->host->barrier(invocation); }
    void converge(sp_position position) const {
        if (invocation->host->converge) invocation->host->converge(invocation, position);
    }

    template <class V> V derivative(sp_position position, uint kind, V v) const {
        float values[4] = {};
        for (int i = 0; i < shape<V>::rows; i++) values[i] = float(component(v, i));
        invocation->host->derivative(invocation, position, kind, values);
        for (int i = 0; i < shape<V>::rows; i++) component(v, i) = scalar<V>(values[i]);
        return v;
    }
    template <class V> V fwidth(sp_position position, uint kind, V v) const {
        const V x = derivative(position, kind, v);
        return V(fabs(x) + fabs(derivative(position, kind + 1, v)));
    }

    template <class To, class V> To subgroup(sp_position position, uint operation, V v, uint lane = 0, uint cluster = 0, uint scan = SP_REDUCE) const {
        sp_subgroup_call call{operation, scan, traits<scalar<V>>::code, shape<V>::rows, lane, cluster, {}};
        to_lanes(call.value, v);
        invocation->host->subgroup(invocation, position, &call);
        return from_lanes<To>(call.value);
    }
    template <class V> V subgroup_scan(sp_position position, uint operation, uint scan, V v, uint cluster = 0) const {
        return subgroup<V>(position, operation, v, 0, cluster, scan);
    }
    /* The ballot of the subgroup's lanes from `first` up to but not including `end`. */
    uvec4 lane_mask(uint first, uint end = 128) const {
        uvec4 mask{};
        for (uint i = first; i < end && i < built_ins.subgroup_size; i++) mask[i / 32] |= 1u << i % 32;
        return mask;
    }
    static bool ballot_bit(uvec4 ballot, uint lane) { return ballot[lane / 32] >> lane % 32 & 1; }
    bool inverse_ballot(uvec4 ballot) const { return ballot_bit(ballot, built_ins.subgroup_lane); }
    uint ballot_count(uint scan, uvec4 ballot) const {
        const uint end = scan == SP_REDUCE ? 128 : built_ins.subgroup_lane + (scan == SP_INCLUSIVE);
        const ivec4 counts = bit_count(ballot & lane_mask(0, end));
        return uint(counts.x + counts.y + counts.z + counts.w);
    }
    uint ballot_find(uvec4 ballot, bool is_last) const {
        uint found = ~0u;
        for (uint i = 0; i < built_ins.subgroup_size; i++) found = ballot_bit(ballot, i) && (is_last || found == ~0u) ? i : found;
        return found;
    }
};

} /* namespace sp */
#endif
