//! The spelling of case names, which must stay one field of a line in `results.csv`.

use std::fmt::{self, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A case's path from its suite's root, with `/` between folders and percent-encoded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CaseName(String);

impl CaseName {
    /// The name of the case at `relative`.
    pub fn new(relative: &Path) -> Self {
        let mut name = String::new();
        for component in relative.components() {
            if !name.is_empty() {
                name.push('/');
            }
            encode(component.as_os_str().as_encoded_bytes(), &mut name, |position, character| {
                // At the start of a line these would begin a comment, a quoted field or a formula.
                ",@".contains(character) || (position == 0 && "#\"=+- ".contains(character))
            });
        }
        Self(name)
    }

    /// The name of one of the cases in this file.
    pub fn member(&self, member: &str) -> Self {
        let mut name = format!("{self}:");
        encode(member.as_bytes(), &mut name, |_, character| ",@/".contains(character));
        Self(name)
    }

    /// The name as results spell it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name as a relative path that cannot leave the folder it is joined to.
    pub fn to_folder(&self) -> PathBuf {
        // Many places that results are copied to refuse a colon in a file's name.
        self.0.split('/').map(|part| if part == ".." { "%2E%2E".into() } else { part.replace(':', "%3A") }).collect()
    }
}

impl fmt::Display for CaseName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A buffer's or shader's name, which a script chooses freely, as the stem of one file's name.
pub fn file_stem(name: &str) -> String {
    let mut stem = String::new();
    encode(name.as_bytes(), &mut stem, |_, character| "/\\:*?\"<>|".contains(character));
    stem
}

/// Appends `bytes`, encoding `%`, control characters, invalid UTF-8 and what `reserved` picks.
fn encode(bytes: &[u8], text: &mut String, reserved: impl Fn(usize, char) -> bool) {
    fn escape(bytes: &[u8], text: &mut String) {
        for byte in bytes {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character == '%' || character.is_control() || reserved(text.len(), character) {
                escape(character.encode_utf8(&mut [0; 4]).as_bytes(), text);
            } else {
                text.push(character);
            }
        }
        escape(chunk.invalid(), text);
    }
}

/// The path that leads from the folder `root` to `path`. Both are absolute and hold no `..`.
pub(super) fn relative_path(root: &Path, path: &Path) -> PathBuf {
    let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn separators_of_result_names_are_encoded() {
        let name = |path: &[u8]| CaseName::new(Path::new(OsStr::from_bytes(path))).0;
        assert_eq!(name("a b/é-#1.amber".as_bytes()), "a b/é-#1.amber");
        assert_eq!(name(b"a,b@c%d\n.amber"), "a%2Cb%40c%25d%0A.amber");
        assert_eq!(name(b"#1/\xFF.amber"), "%231/%FF.amber");
    }

    #[test]
    fn names_cannot_leave_a_folder() {
        let outside = relative_path(Path::new("/a/b/c"), Path::new("/a/d/e.amber"));
        assert_eq!(CaseName::new(&outside).as_str(), "../../d/e.amber");
        assert_eq!(CaseName::new(&outside).to_folder(), Path::new("%2E%2E/%2E%2E/d/e.amber"));
        assert_eq!(file_stem("../x"), "..%2Fx");
    }
}
