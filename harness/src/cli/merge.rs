//! `shaderproof merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::conclusion::conclude;
use crate::error::Error;
use crate::report::terminal::Progress;
use crate::run;

#[derive(Args)]
pub(super) struct Options {
    /// The output folder of every shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// Where the results go
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
}

pub(super) fn merge(Options { shards, output }: &Options) -> Result<ExitCode, Error> {
    let mut progress = Progress::unmeasured(output);
    let finished = run::merge(shards, output, |record| progress.add(record))?;
    progress.finish();
    conclude(finished, Ok(()))
}
