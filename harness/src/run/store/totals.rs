//! What is counted of a run's results, which are themselves kept only on the disk.

use std::collections::BTreeMap;

use crate::run::results::{Blame, Record};
use crate::run::status::{Status, Verdict};

/// Counts of results.
#[derive(Debug, Default)]
pub struct Totals {
    /// How many have each status.
    pub statuses: BTreeMap<Status, usize>,
    /// How many were skipped for each reason.
    pub skips: BTreeMap<String, usize>,
    /// How many failures are blamed on each party.
    pub blamed: BTreeMap<Blame, usize>,
    /// How many passed without a probe or a reference.
    pub unchecked: usize,
    /// How many were taken from an earlier run.
    pub reused: usize,
}

impl Totals {
    /// Counts one more.
    pub fn add(&mut self, Record { status, outcome, .. }: &Record) {
        *self.statuses.entry(*status).or_default() += 1;
        if outcome.verdict == Verdict::Skip {
            *self.skips.entry(outcome.reason.clone()).or_default() += 1;
        }
        outcome.blame.iter().for_each(|blame| *self.blamed.entry(*blame).or_default() += 1);
        self.unchecked += usize::from(outcome.verdict == Verdict::Pass && outcome.checks == 0);
        self.reused += usize::from(outcome.reused);
    }

    /// How many have a status that is `wanted`.
    pub fn count(&self, wanted: impl Fn(Status) -> bool) -> usize {
        self.statuses.iter().filter(|(status, _)| wanted(**status)).map(|(_, count)| count).sum()
    }

    /// How many there are.
    pub fn all(&self) -> usize {
        self.count(|_| true)
    }

    /// Whether any was not skipped.
    pub fn has_a_judgement(&self) -> bool {
        self.all() > self.skips.values().sum()
    }
}
