//! The runner's side of the protocol: opening a worker, and following one case to its end or the worker's.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use super::process::{Process, Remains, Silence};
use super::protocol::{Findings, Open, Opened, Reply, Request, Task};
use super::results::{Attachment, Blame, Outcome, Role, Symptom};
use super::status::Verdict;
use crate::digest::Digest;
use crate::error::Error;
use crate::outcome::{Cause, Step};

/// The least time that a driver gets to load, however short the limit for a case is.
pub(super) const OPEN_LIMIT: Duration = Duration::from_secs(30);

/// A worker that is loading its driver.
pub(super) struct Starting(pub Process);

/// A worker that is ready for a case.
pub(super) struct Worker(pub Process);

/// A worker that went without giving a result.
pub(super) struct Loss {
    pub reason: String,
    /// Whether something else than the runner killed it, which says nothing of its device.
    pub was_killed: bool,
}

/// One case on one worker.
pub(super) struct Attempt {
    pub outcome: Outcome,
    /// The worker, if it can take another case.
    pub worker: Option<Worker>,
    /// As in [`Loss`].
    pub was_killed: bool,
}

impl Starting {
    /// Starts a worker and returns at once, so that several can load side by side.
    pub fn new(environment: Vec<(OsString, OsString)>, open: Open) -> Result<Self, Error> {
        let mut process = Process::spawn(environment).map_err(Error::Spawn)?;
        process.send(&Request::Open(Box::new(open)));
        Ok(Self(process))
    }

    /// Waits for the worker's account of its driver, or says how it died.
    pub fn wait(mut self, limit: Duration) -> Result<(Worker, Opened), Loss> {
        let silence = match self.0.receive(Instant::now() + limit) {
            Ok((Reply::Opened(opened), _)) => return Ok((Worker(self.0), *opened)),
            Ok((Reply::Panic(message), _)) => return Err(Loss { reason: our_panic(&message), was_killed: false }),
            Ok(_) => Silence::Died,
            Err(silence) => silence,
        };
        let Remains { exit, was_signalled, log } = self.0.finish();
        let what = match silence {
            Silence::Died => format!("the worker died while loading the driver ({exit})"),
            Silence::TimedOut => format!("the driver did not load within {limit:?}"),
        };
        Err(Loss { reason: with_log(what, &log), was_killed: was_signalled && silence == Silence::Died })
    }
}

impl Worker {
    /// Ends a worker that is of no use for `reason`, and adds what its driver printed.
    pub fn dismiss(self, reason: String) -> Loss {
        Loss { reason: with_log(reason, &self.0.finish().log), was_killed: false }
    }

    /// Runs `task`. Fails if the worker never began it.
    pub fn run(mut self, task: Task, limit: Duration) -> Result<Attempt, Loss> {
        let start = Instant::now();
        self.0.send(&Request::Run(Box::new(task)));
        let mut heard = Heard::default();
        let ending = loop {
            match self.0.receive(start + limit) {
                Ok((Reply::Step(step), _)) => heard.step = Some(step),
                Ok((Reply::Read(version), _)) => heard.case_version = Some(version),
                Ok((Reply::File(name, role), bytes)) => heard.files.push(Attachment { name, role, bytes }),
                Ok((Reply::Panic(message), _)) => heard.panic = heard.panic.or(Some(message)),
                // After a panic on another thread, the worker's findings cannot be trusted.
                Ok((Reply::Done(_), _)) if heard.panic.is_some() => break Err(Silence::Died),
                Ok((Reply::Done(findings), _)) => break Ok(findings),
                Ok((Reply::Opened(_), _)) => break Err(Silence::Died),
                Err(silence) => break Err(silence),
            }
        };
        let duration = start.elapsed();
        let mut was_killed = false;
        let (outcome, worker) = match ending {
            Ok(findings) => match finished(findings) {
                lost @ Outcome { verdict: Verdict::Crash, .. } => (Outcome { log: self.0.finish().log, ..lost }, None),
                outcome => (outcome, Some(self)),
            },
            Err(silence) => {
                let remains = self.0.finish();
                was_killed = remains.was_signalled && silence == Silence::Died;
                if silence == Silence::Died && heard.step.is_none() {
                    return Err(Loss {
                        reason: with_log("the worker died between cases".into(), &remains.log),
                        was_killed,
                    });
                }
                (heard.interrupted(silence, limit, remains), None)
            }
        };
        let Heard { case_version, files, .. } = heard;
        let emitted = files.iter().filter(|file| file.role == Role::Emitted);
        let shaders = emitted.map(|file| (file.name.clone(), Digest::of(&file.bytes))).collect();
        Ok(Attempt { outcome: Outcome { duration, case_version, shaders, files, ..outcome }, worker, was_killed })
    }
}

