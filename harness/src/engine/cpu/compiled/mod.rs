//! Shaders that a C++ compiler has turned into native code, behind the C interface of the translator's `interface.h`.
//!
//! They run inside a worker, so one that crashes or never ends costs one result, as a driver that does so would.

mod abi;
mod bindings;
mod cache;
mod compiler;
mod fiber;
mod host;
mod interface;
mod shader;

pub use compiler::{Compiler, Toolchain};
pub use shader::{CompiledShader, Library};
