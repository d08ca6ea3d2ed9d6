//! The format of an emitter's file. Every later release must read what this one does.

mod command;
mod process;
mod template;

use std::collections::BTreeMap;
use std::path::Path;

use regex::bytes::Regex;
use serde::Deserialize;
use toml::Spanned;

pub(crate) use self::command::CommandEmitter;
use self::template::{Placeholder, Template};
use super::{Base, Bindings, Convention, Emitter, Input, Name};
use crate::error::Error;
use crate::route::Target;
use crate::toml_file::TomlFile;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct EmitterFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub name: Name,
    #[serde(default)]
    input: Input,
    version_command: Option<Arguments<String>>,
    /// The exit statuses of a refusal. Any other but 0 is a crash.
    #[serde(default = "usual_statuses")]
    refusal_statuses: Vec<i32>,
    /// Matches the message of a refusal that is a Skip.
    unsupported: Option<Pattern>,
    output: Spanned<BTreeMap<Language, Spanned<Output>>>,
}

fn usual_statuses() -> Vec<i32> {
    vec![1]
}

/// An `[output.TARGET]` table.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Output {
    command: Arguments<Template>,
    #[serde(default)]
    bindings: Bindings,
    language_version: Option<u16>,
    entry_point: Option<String>,
    #[serde(default)]
    keeps_specialization: bool,
    #[serde(default)]
    zero_bases: Vec<Base>,
    buffer_sizes: Option<u32>,
    #[serde(default)]
    edits: Vec<Edit>,
    #[serde(default)]
    skips: Vec<Skip>,
}

/// Does to the text what an application would do through its API.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    find: Pattern,
    replace: Template,
}

/// Text that the harness cannot run as it is meant.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Skip {
    find: Pattern,
    feature: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct Language(Target);

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let all = <dyn Emitter>::TARGETS;
        let unknown =
            || format!("an emitter cannot write `{name}`; the outputs are {}", all.map(Target::name).join(", "));
        all.into_iter().find(|target| target.name() == name).map(Self).ok_or_else(unknown)
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, regex::Error> {
        Regex::new(&text).map(Self)
    }
}

/// A program, and then its arguments.
#[derive(Debug, Deserialize)]
#[serde(try_from = "toml::Value", bound = "T: TryFrom<String, Error: std::fmt::Display>")]
struct Arguments<T>(Vec<T>);

impl<T: TryFrom<String, Error: std::fmt::Display>> TryFrom<toml::Value> for Arguments<T> {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let words: Option<Vec<String>> = value.try_into().ok();
        let words = words.filter(|words| words.first().is_some_and(|program| !program.is_empty())).ok_or(
            "no shell reads a command, so it is an array of strings: the program, and then one for each argument",
        )?;
        words
            .into_iter()
            .map(|word| T::try_from(word).map_err(|error| error.to_string()))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl EmitterFile {
    /// Reads the `text` of the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let toml = TomlFile { text, path };
        let file: Self = toml.parse("emitter files", 1)?;
        if file.output.get_ref().is_empty() {
            return Err(toml.invalid(file.output.span().start, "it needs a table such as [output.wgsl]".into()));
        }
        for (Language(target), output) in file.output.get_ref() {
            let fault = output.get_ref().fault(*target, file.input);
            fault
                .map_or(Ok(()), |fault| Err(toml.invalid(output.span().start, format!("output {target}: {fault}"))))?;
        }
        Ok(file)
    }

    pub fn targets(&self) -> Vec<Target> {
        self.output.get_ref().keys().map(|language| language.0).collect()
    }

    fn output(&self, target: Target) -> Option<&Output> {
        self.output.get_ref().get(&Language(target)).map(Spanned::get_ref)
    }

    fn convention(&self, target: Target) -> Option<Convention> {
        self.output(target).map(|output| Convention {
            input: self.input,
            bindings: output.bindings,
            version: output.language_version,
            entry_point: output.entry_point.clone(),
            keeps_specialization: output.keeps_specialization,
            zero_bases: output.zero_bases.clone(),
            buffer_sizes: output.buffer_sizes,
        })
    }
}

impl Output {
    fn uses(&self, placeholder: Placeholder) -> bool {
        self.command.0.iter().any(|argument| argument.uses(placeholder))
    }

    /// What is wrong with a table whose keys are each valid.
    fn fault(&self, target: Target, input: Input) -> Option<String> {
        let versions = target.versions();
        if let Some(version) = self.language_version.filter(|version| !versions.contains(version)) {
            return Some(format!("language-version {version} is not one of its versions, {versions:?}"));
        }
        let mut templates = self.command.0.iter().chain(self.edits.iter().map(|edit| &edit.replace));
        let faults = [
            (
                self.language_version.is_none() && templates.any(|template| template.uses(Placeholder::Version)),
                "{version} needs a language-version",
            ),
            (input != Input::Spirv && self.bindings != Bindings::Kept, "only SPIR-V input can be renumbered"),
            (
                self.keeps_specialization && !matches!(target, Target::Spirv | Target::VulkanGlsl),
                "keeps-specialization is for spirv and vulkan-glsl",
            ),
            (self.buffer_sizes.is_some() && target != Target::Msl, "buffer-sizes is for msl"),
            (
                target == Target::Spirv && !(self.edits.is_empty() && self.skips.is_empty()),
                "edits and skips are for text",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map(|fault| fault.1.to_owned())
    }
}
