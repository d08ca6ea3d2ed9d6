//! The translator's command line.
#![forbid(unsafe_code)]
#![cfg_attr(not(feature = "default"), allow(unused, reason = "some code serves only the emitters that are left out"))]

mod arguments;
#[cfg(feature = "cpp")]
mod cpp_output;
mod failure;
mod glsl_input;
#[cfg(feature = "glsl")]
mod glsl_output;
#[cfg(feature = "hlsl")]
mod hlsl_output;
mod input;
mod job;
#[cfg(feature = "msl")]
mod msl_output;
mod output;
mod parallel;
mod plan;
mod program;
mod rare;
mod target;
mod tgsi_input;
#[cfg(feature = "wgsl")]
mod wgsl_output;

use std::io::Write;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use self::arguments::Arguments;
use self::failure::Failure;
use self::plan::Plan;

/// The warnings of a job that was done, or the errors of one that was not.
type Report = Result<String, String>;

fn main() -> ExitCode {
    let arguments = Arguments::read();
    if let Some(text) = arguments.as_ref().ok().and_then(Arguments::text_asked_for) {
        return ExitCode::from(u8::from(std::io::stdout().write_all(&text).is_err()));
    }
    let reports = match arguments.map(Plan::new) {
        Ok(Ok(plan)) => match &plan.program {
            Some(program) => run(1, |_| program.link(&plan), |_| Failure::Panic.about(None)),
            // Starting a thread would be a fifth of the whole process's time.
            None if matches!(&plan.jobs[..], [job] if job.input.is_small_module()) => {
                let job = &plan.jobs[0];
                let report = std::panic::catch_unwind(AssertUnwindSafe(|| job.run(&plan)));
                vec![report.unwrap_or_else(|_| Err(Failure::Panic.about(Some(&job.input))))]
            }
            None => {
                let job = |index: usize| plan.jobs[index].run(&plan);
                run(plan.jobs.len(), job, |index| Failure::Panic.about(Some(&plan.jobs[index].input)))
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
    let reports = parallel::map(count, |index| std::panic::catch_unwind(AssertUnwindSafe(|| job(index))).ok());
    reports.into_iter().enumerate().map(|(index, report)| report.unwrap_or_else(|| Err(panicked(index)))).collect()
}
