//! What makes two failures the same one.

use std::path::Path;

use crate::outcome::Step;
use crate::run::{Outcome, Verdict};

/// How many words of a message are compared.
const WORDS: usize = 18;

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub verdict: Verdict,
    pub step: Option<Step>,
    gist: Gist,
    /// What a worker that crashed said last, such as a panic's or an assertion's message.
    last_words: Vec<String>,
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
                None => words(&crate::report::cause(outcome).replace(&*path.to_string_lossy(), "")),
            }),
        };
        let is_crash = outcome.verdict == Verdict::Crash && message.is_none();
        let last_words = last_line(&outcome.log).filter(|_| is_crash).map(words).unwrap_or_default();
        outcome.verdict.is_failure().then_some(Self { verdict: outcome.verdict, step: outcome.step, gist, last_words })
    }

    pub fn is_shown_by(&self, outcome: &Outcome, path: &Path) -> bool {
        let message = if let Gist::Holds(text) = &self.gist { Some(text.as_str()) } else { None };
        let is_alike = |own: Self| (own.verdict, own.step, &own.gist) == (self.verdict, self.step, &self.gist);
        // A worker's output also holds that of its earlier cases.
        let says_it = self.last_words.is_empty() || outcome.log.lines().any(|line| words(line) == self.last_words);
        says_it && Self::of(outcome, path, message).is_some_and(is_alike)
    }

    pub fn is_wrong_result(&self) -> bool {
        (self.verdict, self.step) == (Verdict::Fail, Some(Step::Compare))
    }

    /// Whether any wrong result is as good as the first, so that the expectations can be new.
    pub fn takes_any_wrong_result(&self) -> bool {
        self.is_wrong_result() && matches!(self.gist, Gist::Words(_))
    }
}

/// The message of a panic, which a note or a backtrace follows, or else the last line.
fn last_line(log: &str) -> Option<&str> {
    let mut panic = log.lines().skip_while(|line| !line.contains(" panicked at "));
    panic.nth(1).or_else(|| log.lines().next_back())
}

/// Those without digits, which change with the case. A signal has a name too.
fn words(text: &str) -> Vec<String> {
    let is_kept = |word: &&str| {
        word.starts_with("VUID") || !word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
    };
    text.split_whitespace().filter(is_kept).take(WORDS).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_keeps_its_last_words() {
        let crash = |log: &str| Outcome { log: log.to_owned(), ..Outcome::new(Verdict::Crash) };
        let is_same = |first, second| {
            Failure::of(&crash(first), Path::new("a.amber"), None)
                .unwrap()
                .is_shown_by(&crash(second), Path::new("b.amber"))
        };
        assert!(is_same("hello\nno intrinsic ssa_25 swap", "no intrinsic ssa_3 swap") && is_same("", "anything"));
        assert!(!is_same("no intrinsic ssa_25 swap", "") && !is_same("no intrinsic swap", "no intrinsic add"));
        assert!(!is_same(
            "thread panicked at a.rs:\nbad offset\nnote: more",
            "thread panicked at a.rs:\nbad type\nnote: more"
        ));
    }
}
