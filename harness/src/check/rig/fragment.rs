//! The pipeline around a fragment shader: a vertex shader that takes its inputs from a table, and the attachments.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::rc::Rc;

use shaderproof_translator::ir::{self, BuiltIn, Op, OpSet};

use super::store::{FLOAT, widened};
use super::varyings::{Leaf, preamble};
use super::{CLEAR_DEPTH, CLEAR_LEVEL, Cell, Fill, Form, Rigger, Store};
use crate::check::finding::{Studied, not_checked};
use crate::engine::cpu::Slot;
use crate::format::{Format, Scalar};
use crate::script::{ImageShape, Stage};

/// The framebuffer's width and height.
pub(in crate::check) const SIDE: u32 = 8;

/// The x and y in pixels, the depth and the w.
type Vertex = [f64; 4];

/// What is drawn.
struct Shapes {
    topology: &'static str,
    /// For each [`Extent`](super::Extent). The second covers only the first pixel, and each attempt moves it to another.
    vertices: [&'static [Vertex]; 2],
    /// Further lines of the vertex shader.
    statements: &'static str,
}

const TRIANGLES: Shapes = Shapes { topology: "TRIANGLE_LIST", vertices: [&TILES, &ONE_PIXEL], statements: "" };

/// For a shader that reads a point's coordinates: four points that tile the framebuffer, or one of a single pixel.
const POINTS: Shapes = Shapes {
    topology: "POINT_LIST",
    vertices: [
        &[[2.0, 2.0, 0.25, 1.0], [6.0, 2.0, 0.5, 1.0], [2.0, 6.0, 0.375, 1.0], [6.0, 6.0, 0.75, 2.0]],
        &[[0.5, 0.5, 0.125, 1.0]],
    ],
    statements: "    gl_PointSize = gl_Position.z < 0.2 ? 1.0 : 4.0;\n",
};

/// The triangles tile the framebuffer, two face each way, two are in perspective, and no edge goes through the centre of
/// a pixel.
const TILES: [Vertex; 12] = [
    [0.0, 0.0, 0.25, 1.0],
    [8.0, 0.0, 0.5, 1.0],
    [0.0, 4.0, 0.375, 1.0],
    [8.0, 4.0, 0.625, 1.0],
    [8.0, 0.0, 0.5, 1.5],
    [0.0, 4.0, 0.375, 1.25],
    [0.0, 4.0, 0.125, 1.0],
    [0.0, 8.0, 0.75, 1.0],
    [8.0, 8.0, 0.25, 1.0],
    [8.0, 4.0, 0.5, 2.0],
    [8.0, 8.0, 0.25, 1.0],
    [0.0, 4.0, 0.125, 1.5],
];
const ONE_PIXEL: [Vertex; 3] = [[0.0, 0.0, 0.25, 1.0], [2.0, 0.0, 0.5, 1.0], [0.0, 1.0, 0.375, 1.0]];

const DUAL_SOURCE: &str = "BLEND
    SRC_COLOR_FACTOR one
    DST_COLOR_FACTOR src1_color
    SRC_ALPHA_FACTOR one
    DST_ALPHA_FACTOR src1_alpha
  END";

impl Rigger<'_> {
    pub(super) fn fragment(&mut self) -> Studied<()> {
        let shapes = if self.built_in_inputs(BuiltIn::PointCoord) > 0 { &POINTS } else { &TRIANGLES };
        let entry = &self.reflection.entry_points[0];
        let (inputs, outputs) = (self.leaves(&entry.inputs)?, self.leaves(&entry.outputs)?);
        self.line(format_args!("FRAMEBUFFER_SIZE {SIDE} {SIDE}"));
        self.feeder(&inputs, shapes);
        self.colors(&outputs)?;
        let writes = |built_in| self.interface.output(Slot::BuiltIn(built_in, 0)).is_some();
        let may_drop =
            writes(BuiltIn::SampleMask) || self.module.uses_any(&OpSet::of(&[Op::Discard, Op::Terminate, Op::Demote]));
        if writes(BuiltIn::FragDepth) || may_drop && outputs.is_empty() {
            let cells = pixels("the depth", FLOAT, 1, &[0]);
            let name = self.attachment("depth", Format::D32_SFLOAT, ImageShape::flat(SIDE, SIDE), cells);
            self.line(format_args!("BIND BUFFER {name} AS depth_stencil"));
            self.line(format_args!("DEPTH\n    TEST on\n    WRITE on\n    COMPARE_OP always\n  END"));
        }
        let run =
            |vertices: &[Vertex]| format!("DRAW_ARRAY AS {} START_IDX 0 COUNT {}", shapes.topology, vertices.len());
        self.rig.runs = shapes.vertices.map(run);
        Ok(())
    }

    /// How many scalars of it the shader has.
    fn built_in_inputs(&self, built_in: BuiltIn) -> usize {
        self.interface
            .inputs
            .iter()
            .filter(|input| matches!(input.slot, Slot::BuiltIn(own, _) if own == built_in))
            .count()
    }

