//! Wraps the first entry point in a prolog and an epilog. What is added later goes around what was added before.

use super::built_ins::find_built_in;
use crate::Result;
use crate::ir::{Builder, BuiltIn, Edit, FunctionId, Module, Op, OpSet, Space, Stage, Value};

/// A builder at a point that the first entry point reaches exactly once, before all its own code.
pub fn at_entry(module: &mut Module) -> Builder<'_> {
    if is_shared(module) {
        wrap(module, 0);
    }
    Builder::at_start(module, module.entry_points[0].function)
}

/// A builder at a point that the first entry point reaches exactly once, after all its own code, unless it discards.
pub fn at_exit(module: &mut Module) -> Builder<'_> {
    let (body, mut returns) = (module[module.entry_points[0].function].body, false);
    if module.uses(Op::Return) {
        module.walk(body, &mut |value| returns |= module[value].op == Op::Return);
    }
    if returns || module.is_terminated(body) || is_shared(module) {
        wrap(module, 0);
    }
    Builder::at_end(module, module.entry_points[0].function)
}

/// Has `finish`, which must write a return, take the place of each of a function's returns and of its open end.
pub fn replace_returns(module: &mut Module, function: FunctionId, mut finish: impl FnMut(&mut Builder)) -> Result<()> {
    module.rewrite_function_ops(function, &const { OpSet::of(&[Op::Return]) }, |b, _| {
        finish(b);
        Ok(Edit::Remove)
    })?;
    if !module.is_terminated(module[function].body) {
        finish(&mut Builder::at_end(module, function));
    }
    Ok(())
}

/// Whether another entry point has the first one's function.
fn is_shared(module: &Module) -> bool {
    module.entry_points[1..].iter().any(|other| other.function == module.entry_points[0].function)
}

/// Gives an entry point a new function, which only calls its old one.
pub(crate) fn wrap(module: &mut Module, entry: usize) {
    let old = module.entry_points[entry].function;
    let new = module.add_function(module[old].name, module[old].result);
    module[old].name = Some(module.names.intern("main_body"));
    module.entry_points[entry].function = new;
    Builder::at_end(module, new).call(old, &[]);
}

/// Adds code wherever the outputs leave the stage: at its exit, or before each vertex that a geometry shader emits.
///
/// `write` may return a variable that it changed and its former value, which a geometry shader then gets back.
pub fn before_outputs(
    module: &mut Module,
    mut write: impl FnMut(&mut Builder) -> Option<(Value, Value)>,
) -> Result<()> {
    if module.entry_points[0].stage != Stage::Geometry {
        write(&mut at_exit(module));
        return Ok(());
    }
    module.rewrite_ops(&const { OpSet::of(&[Op::EmitVertex, Op::EmitStreamVertex]) }, |b, emit| {
        if let Some((variable, former)) = write(b) {
            b.after(emit, |b| b.store(variable, former));
        }
        Ok(Edit::Keep)
    })
}

/// Hands an output to the next stage as `edit` changes it. The shader still reads its own value back.
pub fn edit_output(
    module: &mut Module,
    output: Value,
    mut edit: impl FnMut(&mut Builder, Value) -> Value,
) -> Result<()> {
    before_outputs(module, |b| {
        let own = b.load(output);
        let edited = edit(b, own);
        b.store(output, edited);
        Some((output, own))
    })
}

/// The same for the position.
///
/// `gl_PerVertex` must be split. Only a vertex, tessellation evaluation or geometry shader changes.
pub fn edit_position(module: &mut Module, edit: impl FnMut(&mut Builder, Value) -> Value) -> Result<()> {
    let is_rasterized = module.entry_points[0].stage != Stage::TessellationControl;
    let position = find_built_in(module, BuiltIn::Position, Space::Output).filter(|_| is_rasterized);
    position.map_or(Ok(()), |position| edit_output(module, position, edit))
}
