//! A case's folder of approved outputs.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use crate::compare::{Output, Tolerance};
use crate::digest::Digest;

/// The names of the reference files in `folder`, which need not exist.
pub fn approved_files(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    let mut names: BTreeSet<_> = match fs::read_dir(folder) {
        // A case whose name is too long for a folder has none.
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename) => {
            BTreeSet::new()
        }
        entries => entries?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?,
    };
    names.retain(|name| name.to_str().is_some_and(Output::is_file_name));
    Ok(names)
}

/// The hash of the references in `folder` and of the `rules` for them. One that cannot be read fails its case.
pub fn references_version(folder: &Path, rules: &BTreeMap<String, Tolerance>) -> Digest {
    let rules = Digest::of(serde_json::to_vec(rules).unwrap_or_default());
    let Ok(names) = approved_files(folder) else { return rules.and("unreadable") };
    names.iter().fold(rules, |digest, name| {
        digest.and(name.as_encoded_bytes()).and(fs::read(folder.join(name)).unwrap_or_default())
    })
}