    fn feeder(&mut self, inputs: &[Leaf], &Shapes { vertices: [many, one], statements, .. }: &Shapes) {
        let (binding, stride) = (self.free_binding(), 1 + inputs.len());
        let mut text = preamble(inputs).to_owned();
        _ = writeln!(text, "layout(binding = {binding}) uniform Vertices {{ vec4 table[{}]; }};", stride * many.len());
        let mut main =
            format!("void main() {{\n    int first = {stride} * gl_VertexIndex;\n    gl_Position = table[first];\n");
        for (leaf, index) in inputs.iter().zip(1..) {
            let direction = if matches!(leaf.scalar, ir::Scalar::F32 | ir::Scalar::F16) { "out" } else { "flat out" };
            text += &leaf.declaration(direction);
            let value = format!("table[first + {index}].{}", leaf.swizzle());
            let value = if leaf.scalar.is_float() { value } else { format!("{}({value})", leaf.ty(ir::Scalar::I32)) };
            _ = writeln!(main, "    {} = {}({value});", leaf.spelling, leaf.ty(leaf.scalar));
        }
        for (built_in, name) in [(BuiltIn::ClipDistance, "gl_ClipDistance"), (BuiltIn::CullDistance, "gl_CullDistance")]
        {
            for index in 0..self.built_in_inputs(built_in) {
                _ = writeln!(main, "    {name}[{index}] = table[first].z + {index}.5;");
            }
        }
        self.rig.partner = Some((Stage::Vertex, text + &main + statements + "}\n"));

        let fill = |index: usize| {
            let (vertex, column, channel) = (index / 4 / stride, index / 4 % stride, index % 4);
            let Some(leaf) = column.checked_sub(1).map(|column| &inputs[column]) else {
                let numbers = [many[vertex], one[vertex % one.len()]].map(|[x, y, z, w]| {
                    [x * 2.0 / f64::from(SIDE) - 1.0, y * 2.0 / f64::from(SIDE) - 1.0, z, 1.0][channel] * w
                });
                let pixels = [SIDE as usize, 3].get(channel).copied();
                return pixels.map_or(Fill::Fixed(numbers), |pixels| Fill::Roaming { numbers, pixels });
            };
            match leaf.scalar.is_float() {
                // Where inputs change slowly, every device takes a texture's first level.
                true if vertex < 9 && vertex % 3 > 0 => Fill::Near(4 * stride * (vertex % 3)),
                true => Fill::Any,
                false => Fill::Integer { is_signed: leaf.scalar.is_signed() },
            }
        };
        let cells: Vec<_> =
            (0..4 * stride * many.len()).map(|index| Cell::new(4 * index, FLOAT, fill(index))).collect();
        let name =
            self.add(Store { name: "vertices".into(), form: Form::Words, size: 4 * cells.len(), cells, varies: true });
        self.line(format_args!("BIND BUFFER {name} AS uniform DESCRIPTOR_SET 0 BINDING {binding}"));
    }

    /// A second source is seen through blending, for which only 16-bit floats can be counted on.
    fn colors(&mut self, outputs: &[Leaf]) -> Studied<()> {
        let blends = outputs.iter().any(|leaf| leaf.index > 0);
        for location in outputs.iter().map(|leaf| leaf.location).collect::<BTreeSet<_>>() {
            let here = || outputs.iter().filter(move |leaf| leaf.location == location);
            let Some(first) = here().min_by_key(|leaf| leaf.index) else { continue };
            if first.scalar.bits() == 64 || blends && location > 0 {
                return Err(not_checked(format_args!("no attachment can take `{}`", first.name)));
            }
            let is_in = |channel: u32, index: u32| {
                here()
                    .any(|leaf| leaf.index == index && (leaf.component..leaf.component + leaf.rows).contains(&channel))
            };
            let channels: Vec<_> =
                (0..4).filter(|&channel| is_in(channel, 0) && (!blends || is_in(channel, 1))).collect();
            let scalar = Scalar { bits: if blends { 16 } else { 32 }, ..widened(first.scalar) };
            let format = Format::from_components(scalar, 4).unwrap_or(Format::R32G32B32A32_SFLOAT);
            let cells = pixels(&first.name, scalar, 4, &channels);
            let name = self.attachment(&first.name, format, ImageShape::flat(SIDE, SIDE), cells);
            self.line(format_args!("BIND BUFFER {name} AS color LOCATION {location}"));
        }
        if blends {
            self.line(format_args!("{DUAL_SOURCE}"));
        }
        Ok(())
    }

    /// Adds one whose `cells` start as it is cleared. An integer is given the bits of a float.
    pub(super) fn attachment(&mut self, name: &str, format: Format, shape: ImageShape, mut cells: Vec<Cell>) -> String {
        let clear = if format == Format::D32_SFLOAT { CLEAR_DEPTH } else { f32::from(CLEAR_LEVEL) / 255.0 };
        for cell in &mut cells {
            cell.fill = Fill::Fixed([if cell.scalar.is_float() { clear.into() } else { clear.to_bits().into() }; 2]);
        }
        cells.sort_by_key(|cell| cell.offset);
        let (form, size) = (Form::Attachment(format, shape), shape.texels(0) * format.size());
        self.add(Store { name: name.into(), form, size, cells, varies: false })
    }
}

/// Some of the `count` channels of each pixel.
fn pixels(name: &str, scalar: Scalar, count: u32, channels: &[u32]) -> Vec<Cell> {
    let pixel = |index: u32| {
        let label = Rc::<str>::from(format!("{name} at ({}, {})", index % SIDE, index / SIDE));
        channels.iter().map(move |&channel| {
            let cell = Cell::new((index * count + channel) as usize * scalar.size(), scalar, Fill::Any);
            Cell { label: Some(label.clone()), series: channel as usize, ..cell }
        })
    };
    (0..SIDE * SIDE).flat_map(pixel).collect()
}
