//! The attempts at one case on one build, and what they show.

use std::fmt;

use clap::ValueEnum;

use crate::digest::Digest;
use crate::outcome::Step;
use crate::report::cause;
use crate::run::{Outcome, Verdict};

/// One time-out may be the machine's doing, and each costs the whole limit.
const TIMEOUTS: usize = 2;

const BROKEN: &str = "the build fails even the health check";

/// A change to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Sought {
    /// A case that passed fails, crashes or hangs
    Failure,
    /// A case that failed passes
    Fix,
    /// A case that ran is skipped
    Skip,
    /// A case passes with other outputs
    Drift,
}

/// A side of the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Old,
    New,
}

/// What a build does with a case, as far as two builds are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State<'a> {
    /// With its outputs, if a drift is sought.
    Pass(Option<Digest>),
    /// With its cause. A crash and a time-out have none, as one fault often gives either.
    Fail(&'a str),
    Skip,
    /// A case crashed or hung, and then even the health check failed.
    Broken,
}

impl Sought {
    /// Nothing if the state does not tell. `is_old` knows the outputs from before a drift.
    pub fn side(self, state: State<'_>, is_old: impl Fn(Digest) -> bool) -> Option<Side> {
        let is_new = match (self, state) {
            (Self::Skip, _) => state == State::Skip,
            (_, State::Skip) | (Self::Drift, State::Fail(_) | State::Broken) => return None,
            (Self::Drift, State::Pass(outputs)) => !is_old(outputs?),
            (_, State::Pass(_)) => self == Self::Fix,
            (_, State::Fail(_) | State::Broken) => self == Self::Failure,
        };
        Some(if is_new { Side::New } else { Side::Old })
    }
}

/// The hash of all that a case wrote.
pub fn outputs_of(outcome: &Outcome) -> Digest {
    outcome.outputs.iter().map(|(name, contents)| contents.and(name)).sum()
}

/// The most telling failure of a trial.
#[derive(Clone, Debug)]
struct Failure {
    verdict: Verdict,
    cause: String,
    explanation: String,
}

#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub(super) passes: usize,
    pub(super) failures: usize,
    timeouts: usize,
    failure: Option<Failure>,
    skip: Option<String>,
    outputs: Option<Digest>,
    have_outputs_varied: bool,
    /// Why the build says nothing of the case, unless it failed as well.
    obstacle: Option<String>,
    /// Why the case cannot be read, on this build or any other.
    pub unreadable: Option<String>,
    /// Whether no further attempt is to be made.
    is_closed: bool,
    is_broken: bool,
}

impl Trial {
    /// With a `message`, a failure that lacks it is not the one that is looked for.
    pub(super) fn add(&mut self, outcome: &Outcome, message: Option<&str>) {
        let (verdict, explanation) = (outcome.verdict, outcome.explanation());
        match verdict {
            Verdict::Pass => {
                let outputs = outputs_of(outcome);
                self.have_outputs_varied |= *self.outputs.get_or_insert(outputs) != outputs;
                self.passes += 1;
            }
            Verdict::Skip => (self.skip, self.is_closed) = (Some(cause(outcome)), true),
            Verdict::Fail if outcome.step == Some(Step::Parse) => {
                self.unreadable = Some(outcome.reason.clone());
                self.obstruct("it cannot be read");
            }
            _ if message.is_some_and(|text| !explanation.contains(text)) => {
                self.obstruct(&format!("it fails without the --message ({})", cause(outcome)));
            }
            _ => {
                self.failures += 1;
                self.timeouts += usize::from(verdict == Verdict::Timeout);
                self.is_closed |= self.timeouts >= TIMEOUTS;
                // A wrong result tells more than a crash.
                self.failure.take_if(|kept| kept.verdict != Verdict::Fail && verdict == Verdict::Fail);
                self.failure.get_or_insert_with(|| Failure { verdict, cause: cause(outcome), explanation });
            }
        }
    }

    pub(super) fn obstruct(&mut self, reason: &str) {
        (self.obstacle, self.is_closed) = (Some(reason.into()), true);
    }

    /// The build fails its health check. If that is not what is looked for, it only makes the build untestable.
    pub(super) fn give_up(&mut self, is_looked_for: bool) {
        self.obstruct(BROKEN);
        self.is_broken = is_looked_for;
    }

    /// Makes do with the failures so far, if there are any.
    pub(super) fn close_if_failed(&mut self) {
        self.is_closed |= self.failures > 0;
    }

    /// Whether it has had its `attempts` or, if it has never failed, its `passes`.
    pub(super) fn is_settled(&self, attempts: usize, passes: usize) -> bool {
        self.is_closed || self.passes + self.failures >= if self.failures > 0 { attempts } else { passes }
    }

    /// Nothing if the build is untestable. One failure outweighs any number of passes.
    pub fn state(&self, sought: Option<Sought>) -> Option<State<'_>> {
        match (&self.failure, sought == Some(Sought::Drift)) {
            _ if self.is_broken => Some(State::Broken),
            (Some(failure), _) => Some(State::Fail(if failure.verdict == Verdict::Fail { &failure.cause } else { "" })),
            _ if self.obstacle.is_some() => None,
            _ if self.skip.is_some() => Some(State::Skip),
            (None, true) => {
                self.outputs.filter(|_| !self.have_outputs_varied).map(|outputs| State::Pass(Some(outputs)))
            }
            (None, false) => self.outputs.map(|_| State::Pass(None)),
        }
    }

    /// Whether both always passed, each with outputs of its own.
    pub fn has_drifted_from(&self, other: &Self) -> bool {
        let states = [self, other].map(|trial| trial.state(Some(Sought::Drift)));
        matches!(states, [Some(State::Pass(ours)), Some(State::Pass(theirs))] if ours != theirs)
    }

    /// All that its failure said.
    pub fn explanation(&self) -> Option<&str> {
        self.failure.as_ref().map(|failure| failure.explanation.as_str())
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let attempts = self.passes + self.failures;
        match (&self.failure, &self.obstacle, &self.skip) {
            _ if self.is_broken => write!(f, "Broken: {BROKEN}"),
            (Some(Failure { cause, .. }), ..) if self.passes > 0 => {
                write!(f, "{cause} (flaky: {} of {attempts} attempts)", self.failures)
            }
            (Some(Failure { cause, .. }), ..) => f.write_str(cause),
            (_, Some(obstacle), _) => write!(f, "Untestable: {obstacle}"),
            (.., Some(reason)) => write!(f, "Skip: {reason}"),
            _ if self.have_outputs_varied => f.write_str("Pass (with outputs that vary)"),
            _ => f.write_str("Pass"),
        }
    }
}
