//! Case files: the one model of a case, and a parser for each file format.

mod model;

use std::path::{Path, PathBuf};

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

/// Tells from its extension, in either case, whether `path` is a case file.
pub fn is_case_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["amber", "vkscript"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
