//! Back ends. Each lowers a module to what its language can say, then prints it.
//!
//! Each is built only with the Cargo feature of its name.

mod bindings;
#[cfg(feature = "cpp")]
pub mod cpp;
#[cfg(feature = "glsl")]
pub mod glsl;
#[cfg(feature = "hlsl")]
pub mod hlsl;
#[cfg(feature = "msl")]
pub mod msl;
#[cfg(feature = "spirv")]
pub mod spirv;
pub mod text;
#[cfg(feature = "wgsl")]
pub mod wgsl;

pub use bindings::{Binding, BindingMap, Class, Part, Slot};

/// A translated shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Output<Code> {
    /// The words or the text.
    pub code: Code,
    /// What the first entry point is called in `code`.
    pub entry_point: String,
    /// Where each resource went.
    pub bindings: BindingMap,
}

impl<Code> Output<Code> {
    /// The same output with its code in another form.
    pub fn map<Other>(self, convert: impl FnOnce(Code) -> Other) -> Output<Other> {
        Output { code: convert(self.code), entry_point: self.entry_point, bindings: self.bindings }
    }
}
