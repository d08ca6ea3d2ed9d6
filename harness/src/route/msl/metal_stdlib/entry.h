// What the generated call of an entry point uses. It is no part of Metal.

// Clang calls these in place of signed arithmetic that overflows.
#define __OVERFLOW(NAME) \
    extern "C" __attribute__((used)) inline void __ubsan_handle_##NAME##_overflow_minimal_abort() { \
        __undefined("signed integer overflow"); \
    }
#define __DEFINE_HANDLERS __OVERFLOW(add) __OVERFLOW(sub) __OVERFLOW(mul) __OVERFLOW(negate) __OVERFLOW(divrem)

// Hides a function constant's value, which is not known when Metal compiles.
template <class T> T __function_constant(uint64_t bits) {
    return metal::__boolean<T> ? T(bits != 0) : metal::__from_bits<T>(&bits);
}

#define is_function_constant_defined(NAME) __has_##NAME

template <class T> using __word_of = typename metal::__word<metal::__scalar<T>>::type;

template <class T> __INLINE void __receive(T &value, const void *words) {
    for (int i = 0; i < metal::__size<T>; i++) {
        __word_of<T> word;
        __builtin_memcpy(&word, static_cast<const uint *>(words) + i, 4);
        metal::__part(value, i) = word;
    }
}

template <class T> __INLINE void __send(T value, void *words) {
    for (int i = 0; i < metal::__size<T>; i++) {
        __word_of<T> word = metal::__part(value, i);
        __builtin_memcpy(static_cast<uint *>(words) + i, &word, 4);
    }
}

template <class T, size_t N> __INLINE void __send(const T (&values)[N], void *words) {
    static_assert(N <= SP_DISTANCES, "there are 8 clip distances");
    __builtin_memcpy(words, values, sizeof values);
}

// The built-in inputs that the engine does not give as Metal has them.
struct __derived_built_ins {
    uint size[3], in_grid[3], index;
    // Metal gives the pixel's centre even to a function that runs for each sample.
    float position[4];

    __INLINE __derived_built_ins(const sp_built_ins &given, uint x, uint y, uint z)
        : size{x, y, z},
          in_grid{given.workgroup_id[0] * x + given.local_id[0], given.workgroup_id[1] * y + given.local_id[1],
                  given.workgroup_id[2] * z + given.local_id[2]},
          index((given.local_id[2] * y + given.local_id[1]) * x + given.local_id[0]),
          position{int(given.frag_coord[0]) + 0.5f, int(given.frag_coord[1]) + 0.5f, given.frag_coord[2], given.frag_coord[3]} {}
};

template <class T, class Source> __INLINE T __vector_at(const Source *parts) {
    using namespace metal;
    __EACH(T, parts[__i])
}

__INLINE const sp_descriptor *__descriptor(const sp_invocation *invocation, uint resource, uint element) {
    const sp_binding &binding = invocation->bindings[resource];
    if (element >= binding.count) __undefined("an argument that nothing is bound to");
    return binding.descriptors + element;
}

// The memory of a linear texture. A helper thread gets some that nothing reads.
inline void *__texels(sp_invocation *invocation, const sp_descriptor *image) {
    static uint unread[1 << 24];
    sp_image_call call = {SP_IMAGE_POINTER, SP_2D, 0, SP_U32, image->data};
    invocation->host->image(invocation, 0, &call);
    return call.pointer ? call.pointer : unread;
}

#pragma clang diagnostic pop
