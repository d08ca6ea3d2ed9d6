//! The output folder. A run replaces the files of the run before it, and touches no others.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::path::{Component, Path, PathBuf};

use crate::error::{AtPath, Error};

/// Lists, one a line, the files in the folder that a run wrote.
const LEDGER: &str = ".shaderproof-files";

/// A folder that one run writes to.
pub struct OutputFolder {
    root: PathBuf,
    /// Locked for as long as the run lasts.
    ledger: File,
}

impl OutputFolder {
    /// Creates the folder or clears it of an earlier run, so that stale results cannot be taken for new ones.
    /// Fails, removing nothing, if somebody else's file has one of the `needed` names.
    pub fn claim(root: &Path, needed: &[&str]) -> Result<Self, Error> {
        fs::create_dir_all(root).at(root)?;
        let path = root.join(LEDGER);
        let mut ledger = File::options().read(true).append(true).create(true).open(&path).at(&path)?;
        // SAFETY: `flock` takes no pointers, and the descriptor is open.
        let locked = unsafe { libc::flock(ledger.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } == 0;
        // Any other error is from a file system without locks.
        if !locked && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock {
            return Err(Error::Usage(format!("another run is writing to {}; choose another --output", root.display())));
        }

        let mut listed = String::new();
        ledger.read_to_string(&mut listed).at(&path)?;
        let is_foreign =
            |name: &str| root.join(name).symlink_metadata().is_ok() && listed.lines().all(|line| line != name);
        if let Some(name) = needed.iter().find(|name| is_foreign(name)) {
            let file = root.join(name);
            let advice = "move it, or choose another --output";
            return Err(Error::Usage(format!("{} was not written by a run in that folder; {advice}", file.display())));
        }
        listed.lines().try_for_each(|line| remove(root, Path::new(line)))?;
        ledger.set_len(0).at(&path)?;
        Ok(Self { root: root.into(), ledger })
    }

    /// Creates the file at `relative`, which must not exist, and has `contents` fill it.
    pub fn write(
        &mut self,
        relative: &Path,
        contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let path = self.root.join(relative);
        path.parent().map_or(Ok(()), fs::create_dir_all).at(&path)?;
        let mut file = BufWriter::new(File::create_new(&path).at(&path)?);
        let line = format!("{}\n", relative.display());
        let written =
            self.ledger.write_all(line.as_bytes()).and_then(|()| contents(&mut file)).and_then(|()| file.flush());
        // Half a list of results would read as a whole one.
        written.inspect_err(|_| drop(fs::remove_file(&path))).at(&path)
    }
}

/// Removes a file of an earlier run, and the folders that this leaves empty.
fn remove(root: &Path, relative: &Path) -> Result<(), Error> {
    let folders =
        || relative.ancestors().skip(1).filter(|folder| *folder != Path::new("")).map(|folder| root.join(folder));
    // The folder may have come from another machine, so its ledger cannot be trusted to stay inside it.
    let is_plain = relative.components().all(|component| matches!(component, Component::Normal(_)));
    if !is_plain || relative.file_name().is_none() || folders().any(|folder| folder.is_symlink()) {
        return Ok(());
    }
    let path = root.join(relative);
    match fs::remove_file(&path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error).at(&path),
        _ => drop(folders().try_for_each(fs::remove_dir)),
    }
    Ok(())
}
