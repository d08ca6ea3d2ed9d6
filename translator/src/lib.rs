//! A shader translator: front ends read a language into the [`ir`], and back ends lower and print it.
//!
//! The library does no I/O and has no global state. Bad input gives an [`Error`], never a panic.
//!
//! # From GLSL
//!
//! A [`Compiler`](compiler::Compiler) takes GLSL to any [`Target`], with diagnostics and reflection.
//!
//! ```
//! use shaderproof_translator::compiler::{Compiler, Options};
//! use shaderproof_translator::{Code, Target, front::glsl::Source, ir::Stage};
//!
//! let text = b"#version 450
//!     layout(binding = 0) buffer Data { float values[]; };
//!     void main() { values[gl_GlobalInvocationID.x] *= 2.0; }";
//! let compiler = Compiler::new(Options::new(Target::Wgsl(Default::default())));
//! let output = compiler.compile(Stage::Compute, &[Source { name: "double.comp", text }])?.output.unwrap();
//! assert!(matches!(output.code, Code::Text(wgsl) if wgsl.contains("@compute @workgroup_size(1")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # From SPIR-V
//!
//! A front end gives a verified [`Module`](ir::Module). Emitting consumes it, so reflect first, and clone it for a
//! second target.
//!
//! ```
//! use shaderproof_translator::{back::hlsl, back::msl, front::spirv, reflect::reflect};
//! # use shaderproof_translator::compiler::{Compiler, Options};
//! # use shaderproof_translator::{Target, front::glsl::Source, ir::Stage};
//! # let text = b"#version 450\nlayout(binding = 3) buffer Data { float value; }; void main() { value *= 2.0; }";
//! # let compiler = Compiler::new(Options::new(Target::Spirv(Default::default())));
//! # let written = compiler.compile(Stage::Compute, &[Source { name: "a.comp", text }])?.output.unwrap();
//! # let bytes = written.code.as_bytes();
//!
//! let module = spirv::read_bytes(bytes)?;
//! assert!(reflect(&module).to_json().contains(r#""binding": 3"#));
//!
//! let (metal, _) = msl::emit(module.clone(), &msl::Options::default())?;
//! assert!(metal.code.contains(&format!("kernel void {}(", metal.entry_point)));
//!
//! let options = hlsl::Options { shader_model: "60".parse()?, ..Default::default() };
//! assert!(hlsl::emit(module, &options)?.0.code.contains("RWByteAddressBuffer"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Cargo features
//!
//! All are on by default. The front ends, the linker, the passes and reflection are always built.
//!
//! | Feature | Builds |
//! |---|---|
//! | `spirv`, `glsl`, `wgsl`, `hlsl`, `msl`, `cpp` | That module of [`back`], and its variant of [`Target`] |
//! | `flags` | The options of the linker and the passes as `clap` arguments |
//! | `cli` | The program `shaderproof-translate`. It needs `flags` and `spirv` |
#![forbid(unsafe_code)]
#![cfg_attr(not(feature = "default"), allow(unused, reason = "some code serves only the emitters that are left out"))]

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
