// What involves other threads: barriers, atomics, SIMD-groups, derivatives, interpolation and discarding.

extern "C" void *__allocate(size_t) __asm__(__SYMBOL("malloc"));
extern "C" void __release(void *) __asm__(__SYMBOL("free"));

// Where a thread is: the number of each call that leads there, outermost in the highest bits. The harness passes one
// to every function that can wait for other threads.
struct __at {
    sp_position position;
    int shift;
    __INLINE constexpr __at then(uint call) const {
        return shift < 0 ? *this : __at{position | sp_position(call < 1023 ? call : 1023) << shift, shift - 10};
    }
};
constexpr __at __site = {0, 54};

// The running thread. Threads take turns, and change only inside a call to the host.
struct __thread_state {
    sp_invocation *invocation;
    // Where a discarded fragment goes, if no other thread needs it to run on.
    void *exit[5];
    bool can_exit, is_discarded;
    // The buffers that it can write, and what they held before a discarded fragment's turn.
    struct buffer { const sp_descriptor *descriptor; void *before; } *buffers;
    int buffer_count;
    // The last texel written to a texture that has had no fence since.
    void *unfenced_image;
    int unfenced_address[3];

    void begin_turn() {
        for (int i = 0; is_discarded && i < buffer_count; i++) {
            const sp_descriptor &buffer = *buffers[i].descriptor;
            buffers[i].before = __builtin_memcpy(__allocate(buffer.size), buffer.data, buffer.size);
        }
    }
    void end_turn() {
        for (int i = 0; is_discarded && i < buffer_count; i++) {
            __builtin_memcpy(buffers[i].descriptor->data, buffers[i].before, buffers[i].descriptor->size);
            __release(buffers[i].before);
        }
    }
};
static __thread_state *__current;

// Calls the host, which may run other threads meanwhile.
struct __host {
    __thread_state *thread_state = __current;
    sp_invocation *invocation = thread_state->invocation;
    __INLINE __host() { if (thread_state->is_discarded) thread_state->end_turn(); }
    __INLINE ~__host() { if ((__current = thread_state)->is_discarded) thread_state->begin_turn(); }
};
#define __CALL_HOST(NAME, ...) ({ __host __h; __h.invocation->host->NAME(__h.invocation, ##__VA_ARGS__); })

// The harness puts one in the body of each loop, so that a SIMD-group's threads meet again after every round.
struct __round {
    __at end;
    ~__round() { if (__current->invocation->host->converge) __CALL_HOST(converge, end.position); }
};

