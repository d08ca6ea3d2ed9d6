//! Vertex inputs, and the draw itself.

use glow::{self as gl, HasContext};

use super::resources::Resources;
use crate::engine::gl::context::Context;
use crate::engine::gl::formats;
use crate::engine::gl::program::ProgramSource;
use crate::engine::{EngineError, inexpressible};
use crate::format::{Format, Layout, Numeric};
use crate::script::{BufferId, Draw, Graphics, IndexKind, InputRate, Script, Stage, Topology, VertexInput};

/// By the value of a `VkPrimitiveTopology`.
const MODES: [u32; 11] = [
    gl::POINTS,
    gl::LINES,
    gl::LINE_STRIP,
    gl::TRIANGLES,
    gl::TRIANGLE_STRIP,
    gl::TRIANGLE_FAN,
    gl::LINES_ADJACENCY,
    gl::LINE_STRIP_ADJACENCY,
    gl::TRIANGLES_ADJACENCY,
    gl::TRIANGLE_STRIP_ADJACENCY,
    gl::PATCHES,
];

pub(super) struct Drawer<'a> {
    pub gl: &'a Context<'a>,
    pub script: &'a Script,
    pub resources: &'a Resources,
    pub graphics: &'a Graphics,
    pub program: gl::Program,
    pub source: &'a ProgramSource,
}

impl Drawer<'_> {
    pub fn draw(&self, draw: &Draw) -> Result<(), EngineError> {
        let Self { gl, graphics, .. } = *self;
        // SAFETY: the context is current.
        unsafe {
            gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(EngineError::Execute)?));
            if graphics.topology == Topology::PatchList {
                gl.patch_parameter_i32(gl::PATCH_VERTICES, graphics.state.patch_control_points as i32);
            }
        }
        self.check_inputs()?;
        graphics.vertex_inputs.iter().try_for_each(|input| self.feed(input))?;
        self.give_base_instance(draw);
        if gl.is.is_es() && graphics.topology != Topology::PointList && self.says(Stage::Fragment, "flat ") {
            return self.draw_rotated(draw);
        }
        let mode = MODES[graphics.topology as usize];
        let Some(indices) = draw.indices else {
            if draw.vertices.start == 0 || !self.says(Stage::Vertex, "gl_BaseVertex") {
                return gl.draw_vertices(mode, &draw.vertices, &draw.instances);
            }
            // OpenGL has a base vertex only in an indexed draw.
            let list: Vec<_> = (0..draw.vertices.len() as u32).collect();
            return self.draw_list(mode, &list, draw.vertices.start, draw);
        };
        // SAFETY: the context is current.
        unsafe { gl.bind_buffer(gl::ELEMENT_ARRAY_BUFFER, Some(self.resources.buffer(indices.buffer)?)) };
        let kind = match indices.kind {
            IndexKind::U8 => gl::UNSIGNED_BYTE,
            IndexKind::U16 => gl::UNSIGNED_SHORT,
            IndexKind::U32 => gl::UNSIGNED_INT,
        };
        let offset = draw.vertices.start as usize * indices.kind as usize;
        gl.draw_indices(mode, (kind, offset), draw.vertices.len(), indices.vertex_offset, &draw.instances)
    }

    fn check_inputs(&self) -> Result<(), EngineError> {
        let inputs = self
            .source
            .interfaces()
            .filter(|(stage, _)| *stage == Stage::Vertex)
            .flat_map(|(_, vertex)| &vertex.inputs);
        let is_fed = |location: &u32| self.graphics.vertex_inputs.iter().any(|input| input.location == *location);
        inputs.filter_map(|input| input.location).find(|location| !is_fed(location)).map_or(Ok(()), |location| {
            Err(EngineError::Pipeline(format!("a shader reads location {location}, which has no vertex data")))
        })
    }

    /// Sets the uniform that stands for the first instance, if a translation has it.
    fn give_base_instance(&self, draw: &Draw) {
        // SAFETY: the context is current, and so is the program.
        unsafe {
            if let Some(location) = self.gl.get_uniform_location(self.program, "SPIRV_Cross_BaseInstance") {
                self.gl.uniform_1_i32(Some(&location), draw.instances.start as i32);
            }
        }
    }

    fn feed(&self, input: &VertexInput) -> Result<(), EngineError> {
        let (gl, location) = (self.gl, input.location);
        gl.within(u64::from(location) + 1, gl::MAX_VERTEX_ATTRIBS, "vertex attributes")?;
        let unsupported = || inexpressible(format!("vertex data of format {}", input.format));
        let plain = formats::in_plain_order(input.format).ok_or_else(unsupported)?;
        let fields = &plain.layout().fields;
        let (scalar, count) = (fields[0].scalar, fields.len() as i32);
        let is_usable = scalar.numeric != Numeric::Srgb && !(scalar.bits == 64 && gl.is.is_es());
        let kind = formats::component_type(scalar).filter(|_| is_usable).ok_or_else(unsupported)?;
        let mut buffer = self.resources.buffer(input.buffer)?;
        if plain.layout().fields != input.format.layout().fields {
            buffer = self.reordered(input, plain)?;
        }
        // To OpenGL a stride of zero means tightly packed, so such a value is one that no instance gets past.
        let divisor = if input.stride == 0 { u32::MAX } else { (input.rate == InputRate::Instance).into() };
        let (stride, offset) = (input.stride as i32, input.offset as i32);
        // SAFETY: the offset is one into the bound buffer.
        unsafe {
            gl.bind_buffer(gl::ARRAY_BUFFER, Some(buffer));
            match kind {
                gl::DOUBLE => gl.vertex_attrib_pointer_f64(location, count, kind, stride, offset),
                _ if formats::is_integer(plain) => gl.vertex_attrib_pointer_i32(location, count, kind, stride, offset),
                _ => gl.vertex_attrib_pointer_f32(location, count, kind, scalar.is_normalized(), stride, offset),
            }
            gl.vertex_attrib_divisor(location, divisor);
            gl.enable_vertex_attrib_array(location);
        }
        Ok(())
    }

    fn contents(&self, buffer: BufferId) -> Result<Vec<u8>, EngineError> {
        let mut bytes = vec![0; self.script[buffer].size];
        self.gl.read_buffer_bytes(self.resources.buffer(buffer)?, &mut bytes).map(|()| bytes)
    }

    /// A copy of the input's buffer in which its values have the `plain` format.
    fn reordered(&self, input: &VertexInput, plain: Format) -> Result<gl::Buffer, EngineError> {
        let mut bytes = self.contents(input.buffer)?;
        let (from, to): (&Layout, _) = (input.format.layout(), plain.layout());
        let values = bytes.get_mut(input.offset as usize..).unwrap_or_default();
        for value in
            values.chunks_mut((input.stride as usize).max(from.stride)).filter_map(|rest| rest.get_mut(..from.stride))
        {
            let reordered = formats::transcoded(from, value.to_vec(), to);
            value.copy_from_slice(&reordered);
        }
        self.gl.buffer(gl::ARRAY_BUFFER, &bytes)
    }

    /// Whether the translation of `stage` has a word of the language.
    fn says(&self, stage: Stage, word: &str) -> bool {
        self.source.shaders.iter().any(|shader| shader.stage == stage && shader.says(word))
    }

    /// Draws a list in which Vulkan's provoking vertex is the last of each primitive, as OpenGL ES needs.
    fn draw_rotated(&self, draw: &Draw) -> Result<(), EngineError> {
        let Graphics { topology, state, .. } = self.graphics;
        if self.source.shaders.iter().any(|shader| !matches!(shader.stage, Stage::Vertex | Stage::Fragment)) {
            return Err(inexpressible(
                "flat values from a geometry or tessellation shader's first vertex, in OpenGL ES",
            ));
        }
        let (mut vertices, mut restart, mut base): (Vec<u32>, _, _) = (draw.vertices.clone().collect(), None, 0);
        if let Some(indices) = draw.indices {
            let (bytes, size) = (self.contents(indices.buffer)?, indices.kind as usize);
            let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
            vertices =
                bytes.chunks_exact(size).skip(draw.vertices.start as usize).take(vertices.len()).map(index).collect();
            restart = state.primitive_restart.then_some(u32::MAX >> (32 - 8 * size));
            base = indices.vertex_offset;
        }
        let (mut mode, mut list) = (gl::TRIANGLES, Vec::new());
        for run in vertices.split(|&vertex| Some(vertex) == restart) {
            mode = provoking_last(*topology, run, &mut list);
        }
        self.draw_list(mode, &list, base, draw)
    }

    fn draw_list(&self, mode: u32, list: &[u32], base: u32, draw: &Draw) -> Result<(), EngineError> {
        self.gl.buffer(gl::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(list))?;
        self.gl.draw_indices(mode, (gl::UNSIGNED_INT, 0), list.len(), base, &draw.instances)
    }
}

