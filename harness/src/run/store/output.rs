//! The output folder. A run replaces the files of the run before it, and touches no others.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use xxhash_rust::xxh3::Xxh3Default;

use crate::digest::Digest;
use crate::error::{AtPath, Error};
use crate::report::terminal::say;

/// Lists, one a line, the files in the folder that a run wrote. A name is listed before its file exists, and again
/// with a tab and a hash once the file is whole.
const LEDGER: &str = ".shaderproof-files";
/// A file that is being written, until it is whole.
const PART: &str = ".shaderproof-part";

/// A folder that one command writes to.
pub struct OutputFolder {
    root: PathBuf,
    /// Locked for as long as the command lasts.
    ledger: Lines,
    listed: BTreeMap<PathBuf, Option<Digest>>,
}

impl OutputFolder {
    /// Creates the folder if need be, and locks it. Fails if somebody else's file has one of the `needed` names.
    pub fn open(root: &Path, needed: &[&str]) -> Result<Self, Error> {
        fs::create_dir_all(root).at(root)?;
        let path = root.join(LEDGER);
        let mut options = File::options();
        let mut file =
            options.read(true).append(true).create(true).custom_flags(libc::O_NOFOLLOW).open(&path).at(&path)?;
        // SAFETY: `flock` takes no pointers, and the descriptor is open.
        let locked = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } == 0;
        // Any other error is from a file system without locks.
        if !locked && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock {
            return Err(Error::Usage(format!("another run is writing to {}; choose another --output", root.display())));
        }

        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).at(&path)?;
        // The start of a line that was cut short may be the name of somebody else's file.
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let mut ledger = Lines { file, path, length: bytes.len() as u64 };
        ledger.truncate(ledger.length)?;
        let entry = |line: &str| {
            let (name, hash) = line.split_once('\t').unwrap_or((line, ""));
            (name.into(), u64::from_str_radix(hash, 16).ok().map(Digest))
        };
        let mut listed = BTreeMap::new();
        listed.extend(String::from_utf8_lossy(&bytes).lines().map(entry));
        let folder = Self { root: root.into(), ledger, listed };
        needed.iter().try_for_each(|name| folder.check_ownership(Path::new(name)))?;
        Ok(folder)
    }

    /// Whether a command has written its results to the folder at `path`.
    pub(crate) fn is_one(path: &Path) -> bool {
        path.join(LEDGER).exists()
    }

    /// The folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Removes the files of earlier runs that are not to be `kept`, so that they cannot be taken for new ones.
    pub(super) fn clear(&mut self, kept: impl Fn(&Path) -> bool) -> Result<(), Error> {
        self.listed.keys().filter(|file| !kept(file)).try_for_each(|file| self.remove(file))?;
        if !self.listed.keys().any(|file| kept(file)) {
            self.listed.clear();
            self.ledger.truncate(0)?;
        }
        Ok(())
    }

    /// Has `contents` fill the file at `relative`, which takes the place of an earlier one of ours only once it is whole
    /// and on the disk.
    pub fn write(
        &mut self,
        relative: &Path,
        contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (path, part) = (self.claim(relative)?, self.root.join(PART));
        let _ = fs::remove_file(&part);
        let mut file = BufWriter::with_capacity(1 << 16, File::create_new(&part).at(&path)?);
        // A network file system may tell of a full disk only when it is made to write.
        let written = contents(&mut file).and_then(|()| file.flush()).and_then(|()| file.get_ref().sync_data());
        written.and_then(|()| fs::rename(&part, &path)).inspect_err(|_| drop(fs::remove_file(&part))).at(&path)?;
        self.list(relative, Some(hash_of(&path).at(&path)?))
    }

    /// Creates a file that nothing refers to until it is whole, without waiting for the disk.
    pub fn create(&mut self, relative: &Path, bytes: &[u8]) -> Result<(), Error> {
        let path = self.claim(relative)?;
        let _ = fs::remove_file(&path);
        File::create_new(&path).and_then(|mut file| file.write_all(bytes)).at(&path)?;
        self.list(relative, Some(Digest::of(bytes)))
    }

    /// Opens a file to add lines to, and creates it if need be.
    pub(super) fn lines(&mut self, relative: &Path) -> Result<Lines, Error> {
        let path = self.claim(relative)?;
        let file = File::options().append(true).create(true).open(&path).at(&path)?;
        Ok(Lines { length: file.metadata().at(&path)?.len(), file, path })
    }

    /// Removes a file of ours, and the folders that this leaves empty.
    pub(super) fn remove(&self, relative: &Path) -> Result<(), Error> {
        // The folder may have come from another machine, so its ledger cannot be trusted to stay inside it.
        let Some(path) = inside(&self.root, relative) else { return Ok(()) };
        self.rescue(relative)?;
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error).at(&path),
            _ => drop(folders(&self.root, relative).try_for_each(fs::remove_dir)),
        }
        Ok(())
    }

    /// Renames a file that somebody has edited or replaced since it was ours.
    fn rescue(&self, relative: &Path) -> Result<(), Error> {
        let path = self.root.join(relative);
        let is_changed = |written| path.is_file() && hash_of(&path).is_ok_and(|now| now != written);
        if !self.listed.get(relative).copied().flatten().is_some_and(is_changed) {
            return Ok(());
        }
        let mut names = (1..).map(|number| self.root.join(format!("{}.edited-{number}", relative.display())));
        let free = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(&path, &free).at(&path)?;
        say(&format!("{} has changed since a run wrote it, and is now {}.", path.display(), free.display()));
        Ok(())
    }

    fn list(&mut self, relative: &Path, hash: Option<Digest>) -> Result<(), Error> {
        let seal = hash.map_or_else(String::new, |hash| format!("\t{:x}", hash.0));
        self.ledger.add(&format!("{}{seal}\n", relative.display()))?;
        self.listed.insert(relative.into(), hash);
        Ok(())
    }

    fn check_ownership(&self, relative: &Path) -> Result<(), Error> {
        let path = self.root.join(relative);
        if self.listed.contains_key(relative) || path.symlink_metadata().is_err() || is_signed(&path) {
            return Ok(());
        }
        let advice = "move it, or choose another --output";
        Err(Error::Usage(format!("{} was not written by a run in that folder; {advice}", path.display())))
    }

    /// Lists a file as ours, makes its folder, and gives its path.
    fn claim(&mut self, relative: &Path) -> Result<PathBuf, Error> {
        let outside = || Error::Usage(format!("{} leads out of the output folder", self.root.join(relative).display()));
        let path = inside(&self.root, relative).ok_or_else(outside)?;
        self.check_ownership(relative)?;
        self.rescue(relative)?;
        self.list(relative, None)?;
        path.parent().map_or(Ok(()), fs::create_dir_all).at(&path)?;
        Ok(path)
    }
}

