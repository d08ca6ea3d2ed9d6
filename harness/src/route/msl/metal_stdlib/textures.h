// Textures and samplers. One template serves every type, and checks each call against that type's signatures.

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };
enum memory_coherence { memory_coherence_threadgroup, memory_coherence_device };

struct sampler { void *__handle; };

#define __OPTION(NAME) struct NAME { float __value; explicit constexpr NAME(float value) : __value(value) {} };
__OPTION(bias) __OPTION(level) __OPTION(min_lod_clamp)
template <int Dimension, int Axes> struct __gradient {
    vec<float, Axes> __x, __y;
    constexpr __gradient(vec<float, Axes> x, vec<float, Axes> y) : __x(x), __y(y) {}
};
typedef __gradient<SP_2D, 2> gradient2d;
typedef __gradient<SP_3D, 3> gradient3d;
typedef __gradient<SP_CUBE, 3> gradientcube;

template <class T> struct sparse_color {
    T __value;
    constexpr bool resident() const { return true; }
    constexpr T value() const { return __value; }
};

// Whether `given` is all the letters of `required`, and then those of one of the `choices`, which spaces separate.
constexpr bool __is_signature(const char *given, const char *required, const char *choices) {
    for (; *required; required++)
        if (*required != '-' && *required != *given++) return false;
    for (const char *rest = given; *given; choices++) {
        if (*choices == ' ' || *choices == 0) {
            if (rest && *rest == 0) return true;
            if (*choices == 0) return false;
            rest = given;
        } else {
            rest = rest && *rest == *choices ? rest + 1 : nullptr;
        }
    }
    return true;
}

inline void __operate(__at at, sp_image_call &call) {
    for (int offset : call.offset)
        if (offset < -8 || offset > 7) __undefined("a texture offset outside -8 to 7");
    __thread_state &state = *__current;
    if (call.operation == SP_IMAGE_WRITE) {
        state.unfenced_image = call.image;
        __builtin_memcpy(state.unfenced_address, call.address, sizeof call.address);
    } else if (call.operation == SP_IMAGE_READ && call.image == state.unfenced_image
               && __builtin_memcmp(state.unfenced_address, call.address, sizeof call.address) == 0) {
        __undefined("reading a texel that the thread wrote, without a fence");
    }
    __CALL_HOST(image, at.position, &call);
}

template <class T> struct __word { typedef T type; };
template <> struct __word<half> { typedef float type; };
template <> struct __word<char> { typedef int type; };
template <> struct __word<uchar> { typedef uint type; };
template <> struct __word<short> { typedef int type; };
template <> struct __word<ushort> { typedef uint type; };

// Whether the entry point is a fragment function. The harness defines it.
extern const bool __is_fragment;

