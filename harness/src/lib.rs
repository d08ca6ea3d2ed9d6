//! A conformance harness for shader translations.

pub mod compare;
pub mod engine;
pub mod execute;
pub mod format;
pub mod outcome;
pub mod route;
pub mod script;