fn hash_of(path: &Path) -> io::Result<Digest> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(path)?), Xxh3Default::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        let length = chunk.len();
        hasher.update(chunk);
        reader.consume(length);
    }
    Ok(Digest(hasher.digest()))
}

/// Whether a file says itself that it is one of the report's.
fn is_signed(path: &Path) -> bool {
    let mut start = Vec::new();
    path.symlink_metadata().is_ok_and(|file| file.is_file())
        && File::open(path).and_then(|file| file.take(100).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(crate::report::SIGNATURE)
}

/// The path of `relative` in `root`, unless it would lead elsewhere or could not stand on a line of the ledger.
pub(super) fn inside(root: &Path, relative: &Path) -> Option<PathBuf> {
    let is_plain = relative.components().all(|component| matches!(component, Component::Normal(_)))
        && relative.to_str().is_some_and(|text| !text.is_empty() && !text.contains(char::is_control));
    (is_plain && !folders(root, relative).any(|folder| folder.is_symlink())).then(|| root.join(relative))
}

/// The folders between a file and the root, the innermost first.
fn folders<'a>(root: &'a Path, relative: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    relative.ancestors().skip(1).filter(|folder| *folder != Path::new("")).map(|folder| root.join(folder))
}

/// A file that grows by whole lines, each of which outlives this process as soon as it is added.
pub(super) struct Lines {
    file: File,
    path: PathBuf,
    length: u64,
}

impl Lines {
    /// Adds `line`, which ends with its line break.
    pub fn add(&mut self, line: &str) -> Result<(), Error> {
        let written = self.file.write_all(line.as_bytes()).at(&self.path);
        written.inspect_err(|_| drop(self.truncate(self.length)))?;
        self.length += line.len() as u64;
        Ok(())
    }

    fn truncate(&mut self, length: u64) -> Result<(), Error> {
        self.length = length;
        self.file.set_len(length).at(&self.path)
    }
}
