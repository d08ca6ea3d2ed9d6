//! Each case of `cases/` on each target, as a test.
//!
//! `SHADERPROOF_DRIVER` and `SHADERPROOF_GL_DRIVER` take what `--driver` does, for Vulkan and for OpenGL.
//!
//! The program has two more uses. With the arguments `--seeded-faults [NAME...]` it measures how many of the seeded
//! faults the cases catch, and with `--check-faults` how many `check` does. With `SHADERPROOF_WITH_FAULTS` set it is `shaderproof`, with each fault as a `--pass`.

mod checked;
mod faults;
mod reduction;
mod strength;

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
use shaderproof::route::{Api, Route, Target, Via};
use shaderproof::run::{DriverChoice, Host, Job, Outcome, Pool, Purpose, Settings, Verdict};
use shaderproof::suite::{Case, discover};

/// The variable that makes this program `shaderproof` with the seeded faults.
const WITH_FAULTS: &str = "SHADERPROOF_WITH_FAULTS";

fn main() -> ExitCode {
    shaderproof::enter_with(faults::registry(), |host| match Vec::from_iter(env::args().skip(1)).as_slice() {
        _ if env::var_os(WITH_FAULTS).is_some() => shaderproof::command_line(host),
        [mode, names @ ..] if mode == "--seeded-faults" => {
            strength::measure(host, &all_cases(), names).unwrap_or_else(|error| panic!("{error}"))
        }
        [mode, names @ ..] if mode == "--check-faults" => {
            strength::measure_check(host, &all_cases(), names).unwrap_or_else(|error| panic!("{error}"))
        }
        _ => run_trials(host),
    })
}

fn all_cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("cases");
    let cases = discover(&[folder]).unwrap_or_else(|error| panic!("{error}"));
    assert!(!cases.is_empty(), "cases/ is empty");
    cases
}

fn run_trials(host: Host) -> ExitCode {
    let arguments = Arguments::from_args();
    let cases = all_cases();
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
    // The tests of a process share their workers. A pool grows by itself to one for each test thread.
    let pools = Api::ALL.map(|api| {
        let targets =
            jobs.iter().filter(is_chosen).filter(|job| api_of(job) == api).map(|job| job.route.target).collect();
        let settings = settings(&cases, api, targets, NonZeroUsize::MIN);
        Arc::new(LazyLock::new(move || Pool::start(host, settings?)))
    });

    let trial = |listed: &Job<'_>| {
        let (case, route, pool) = (listed.case.clone(), listed.route, Arc::clone(&pools[api_of(listed) as usize]));
        let test = move || {
            let job = job(&case, route);
            judge(&job, (**pool).as_ref()?.run(&job)?, is_nextest)
        };
        let ignored = skips.contains(&name(listed)) || is_nextest && arguments.ignored && !arguments.list;
        Trial::ignorable_test(name(listed), test).with_ignored_flag(ignored)
    };
    let others = [
        Trial::test("check_catches_wrong_translations", checked::catches_wrong_translations),
        Trial::test("every_operation_is_executed", move || strength::check_operations(host, &all_cases())),
        Trial::test("a_seeded_fault_of_each_area_is_caught", move || strength::check_some_faults(host, &all_cases())),
    ];
    let trials = others.into_iter().chain(reduction::trials()).chain(jobs.iter().map(trial));
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

/// glslang takes only Vulkan's GLSL. wgpu's OpenGL backend would test wgpu, and nothing more of ours.
/// Its passthrough sees nothing new in the many OpenGL-style cases.
fn routes(case: &Case) -> impl Iterator<Item = Route> {
    let cross_check = (case.api() == Api::Vulkan).then(|| Route { via: Some(Via::Glslang), ..Target::Spirv.into() });
    let has_passthrough = case.api() == Api::Vulkan;
    let is_run = move |&&target: &&Target| {
        !matches!(target, Target::WgslOnGl | Target::HlslOnWgpu | Target::MslOnMetal)
            && (target != Target::SpirvOnWgpu || has_passthrough)
    };
    Target::ALL.iter().filter(is_run).map(|&target| target.into()).chain(cross_check)
}

fn api_of(job: &Job<'_>) -> Api {
    if job.route.target.is_emulation() { Api::Cpu } else { job.route.target.api().unwrap_or_else(|| job.case.api()) }
}

fn job(case: &Case, route: Route) -> Job<'_> {
    Job { case, route, driver: 0, purpose: Purpose::Judge }
}

fn name(job: &Job<'_>) -> String {
    format!("{}@{}", job.case.name, job.route)
}

fn driver(api: Api) -> String {
    let (variable, default) = match api {
        Api::Vulkan => ("SHADERPROOF_DRIVER", "lavapipe"),
        Api::OpenGl => ("SHADERPROOF_GL_DRIVER", "llvmpipe"),
        Api::Cpu => return "cpu".into(),
        Api::Metal => return "metal".into(),
    };
    env::var(variable).unwrap_or_else(|_| default.into())
}

fn settings(cases: &[Case], api: Api, targets: Vec<Target>, jobs: NonZeroUsize) -> Result<Settings, Error> {
    let (drivers, timeout) = (vec![DriverChoice::parse(&driver(api), cases)?], Duration::from_secs(60));
    Ok(Settings { drivers, variables: Vec::new(), targets, control_apis: vec![api], validate: false, timeout, jobs })
}

fn find_skips(host: Host, cases: &[Case], jobs: &[Job<'_>]) -> Result<HashSet<String>, Error> {
    let threads = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let mut skips = HashSet::new();
    for api in Api::ALL {
        let jobs: Vec<_> = jobs.iter().filter(|job| api_of(job) == api).cloned().collect();
        let targets = jobs.iter().map(|job| job.route.target).collect();
        Pool::start(host, settings(cases, api, targets, threads)?)?.run_all(&jobs, |job, outcome| {
            skips.extend(may_skip(job, &outcome).then(|| name(job)));
            Ok(())
        })?;
    }
    Ok(skips)
}

/// The results that drivers get wrong. Those of Mesa's are ignored here.
const DRIVER_FAULTS: &str = include_str!("../../ci/expectations/cases.txt");

/// The control must run every case of our own, unless the device lacks something or the case needs our compiler.
fn may_skip(job: &Job<'_>, outcome: &Outcome) -> bool {
    let mesa = if api_of(job) == Api::Vulkan { "lavapipe" } else { "llvmpipe" };
    let is_listed = || DRIVER_FAULTS.lines().any(|line| line.starts_with(&format!("{}/{mesa}", name(job))));
    match &outcome.skip {
        Some(SkipReason::NotImplemented(_)) => job.route.target != Target::Native,
        Some(_) => true,
        None => outcome.verdict != Verdict::Pass && is_listed(),
    }
}

fn judge(job: &Job<'_>, outcome: Outcome, is_nextest: bool) -> Result<Completion, Failed> {
    match outcome.verdict {
        Verdict::Pass if outcome.checks == 0 => Err("the case checks nothing".into()),
        Verdict::Pass => Ok(Completion::Completed),
        _ if may_skip(job, &outcome) && !is_nextest => Ok(Completion::ignored_with(outcome.reason)),
        verdict => Err(format!(
            "{verdict} in {}\nFor its images and shaders: shaderproof run {:?} --target {}{} --driver {:?}",
            outcome.explanation(),
            job.case.member.iter().fold(job.case.path.display().to_string(), |file, member| format!("{file}:{member}")),
            job.route.target,
            job.route.via.map_or_else(String::new, |via| format!(" --via {via}")),
            driver(api_of(job))
        )
        .into()),
    }
}
