//! Reading a case file, and the files that it names.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use super::{ParseError, Parsed, Problem, limits, require};
use crate::digest::Digest;

/// Where a script's file names are looked up.
#[derive(Clone, Copy)]
pub(super) struct Files<'a> {
    pub script: &'a Path,
    pub suite_root: &'a Path,
    /// The hash of all that has been read for the case.
    pub version: &'a Cell<Digest>,
    /// The size of the files that it has named so far.
    pub named_bytes: &'a Cell<u64>,
}

impl Files<'_> {
    /// The path and contents of the file that the script calls `name`.
    pub fn read(&self, name: &str) -> Parsed<(PathBuf, Vec<u8>)> {
        let path = self.script.with_file_name("").join(name);
        // Joining to `.` lets an empty path stand for the current folder.
        let resolve = |path: &Path| {
            Path::new(".").join(path).canonicalize().map_err(|error| format!("cannot read {}: {error}", path.display()))
        };
        let (resolved, root) = (resolve(&path)?, resolve(self.suite_root)?);
        require!(
            resolved.starts_with(&root),
            "`{name}` lies outside the suite, whose root is {}; a suite.toml marks another",
            self.suite_root.display()
        );
        // A checkout keeps its secrets in files such as `.env` and `.git/config`, and searches for cases leave them out.
        let own = resolve(&self.script.with_file_name("")).unwrap_or_else(|_| root.clone());
        let mut further = resolved.ancestors().take_while(|it| !own.starts_with(it) && *it != root);
        require!(
            !further.any(|it| it.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))),
            "`{name}` is hidden or lies in a hidden folder, and so is no part of the suite"
        );
        let bytes = read(&resolved)?;
        self.named_bytes.set(self.named_bytes.get() + bytes.len() as u64);
        require!(
            self.named_bytes.get() <= limits::NAMED_FILE_BYTES,
            "the files that the case names are past the limit of {} MiB in all",
            limits::NAMED_FILE_BYTES >> 20
        );
        self.version.set(self.version.get().and(&bytes));
        Ok((path, bytes))
    }
}

/// A file that is no larger than a case may be.
pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>, String> {
    read(path).map_err(|(Problem::Invalid(message) | Problem::NotImplemented(message))| message)
}

pub(super) fn read(path: &Path) -> Parsed<Vec<u8>> {
    let unreadable = |error| format!("cannot read {}: {error}", path.display());
    let metadata = fs::metadata(path).map_err(unreadable)?;
    require!(metadata.is_file(), "{} is not a regular file", path.display());
    require!(
        metadata.len() <= limits::FILE_BYTES,
        "{} is larger than the limit of {} MiB",
        path.display(),
        limits::FILE_BYTES >> 20
    );
    Ok(fs::read(path).map_err(unreadable)?)
}

#[derive(Debug, thiserror::Error)]
#[error("the file is not UTF-8 text; save it as UTF-8, and not as UTF-16 or in a code page")]
pub(crate) struct NotText {
    pub line: u32,
}

impl NotText {
    pub(crate) fn at(self, path: &Path) -> ParseError {
        ParseError::Invalid { path: path.to_owned(), line: self.line, message: self.to_string() }
    }
}

/// The text of a file, without a byte-order mark and with `\n` ending its lines.
pub(crate) fn text(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let text = str::from_utf8(bytes).map_err(|error| not_text(bytes, error.valid_up_to()))?;
    // UTF-16 without a byte-order mark is valid UTF-8 with a zero beside each letter.
    if let Some(offset) = text.find('\0') {
        return Err(not_text(bytes, offset));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() })
}

/// Like [`text`], for GLSL, whose comments may be in any 8-bit encoding.
pub(crate) fn shader_text(bytes: &[u8]) -> Result<String, NotText> {
    text(String::from_utf8_lossy(bytes).as_bytes()).map(Cow::into_owned)
}

fn not_text(bytes: &[u8], offset: usize) -> NotText {
    NotText { line: 1 + bytes[..offset].iter().filter(|&&byte| byte == b'\n').count() as u32 }
}
