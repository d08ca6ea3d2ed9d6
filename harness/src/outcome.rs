//! Why a case stopped short of passing. These types are stored in `results.json`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::engine::cpu::UndefinedBehaviour;

/// The step of a case that ended it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Reading the case file.
    Parse,
    /// Our translator.
    Translate,
    /// An outside emitter, in its place.
    Emit,
    /// glslang, spirv-as or another compiler that is not ours.
    OutsideCompile,
    /// Creating resources and pipelines on the device.
    Pipeline,
    /// Drawing, dispatching and reading back.
    Execute,
    /// Judging what was read back.
    Compare,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Parse => "parse",
            Self::Translate => "translate",
            Self::Emit => "emit",
            Self::OutsideCompile => "outside compile",
            Self::Pipeline => "pipeline",
            Self::Execute => "execute",
            Self::Compare => "compare",
        })
    }
}

/// Why a case cannot run. Each reason names the feature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "kind", content = "feature", rename_all = "kebab-case")]
pub enum SkipReason {
    /// Another device could run the case.
    #[error("the device lacks {0}")]
    DeviceLacks(String),
    /// The target's language or API has no way to say it.
    #[error("the target cannot express {0}")]
    TargetCannotExpress(String),
    /// Shaderproof does not support it.
    #[error("not implemented: {0}")]
    NotImplemented(String),
    /// An outside emitter says, in these words, that it does not support the shader.
    #[error("the emitter refuses it: {0}")]
    EmitterLacks(String),
    /// An outside tool is older than this part of its language.
    #[error("the installed {0}")]
    ToolLacks(String),
    /// The skips file of this name says not to run it.
    #[error("listed in {0}")]
    Listed(String),
}

/// What kept a case from passing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The case cannot run here.
    #[error("{0}")]
    Skip(SkipReason),
    /// An error or a wrong result.
    #[error("{0}")]
    Fail(String),
    /// A shader is larger than our translator takes.
    #[error("{0}")]
    PastLimit(String),
    /// An outside compiler refuses a shader as its author wrote it.
    #[error("{0}")]
    SourceRefused(String),
    /// An outside compiler reported an error of its own.
    #[error("{0}")]
    CompilerFault(String),
    /// The API's validation reported an error.
    #[error("validation error: {0}")]
    Validation(String),
    /// The device is gone, and its worker must be replaced.
    #[error("device lost: {0}")]
    DeviceLost(String),
    /// A shader's results are not defined, so that no target need agree with any other.
    #[error("{0}")]
    Undefined(Box<UndefinedBehaviour>),
    /// The interpreter gave up on a shader that ran too long.
    #[error("{0}")]
    StepLimit(String),
    /// An outside emitter crashed.
    #[error("{0}")]
    EmitterCrash(String),
    /// An outside emitter did not finish.
    #[error("{0}")]
    EmitterHang(String),
}

/// Where and why a case stopped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{step}: {cause}")]
pub struct Stop {
    /// The step that ended the case.
    pub step: Step,
    /// What went wrong.
    pub cause: Cause,
}

impl Stop {
    /// A failure in `step`.
    pub fn fail(step: Step, message: impl fmt::Display) -> Self {
        Self { step, cause: Cause::Fail(message.to_string()) }
    }

    /// A skip decided in `step`.
    pub fn skip(step: Step, reason: SkipReason) -> Self {
        Self { step, cause: Cause::Skip(reason) }
    }
}
