//! Reads `gl_DrawID` from a uniform, for hosts that run a multi-draw as separate draws.

use crate::ir::{BuiltIn, Decorations, Module, Space, Value};

/// The uniform's name. WebGL reserves its prefix.
pub const DRAW_ID: &str = "webgl_DrawID";

/// Turns the built-in input into a loose uniform, and returns that if there is one.
pub fn emulate_draw_id(module: &mut Module) -> Option<Value> {
    let variable = module.globals().find(|global| global.decorations.built_in == Some(BuiltIn::DrawIndex))?.value;
    module.global_mut(variable)?.decorations = Decorations::default();
    module.move_global(variable, Space::UniformConstant);
    module.set_name(variable, DRAW_ID);
    Some(variable)
}