/// Appends the lines or triangles of `run`, with their winding, and returns the mode that draws the list.
fn provoking_last(topology: Topology, run: &[u32], list: &mut Vec<u32>) -> u32 {
    // How many vertices a primitive spans and how far the next one starts, then its corners when even and when odd.
    let (span, step, corners): (usize, usize, [&[usize]; 2]) = match topology {
        Topology::LineList => (2, 2, [&[1, 0]; 2]),
        Topology::LineStrip => (2, 1, [&[1, 0]; 2]),
        Topology::LineListWithAdjacency => (4, 4, [&[2, 1]; 2]),
        Topology::LineStripWithAdjacency => (4, 1, [&[2, 1]; 2]),
        Topology::TriangleStrip => (3, 1, [&[1, 2, 0], &[2, 1, 0]]),
        Topology::TriangleListWithAdjacency => (6, 6, [&[2, 4, 0]; 2]),
        Topology::TriangleStripWithAdjacency => (6, 2, [&[2, 4, 0], &[4, 2, 0]]),
        Topology::TriangleFan => {
            run.windows(2).skip(1).for_each(|edge| list.extend([edge[1], run[0], edge[0]]));
            return gl::TRIANGLES;
        }
        _ => (3, 3, [&[1, 2, 0]; 2]),
    };
    for (number, primitive) in run.windows(span).step_by(step).enumerate() {
        list.extend(corners[number % 2].iter().map(|&corner| primitive[corner]));
    }
    if corners[0].len() == 2 { gl::LINES } else { gl::TRIANGLES }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_primitive_ends_with_the_vertex_that_vulkan_starts_it_with() {
        let list = |topology| {
            let mut list = Vec::new();
            provoking_last(topology, &[0, 1, 2, 3], &mut list);
            list
        };
        assert_eq!(list(Topology::TriangleList), [1, 2, 0]);
        assert_eq!(list(Topology::TriangleStrip), [1, 2, 0, 3, 2, 1]);
        assert_eq!(list(Topology::TriangleFan), [2, 0, 1, 3, 0, 2]);
        assert_eq!(list(Topology::LineStrip), [1, 0, 2, 1, 3, 2]);
    }
}
