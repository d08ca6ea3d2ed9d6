//! The WGSL back end. `docs/wgsl.md` describes its output and what it refuses.

mod interface;
mod lower;
mod options;
mod print;
mod spelling;

pub use interface::{
    Access, BufferUsage, Count, Extensions, Interface, Interpolation, Resource, ResourceKind, SampleType, Sampling,
    Varying, ViewDimension,
};
pub use options::Options;

use super::Output;
use crate::Result;
use crate::ir::Module;

/// What [`Options::enable_subgroups`] adds. Vulkan lets a subgroup operation stand in any control flow.
pub const ENABLE_SUBGROUPS: &str = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";

/// Translates the first entry point of a verified module, and tells what a pipeline needs to know about it.
pub fn emit(mut module: Module, options: &Options) -> Result<(Output<String>, Interface)> {
    module.select_entry_point(None, None)?;
    let lowering = lower::lower(&mut module, options)?;
    let (code, entry_point) = print::print(&module, &lowering)?;
    Ok((Output { code, entry_point, bindings: lowering.bindings }, lowering.interface))
}
