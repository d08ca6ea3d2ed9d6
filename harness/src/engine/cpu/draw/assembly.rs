//! From a draw's indices to its points, lines and triangles.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::Context;
use crate::engine::cpu::resources::read_bits;
use crate::engine::{EngineError, lacks};
use crate::script::{Graphics, Topology};

/// The most vertices of one instance. All their outputs are held at once.
const MAX_VERTICES: usize = 1 << 24;

/// A point, a line or a triangle. A vertex is its place among [`Strips::indices`].
pub(super) struct Primitive {
    pub vertices: SmallVec<[usize; 3]>,
    /// The vertex that gives flat values.
    pub provoking: usize,
    pub id: u32,
}

/// The vertices of one instance.
pub(super) struct Strips {
    /// The `VertexIndex` of each.
    pub indices: Vec<u32>,
    /// Those between one restart and the next.
    ranges: Vec<Range<usize>>,
}

impl Strips {
    pub fn new(Context { memory, graphics, draw, .. }: Context<'_>) -> Result<Self, EngineError> {
        if draw.vertices.len() > MAX_VERTICES {
            return Err(lacks(format!("draws of more than {MAX_VERTICES} vertices")));
        }
        if graphics.topology == Topology::PatchList {
            return Err(EngineError::Pipeline("patches need tessellation shaders".into()));
        }
        let (mut indices, mut ranges, mut start) = (Vec::new(), Vec::new(), 0);
        match draw.indices {
            None => indices.extend(draw.vertices.clone()),
            Some(source) => {
                let (size, name) = (source.kind as usize, &memory.script[source.buffer].name);
                let range = draw.vertices.start as usize * size..draw.vertices.end as usize * size;
                let past = || EngineError::Pipeline(format!("the draw reads past the end of the index buffer {name}"));
                for index in memory.buffer(source.buffer).get(range).ok_or_else(past)?.chunks(size).map(read_bits) {
                    if graphics.state.primitive_restart && index == (1 << (8 * size)) - 1 {
                        ranges.push(std::mem::replace(&mut start, indices.len())..indices.len());
                    } else {
                        indices.push((index as u32).wrapping_add(source.vertex_offset));
                    }
                }
            }
        }
        ranges.push(start..indices.len());
        Ok(Self { indices, ranges })
    }

    pub fn primitives(&self, graphics: &Graphics) -> impl Iterator<Item = Primitive> {
        let (topology, is_last) = (graphics.topology, graphics.state.provoking_last);
        // How far each primitive is from the next, and how many vertices it spans.
        let (step, span) = match topology {
            Topology::PointList | Topology::PatchList => (1, 1),
            Topology::LineList => (2, 2),
            Topology::LineStrip => (1, 2),
            Topology::TriangleList => (3, 3),
            Topology::TriangleStrip | Topology::TriangleFan => (1, 3),
            Topology::LineListWithAdjacency => (4, 4),
            Topology::LineStripWithAdjacency => (1, 4),
            Topology::TriangleListWithAdjacency => (6, 6),
            Topology::TriangleStripWithAdjacency => (2, 6),
        };
        let starts = self.ranges.iter().flat_map(move |strip| {
            (strip.start..(strip.end + 1).saturating_sub(span)).step_by(step).map(|at| (strip.start, at))
        });
        starts.zip(0..).map(move |((first, at), id)| {
            let is_odd = (at - first) / step % 2 == 1;
            let vertices: SmallVec<[usize; 3]> = match topology {
                Topology::TriangleStrip if is_odd => smallvec![at, at + 2, at + 1],
                Topology::TriangleFan => smallvec![at + 1, at + 2, first],
                Topology::LineListWithAdjacency | Topology::LineStripWithAdjacency => smallvec![at + 1, at + 2],
                Topology::TriangleStripWithAdjacency if is_odd => smallvec![at, at + 4, at + 2],
                _ if span == 6 => smallvec![at, at + 2, at + 4],
                _ => (at..at + span).collect(),
            };
            let provoking = if is_last { vertices.iter().fold(0, |last, &it| it.max(last)) } else { vertices[0] };
            Primitive { vertices, provoking, id }
        })
    }
}
