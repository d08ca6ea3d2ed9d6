//! Vertex and index data, rewritten on the host into the formats and topologies that WebGPU has.

use std::ops::Range;

use super::gpu::Gpu;
use super::memory::Memory;
use super::{formats, inexpressible};
use crate::engine::EngineError;
use crate::script::{Draw, Graphics, InputRate, Topology, VertexInput};

/// The index that starts a new strip.
const RESTART: u32 = u32::MAX;

/// The topology that draws the same primitives, once [`assemble`] has rewritten the indices.
pub fn topology(topology: Topology) -> Result<wgpu::PrimitiveTopology, EngineError> {
    Ok(match topology {
        Topology::PointList => wgpu::PrimitiveTopology::PointList,
        Topology::LineList | Topology::LineListWithAdjacency => wgpu::PrimitiveTopology::LineList,
        Topology::LineStrip | Topology::LineStripWithAdjacency => wgpu::PrimitiveTopology::LineStrip,
        Topology::TriangleList | Topology::TriangleFan | Topology::TriangleListWithAdjacency => {
            wgpu::PrimitiveTopology::TriangleList
        }
        Topology::TriangleStrip | Topology::TriangleStripWithAdjacency => wgpu::PrimitiveTopology::TriangleStrip,
        Topology::PatchList => return Err(inexpressible("patch lists")),
    })
}

/// Appends the indices for one run of vertices. Each primitive keeps its winding and its provoking vertex.
fn assemble(topology: Topology, run: &[u32], to: &mut Vec<u32>) {
    match topology {
        Topology::PointList | Topology::PatchList => to.extend(run),
        Topology::LineList => to.extend(run.chunks_exact(2).flatten()),
        Topology::TriangleList => to.extend(run.chunks_exact(3).flatten()),
        Topology::TriangleFan => to.extend(run.windows(2).skip(1).flat_map(|edge| [edge[0], edge[1], run[0]])),
        Topology::LineListWithAdjacency => to.extend(run.chunks_exact(4).flat_map(|line| &line[1..3])),
        Topology::TriangleListWithAdjacency => to.extend(run.chunks_exact(6).flatten().step_by(2)),
        Topology::LineStrip | Topology::TriangleStrip => to.extend(run.iter().chain(&[RESTART])),
        Topology::LineStripWithAdjacency => to.extend(run.windows(3).map(|three| three[1]).chain([RESTART])),
        Topology::TriangleStripWithAdjacency => to.extend(run.chunks_exact(2).map(|pair| pair[0]).chain([RESTART])),
    }
}

/// A vertex attribute as wgpu fetches it: alone in its buffer, with the values packed.
pub struct Attribute {
    source: VertexInput,
    /// Whether values must be widened because wgpu lacks their format.
    is_widened: bool,
    attribute: wgpu::VertexAttribute,
}

impl Attribute {
    pub fn new(source: VertexInput) -> Result<Self, EngineError> {
        let native = formats::vertex_format(source.format);
        let format = native.or_else(|| formats::widened(source.format).and_then(formats::vertex_format));
        let format = format.ok_or_else(|| inexpressible(format!("vertex data of format {}", source.format)))?;
        let attribute = wgpu::VertexAttribute { format, offset: 0, shader_location: source.location };
        Ok(Self { source, is_widened: native.is_none(), attribute })
    }

    pub fn layout(&self) -> wgpu::VertexBufferLayout<'_> {
        wgpu::VertexBufferLayout {
            array_stride: self.stride() as u64,
            step_mode: match self.source.rate {
                InputRate::Vertex => wgpu::VertexStepMode::Vertex,
                InputRate::Instance => wgpu::VertexStepMode::Instance,
            },
            attributes: std::slice::from_ref(&self.attribute),
        }
    }

    fn stride(&self) -> usize {
        self.attribute.format.size().next_multiple_of(wgpu::VERTEX_ALIGNMENT) as usize
    }

    /// The first `count` values. Those that lie beyond the buffer are zeros, as with Vulkan's robust access.
    fn values(&self, bytes: &[u8], count: usize) -> Vec<u8> {
        let VertexInput { format, offset, stride, .. } = self.source;
        let mut values = Vec::with_capacity(count * self.stride());
        for index in 0..count {
            let start = offset as usize + index * stride as usize;
            match bytes.get(start..start + format.size()) {
                Some(value) if self.is_widened => formats::widen(format, value, &mut values),
                Some(value) => values.extend(value),
                None => {}
            }
            values.resize((index + 1) * self.stride(), 0);
        }
        values
    }
}

