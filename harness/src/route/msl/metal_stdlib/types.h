// A stand-in for the Metal standard library, written from the Metal Shading Language specification. It is part of an
// emulation, and refuses what the specification does not promise. Names that start with two underscores are its own.
//
// This part has the scalars, vectors and matrices (chapters 2 and 3).

// The library is written in C++17, and shaders are held to C++14.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"
#pragma clang diagnostic ignored "-Wc++20-extensions"

#define __INLINE __attribute__((always_inline)) inline

// The C library's functions go by other names here, so that a shader cannot call them.
#define __QUOTE(TEXT) #TEXT
#define __STRING(TEXT) __QUOTE(TEXT)
#define __SYMBOL(NAME) __STRING(__USER_LABEL_PREFIX__) NAME

extern "C" long __write(int, const void *, unsigned long) __asm__(__SYMBOL("write"));

// Ends the worker, with a reason, where the specification leaves a result undefined.
[[noreturn]] __attribute__((noinline, cold)) inline void __undefined(const char *what) {
    const char *parts[] = {"undefined in MSL: ", what, "\n"};
    for (const char *part : parts) __write(2, part, __builtin_strlen(part));
    __builtin_trap();
}

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef _Float16 half;
typedef __bf16 bfloat;
typedef unsigned long size_t;
typedef long ptrdiff_t;

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define MAXFLOAT __FLT_MAX__
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define M_PI_F 3.14159265358979323846f

