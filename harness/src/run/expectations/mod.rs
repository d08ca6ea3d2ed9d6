//! What is known to fail, to flake or not to be worth running, in deqp-runner's formats.

mod baseline;
mod conditions;
mod patterns;
mod update;

use std::path::PathBuf;

pub use self::baseline::Baseline;
pub use self::conditions::{ConditionKind, Version};
pub use self::patterns::Patterns;
pub use self::update::{Changes, update_baseline};
use super::results::Outcome;
use super::status::Status;
use crate::digest::Digest;
use crate::error::Error;

/// A result, as the lines of these files see it.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// `CASE@TARGET/DRIVER`.
    pub name: &'a str,
    /// The version of its driver, if that reports a number.
    pub version: Option<&'a Version>,
}

/// The baseline, flakes and skips files of a run.
#[derive(Debug)]
pub struct Expectations {
    baseline: Baseline,
    flakes: Patterns,
    skips: Patterns,
}

impl Expectations {
    /// Reads the three kinds of file.
    pub fn read(baselines: &[PathBuf], flakes: &[PathBuf], skips: &[PathBuf]) -> Result<Self, Error> {
        Ok(Self {
            baseline: Baseline::read(baselines)?,
            flakes: Patterns::flakes(flakes)?,
            skips: Patterns::skips(skips)?,
        })
    }

    /// The skips file that says not to run `subject`, if one does.
    pub fn skipped_by(&self, subject: Subject<'_>) -> Option<&str> {
        self.skips.find(subject, None)
    }

    /// What to report for one attempt.
    pub fn status(&self, subject: Subject<'_>, outcome: &Outcome) -> Status {
        let status = self.baseline.status(subject, outcome);
        let is_known = status.is_surprise() && self.flakes.find(subject, Some(outcome)).is_some();
        if is_known { Status::KnownFlake } else { status }
    }

    /// Stands for the lines of all the files, whatever their comments and order.
    pub fn digest(&self) -> Digest {
        self.baseline.digest().and_digest(self.flakes.digest()).and_digest(self.skips.digest())
    }
}
