//! What keeps a command from doing its work. A case that goes wrong is a result, never one of these.

use std::io::Write;
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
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
    /// A suite file, a file of expectations or a file of results is malformed.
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
    /// A device that worked no longer does.
    #[error("{message}")]
    DeadDevice {
        /// Which one, and how that was found.
        message: String,
        /// The results that failed on it since it was last seen to work.
        suspects: Vec<String>,
    },
    /// Ctrl-C or `SIGTERM` ended the run.
    #[error("the run was interrupted")]
    Interrupted,
    /// The run had as many regressions as it was to put up with.
    #[error("the run reached --max-fails {0}")]
    TooManyFailures(NonZeroUsize),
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

/// Writes a file of the user's, through any link to it. The old one stays whole if the new one cannot be written.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    fs::metadata(&path).iter().try_for_each(|old| file.as_file().set_permissions(old.permissions()))?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(&path)?;
    Ok(())
}
