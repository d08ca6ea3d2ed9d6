//! `shaderproof run`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::CaseOptions;
use crate::error::Error;
use crate::report::terminal::Progress;
use crate::route::{Api, Route, Target, Via};
use crate::run::{Baseline, Driver, Host, Job, Pool, Purpose, Record, Results, Verdict};

pub(super) const EXIT_STATUSES: &str = "Exit status: 0 if all is as expected, 2 if the only surprises are \
    improvements, and 1 for a regression, an error, or a run that judged nothing.";

#[derive(Args)]
pub(super) struct Options {
    /// The targets: native, spirv, vulkan-glsl, glsl, essl, wgsl, reference; or with a version, as glsl+330 [default: all that this machine can run]
    #[arg(long, value_name = "T[,T...]", value_delimiter = ',')]
    target: Vec<Route>,
    #[command(flatten)]
    cases: CaseOptions,
    /// Take GLSL through an outside front end, and add its name to the target's
    #[arg(long, value_name = "COMPILER")]
    via: Option<Via>,
    /// Run every Nth case, from the Kth on
    #[arg(long, value_name = "K/N", default_value = "1/1", value_parser = shard, hide_default_value = true)]
    shard: Shard,
    /// A list of known failures, as name,Status lines; repeatable
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// Where results go
    #[arg(long, short, value_name = "DIR", default_value = "results")]
    output: PathBuf,
}

/// One of `count` parts of a run, counting from 0.
#[derive(Clone, Copy)]
struct Shard {
    index: usize,
    count: usize,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let parse = |(index, count): (&str, &str)| {
        Some(Shard { index: index.parse::<usize>().ok()?.checked_sub(1)?, count: count.parse().ok()? })
    };
    let shard = text.split_once('/').and_then(parse).filter(|shard| shard.index < shard.count);
    shard.ok_or("expected K/N, with K from 1 to N")
}

pub(super) fn run(host: Host, options: &Options) -> Result<ExitCode, Error> {
    let Shard { index, count } = options.shard;
    let cases: Vec<_> = options.cases.cases()?.into_iter().skip(index).step_by(count).collect();
    if cases.is_empty() {
        return Err(Error::Usage(format!("there are too few cases for shard {} to have one", index + 1)));
    }
    let baseline = Baseline::read(&options.baseline)?;
    let pool =
        Pool::start(host, options.cases.settings(&cases, options.target.iter().map(|route| route.target).collect())?)?;
    let mut results = Results::new(&pool, baseline, &options.output)?;

    let mut jobs = Vec::new();
    for (driver, found) in pool.drivers().iter().enumerate() {
        let routes = routes(options, found);
        let has_other_api = pool.drivers().iter().any(|other| ![found.api(), Api::Cpu].contains(&other.api()));
        for case in &cases {
            // The control runs a case only on the API that it was written for, unless the run has no such driver.
            let routes = routes
                .iter()
                .copied()
                .filter(|route| !(route.target == Target::Native && has_other_api && case.api() != found.api()));
            jobs.extend(routes.map(|route| Job { case, route, driver, purpose: Purpose::Judge }));
        }
    }
    let mut progress = Progress::start(pool.drivers(), jobs.len(), &options.output);
    let ran = pool.run_all(&jobs, |job, outcome| results.add(job, outcome).map(|record| progress.add(record)));
    let records = results.finish(ran.as_ref().err())?;
    progress.finish(&records, ran.is_ok());
    ran.and_then(|()| exit_status(&records))
}

/// Each target of `driver`, in each version that was asked for.
fn routes(options: &Options, driver: &Driver) -> Vec<Route> {
    let mut routes = Vec::new();
    for &target in &driver.targets {
        let mut versions: BTreeSet<_> =
            options.target.iter().filter(|asked| asked.target == target).map(|asked| asked.version).collect();
        versions.extend(versions.is_empty().then_some(None));
        routes.extend(versions.into_iter().map(|version| Route { target, version, via: options.via }));
    }
    routes
}

fn exit_status(records: &[Record]) -> Result<ExitCode, Error> {
    if records.iter().all(|record| record.outcome.verdict == Verdict::Skip) {
        Err(Error::Usage("nothing was judged: every case was skipped".into()))
    } else if records.iter().any(|record| record.status.is_regression()) {
        Ok(ExitCode::FAILURE)
    } else if records.iter().any(|record| record.status.is_surprise()) {
        Ok(ExitCode::from(2))
    } else {
        Ok(ExitCode::SUCCESS)
    }
}
