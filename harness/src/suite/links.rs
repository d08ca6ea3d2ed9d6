//! Keeps symbolic links from making other people's files part of a suite, where reports would show them.

use std::fs;
use std::path::Path;

use super::Case;
use crate::error::Error;

/// Fails unless the case at `path` really lies in its suite, or in the folder that the user `named` to find it.
pub(super) fn check_case(path: &Path, suite_root: &Path, named: &Path) -> Result<(), Error> {
    let folder = if named.is_dir() { named } else { named.parent().unwrap_or(named) };
    check(path, [suite_root, folder])
}

/// Fails if a link leads from a case's references to anywhere but the suite and its folder of references.
pub(super) fn check_references(case: &Case) -> Result<(), Error> {
    let (root, folder) = (case.suite.references_root.as_path(), case.reference_folder());
    let folders = folder.ancestors().take_while(|folder| *folder != root).filter(|folder| folder.is_symlink());
    let files = fs::read_dir(&folder).into_iter().flatten().flatten();
    let files = files.filter(|file| file.file_type().is_ok_and(|kind| kind.is_symlink())).map(|file| file.path());
    folders.map(Path::to_owned).chain(files).try_for_each(|link| check(&link, [case.suite.root(), root]))
}

fn check(path: &Path, homes: [&Path; 2]) -> Result<(), Error> {
    // A broken link shows nothing, and fails its case.
    let Ok(real) = path.canonicalize() else { return Ok(()) };
    // Joining to `.` lets an empty path stand for the current folder.
    if homes.iter().any(|home| Path::new(".").join(home).canonicalize().is_ok_and(|home| real.starts_with(home))) {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "{} lies outside its suite, through a symbolic link to {}; copy it in, or run that folder by its own name",
        path.display(),
        real.display()
    )))
}