namespace metal {

template <class T> constexpr uint __code = __boolean<T> ? SP_BOOL : __is_same(__scalar<T>, half) ? SP_F16
    : __floating<T> ? SP_F32 : SP_I8 + 2 * __builtin_ctz(sizeof(__scalar<T>)) + (__scalar<T>(-1) > 0);
template <class T> __INLINE void __to_bits(T value, uint64_t *bits) {
    for (int i = 0; i < __size<T>; i++) __builtin_memcpy(bits + i, &__part(value, i), sizeof(__scalar<T>));
}
template <class T> __INLINE T __from_bits(const uint64_t *bits) {
    T value{};
    for (int i = 0; i < __size<T>; i++) __builtin_memcpy(&__part(value, i), bits + i, sizeof(__scalar<T>));
    return value;
}

enum class mem_flags { mem_none = 0, mem_device = 1, mem_threadgroup = 2, mem_texture = 4 };
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
enum memory_order { memory_order_relaxed, memory_order_seq_cst };
enum thread_scope { thread_scope_thread, thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };

inline void threadgroup_barrier(mem_flags) { __CALL_HOST(barrier); }
inline void simdgroup_barrier(__at at, mem_flags) { __round{at}; }
inline void atomic_thread_fence(mem_flags, memory_order, thread_scope = thread_scope_device) {}

template <class T> struct atomic {
    static_assert(__is_same(T, int) || __is_same(T, uint) || __is_same(T, float), "the type has no atomic operations");
    T __value;
    atomic(const atomic &) = delete;
    atomic() = default;
};
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<float> atomic_float;

#define __RELAXED(ORDER) __attribute__((enable_if(ORDER == memory_order_relaxed, "the order must be relaxed")))
template <class T> __INLINE T atomic_load_explicit(const atomic<T> *object, memory_order order) __RELAXED(order) {
    return object->__value;
}
template <class T>
__INLINE void atomic_store_explicit(atomic<T> *object, __scalar<T> value, memory_order order) __RELAXED(order) {
    object->__value = value;
}

// A weak exchange may fail for no reason, and here every second one does.
inline bool __fails_spuriously() {
    static bool fails;
    return fails = !fails;
}
template <class T> bool __exchange_weak(T &object, T &expected, T desired) {
    if (__builtin_memcmp(&object, &expected, sizeof(T)) != 0 || __fails_spuriously()) return expected = object, false;
    return object = desired, true;
}
template <class T> __INLINE bool atomic_compare_exchange_weak_explicit(
    atomic<T> *object, T *expected, __scalar<T> desired, memory_order success, memory_order failure
) __RELAXED(success) __RELAXED(failure) {
    return __exchange_weak(object->__value, *expected, desired);
}

// Each atomic operation: its name, the types that have it, and the new value from `old` and `x`. Integers wrap.
#define __MODIFICATIONS(DEFINE) \
    DEFINE(exchange, true, x) \
    DEFINE(fetch_add, true, __integer<T> ? T(uint(old) + uint(x)) : T(float(old) + float(x))) \
    DEFINE(fetch_sub, true, __integer<T> ? T(uint(old) - uint(x)) : T(float(old) - float(x))) \
    DEFINE(fetch_min, __integer<T>, min(old, x)) DEFINE(fetch_max, __integer<T>, max(old, x)) \
    DEFINE(fetch_and, __integer<T>, old & x) DEFINE(fetch_or, __integer<T>, old | x) \
    DEFINE(fetch_xor, __integer<T>, old ^ x)
#define __ATOMIC(NAME, CHECK, ...) \
    template <class T, __if<CHECK> = 0> \
    __INLINE T atomic_##NAME##_explicit(atomic<T> *object, __scalar<T> x, memory_order order) __RELAXED(order) { \
        T old = object->__value; \
        object->__value = __VA_ARGS__; \
        return old; \
    }
__MODIFICATIONS(__ATOMIC)

template <class R, class T> R __together(__at at, uint operation, T data, uint lane = 0, uint scan = SP_REDUCE) {
    sp_subgroup_call call = {operation, scan, __code<T>, __size<T>, lane};
    __to_bits(data, call.value);
    __CALL_HOST(subgroup, at.position, &call);
    return __from_bits<R>(call.value);
}

class simd_vote {
    ulong __mask;

public:
    typedef ulong vote_t;
    explicit constexpr simd_vote(vote_t mask = 0) : __mask(mask) {}
    explicit constexpr operator vote_t() const { return __mask; }
};
template <class = void> simd_vote simd_ballot(__at at, bool predicate) {
    uint2 words = __together<uint2>(at, SP_BALLOT, predicate);
    return simd_vote(words.x | ulong(words.y) << 32);
}
template <class = void> bool simd_is_first(__at at) { return __together<bool>(at, SP_ELECT, false); }
#define __VOTE(NAME, OPERATION) template <class = void> bool NAME(__at at, bool x) { return __together<bool>(at, OPERATION, x); }
__VOTE(simd_all, SP_ALL) __VOTE(simd_any, SP_ANY) __VOTE(quad_all, SP_QUAD_ALL) __VOTE(quad_any, SP_QUAD_ANY)

template <class T> constexpr bool __travels = (__floating<T> || __integer<T>) && sizeof(__scalar<T>) < 8;
#define __PERMUTE(NAME, OPERATION, LANE) \
    template <class T, __if<__travels<T>> = 0> T NAME(__at at, T data, ushort lane) { \
        return __together<T>(at, OPERATION, data, LANE); \
    }
