//! Rectangles and grids as ordinary draws, and the vertex shader that passes them through.
//!
//! Vertex order and `f32` arithmetic match Amber's, since shaders and probes can tell.

use super::Builder;
use crate::format::Format;
use crate::script::{Action, InputRate, Parsed, Source, VertexInput};

/// A rectangle in clip space.
#[derive(Clone, Copy)]
pub(in crate::script) struct Rectangle {
    pub origin: [f32; 2],
    pub size: [f32; 2],
}

impl Rectangle {
    /// Converts a rectangle given in the pixels of a framebuffer.
    pub fn pixels_to_clip_space(self, framebuffer: [u32; 2]) -> Self {
        let scale = |pair: [f32; 2]| [0, 1].map(|axis| pair[axis] / framebuffer[axis] as f32 * 2.0);
        Self { origin: scale(self.origin).map(|value| value - 1.0), size: scale(self.size) }
    }

    /// The corners, as a triangle strip.
    pub fn strip(self) -> Vec<[f32; 2]> {
        let [left, top] = self.origin;
        let [right, bottom] = [left + self.size[0], top + self.size[1]];
        vec![[left, bottom], [left, top], [right, bottom], [right, top]]
    }

    /// The corners row by row from the origin, which is the strip of piglit and VkRunner.
    pub fn rows(self) -> [[f32; 2]; 4] {
        let strip = self.strip();
        [1, 3, 0, 2].map(|corner| strip[corner])
    }

    /// Two triangles for each cell, row by row, as a triangle list.
    pub fn grid(self, cells: [u32; 2]) -> Vec<[f32; 2]> {
        let edge = |axis: usize, index: u32| self.origin[axis] + self.size[axis] / cells[axis] as f32 * index as f32;
        let cell = |row, column| {
            let (left, right, top, bottom) = (edge(0, column), edge(0, column + 1), edge(1, row), edge(1, row + 1));
            [[right, bottom], [left, bottom], [left, top], [right, bottom], [left, top], [right, top]]
        };
        (0..cells[1]).flat_map(|row| (0..cells[0]).flat_map(move |column| cell(row, column))).collect()
    }
}

impl Builder {
    /// Adds a command that stores `positions`, and gives the input at location 0 that reads them.
    pub(in crate::script) fn generated_vertices(&mut self, line: u32, positions: &[[f32; 2]]) -> Parsed<VertexInput> {
        let format = Format::R32G32_SFLOAT;
        let buffer = self.generated_vertices.unwrap_or_else(|| self.texel_buffer("generated vertices", format));
        self.generated_vertices = Some(buffer);
        let bytes = bytemuck::cast_slice(positions).to_vec();
        self.spend(bytes.len())?;
        self.grow(buffer, bytes.len())?;
        self.command(line, Action::Write { buffer, offset: 0, bytes });
        Ok(VertexInput { location: 0, buffer, format, offset: 0, stride: 8, rate: InputRate::Vertex })
    }
}

/// A vertex shader that copies the `vec4` at location 0 to the position. It is ready-made, to save a compile in most
/// drawn cases.
pub(crate) fn passthrough_shader() -> Source {
    const MAIN: u32 = u32::from_le_bytes(*b"main");
    let instructions: [(u32, &[u32]); 19] = [
        (17, &[1]),                   // OpCapability Shader
        (14, &[0, 1]),                // OpMemoryModel Logical GLSL450
        (15, &[0, 1, MAIN, 0, 2, 3]), // OpEntryPoint Vertex %1 "main" %2 %3
        (71, &[2, 30, 0]),            // OpDecorate %2 Location 0
        (71, &[3, 11, 0]),            // OpDecorate %3 BuiltIn Position
        (19, &[4]),                   // %4 = OpTypeVoid
        (33, &[5, 4]),                // %5 = OpTypeFunction %4
        (22, &[6, 32]),               // %6 = OpTypeFloat 32
        (23, &[7, 6, 4]),             // %7 = OpTypeVector %6 4
        (32, &[8, 1, 7]),             // %8 = OpTypePointer Input %7
        (32, &[9, 3, 7]),             // %9 = OpTypePointer Output %7
        (59, &[8, 2, 1]),             // %2 = OpVariable %8 Input
        (59, &[9, 3, 3]),             // %3 = OpVariable %9 Output
        (54, &[4, 1, 0, 5]),          // %1 = OpFunction %4 None %5
        (248, &[10]),                 // %10 = OpLabel
        (61, &[7, 11, 2]),            // %11 = OpLoad %7 %2
        (62, &[3, 11]),               // OpStore %3 %11
        (253, &[]),                   // OpReturn
        (56, &[]),                    // OpFunctionEnd
    ];
    // The magic number, version 1.0, no generator, the ID bound and no schema.
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, 12, 0];
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    Source::Spirv(words)
}
