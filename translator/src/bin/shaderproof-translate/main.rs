//! The translator's command line.
#![forbid(unsafe_code)]

mod arguments;
mod failure;
mod glsl_output;
mod input;
mod output;
mod plan;

use std::io::Write;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use self::arguments::Arguments;
use self::failure::Failure;
use self::plan::{Job, Plan};

/// Enough for a shader at the nesting limits, whatever stack the system gives by default.
const STACK_SIZE: usize = 64 << 20;

fn main() -> ExitCode {
    let messages = match Arguments::read() {
        Ok(arguments) => Plan::new(arguments).map_or_else(|failure| vec![failure.about(None)], |plan| run(&plan)),
        Err(stop) => {
            _ = stop.print();
            return ExitCode::from(u8::from(stop.use_stderr()));
        }
    };
    // Standard error may be closed, which leaves the status to tell.
    messages.iter().for_each(|message| _ = writeln!(std::io::stderr(), "{message}"));
    ExitCode::from(u8::from(!messages.is_empty()))
}

/// Does every job, and returns the messages of those that failed, in the order of the inputs.
fn run(plan: &Plan) -> Vec<String> {
    let outcomes: Vec<_> = plan.jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in claims.take_while(|&index| index < plan.jobs.len()) {
            let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| translate(plan, &plan.jobs[index])));
            _ = outcomes[index].set(outcome.unwrap_or(Err(Failure::Panic)));
        }
    };
    let cores = if plan.jobs.len() > 1 { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    thread::scope(|scope| {
        for _ in 0..cores.min(plan.jobs.len()) {
            if thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).is_err() {
                return work();
            }
        }
    });
    let failures = outcomes.into_iter().map(|outcome| outcome.into_inner().and_then(Result::err));
    plan.jobs.iter().zip(failures).filter_map(|(job, failure)| Some(failure?.about(Some(&job.input)))).collect()
}

fn translate(plan: &Plan, job: &Job) -> Result<(), Failure> {
    let bytes = job.input.read()?;
    let mut translation = None;
    for _ in 0..plan.iterations.get() {
        let mut module = job.input.parse(&bytes)?;
        if plan.entry.is_some() || plan.stage.is_some() {
            module.select_entry_point(plan.entry.as_deref(), plan.stage)?;
        }
        translation = plan.target.as_ref().map(|target| target.emit(module)).transpose()?;
    }
    match (translation, &job.destination) {
        (Some(translation), Some(destination)) => output::write(&translation, destination, plan.binding_map.as_deref()),
        _ => Ok(()),
    }
}
