//! The C++ back end. `docs/cpp.md` describes its output, its interface and what it refuses.

mod features;
mod lower;
mod print;

pub use features::Features;

use super::Output;
use crate::ir::Module;
use crate::{Error, Place, Result};

/// The C interface between a compiled shader and the program that runs it.
pub const INTERFACE: &str = include_str!("interface.h");

/// The one header: [`INTERFACE`], and for C++ what shaders are built on and a simple host for compute shaders.
pub const HEADER: &str =
    concat!(include_str!("interface.h"), "\n", include_str!("runtime.h"), "\n", include_str!("dispatch.h"));

/// How to translate to C++.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The C function that returns the shader's description. Shaders with different ones can share a file.
    pub interface_name: String,
    /// How the output gets the [`HEADER`].
    pub header: Header,
    /// The IDs and bits of specialization constants to fix. A macro can set most of the others.
    pub specialization: Vec<(u32, u64)>,
}

/// How the output gets the [`HEADER`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Header {
    /// It starts with a copy, and so needs no other file.
    #[default]
    Embedded,
    /// It includes the file of this name.
    Included(String),
    /// The compiler is told to include it.
    Omitted,
}

const USUAL_NAME: &str = "shaderproof_get_interface";

impl Default for Options {
    fn default() -> Self {
        Self { interface_name: USUAL_NAME.to_owned(), header: Header::default(), specialization: Vec::new() }
    }
}

impl Options {
    /// Refuses names that would not compile, or that would change the code around them.
    pub fn check(&self) -> Result<()> {
        let name = &self.interface_name;
        if name != USUAL_NAME && !print::is_free_identifier(name) {
            let message = format_args!("the interface name {name:?} is not an identifier that C++ leaves free");
            return Err(Error::invalid(Place::Module, message));
        }
        match &self.header {
            Header::Included(file) if file.is_empty() || file.contains(|c: char| c.is_control() || c == '"') => {
                Err(Error::invalid(Place::Module, format_args!("{file:?} cannot be written in an #include")))
            }
            _ => Ok(()),
        }
    }
}

/// Translates the first entry point of a verified module.
///
/// The output's entry point is the interface function. In its binding map, a target's binding is the resource's index
/// in the shader's description.
pub fn emit(mut module: Module, options: &Options) -> Result<Output<String>> {
    options.check()?;
    module.select_entry_point(None, None)?;
    let lowering = lower::lower(&mut module, options)?;
    let code = print::print(&module, &lowering, options)?;
    Ok(Output { code, entry_point: options.interface_name.clone(), bindings: lowering.binding_map(&module) })
}
