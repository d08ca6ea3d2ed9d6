//! The Metal Shading Language back end. `docs/msl.md` describes its output and what it refuses.

mod interface;
mod lower;
mod options;
mod print;
mod spelling;

pub use interface::{Access, Interface, Resource};
pub use options::{Options, Platform, Version};

use super::Output;
use crate::Result;
use crate::ir::Module;

/// Translates the first entry point of a verified module, and tells what a pipeline needs to know about it.
pub fn emit(mut module: Module, options: &Options) -> Result<(Output<String>, Interface)> {
    module.select_entry_point(None, None)?;
    let lowering = lower::lower(&mut module, options)?;
    let (code, entry_point) = print::print(&module, &lowering)?;
    Ok((Output { code, entry_point, bindings: lowering.bindings }, lowering.interface))
}
