//! As much of an outcome as blame needs.

use std::fmt;

use crate::outcome::Step;
use crate::run::{Outcome, Symptom, Verdict};

/// The most characters of a reason that a sentence quotes.
const QUOTED: usize = 160;

/// How the driver of a control stands to the one that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kinship {
    /// It shares no compiler with it.
    Independent,
    /// It is of the same family, so that only a pass proves something.
    Related,
    /// It is the same device.
    Same,
}

/// How one run of a case ended.
#[derive(Clone, Debug)]
pub(super) struct Finding {
    /// `TARGET/DRIVER`, with what else sets the run apart.
    pub name: String,
    pub kinship: Kinship,
    pub verdict: Verdict,
    pub step: Option<Step>,
    pub symptom: Option<Symptom>,
    /// How many checks it got through, the one that failed included.
    pub checks: usize,
    /// The start of its reason.
    pub reason: String,
}

impl Finding {
    pub fn new(name: String, kinship: Kinship, outcome: &Outcome) -> Self {
        let &Outcome { verdict, step, symptom, checks, .. } = outcome;
        let line = outcome.reason.lines().next().unwrap_or_default();
        let mut reason: String = line.chars().take(QUOTED).collect();
        reason.extend((reason.len() < line.len()).then_some('…'));
        Self { name, kinship, verdict, step, symptom, checks, reason }
    }

    pub fn has_run(&self) -> bool {
        self.verdict != Verdict::Skip
    }

    pub fn passes(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    pub fn shows(&self, symptom: Symptom) -> bool {
        self.symptom == Some(symptom)
    }

    /// Whether it ended with a compiler's verdict on the shaders.
    pub fn stops_at_shaders(&self) -> bool {
        self.verdict == Verdict::Fail && self.step <= Some(Step::OutsideCompile)
    }

    /// Whether both fail in one step, and at one check.
    pub fn fails_like(&self, other: &Self) -> bool {
        self.verdict.is_failure() && (self.verdict, self.step, self.checks) == (other.verdict, other.step, other.checks)
    }

    /// Whether it fails like `other` with no compiler in common.
    pub fn confirms(&self, other: &Self) -> bool {
        self.kinship == Kinship::Independent && self.fails_like(other)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
