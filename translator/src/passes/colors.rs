//! Tells which inputs and outputs are colours, for the passes that do fixed function's work on them.
//!
//! A varying is one by the name that OpenGL's GLSL or the TGSI reader gives it.

use super::prune::mentioned_variables;
use crate::ir::{Global, Module, Space, Stage, Value};

/// A fragment shader's colours in OpenGL's GLSL, and the outputs that they come from for front and for back faces.
pub const OPENGL_COLORS: [[&str; 3]; 2] = [
    ["gl_Color", "gl_FrontColor", "gl_BackColor"],
    ["gl_SecondaryColor", "gl_FrontSecondaryColor", "gl_BackSecondaryColor"],
];

/// The first entry point's inputs or outputs that are not built-ins of the IR.
pub fn varyings(module: &Module, space: Space) -> Vec<Global> {
    let interface = module.entry_points[0].interface.iter().filter(|&&variable| module.space(variable) == Some(space));
    interface
        .filter_map(|&variable| module.global(variable))
        .filter(|it| it.decorations.built_in.is_none())
        .copied()
        .collect()
}

/// Whether OpenGL declares a variable, under one of these names.
pub fn is_named(module: &Module, variable: Value, names: &[&str]) -> bool {
    module.source.is_opengl && names.contains(&module.name_of(variable))
}

/// Whether a TGSI shader declares a variable with the semantic `COLOR` or `BCOLOR`, as `semantic` spells it in lower case.
pub fn has_semantic(module: &Module, variable: Value, semantic: &str) -> bool {
    let name = module.name_of(variable).trim_start_matches("next_");
    module.source.is_tgsi && matches!(name.strip_prefix(semantic), Some("0" | "1"))
}

/// The colours of floats that the first entry point writes.
pub fn written_colors(module: &Module) -> Vec<Value> {
    let is_color = |global: &Global| match module.entry_points[0].stage {
        Stage::Fragment => true,
        Stage::TessellationControl | Stage::Compute => false,
        _ => {
            OPENGL_COLORS.iter().any(|names| is_named(module, global.value, &names[1..]))
                || ["color", "bcolor"].iter().any(|semantic| has_semantic(module, global.value, semantic))
        }
    };
    let mentioned = mentioned_variables(module, module.functions());
    let is_written = |global: &Global| mentioned[global.value] || global.initializer.is_some();
    let is_float = |global: &Global| module.types.innermost(module.pointee(global.value)).is_float();
    let outputs = varyings(module, Space::Output).into_iter();
    outputs.filter(|it| is_color(it) && is_written(it) && is_float(it)).map(|global| global.value).collect()
}
