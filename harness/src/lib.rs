//! A conformance harness for shader translations.
//!
//! A case goes through [`script`], which parses it, [`route`], which translates its shaders for a target, and
//! [`execute`], which runs it on an [`engine`] and judges what comes back.
//!
//! # One case in this process
//!
//! The target `reference` needs no driver and no outside compiler.
//!
//! ```
//! use std::path::Path;
//!
//! use shaderproof::engine::cpu::CpuEngine;
//! use shaderproof::execute::{ReadOutputs, execute};
//! use shaderproof::route::{Router, Target};
//! use shaderproof::script::{CaseFile, Test};
//!
//! let text = "#!amber
//! SHADER compute double GLSL
//! #version 450
//! layout(binding = 0) buffer Data { uint value; };
//! void main() { value *= 2u; }
//! END
//! BUFFER data DATA_TYPE uint32 DATA 21 END
//! PIPELINE compute pipeline
//!   ATTACH double
//!   BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
//! END
//! RUN pipeline 1 1 1
//! EXPECT data IDX 0 EQ 42";
//!
//! let file = CaseFile::parse(text.as_bytes(), Path::new("double.amber"), Path::new("."))?;
//! let Test::Vulkan(script) = &*file.case(None)? else { unreachable!("AmberScript is for Vulkan") };
//! let programs = Router::new(false).route(script, Target::Reference.into(), None, &mut |_| {}).programs?;
//! let execution = execute(script, &programs, &mut CpuEngine, ReadOutputs::Yes);
//! execution.result?;
//! assert_eq!(execution.outputs[0].bytes, 42_u32.to_ne_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Whole runs
//!
//! Drivers are loaded only in worker processes, which are copies of the program itself. So a program that runs suites
//! starts with [`enter`], or with [`enter_with`] to add a [`Registry`] of its own, and may hand over to [`command_line`].

pub mod check;
mod cli;
pub mod compare;
mod digest;
pub mod engine;
mod error;
pub mod execute;
pub mod format;
pub mod hunt;
pub mod outcome;
pub mod registry;
mod report;
pub mod route;
pub mod run;
pub mod script;
pub mod suite;
mod toml_file;

pub use cli::command_line;
pub use digest::Digest;
pub use error::Error;
pub use registry::Registry;
pub use run::{enter, enter_with};
