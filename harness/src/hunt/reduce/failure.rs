//! What makes two failures the same one.

use std::path::Path;

use crate::outcome::Step;
use crate::run::{Outcome, Verdict};

/// How many words of a message are compared.
const WORDS: usize = 18;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Failure {
    pub verdict: Verdict,
    pub step: Option<Step>,
    gist: Gist,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Gist {
    /// The first words of its message that are neither places, numbers nor quotations.
    Words(Vec<String>),
    /// Text that the user wants in its message, or in the worker's last output.
    Holds(String),
}

impl Failure {
    /// That of `outcome`, which a case at `path` gave, if it is one.
    pub fn of(outcome: &Outcome, path: &Path, message: Option<&str>) -> Option<Self> {
        let gist = match message {
            Some(text) => outcome.explanation().contains(text).then(|| Gist::Holds(text.to_owned()))?,
            None if outcome.step == Some(Step::Compare) => Gist::Words(Vec::new()),
            None => Gist::Words(match &outcome.undefined {
                Some(behaviour) => vec![format!("{:?}", behaviour.kind)],
                None => words(outcome, path),
            }),
        };
        outcome.verdict.is_failure().then_some(Self { verdict: outcome.verdict, step: outcome.step, gist })
    }

    pub fn is_shown_by(&self, outcome: &Outcome, path: &Path) -> bool {
        let message = if let Gist::Holds(text) = &self.gist { Some(text.as_str()) } else { None };
        Self::of(outcome, path, message).as_ref() == Some(self)
    }

    pub fn is_wrong_result(&self) -> bool {
        (self.verdict, self.step) == (Verdict::Fail, Some(Step::Compare))
    }

    /// Whether any wrong result is as good as the first, so that the expectations can be new.
    pub fn takes_any_wrong_result(&self) -> bool {
        self.is_wrong_result() && matches!(self.gist, Gist::Words(_))
    }
}

/// A crash's cause keeps its numbers, and those of a panic change with the case.
fn words(outcome: &Outcome, path: &Path) -> Vec<String> {
    let cause = crate::report::cause(outcome).replace(&*path.to_string_lossy(), "");
    let is_kept = |word: &&str| {
        word.starts_with("VUID") || !word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
    };
    cause.split_whitespace().filter(is_kept).take(WORDS).map(str::to_owned).collect()
}
