//! The ways in which a result can differ from an earlier one.

use clap::ValueEnum;

use crate::run::{Header, Record, Status, Verdict};

/// The most urgent first. It goes by what happened and not by statuses, so an edited baseline is no change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum)]
pub enum Change {
    Broken,
    NewFailure,
    Worse,
    Skipped,
    Different,
    Hidden,
    Listed,
    Flaky,
    Drifted,
    Fixed,
    Unskipped,
    New,
    Gone,
}

impl Change {
    /// Those that make the new run worse than the old one.
    pub const REGRESSIONS: [Self; 4] = [Self::Broken, Self::NewFailure, Self::Worse, Self::Skipped];

    pub fn title(self) -> &'static str {
        match self {
            Self::Broken => "Began to fail",
            Self::NewFailure => "Fails, and did not run before",
            Self::Worse => "Crashes or hangs, and only failed before",
            Self::Skipped => "Is now skipped, and passed before",
            Self::Different => "Fails in another way",
            Self::Hidden => "Is now skipped, and failed before",
            Self::Listed => "Is now in a skips file",
            Self::Flaky => "Is flaky in one of the runs",
            Self::Drifted => "Passes with other outputs",
            Self::Fixed => "Passes, and failed before",
            Self::Unskipped => "Passes, and was skipped before",
            Self::New => "Is new",
            Self::Gone => "Is gone",
        }
    }

    /// Its name for options and scripts.
    pub fn key(self) -> String {
        self.to_possible_value().map_or_else(String::new, |value| value.get_name().into())
    }

    pub(super) fn between(old: Option<Standing>, new: Standing, have_outputs_changed: bool) -> Option<Self> {
        use Verdict::{Crash, Fail, Pass, Skip, Timeout};
        let is_sure = |standing: Standing| standing.doubt == Doubt::None;
        let fails = (new.verdict.is_failure() && is_sure(new)) || new.doubt == Doubt::Forbidden;
        let Some(old) = old else { return Some(if fails { Self::NewFailure } else { Self::New }) };
        let has_passed = old.verdict == Pass || old.has_varied();
        Some(match (old.verdict, new.verdict) {
            (Skip, Skip) => return None,
            (_, Skip) if new.is_listed => Self::Listed,
            (_, Skip) if has_passed => Self::Skipped,
            (_, Skip) => Self::Hidden,
            _ if !is_sure(old) && !is_sure(new) => return None,
            (Skip, _) if fails => Self::NewFailure,
            _ if fails && has_passed => Self::Broken,
            _ if old.has_varied() || new.has_varied() => Self::Flaky,
            (before, now) if !is_sure(old) || !is_sure(new) => return (before != now).then_some(Self::Flaky),
            (Pass, _) => return have_outputs_changed.then_some(Self::Drifted),
            (Skip, _) => Self::Unskipped,
            (_, Pass) => Self::Fixed,
            (Fail, Crash | Timeout) => Self::Worse,
            // The limit and the clock decide what a time-out says, and in which step it comes.
            (Timeout, Timeout) => return None,
            _ => return (old.summary != new.summary || have_outputs_changed).then_some(Self::Different),
        })
    }
}

/// What is compared of a result.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub verdict: Verdict,
    doubt: Doubt,
    is_listed: bool,
    /// The number of the words that describe it.
    pub summary: u32,
}

/// Why a verdict might be another next time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Doubt {
    None,
    /// A flakes file says so.
    Known,
    /// It both passed and failed.
    Seen,
    /// It did so in a run that had `--fail-on-flake`.
    Forbidden,
}

impl Standing {
    pub fn of(record: &Record, header: &Header, summary: u32) -> Self {
        let doubt = match record.status {
            Status::Flake if has_varied(record) && header.fail_on_flake => Doubt::Forbidden,
            _ if has_varied(record) => Doubt::Seen,
            Status::KnownFlake => Doubt::Known,
            _ => Doubt::None,
        };
        Self { verdict: record.outcome.verdict, doubt, is_listed: record.is_listed(), summary }
    }

    fn has_varied(self) -> bool {
        matches!(self.doubt, Doubt::Seen | Doubt::Forbidden)
    }
}

/// Whether it passed in some of its attempts only.
pub(super) fn has_varied(record: &Record) -> bool {
    record.attempts.len() > 1 && record.attempts.contains_key(&Verdict::Pass)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_standings_has_its_change() {
        let plain = |verdict| Standing { verdict, doubt: Doubt::None, is_listed: false, summary: verdict as u32 };
        let doubtful = |doubt| Standing { doubt, ..plain(Verdict::Fail) };
        let [pass, fail, crash, skip] = [Verdict::Pass, Verdict::Fail, Verdict::Crash, Verdict::Skip].map(plain);
        let (known, seen) = (doubtful(Doubt::Known), doubtful(Doubt::Seen));
        let news =
            [pass, fail, crash, skip, Standing { is_listed: true, ..skip }, known, seen, doubtful(Doubt::Forbidden)];
        let table = [
            (None, "new new-failure new-failure new new new new new-failure"),
            (Some(pass), "- broken broken skipped listed flaky flaky broken"),
            (Some(fail), "fixed - worse hidden listed - flaky flaky"),
            (Some(crash), "fixed different - hidden listed flaky flaky flaky"),
            (Some(skip), "unskipped new-failure new-failure - - flaky flaky new-failure"),
            (Some(known), "flaky - flaky hidden listed - - -"),
            (Some(seen), "flaky broken broken skipped listed - - -"),
        ];
        for (old, row) in table {
            assert_eq!(news.map(|new| Change::between(old, new, false).map_or("-".into(), Change::key)).join(" "), row);
        }
        assert_eq!(Change::between(Some(pass), pass, true), Some(Change::Drifted));
        assert_eq!(Change::between(Some(fail), fail, true), Some(Change::Different));
    }
}
