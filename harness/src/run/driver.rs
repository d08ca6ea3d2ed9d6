//! From `--driver`, `--driver-env` and the suite file to the environment and device of a worker.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt, fs};

use serde::{Deserialize, Serialize};

use super::device::Selector;
use super::worker::describe::{CPU, SOFTWARE_RENDERERS, is_vulkan_name};
use crate::error::{AtPath, Error};
use crate::route::Api;
use crate::suite::{Case, DriverEntry, Suite};

/// What to tell someone who has no driver.
pub const INSTALL_A_DRIVER: &str = "On Debian or Ubuntu, `apt-get install libvulkan1 mesa-vulkan-drivers` adds \
    lavapipe for Vulkan, and `apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri` adds llvmpipe for OpenGL. Neither \
    needs a GPU, and `--target reference` needs no driver at all.";

/// The variables, old and new, that tell an API's loader which drivers to load.
fn manifest_variables(api: Api) -> &'static [&'static str] {
    match api {
        Api::Vulkan => &["VK_ICD_FILENAMES", "VK_DRIVER_FILES"],
        Api::OpenGl => &["__EGL_VENDOR_LIBRARY_FILENAMES"],
        Api::Cpu | Api::Metal => &[],
    }
}

/// The variable that selects among Mesa's OpenGL drivers for the CPU, of which EGL lists only one.
const GALLIUM_DRIVER: &str = "GALLIUM_DRIVER";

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

impl DriverVariable {
    /// The driver that it is for.
    pub fn label(&self) -> &Label {
        &self.label
    }

    /// `NAME=VALUE`.
    pub fn assignment(&self) -> String {
        format!("{}={}", self.name, self.value)
    }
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
    /// Absent until a file or a run has decided it.
    pub(super) api: Option<Api>,
    pub(super) selector: Selector,
    pub(super) variables: BTreeMap<String, String>,
}

impl Default for DriverChoice {
    fn default() -> Self {
        Self {
            argument: None,
            label: None,
            file: None,
            api: None,
            selector: Selector::Best,
            variables: BTreeMap::new(),
        }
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
            Self { label, ..asked }.with_manifest(Path::new(rest))
        } else {
            Ok(Self { label, selector: Selector::Named(rest.into()), ..asked })
        }
    }

    fn defined_by(self, suite: &Suite, entry: &DriverEntry) -> Result<Self, Error> {
        let selector = entry.device.clone().map_or(Selector::Best, Selector::Named);
        let choice = Self { selector, variables: entry.env.clone(), ..self };
        entry.file.iter().try_fold(choice, |choice, file| choice.with_manifest(&suite.root().join(file)))
    }

    fn with_manifest(self, file: &Path) -> Result<Self, Error> {
        manifest(file).map(|(file, api)| Self { file: Some(file), api: Some(api), ..self })
    }

    /// Adds a variable to the environment of its workers.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    /// The CPU engine, which a target that runs there gets without being asked for.
    pub(super) fn cpu() -> Self {
        Self { api: Some(Api::Cpu), ..Self::default() }
    }

    /// The API of its driver, once that is decided.
    pub fn api(&self) -> Api {
        self.api.unwrap_or(Api::Vulkan)
    }

    /// A choice for each API of `wanted` that it may mean. A driver's short name means another API's device only if
    /// that API is `needed`, as `llvmpipe` does lavapipe's.
    pub(super) fn for_each_api(&self, wanted: &[Api], needed: &[Api]) -> Vec<Self> {
        let named = match &self.selector {
            Selector::Named(name) if name.eq_ignore_ascii_case(CPU) => Some(Api::Cpu),
            Selector::Named(name) if is_vulkan_name(name) => Some(Api::Vulkan),
            Selector::Named(name) if SOFTWARE_RENDERERS.contains(&name.to_lowercase().as_str()) => Some(Api::OpenGl),
            _ => None,
        };
        let mut apis = match (self.api, named) {
            (Some(api), _) | (None, Some(api @ (Api::Vulkan | Api::Cpu))) => vec![api],
            (None, Some(own)) if needed.contains(&Api::Vulkan) => {
                wanted.iter().copied().filter(|api| *api == own || needed.contains(api)).collect()
            }
            (None, Some(own)) => vec![own],
            (None, None) => wanted.to_vec(),
        };
        if self.argument.is_some() && apis.len() > 1 {
            apis.retain(|&api| api != Api::Cpu);
        }
        apis.into_iter().map(|api| Self { api: Some(api), ..self.clone() }).collect()
    }

    /// The installed drivers that a loader does not list, unless the user has told it which to use.
    pub(super) fn unlisted() -> impl Iterator<Item = Self> {
        let overridden = manifest_variables(Api::Vulkan).iter().any(|name| env::var_os(name).is_some());
        let named = |name: &str, api| Self { argument: Some(name.into()), api: Some(api), ..Self::default() };
        let installed = UNLISTED_DRIVERS.into_iter().filter(move |(_, file)| !overridden && Path::new(file).exists());
        let softpipe = env::var_os(GALLIUM_DRIVER).is_none().then(|| Self {
            selector: Selector::Named("softpipe".into()),
            variables: [(GALLIUM_DRIVER.into(), "softpipe".into())].into(),
            ..named("softpipe", Api::OpenGl)
        });
        installed.map(move |(name, file)| Self { file: Some(file.into()), ..named(name, Api::Vulkan) }).chain(softpipe)
    }

    /// Where else to look for a device that was asked for by name, if the loader's drivers lack it.
    pub(super) fn fallback(&self) -> Option<Self> {
        let Selector::Named(part) = &self.selector else { return None };
        if self.file.is_some() || self.variables.contains_key(GALLIUM_DRIVER) {
            return None;
        }
        let is_meant = |other: &Self| other.argument.as_ref().is_some_and(|name| name.contains(&part.to_lowercase()));
        let Self { file, mut variables, .. } = Self::unlisted().filter(|other| other.api == self.api).find(is_meant)?;
        variables.extend(self.variables.clone());
        Some(Self { file, variables, ..self.clone() })
    }

    /// What a worker for this driver adds to the runner's environment.
    pub(super) fn environment(&self) -> Vec<(OsString, OsString)> {
        let names = manifest_variables(self.api());
        let manifests = self.file.iter().flat_map(|file| names.iter().map(move |name| (name.into(), file.into())));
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

/// The absolute path and the API of a driver's manifest, which a loader would pass over in silence if it were unusable.
fn manifest(file: &Path) -> Result<(PathBuf, Api), Error> {
    let json: Option<serde_json::Value> = serde_json::from_slice(&fs::read(file).at(file)?).ok();
    let absolute = path::absolute(file).at(file)?;
    let has = |key| json.as_ref().is_some_and(|json| json.pointer(key).is_some());
    if !has("/ICD/library_path") {
        Err(Error::Usage(format!("{}: not a driver's JSON manifest (it has no ICD.library_path)", file.display())))
    } else if env::join_paths([&absolute]).is_err() {
        Err(Error::Usage(format!("{}: a driver's loader cannot take a path with a colon", absolute.display())))
    } else {
        // EGL's manifests are Vulkan's without a version.
        Ok((absolute, if has("/ICD/api_version") { Api::Vulkan } else { Api::OpenGl }))
    }
}
