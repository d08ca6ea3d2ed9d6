//! The HLSL back end. `docs/hlsl.md` describes its output and what it refuses.

mod interface;
mod linkage;
mod lower;
mod options;
mod print;
mod spelling;

pub use interface::{Interface, Register, RegisterClass, Resource, ResourceKind, Supplied, Uniform};
pub use linkage::{Boundary, Linkage, link};
pub use options::{Attribute, Automatic, Consumer, HeapSampler, Options, Placement, ShaderModel};

use super::Output;
use crate::ir::Module;
use crate::{Error, Feature, Language, Result};

/// Translates the first entry point of a verified module, and tells which register each resource has.
pub fn emit(mut module: Module, options: &Options) -> Result<(Output<String>, Interface)> {
    module.select_entry_point(None, None)?;
    let lowered = lower::lower(&mut module, options)?;
    let (code, entry_point) = print::print(&module, &lowered)?;
    Ok((Output { code, entry_point, bindings: lowered.interface.binding_map() }, lowered.interface))
}

impl ShaderModel {
    fn language(self) -> Language {
        Language::Hlsl(self.number())
    }

    #[cold]
    fn lacks(self, feature: Feature) -> Error {
        Error::inexpressible(self.language(), feature)
    }

    /// Refuses a feature that only a phrase names.
    fn refuse<T>(self, feature: &'static str) -> Result<T> {
        Err(self.lacks(Feature::Other(feature)))
    }

    /// Refuses a feature that came with the model `number`, if this one is older.
    #[inline]
    fn require(self, number: u8, feature: Feature) -> Result<()> {
        if self.number() >= number { Ok(()) } else { Err(self.lacks(feature)) }
    }
}
