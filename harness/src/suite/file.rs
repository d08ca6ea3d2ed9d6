//! The format of `suite.toml`. Every later release must read what this one does.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use toml::Spanned;

use crate::compare::Tolerance;
use crate::error::{Error, read_text};
use crate::run::Label;
use crate::toml_file::{TomlFile, line_at};

const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SuiteFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub references: Option<PathBuf>,
    pub reference: Vec<ReferenceRule>,
    pub drivers: BTreeMap<Label, DriverEntry>,
    #[serde(skip)]
    text: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReferenceRule {
    cases: Spanned<List<CaseGlob>>,
    pub outputs: List<String>,
    #[serde(default)]
    pub tolerance: Tolerance,
}

impl ReferenceRule {
    /// Whether the rule applies to the case at this path from the suite's root.
    pub fn covers(&self, case: &Path) -> bool {
        self.cases.get_ref().0.iter().any(|glob| glob.0.is_match(case))
    }
}

/// A `[drivers.LABEL]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DriverEntry {
    /// The driver's JSON manifest, from the suite's root.
    pub file: Option<PathBuf>,
    /// Part of the device's name.
    pub device: Option<String>,
    /// Environment variables for the driver's workers.
    pub env: BTreeMap<String, String>,
}

impl SuiteFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = read_text(path)?;
        let file = TomlFile { text: &text, path }.parse("suite files", VERSION)?;
        Ok(Self { text, ..file })
    }

    /// Each glob of the reference rules, with its line.
    pub fn globs(&self) -> impl Iterator<Item = (&GlobMatcher, usize)> {
        self.reference.iter().flat_map(|rule| {
            let line = line_at(&self.text, rule.cases.span().start);
            rule.cases.get_ref().0.iter().map(move |glob| (&glob.0, line))
        })
    }
}

/// One string or an array of one or more, parsed.
#[derive(Debug)]
pub(super) struct List<T>(pub Vec<T>);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texts = deserializer.deserialize_any(Strings)?;
        if texts.is_empty() {
            return Err(de::Error::custom("the list is empty"));
        }
        texts.iter().map(|text| text.parse().map_err(de::Error::custom)).collect::<Result<_, _>>().map(Self)
    }
}

struct Strings;

impl<'de> Visitor<'de> for Strings {
    type Value = Vec<String>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string or an array of strings")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(vec![text.into()])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
    }
}

/// A glob for paths from the suite's root.
#[derive(Debug)]
struct CaseGlob(GlobMatcher);

impl FromStr for CaseGlob {
    type Err = globset::Error;

    fn from_str(pattern: &str) -> Result<Self, Self::Err> {
        let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
        Ok(Self(GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher()))
    }
}
