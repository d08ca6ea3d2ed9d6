//! Gallium's TGSI as data: [`parse`] reads its text, [`Shader`] prints it, and [`transform`] rewrites it.
//!
//! [`front::tgsi`](crate::front::tgsi) translates it.
//!
//! ```
//! let shader = shaderproof_translator::tgsi::parse("vert  dcl in[0]  dcl out[0], position  mov out[0], in[0]  end")?;
//! assert_eq!(shader.to_string(), "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\n  0: MOV OUT[0], IN[0]\n  1: END\n");
//! # Ok::<(), shaderproof_translator::Error>(())
//! ```

#[macro_use]
mod keywords;
mod check;
mod instruction;
mod opcode;
mod parse;
mod print;
mod shader;
mod structure;
mod transform;

pub use instruction::{Channel, Destination, Index, Indirect, Instruction, Mask, Register, Source, TexelOffset};
pub use keywords::{
    File, ImmediateType, Interpolation, MemoryQualifier, MemoryType, Primitive, PropertyName, ReturnType,
    SampleLocation, SemanticName, TextureTarget,
};
pub use opcode::Opcode;
pub(crate) use parse::parse_unchecked;
pub use parse::{has_header, parse};
pub use shader::{Declaration, Definition, Format, Immediate, Property, Semantic, Shader};
pub(crate) use structure::Structure;
pub use transform::{Emitter, Transform, transform};

use crate::{Error, Place};

/// An error on a line of the text, or in something that a program made if that is 0.
#[cold]
pub(crate) fn fault(line: u32, message: impl std::fmt::Display) -> Error {
    Error::invalid(if line == 0 { Place::Module } else { Place::Line { line, column: 1 } }, message)
}