/// What a worker has said about its case so far.
#[derive(Default)]
struct Heard {
    step: Option<Step>,
    case_version: Option<Digest>,
    files: Vec<Attachment>,
    panic: Option<String>,
}

impl Heard {
    fn interrupted(&self, silence: Silence, limit: Duration, Remains { exit, was_signalled, log }: Remains) -> Outcome {
        let (verdict, reason) = match (&self.panic, silence) {
            (Some(message), _) => (Verdict::Crash, our_panic(message)),
            (None, Silence::Died) => (Verdict::Crash, format!("the worker died ({exit})")),
            (None, Silence::TimedOut) => (Verdict::Timeout, format!("no result within {limit:?}")),
        };
        let blame = self.panic.is_some().then_some(Blame::Shaderproof);
        let is_killed = was_signalled && silence == Silence::Died;
        let symptom = blame.map(|_| Symptom::Panic).or(is_killed.then_some(Symptom::Killed));
        Outcome { step: self.step, reason, symptom, blame, log, ..Outcome::new(verdict) }
    }
}

fn finished(Findings { stop, checks, outputs, distances, inputs, reused }: Findings) -> Outcome {
    let passed = Outcome { checks, outputs, distances, inputs, reused, ..Outcome::new(Verdict::Pass) };
    let Some(stop) = stop else { return passed };
    let reason = stop.cause.to_string();
    let undefined = if let Cause::Undefined(behaviour) = &stop.cause { Some(behaviour.clone()) } else { None };
    let symptom = match stop.cause {
        Cause::Undefined(_) => Some(Symptom::Undefined),
        Cause::Validation(_) => Some(Symptom::InvalidUsage),
        Cause::PastLimit(_) => Some(Symptom::PastLimit),
        Cause::SourceRefused(_) => Some(Symptom::SourceRefused),
        Cause::CompilerFault(_) => Some(Symptom::CompilerFault),
        _ => None,
    };
    let (verdict, skip) = match stop.cause {
        Cause::Skip(reason) => (Verdict::Skip, Some(reason)),
        Cause::Fail(_)
        | Cause::SourceRefused(_)
        | Cause::PastLimit(_)
        | Cause::CompilerFault(_)
        | Cause::Validation(_)
        | Cause::Undefined(_) => (Verdict::Fail, None),
        Cause::StepLimit(_) | Cause::EmitterHang(_) => (Verdict::Timeout, None),
        Cause::DeviceLost(_) | Cause::EmitterCrash(_) => (Verdict::Crash, None),
    };
    Outcome { verdict, step: Some(stop.step), reason, skip, undefined, symptom, ..passed }
}

fn our_panic(message: &str) -> String {
    format!("a bug in Shaderproof, not in the driver: {message}")
}

fn with_log(reason: String, log: &str) -> String {
    if log.is_empty() { reason } else { format!("{reason}\n{log}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_ours_even_in_a_step_of_the_driver() {
        let heard = Heard { step: Some(Step::Execute), panic: Some("index out of bounds".into()), ..Heard::default() };
        for silence in [Silence::Died, Silence::TimedOut] {
            let outcome = heard.interrupted(
                silence,
                OPEN_LIMIT,
                Remains { exit: String::new(), was_signalled: false, log: String::new() },
            );
            assert_eq!((outcome.verdict, outcome.blame), (Verdict::Crash, Some(Blame::Shaderproof)));
            assert_eq!(outcome.reason, "a bug in Shaderproof, not in the driver: index out of bounds");
        }
    }
}
