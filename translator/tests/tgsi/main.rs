//! TGSI: its text, its transforms, its translation, and damaged input.

mod files;
mod limits;
mod mutation;
mod opcodes;
mod text;
mod transform;