template <class T, access Access, int Dimension, int Flags, bool IsDepth> struct __texture {
    static_assert(IsDepth ? __is_same(T, float) : __size<T> == 1 && (__floating<T> || (__integer<T> && sizeof(T) % 2 == 0 && sizeof(T) < 8)),
                  "no texture has this component type");
    static_assert(!(Flags & SP_MULTISAMPLED) || Access == access::read, "a multisampled texture is only read");
    static_assert(Dimension != SP_BUFFER || Access != access::sample, "a texture buffer is not sampled");
    void *__handle;

    static constexpr bool __is_layered = Flags & SP_ARRAYED, __is_cube = Dimension == SP_CUBE;
    static constexpr bool __is_multisampled = Flags & SP_MULTISAMPLED;
    static constexpr int __axes = Dimension == SP_2D ? 2 : Dimension == SP_3D || __is_cube ? 3 : 1;
    static constexpr int __address_axes = __is_cube ? 2 : __axes;
    static constexpr bool __has_levels = __axes > 1 && !__is_multisampled;
    typedef typename __run<float, __axes>::type __coordinate;
    typedef typename __run<uint, __address_axes>::type __address;
    typedef vec<T, 4> __four;
    typedef typename __run<T, IsDepth ? 1 : 4>::type __texel;
    // The host gives and takes 32 bits.
    typedef vec<typename __word<T>::type, 4> __words;

    // A letter for each kind of argument.
    template <class A> static constexpr char __letter = __is_same(A, bias) ? 'b' : __is_same(A, level) ? 'l'
        : __is_same(A, min_lod_clamp) ? 'm' : __is_same(A, __gradient<Dimension, __axes>) ? 'g'
        : __is_same(A, component) ? 'c' : __is_same(A, __like<__coordinate, int>) && __axes > 1 ? 'o'
        : __is_integral(A) ? 'u' : __is_same(A, float) ? 'f' : '?';
    template <class... A> static constexpr bool __takes(bool compares, const char *choices) {
        const char given[] = {__letter<A>..., 0}, required[] = {__is_layered ? 'u' : '-', compares ? 'f' : '-', 0};
        return __is_signature(given, required, choices);
    }
    static constexpr const char *__sample_options =
        __axes == 1 ? "" : __is_cube ? "b l g m bm gm" : "b l g m bm gm o bo lo go mo bmo gmo";

    __INLINE sp_image_call __call(uint operation) const {
        return {operation, Dimension, Flags, __floating<T> ? SP_F32 : T(-1) < 0 ? SP_I32 : SP_U32, __handle};
    }
    template <class A> static __INLINE void __note(sp_image_call &call, A a) {
        constexpr char letter = __letter<A>;
        if constexpr (letter == 'u') call.coordinate[__axes] = uint(a);
        if constexpr (letter == 'f') call.flags |= SP_COMPARE, call.reference = a;
        if constexpr (letter == 'b' || letter == 'l') call.lod = a.__value;
        if constexpr (letter == 'l' || letter == 'g') call.flags &= ~SP_IMPLICIT_LOD;
        if constexpr (letter == 'm') call.flags |= SP_MINIMUM_LOD, call.minimum_lod = a.__value;
        if constexpr (letter == 'c') call.component = int(a);
        if constexpr (letter == 'g') call.flags |= SP_GRADIENTS;
        for (int i = 0; i < __axes; i++) {
            if constexpr (letter == 'o') call.offset[i] = a[i];
            if constexpr (letter == 'g') call.gradients[0][i] = a.__x[i], call.gradients[1][i] = a.__y[i];
        }
    }
    template <class... A> sp_image_call __filter(__at at, uint operation, sampler s, __coordinate where, A... rest) const {
        static_assert(Access == access::sample && !__is_multisampled, "the texture cannot be sampled");
        sp_image_call call = __call(operation);
        call.sampler = s.__handle;
        if (__is_fragment && __axes > 1 && operation != SP_IMAGE_GATHER) call.flags |= SP_IMPLICIT_LOD;
        for (int i = 0; i < __axes; i++) call.coordinate[i] = __part(where, i);
        (__note(call, rest), ...);
        __operate(at, call);
        return call;
    }
    template <class R> static __INLINE R __result(const sp_image_call &call) {
        __words words = __from_bits<__words>(call.texel);
        __EACH(R, __(words))
    }

#define __FILTER(NAME, R, CHECK, OPERATION, COMPARES, OPTIONS) \
    template <class... A> R NAME(__at at, sampler s, __coordinate where, A... rest) const { \
        static_assert(CHECK && __takes<A...>(COMPARES, OPTIONS), "the texture has no such " #NAME); \
        return __result<R>(__filter(at, OPERATION, s, where, rest...)); \
    } \
    template <class... A> sparse_color<R> sparse_##NAME(__at at, A... all) const { return {NAME(at, all...)}; }
    __FILTER(sample, __texel, true, SP_IMAGE_SAMPLE, false, __sample_options)
    __FILTER(sample_compare, T, IsDepth, SP_IMAGE_SAMPLE, true, __sample_options)
    __FILTER(gather, __four, __address_axes == 2, SP_IMAGE_GATHER, false, __is_cube ? IsDepth ? "" : "c" : IsDepth ? "o" : "o oc")
    __FILTER(gather_compare, __four, IsDepth, SP_IMAGE_GATHER, true, __is_cube ? "" : "o")

    float __level_of_detail(__at at, sampler s, __coordinate where, int which) const {
        static_assert(__has_levels, "the texture has no levels");
        return as_type<float>(uint(__filter(at, SP_IMAGE_LOD, s, where).texel[which]));
    }
    float calculate_clamped_lod(__at at, sampler s, __coordinate where) const { return __level_of_detail(at, s, where, 0); }
    float calculate_unclamped_lod(__at at, sampler s, __coordinate where) const { return __level_of_detail(at, s, where, 1); }

    // After the coordinate come the face, the layer, and the sample or a level that may be left out.
    static constexpr int __indices = __is_cube + __is_layered + __is_multisampled;
    template <bool TakesLevel, class... A> __INLINE sp_image_call __locate(uint operation, __address where, A... rest) const {
        static_assert((__is_integral(A) && ...), "faces, layers, samples and levels are integers");
        static_assert(sizeof...(A) == __indices || (sizeof...(A) == __indices + 1 && TakesLevel), "wrong number of indices");
        sp_image_call call = __call(operation);
        const uint indices[] = {uint(rest)..., 0, 0}, *next = indices;
        for (int i = 0; i < __address_axes; i++) call.address[i] = __part(where, i);
        if (__is_cube && *next > 5) __undefined("a cube's face past the sixth");
        if (__is_cube) call.address[2] = *next++;
        if (__is_layered) call.address[__address_axes] = uint(call.address[__address_axes]) + *next++ * (__is_cube ? 6 : 1);
        (__is_multisampled ? call.sample : call.level) = *next;
        if (__axes == 1 && call.level != 0) __undefined("a level of a 1D texture");
        return call;
    }
    static constexpr bool __takes_level = !__is_multisampled && Dimension != SP_BUFFER;
    template <class... A> __texel read(__address where, A... rest) const {
        static_assert(Access != access::write, "the texture cannot be read");
        sp_image_call call = __locate<__takes_level>(SP_IMAGE_READ, where, rest...);
        __operate(__site, call);
        return __result<__texel>(call);
    }
    template <class... A> sparse_color<__texel> sparse_read(A... all) const { return {read(all...)}; }
    template <class... A> void write(__four color, __address where, A... rest) const {
        static_assert(!IsDepth && (Access == access::write || Access == access::read_write), "the texture cannot be written");
        sp_image_call call = __locate<__takes_level>(SP_IMAGE_WRITE, where, rest...);
        __to_bits(__words(color), call.texel);
        __operate(__site, call);
    }
    void fence() {
        static_assert(Access == access::read_write, "only a texture that is read and written has a fence");
        __current->unfenced_image = nullptr;
    }

    // The atomic functions end with their operands, so the indices before those are split off by count.
    template <class... A> T &__cell(T &spare, __address where, A... rest) const {
        static_assert(Access == access::read_write && __integer<T> && sizeof(T) == 4, "the texture has no atomic functions");
        sp_image_call call = __locate<false>(SP_IMAGE_POINTER, where, rest...);
        __operate(__site, call);
        return call.pointer ? *static_cast<T *>(call.pointer) : spare;
    }
    template <class... A> __four atomic_load(__address where, A... rest) const {
        T spare = 0;
        return __four(__cell(spare, where, rest...), 0, 0, 1);
    }
    template <class... A> void atomic_store(__four color, __address where, A... rest) const {
        T spare = 0;
        __cell(spare, where, rest...) = color.x;
    }
#define __WITH_INDICES(DEFINE, ...) \
    DEFINE((), (), __VA_ARGS__) DEFINE((uint i,), (, i), __VA_ARGS__) DEFINE((uint i, uint j,), (, i, j), __VA_ARGS__)
#define __LIST(...) __VA_ARGS__
#define __TEXEL_ATOMIC(PARAMETERS, INDICES, NAME, ...) \
    __four atomic_##NAME(__address where, __LIST PARAMETERS __four operand) const { \
        T spare = 0, &cell = __cell(spare, where __LIST INDICES), old = cell, x = operand.x; \
        cell = __VA_ARGS__; \
        return __four(old, 0, 0, 1); \
    }
#define __TEXEL_ATOMICS(NAME, CHECK, ...) __WITH_INDICES(__TEXEL_ATOMIC, NAME, __VA_ARGS__)
    __MODIFICATIONS(__TEXEL_ATOMICS)
#define __TEXEL_EXCHANGE(PARAMETERS, INDICES, ...) \
    bool atomic_compare_exchange_weak(__address where, __LIST PARAMETERS __four *expected, __four desired) const { \
        T spare = expected->x; \
        return __exchange_weak(__cell(spare, where __LIST INDICES), __part(*expected, 0), desired.x); \
    }
    __WITH_INDICES(__TEXEL_EXCHANGE, )

    template <bool Has, class... Level> uint __query(uint operation, int which, Level... level) const {
        static_assert(Has && sizeof...(Level) <= __takes_level, "the texture has no such query");
        sp_image_call call = __call(operation);
        call.level = (0 + ... + uint(level));
        __operate(__site, call);
        return call.texel[which];
    }
    template <class... L> uint get_width(L... level) const { return __query<true>(SP_IMAGE_SIZE, 0, level...); }
    template <class... L> uint get_height(L... level) const { return __query<(__axes > 1)>(SP_IMAGE_SIZE, 1, level...); }
    template <class... L> uint get_depth(L... level) const { return __query<Dimension == SP_3D>(SP_IMAGE_SIZE, 2, level...); }
    uint get_array_size() const { return __query<__is_layered>(SP_IMAGE_SIZE, 3); }
    uint get_num_mip_levels() const { return Dimension == SP_1D ? 0 : __query<__takes_level>(SP_IMAGE_LEVELS, 0); }
    uint get_num_samples() const { return __query<__is_multisampled>(SP_IMAGE_SAMPLES, 0); }
};

