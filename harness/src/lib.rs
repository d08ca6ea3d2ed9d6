//! A conformance harness for shader translations.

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

pub use cli::command_line;
pub use digest::Digest;
pub use error::Error;
pub use registry::Registry;
pub use run::{enter, enter_with};
