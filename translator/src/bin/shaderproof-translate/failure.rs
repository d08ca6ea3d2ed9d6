//! Why the program did not do what was asked, and how it says so.

use std::io;
use std::path::PathBuf;

use shaderproof_translator::front::glsl::Log;
use shaderproof_translator::{Error, Place, compiler};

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
    /// Diagnostics about GLSL, which say where they are.
    #[error("{0}")]
    Rejected(Log),
    #[error("{}", .0.join("\nerror: "))]
    Link(Vec<String>),
    #[error("internal error: the translator panicked, which is a bug in it")]
    Panic,
}

impl From<compiler::Failure> for Failure {
    fn from(failure: compiler::Failure) -> Self {
        match failure {
            compiler::Failure::Rejected(log) => Self::Rejected(log),
            compiler::Failure::Link(errors) => Self::Link(errors),
            compiler::Failure::Translation(error) => Self::Translation(error),
        }
    }
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// The message, in a form that editors and build tools recognize.
    pub fn about(&self, input: Option<&Input>) -> String {
        if let Self::Rejected(log) = self {
            let lacks_place = log.0.first().is_some_and(|diagnostic| diagnostic.position.is_none());
            return input.filter(|_| lacks_place).map_or_else(|| log.to_string(), |input| format!("{input}: {log}"));
        }
        let Some(input) = input else { return format!("error: {self}") };
        if let Self::Translation(Error::Invalid(diagnostic)) = self
            && let Place::Line { line, column } = diagnostic.place
        {
            return format!("{input}:{line}:{column}: error: {}", diagnostic.message);
        }
        format!("{input}: error: {self}")
    }
}
