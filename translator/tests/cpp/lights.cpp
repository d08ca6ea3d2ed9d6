#include "shaderproof.h"

namespace sp::shader_shaderproof_get_interface {
namespace {

struct Light {
    vec3 direction;
    float power;
};

template <class T, int N> vec<T, 3> xyz(vec<T, N> v) { return {v.x, v.y, v.z}; }

#ifdef SP_CONSTANT_3
const float cutoff(SP_CONSTANT_3);
#else
const float cutoff = 0.5f;
#endif

struct Shader : shader {
    image albedo = bind_image(0, SP_2D, SP_F32);
    buffer Scene = bind_buffer(1);
    vec2 uv{};
    vec3 normal{};
    vec4 gl_FragCoord{};
    vec3 colour{};
    float gl_FragDepth{};

    vec4 blur(sp_position here, vec2 centre) {
        vec4 sum = splat<4>(0.0f);
        for (int i = 0; i < Scene.load<int>(/* taps */ 112); i = add(i, 1)) {
            converge(here + 2);
            sum += albedo.at(centre + splat<2>(float(i)) * 0.125f).sample<vec4>(here + 1);
        }
        return sum / splat<4>(float(Scene.load<int>(/* taps */ 112)));
    }

    void main() {
        vec4 surface = blur(1, uv);
        if (surface.w < cutoff) {
            discard();
            return;
        }
        for (uint i = 0u; i < 4u; i++) {
            Light light = Light{Scene.load<vec3>(/* lights.direction */ 48 + 16ull * i), Scene.load<float>(/* lights.power */ 60 + 16ull * i)};
            surface = join(xyz(surface) * (light.power * max(dot(light.direction, normal), 0.0f)), surface.w);
        }
        colour = Scene.load<mat<float, 4, 3>>(/* tint */ 0, 16, 4) * surface;
        gl_FragDepth = gl_FragCoord.z;
    }

    void run() {
        copy_built_in(gl_FragCoord, built_ins.frag_coord);
        uv = read_input<vec2>(0);
        normal = read_input<vec3>(4);
        main();
        copy_built_in(built_ins.frag_depth, gl_FragDepth);
        write_output(0, colour);
    }
};

const sp_resource sp_resources[] = {
    {"albedo", SP_COMBINED_IMAGE_SAMPLER, 0, 0, 1},
    {"Scene", SP_UNIFORM_BUFFER, 0, 1, 1},
};

const sp_varying sp_inputs[] = {
    {"uv", 0, 0, 0, SP_F32, 2, 0},
    {"normal", 1, 0, 0, SP_F32, 3, SP_CENTROID},
};

const sp_varying sp_outputs[] = {
    {"colour", 0, 0, 0, SP_F32, 3, 0},
};

void sp_run(sp_invocation *invocation) { Shader{{invocation, invocation->built_ins}}.run(); }

const sp_shader sp_description = {
    SP_VERSION, SP_FRAGMENT, SP_DERIVATIVES | SP_IMAGES | SP_DISCARDS | SP_WRITES_DEPTH | SP_NO_OTHER_BUILT_INS,
    {1, 1, 1}, 0, 0, 2, 2, 1, 7, 3, 0,
    sp_resources, sp_inputs, sp_outputs, sp_run,
};

}
}

extern "C" SP_EXPORT const sp_shader *shaderproof_get_interface() { return &sp::shader_shaderproof_get_interface::sp_description; }
