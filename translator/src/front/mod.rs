//! Front ends. Each reads one language into a verified [`Module`](crate::ir::Module).

pub mod glsl;
pub mod spirv;
pub mod tgsi;
