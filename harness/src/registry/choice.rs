//! What `--emitter` names.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file::EmitterFile;
use super::{Name, Registry};
use crate::error::{AtPath, Error, read_text};
use crate::route::Target;

/// The files that are built in.
const SHIPPED: [(&str, &str); 2] = [
    ("naga", include_str!("../../emitters/naga.toml")),
    ("spirv-cross", include_str!("../../emitters/spirv-cross.toml")),
];

/// The emitter of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    /// Its name in results.
    pub name: Name,
    /// What it writes.
    pub targets: Vec<Target>,
    /// What selects it on the command line.
    pub(crate) argument: OsString,
    /// The text and the folder of its file, unless it is registered. Workers get the text, which cannot change under them.
    pub(crate) file: Option<(String, OsString)>,
}

impl Choice {
    /// Finds a registered emitter, or else a shipped one, or else reads a file.
    pub(crate) fn find(argument: &OsStr, registry: &Registry) -> Result<Self, Error> {
        if let Some((name, emitter)) = registry.emitters().find(|(name, _)| argument == name.as_str()) {
            return Ok(Self { name, targets: emitter.targets(), argument: argument.into(), file: None });
        }
        let path = Path::new(argument);
        let text = match SHIPPED.iter().find(|(name, _)| argument == *name) {
            Some((_, text)) => (*text).to_owned(),
            None if path.exists() => read_text(path)?,
            None => {
                let names = registry.emitters().map(|(name, _)| name.to_string());
                let names = Vec::from_iter(names.chain(SHIPPED.map(|(name, _)| name.to_owned()))).join(", ");
                return Err(Error::Usage(format!("--emitter {} is no file, and none of {names}", path.display())));
            }
        };
        let file = EmitterFile::parse(&text, path)?;
        if registry.is_taken(file.name) {
            return Err(Error::Usage(format!("{}: this program already has a `{}`", path.display(), file.name)));
        }
        let folder = std::path::absolute(path).at(path)?.parent().unwrap_or(path).into();
        Ok(Self { name: file.name, targets: file.targets(), argument: argument.into(), file: Some((text, folder)) })
    }

    /// Whether a run of `target` can use it, or has no need to.
    pub fn serves(&self, target: Target) -> bool {
        target.is_control() || self.targets.contains(&target.language())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shipped_file_is_valid_and_has_its_name() {
        for (name, _) in SHIPPED {
            let choice = Choice::find(name.as_ref(), &Registry::new()).unwrap();
            assert_eq!(choice.name.as_str(), name);
            assert!(choice.targets.len() >= 5);
        }
    }
}
