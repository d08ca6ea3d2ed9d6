//! From `--driver`, `--driver-env` and the suite file to the environment and device of a worker.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt, fs};

use serde::{Deserialize, Serialize};

use super::device::Selector;
use crate::error::{AtPath, Error};
use crate::suite::{Case, DriverEntry, Suite};

/// What to tell someone who has no driver.
pub const INSTALL_A_DRIVER: &str = "Install a Vulkan driver. On Debian or Ubuntu, `apt-get install libvulkan1 \
    mesa-vulkan-drivers` adds lavapipe, which needs no GPU.";

/// The variables, old and new, that tell the Vulkan loader which drivers to load.
const MANIFEST_VARIABLES: [&str; 2] = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"];

/// Drivers that packages install where the loader does not look, by short name.
const UNLISTED_DRIVERS: [(&str, &str); 2] = [
    ("swiftshader", "/usr/lib/chromium/vk_swiftshader_icd.json"),
    ("swiftshader", "/opt/google/chrome/vk_swiftshader_icd.json"),
];

/// A driver's name in results.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Label(String);

impl Label {
    fn allows(character: char) -> bool {
        character.is_alphanumeric() || "-_.+".contains(character)
    }

    /// The label nearest to a name that a driver reports.
    pub(super) fn from_reported(name: &str) -> Self {
        let words: Vec<_> = name.split(|character| !Self::allows(character)).filter(|word| !word.is_empty()).collect();
        words.join("-").to_lowercase().try_into().unwrap_or_else(|_| Self("unknown".into()))
    }

    /// The label as results spell it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Label {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.starts_with(char::is_alphanumeric) && text.chars().all(Self::allows) {
            Ok(Self(text))
        } else {
            Err(format!("{text:?} is not a driver label: use a letter or digit, then letters, digits and - _ . +"))
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// One `--driver-env LABEL:NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct DriverVariable {
    pub(super) label: Label,
    pub(super) name: String,
    pub(super) value: String,
}

impl FromStr for DriverVariable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once(':').and_then(|(label, rest)| Some((label, rest.split_once('=')?)));
        let (label, (name, value)) =
            parts.filter(|(_, (name, _))| !name.is_empty()).ok_or("expected LABEL:NAME=VALUE")?;
        Ok(Self { label: label.to_owned().try_into()?, name: name.into(), value: value.into() })
    }
}

/// A driver that was asked for, before any worker has looked for it.
#[derive(Clone, Debug)]
pub struct DriverChoice {
    /// How it was asked for, or nothing for the default.
    pub(super) argument: Option<String>,
    /// Without one, the driver's short name is used.
    pub(super) label: Option<Label>,
    /// The one manifest to load. Without one, the loader looks where it usually does.
    pub(super) file: Option<PathBuf>,
    pub(super) selector: Selector,
    pub(super) variables: BTreeMap<String, String>,
}

impl Default for DriverChoice {
    fn default() -> Self {
        Self { argument: None, label: None, file: None, selector: Selector::Best, variables: BTreeMap::new() }
    }
}

impl DriverChoice {
    /// Reads a `--driver`: a label from the suite of one of `cases`, `[LABEL=]FILE`, or part of a device's name.
    pub fn parse(argument: &str, cases: &[Case]) -> Result<Self, Error> {
        let asked = Self { argument: Some(argument.into()), ..Self::default() };
        let label = |text: &str| Label::try_from(text.to_owned()).map(Some).map_err(Error::Usage);
        if let Some((suite, entry)) = cases.iter().find_map(|case| Some((&case.suite, case.suite.driver(argument)?))) {
            return Self { label: label(argument)?, ..asked }.defined_by(suite, entry);
        }
        let (label, rest) = match argument.split_once('=') {
            Some((text, rest)) if !Path::new(argument).is_file() => (label(text)?, rest),
            _ => (None, argument),
        };
        if rest.is_empty() {
            Err(Error::Usage(format!("--driver {argument:?} names no file or device")))
        } else if rest.to_lowercase().ends_with(".json") || (rest.contains('/') && Path::new(rest).exists()) {
            Ok(Self { label, file: Some(manifest(Path::new(rest))?), ..asked })
        } else {
            Ok(Self { label, selector: Selector::Named(rest.into()), ..asked })
        }
    }

    fn defined_by(self, suite: &Suite, entry: &DriverEntry) -> Result<Self, Error> {
        Ok(Self {
            file: entry.file.as_ref().map(|file| manifest(&suite.root().join(file))).transpose()?,
            selector: entry.device.clone().map_or(Selector::Best, Selector::Named),
            variables: entry.env.clone(),
            ..self
        })
    }

    /// The installed drivers that the loader does not know of, unless the user has told it which to use.
    pub(super) fn unlisted() -> impl Iterator<Item = Self> {
        let overridden = MANIFEST_VARIABLES.iter().any(|name| env::var_os(name).is_some());
        let installed = UNLISTED_DRIVERS.into_iter().filter(move |(_, file)| !overridden && Path::new(file).exists());
        installed.map(|(name, file)| Self { argument: Some(name.into()), file: Some(file.into()), ..Self::default() })
    }

    /// Where else to look for a device that was asked for by name, if the loader's drivers lack it.
    pub(super) fn fallback(&self) -> Option<Self> {
        let (Selector::Named(part), None) = (&self.selector, &self.file) else { return None };
        let mut unlisted = Self::unlisted();
        let found =
            unlisted.find(|other| other.argument.as_ref().is_some_and(|name| name.contains(&part.to_lowercase())))?;
        Some(Self { file: found.file, ..self.clone() })
    }

    /// What a worker for this driver adds to the runner's environment.
    pub(super) fn environment(&self) -> Vec<(OsString, OsString)> {
        let manifests = self.file.iter().flat_map(|file| MANIFEST_VARIABLES.map(|name| (name.into(), file.into())));
        manifests.chain(self.variables.iter().map(|(name, value)| (name.into(), value.into()))).collect()
    }

    /// The error for this driver not working, for `reason`.
    pub(super) fn unavailable(&self, reason: &str) -> Error {
        Error::Unavailable(match &self.argument {
            Some(argument) => format!("--driver {argument}: {reason}\n`shaderproof devices` lists what is installed."),
            None => format!("{reason}\n{INSTALL_A_DRIVER}"),
        })
    }
}

/// The absolute path of a driver's manifest, which the loader would pass over in silence if it were unusable.
fn manifest(file: &Path) -> Result<PathBuf, Error> {
    let json: Option<serde_json::Value> = serde_json::from_slice(&fs::read(file).at(file)?).ok();
    let absolute = path::absolute(file).at(file)?;
    if json.is_none_or(|json| json.pointer("/ICD/library_path").is_none()) {
        Err(Error::Usage(format!("{}: not a driver's JSON manifest (it has no ICD.library_path)", file.display())))
    } else if env::join_paths([&absolute]).is_err() {
        Err(Error::Usage(format!("{}: the Vulkan loader cannot take a path with a colon", absolute.display())))
    } else {
        Ok(absolute)
    }
}