namespace metal {

using ::uchar; using ::ushort; using ::uint; using ::ulong;

template <class T, int N> struct vec;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool B, class T = int> using __if = typename enable_if<B, T>::type;

template <class T> struct __traits { typedef T scalar; static constexpr int size = __is_arithmetic(T); };
template <class T, int N> struct __traits<vec<T, N>> { typedef T scalar; static constexpr int size = N; };
template <class T> using __scalar = typename __traits<T>::scalar;
template <class T> constexpr int __size = __traits<T>::size;
template <class T> constexpr bool __floating = __is_same(__scalar<T>, float) || __is_same(__scalar<T>, half);
template <class T> constexpr bool __boolean = __is_same(__scalar<T>, bool);
template <class T> constexpr bool __integer = __is_integral(__scalar<T>) && !__boolean<T>;

// The scalar or the vector of S that has as many components as T.
template <class T, class S> struct __reshaped { typedef S type; };
template <class T, int N, class S> struct __reshaped<vec<T, N>, S> { typedef vec<S, N> type; };
template <class T, class S> using __like = typename __reshaped<T, S>::type;

template <class T> __INLINE constexpr T &__part(T &x, int) { return x; }
template <class T, int N> __INLINE constexpr T &__part(vec<T, N> &v, int i) { return v.__parts[i]; }

// Returns an R whose component `__i` is the expression.
#define __COMPONENT(R, I, ...) \
    if constexpr (I < __size<R>) { constexpr int __i = I; __part(__r, I) = __scalar<R>(__VA_ARGS__); }
#define __EACH(R, ...) \
    R __r{}; \
    __COMPONENT(R, 0, __VA_ARGS__) __COMPONENT(R, 1, __VA_ARGS__) \
    __COMPONENT(R, 2, __VA_ARGS__) __COMPONENT(R, 3, __VA_ARGS__) \
    return __r;
#define __(v) __part(v, __i)

// Integer division never traps, and a remainder is defined only for numbers that are not negative.
template <class A, class B> __INLINE constexpr auto __quotient(A a, B b) {
    typedef decltype(a / b) R;
    if constexpr (__is_integral(R)) {
        if (b == 0) return R(0x5a5a5a5a);
        if (R(-1) < 0 && R(b) == R(-1)) return R(0ul - ulong(a));
    }
    return a / b;
}
template <class A, class B> __INLINE constexpr auto __remainder(A a, B b) {
    typedef decltype(a % b) R;
    if constexpr (__is_integral(R)) {
        if (R(a) < 0 || R(b) < 0) __undefined("the remainder of a negative number");
        if (b == 0) return R(0x5a5a5a5a);
    }
    return a % b;
}

// Scalars cannot overload operators, so the harness writes `a / b` as `a / __by / b`.
struct __divider {};
template <class T> struct __dividend { T value; };
template <class T> __INLINE constexpr __dividend<T> operator/(T a, __divider) { return {a}; }
template <class T> __INLINE constexpr __dividend<T> operator%(T a, __divider) { return {a}; }
template <class A, class B> __INLINE constexpr auto operator/(__dividend<A> a, B b) { return __quotient(a.value, b); }
template <class A, class B> __INLINE constexpr auto operator%(__dividend<A> a, B b) { return __remainder(a.value, b); }

// Swizzles are properties, so that neither a pointer nor a reference can be taken to one.
#define __PROPERTY(N, NAME, COLOR, ...) \
    __INLINE constexpr auto __get_##NAME() const { return __pick<__VA_ARGS__>(); } \
    __INLINE constexpr void __put_##NAME(__picked<N> value) { __place<__VA_ARGS__>(value); } \
    __declspec(property(get = __get_##NAME, put = __put_##NAME)) __picked<N> NAME, COLOR;
#define __SWIZZLES_4(P, C, ...) \
    __PROPERTY(4, P##x, C##r, __VA_ARGS__, 0) __PROPERTY(4, P##y, C##g, __VA_ARGS__, 1) \
    __PROPERTY(4, P##z, C##b, __VA_ARGS__, 2) __PROPERTY(4, P##w, C##a, __VA_ARGS__, 3)
#define __SWIZZLE_3(P, C, ...) __PROPERTY(3, P, C, __VA_ARGS__) __SWIZZLES_4(P, C, __VA_ARGS__)
#define __SWIZZLE_2(P, C, ...) __PROPERTY(2, P, C, __VA_ARGS__) \
    __SWIZZLE_3(P##x, C##r, __VA_ARGS__, 0) __SWIZZLE_3(P##y, C##g, __VA_ARGS__, 1) \
    __SWIZZLE_3(P##z, C##b, __VA_ARGS__, 2) __SWIZZLE_3(P##w, C##a, __VA_ARGS__, 3)
#define __SWIZZLE_1(P, C, I) __PROPERTY(1, P, C, I) \
    __SWIZZLE_2(P##x, C##r, I, 0) __SWIZZLE_2(P##y, C##g, I, 1) __SWIZZLE_2(P##z, C##b, I, 2) __SWIZZLE_2(P##w, C##a, I, 3)

template <class T, int N> struct __run { typedef vec<T, N> type; };
template <class T> struct __run<T, 1> { typedef T type; };

// The storage and the swizzles of a vector or a packed vector. The second member gives its size and alignment.
template <class T, int N, class Aligned> struct __components {
    union {
        T __parts[N];
        Aligned __aligned;
    };

    template <int M> using __picked = typename __run<T, M>::type;
    template <int... I> __INLINE constexpr const __picked<sizeof...(I)> __pick() const {
        static_assert(((I < N) && ...), "the vector has no such component");
        return __picked<sizeof...(I)>(__parts[I]...);
    }
    template <int... I> __INLINE constexpr void __place(__picked<sizeof...(I)> value) {
        static_assert(((I < N) && ...), "the vector has no such component");
        static_assert((0 + ... + (1 << I)) == (0 | ... | (1 << I)), "a component is assigned twice");
        int next = 0;
        ((__parts[I] = __part(value, next++)), ...);
    }
    __SWIZZLE_1(x, r, 0) __SWIZZLE_1(y, g, 1) __SWIZZLE_1(z, b, 2) __SWIZZLE_1(w, a, 3)

    __INLINE constexpr T &operator[](size_t i) { return __parts[i % N]; }
    __INLINE constexpr T operator[](size_t i) const { return __parts[i % N]; }
};

template <int Bytes> struct __block { typedef uchar type __attribute__((vector_size(Bytes))); };
template <class T, int N> using __aligned_components = __components<T, N, typename __block<sizeof(T) * (N + N % 2)>::type>;

#define __ARITHMETIC(OP, CHECK, ...) \
    friend __INLINE constexpr vec operator OP(vec a, vec b) { \
        static_assert(CHECK, "the vector's type has no such operator"); \
        __EACH(vec, __VA_ARGS__) \
    } \
    __INLINE constexpr vec &operator OP##=(vec b) { return *this = *this OP b; }
#define __RELATION(OP, CHECK) \
    friend __INLINE constexpr __truths operator OP(vec a, vec b) { \
        static_assert(CHECK, "the vector's type has no such operator"); \
        __EACH(__truths, __(a) OP __(b)) \
    }

template <class T, int N> struct vec : __aligned_components<T, N> {
    typedef __aligned_components<T, N> __base;
    typedef vec<bool, N> __truths;

    vec() = default;
    __INLINE constexpr vec(T x) : __base{} { __fill(0, x); __fill(1, x); __fill(2 % N, x); __fill(N - 1, x); }
    template <class U> __INLINE constexpr explicit vec(vec<U, N> v) : __base{} { __fill(0, v); }
    template <class A, class B, class... Rest> __INLINE constexpr vec(A a, B b, Rest... rest) : __base{} {
        static_assert(__size<A> + (__size<B> + ... + __size<Rest>) == N, "a constructor needs every component once");
        static_assert(__fits<A> && __fits<B> && (__fits<Rest> && ...), "a vector argument has another component type");
        int next = __fill(__fill(0, a), b);
        ((next = __fill(next, rest)), ...);
    }
    template <class A> static constexpr bool __fits = __size<A> == 1 || __is_same(__scalar<A>, T);
    template <class A> __INLINE constexpr int __fill(int at, A a) {
        this->__parts[at] = T(__part(a, 0));
        if constexpr (__size<A> > 1) this->__parts[at + 1] = T(__part(a, 1));
        if constexpr (__size<A> > 2) this->__parts[at + 2] = T(__part(a, 2));
        if constexpr (__size<A> > 3) this->__parts[at + 3] = T(__part(a, 3));
        return at + __size<A>;
    }

    // An unsigned component must not be promoted to an `int` that can overflow.
    static __INLINE constexpr auto __wide(T x) {
        if constexpr (__integer<T> && T(-1) > T(0)) return ulong(x); else return x;
    }
    __ARITHMETIC(+, !__boolean<T>, __(a) + __(b))
    __ARITHMETIC(-, !__boolean<T>, __(a) - __(b))
    __ARITHMETIC(*, !__boolean<T>, __wide(__(a)) * __(b))
    __ARITHMETIC(/, !__boolean<T>, __quotient(__(a), __(b)))
    __ARITHMETIC(%, __integer<T>, __remainder(__(a), __(b)))
    __ARITHMETIC(&, true, __(a) & __(b))
    __ARITHMETIC(|, true, __(a) | __(b))
    __ARITHMETIC(^, true, __(a) ^ __(b))
    __ARITHMETIC(<<, __integer<T>, ulong(__(a)) << (__(b) & (8 * sizeof(T) - 1)))
    __ARITHMETIC(>>, __integer<T>, __(a) >> (__(b) & (8 * sizeof(T) - 1)))
    __RELATION(==, true) __RELATION(!=, true)
    __RELATION(<, !__boolean<T>) __RELATION(<=, !__boolean<T>) __RELATION(>, !__boolean<T>) __RELATION(>=, !__boolean<T>)
    __RELATION(&&, __boolean<T>) __RELATION(||, __boolean<T>)
    friend __INLINE constexpr vec operator-(vec a) { __EACH(vec, -__(a)) }
    friend __INLINE constexpr vec operator~(vec a) {
        static_assert(__integer<T>, "only integers have a complement");
        __EACH(vec, ~__(a))
    }
    friend __INLINE constexpr vec operator!(vec a) {
        static_assert(__boolean<T>, "only Booleans have a negation");
        __EACH(vec, !__(a))
    }
};

template <class T, int N> struct packed_vec : __components<T, N, T> {
    typedef vec<T, N> __vector;

    packed_vec() = default;
    __INLINE constexpr packed_vec(__vector v) : __components<T, N, T>{} {
        for (int i = 0; i < N; i++) this->__parts[i] = v.__parts[i];
    }
    __INLINE constexpr operator __vector() const { __EACH(__vector, this->__parts[__i]) }
};

template <class T, int C, int R> struct matrix {
    static_assert(__floating<T>, "a matrix is of float or half");
    typedef vec<T, R> __column;
    typedef vec<T, C> __row;
    __column __columns[C];

    matrix() = default;
    __INLINE constexpr explicit matrix(T diagonal) : __columns{} {
        for (int i = 0; i < C && i < R; i++) __columns[i].__parts[i] = diagonal;
    }
    template <class U> __INLINE constexpr explicit matrix(matrix<U, C, R> m) : __columns{} {
        for (int i = 0; i < C; i++) __columns[i] = __column(m[i]);
    }
    template <class... Rest> __INLINE constexpr matrix(__column a, __column b, Rest... rest) : __columns{a, b, rest...} {
        static_assert(sizeof...(Rest) + 2 == C && (__is_same(Rest, __column) && ...), "a constructor needs every column");
    }
    __INLINE constexpr __column &operator[](size_t i) { return __columns[i % C]; }
    __INLINE constexpr const __column &operator[](size_t i) const { return __columns[i % C]; }

#define __COLUMNS(RESULT, COUNT, ...) \
    RESULT __m{}; \
    _Pragma("unroll") for (int __c = 0; __c < COUNT; __c++) __m[__c] = __VA_ARGS__; \
    return __m;
    friend __INLINE constexpr matrix operator+(matrix a, matrix b) { __COLUMNS(matrix, C, a[__c] + b[__c]) }
    friend __INLINE constexpr matrix operator-(matrix a, matrix b) { __COLUMNS(matrix, C, a[__c] - b[__c]) }
    friend __INLINE constexpr matrix operator*(matrix m, T s) { __COLUMNS(matrix, C, m[__c] * s) }
    friend __INLINE constexpr matrix operator*(T s, matrix m) { return m * s; }
    friend constexpr __column operator*(matrix m, __row v) {
        __column sum = m[0] * v[0] + m[1] * v[1];
        if constexpr (C > 2) sum += m[2] * v[2];
        if constexpr (C > 3) sum += m[3] * v[3];
        return sum;
    }
    friend constexpr __row operator*(__column v, matrix m) { __EACH(__row, dot(v, m[__i])) }
    template <int K> friend constexpr matrix<T, K, R> operator*(matrix a, matrix<T, K, C> b) {
        typedef matrix<T, K, R> __product;
        __COLUMNS(__product, K, a * b[__c])
    }
    template <class B> __INLINE constexpr matrix &operator*=(B b) { return *this = *this * b; }
};

#define __MATRICES(T, C) \
    typedef matrix<T, C, 2> T##C##x2; typedef matrix<T, C, 3> T##C##x3; typedef matrix<T, C, 4> T##C##x4;
__MATRICES(float, 2) __MATRICES(float, 3) __MATRICES(float, 4) __MATRICES(half, 2) __MATRICES(half, 3) __MATRICES(half, 4)

// Arrays of textures and samplers.
template <class T, size_t N> struct array {
    T __elements[N];
    __INLINE constexpr T &operator[](size_t i) { return __elements[i % N]; }
    __INLINE constexpr const T &operator[](size_t i) const { return __elements[i % N]; }
    constexpr size_t size() const { return N; }
};

} // namespace metal

// A vector's name is known both inside the namespace and outside it.
#define __NAMED(NAME, ...) typedef metal::__VA_ARGS__ NAME; namespace metal { using ::NAME; }
#define __VECTORS(T) __NAMED(T##2, vec<T, 2>) __NAMED(T##3, vec<T, 3>) __NAMED(T##4, vec<T, 4>)
#define __PACKED(T) __VECTORS(T) __NAMED(packed_##T##2, packed_vec<T, 2>) \
    __NAMED(packed_##T##3, packed_vec<T, 3>) __NAMED(packed_##T##4, packed_vec<T, 4>)
__VECTORS(bool) __VECTORS(ulong) __PACKED(char) __PACKED(uchar) __PACKED(short) __PACKED(ushort) __PACKED(int)
__PACKED(uint) __PACKED(long) __PACKED(half) __PACKED(bfloat) __PACKED(float)

// Tables 2.3 to 2.5. Asking also puts the common types into the precompiled header.
#define __LAYOUT(T, SIZE, ALIGNMENT) static_assert(sizeof(T) == SIZE && alignof(T) == ALIGNMENT, #T);
#define __WORDS(T) __LAYOUT(T##2, 8, 8) __LAYOUT(T##3, 16, 16) __LAYOUT(T##4, 16, 16) __LAYOUT(packed_##T##3, 12, 4)
__WORDS(float) __WORDS(int) __WORDS(uint) __LAYOUT(bool2, 2, 2) __LAYOUT(bool3, 4, 4) __LAYOUT(bool4, 4, 4)
__LAYOUT(half2, 4, 4) __LAYOUT(half3, 8, 8) __LAYOUT(metal::float3x3, 48, 16) __LAYOUT(metal::float3x2, 24, 8)

constexpr metal::__divider __by;

template <class To, class From> __INLINE To as_type(From from) {
    static_assert(sizeof(To) == sizeof(From) && metal::__size<To> && metal::__size<From>, "as_type keeps the size");
    static_assert(!metal::__boolean<To> && !metal::__boolean<From>, "as_type takes no Booleans");
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}
