//! A conformance harness for shader translations.

pub mod engine;
pub mod format;
pub mod outcome;
pub mod route;
pub mod script;
