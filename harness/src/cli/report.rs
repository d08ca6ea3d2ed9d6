//! `shaderproof report`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::error::Error;
use crate::hunt::compare::Comparison;
use crate::report::terminal::say;
use crate::report::{self, PAGE};
use crate::run::{OutputFolder, StoredRun};

#[derive(Args)]
pub(super) struct Options {
    /// The output folder of a run, even one that was killed
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// Also show what has changed since the run in this folder
    #[arg(long, value_name = "OLD_DIR")]
    since: Option<PathBuf>,
    /// Also print the scorecard of each translated target
    #[arg(long)]
    scorecard: bool,
}

pub(super) fn report(Options { results, since, scorecard }: &Options) -> Result<ExitCode, Error> {
    let (run, since) = (StoredRun::open(results)?, since.as_deref().map(StoredRun::open).transpose()?);
    let mut comparison = since.as_ref().map(|old| Comparison::new(old, &run, &[])).transpose()?;
    let scores = report::write(&mut OutputFolder::open(results, &report::FILES)?, &run, comparison.as_mut())?;
    if *scorecard {
        scores.print();
    }
    say(&format!("The report is {}.", results.join(PAGE).display()));
    Ok(ExitCode::SUCCESS)
}
