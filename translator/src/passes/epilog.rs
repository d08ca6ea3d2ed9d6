//! Runs code when a stage's outputs are final.

use super::built_ins::find_built_in;
use crate::Result;
use crate::ir::{Builder, BuiltIn, Edit, Module, Op, OpSet, Space, Stage, Value};

/// A builder at a point that the first entry point reaches exactly once, after all its own code, unless it discards.
pub fn at_exit(module: &mut Module) -> Builder<'_> {
    let (old, mut returns) = (module.entry_points[0].function, false);
    module.walk(module[old].body, &mut |value| returns |= module[value].op == Op::Return);
    if !returns && !module.is_terminated(module[old].body) {
        return Builder::at_end(module, old);
    }
    let new = module.add_function(module[old].name, module[old].result);
    module[old].name = Some(module.names.intern("main_body"));
    module.entry_points[0].function = new;
    let mut b = Builder::at_end(module, new);
    b.call(old, &[]);
    b
}

/// Adds code wherever the outputs leave the stage, after any that was added there before.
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

/// Hands each vertex's position to the next stage as `edit` changes it. The shader still reads its own value back.
///
/// `gl_PerVertex` must be split. Only a vertex, tessellation evaluation or geometry shader changes.
pub fn edit_position(module: &mut Module, edit: impl Fn(&mut Builder, Value) -> Value) -> Result<()> {
    let is_rasterized = module.entry_points[0].stage != Stage::TessellationControl;
    let Some(position) = find_built_in(module, BuiltIn::Position, Space::Output).filter(|_| is_rasterized) else {
        return Ok(());
    };
    before_outputs(module, |b| {
        let own = b.load(position);
        let edited = edit(b, own);
        b.store(position, edited);
        Some((position, own))
    })
}
