//! `shaderproof reduce`.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;
use std::{slice, thread};

use clap::Args;

use super::one_case::{Chosen, OneCase};
use crate::error::Error;
use crate::hunt::reduce::{self, Request};
use crate::run::{DriverChoice, Host, Settings};

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    case: OneCase,
    /// A further driver that gets the case right, on which native is then a control; repeatable
    #[arg(long, value_name = "D")]
    control: Vec<String>,
    /// Keep any failure of the same step whose message holds TEXT [default: the same first words]
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
    /// Run a candidate up to N times before it counts as passing [default: as the original's flakiness needs]
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
    /// Stop after this long, with the smallest case so far
    #[arg(long, value_name = "SECONDS", value_parser = super::timeout)]
    time_limit: Option<Duration>,
    /// Go on even if the interpreter finds the original's results undefined or unsteady, or cannot run it
    #[arg(long)]
    allow_undefined: bool,
}

pub(super) fn reduce(host: Host, options: &Options) -> Result<ExitCode, Error> {
    let Chosen { host, case, route, settings } = options.case.choose(host)?;
    let jobs = options.case.cases.jobs.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
    let controls = options.control.iter().map(|control| DriverChoice::parse(control, slice::from_ref(&case)));
    reduce::reduce(&Request {
        host,
        case: &case,
        route,
        settings: Settings { jobs, ..settings },
        has_timeout: options.case.cases.timeout.is_some(),
        controls: controls.collect::<Result<_, _>>()?,
        message: options.message.as_deref(),
        tries: options.repeat,
        allows_undefined: options.allow_undefined,
        time_limit: options.time_limit,
        output: options.case.output.as_deref(),
    })?;
    Ok(ExitCode::SUCCESS)
}
