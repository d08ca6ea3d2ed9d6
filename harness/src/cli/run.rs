//! `shaderproof run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::CaseOptions;
use super::conclusion::conclude;
use super::requirements::Requirements;
use super::routes::RouteOptions;
use crate::error::Error;
use crate::report::terminal::{self, Progress, say};
use crate::route::Target;
use crate::run::{
    Blamed, Earlier, Expectations, Header, Host, Judge, Patterns, Persistence, Plan, Pool, Purpose, Recipe, Recorder,
    Selection, Shard, StoredRun, catch_interrupts,
};
use crate::suite::Case;

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    routes: RouteOptions,
    #[command(flatten)]
    pub cases: CaseOptions,
    /// Where results go
    #[arg(long, short, value_name = "DIR", default_value = "results")]
    pub output: PathBuf,
    /// Save every buffer and image that a case writes, so that `compare` can measure a drift
    #[arg(long)]
    keep_outputs: bool,
    /// Finish the run in the output folder, if there is one, instead of starting again
    #[arg(long)]
    resume: bool,
    /// Take over each result of the run in DIR whose case, emitted code, harness and driver are unchanged
    #[arg(long, value_name = "DIR", conflicts_with = "repeat")]
    reuse: Option<PathBuf>,
    /// The failures that get control runs, which tell whose fault each is
    #[arg(long, value_name = "WHICH", default_value = "all")]
    blame: Blamed,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    expectations: ExpectationOptions,
    #[command(flatten)]
    requirements: Requirements,
}

#[derive(Args)]
#[command(next_help_heading = "What runs")]
struct SelectionOptions {
    /// Run only results whose CASE@TARGET/DRIVER matches; repeatable, for alternatives
    #[arg(long, short = 't', alias = "include-tests", value_name = "REGEX")]
    include: Vec<String>,
    /// Leave out results whose name matches; repeatable
    #[arg(long, value_name = "REGEX")]
    exclude: Vec<String>,
    /// Run the Kth of N parts. A case's name alone decides its part
    #[arg(long, value_name = "K/N", default_value = "1/1", hide_default_value = true)]
    shard: Shard,
    /// Run in the order that SEED gives [default: a new one]
    #[arg(long, value_name = "SEED")]
    shuffle: Option<Option<u32>>,
    /// Run each case N times, for one result
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// Start no further case after N regressions
    #[arg(long, value_name = "N")]
    max_fails: Option<NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Expectations")]
struct ExpectationOptions {
    /// A list of known failures, as name,Status lines; repeatable
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// A list of patterns for results whose surprises do not count; repeatable
    #[arg(long, value_name = "FILE")]
    flakes: Vec<PathBuf>,
    /// A list of patterns for results that are not to run; repeatable
    #[arg(long, value_name = "FILE")]
    skips: Vec<PathBuf>,
    /// How often to run a surprise again, to tell a flake from a failure
    #[arg(long, value_name = "N", default_value = "1")]
    reruns: usize,
    /// Fail the run for a flake that no --flakes file lists
    #[arg(long)]
    fail_on_flake: bool,
}

impl SelectionOptions {
    fn selection(&self) -> Result<Selection, Error> {
        Ok(Selection {
            include: Patterns::from_option("--include", &self.include)?,
            exclude: Patterns::from_option("--exclude", &self.exclude)?,
            shard: self.shard,
            shuffle: self.shuffle.map(|seed| seed.unwrap_or_else(|| fastrand::u32(..))),
        })
    }
}

pub(super) fn run(host: Host, options: &Options) -> Result<ExitCode, Error> {
    let (recorder, ran) = record(host, options, &options.cases.cases()?, &[])?;
    match (recorder.finish(ran.as_ref().err()), ran) {
        (Ok(finished), ran) => conclude(finished, ran),
        (Err(error), ran) => {
            ran.iter().for_each(|()| say("Every case has run. The same command with --resume writes the results."));
            ran.err().iter().for_each(terminal::error);
            Err(error)
        }
    }
}

/// Runs `cases`, on `controls` too if targets are named. Once the output folder is taken, what goes wrong is the inner error.
pub(super) fn record(
    host: Host,
    options: &Options,
    cases: &[Case],
    controls: &[Target],
) -> Result<(Recorder, Result<(), Error>), Error> {
    let ExpectationOptions { baseline, flakes, skips, reruns, fail_on_flake } = &options.expectations;
    let SelectionOptions { shard, repeat, max_fails, .. } = options.selection;
    let (selection, expectations) = (options.selection.selection()?, Expectations::read(baseline, flakes, skips)?);
    let routes = options.routes.load(host, &[])?;
    let mut targets = routes.targets.clone();
    targets.extend(controls.iter().filter(|control| !routes.targets.is_empty() && !routes.targets.contains(control)));
    let settings = options.cases.settings(cases, targets)?;
    let earlier = options.reuse.as_deref().map(StoredRun::find).transpose()?.flatten();
    let earlier = earlier.map(|run| Earlier::read(&run, settings.timeout)).transpose()?;
    let mut pool = Pool::start(routes.host(), settings)?;
    options.requirements.apply(&mut pool)?;
    terminal::drivers(pool.drivers());

    let mut plan = Plan::new(cases, pool.drivers(), |driver| routes.of(driver), &selection)?;
    plan.jobs.iter_mut().filter(|_| options.keep_outputs).for_each(|job| job.purpose = Purpose::Keep);
    let results = plan.jobs.len();
    if results == 0 && plan.case_count < shard.count as usize {
        return Err(Error::Usage(format!("there are too few cases for shard {shard} to have one")));
    }
    let (Plan { names, cases, .. }, Selection { shuffle, .. }) = (&plan, selection);
    let recipe = Recipe {
        shard,
        results,
        names: *names,
        cases: *cases,
        expectations: expectations.digest(),
        repeat,
        reruns: *reruns,
        shuffle,
    };
    let header = Header::new(&pool, recipe, *fail_on_flake);
    shuffle.iter().for_each(|seed| say(&format!("The order is that of --shuffle {seed}.")));
    if let (Some(folder), None) = (&options.reuse, &earlier) {
        say(&format!("There is no run to reuse in {}.", folder.display()));
    }

    let judge = Judge::new(&pool, &expectations, Persistence { repeat, reruns: *reruns, max_fails }, earlier)
        .blaming(options.blame);
    catch_interrupts().map_err(|error| Error::Unavailable(format!("cannot catch Ctrl-C: {error}")))?;
    let mut recorder = match options.resume {
        true => judge.resume(&options.output, header, &mut plan.jobs)?,
        false => Recorder::start(&options.output, header)?,
    };
    if plan.jobs.len() < results {
        say(&format!("Resuming, with {} of {results} results done.", results - plan.jobs.len()));
    }
    let mut progress = Progress::start(plan.jobs.len(), &options.output);
    let ran = judge.run(&plan.jobs, &mut recorder, |record| progress.add(record));
    progress.finish();
    Ok((recorder, ran))
}
