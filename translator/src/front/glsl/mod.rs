//! Reads GLSL: every version of GLSL ES, WebGL's rules, desktop GLSL and Vulkan GLSL.

mod compile;
mod complete;
pub mod conversions;
mod diagnostics;
mod extensions;
pub mod functions;
mod keywords;
mod language;
mod options;
mod parse;
pub mod preprocessor;
mod resources;
mod shader;
mod source;
mod symbols;
mod token;

pub use compile::{Failure, compile};
pub use diagnostics::{Diagnostic, Diagnostics, Log, Position, Severity};
pub use extensions::{Extension, Extensions, deferred};
pub use language::{Dialect, Gate, NEVER, Pragmas, Profile, Spec, Version};
pub use options::{Include, Included, Includer, Options};
pub use parse::type_name;
pub use resources::{Resource, Resources};
pub use shader::{
    BlockPacking, Compatibility, Direction, Flavor, Function, LoopDeclaration, Parameter, Shader, StageLayout, Variable,
};
pub use source::{Source, Sources};
pub use symbols::{Symbol, Symbols};
pub use token::{Kind, Token, Tokens, TypeName};
