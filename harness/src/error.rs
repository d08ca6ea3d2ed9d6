//! What keeps a command from doing its work. A case that goes wrong is a result, never one of these.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::script::files;

/// An error that ends a command with exit status 1.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder cannot be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A suite file or baseline is malformed.
    #[error("{}:{line}: {message}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, counting from 1.
        line: usize,
        /// The cause.
        message: String,
    },
    /// The paths or options ask for something that cannot be done.
    #[error("{0}")]
    Usage(String),
    /// A driver or a target is missing or does not work.
    #[error("{0}")]
    Unavailable(String),
    /// A worker process cannot be created.
    #[error("cannot start a worker process: {0}")]
    Spawn(#[source] io::Error),
}

/// Names the file that an I/O error is about.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> AtPath<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|source| Error::File { path: path.into(), source: source.into() })
    }
}

/// The text of a suite file or baseline, read as a case's text is.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    files::text(&fs::read(path).at(path)?).map(String::from).map_err(|cause| Error::Invalid {
        path: path.into(),
        line: cause.line as usize,
        message: cause.to_string(),
    })
}
