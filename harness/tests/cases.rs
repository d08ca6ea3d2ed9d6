//! Each case of `cases/` on each target, as a test. `SHADERPROOF_DRIVER` takes what `--driver` does.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{env, thread};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use shaderproof::Error;
use shaderproof::outcome::SkipReason;
use shaderproof::route::{Route, Target, Via};
use shaderproof::run::{DriverChoice, Host, Job, Outcome, Pool, Purpose, Settings, Verdict};
use shaderproof::suite::{Case, discover};

fn main() -> ExitCode {
    shaderproof::enter(run_trials)
}

fn run_trials(host: Host) -> ExitCode {
    let arguments = Arguments::from_args();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("cases");
    let cases = discover(&[folder]).unwrap_or_else(|error| panic!("{error}"));
    assert!(!cases.is_empty(), "cases/ is empty");
    let jobs: Vec<_> = cases.iter().flat_map(|case| routes(case).map(move |route| job(case, route))).collect();

    // nextest goes by exit status alone, so it would show a skip as a pass. It has to hear of the skips beforehand,
    // when it asks for the ignored tests, and only running the cases finds them.
    let is_nextest = env::var_os("NEXTEST").is_some();
    let skips = (is_nextest && arguments.list && arguments.ignored).then(|| find_skips(host, &cases, &jobs));
    // Without a driver nothing is ignored, and each test says what is wrong.
    let skips = skips.and_then(Result::ok).unwrap_or_default();

    let is_chosen = |job: &&Job<'_>| {
        !arguments.is_filtered_out(&Trial::test(name(job), || Ok(())).with_ignored_flag(arguments.ignored))
    };
    let targets = jobs.iter().filter(is_chosen).map(|job| job.route.target).collect();
    // The tests of a process share their workers. The pool grows by itself to one for each test thread.
    let settings = settings(&cases, targets, NonZeroUsize::MIN);
    let pool = Arc::new(LazyLock::new(move || Pool::start(host, settings?)));

    let trial = |listed: &Job<'_>| {
        let (case, route, pool) = (listed.case.clone(), listed.route, Arc::clone(&pool));
        let test = move || {
            let job = job(&case, route);
            judge(&job, (**pool).as_ref()?.run(&job)?, is_nextest)
        };
        let ignored = skips.contains(&name(listed)) || is_nextest && arguments.ignored && !arguments.list;
        Trial::ignorable_test(name(listed), test).with_ignored_flag(ignored)
    };
    libtest_mimic::run(&arguments, jobs.iter().map(trial).collect()).exit_code()
}

/// The control and glslang take only Amber's formats.
fn routes(case: &Case) -> impl Iterator<Item = Route> {
    let is_amber = case.path.extension().is_some_and(|extension| extension == "amber" || extension == "vkscript");
    let cross_check = Route { target: Target::Spirv, via: Some(Via::Glslang) };
    let all = Target::ALL.iter().map(|&target| Route::from(target)).chain([cross_check]);
    all.filter(move |route| is_amber || (route.target != Target::Native && route.via.is_none()))
}

fn job(case: &Case, route: Route) -> Job<'_> {
    Job { case, route, driver: 0, purpose: Purpose::Judge }
}

fn name(job: &Job<'_>) -> String {
    format!("{}@{}", job.case.name, job.route)
}

fn driver() -> String {
    env::var("SHADERPROOF_DRIVER").unwrap_or_else(|_| "lavapipe".into())
}

fn settings(cases: &[Case], targets: Vec<Target>, jobs: NonZeroUsize) -> Result<Settings, Error> {
    let drivers = vec![DriverChoice::parse(&driver(), cases)?];
    Ok(Settings { drivers, variables: Vec::new(), targets, validate: false, timeout: Duration::from_secs(60), jobs })
}

fn find_skips(host: Host, cases: &[Case], jobs: &[Job<'_>]) -> Result<HashSet<String>, Error> {
    let threads = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let mut skips = HashSet::new();
    Pool::start(host, settings(cases, Target::ALL.to_vec(), threads)?)?.run_all(jobs, |job, outcome| {
        skips.extend(may_skip(job, &outcome).then(|| name(job)));
        Ok(())
    })?;
    Ok(skips)
}

/// The control must run every case of our own, unless the device lacks something.
fn may_skip(job: &Job<'_>, outcome: &Outcome) -> bool {
    outcome
        .skip
        .as_ref()
        .is_some_and(|skip| job.route.target != Target::Native || matches!(skip, SkipReason::DeviceLacks(_)))
}

fn judge(job: &Job<'_>, outcome: Outcome, is_nextest: bool) -> Result<Completion, Failed> {
    match outcome.verdict {
        Verdict::Pass if outcome.checks == 0 => Err("the case checks nothing".into()),
        Verdict::Pass => Ok(Completion::Completed),
        Verdict::Skip if may_skip(job, &outcome) && !is_nextest => Ok(Completion::ignored_with(outcome.reason)),
        verdict => Err(format!(
            "{verdict} in {}\nFor its images and shaders: shaderproof run {:?} --target {}{} --driver {:?}",
            outcome.explanation(),
            job.case.member.iter().fold(job.case.path.display().to_string(), |file, member| format!("{file}:{member}")),
            job.route.target,
            job.route.via.map_or_else(String::new, |via| format!(" --via {via}")),
            driver()
        )
        .into()),
    }
}
