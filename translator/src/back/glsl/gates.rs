//! The versions and extensions that have each feature.

use super::extensions::Extension::{self, *};
use crate::ir::{Op, OpSet};

/// When one of the two languages has a feature.
pub(super) struct Since {
    pub core: u16,
    /// The first version that an extension adds it to, and that extension.
    pub extension: Option<(u16, Extension)>,
}

pub(super) struct Gate {
    /// The feature, as a noun phrase.
    pub what: &'static str,
    pub es: Since,
    pub desktop: Since,
}

const NEVER: u16 = u16::MAX;

macro_rules! gates {
    ($($name:ident = $what:literal, $es:tt $(or $es_first:literal $es_extension:ident)?,
        $desktop:tt $(or $desktop_first:literal $desktop_extension:ident)?;)*) => {$(
        pub(super) const $name: Gate = Gate {
            what: $what,
            es: Since { core: $es, extension: gates!(@extension $($es_first $es_extension)?) },
            desktop: Since { core: $desktop, extension: gates!(@extension $($desktop_first $desktop_extension)?) },
        };
    )*};
    (@extension) => { None };
    (@extension $first:literal $extension:ident) => { Some(($first, $extension)) };
}

// The feature, then GLSL ES, then desktop GLSL.
gates! {
    GEOMETRY = "geometry shaders", 320 or 310 EXT_geometry_shader, 150;
    GEOMETRY_INVOCATIONS = "instanced geometry shaders", 310, 400 or 150 ARB_gpu_shader5;
    GEOMETRY_POINT_SIZE = "point sizes in geometry shaders", NEVER or 310 EXT_geometry_point_size, 150;
    TESSELLATION = "tessellation shaders", 320 or 310 EXT_tessellation_shader, 400 or 150 ARB_tessellation_shader;
    TESSELLATION_POINT_SIZE = "point sizes in tessellation shaders", NEVER or 310 EXT_tessellation_point_size, 150;
    COMPUTE = "compute shaders", 310, 430 or 140 ARB_compute_shader;
    STREAMS = "vertex streams", NEVER, 400 or 150 ARB_gpu_shader5;

    INTEGERS = "bit operations and unsigned division", 300, 130;
    DOUBLES = "doubles", NEVER, 400 or 150 ARB_gpu_shader_fp64;
    DOUBLE_ATTRIBUTES = "attributes of doubles", NEVER, 410 or 150 ARB_vertex_attrib_64bit;
    LONGS = "64-bit integers", NEVER, NEVER or 150 ARB_gpu_shader_int64;
    OBLONG_MATRICES = "matrices that are not square", 300, 120;
    ARRAY_VALUES = "arrays as values", 300, 120;
    ARRAYS_OF_ARRAYS = "arrays of arrays", 310, 430 or 120 ARB_arrays_of_arrays;
    PRECISE = "precise arithmetic", 320 or 310 EXT_gpu_shader5, 400 or 150 ARB_gpu_shader5;
    BIT_ENCODING = "the bits of floats", 300, 330 or 130 ARB_shader_bit_encoding;
    HALF_PACKING = "packed halves", 300, 420 or 130 ARB_shading_language_packing;
    DERIVATIVES = "derivatives", 300 or 100 OES_standard_derivatives, 110;
    DERIVATIVE_CONTROL = "fine and coarse derivatives", NEVER, 450 or 150 ARB_derivative_control;
    SUBGROUPS = "subgroup operations", 310, 140;

    ATTRIBUTE_LOCATIONS = "locations", 300, 330 or 130 ARB_explicit_attrib_location;
    VARYING_LOCATIONS = "locations of varyings", 310, 410 or 130 ARB_separate_shader_objects;
    UNIFORM_LOCATIONS = "locations of uniforms", 310, 430 or 130 ARB_explicit_uniform_location;
    BINDINGS = "bindings", 310, 420 or 130 ARB_shading_language_420pack;
    ENHANCED_LAYOUTS = "components, offsets and transform feedback in layouts", NEVER, 440 or 140 ARB_enhanced_layouts;
    COMPUTED_SIZES = "a workgroup size that is computed from specialization constants",
        NEVER, 440 or 140 ARB_enhanced_layouts;
    BLOCK_LOCATIONS = "locations of blocks", 310, 440 or 150 ARB_enhanced_layouts;
    DUAL_SOURCE = "dual-source blending", NEVER or 100 EXT_blend_func_extended, 130;
    DRAW_BUFFERS = "several fragment outputs", 300 or 100 EXT_draw_buffers, 110;
    VARYING_BLOCKS = "input and output blocks", 320 or 310 EXT_shader_io_blocks, 150;
    VARYING_STRUCTS = "varying structs", 300, 150;
    NESTED_VARYINGS = "varying arrays of structs", NEVER, 150;
    NESTED_INTERFACE_ARRAYS = "arrays of arrays of varyings or blocks", NEVER, 110;
    ATTRIBUTE_ARRAYS = "arrays of attributes", NEVER, 150;
    FLAT = "flat and integer varyings", 300, 130;
    NO_PERSPECTIVE = "interpolation in screen space", NEVER or 300 NV_shader_noperspective_interpolation, 130;
    CENTROID = "centroid interpolation", 300, 120;
    INVARIANCE = "invariance", 100, 120;
    SAMPLE_INTERPOLATION = "interpolation at samples",
        320 or 300 OES_shader_multisample_interpolation, 400 or 150 ARB_gpu_shader5;

    VERTEX_ID = "the vertex's index", 300, 130;
    INSTANCE_ID = "the instance's index", 300, 140 or 110 ARB_draw_instanced;
    DRAW_PARAMETERS = "the draw's parameters", NEVER, NEVER or 140 ARB_shader_draw_parameters;
    CLIP_DISTANCE = "clip distances", NEVER or 300 EXT_clip_cull_distance, 130;
    CULL_DISTANCE = "cull distances", NEVER or 300 EXT_clip_cull_distance, 450 or 130 ARB_cull_distance;
    VIEWPORTS = "several viewports", NEVER or 310 OES_viewport_array, 410 or 150 ARB_viewport_array;
    FRAGMENT_LAYER = "a fragment's layer", 320 or 310 EXT_geometry_shader, 430 or 130 ARB_fragment_layer_viewport;
    SAMPLE_SHADING = "sample shading", 320 or 300 OES_sample_variables, 400 or 130 ARB_sample_shading;
    SAMPLE_MASK_INPUT = "the covered samples", 320 or 300 OES_sample_variables, 400 or 150 ARB_gpu_shader5;
    MULTIVIEW = "several views", 300, 130;
    BARYCENTRICS = "barycentric coordinates and inputs by vertex or by primitive", 320, 450;
    SHADING_RATE = "shading rates and fragment sizes", 310, 450;
    FRAGMENT_DEPTH = "a fragment's depth", 300 or 100 EXT_frag_depth, 110;
    CONSERVATIVE_DEPTH = "conservative depth", NEVER or 300 EXT_conservative_depth, 420 or 130 ARB_conservative_depth;
    FRAGMENT_CONVENTIONS = "another origin or pixel centre", NEVER, 150 or 110 ARB_fragment_coord_conventions;
    HELPER_INVOCATION = "helper invocations", 310, 450 or 440 ARB_ES3_1_compatibility;
    BOUNDING_BOX = "bounding boxes", 320 or 310 EXT_primitive_bounding_box, NEVER;
    BLEND_EQUATIONS = "advanced blending",
        320 or 300 KHR_blend_equation_advanced, NEVER or 150 KHR_blend_equation_advanced;
    PIXEL_LOCAL_STORAGE = "pixel local storage", NEVER or 300 EXT_shader_pixel_local_storage, NEVER;
    FIXED_FUNCTION = "the built-ins of the compatibility profile", NEVER, 110;

    UNIFORM_INITIALIZERS = "initializers of uniforms", NEVER, 120;
    UNIFORM_BLOCKS = "uniform blocks", 300, 140 or 110 ARB_uniform_buffer_object;
    INSTANCE_NAMES = "arrays of blocks, and blocks with instance names", 300, 150;
    STORAGE_BLOCKS = "storage buffers", 310, 430 or 110 ARB_shader_storage_buffer_object;
    EXACT_STORAGE_BLOCKS = "storage buffers", 310, 130;
    ATOMIC_COUNTERS = "atomic counters", 310, 420 or 140 ARB_shader_atomic_counters;
    ATOMIC_COUNTER_OPERATIONS = "arithmetic on atomic counters", NEVER, 460 or 140 ARB_shader_atomic_counter_ops;
    IMAGES = "storage images and memory barriers", 310, 420 or 130 ARB_shader_image_load_store;
    IMAGE_SIZE = "the size of a storage image", 310, 430 or 130 ARB_shader_image_size;
    IMAGE_ATOMICS = "atomic operations on images", 320 or 310 OES_shader_image_atomic, 130;
    DESKTOP_IMAGES = "this format or shape of storage image", NEVER, 130;
    DYNAMIC_INDEXING = "an array of samplers or blocks with an index that is not constant",
        320 or 310 EXT_gpu_shader5, 400 or 150 ARB_gpu_shader5;
    DYNAMIC_STORAGE_INDEXING = "an array of images or storage buffers with an index that is not constant", NEVER, 130;

    TEXTURE_3D = "three-dimensional textures", 300 or 100 OES_texture_3D, 110;
    TEXTURE_RECTANGLE = "rectangle textures", NEVER, 140 or 110 ARB_texture_rectangle;
    TEXTURE_BUFFER = "texel buffers", 320 or 310 EXT_texture_buffer, 140;
    TEXTURE_ARRAY = "array textures", 300, 130 or 110 EXT_texture_array;
    CUBE_ARRAY = "cube arrays", 320 or 310 EXT_texture_cube_map_array, 400 or 130 ARB_texture_cube_map_array;
    MULTISAMPLE = "multisampled textures", 310, 150 or 130 ARB_texture_multisample;
    MULTISAMPLE_ARRAY = "multisampled array textures", 320 or 310 OES_texture_storage_multisample_2d_array, 130;
    SHADOW = "depth comparison", 300 or 100 EXT_shadow_samplers, 110;
    TEXELS = "integer textures, texel fetches, offsets and size queries", 300, 130;
    TEXTURE_LOD = "gradients, or an explicit level of detail in a fragment shader",
        300 or 100 EXT_shader_texture_lod, 130 or 110 ARB_shader_texture_lod;
    GATHER = "gathers", 310, 400 or 130 ARB_texture_gather;
    GATHER_OPTIONS = "gathers of depth or of another component", 310, 400 or 150 ARB_gpu_shader5;
    GATHER_OFFSETS = "gathers with several or variable offsets", 320 or 310 EXT_gpu_shader5, 400 or 150 ARB_gpu_shader5;
    QUERY_LOD = "queries of the level of detail", NEVER, 400 or 130 ARB_texture_query_lod;
    QUERY_LEVELS = "queries of the number of levels", NEVER, 430 or 130 ARB_texture_query_levels;
    QUERY_SAMPLES = "queries of the number of samples", NEVER, 450 or 150 ARB_shader_texture_image_samples;
}

