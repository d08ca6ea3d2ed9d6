//! A run in a few numbers for each result: what the summary and the page are both made from.

use super::cause::cause;
use super::list::List;
use super::scorecard::Scorecard;
use crate::hunt::compare::{Change, Comparison, Difference};
use crate::run::{Blame, Header, Record, Status, Totals, Verdict};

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

/// One result. Its numbers are positions in the lists of the [`Overview`].
pub(super) struct Row {
    pub case: u32,
    pub column: u32,
    pub status: u32,
    pub kind: Kind,
    pub cause: u32,
    pub change: Option<Change>,
    /// What it was before, and what else differs, if it has changed.
    pub note: u32,
    /// Whose fault it is, and why.
    pub blame: Option<(Blame, u32)>,
    pub milliseconds: u64,
    pub is_reused: bool,
    /// The number of the file that has its details.
    pub details: Option<u32>,
}

pub(super) struct Overview<'a> {
    pub header: &'a Header,
    /// With an earlier run, once every result has come.
    pub comparison: Option<&'a Comparison<'a>>,
    pub rows: Vec<Row>,
    pub totals: Totals,
    pub scorecard: Scorecard,
    pub cases: List<String>,
    /// Each pair of a target and a driver.
    pub columns: List<(String, String)>,
    pub statuses: List<String>,
    /// The first is a pass's, which is empty.
    pub causes: List<String>,
    /// The first is empty.
    pub notes: List<String>,
    pub evidence: List<String>,
}

impl<'a> Overview<'a> {
    pub fn new(header: &'a Header) -> Self {
        let mut this = Self {
            header,
            comparison: None,
            rows: Vec::new(),
            totals: Totals::default(),
            scorecard: Scorecard::default(),
            cases: List::new(),
            columns: List::new(),
            statuses: List::new(),
            causes: List::new(),
            notes: List::new(),
            evidence: List::new(),
        };
        this.causes.position(String::new());
        this.notes.position(String::new());
        this
    }

    pub fn add(&mut self, record: &Record, change: Option<(&Comparison<'_>, &Difference)>, details: Option<u32>) {
        self.totals.add(record);
        self.scorecard.add(record);
        let cause = self.causes.position(cause(&record.outcome));
        let note = change.and_then(|(comparison, Difference { shift, .. })| {
            Some(format!("Before: {}. {}", comparison.summaries(*shift)[0]?, shift.factors?.sentence()))
        });
        self.rows.push(Row {
            case: self.cases.position(record.case.to_string()),
            column: self.columns.position((record.target.clone(), record.driver.to_string())),
            status: self.statuses.position(record.status.to_string()),
            kind: Kind::of(record.status, self.header),
            cause,
            change: change.map(|(_, difference)| difference.shift.change),
            note: note.map_or(0, |note| self.notes.position(note)),
            blame: record.outcome.blame.map(|blame| (blame, self.evidence.position(record.outcome.evidence.clone()))),
            milliseconds: record.outcome.duration.as_millis() as u64,
            is_reused: record.outcome.reused,
            details,
        });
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
