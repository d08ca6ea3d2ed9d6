//! A run in a few numbers for each result: what the summary and the page are both made from.

use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;

use super::cause::cause;
use crate::error::Error;
use crate::run::{Header, Record, Status, StoredDriver, StoredRun, Totals, Verdict};

/// How a result counts, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Regression,
    Improvement,
    Flake,
    Expected,
    Pass,
    Skip,
}

impl Kind {
    /// Each with what a count of it is called.
    pub const ALL: [(Self, &str); 6] = [
        (Self::Regression, "Failed"),
        (Self::Improvement, "Improved"),
        (Self::Flake, "Flaky"),
        (Self::Expected, "Expected to fail"),
        (Self::Pass, "Passed"),
        (Self::Skip, "Skipped"),
    ];

    pub fn of(status: Status, header: &Header) -> Self {
        match status {
            Status::Plain(Verdict::Pass) => Self::Pass,
            Status::Plain(Verdict::Skip) => Self::Skip,
            Status::Plain(_) => Self::Regression,
            Status::Flake if header.fail_on_flake => Self::Regression,
            Status::Flake | Status::KnownFlake => Self::Flake,
            Status::ExpectedFail => Self::Expected,
            Status::UnexpectedImprovement(_) => Self::Improvement,
        }
    }
}

/// How a result differs from the earlier run's. It goes by verdicts, so a change of the baseline is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Broken,
    Different,
    Skipped,
    Fixed,
    Unskipped,
    New,
}

impl Change {
    pub const ALL: [(Self, &str); 6] = [
        (Self::Broken, "Began to fail"),
        (Self::Different, "Fails in another way"),
        (Self::Skipped, "Is now skipped"),
        (Self::Fixed, "Passes, and failed before"),
        (Self::Unskipped, "Passes, and was skipped before"),
        (Self::New, "Is new"),
    ];

    fn between(old: Option<Earlier>, verdict: Verdict, cause: u32) -> Option<Self> {
        let Some(old) = old else { return Some(Self::New) };
        match (old.verdict, verdict) {
            (Verdict::Pass, Verdict::Pass) | (Verdict::Skip, Verdict::Skip) => None,
            (_, Verdict::Skip) => Some(Self::Skipped),
            (Verdict::Skip, Verdict::Pass) => Some(Self::Unskipped),
            (_, Verdict::Pass) => Some(Self::Fixed),
            (Verdict::Pass | Verdict::Skip, _) => Some(Self::Broken),
            _ => (old.cause != cause).then_some(Self::Different),
        }
    }
}

/// Distinct values, each known by its position.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct List<T> {
    pub items: Vec<T>,
    #[serde(skip)]
    positions: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> List<T> {
    fn new() -> Self {
        Self { items: Vec::new(), positions: HashMap::new() }
    }

    fn position(&mut self, item: T) -> u32 {
        *self.positions.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}

#[derive(Clone, Copy)]
struct Earlier {
    verdict: Verdict,
    cause: u32,
}

/// One result. Its numbers are positions in the lists of the [`Overview`].
pub(super) struct Row {
    pub case: u32,
    pub column: u32,
    pub status: u32,
    pub kind: Kind,
    pub cause: u32,
    pub change: Option<Change>,
    /// The earlier run's cause, if it has changed.
    pub former_cause: u32,
    pub milliseconds: u64,
    pub is_reused: bool,
    /// The number of the file that has its details.
    pub details: Option<u32>,
}

pub(super) struct Overview<'a> {
    pub header: &'a Header,
    pub since: Option<&'a Header>,
    pub rows: Vec<Row>,
    pub totals: Totals,
    pub cases: List<String>,
    /// Each pair of a target and a driver.
    pub columns: List<(String, String)>,
    pub statuses: List<String>,
    /// The first is a pass's, which is empty.
    pub causes: List<String>,
    /// The results that only the earlier run has, sorted.
    pub gone: Vec<String>,
    /// The earlier results that have not been met yet.
    earlier: HashMap<String, Earlier>,
}

