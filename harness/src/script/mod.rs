//! Case files: the one model of a case, and a parser for each file format.

mod amber;
mod build;
#[cfg(test)]
mod corpus_tests;
mod data;
pub(crate) mod files;
mod keywords;
pub mod limits;
mod model;
#[cfg(test)]
pub(crate) mod testing;
mod tokens;
mod vkscript;

use std::path::{Path, PathBuf};

pub use model::*;

use self::files::Files;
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

/// Tells from its extension, in either case, whether `path` is a case file.
pub fn is_case_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["amber", "vkscript"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Reads the cases in the file at `path`. The files that they name must lie under `suite_root`.
pub fn load(path: &Path, suite_root: &Path) -> Result<Vec<Script>, ParseError> {
    let bytes = files::read(path).map_err(|problem| problem.at(path, 1))?;
    parse(&bytes, path, suite_root)
}

/// Like [`load`], for a file whose contents are at hand.
pub fn parse(bytes: &[u8], path: &Path, suite_root: &Path) -> Result<Vec<Script>, ParseError> {
    let text = files::text(bytes).map_err(|error| Problem::from(error.to_string()).at(path, error.line))?;
    let files = Files { script: path, suite_root };
    // As in Amber, the first line decides: the Vulkan CTS keeps VkScript in `.amber` files.
    let parse = if text.trim_start().starts_with("#!amber") { amber::parse } else { vkscript::parse };
    Ok(vec![parse(&text, files)?])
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