/// The buffers and ranges of one draw.
pub struct Geometry {
    vertex_buffers: Vec<wgpu::Buffer>,
    indices: Option<wgpu::Buffer>,
    range: Range<u32>,
    instances: Range<u32>,
}

impl Geometry {
    pub fn new(
        gpu: &Gpu,
        memory: &Memory<'_>,
        graphics: &Graphics,
        attributes: &[Attribute],
        draw: &Draw,
    ) -> Result<Self, EngineError> {
        let indices = indices(memory, graphics, draw)?;
        let vertices = match &indices {
            Some(indices) => indices.iter().filter(|&&index| index != RESTART).max().map_or(0, |last| last + 1),
            None => draw.vertices.end,
        };
        let mut vertex_buffers = Vec::new();
        for attribute in attributes {
            let count = if attribute.source.rate == InputRate::Vertex { vertices } else { draw.instances.end }.max(1);
            let size = u64::from(count) * attribute.stride() as u64;
            gpu.require_limit("bytes of vertex data", size, gpu.limits.max_buffer_size)?;
            let values = attribute.values(&memory.contents(attribute.source.buffer)?, count as usize);
            vertex_buffers.push(gpu.buffer_with(&values, wgpu::BufferUsages::VERTEX));
        }
        let range = indices.as_ref().map_or(draw.vertices.clone(), |indices| 0..indices.len() as u32);
        let indices = indices
            .filter(|indices| !indices.is_empty())
            .map(|indices| gpu.buffer_with(bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX));
        Ok(Self { vertex_buffers, indices, range, instances: draw.instances.clone() })
    }

    pub fn draw(self, pass: &mut wgpu::RenderPass<'_>) {
        for (slot, buffer) in (0..).zip(&self.vertex_buffers) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        if let Some(indices) = self.indices {
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(self.range, 0, self.instances);
        } else {
            pass.draw(self.range, self.instances);
        }
    }
}

/// The 32-bit indices to draw, if the draw needs any.
fn indices(memory: &Memory<'_>, graphics: &Graphics, draw: &Draw) -> Result<Option<Vec<u32>>, EngineError> {
    use Topology::{LineList, LineStrip, PointList, TriangleList, TriangleStrip};
    let (mut given, restart): (Vec<u32>, _) = match draw.indices {
        None if matches!(graphics.topology, PointList | LineList | LineStrip | TriangleList | TriangleStrip) => {
            return Ok(None);
        }
        None => (draw.vertices.clone().collect(), None),
        Some(indices) => {
            let size = indices.kind as usize;
            let bytes = memory.contents(indices.buffer)?;
            let drawn = bytes.chunks_exact(size).skip(draw.vertices.start as usize).take(draw.vertices.len());
            let value = |index: &[u8]| index.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
            (drawn.map(value).collect(), graphics.state.primitive_restart.then_some(u32::MAX >> (32 - 8 * size)))
        }
    };
    let offset = draw.indices.map_or(0, |indices| indices.vertex_offset);
    let mut assembled = Vec::with_capacity(given.len());
    for run in given.split_mut(|&index| Some(index) == restart) {
        run.iter_mut().for_each(|index| *index = index.wrapping_add(offset));
        assemble(graphics.topology, run, &mut assembled);
    }
    Ok(Some(assembled))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primitives_follow_the_vulkan_specification() {
        let assembled = |topology, count| {
            let mut indices = Vec::new();
            assemble(topology, &Vec::from_iter(0..count), &mut indices);
            indices
        };
        assert_eq!(assembled(Topology::TriangleFan, 4), [1, 2, 0, 2, 3, 0]);
        assert_eq!(assembled(Topology::TriangleList, 5), [0, 1, 2]);
        assert_eq!(assembled(Topology::LineListWithAdjacency, 9), [1, 2, 5, 6]);
        assert_eq!(assembled(Topology::LineStripWithAdjacency, 5), [1, 2, 3, RESTART]);
        assert_eq!(assembled(Topology::TriangleListWithAdjacency, 7), [0, 2, 4]);
        assert_eq!(assembled(Topology::TriangleStripWithAdjacency, 9), [0, 2, 4, 6, RESTART]);
    }
}
