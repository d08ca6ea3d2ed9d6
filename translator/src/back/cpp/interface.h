/* The C interface between a compiled shader and the program that runs it. SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef SHADERPROOF_INTERFACE_H
#define SHADERPROOF_INTERFACE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32)
#define SP_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define SP_EXPORT __attribute__((visibility("default")))
#else
#define SP_EXPORT
#endif

enum { SP_VERSION = 1, SP_DISTANCES = 8 };

enum sp_stage { SP_VERTEX, SP_FRAGMENT, SP_COMPUTE };

enum sp_scalar { SP_BOOL, SP_I8, SP_U8, SP_I16, SP_U16, SP_I32, SP_U32, SP_I64, SP_U64, SP_F16, SP_F32, SP_F64 };

/* ---- What a shader declares ---- */

enum sp_resource_kind {
    SP_UNIFORM_BUFFER, SP_STORAGE_BUFFER, SP_PUSH_CONSTANTS, SP_SAMPLER, SP_SAMPLED_IMAGE, SP_COMBINED_IMAGE_SAMPLER,
    SP_STORAGE_IMAGE, SP_UNIFORM_TEXEL_BUFFER, SP_STORAGE_TEXEL_BUFFER, SP_INPUT_ATTACHMENT
};

typedef struct sp_resource {
    const char *name;
    uint32_t kind, set, binding;
    uint32_t count; /* The descriptors of an array, 1 for one alone, and 0 if the host decides. */
} sp_resource;

enum sp_interpolation { SP_FLAT = 1, SP_NO_PERSPECTIVE = 2, SP_CENTROID = 4, SP_SAMPLE = 8 };

/* A scalar or a vector among the inputs or outputs. It starts at word 4 * (location + index) + component. A 64-bit
   component takes two words, low first. A narrower one than 32 bits is widened to an int, an unsigned or a float. */
typedef struct sp_varying {
    const char *name;
    uint32_t location, component, index; /* The index is 1 for the second source of dual-source blending. */
    uint32_t scalar, components, interpolation;
} sp_varying;

enum sp_feature {
    SP_BARRIERS = 1,             /* It calls `barrier`. */
    SP_SUBGROUPS = 2,            /* It calls `subgroup`. */
    SP_DERIVATIVES = 4,          /* It calls `derivative`, or `image` with SP_IMPLICIT_LOD. */
    SP_IMAGES = 8,               /* It calls `image`. */
    SP_INTERPOLATES = 0x10,      /* It calls `interpolate`. */
    SP_DISCARDS = 0x20,
    SP_STORES = 0x40,            /* It writes a buffer or an image. */
    SP_PER_SAMPLE = 0x80,        /* It runs once for each sample. */
    SP_EARLY_TESTS = 0x100,      /* Depth and stencil tests come before it. */
    SP_WRITES_DEPTH = 0x200,
    SP_WRITES_SAMPLE_MASK = 0x400,
    SP_WRITES_STENCIL = 0x800,
    SP_WRITES_POINT_SIZE = 0x1000,
    SP_WRITES_LAYER = 0x2000,
    SP_WRITES_VIEWPORT = 0x4000,
    SP_DERIVATIVE_QUADS = 0x8000,  /* A compute shader's quads are 2 by 2 invocations, and not four in a row. */
    SP_HELPERS_STORE = 0x10000,    /* It does not look at `is_helper` before it stores, so helpers need scratch memory. */
    SP_POST_DEPTH_COVERAGE = 0x20000,
    SP_INTERLOCK = 0x40000,        /* The fragments of one pixel must run one after another, in their order. */
    SP_BARYCENTRICS = 0x80000,     /* It reads `barycentric` or `linear_barycentric`. */
    SP_NO_FRAG_COORD = 0x100000,   /* A fragment shader does not read `frag_coord`, so the host may leave it out. */
    SP_NO_OTHER_BUILT_INS = 0x200000, /* The same for the rest of what it could read, but for `is_helper`. */
};

typedef struct sp_invocation sp_invocation;

/* What a shader's interface function returns: `const sp_shader *NAME(void)`. */
typedef struct sp_shader {
    uint32_t version, stage, features;
    uint32_t workgroup_size[3];
    uint32_t clip_distances, cull_distances;
    uint32_t resource_count, input_count, output_count;
    uint32_t input_words, output_words;
    uint64_t workgroup_bytes;
    const sp_resource *resources;
    const sp_varying *inputs, *outputs;
    void (*run)(sp_invocation *);
} sp_shader;

/* ---- What the host gives each invocation ---- */

typedef struct sp_descriptor {
    void *data;    /* A buffer's bytes, aligned to 8, or whatever the host's `image` takes for an image. */
    uint64_t size; /* A buffer's length in bytes. */
    void *sampler; /* Whatever the host's `image` takes for a sampler. */
} sp_descriptor;

typedef struct sp_binding {
    const sp_descriptor *descriptors;
    uint32_t count;
} sp_binding;

