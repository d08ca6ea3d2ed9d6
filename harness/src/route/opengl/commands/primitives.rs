//! OpenGL's primitives as Vulkan's. Those that it lacks, and triangles that must start elsewhere, become lists.

use std::ops::Range;

use super::left_out;
use crate::outcome::Stop;
use crate::script::opengl::{Primitive, Vertices};
use crate::script::{Topology, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Kept,
    /// Each triangle starts with the vertex that OpenGL takes its flat values from, since every other API takes them
    /// from the first.
    LastFirst,
}

pub(super) struct Assembly {
    pub topology: Topology,
    pub indices: Option<Vec<u32>>,
    pub base_vertex: u32,
    /// The vertices to draw, or the indices if there are any.
    pub range: Range<u32>,
    /// One more than the highest vertex.
    pub vertex_count: u32,
    /// Whether [`Order::LastFirst`] has been carried out.
    pub is_reordered: bool,
}

pub(super) fn assemble(primitive: Primitive, vertices: &Vertices, order: Order) -> Result<Assembly, Stop> {
    let (given, base_vertex, count) = match vertices {
        Vertices::Indexed { indices, base_vertex } => (Some(indices), *base_vertex, indices.len() as u32),
        Vertices::Range(range) => (None, 0, range.len() as u32),
        Vertices::Ranges(_) => (None, 0, 0),
    };
    let first = if let Vertices::Range(range) = vertices { range.start } else { 0 };
    if (first + count) as usize > limits::BUFFER_BYTES / 16 {
        return Err(left_out("a draw of so many vertices"));
    }
    let vertex = |position: u32| given.map_or(first + position, |indices| indices[position as usize]);
    let vertex_count = base_vertex + (0..count).map(vertex).max().map_or(0, |highest| highest + 1);

    let is_listed = order == Order::LastFirst || is_split(primitive);
    let listed = is_listed.then(|| triangles(primitive, count)).flatten();
    let is_reordered = listed.is_some() && order == Order::LastFirst;
    let topology = if listed.is_some() { Topology::TriangleList } else { topology(primitive) };
    let indices: Option<Vec<_>> = match listed {
        Some(all) => Some(
            all.into_iter()
                .flat_map(|[a, b, c]| if is_reordered { [c, a, b] } else { [a, b, c] })
                .map(vertex)
                .collect(),
        ),
        None if primitive == Primitive::LineLoop => Some((0..count).chain([0]).map(vertex).collect()),
        // Without indices Vulkan's base vertex is the first one, and OpenGL's is 0.
        None => (given.is_some() || first > 0).then(|| (0..count).map(vertex).collect()),
    };
    let range = 0..indices.as_ref().map_or(count, |indices| indices.len() as u32);
    Ok(Assembly {
        topology,
        indices: indices.filter(|indices| !indices.is_empty()),
        base_vertex,
        range,
        vertex_count,
        is_reordered,
    })
}

/// Whether each primitive becomes several triangles.
pub(super) fn is_split(primitive: Primitive) -> bool {
    matches!(primitive, Primitive::Quads | Primitive::QuadStrip | Primitive::Polygon)
}

/// The triangles of so many vertices, each ending with its provoking vertex (OpenGL 4.6, table 13.2).
fn triangles(primitive: Primitive, count: u32) -> Option<Vec<[u32; 3]>> {
    let strip = 0..count.saturating_sub(2);
    Some(match primitive {
        Primitive::Triangles => (0..count / 3).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect(),
        Primitive::TriangleStrip => strip.map(|at| [at + at % 2, at + 1 - at % 2, at + 2]).collect(),
        Primitive::TriangleFan => strip.map(|at| [0, at + 1, at + 2]).collect(),
        Primitive::Polygon => strip.map(|at| [at + 1, at + 2, 0]).collect(),
        Primitive::Quads => (0..count / 4)
            .map(|index| 4 * index)
            .flat_map(|at| [[at, at + 1, at + 3], [at + 1, at + 2, at + 3]])
            .collect(),
        Primitive::QuadStrip => (0..strip.end / 2)
            .map(|index| 2 * index)
            .flat_map(|at| [[at, at + 1, at + 3], [at + 2, at, at + 3]])
            .collect(),
        _ => return None,
    })
}

fn topology(primitive: Primitive) -> Topology {
    match primitive {
        Primitive::Points => Topology::PointList,
        Primitive::Lines => Topology::LineList,
        Primitive::LineLoop | Primitive::LineStrip => Topology::LineStrip,
        Primitive::Triangles | Primitive::Quads | Primitive::QuadStrip | Primitive::Polygon => Topology::TriangleList,
        Primitive::TriangleStrip => Topology::TriangleStrip,
        Primitive::TriangleFan => Topology::TriangleFan,
        Primitive::LinesAdjacency => Topology::LineListWithAdjacency,
        Primitive::LineStripAdjacency => Topology::LineStripWithAdjacency,
        Primitive::TrianglesAdjacency => Topology::TriangleListWithAdjacency,
        Primitive::TriangleStripAdjacency => Topology::TriangleStripWithAdjacency,
        Primitive::Patches => Topology::PatchList,
    }
}
