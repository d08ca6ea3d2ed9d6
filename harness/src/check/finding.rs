//! What `check` says of one shader. These types are stored in `check.json`.

use std::fmt;

use serde::{Deserialize, Serialize};
use shaderproof_translator::Error;

use crate::engine::cpu::UndefinedBehaviour;
use crate::outcome::{Cause, Stop};

/// What is known of a shader's translations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShaderVerdict {
    /// Every target that ran it gave the values that the interpreter expects.
    Agrees,
    /// A target gave others.
    Mismatch,
    /// A target could not build it, crashed or hung.
    Fails,
    /// Whatever it writes is undefined, for all the inputs tried.
    Undefined,
    /// Whatever it writes moves too far with the rounding or the subgroups of a device.
    Unstable,
    /// Whatever it writes depends on the order of its invocations.
    OrderDependent,
    /// It writes nothing that can be seen.
    NoOutput,
    /// It ran past the interpreter's limit.
    Endless,
    /// No case can be made of it, or no target ran that.
    NotChecked,
    /// It is not a valid shader.
    Invalid,
}

impl fmt::Display for ShaderVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Agrees => "Agrees",
            Self::Mismatch => "Mismatch",
            Self::Fails => "Fails",
            Self::Undefined => "Undefined",
            Self::Unstable => "Unstable",
            Self::OrderDependent => "Order-dependent",
            Self::NoOutput => "No output",
            Self::Endless => "Endless",
            Self::NotChecked => "Not checked",
            Self::Invalid => "Invalid",
        })
    }
}

/// How much an agreement is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Evidence {
    /// The sets of inputs.
    pub rounds: usize,
    /// The values that the shader wrote and that are compared.
    pub compared: usize,
    /// The outputs that are undefined, unstable or order-dependent in some round, and are compared in none.
    pub left_out: usize,
    /// The instructions that ran.
    pub executed: usize,
    /// All its instructions.
    pub instructions: usize,
    /// Whether each output was the same whatever the inputs.
    pub constant: bool,
    /// Whether every round has just one workgroup, pixel or triangle.
    pub alone: bool,
}

/// A verdict with its grounds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The verdict.
    pub verdict: ShaderVerdict,
    /// Why, for people. Beside an agreement, it is why some values are left out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// What is undefined, for programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undefined: Option<UndefinedBehaviour>,
    /// What the case compares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// What the verdict does not cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A result, or the finding that stands in its place.
pub(super) type Studied<T> = Result<T, Box<Finding>>;

impl Finding {
    /// One with no more than a reason.
    pub fn new(verdict: ShaderVerdict, reason: impl fmt::Display) -> Self {
        Self { verdict, reason: reason.to_string(), undefined: None, evidence: None, note: None }
    }

    pub(super) fn undefined(behaviour: UndefinedBehaviour) -> Self {
        Self { undefined: Some(behaviour.clone()), ..Self::new(ShaderVerdict::Undefined, behaviour) }
    }
}

pub(super) fn not_checked(reason: impl fmt::Display) -> Box<Finding> {
    Box::new(Finding::new(ShaderVerdict::NotChecked, reason))
}

pub(super) fn invalid(reason: impl fmt::Display) -> Box<Finding> {
    Box::new(Finding::new(ShaderVerdict::Invalid, reason))
}

impl From<Error> for Box<Finding> {
    fn from(error: Error) -> Self {
        if matches!(error, Error::Invalid(_)) { invalid(error) } else { not_checked(error) }
    }
}

/// For a case that was made of a valid shader.
impl From<Stop> for Box<Finding> {
    fn from(stop: Stop) -> Self {
        match stop.cause {
            Cause::Undefined(behaviour) => Box::new(Finding::undefined(*behaviour)),
            Cause::StepLimit(reason) => Box::new(Finding::new(ShaderVerdict::Endless, reason)),
            Cause::Skip(reason) => not_checked(format_args!("the interpreter cannot run it: {reason}")),
            cause => not_checked(format_args!("the generated case does not run: {cause}")),
        }
    }
}
