//! Reads GLSL: every version of GLSL ES, WebGL's rules, desktop GLSL and Vulkan GLSL.

mod shader;

pub use shader::{BlockPacking, Compatibility, Direction, Flavor, Function, Parameter, Shader, StageLayout, Variable};
