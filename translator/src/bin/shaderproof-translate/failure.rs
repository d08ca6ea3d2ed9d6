//! Why the program did not do what was asked, and how it says so.

use std::io;
use std::path::PathBuf;

use shaderproof_translator::{Error, Place};

use crate::input::Input;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The options, or the kind of input, are wrong.
    #[error("{0}")]
    Usage(String),
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("cannot write {path}: {1}", path = .0.display())]
    Write(PathBuf, io::Error),
    #[error(transparent)]
    Translation(#[from] Error),
    #[error("internal error: the translator panicked, which is a bug in it")]
    Panic,
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// One line, in the form that editors and build tools recognize.
    pub fn about(&self, input: Option<&Input>) -> String {
        let Some(input) = input else { return format!("error: {self}") };
        if let Self::Translation(Error::Invalid(diagnostic)) = self
            && let Place::Line { line, column } = diagnostic.place
        {
            return format!("{input}:{line}:{column}: error: {}", diagnostic.message);
        }
        format!("{input}: error: {self}")
    }
}