#define __TEXTURE(NAME, DEFAULT, DIMENSION, FLAGS, IS_DEPTH) \
    template <class T, access A = access::DEFAULT, memory_coherence = memory_coherence_threadgroup> \
    struct NAME : __texture<T, A, DIMENSION, FLAGS, IS_DEPTH> {};
#define __LAYERED(NAME, DEFAULT, DIMENSION, FLAGS, IS_DEPTH) __TEXTURE(NAME, DEFAULT, DIMENSION, FLAGS, IS_DEPTH) \
    __TEXTURE(NAME##_array, DEFAULT, DIMENSION, FLAGS | SP_ARRAYED, IS_DEPTH)
#define __PLANES(PREFIX, IS_DEPTH) __LAYERED(PREFIX##2d, sample, SP_2D, 0, IS_DEPTH) \
    __LAYERED(PREFIX##2d_ms, read, SP_2D, SP_MULTISAMPLED, IS_DEPTH) __LAYERED(PREFIX##cube, sample, SP_CUBE, 0, IS_DEPTH)
__PLANES(texture, false) __PLANES(depth, true) __LAYERED(texture1d, sample, SP_1D, 0, false)
__TEXTURE(texture3d, sample, SP_3D, 0, false) __TEXTURE(texture_buffer, read, SP_BUFFER, 0, false)

} // namespace metal