__PERMUTE(simd_broadcast, SP_SHUFFLE, lane) __PERMUTE(simd_shuffle, SP_SHUFFLE, lane)
__PERMUTE(simd_shuffle_xor, SP_SHUFFLE_XOR, lane) __PERMUTE(quad_shuffle_xor, SP_SHUFFLE_XOR, lane & 3)
__PERMUTE(simd_shuffle_up, SP_SHUFFLE_UP, lane) __PERMUTE(simd_shuffle_down, SP_SHUFFLE_DOWN, lane)
__PERMUTE(simd_shuffle_rotate_down, SP_ROTATE, lane)
__PERMUTE(quad_broadcast, SP_QUAD_BROADCAST, lane) __PERMUTE(quad_shuffle, SP_QUAD_BROADCAST, lane)
#define __REDUCE(NAME, CHECK, OPERATION, SCAN) \
    template <class T, __if<__travels<T> && CHECK> = 0> T NAME(__at at, T data) { \
        return __together<T>(at, OPERATION, data, 0, SCAN); \
    }
#define __SCANS(NAME, OPERATION) __REDUCE(simd_##NAME, true, OPERATION, SP_REDUCE) \
    __REDUCE(simd_prefix_inclusive_##NAME, true, OPERATION, SP_INCLUSIVE) \
    __REDUCE(simd_prefix_exclusive_##NAME, true, OPERATION, SP_EXCLUSIVE)
__SCANS(sum, SP_ADD) __SCANS(product, SP_MULTIPLY) __REDUCE(simd_broadcast_first, true, SP_BROADCAST_FIRST, SP_REDUCE)
__REDUCE(simd_min, true, SP_MIN, SP_REDUCE) __REDUCE(simd_max, true, SP_MAX, SP_REDUCE)
__REDUCE(simd_and, __integer<T>, SP_AND, SP_REDUCE) __REDUCE(simd_or, __integer<T>, SP_OR, SP_REDUCE)
__REDUCE(simd_xor, __integer<T>, SP_XOR, SP_REDUCE)

template <class T, __if<__floating<T>> = 0> T __derivative(__at at, uint kind, T x) {
    float values[4] = {};
    for (int i = 0; i < __size<T>; i++) values[i] = __part(x, i);
    __CALL_HOST(derivative, at.position, kind, values);
    __EACH(T, values[__i])
}
template <class T> T dfdx(__at at, T x) { return __derivative(at, SP_DX_FINE, x); }
template <class T> T dfdy(__at at, T x) { return __derivative(at, SP_DY_FINE, x); }
template <class T> T fwidth(__at at, T x) { return fabs(dfdx(at, x)) + fabs(dfdy(at, x)); }

// The specification does not say that a discarded fragment becomes a helper, so here it does not.
inline bool simd_is_helper_thread() { return __current->invocation->built_ins.is_helper && !__current->is_discarded; }

__attribute__((noinline)) inline void discard_fragment() {
    __thread_state &state = *__current;
    if (state.invocation->built_ins.is_helper) return;
    state.invocation->built_ins.is_helper = 1;
    if (state.can_exit) __builtin_longjmp(state.exit, 1);
    state.is_discarded = true;
    state.begin_turn();
}

inline float2 get_sample_position(uint index) {
    const sp_built_ins &given = __current->invocation->built_ins;
    if (index != uint(given.sample_id)) __undefined("(in this emulation) the position of another sample");
    return float2(given.sample_position[0], given.sample_position[1]);
}

namespace interpolation { struct perspective; struct no_perspective; }
template <class T, class Correction> struct interpolant {
    static_assert(__floating<T>, "only floats are interpolated");
    uint __word;
    T __sample(uint place, int sample = 0, float x = 0, float y = 0) const {
        __EACH(T, __CALL_HOST(interpolate, __word + __i, place, sample, x, y))
    }
    T interpolate_at_center() const { return __sample(SP_AT_CENTER); }
    T interpolate_at_centroid() const { return __sample(SP_AT_CENTROID); }
    T interpolate_at_sample(uint sample) const { return __sample(SP_AT_SAMPLE, sample); }
    T interpolate_at_offset(float2 offset) const { return __sample(SP_AT_OFFSET, 0, offset.x - 0.5f, offset.y - 0.5f); }
};

} // namespace metal
