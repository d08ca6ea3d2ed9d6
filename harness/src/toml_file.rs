//! Reading the TOML files that users write, each of which may state the `version` of its format.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::error::Error;

pub(crate) struct TomlFile<'a> {
    pub text: &'a str,
    pub path: &'a Path,
}

impl TomlFile<'_> {
    /// `kind` names such files in the plural, and `known` is the version that this release reads.
    pub fn parse<T: DeserializeOwned>(&self, kind: &str, known: u32) -> Result<T, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<Spanned<u32>>,
        }

        let malformed =
            |error: toml::de::Error| self.invalid(error.span().map_or(0, |span| span.start), error.message().into());
        // The version comes first: it is the better explanation of an unknown key.
        let Header { version } = toml::from_str(self.text).map_err(malformed)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != known) {
            let message = format!("this release reads {kind} of version {known}, not {}", version.get_ref());
            return Err(self.invalid(version.span().start, message));
        }
        toml::from_str(self.text).map_err(malformed)
    }

    /// An error at a byte of the text.
    pub fn invalid(&self, offset: usize, message: String) -> Error {
        Error::Invalid { path: self.path.into(), line: line_at(self.text, offset), message }
    }
}

pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
