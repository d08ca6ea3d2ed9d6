//! What each attribute of a function's inputs and outputs means, and the types that it allows (section 5.2.3).

use shaderproof_translator::back::cpp::Features;

use super::outline::Stage::{self, Fragment, Kernel, Vertex};

/// A built-in attribute.
pub struct BuiltIn {
    pub stage: Stage,
    pub name: &'static str,
    /// The types that it may have, between spaces.
    pub types: &'static str,
    /// An input's value, or the pointer to its components if it has several. For an output, the place of its first.
    pub code: &'static str,
    pub features: Features,
}

const INDEX: &str = "uint ushort";
const SMALL_INDEX: &str = "uint ushort uchar";
const POSITION: &str = "uint uint2 uint3 ushort ushort2 ushort3";

const fn plain(stage: Stage, name: &'static str, types: &'static str, code: &'static str) -> BuiltIn {
    BuiltIn { stage, name, types, code, features: Features::empty() }
}

const fn with(features: Features, built_in: BuiltIn) -> BuiltIn {
    BuiltIn { features, ..built_in }
}

/// `__in` is the invocation's built-ins, and `__derived` has what follows from them.
pub const INPUTS: &[BuiltIn] = &[
    plain(Vertex, "vertex_id", INDEX, "&__in.vertex_index"),
    plain(Vertex, "instance_id", INDEX, "&__in.instance_index"),
    plain(Vertex, "base_vertex", INDEX, "&__in.base_vertex"),
    plain(Vertex, "base_instance", INDEX, "&__in.base_instance"),
    plain(Vertex, "amplification_id", INDEX, "&__in.view_index"),
    plain(Fragment, "amplification_id", INDEX, "&__in.view_index"),
    plain(Fragment, "position", "float4", "__derived.position"),
    plain(Fragment, "front_facing", "bool", "&__in.front_facing"),
    plain(Fragment, "point_coord", "float2", "__in.point_coord"),
    plain(Fragment, "primitive_id", "uint", "&__in.primitive_id"),
    plain(Fragment, "render_target_array_index", SMALL_INDEX, "&__in.layer"),
    plain(Fragment, "viewport_array_index", "uint", "&__in.viewport_index"),
    plain(Fragment, "sample_mask", "uint", "&__in.coverage"),
    with(Features::PER_SAMPLE, plain(Fragment, "sample_id", "uint", "&__in.sample_id")),
    with(Features::BARYCENTRICS, plain(Fragment, "barycentric_coord", "float float2 float3", "__in.barycentric")),
    plain(Fragment, "thread_index_in_simdgroup", INDEX, "&__in.subgroup_lane"),
    plain(Fragment, "threads_per_simdgroup", INDEX, "&__in.subgroup_size"),
    plain(Kernel, "thread_position_in_grid", POSITION, "__derived.in_grid"),
    plain(Kernel, "thread_position_in_threadgroup", POSITION, "__in.local_id"),
    plain(Kernel, "threadgroup_position_in_grid", POSITION, "__in.workgroup_id"),
    plain(Kernel, "threadgroups_per_grid", POSITION, "__in.workgroup_count"),
    plain(Kernel, "threads_per_threadgroup", POSITION, "__derived.size"),
    plain(Kernel, "thread_index_in_threadgroup", INDEX, "&__derived.index"),
    plain(Kernel, "thread_index_in_simdgroup", INDEX, "&__in.subgroup_lane"),
    plain(Kernel, "threads_per_simdgroup", INDEX, "&__in.subgroup_size"),
    plain(Kernel, "thread_execution_width", INDEX, "&__in.subgroup_size"),
    plain(Kernel, "simdgroups_per_threadgroup", INDEX, "&__in.subgroup_count"),
    plain(Kernel, "simdgroup_index_in_threadgroup", INDEX, "&__in.subgroup_id"),
];

pub const OUTPUTS: &[BuiltIn] = &[
    plain(Vertex, "position", "float4", "__in.position"),
    plain(Vertex, "clip_distance", "float", "__in.clip_distance"),
    with(Features::WRITES_POINT_SIZE, plain(Vertex, "point_size", "float", "&__in.point_size")),
    with(Features::WRITES_LAYER, plain(Vertex, "render_target_array_index", SMALL_INDEX, "&__in.layer")),
    with(Features::WRITES_VIEWPORT, plain(Vertex, "viewport_array_index", SMALL_INDEX, "&__in.viewport_index")),
    with(Features::WRITES_DEPTH, plain(Fragment, "depth", "float", "&__in.frag_depth")),
    with(Features::WRITES_SAMPLE_MASK, plain(Fragment, "sample_mask", "uint", "&__in.sample_mask")),
    with(Features::WRITES_STENCIL, plain(Fragment, "stencil", "uint", "&__in.stencil_reference")),
];

/// Each way to sample a fragment function's input, with its `sp_interpolation`.
pub const SAMPLINGS: [(&str, &str); 7] = [
    ("center_perspective", "0"),
    ("center_no_perspective", "SP_NO_PERSPECTIVE"),
    ("centroid_perspective", "SP_CENTROID"),
    ("centroid_no_perspective", "SP_CENTROID | SP_NO_PERSPECTIVE"),
    ("sample_perspective", "SP_SAMPLE"),
    ("sample_no_perspective", "SP_SAMPLE | SP_NO_PERSPECTIVE"),
    ("flat", "SP_FLAT"),
];

/// The component type of a scalar or a vector that can pass between stages.
pub fn component_of(ty: &str) -> Option<&str> {
    let scalar = ty.strip_suffix(['2', '3', '4']).unwrap_or(ty);
    ["float", "half", "int", "uint", "short", "ushort", "char", "uchar"].contains(&scalar).then_some(scalar)
}

/// The location and the component that stand for a `user` name, in the convention that translators share.
///
/// The engine connects stages by location. Clip distances get those after the 32 that devices have.
pub fn place_of(name: &str) -> Option<(u32, u32)> {
    if let Some(index) = name.strip_prefix("clip") {
        return Some((32 + u32::from(index.parse::<u8>().ok()?), 0));
    }
    let numbers = name.strip_prefix("locn")?;
    let (location, component) = numbers.split_once('_').unwrap_or((numbers, "0"));
    Some((location.parse::<u8>().ok()?.into(), component.parse().ok().filter(|&component| component < 4)?))
}
