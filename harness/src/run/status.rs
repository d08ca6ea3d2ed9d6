//! deqp-runner's statuses, and how a baseline turns what happened into what is reported.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What happened to a case, before any baseline is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    /// It ran and every check held.
    Pass,
    /// A check did not hold, or a step gave an error.
    Fail,
    /// It cannot run on this target or device.
    Skip,
    /// The worker died or the device was lost.
    Crash,
    /// It ran out of time.
    Timeout,
}

/// What `results.csv` says of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The baseline does not change the verdict.
    Plain(Verdict),
    /// It failed as the baseline says it does.
    ExpectedFail,
    /// It did better than the baseline says.
    UnexpectedImprovement(Verdict),
}

/// What a baseline line says of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// A status that excuses no failure, such as `Pass` or `Flake`.
    Success,
    /// `Fail`.
    Fail,
    /// `Crash`.
    Crash,
    /// `Timeout`.
    Timeout,
    /// `Missing`.
    Missing,
    /// `ExpectedFail`, from the `results.csv` of a run that had a baseline: a failure or a crash.
    FailOrCrash,
}

impl Expectation {
    /// Reads any status that deqp-runner writes.
    pub(super) fn parse(status: &str) -> Option<Self> {
        let improved = status.strip_prefix("UnexpectedImprovement(").and_then(|rest| rest.strip_suffix(')'));
        Some(match (status, improved) {
            ("Fail", _) => Self::Fail,
            ("Crash", _) => Self::Crash,
            ("Timeout", _) => Self::Timeout,
            ("Missing", _) => Self::Missing,
            ("ExpectedFail", _) => Self::FailOrCrash,
            ("Pass" | "Skip" | "Warn" | "Flake" | "KnownFlake", _)
            | (_, Some("Pass" | "Fail" | "Skip" | "Warn" | "Crash" | "Timeout")) => Self::Success,
            _ => return None,
        })
    }
}

impl Status {
    /// The status of `verdict` where the baseline says `expectation`.
    pub fn new(verdict: Verdict, expectation: Expectation) -> Self {
        use Expectation::{Crash, Fail, FailOrCrash, Missing, Timeout};
        match (verdict, expectation) {
            (Verdict::Fail, Fail | FailOrCrash)
            | (Verdict::Crash, Crash | FailOrCrash)
            | (Verdict::Timeout, Timeout) => Self::ExpectedFail,
            (Verdict::Fail, Crash | Timeout) | (Verdict::Pass | Verdict::Skip, Fail | Crash | Timeout | Missing) => {
                Self::UnexpectedImprovement(verdict)
            }
            _ => Self::Plain(verdict),
        }
    }

    /// Whether the case did worse than expected.
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Plain(Verdict::Fail | Verdict::Crash | Verdict::Timeout))
    }

    /// Whether the case did worse or better than expected.
    pub fn is_surprise(self) -> bool {
        self.is_regression() || matches!(self, Self::UnexpectedImprovement(_))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(verdict) => verdict.fmt(formatter),
            Self::ExpectedFail => formatter.write_str("ExpectedFail"),
            Self::UnexpectedImprovement(verdict) => write!(formatter, "UnexpectedImprovement({verdict})"),
        }
    }
}

impl Serialize for Status {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn baselines_follow_deqp_runner() {
        // `=` is the plain verdict, `x` an expected failure and `+` an improvement.
        let baselines = ["Pass", "Skip", "Fail", "Crash", "Timeout", "Missing", "ExpectedFail"];
        let table = [
            (Verdict::Pass, "==++++="),
            (Verdict::Skip, "==++++="),
            (Verdict::Fail, "==x++=x"),
            (Verdict::Crash, "===x==x"),
            (Verdict::Timeout, "====x=="),
        ];
        for (verdict, row) in table {
            for (baseline, mark) in baselines.into_iter().zip(row.chars()) {
                let wanted = match mark {
                    '=' => Status::Plain(verdict),
                    'x' => Status::ExpectedFail,
                    _ => Status::UnexpectedImprovement(verdict),
                };
                assert_eq!(Status::new(verdict, Expectation::parse(baseline).unwrap()), wanted, "{baseline}");
            }
        }
    }
}
