//! Back ends. Each lowers a module to what its language can say, then prints it.

mod bindings;
pub mod cpp;
pub mod glsl;
pub mod hlsl;
pub mod msl;
pub mod spirv;
pub mod text;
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