/* Each has the meaning of Vulkan's built-in. A stage looks only at its own. */
typedef struct sp_built_ins {
    uint32_t workgroup_count[3], workgroup_id[3], local_id[3];
    uint32_t subgroup_size, subgroup_count, subgroup_id, subgroup_lane;
    int32_t vertex_index, instance_index, base_vertex, base_instance, draw_index, view_index;
    float frag_coord[4], point_coord[2], sample_position[2], barycentric[3], linear_barycentric[3];
    int32_t front_facing, primitive_id, sample_id;
    uint32_t coverage;
    /* A vertex shader writes these, and a fragment shader reads the last four. */
    float position[4], point_size, clip_distance[SP_DISTANCES], cull_distance[SP_DISTANCES];
    int32_t layer, viewport_index;
    /* A fragment shader writes these. */
    float frag_depth;
    uint32_t sample_mask, stencil_reference;
    /* Not zero if the fragment only serves its neighbours' derivatives. A discard sets it. */
    uint32_t is_helper;
} sp_built_ins;

/* Where an invocation is in its shader. Positions rise in the order of execution, except at the end of a loop, where
   the shader calls `converge`. Of the invocations of a quad or a subgroup that are waiting in a call, those with the
   least position run the operation together, and go on. */
typedef uint64_t sp_position;

enum sp_derivative { SP_DX_FINE, SP_DY_FINE, SP_DX_COARSE, SP_DY_COARSE };

enum sp_interpolation_place { SP_AT_CENTROID, SP_AT_SAMPLE, SP_AT_OFFSET, SP_AT_CENTER };

enum sp_subgroup_operation {
    SP_ELECT, SP_ALL, SP_ANY, SP_ALL_EQUAL, SP_BALLOT, SP_BROADCAST_FIRST, SP_SHUFFLE, SP_SHUFFLE_XOR, SP_SHUFFLE_UP,
    SP_SHUFFLE_DOWN, SP_ROTATE, SP_QUAD_BROADCAST, SP_QUAD_SWAP, SP_QUAD_ALL, SP_QUAD_ANY,
    SP_ADD, SP_MULTIPLY, SP_MIN, SP_MAX, SP_AND, SP_OR, SP_XOR
};

enum sp_scan { SP_REDUCE, SP_INCLUSIVE, SP_EXCLUSIVE, SP_CLUSTERED };

typedef struct sp_subgroup_call {
    uint32_t operation, scan, scalar, components;
    uint32_t lane;     /* The lane, mask, distance or direction. */
    uint32_t cluster;  /* The size of a cluster, or 0 for the whole subgroup. */
    uint64_t value[4]; /* The bits of each component, and then of the result. A ballot is four of 32 bits. */
} sp_subgroup_call;

enum sp_image_operation {
    SP_IMAGE_SAMPLE, SP_IMAGE_GATHER, SP_IMAGE_FETCH, SP_IMAGE_READ, SP_IMAGE_WRITE,
    SP_IMAGE_POINTER, /* Sets `pointer` to a texel's memory for an atomic operation, or to null outside the image. */
    SP_IMAGE_SIZE,    /* Width, height, depth and layers of `level`. The layers of a cube array are whole cubes. */
    SP_IMAGE_LEVELS, SP_IMAGE_SAMPLES,
    SP_IMAGE_LOD      /* Two floats: the level that sampling would use, and the level of detail before clamping. */
};

enum sp_dimension { SP_1D, SP_2D, SP_3D, SP_CUBE, SP_BUFFER, SP_SUBPASS };

enum sp_image_flag {
    SP_ARRAYED = 1, SP_MULTISAMPLED = 2, SP_COMPARE = 4, SP_MINIMUM_LOD = 8,
    SP_IMPLICIT_LOD = 0x10, /* The quad's coordinates give the level of detail, and `lod` is a bias. */
    SP_GRADIENTS = 0x20     /* `gradients` give it. With neither flag, `lod` is the level of detail. */
};

/* What does not apply is zero. */
typedef struct sp_image_call {
    uint32_t operation, dimension, flags, scalar;
    void *image, *sampler;
    float coordinate[4]; /* For sampling and gathering: one for each axis, and then the layer. */
    int32_t address[3];  /* For the rest, likewise. The third of a cube is 6 * layer + face. */
    int32_t offset[3];
    int32_t level, sample, component;
    float reference, lod, minimum_lod, gradients[2][3];
    uint64_t texel[4];   /* The bits of each component to write, and of the result. */
    void *pointer;
} sp_image_call;

/* The host needs only those that the shader's features name. */
typedef struct sp_host {
    /* Returns when every invocation of the workgroup has called it or has ended. */
    void (*barrier)(sp_invocation *);
    /* Waits for the quad or the subgroup, and does nothing else. It may be null. */
    void (*converge)(sp_invocation *, sp_position);
    /* Replaces each of four floats by its derivative. */
    void (*derivative)(sp_invocation *, sp_position, uint32_t kind, float *values);
    void (*subgroup)(sp_invocation *, sp_position, sp_subgroup_call *);
    void (*image)(sp_invocation *, sp_position, sp_image_call *);
    /* The float input at `word`, interpolated at another place: at `sample`, or at `x` and `y` from the centre. */
    float (*interpolate)(sp_invocation *, uint32_t word, uint32_t place, int32_t sample, float x, float y);
} sp_host;

struct sp_invocation {
    const sp_host *host;
    void *user;                 /* The host's own. */
    const sp_binding *bindings; /* One for each of the shader's resources, in their order. */
    void *workgroup;            /* `workgroup_bytes` bytes, aligned to 16, that a workgroup shares. */
    const uint32_t *inputs;     /* `input_words` words. */
    uint32_t *outputs;          /* `output_words` words. */
    sp_built_ins built_ins;
};

#ifdef __cplusplus
}
#endif
#endif
