// The common, integer, relational, math, matrix, geometric and packing functions.
//
// Every argument must have exactly the function's type, which is stricter than Metal's overloads are. Only the bounds of
// `clamp` may be scalars, as naga writes them.

namespace metal {

#define __FUNCTION(CHECK, R, NAME, PARAMETERS, ...) \
    template <class T, __if<CHECK> = 0> __INLINE R NAME PARAMETERS { __EACH(R, __VA_ARGS__) }
#define __REAL(NAME, PARAMETERS, ...) __FUNCTION(__floating<T>, T, NAME, PARAMETERS, __VA_ARGS__)
#define __INTEGER(NAME, PARAMETERS, ...) __FUNCTION(__integer<T>, T, NAME, PARAMETERS, __VA_ARGS__)
#define __UNARY(NAME) __REAL(NAME, (T x), __builtin_##NAME##f(__(x)))
#define __BINARY(NAME) __REAL(NAME, (T x, T y), __builtin_##NAME##f(__(x), __(y)))
template <class T> using __truths_like = __like<T, bool>;
template <class T> using __integers_like = __like<T, int>;
#define __TEST(NAME) __FUNCTION(__floating<T>, __truths_like<T>, NAME, (T x), __builtin_##NAME(float(__(x))))

__UNARY(acos) __UNARY(acosh) __UNARY(asin) __UNARY(asinh) __UNARY(atan) __UNARY(atanh) __UNARY(ceil) __UNARY(cos)
__UNARY(cosh) __UNARY(exp) __UNARY(exp2) __UNARY(fabs) __UNARY(floor) __UNARY(log) __UNARY(log2) __UNARY(log10)
__UNARY(rint) __UNARY(round) __UNARY(sin) __UNARY(sinh) __UNARY(sqrt) __UNARY(tan) __UNARY(tanh) __UNARY(trunc)
__BINARY(atan2) __BINARY(copysign) __BINARY(fdim) __BINARY(fmax) __BINARY(fmin) __BINARY(fmod) __BINARY(pow)
__TEST(isfinite) __TEST(isinf) __TEST(isnan) __TEST(signbit)
__FUNCTION(__floating<T>, __truths_like<T>, isunordered, (T x, T y), __(x) != __(x) || __(y) != __(y))
__FUNCTION(__floating<T>, __truths_like<T>, isordered, (T x, T y), __(x) == __(x) && __(y) == __(y))

__REAL(abs, (T x), fabs(__(x)))
__REAL(max, (T x, T y), fmax(__(x), __(y)))
__REAL(min, (T x, T y), fmin(__(x), __(y)))
__REAL(powr, (T x, T y), __(x) < 0 ? NAN : pow(__(x), __(y)))
__REAL(rsqrt, (T x), 1.0f / __builtin_sqrtf(__(x)))
__REAL(fma, (T x, T y, T z), __builtin_fmaf(__(x), __(y), __(z)))
__REAL(fract, (T x), __builtin_fminf(__(x) - floor(__(x)), sizeof(__(x)) == 2 ? 0x1.ffcp-1f : 0x1.fffffep-1f))
__REAL(ldexp, (T x, __integers_like<T> k), __builtin_ldexpf(__(x), __(k)))
__REAL(frexp, (T x, __integers_like<T> &exponent), __builtin_frexpf(__(x), &__(exponent)))
__REAL(modf, (T x, T &whole),
       __builtin_copysignf(__(x) == (__(whole) = trunc(__(x))) ? 0 : __(x) - __(whole), __(x)))
__REAL(sign, (T x), __(x) > 0 ? 1 : __(x) < 0 ? -1 : __(x) == 0 ? __(x) : 0)
__REAL(step, (T edge, T x), __(x) < __(edge) ? 0 : 1)
// Outside 0 to 1 the result is undefined.
__REAL(mix, (T x, T y, T a), __(a) >= 0 && __(a) <= 1 ? __(x) + (__(y) - __(x)) * __(a) : NAN)

template <class T> constexpr uint __width = 8 * sizeof(__scalar<T>);
template <class T> __INLINE ulong __bits(T x) { return ulong(x) & ~0ul >> (64 - __width<T>); }
template <class T> __INLINE T __extract(T x, uint offset, uint bits) {
    if (bits == 0 || offset + bits > __width<T>) return 0;
    ulong top = ulong(x) << (64 - offset - bits);
    return T(-1) < 0 ? T(long(top) >> (64 - bits)) : T(top >> (64 - bits));
}
template <class T> __INLINE T __insert(T base, T insert, uint offset, uint bits) {
    if (bits == 0 || offset + bits > __width<T>) return base;
    ulong mask = ~0ul >> (64 - bits) << offset;
    return T((ulong(base) & ~mask) | (ulong(insert) << offset & mask));
}
template <class T> __INLINE T __high_half(T x, T y) {
    return T(-1) < 0 ? T(__int128(x) * y >> __width<T>) : T((unsigned __int128)x * y >> __width<T>);
}

__INTEGER(abs, (T x), __(x) < 0 ? 0ul - ulong(__(x)) : ulong(__(x)))
__INTEGER(max, (T x, T y), __(x) < __(y) ? __(y) : __(x))
__INTEGER(min, (T x, T y), __(y) < __(x) ? __(y) : __(x))
__INTEGER(clz, (T x), __(x) == 0 ? __width<T> : __builtin_clzl(__bits(__(x))) - (64 - __width<T>))
__INTEGER(ctz, (T x), __(x) == 0 ? __width<T> : __builtin_ctzl(__bits(__(x))))
__INTEGER(popcount, (T x), __builtin_popcountl(__bits(__(x))))
__INTEGER(reverse_bits, (T x), __builtin_bitreverse64(__bits(__(x))) >> (64 - __width<T>))
__INTEGER(extract_bits, (T x, uint offset, uint bits), __extract(__(x), offset, bits))
__INTEGER(insert_bits, (T base, T insert, uint offset, uint bits), __insert(__(base), __(insert), offset, bits))
__INTEGER(mulhi, (T x, T y), __high_half(__(x), __(y)))

__FUNCTION(__size<T> != 0, T, select, (T a, T b, __truths_like<T> c), __(c) ? __(b) : __(a))
template <class T> __INLINE T clamp(T x, T low, T high) { return min(max(x, low), high); }
template <class T, __if<!__is_same(T, __scalar<T>)> = 0> __INLINE T clamp(T x, __scalar<T> low, __scalar<T> high) {
    return clamp(x, T(low), T(high));
}
template <class T, __if<__floating<T>> = 0> __INLINE T saturate(T x) { return clamp(x, T(0), T(1)); }
template <class T, __if<__floating<T>> = 0> __INLINE T smoothstep(T low, T high, T x) {
    T t = saturate((x - low) / (high - low));
    return t * t * (T(3) - T(2) * t);
}

template <class T> __INLINE __scalar<T> __total(T v) {
    __scalar<T> sum = __part(v, 0);
    _Pragma("unroll") for (int i = 1; i < __size<T>; i++) sum = sum + __part(v, i);
    return sum;
}
template <class T, __if<__boolean<T>> = 0> __INLINE bool any(T v) { return __total(v); }
template <class T, __if<__boolean<T>> = 0> __INLINE bool all(T v) { return !__total(T(!v)); }

#define __GEOMETRIC(R, NAME) template <class T, int N, class V = vec<T, N>, __if<__floating<T>> = 0> __INLINE R NAME
__GEOMETRIC(T, dot)(vec<T, N> x, vec<T, N> y) { return __total(x * y); }
__GEOMETRIC(T, length_squared)(vec<T, N> x) { return dot(x, x); }
__GEOMETRIC(T, length)(vec<T, N> x) { return sqrt(dot(x, x)); }
__GEOMETRIC(T, distance)(vec<T, N> x, vec<T, N> y) { return length(x - y); }
__GEOMETRIC(V, normalize)(vec<T, N> x) { return x / length(x); }
__GEOMETRIC(V, faceforward)(vec<T, N> n, vec<T, N> i, vec<T, N> reference) { return dot(reference, i) < 0 ? n : -n; }
__GEOMETRIC(V, reflect)(vec<T, N> i, vec<T, N> n) { return i - T(2) * dot(normalize(n), i) * normalize(n); }
__GEOMETRIC(V, refract)(vec<T, N> i, vec<T, N> n, T eta) {
    T k = T(1) - eta * eta * (T(1) - dot(n, i) * dot(n, i));
    return k < 0 ? V(T(0)) : eta * i - (eta * dot(n, i) + sqrt(k)) * n;
}
template <class T, __if<__floating<T>> = 0> __INLINE vec<T, 3> cross(vec<T, 3> a, vec<T, 3> b) {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

template <class T, int C, int R> matrix<T, R, C> transpose(matrix<T, C, R> m) {
    matrix<T, R, C> result;
    for (int column = 0; column < C; column++)
        for (int row = 0; row < R; row++) result[row][column] = m[column][row];
    return result;
}
template <class T> T determinant(matrix<T, 2, 2> m) { return m[0].x * m[1].y - m[1].x * m[0].y; }
template <class T> T determinant(matrix<T, 3, 3> m) { return dot(m[0], cross(m[1], m[2])); }
template <class T> T determinant(matrix<T, 4, 4> m) {
    vec<T, 3> a = m[0].yzw, b = m[1].yzw, c = m[2].yzw, d = m[3].yzw;
    return m[0].x * dot(b, cross(c, d)) - m[1].x * dot(a, cross(c, d)) + m[2].x * dot(a, cross(b, d))
        - m[3].x * dot(a, cross(b, c));
}

#define __PACKING(NAME, FIELD, N, LOW, SCALE) \
    template <class = void> uint pack_float_to_##NAME(float##N v) { \
        float##N scaled = rint(clamp(v, float##N(LOW), float##N(1)) * SCALE); \
        uint word = 0; \
        for (int i = 0; i < N; i++) word |= __bits(FIELD(scaled[i])) << (32 / N * i); \
        return word; \
    } \
    template <class = void> float##N unpack_##NAME##_to_float(uint word) { \
        __EACH(float##N, fmax(FIELD(word >> (32 / N * __i)) / SCALE, float(LOW))) \
    }
__PACKING(snorm4x8, char, 4, -1, 127.0f) __PACKING(unorm4x8, uchar, 4, 0, 255.0f)
__PACKING(snorm2x16, short, 2, -1, 32767.0f) __PACKING(unorm2x16, ushort, 2, 0, 65535.0f)

// Here both variants are the precise one.
#define __VARIANTS \
    using metal::acos, metal::acosh, metal::asin, metal::asinh, metal::atan, metal::atan2, metal::atanh, metal::clamp, \
        metal::cos, metal::cosh, metal::distance, metal::exp, metal::exp2, metal::fmax, metal::fmin, metal::length, \
        metal::log, metal::log2, metal::max, metal::min, metal::normalize, metal::pow, metal::powr, metal::rsqrt, \
        metal::saturate, metal::sin, metal::sinh, metal::sqrt, metal::tan, metal::tanh;
namespace fast { __VARIANTS }
namespace precise { __VARIANTS }

} // namespace metal
