//! The folder of compiled shaders, which workers and runs share.
//!
//! A file is named by a hash of all that went into it, and appears by a rename once it is whole. Two workers that build
//! the same one at once waste only the time.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

/// The environment variable that names the folder.
const VARIABLE: &str = "SHADERPROOF_CACHE";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// How long a file is kept after its last use.
const LIFETIME: Duration = DAY.saturating_mul(30);
/// The header that a folder's shaders start with. Clang checks its age, so it is never marked as used.
pub const PRELUDE: &str = "prelude.h";

/// The files of one compiler, with one set of options and one prelude.
pub struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    pub fn new(key: u128) -> Result<Self, String> {
        let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let of_user =
            || Some(folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?.join("shaderproof"));
        let root = folder(VARIABLE).or_else(of_user).and_then(|root| std::path::absolute(root).ok());
        let root = root.ok_or_else(|| format!("there is no home folder for compiled shaders: set {VARIABLE}"))?;
        Ok(Self { folder: root.join("compiled").join(format!("{key:032x}")) })
    }

    /// The path of a file, if it is there. It then counts as used.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let path = self.folder.join(name);
        if age(&path)? > DAY && name != PRELUDE {
            // A cache that cannot be written is not trimmed either.
            _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(path)
    }

    /// Stores the file that `write` makes at the path that it is given.
    pub fn add(&self, name: &str, write: impl FnOnce(&Path) -> Result<(), String>) -> Result<PathBuf, String> {
        let fault = |error: io::Error| {
            format!(
                "cannot store a compiled shader in {} ({error}): set {VARIABLE} to another folder",
                self.folder.display()
            )
        };
        fs::create_dir_all(&self.folder).map_err(fault)?;
        let scratch = tempfile::Builder::new().prefix("unfinished").tempfile_in(&self.folder).map_err(fault)?;
        let (scratch, path) = (scratch.into_temp_path(), self.folder.join(name));
        write(&scratch)?;
        // A power cut must not leave a short file under its final name.
        File::open(&scratch).and_then(|file| file.sync_data()).map_err(fault)?;
        let stored = if name == PRELUDE { scratch.persist_noclobber(&path) } else { scratch.persist(&path) };
        match stored {
            Err(refusal) if refusal.error.kind() != io::ErrorKind::AlreadyExists => Err(fault(refusal.error)),
            _ => Ok(path),
        }
    }

    /// Removes what no run has used for a long time, of any compiler. It looks at most once a day.
    pub fn trim(&self) -> io::Result<()> {
        let root = self.folder.parent().unwrap_or(&self.folder);
        let stamp = root.join("trimmed");
        if age(&stamp).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        File::create(stamp)?.set_modified(SystemTime::now())?;
        let is_key = |name: &str| name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        for folder in fs::read_dir(root)?.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_key)) {
            let files: Vec<_> = fs::read_dir(folder.path())?.flatten().map(|file| file.path()).collect();
            let is_old = |file: &&PathBuf| age(file).is_some_and(|age| age > LIFETIME);
            if files.iter().all(|file| is_old(&file)) && folder.path() != self.folder {
                fs::remove_dir_all(folder.path())?;
            } else {
                files.iter().filter(is_old).filter(|file| !file.ends_with(PRELUDE)).try_for_each(fs::remove_file)?;
            }
        }
        Ok(())
    }
}

fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_keeps_what_was_used_and_what_is_not_ours() {
        let root = tempfile::tempdir().unwrap();
        let [current, former] = [1, 2].map(|key: u128| Cache { folder: root.path().join(format!("{key:032x}")) });
        let foreign = Cache { folder: root.path().join("notes") };
        let add_old = |cache: &Cache, name| {
            let path = cache.add(name, |_| Ok(())).unwrap();
            File::open(&path).unwrap().set_modified(SystemTime::now() - 2 * LIFETIME).unwrap();
            path
        };
        let files = [(&current, "used"), (&current, PRELUDE), (&foreign, "a"), (&current, "idle"), (&former, PRELUDE)]
            .map(|(cache, name)| add_old(cache, name));
        assert!(current.find("used").is_some());
        current.trim().unwrap();
        assert_eq!(files.map(|file| file.exists()), [true, true, true, false, false]);
    }

    #[test]
    fn a_failed_write_leaves_nothing() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { folder: root.path().to_owned() };
        assert_eq!(cache.add("a", |_| Err("no".into())), Err("no".into()));
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
    }
}
