//! Makes the stages of a Vulkan program agree as OpenGL's linker demands, and wind as they did.
//!
//! Vulkan matches varyings by location alone. It lets blocks differ in name, lets the reader alone say how a value is
//! interpolated, lets it read fewer components than are written, and leaves the tessellator's modes to either stage.

use super::bind_arguments::bind_arguments;
use super::epilog::before_outputs;
use super::initializers::move_initializers;
use super::inputs::{INTERPOLATIONS, make_private, replace_input, reverse_tessellator};
use super::prune::{prune, remove_unused_variables};
use super::split_varyings::split_varyings;
use crate::Result;
use crate::ir::{Decorations, Edit, Global, Mode, Module, Qualifiers, Space, Stage, Type, Values};

/// No device has locations for a longer array.
const MOST_ELEMENTS: u32 = 32;

/// Fits `stages`, which are in the pipeline's order and have one entry point each. What no code uses is removed.
pub fn fit_stages(stages: &mut [Module]) -> Result<()> {
    for module in stages.iter_mut() {
        prune(module);
        bind_arguments(module, |module, value| matches!(module.space(value), Some(Space::Input | Space::Output)))?;
        move_initializers(module, |module, global| module.space(global.value) == Some(Space::Output));
        split_varyings(module, |_, _, _| true)?;
        remove_unused_variables(module);
    }
    for next in 1..stages.len() {
        let (earlier, later) = stages.split_at_mut(next);
        let (writer, reader) = (&mut earlier[next - 1], &mut later[0]);
        if writer.entry_points[0].stage == Stage::TessellationControl {
            share_tessellator(writer, reader);
        }
        // What `interpolateAt` names must stay an input.
        if reader.entry_points[0].stage == Stage::Fragment && !reader.uses_any(&INTERPOLATIONS) {
            split_struct_arrays(writer, Space::Output)?;
            split_struct_arrays(reader, Space::Input)?;
        }
        varyings(reader, Space::Input).into_iter().try_for_each(|input| fit(writer, reader, input))?;
    }
    Ok(())
}

/// Gives each element variables of its own, since OpenGL matches structs by their members' names.
fn split_struct_arrays(module: &mut Module, space: Space) -> Result<()> {
    let length = |module: &Module, global: &Global| {
        let ty = module.pointee(global.value);
        module.types.as_struct(module.types.innermost(ty)).filter(|_| global.decorations.offset.is_none())?;
        let array = module.types.as_array(ty)?;
        let length = module.types.part_count(ty).filter(|&length| length <= MOST_ELEMENTS)?;
        Some((*global, array.element, length))
    };
    while let Some((whole, element, length)) = varyings(module, space).iter().find_map(|it| length(module, it)) {
        let declare = |index: u32| {
            let skipped = index.saturating_mul(module.location_count(element));
            let location = whole.decorations.location.map(|first| first.saturating_add(skipped));
            let part = module.add_global(element, space, Decorations { location, ..whole.decorations });
            module.entry_points[0].interface.push(part);
            part
        };
        let (parts, ty) = (Vec::from_iter((0..length).map(declare)), module.pointee(whole.value));
        if space == Space::Input {
            replace_input(module, whole.value, |b| b.construct_with(ty, |b, index| b.load(parts[index as usize])))?;
        } else {
            make_private(module, whole.value)?;
            before_outputs(module, |b| {
                for (index, &part) in (0..).zip(&parts) {
                    let pointer = b.access_part(whole.value, index);
                    let value = b.load(pointer);
                    b.store(part, value);
                }
                None
            })?;
        }
        split_varyings(module, |_, _, _| true)?;
    }
    Ok(())
}

/// OpenGL takes the patch size from the control shader, and all else from the evaluation shader.
fn share_tessellator(control: &mut Module, evaluation: &mut Module) {
    let (from, to) = (&mut control.entry_points[0], &mut evaluation.entry_points[0]);
    from.output_vertices = from.output_vertices.or(to.output_vertices);
    for mode in from.modes.extract_if(.., |mode| (Mode::SpacingEqual..=Mode::Isolines).contains(mode)) {
        if !to.modes.contains(&mode) {
            to.modes.push(mode);
        }
    }
    reverse_tessellator(evaluation);
}

fn varyings(module: &Module, space: Space) -> Vec<Global> {
    let is_wanted =
        |global: &&Global| module.space(global.value) == Some(space) && global.decorations.location.is_some();
    module.globals().filter(is_wanted).copied().collect()
}

/// The type of one vertex's value.
fn own_type(module: &Module, global: &Global) -> Type {
    let ty = module.pointee(global.value);
    let is_arrayed = module.is_arrayed_by_vertex(global, module.entry_points[0].stage);
    module.types.as_array(ty).filter(|_| is_arrayed).map_or(ty, |array| array.element)
}

fn fit(writer: &mut Module, reader: &mut Module, input: Global) -> Result<()> {
    let place = |global: &Global| (global.decorations.location, global.decorations.component.unwrap_or(0));
    let locations = |module: &Module, global: &Global| {
        let first = global.decorations.location.unwrap_or(0);
        first..first.saturating_add(module.location_count(own_type(module, global)))
    };
    let (outputs, read) = (varyings(writer, Space::Output), locations(reader, &input));
    let Some(output) = outputs.iter().find(|output| place(output) == place(&input)) else {
        let overlaps = |output: &Global| {
            let written = locations(writer, output);
            written.start < read.end && read.start < written.end && written.len().max(read.len()) > 1
        };
        // Its value is undefined. Part of a larger output is left for the driver to refuse.
        return if outputs.iter().any(overlaps) { Ok(()) } else { make_private(reader, input.value) };
    };
    let written = own_type(writer, output);
    if let Some(global) = writer.global_mut(output.value) {
        global.decorations.qualifiers -= Qualifiers::INTERPOLATION;
        global.decorations.qualifiers |= input.decorations.qualifiers & Qualifiers::INTERPOLATION;
    }
    let own = reader.pointee(input.value);
    if !own.is_numeric() || !written.is_numeric() || own.columns() > 1 || written.rows() <= own.rows() {
        return Ok(());
    }
    let whole = reader.add_global(written, Space::Input, input.decorations);
    reader.entry_points[0].interface.push(whole);
    reader.rewrite_ops(&INTERPOLATIONS, |b, value| {
        let mut operands = Values::from_slice(b.operands(value));
        let (root, indices) = b.path(operands[0]);
        if root != input.value {
            return Ok(Edit::Keep);
        }
        operands[0] = b.access(whole, &Values::from_slice(indices));
        let (op, ty, rows) = (b[value].op, b.pointee(operands[0]), b.type_of(value).rows());
        let wide = b.emit(op, ty, &operands);
        Ok(Edit::Replace(if ty.rows() == rows { wide } else { b.resize(wide, rows) }))
    })?;
    replace_input(reader, input.value, |b| {
        let value = b.load(whole);
        b.resize(value, own.rows())
    })
}
