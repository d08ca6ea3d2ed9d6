//! Suites: finding case files, naming them, and what `suite.toml` says about them.

mod discover;
mod file;
mod links;
mod name;
mod references;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use discover::{discover, discover_shaders};
pub use file::DriverEntry;
use file::SuiteFile;
pub use name::CaseName;
pub(crate) use name::file_stem;
pub(crate) use references::{approved_files, references_version};

use crate::Error;
use crate::compare::Tolerance;
use crate::route::Api;
use crate::run::Label;
use crate::script::{CaseFile, Test, is_for_opengl};

/// The file that marks a suite's root.
pub const SUITE_FILE: &str = "suite.toml";

/// A folder of cases, and its settings.
#[derive(Debug)]
pub struct Suite {
    root: PathBuf,
    references_root: PathBuf,
    file: SuiteFile,
}

impl Suite {
    /// Reads the suite file in the absolute folder `root`.
    fn open(root: &Path) -> Result<Self, Error> {
        Ok(Self::new(root.into(), SuiteFile::read(&root.join(SUITE_FILE))?))
    }

    /// The suite of the cases that have no suite file above them.
    fn implicit(root: PathBuf) -> Self {
        Self::new(root, SuiteFile::default())
    }

    fn new(root: PathBuf, file: SuiteFile) -> Self {
        let references = file.references.as_deref().unwrap_or(Path::new("reference-images"));
        Self { references_root: discover::without_parents(root.join(references)), root, file }
    }

    /// The folder that case names and the suite file's paths start from.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Fails if a glob of a reference rule matches no case, since the checks that it was meant to add would be lost.
    /// The suite's folders are searched only for a glob that matches none of the `known` cases.
    fn check_globs<'a>(&self, known: impl Iterator<Item = &'a Path> + Clone) -> Result<(), Error> {
        let mut unmatched: Vec<_> = self.file.globs().collect();
        unmatched.retain(|(glob, _)| !known.clone().any(|case| glob.is_match(case)));
        if !unmatched.is_empty() {
            let all = discover::files(&self.root, discover::CASES)?.files;
            unmatched.retain(|(glob, _)| !all.iter().any(|case| glob.is_match(case)));
        }
        let Some(&(glob, line)) = unmatched.first() else { return Ok(()) };
        let message = format!(
            "`{}` matches no case; a glob covers a file's whole path from this folder, as in `pictures/**`",
            glob.glob()
        );
        Err(Error::Invalid { path: self.root.join(SUITE_FILE), line, message })
    }

    /// The driver that the suite file defines under `label`.
    pub fn driver(&self, label: &str) -> Option<&DriverEntry> {
        self.file.drivers.get(&Label::try_from(label.to_owned()).ok()?)
    }
}

/// One case.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its name in results.
    pub name: CaseName,
    /// The file, as the user would spell it.
    pub path: PathBuf,
    /// Its groups and name, in a file that gives its cases names.
    pub member: Option<String>,
    /// The suite that it belongs to.
    pub suite: Arc<Suite>,
    /// What is run in place of the file's contents.
    pub text: Option<String>,
    /// The file's path from the suite's root, which globs are matched against.
    relative: PathBuf,
}

impl Case {
    /// The case in the file at `path`, which was made of this shader. Only a rule for every case gives it references.
    pub fn generated(&self, name: CaseName, path: PathBuf) -> Self {
        Self { name, path, relative: "..".into(), ..self.clone() }
    }

    /// A case that is in no file. It has no references, and the extension of `path` gives its format.
    pub fn with_text(path: &Path, text: String) -> Self {
        let (suite, relative) = (Arc::new(Suite::implicit(PathBuf::new())), path.to_owned());
        Self { name: CaseName::new(path), path: path.to_owned(), member: None, suite, text: Some(text), relative }
    }

    /// What its [text](Self::text) says, if it has one that can be read.
    pub(crate) fn parse_text(&self) -> Option<Test> {
        let file = CaseFile::parse(self.text.as_ref()?.as_bytes(), &self.path, self.suite.root()).ok()?;
        Some(file.case(self.member.as_deref()).ok()?.into_owned())
    }

    /// The API that it was written for.
    pub fn api(&self) -> Api {
        if is_for_opengl(&self.path) { Api::OpenGl } else { Api::Vulkan }
    }

    /// The folder that holds this case's approved outputs.
    pub fn reference_folder(&self) -> PathBuf {
        if self.text.is_some() {
            return PathBuf::new();
        }
        let is_named = self.member.is_some() || self.relative.starts_with("..");
        let inside = if is_named { self.name.to_folder() } else { self.relative.clone() };
        self.suite.references_root.join(inside)
    }

    /// The outputs that must have a reference, each with its tolerance. The last rule for an output decides.
    pub fn references(&self) -> BTreeMap<String, Tolerance> {
        let rules = self.suite.file.reference.iter().filter(|rule| rule.covers(&self.relative));
        rules.flat_map(|rule| rule.outputs.0.iter().map(|output| (output.clone(), rule.tolerance))).collect()
    }
}
