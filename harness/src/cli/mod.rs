//! The `shaderproof` command line.

mod baseline;
mod bisect;
mod bless;
mod check;
mod compare;
mod completions;
mod conclusion;
mod devices;
mod export;
mod init;
mod merge;
mod one_case;
mod plugins;
mod reduce;
mod report;
mod requirements;
mod routes;
mod run;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use clap::{Args, Parser};

use crate::error::Error;
use crate::report::terminal;
use crate::route::{Api, Target};
use crate::run::{DriverChoice, DriverVariable, Host, Settings};
use crate::script::CASE_FILES;
use crate::suite::{Case, discover};

/// A year, which keeps every deadline within the clock's range.
const LONGEST_TIMEOUT: f64 = 365.0 * 24.0 * 3600.0;

/// Runs shader test cases through a translator and on real drivers, and compares the results.
#[derive(Parser)]
#[command(name = "shaderproof", version)]
enum Command {
    /// Write a small starter suite
    Init(init::Options),
    /// Run cases on each target and driver
    #[command(after_help = conclusion::EXIT_STATUSES)]
    Run(Box<run::Options>),
    /// Test the translation of bare shaders, with generated inputs
    #[command(after_help = check::EXIT_STATUSES)]
    Check(Box<check::Options>),
    /// Join the shards of a run, and the runs of different drivers
    #[command(after_help = conclusion::EXIT_STATUSES)]
    Merge(merge::Options),
    /// Write junit.xml, summary.md and the HTML report again, with what has changed since an earlier run
    Report(report::Options),
    /// List what has changed from one run to another, and put that in the later one's report
    #[command(after_help = compare::EXIT_STATUSES)]
    Compare(compare::Options),
    /// Find the build of a driver in which a case changed: in a list, or under `git bisect run`
    #[command(after_help = bisect::EXIT_STATUSES, mut_arg("target", |it| it.help("The targets, as for run [default: native]")))]
    Bisect(Box<bisect::Options>),
    /// Update baseline files from a run, keeping their comments
    Baseline(baseline::Options),
    /// Shrink a failing case while it fails in the same way and its results stay defined
    Reduce(Box<reduce::Options>),
    /// Write a case as a script for Amber or piglit, with the translated shaders, for a bug report
    Export(Box<one_case::OneCase>),
    /// List the drivers and outside compilers found, and how to install the rest
    Devices(devices::Options),
    /// Write reference images and buffers from the native target
    Bless(bless::Options),
    /// Print the script that completes these commands in a shell
    Completions(completions::Options),
}

/// The options of every command that runs cases.
#[derive(Args, Clone)]
struct CaseOptions {
    /// Case files, folders to search for them, or FILE:NAME for a case or group of a .test file
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Part of a device's name, [LABEL=]FILE with a driver's JSON manifest, or a label from suite.toml; repeatable
    #[arg(long, value_name = "D")]
    driver: Vec<String>,
    /// An environment variable for one driver's workers; repeatable
    #[arg(long, value_name = "LABEL:NAME=VALUE")]
    driver_env: Vec<DriverVariable>,
    /// How many cases to run at once [default: the number of CPUs]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The limit for one case on one target [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    timeout: Option<Duration>,
    /// Turn on the Vulkan validation layers, and fail a case on any error
    #[arg(long)]
    validate: bool,
}

impl CaseOptions {
    fn cases(&self) -> Result<Vec<Case>, Error> {
        let cases = discover(&self.paths)?;
        if cases.is_empty() {
            let paths: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Err(Error::Usage(format!("no cases in {}; they are {CASE_FILES}", paths.join(", "))));
        }
        Ok(cases)
    }

    fn settings(&self, cases: &[Case], targets: Vec<Target>) -> Result<Settings, Error> {
        let jobs = self.jobs.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        let work = cases.len() * if targets.is_empty() { Target::ALL.len() } else { targets.len() };
        Ok(Settings {
            drivers: self.driver.iter().map(|driver| DriverChoice::parse(driver, cases)).collect::<Result<_, _>>()?,
            variables: self.driver_env.clone(),
            control_apis: Api::ALL
                .into_iter()
                .filter(|&api| targets.contains(&Target::Native) && cases.iter().any(|case| case.api() == api))
                .collect(),
            targets,
            validate: self.validate,
            timeout: self.timeout.unwrap_or(Settings::DEFAULT_TIMEOUT),
            jobs: NonZeroUsize::new(work).map_or(jobs, |work| jobs.min(work)),
        })
    }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0).ok_or("expected a number above 0")?;
    Ok(Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT)))
}

/// Does what this process's arguments say, as the `shaderproof` program does.
pub fn command_line(host: Host) -> ExitCode {
    let result = match Command::try_parse() {
        Ok(Command::Init(options)) => init::init(&options),
        Ok(Command::Completions(options)) => completions::completions(&options),
        Ok(Command::Run(options)) => run::run(host, &options),
        Ok(Command::Check(options)) => check::check(host, &options),
        Ok(Command::Merge(options)) => merge::merge(&options),
        Ok(Command::Report(options)) => report::report(&options),
        Ok(Command::Compare(options)) => compare::compare(&options),
        Ok(Command::Bisect(options)) => Ok(bisect::bisect(host, &options)),
        Ok(Command::Baseline(options)) => baseline::baseline(&options),
        Ok(Command::Reduce(options)) => reduce::reduce(host, &options),
        Ok(Command::Export(options)) => export::export(host, &options),
        Ok(Command::Devices(options)) => devices::devices(host, &options),
        Ok(Command::Bless(options)) => bless::bless(host, &options),
        Err(usage) => {
            let _ = usage.print();
            // clap's own status for a wrong option is 2, which here means that there were only improvements.
            let failure = if bisect::was_meant(&usage) { bisect::ERROR.into() } else { ExitCode::FAILURE };
            Ok(if usage.use_stderr() { failure } else { ExitCode::SUCCESS })
        }
    };
    result.unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::FAILURE
    })
}
