//! Case files: the models of a case, and a parser for each file format.

mod amber;
mod budget;
pub(crate) mod build;
mod case_file;
#[cfg(test)]
mod corpus_tests;
mod data;
mod deqp;
pub(crate) mod files;
mod keywords;
pub mod limits;
mod model;
mod piglit;
mod piglit_compiler;
pub(crate) mod sections;
#[cfg(test)]
pub(crate) mod testing;
mod tokens;
mod vkscript;
pub mod write;

use std::path::{Path, PathBuf};

pub(crate) use amber::ALLOW_UNDEFINED_OUTPUTS;
pub use case_file::{CASE_FILES, CaseFile, Test, case_names, is_case_file, is_for_opengl};
pub use model::*;

use crate::outcome::{SkipReason, Step, Stop};

/// Why a case file gave no script.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The file is malformed or cannot be read.
    #[error("{}:{line}: {message}", path.display())]
    Invalid {
        /// The case file.
        path: PathBuf,
        /// The line, counting from 1.
        line: u32,
        /// The cause.
        message: String,
    },
    /// The file uses a part of its format that Shaderproof leaves out.
    #[error("not implemented: {0}")]
    NotImplemented(String),
}

impl From<ParseError> for Stop {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::NotImplemented(feature) => Self::skip(Step::Parse, SkipReason::NotImplemented(feature)),
            invalid => Self::fail(Step::Parse, invalid),
        }
    }
}

/// A [`ParseError`] that does not know its place yet.
#[derive(Debug, PartialEq, Eq)]
enum Problem {
    Invalid(String),
    NotImplemented(String),
}

type Parsed<T = ()> = Result<T, Problem>;

impl Problem {
    fn at(self, path: &Path, line: u32) -> ParseError {
        match self {
            Self::Invalid(message) => ParseError::Invalid { path: path.to_owned(), line, message },
            Self::NotImplemented(feature) => ParseError::NotImplemented(feature),
        }
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

/// Returns [`Problem::Invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => return Err($crate::script::Problem::Invalid(format!($($message)*))),
        }
    };
}
use require;