/// What printed operations need, whatever their operands are.
pub(super) static OPERATIONS: [(OpSet, Gate); 8] = [
    (OpSet::range(Op::ShiftLeft, Op::BitCount).union(OpSet::of(&[Op::UDiv, Op::UMod])), INTEGERS),
    (OpSet::of(&[Op::PackHalf2x16, Op::UnpackHalf2x16]), HALF_PACKING),
    (OpSet::range(Op::DPdx, Op::Fwidth), DERIVATIVES),
    (OpSet::range(Op::DPdxFine, Op::FwidthCoarse), DERIVATIVE_CONTROL),
    (OpSet::range(Op::InterpolateAtCentroid, Op::InterpolateAtOffset), SAMPLE_INTERPOLATION),
    (OpSet::range(Op::SubgroupElect, Op::QuadAny), SUBGROUPS),
    (OpSet::of(&[Op::EmitStreamVertex, Op::EndStreamPrimitive]), STREAMS),
    (OpSet::of(&[Op::MemoryBarrier]), IMAGES),
];

/// The functions that are written out before a version of GLSL ES and of desktop GLSL.
pub(super) static FUNCTIONS: [(u16, u16, OpSet); 6] = [
    (300, 120, OpSet::of(&[Op::Transpose, Op::OuterProduct])),
    (
        300,
        130,
        OpSet::range(Op::Sinh, Op::Atanh).union(OpSet::range(Op::Round, Op::Trunc)).union(OpSet::of(&[
            Op::ModfFraction,
            Op::IsNan,
            Op::IsInf,
            Op::SMod,
            Op::SAbs,
            Op::SSign,
            Op::SMin,
            Op::SMax,
            Op::SClamp,
            Op::UMin,
            Op::UMax,
            Op::UClamp,
        ])),
    ),
    (300, 150, OpSet::of(&[Op::Determinant, Op::MatrixInverse])),
    (300, 420, OpSet::of(&[Op::PackSnorm2x16, Op::PackUnorm2x16, Op::UnpackSnorm2x16, Op::UnpackUnorm2x16])),
    (
        310,
        400,
        BIT_FUNCTIONS.union(OpSet::of(&[
            Op::Ldexp,
            Op::FrexpSignificand,
            Op::FrexpExponent,
            Op::PackSnorm4x8,
            Op::PackUnorm4x8,
            Op::UnpackSnorm4x8,
            Op::UnpackUnorm4x8,
        ])),
    ),
    (320, 400, OpSet::of(&[Op::Fma])),
];

/// The functions that take only 32-bit integers.
pub(super) const BIT_FUNCTIONS: OpSet = OpSet::range(Op::BitFieldInsert, Op::BitCount)
    .union(OpSet::range(Op::FindILsb, Op::FindUMsb))
    .union(OpSet::of(&[Op::UMulHigh, Op::SMulHigh]));
