//! A run's output folder: writing results as they arrive, reading them back, and joining shards.

mod artifacts;
mod header;
mod merge;
mod output;
mod recorder;
mod stored;
mod totals;

pub use header::{Header, Recipe, Shard, StoredDriver};
pub use merge::merge;
pub use output::OutputFolder;
pub use recorder::{Finished, Recorder};
pub use stored::StoredRun;
pub use totals::Totals;

use crate::report::FILES;

const RESULTS_CSV: &str = "results.csv";
const FAILURES_CSV: &str = "failures.csv";
const RESULTS_JSON: &str = "results.json";
/// The header and then each record, one a line as they arrive. It is there until `results.json` is whole.
const JOURNAL: &str = "results.journal";

/// The names that a run needs for itself, and so checks before it starts.
const NEEDED: &[&str] = &[RESULTS_CSV, FAILURES_CSV, RESULTS_JSON, JOURNAL, FILES[0], FILES[1], FILES[2]];
