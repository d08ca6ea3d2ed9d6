//! One result, as `results.json` stores it.
//!
//! Later releases must read what this one writes: fields may be added, and none may change its meaning.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Not;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::driver::Label;
use super::status::{Status, Verdict};
use crate::compare::Distance;
use crate::digest::Digest;
use crate::engine::cpu::UndefinedBehaviour;
use crate::outcome::{SkipReason, Step};
use crate::suite::CaseName;

/// An outside compiler.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tool {
    /// Its name.
    pub name: String,
    /// Its version, or what to install.
    pub version: Result<String, String>,
}

/// Whose fault a failure is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    /// The case is invalid, has no defined result or expects the wrong one.
    Case,
    /// Our translator, with any pass that it was given.
    Translator,
    /// The outside emitter that took its place.
    Emitter,
    /// glslang, DXC, naga inside wgpu, or the C++ compiler.
    OutsideCompiler,
    /// The driver, with its own compiler and with wgpu's backend.
    Driver,
    /// The harness itself.
    Shaderproof,
    /// The controls cannot tell.
    Undecided,
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Case => "the case",
            Self::Translator => "the translator",
            Self::Emitter => "the emitter",
            Self::OutsideCompiler => "the outside compiler",
            Self::Driver => "the driver",
            Self::Shaderproof => "Shaderproof",
            Self::Undecided => "undecided",
        })
    }
}

/// What sets a failure apart from a wrong result or a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    /// The interpreter found undefined behaviour.
    Undefined,
    /// The API's validation reported an error.
    InvalidUsage,
    /// An outside compiler refuses a shader as its author wrote it.
    SourceRefused,
    /// An outside compiler reported an error of its own.
    CompilerFault,
    /// A shader is larger than our translator takes.
    PastLimit,
    /// Our own code panicked.
    Panic,
    /// Something else than the runner killed the worker.
    Killed,
}

/// What a saved file shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A shader of the case, as a compiler got it.
    Source,
    /// A shader that our translator wrote.
    Emitted,
    /// What the case left in a buffer or an image, in the format of a reference.
    Actual,
    /// What it should have left, likewise.
    Expected,
    /// A picture of the difference between the two.
    Difference,
    /// A buffer or an image that `--keep-outputs` saved. They come in the order of their names.
    Output,
}

/// A file that a worker sent.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// Its name, without a folder.
    pub name: String,
    /// What it shows.
    pub role: Role,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// What happened in one attempt at a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Outcome {
    /// How it ended.
    pub verdict: Verdict,
    /// How long the worker took.
    #[serde(rename = "seconds", with = "seconds")]
    pub duration: Duration,
    /// The step that ended it, unless it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
    /// Why it did not pass, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// Why it was skipped, for programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<SkipReason>,
    /// What `reference` found to be undefined, for programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undefined: Option<Box<UndefinedBehaviour>>,
    /// What kind of failure it is, for programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symptom: Option<Symptom>,
    /// Whose fault a failure is. Until its [controls](crate::hunt::blame) have run, only a panic has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    /// Why it is theirs, in a sentence.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub evidence: String,
    /// The verdict of each control run.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub controls: BTreeMap<String, Verdict>,
    /// The end of what a worker that was lost had printed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
    /// How many probes and references were judged.
    pub checks: usize,
    /// The hash of each buffer and image that the case wrote.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, Digest>,
    /// How far each output is from its reference, if it is within the tolerance and not the same.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub distances: BTreeMap<String, Distance>,
    /// The hash of each shader that our translator wrote.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub shaders: BTreeMap<String, Digest>,
    /// The hash of the case's file, the files that it names, its references and their tolerances.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_version: Option<Digest>,
    /// The hash of all that decided what the device did, if the case got that far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Digest>,
    /// Whether it was taken from an earlier run that had the same `inputs`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub reused: bool,
    /// Which of several identical GPUs ran it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu: Option<usize>,
    /// Shaders and the evidence of a mismatch, or captured references.
    #[serde(skip)]
    pub files: Vec<Attachment>,
}

impl Outcome {
    pub(crate) fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            duration: Duration::ZERO,
            step: None,
            reason: String::new(),
            skip: None,
            undefined: None,
            symptom: None,
            blame: None,
            evidence: String::new(),
            controls: BTreeMap::new(),
            log: String::new(),
            checks: 0,
            outputs: BTreeMap::new(),
            distances: BTreeMap::new(),
            shaders: BTreeMap::new(),
            case_version: None,
            inputs: None,
            reused: false,
            gpu: None,
            files: Vec::new(),
        }
    }

    /// The blame and its evidence.
    pub fn attribution(&self) -> Option<String> {
        self.blame.map(|blame| format!("Blame: {blame}. {}", self.evidence).trim_end().into())
    }

    /// The step, the reason and the worker's last words.
    pub fn explanation(&self) -> String {
        let step = self.step.map_or_else(String::new, |step| format!("{step}: "));
        let log = if self.log.is_empty() { "" } else { "\nThe worker's last output:\n" };
        format!("{step}{}{log}{}", self.reason, self.log)
    }
}

/// One line of `results.csv`, with all that is known about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// `CASE@TARGET/DRIVER`.
    pub name: String,
    /// The case.
    pub case: CaseName,
    /// The target, with any choice that is not the default.
    pub target: String,
    /// The outside emitter that took the place of our translator.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub emitter: Option<String>,
    /// Whether a stand-in took the place of the language's own compiler.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub emulation: bool,
    /// The name and the version of the outside compiler, for a target that has a choice of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compiler: Option<String>,
    /// The driver.
    pub driver: Label,
    /// The verdict in the light of the expectations.
    pub status: Status,
    /// What happened. Of several attempts, this is the one that was a surprise.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// How many attempts had each verdict, if there were several.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attempts: BTreeMap<Verdict, usize>,
    /// For a failure, the shell command that runs it alone, from the folder that the run started in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// For a failure, the machine that it ran on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The files saved for it, as paths from the output folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub artifacts: Vec<PathBuf>,
    /// What each of those files shows, in the same order. Early results have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<Role>,
}

impl Record {
    /// Whether a skips file kept it from running.
    pub fn is_listed(&self) -> bool {
        matches!(self.outcome.skip, Some(SkipReason::Listed(_)))
    }
}

/// A duration as a number of seconds, to the microsecond.
pub(super) mod seconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(duration.as_micros() as f64 / 1e6)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        f64::deserialize(deserializer).map(|seconds| Duration::from_micros((seconds * 1e6).round() as u64))
    }
}
