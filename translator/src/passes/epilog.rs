//! Runs code when a stage's outputs are final.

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

/// Hands each vertex's position to the next stage as `edit` changes it. The shader still reads its own value back.
///
/// `gl_PerVertex` must be split. Only a vertex, tessellation evaluation or geometry shader changes.
pub fn edit_position(module: &mut Module, edit: impl Fn(&mut Builder, Value) -> Value) -> Result<()> {
    let entry = &module.entry_points[0];
    let is_position = |&variable: &Value| {
        module.space(variable) == Some(Space::Output)
            && module.global(variable).is_some_and(|global| global.decorations.built_in == Some(BuiltIn::Position))
    };
    let Some(position) = entry.interface.iter().copied().find(is_position) else { return Ok(()) };
    let replace = |b: &mut Builder| {
        let own = b.load(position);
        let edited = edit(b, own);
        b.store(position, edited);
        own
    };
    match entry.stage {
        Stage::Vertex | Stage::TessellationEvaluation => _ = replace(&mut at_exit(module)),
        Stage::Geometry => {
            module.rewrite_ops(&const { OpSet::of(&[Op::EmitVertex, Op::EmitStreamVertex]) }, |b, emit| {
                let own = replace(b);
                b.after(emit, |b| b.store(position, own));
                Ok(Edit::Keep)
            })?
        }
        _ => {}
    }
    Ok(())
}
