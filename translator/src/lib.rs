//! A shader translator: front ends read a language into the [`ir`], and back ends lower and print it.
//!
//! The library does no I/O and has no global state. Bad input gives an [`Error`], never a panic.
//!
//! ```no_run
//! use shaderproof_translator::{Target, front::spirv};
//!
//! let module = spirv::read_bytes(&std::fs::read("a.spv")?)?;
//! let output = Target::Wgsl(Default::default()).emit(module)?;
//! std::fs::write("a.wgsl", output.code.as_bytes())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

// First, so that the others have its macros.
#[macro_use]
pub mod ir;

pub mod back;
pub mod compiler;
mod error;
pub mod front;
pub mod limits;
pub mod link;
pub mod passes;
pub mod reflect;
mod target;
pub mod tgsi;

pub use error::{Deferred, Diagnostic, Error, Feature, Language, Place, Result, Unsupported};
pub use target::{Code, Target};
