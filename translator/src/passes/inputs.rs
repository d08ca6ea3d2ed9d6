//! Changes what a shader sees of its inputs, by computing them when the first entry point starts.

use super::at_entry;
use super::built_ins::{find_built_in, load_built_in};
use super::retype::follow_spaces;
use crate::Result;
use crate::ir::{Builder, BuiltIn, Decorations, Edit, Mode, Module, Op, OpSet, Space, Type, Value};

/// The operations that evaluate an input somewhere else in the pixel.
pub(super) const INTERPOLATIONS: OpSet = OpSet::range(Op::InterpolateAtCentroid, Op::InterpolateAtOffset);

/// Takes an input or an output out of the interface. An input is then zero.
pub fn make_private(module: &mut Module, variable: Value) -> Result<()> {
    make_all_private(module, &[variable])
}

/// The same for any number of them, in one walk.
pub fn make_all_private(module: &mut Module, variables: &[Value]) -> Result<()> {
    if variables.is_empty() {
        return Ok(());
    }
    for &variable in variables {
        let zero = (module.space(variable) == Some(Space::Input)).then(|| module.zero(module.pointee(variable)));
        if let Some(global) = module.global_mut(variable) {
            (global.decorations, global.initializer) = (Decorations::default(), zero);
        }
    }
    module.move_globals(variables, Space::Private);
    follow_spaces(module);
    module.rewrite_ops(&INTERPOLATIONS, |b, value| {
        let pointer = b.operands(value)[0];
        Ok(if variables.contains(&b.root(pointer)) { Edit::Replace(b.load(pointer)) } else { Edit::Keep })
    })
}

/// Makes an input private, with the value that `compute` gives it when the shader starts.
pub fn replace_input(module: &mut Module, variable: Value, compute: impl FnOnce(&mut Builder) -> Value) -> Result<()> {
    make_private(module, variable)?;
    module.global_mut(variable).into_iter().for_each(|global| global.initializer = None);
    let mut b = at_entry(module);
    let value = compute(&mut b);
    b.store(variable, value);
    Ok(())
}

/// Makes the author's code see what `adjust` makes of a built-in input.
pub fn adjust_input(
    module: &mut Module,
    built_in: BuiltIn,
    adjust: impl FnOnce(&mut Builder, Value) -> Value,
) -> Result<()> {
    let Some(variable) = find_built_in(module, built_in, Space::Input) else { return Ok(()) };
    let ty = module.pointee(variable);
    replace_input(module, variable, |b| {
        let value = load_built_in(b, built_in, ty);
        adjust(b, value)
    })
}

/// `vector` with its y measured back from `extent`.
pub fn mirror(b: &mut Builder, vector: Value, extent: Value) -> Value {
    let y = b.extract(vector, 1);
    let y = b.apply(Op::FSub, &[extent, y]);
    b.insert_part(vector, 1, y)
}

/// Turns a built-in position in the unit square upside down.
pub fn flip_in_unit_square(module: &mut Module, built_in: BuiltIn) -> Result<()> {
    adjust_input(module, built_in, |b, point| {
        let one = b.constant(Type::F32, 1.0);
        mirror(b, point, one)
    })
}

/// Keeps the tessellator's winding between Vulkan, whose domain has its origin at the top, and OpenGL.
pub fn reverse_tessellator(module: &mut Module) {
    for mode in &mut module.entry_points[0].modes {
        *mode = match *mode {
            Mode::VertexOrderCw => Mode::VertexOrderCcw,
            Mode::VertexOrderCcw => Mode::VertexOrderCw,
            other => other,
        };
    }
}
