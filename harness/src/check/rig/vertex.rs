//! The pipeline around a vertex shader. Each triangle covers one row of pixels, and a fragment shader writes the outputs
//! of its first vertex along that row.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use shaderproof_translator::ir::{self, BuiltIn};

use super::store::{FLOAT, stored, widened};
use super::varyings::{LOCATIONS, Leaf, free_location, preamble};
use super::{Cell, Fill, Form, Rigger, Store};
use crate::check::finding::{Studied, not_checked};
use crate::check::fit::{Copied, Detour};
use crate::engine::cpu::{Slot, Varying};
use crate::format::{Format, Scalar};
use crate::script::{ImageShape, Stage};

const TRIANGLES: u32 = 8;
const VERTICES: usize = 3 * TRIANGLES as usize;
/// The last triangles, which the shader's own distances may clip.
const CLIPPED: usize = 2;
/// The built-in outputs that are compared beside the position.
const COPIED: [BuiltIn; 5] =
    [BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance, BuiltIn::Layer, BuiltIn::ViewportIndex];
/// The inputs that a draw's first vertex or instance changes.
const BASED: [BuiltIn; 4] = [BuiltIn::VertexIndex, BuiltIn::InstanceIndex, BuiltIn::BaseVertex, BuiltIn::BaseInstance];