impl<'a> Overview<'a> {
    pub fn new(run: &'a StoredRun, since: Option<&'a StoredRun>) -> Result<Self, Error> {
        let mut this = Self {
            header: &run.header,
            since: since.map(|old| &old.header),
            rows: Vec::new(),
            totals: Totals::default(),
            cases: List::new(),
            columns: List::new(),
            statuses: List::new(),
            causes: List::new(),
            gone: Vec::new(),
            earlier: HashMap::new(),
        };
        this.causes.position(String::new());
        if let Some(old) = since {
            old.for_each(|record| {
                let cause = this.causes.position(cause(&record.outcome));
                this.earlier.insert(this.key(&record), Earlier { verdict: record.outcome.verdict, cause });
                Ok(())
            })?;
        }
        Ok(this)
    }

    /// What pairs the results of two runs. The driver counts only where a run has several.
    fn key(&self, record: &Record) -> String {
        let has_several = [Some(self.header), self.since].iter().flatten().any(|header| header.drivers.len() > 1);
        if has_several { record.name.clone() } else { format!("{}@{}", record.case, record.target) }
    }

    pub fn add(&mut self, record: &Record, details: Option<u32>) {
        self.totals.add(record);
        let cause = self.causes.position(cause(&record.outcome));
        let old = self.since.map(|_| self.earlier.remove(&self.key(record)));
        let change = old.and_then(|old| Change::between(old, record.outcome.verdict, cause));
        self.rows.push(Row {
            case: self.cases.position(record.case.to_string()),
            column: self.columns.position((record.target.clone(), record.driver.to_string())),
            status: self.statuses.position(record.status.to_string()),
            kind: Kind::of(record.status, self.header),
            cause,
            change,
            former_cause: old.flatten().filter(|_| change.is_some()).map_or(0, |old| old.cause),
            milliseconds: record.outcome.duration.as_millis() as u64,
            is_reused: record.outcome.reused,
            details,
        });
    }

    pub fn finish(&mut self) {
        self.gone = std::mem::take(&mut self.earlier).into_keys().collect();
        self.gone.sort_unstable();
    }

    pub fn name(&self, row: &Row) -> String {
        let (target, driver) = &self.columns.items[row.column as usize];
        format!("{}@{target}/{driver}", self.cases.items[row.case as usize])
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.rows.iter().filter(|row| row.kind == kind).count()
    }

    /// Why the run proves nothing, whatever its results say.
    pub fn error(&self) -> Option<&str> {
        let is_empty_shard = self.rows.is_empty() && self.header.shard().count > 1;
        let is_void = !self.totals.has_a_judgement() && !is_empty_shard;
        self.header.error.as_deref().or(is_void.then_some("nothing was judged"))
    }

    /// The run's outcome in a few words, and the kind of result whose colour it has.
    pub fn headline(&self) -> (String, Kind) {
        let all = self.rows.len();
        match (self.error(), self.count(Kind::Regression), self.count(Kind::Improvement)) {
            (Some(_), ..) => ("The run is incomplete".to_owned(), Kind::Regression),
            (None, 0, 0) => ("All as expected".to_owned(), Kind::Pass),
            (None, 0, improved) => (format!("{improved} of {all} did better than expected"), Kind::Improvement),
            (None, failed, _) => (format!("{failed} of {all} failed"), Kind::Regression),
        }
    }
}

/// The version that a driver of `header` had in an earlier run, if that was another.
pub(super) fn former_version<'h>(driver: &StoredDriver, header: &Header, since: &'h Header) -> Option<&'h str> {
    let are_alone = header.drivers.len() == 1 && since.drivers.len() == 1;
    let former = since.drivers.iter().find(|old| are_alone || old.label == driver.label)?;
    Some(former.device.driver_version.as_str()).filter(|&version| version != driver.device.driver_version)
}
