//! The GLSL back end, which writes GLSL 4.50 for Vulkan (GL_KHR_vulkan_glsl).

mod built_ins;
mod extensions;
mod lower;
mod print;
mod reserved;

use super::{BindingMap, Output};
use crate::ir::Module;
use crate::{Error, Feature, Language, Result};

/// Translates the first entry point of a verified module. Every resource keeps its set and binding.
pub fn emit(mut module: Module) -> Result<Output<String>> {
    module.select_entry_point(None, None)?;
    let bindings = BindingMap::unchanged(&module);
    let lowered = lower::lower(&mut module)?;
    Ok(Output { code: print::print(&module, lowered)?, entry_point: "main".to_owned(), bindings })
}

fn inexpressible(feature: Feature) -> Error {
    Error::inexpressible(Language::VulkanGlsl, feature)
}
