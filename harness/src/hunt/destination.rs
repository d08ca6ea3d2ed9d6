//! The file that a command writes a case to.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{AtPath, Error, replace_file};
use crate::suite::{Case, file_stem};

/// The most characters of a case's name that go into a file's.
const STEM: usize = 100;

pub(crate) struct Destination(PathBuf);

impl Destination {
    /// The file that was `given`, which must not be the case's own. Otherwise it is a new one in the current folder,
    /// named `CASE.PURPOSE.EXTENSION` or, if that is taken, with a number.
    pub fn choose(case: &Case, given: Option<&Path>, purpose: &str, extension: &str) -> Result<Self, Error> {
        let Some(path) = given else {
            let file = case.path.file_stem().unwrap_or_default().to_string_lossy();
            let stem = file_stem(case.member.as_deref().unwrap_or(&file));
            let stem = String::from_iter(stem.chars().take(STEM));
            let name = |copy| {
                if copy > 1 {
                    format!("{stem}.{purpose}-{copy}.{extension}")
                } else {
                    format!("{stem}.{purpose}.{extension}")
                }
            };
            let free = (1..).map(name).find(|name| fs::symlink_metadata(name).is_err());
            return Ok(Self(free.unwrap_or_default().into()));
        };
        if fs::canonicalize(path).is_ok_and(|own| fs::canonicalize(&case.path).is_ok_and(|original| own == original)) {
            return Err(Error::Usage(format!(
                "--output {} is the case itself, which is never changed",
                path.display()
            )));
        }
        if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
            return Err(Error::Usage(format!(
                "--output {} must end in .{extension}, the format that is written",
                path.display()
            )));
        }
        Ok(Self(path.to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// What it held stays whole until the new text is.
    pub fn write(&self, text: &str) -> Result<(), Error> {
        replace_file(&self.0, text.as_bytes()).at(&self.0)
    }
}
