//! deqp-runner's statuses, and how a baseline turns what happened into what is reported.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};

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

impl Verdict {
    const ALL: [Self; 5] = [Self::Pass, Self::Fail, Self::Skip, Self::Crash, Self::Timeout];

    /// Whether the case went wrong.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }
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
    /// One attempt was a surprise, and another went as expected.
    Flake,
    /// It was a surprise, and a flakes file lists it.
    KnownFlake,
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

impl From<Verdict> for Expectation {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass | Verdict::Skip => Self::Success,
            Verdict::Fail => Self::Fail,
            Verdict::Crash => Self::Crash,
            Verdict::Timeout => Self::Timeout,
        }
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Success => Verdict::Pass.fmt(formatter),
            Self::FailOrCrash => Status::ExpectedFail.fmt(formatter),
            _ => fmt::Debug::fmt(self, formatter),
        }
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
        matches!(self, Self::Plain(verdict) if verdict.is_failure())
    }

    /// Whether the case is a new flake or a known one.
    pub fn is_flake(self) -> bool {
        matches!(self, Self::Flake | Self::KnownFlake)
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
            _ => fmt::Debug::fmt(self, formatter),
        }
    }
}

impl FromStr for Status {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = Verdict::ALL.map(Self::Plain).into_iter().chain([Self::ExpectedFail, Self::Flake, Self::KnownFlake]);
        let mut all = all.chain(Verdict::ALL.map(Self::UnexpectedImprovement));
        all.find(|status| status.to_string() == text).ok_or_else(|| format!("unknown status {text:?}"))
    }
}

impl<'de> Deserialize<'de> for Status {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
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
