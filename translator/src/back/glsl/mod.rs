//! The GLSL back end: GLSL 1.10 to 4.60 and GLSL ES 1.00 to 3.20, for OpenGL or for Vulkan. `docs/glsl-output.md`
//! describes what it writes.

mod built_ins;
mod dialect;
mod extensions;
mod gates;
mod interface;
mod lower;
mod options;
mod print;
mod reserved;

pub use interface::{Interface, Resource, ResourceKind, Units, Varying};
pub use options::{Matching, Options, PixelLocal, PixelLocalFormat, Remap};

use self::dialect::Dialect;
use super::{BindingMap, Output};
use crate::ir::Module;
use crate::{Error, Feature, Language, Result, Unsupported};

/// Translates the first entry point of a verified module, and tells what an OpenGL program needs to know about it.
///
/// For Vulkan every resource keeps its set and binding, and the interface has only the version and the extensions.
pub fn emit(mut module: Module, options: &Options) -> Result<(Output<String>, Interface)> {
    module.select_entry_point(None, None)?;
    let dialect = Dialect::choose(&module.source, options)?;
    let unchanged = dialect.is_vulkan.then(|| BindingMap::unchanged(&module));
    let printed = lower::lower(&mut module, options, dialect).and_then(|lowered| print::print(&module, lowered));
    let (code, interface) = printed.map_err(|mut error| {
        if let Error::Unsupported(unsupported) = &mut error
            && let Unsupported::Inexpressible { language, .. } = &mut **unsupported
        {
            *language = dialect.language();
        }
        error
    })?;
    let bindings = unchanged.unwrap_or_else(|| interface.binding_map());
    Ok((Output { code, entry_point: "main".to_owned(), bindings }, interface))
}

/// Whether [`emit`] would leave varyings that have locations to meet by name, as only [`Options::matching`] makes it.
pub fn matches_by_name(module: &Module, options: &Options) -> bool {
    !module.entry_points.is_empty()
        && Dialect::choose(&module.source, options)
            .is_ok_and(|dialect| lower::loses_locations(module, options, dialect))
}

/// [`emit`] fills in the dialect.
fn inexpressible(feature: Feature) -> Error {
    Error::inexpressible(Language::VulkanGlsl, feature)
}
