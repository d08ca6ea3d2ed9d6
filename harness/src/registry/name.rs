//! The name of a pass or an emitter.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const LONGEST: usize = 63;
/// What already means something after a `+` in a result's target.
const RESERVED: &[&str] = &["gl", "glslang", "metal", "wgpu"];

/// A letter, and then up to 62 letters, digits, `-`, `_` and `.`, all ASCII. It is part of results' names and paths.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Name([u8; LONGEST]);

/// Text that cannot be a [`Name`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} cannot be a name: that is a letter and then up to {more} letters, digits, `-`, `_` and `.`, and none of {reserved}",
    more = LONGEST - 1,
    reserved = RESERVED.join(", ")
)]
pub struct InvalidName(String);

impl Name {
    /// Its text.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl FromStr for Name {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let is_valid = text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
            && !RESERVED.contains(&text);
        let mut bytes = [0; LONGEST];
        let start = bytes.get_mut(..text.len()).filter(|_| is_valid).ok_or_else(|| InvalidName(text.into()))?;
        start.copy_from_slice(text.as_bytes());
        Ok(Self(bytes))
    }
}

impl TryFrom<String> for Name {
    type Error = InvalidName;

    fn try_from(text: String) -> Result<Self, InvalidName> {
        text.parse()
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.as_str().into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_be_taken_for_another_part_of_a_result() {
        for good in ["a", "spirv-cross", "naga_31.0", &"x".repeat(LONGEST)] {
            assert_eq!(good.parse::<Name>().unwrap().as_str(), good);
        }
        for bad in ["", "330", "gl", "a+b", "a/b", "a b", "-a", "..", "é", "a\0", &"x".repeat(LONGEST + 1)] {
            assert!(bad.parse::<Name>().is_err(), "{bad:?}");
        }
    }
}
