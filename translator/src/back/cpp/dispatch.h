/* A host for compute shaders. A file that wants it defines SHADERPROOF_DISPATCH before it includes this header. */
#if defined(__cplusplus) && defined(SHADERPROOF_DISPATCH) && !defined(SHADERPROOF_DISPATCH_H)
#define SHADERPROOF_DISPATCH_H

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace sp {

/* The threads of a workgroup. */
struct team {
    uint32_t size = 0, waiting = 0, ended = 0;
    uint64_t barriers = 0, workgroups = 0;
    std::mutex mutex;
    std::condition_variable changed;

    void wait(bool has_ended) {
        std::unique_lock<std::mutex> lock(mutex);
        const uint64_t &awaited = has_ended ? workgroups : barriers, before = awaited;
        ++(has_ended ? ended : waiting);
        if (waiting + ended == size) {
            ++(waiting ? barriers : workgroups);
            (waiting ? waiting : ended) = 0;
            changed.notify_all();
        }
        changed.wait(lock, [&] { return awaited != before; });
    }
};

/* Runs x * y * z workgroups, one after another: on this thread, or with a thread for each invocation if the shader has
   barriers. It runs nothing and returns false if the shader is of another stage, has subgroup operations or
   derivatives, or uses images and gets no `image`. */
inline bool dispatch(const sp_shader &shader, const sp_binding *bindings, uint32_t x, uint32_t y = 1, uint32_t z = 1,
                     void (*image)(sp_invocation *, sp_position, sp_image_call *) = nullptr, void *user = nullptr) {
    const uint32_t lacking = SP_SUBGROUPS | SP_DERIVATIVES | (image ? 0 : SP_IMAGES), *size = shader.workgroup_size;
    if (shader.version != SP_VERSION || shader.stage != SP_COMPUTE || (shader.features & lacking)) return false;
    struct member : sp_invocation { team *own; };
    struct alignas(16) cell { unsigned char bytes[16]; };
    std::vector<cell> memory(shader.workgroup_bytes / sizeof(cell) + 1);
    sp_host host{};
    host.barrier = [](sp_invocation *invocation) { static_cast<member *>(invocation)->own->wait(false); };
    host.image = image;
    team all;
    all.size = size[0] * size[1] * size[2];

    const auto run = [&](uint32_t first, uint32_t end) {
        member it{{&host, user, bindings, memory.data(), nullptr, nullptr, {}}, &all};
        sp_built_ins &ids = it.built_ins;
        ids.workgroup_count[0] = x, ids.workgroup_count[1] = y, ids.workgroup_count[2] = z;
        ids.subgroup_size = 1, ids.subgroup_count = all.size;
        for (uint64_t group = 0; group < uint64_t(x) * y * z; group++) {
            ids.workgroup_id[0] = uint32_t(group % x), ids.workgroup_id[1] = uint32_t(group / x % y);
            ids.workgroup_id[2] = uint32_t(group / x / y);
            for (uint32_t i = first; i < end; i++) {
                ids.local_id[0] = i % size[0], ids.local_id[1] = i / size[0] % size[1], ids.local_id[2] = i / size[0] / size[1];
                ids.subgroup_id = i;
                shader.run(&it);
            }
            if (shader.features & SP_BARRIERS) all.wait(true);
        }
    };
    std::vector<std::thread> others;
    for (uint32_t i = 1; i < all.size && (shader.features & SP_BARRIERS); i++) others.emplace_back(run, i, i + 1);
    run(0, all.size - uint32_t(others.size()));
    for (std::thread &other : others) other.join();
    return true;
}

} /* namespace sp */
#endif
