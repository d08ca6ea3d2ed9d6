//! The C++ back end.

/// The C interface between a compiled shader and the program that runs it.
pub const INTERFACE: &str = include_str!("interface.h");
