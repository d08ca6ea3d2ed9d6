//! The translator's command line.
#![forbid(unsafe_code)]

mod arguments;
mod failure;
mod glsl_input;
mod glsl_output;
mod input;
mod output;
mod plan;
mod program;
mod target;
mod wgsl_output;

use std::io::Write;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use shaderproof_translator::compiler::Compiled;
use shaderproof_translator::front::glsl::Source;

use self::arguments::Arguments;
use self::failure::Failure;
use self::plan::{ENTRY_OF_GLSL, Job, Plan};

/// Enough for a shader at the nesting limits, whatever stack the system gives by default.
const STACK_SIZE: usize = 64 << 20;

/// The warnings of a job that was done, or the errors of one that was not.
type Report = Result<String, String>;

fn main() -> ExitCode {
    let reports = match Arguments::read().map(Plan::new) {
        Ok(Ok(plan)) => match &plan.program {
            Some(program) => run(1, |_| program.link(&plan), |_| Failure::Panic.about(None)),
            None => {
                let about = |index: usize, failure: Failure| failure.about(Some(&plan.jobs[index].input));
                let job = |index| translate(&plan, &plan.jobs[index]).map_err(|failure| about(index, failure));
                run(plan.jobs.len(), job, |index| about(index, Failure::Panic))
            }
        },
        Ok(Err(failure)) => vec![Err(failure.about(None))],
        Err(stop) => {
            _ = stop.print();
            return ExitCode::from(u8::from(stop.use_stderr()));
        }
    };
    for report in &reports {
        let (Ok(message) | Err(message)) = report;
        if !message.is_empty() {
            // Standard error may be closed, which leaves the status to tell.
            _ = writeln!(std::io::stderr(), "{message}");
        }
    }
    ExitCode::from(u8::from(reports.iter().any(Result::is_err)))
}

/// Does `count` jobs, and returns their reports in order. `panicked` gives the message for one that does so.
fn run(count: usize, job: impl Fn(usize) -> Report + Sync, panicked: impl Fn(usize) -> String) -> Vec<Report> {
    let reports: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in claims.take_while(|&index| index < count) {
            if let Ok(report) = std::panic::catch_unwind(AssertUnwindSafe(|| job(index))) {
                _ = reports[index].set(report);
            }
        }
    };
    let cores = if count > 1 { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    thread::scope(|scope| {
        for _ in 0..cores.min(count) {
            if thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).is_err() {
                return work();
            }
        }
    });
    let finish = |(index, report): (usize, OnceLock<_>)| report.into_inner().unwrap_or_else(|| Err(panicked(index)));
    reports.into_iter().enumerate().map(finish).collect()
}

/// Does one job, and returns its warnings.
fn translate(plan: &Plan, job: &Job) -> Result<String, Failure> {
    let bytes = job.input.read()?;
    let stage = job.input.glsl_stage(&bytes, plan.stage)?;
    let name = job.input.to_string();
    let once = || match stage {
        Some(_) if plan.entry.as_ref().is_some_and(|entry| entry != "main") => Err(Failure::usage(ENTRY_OF_GLSL)),
        Some(stage) => Ok(plan.compiler.compile(stage, &[Source { name: &name, text: &bytes }])?),
        None => translate_module(plan, job, &bytes),
    };
    (1..plan.iterations.get()).try_for_each(|_| once().map(drop))?;
    let compiled = once()?;
    if let (Some(translation), Some(destination)) = (&compiled.output, &job.destination) {
        if let Some(path) = &plan.binding_map {
            output::write_binding_map(path, translation, &compiled)?;
        }
        output::write(translation, destination)?;
    }
    Ok(compiled.warnings.to_string())
}

/// Translates SPIR-V or IR text.
fn translate_module(plan: &Plan, job: &Job, bytes: &[u8]) -> Result<Compiled, Failure> {
    let (mut module, options) = (job.input.parse(bytes)?, plan.compiler.options());
    if plan.has_glsl_options {
        return Err(Failure::usage("it is not GLSL, which --spec, --limit, -I, -D and the linking options are for"));
    }
    if plan.entry.is_some() || plan.stage.is_some() {
        module.select_entry_point(plan.entry.as_deref(), plan.stage)?;
    }
    let mut compiled = Compiled::default();
    options.link.rewrites.apply(&mut module, &mut compiled.hashed_names)?;
    compiled.output = options.target.as_ref().map(|target| target.emit(module)).transpose()?;
    Ok(compiled)
}
