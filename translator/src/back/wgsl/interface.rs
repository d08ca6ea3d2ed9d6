//! What a WebGPU pipeline needs to know about a translated shader.

use crate::ir::Scalar;
pub use crate::passes::locations::{Interpolation, Sampling, Varying};

/// Everything that a shader asks of its pipeline, beside the places in its [`BindingMap`](crate::back::BindingMap).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    /// What is declared at each binding of the map, in the map's order.
    pub resources: Vec<Resource>,
    /// The bytes of immediate data, which holds the push constants at their own offsets.
    pub immediate_size: u32,
    /// The inputs that have locations.
    pub inputs: Vec<Varying>,
    /// The outputs that have locations.
    pub outputs: Vec<Varying>,
    /// The specialization constants that the pipeline can still set, by ID.
    pub overrides: Vec<(u32, Scalar)>,
    /// The number of invocations in a workgroup along each axis, once specialized as the options say.
    pub workgroup_size: Option<[u32; 3]>,
    /// What it uses beyond core WGSL.
    pub extensions: Extensions,
    /// Whether it writes `frag_depth`.
    pub writes_depth: bool,
    /// Whether the source may set a point size other than 1, which WGSL cannot.
    pub drops_point_size: bool,
}

bitflags::bitflags! {
    /// Optional features of WGSL, and naga's additions to it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Extensions: u32 {
        /// The type `f16`.
        const F16 = 1;
        /// The `clip_distances` output.
        const CLIP_DISTANCES = 1 << 1;
        /// `@blend_src`.
        const DUAL_SOURCE_BLENDING = 1 << 2;
        /// The `primitive_index` input.
        const PRIMITIVE_INDEX = 1 << 3;
        /// Subgroup and quad functions and inputs.
        const SUBGROUPS = 1 << 4;
        /// The `immediate` address space.
        const IMMEDIATES = 1 << 5;
        /// naga's `f64`.
        const F64 = 1 << 6;
        /// naga's `i64` and `u64`.
        const INT64 = 1 << 7;
        /// naga's 64-bit atomics.
        const INT64_ATOMICS = 1 << 8;
        /// naga's `binding_array`.
        const BINDING_ARRAYS = 1 << 9;
        /// naga's `subgroupBarrier`.
        const SUBGROUP_BARRIER = 1 << 10;
        /// naga's atomic operations on textures.
        const TEXTURE_ATOMICS = 1 << 11;
        /// naga's `@early_depth_test`.
        const EARLY_DEPTH_TEST = 1 << 12;
        /// naga's `draw_index` input.
        const DRAW_INDEX = 1 << 13;
        /// naga's `view_index` input.
        const MULTIVIEW = 1 << 14;
        /// naga's barycentric inputs.
        const BARYCENTRICS = 1 << 15;
        /// wgpu's writable buffers and textures in a vertex shader.
        const VERTEX_STORES = 1 << 16;
    }
}

/// One declaration in a bind group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    /// What it is.
    pub kind: ResourceKind,
    /// How many it holds.
    pub count: Count,
}

/// How many resources a binding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// One.
    One,
    /// A `binding_array` of this length.
    Fixed(u32),
    /// A `binding_array` whose length the pipeline decides.
    Runtime,
}

/// The type of a binding, as a bind group layout needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// A uniform or storage buffer.
    Buffer {
        /// How it is declared.
        usage: BufferUsage,
        /// The fewest bytes that WebGPU lets it have. This counts trailing padding and one element of a runtime array.
        minimum_size: u64,
        /// Whether the shader asks for its runtime array's length, and so would notice padding.
        is_measured: bool,
    },
    /// A sampler.
    Sampler {
        /// Whether it is a `sampler_comparison`.
        is_comparison: bool,
    },
    /// A sampled texture.
    Texture {
        /// The view's shape.
        dimension: ViewDimension,
        /// What the shader gets from it.
        sample: SampleType,
        /// Whether it has several samples to a texel.
        is_multisampled: bool,
        /// Whether the shader samples the first mip level where the source may sample others.
        assumes_one_level: bool,
    },
    /// A storage texture.
    StorageTexture {
        /// The view's shape.
        dimension: ViewDimension,
        /// The format, as WGSL spells it.
        format: &'static str,
        /// What the shader may do with it.
        access: Access,
    },
}

/// The address space and access mode of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum BufferUsage {
    Uniform,
    ReadOnlyStorage,
    Storage,
}

/// The shape of a texture view. One-dimensional images and texel buffers become two-dimensional.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum ViewDimension {
    D2,
    D2Array,
    Cube,
    CubeArray,
    D3,
}

/// What a sampled texture gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum SampleType {
    Float,
    Depth,
    Signed,
    Unsigned,
}

/// The access mode of a storage texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    Atomic,
}