impl Rigger<'_> {
    pub(super) fn vertex(&mut self, is_tgsi: bool) -> Studied<Detour> {
        let entry = &self.reflection.entry_points[0];
        let (inputs, mut outputs) = (self.leaves(&entry.inputs)?, self.leaves(&entry.outputs)?);
        // TGSI may declare attributes that it does not use.
        let attribute =
            if is_tgsi && inputs.iter().all(|leaf| leaf.location != 15) { 15 } else { free_location(&inputs) };
        let mut detour = Detour { attribute, copies: Vec::new() };
        for output in &self.interface.outputs {
            let (built_in, element) = match output.slot {
                Slot::BuiltIn(BuiltIn::Position, 0) => (BuiltIn::Position, 0),
                Slot::BuiltIn(built_in, element) if !is_tgsi && COPIED.contains(&built_in) => (built_in, element),
                _ => continue,
            };
            let copy = Copied { built_in, element, location: free_location(&outputs) };
            if copy.location >= LOCATIONS {
                return Err(not_checked(format_args!("no location is left to show `{}`", copy.spelling())));
            }
            outputs.push(Leaf::of_copy(copy, output.scalar));
            detour.copies.push(copy);
        }
        let shape = ImageShape::flat((2 * outputs.len() as u32).next_power_of_two(), TRIANGLES);
        self.line(format_args!("FRAMEBUFFER_SIZE {} {TRIANGLES}", shape.width));
        self.attributes(&inputs)?;
        self.places(detour.attribute);
        self.observer(&outputs, shape);
        // Bases other than zero show an index that has lost its own. The second instance covers the first.
        let is_base = |input: &Varying| matches!(input.slot, Slot::BuiltIn(built_in, _) if BASED.contains(&built_in));
        let (first, instance) = if self.interface.inputs.iter().any(is_base) { (3, 1) } else { (0, 0) };
        let many = format!("{first} COUNT {} START_INSTANCE {instance} INSTANCE_COUNT 2", VERTICES - first);
        self.rig.runs = [&many, "0 COUNT 3"].map(|range| format!("DRAW_ARRAY AS TRIANGLE_LIST START_IDX {range}"));
        Ok(detour)
    }

    fn vertex_data(
        &mut self,
        name: &str,
        location: u32,
        (scalar, count): (Scalar, usize),
        fill: impl Fn(usize) -> Fill,
    ) -> Option<()> {
        let cells = (0..VERTICES * count).map(|index| Cell::new(index * scalar.size(), scalar, fill(index))).collect();
        let (form, size) = (Form::Texels(Format::from_components(scalar, count)?), VERTICES * count * scalar.size());
        let varies = !matches!(fill(0), Fill::Fixed(_));
        let name = self.add(Store { name: name.into(), form, size, cells, varies });
        self.line(format_args!("VERTEX_DATA {name} LOCATION {location}"));
        Some(())
    }

    /// The vertices of a triangle are alike, so that a clip distance takes all of it or nothing.
    fn attributes(&mut self, inputs: &[Leaf]) -> Studied<()> {
        for (location, leaf) in inputs.iter().map(|leaf| (leaf.location, leaf)).collect::<BTreeMap<_, _>>() {
            let count = if leaf.scalar.bits() == 64 && leaf.rows <= 2 { 2 } else { 4 };
            let any = stored(leaf.scalar).filter(|it| it.bits < 32).map_or(Fill::Any, Fill::Narrow);
            let fill = |index: usize| if (index / count).is_multiple_of(3) { any } else { Fill::Same(count) };
            self.vertex_data(&leaf.name, location, (widened(leaf.scalar), count), fill)
                .ok_or_else(|| not_checked(format_args!("an attribute holds {}", leaf.scalar)))?;
        }
        Ok(())
    }

    /// Each triangle narrows from the left end of its row to a point at the right, and its left half is read.
    fn places(&mut self, location: u32) {
        self.vertex_data("places", location, (FLOAT, 4), |index| {
            let (row, [x, y]) = (index / 12, [[-1.0, 0.125], [1.0, 0.5], [-1.0, 0.875]][index / 4 % 3]);
            let z = if row + CLIPPED < TRIANGLES as usize { 0.5 } else { 0.0 };
            Fill::Fixed([[x, (row as f64 + y) * 2.0 / f64::from(TRIANGLES) - 1.0, z, 1.0][index % 4]; 2])
        });
    }

    fn observer(&mut self, outputs: &[Leaf], shape: ImageShape) {
        let (mut declarations, mut start, mut body) = (preamble(outputs).to_owned(), String::new(), String::new());
        let kinds = [("floats", ir::Scalar::F32, "vec4"), ("integers", ir::Scalar::U32, "uvec4")];
        let is_of = |leaf: &Leaf, scalar: ir::Scalar| leaf.scalar.is_float() == scalar.is_float();
        let kinds = kinds.into_iter().filter(|kind| outputs.iter().any(|leaf| is_of(leaf, kind.1)));
        for (location, (name, scalar, ty)) in kinds.enumerate() {
            _ = writeln!(declarations, "layout(location = {location}) out {ty} {name};");
            _ = writeln!(start, "    {name} = {ty}(0);");
            let mut cells = Vec::new();
            for (column, leaf) in outputs.iter().enumerate().filter(|(_, leaf)| is_of(leaf, scalar)) {
                declarations += &leaf.declaration("flat in");
                let (swizzle, ty) = (leaf.swizzle(), leaf.ty(scalar));
                _ = writeln!(body, "    if (column == {column}) {name}.{swizzle} = {ty}({});", leaf.spelling);
                for row in 0..TRIANGLES as usize {
                    let label = Rc::<str>::from(format!("{} of vertex {}", leaf.name, 3 * row));
                    cells.extend((0..leaf.rows as usize).map(|channel| {
                        let offset = 16 * (row * shape.width as usize + column) + 4 * channel;
                        let cell = Cell::new(offset, Scalar { bits: 32, ..widened(leaf.scalar) }, Fill::Any);
                        Cell { label: Some(label.clone()), series: 4 * column + channel, ..cell }
                    }));
                }
            }
            let format = if scalar.is_float() { Format::R32G32B32A32_SFLOAT } else { Format::R32G32B32A32_UINT };
            let name = self.attachment(name, format, shape, cells);
            self.line(format_args!("BIND BUFFER {name} AS color LOCATION {location}"));
        }
        let main = format!("void main() {{\n    int column = int(gl_FragCoord.x);\n{start}{body}}}\n");
        self.rig.partner = Some((Stage::Fragment, declarations + &main));
    }
}
