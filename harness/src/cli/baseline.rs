//! `shaderproof baseline`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::error::Error;
use crate::report::terminal::say;
use crate::run::{ConditionKind, StoredRun, update_baseline};

#[derive(Args)]
pub(super) struct Options {
    /// The output folder of a run
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// The run's baselines. New failures go to the first, which is created if need be
    #[arg(required = true, value_name = "FILE")]
    baselines: Vec<PathBuf>,
    /// Limit each line that is written to what the run saw
    #[arg(long, value_name = "WHAT[,WHAT...]", value_delimiter = ',')]
    limit_to: Vec<ConditionKind>,
}

pub(super) fn baseline(options: &Options) -> Result<ExitCode, Error> {
    let run = StoredRun::open(&options.results)?;
    let changes = update_baseline(&run, &options.baselines, &options.limit_to)?;
    changes.removed.iter().for_each(|line| say(&format!("- {line}")));
    changes.added.iter().for_each(|line| say(&format!("+ {line}")));
    say(&format!("Lines removed: {}, added: {}.", changes.removed.len(), changes.added.len()));
    if !changes.flakes.is_empty() {
        say(&format!("\nThese flaked, and belong in a file for --flakes:\n{}", changes.flakes.join("\n")));
    }
    if let Some(error) = &run.header.error {
        say(&format!("\nThe run is incomplete, so the lines of the results that it lacks are as they were: {error}"));
    }
    Ok(ExitCode::SUCCESS)
}
