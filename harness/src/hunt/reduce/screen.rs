//! What is found out about a candidate in this process, before any worker gets it.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::gaps::{self, Gaps};
use crate::digest::Digest;
use crate::engine::Engine;
use crate::engine::cpu::{CpuEngine, DisturbedEngine, InterpreterOptions};
use crate::execute::{ReadOutputs, execute, observe};
use crate::outcome::{Cause, Step, Stop};
use crate::route::{Routed, Router, Target};
use crate::run::Observation;
use crate::script::{Script, Stage, Test};

/// The first step limit that is tried for a case.
const LEAST_STEPS: u64 = 1 << 14;
/// The most runs on the disturbed engine: its first, and one for each size of subgroups and more.
const DISTURBED_RUNS: usize = 7;

pub(super) struct Screen {
    pub router: Router,
}

impl Screen {
    pub fn new() -> Self {
        Self { router: Router::new(false) }
    }

    fn route<'a>(&mut self, test: &'a Test, target: Target) -> (Cow<'a, Script>, Routed) {
        match test {
            Test::Vulkan(script) => {
                (Cow::Borrowed(script), self.router.route(script, target.into(), None, &mut |_| {}))
            }
            Test::OpenGl(case) => {
                let case = self.router.route_opengl(case, target.into(), &mut |_| {});
                (Cow::Owned(case.script), case.routed)
            }
        }
    }

    /// Runs a case on `reference`. If it `observes`, its last check is not judged.
    pub fn interpret(&mut self, test: &Test, step_limit: u64, observes: bool) -> Result<Option<Observation>, Stop> {
        self.router.step_limit = step_limit;
        guarded(|| {
            if let Test::Vulkan(script) = test {
                CpuEngine.check(script)?;
            }
            let (script, routed) = self.route(test, Target::Reference);
            let programs = routed.programs?;
            if script.commands.is_empty() {
                return Ok(None);
            }
            CpuEngine.check(&script)?;
            match observes {
                true => observe(&script, &programs, &mut CpuEngine),
                false => execute(&script, &programs, &mut CpuEngine, ReadOutputs::No).result.map(|()| None),
            }
        })
    }

    /// What a case that has been interpreted may observe on other devices that the specifications allow. The first
    /// is undisturbed.
    pub fn disturb(&mut self, test: &Test, step_limit: u64) -> Result<Vec<Observation>, Stop> {
        guarded(|| {
            let (script, routed) = self.route(test, Target::Reference);
            // It measures the coverage of one stage, which is of no use here, and never runs this one.
            let (programs, mut engine) = (routed.programs?, DisturbedEngine::new(Stage::Geometry, step_limit));
            let mut seen = Vec::new();
            for run in 0..DISTURBED_RUNS {
                if run < 2 || engine.has_latitude() {
                    seen.extend(observe(&script, &programs, &mut engine)?);
                }
            }
            Ok(seen)
        })
    }

    /// Interprets with ever more steps, and gives a limit that leaves the case room but soon stops an endless loop.
    pub fn calibrate(&mut self, test: &Test, observes: bool) -> (u64, Result<Option<Observation>, Stop>) {
        let mut steps = LEAST_STEPS;
        loop {
            match self.interpret(test, steps, observes) {
                Err(Stop { cause: Cause::StepLimit(_), .. }) if steps < InterpreterOptions::STEP_LIMIT => steps *= 4,
                result => return (2 * steps, result),
            }
        }
    }

    /// The hash of the SPIR-V that a case's shaders become, if they do, and what they leave unconnected.
    pub fn translate(&mut self, test: &Test) -> Result<(Digest, Gaps), Stop> {
        guarded(|| {
            let (script, Routed { programs, emitted, .. }) = self.route(test, Target::Spirv);
            let code = emitted.iter().fold(Digest::default(), |digest, shader| digest.and(&shader.bytes));
            Ok((code, gaps::find(&script, &programs?)))
        })
    }

    pub fn suits_vulkan(&mut self, test: &Test) -> bool {
        matches!(test, Test::Vulkan(script) if self.router.suits_vulkan(script))
    }
}

/// A fault of our own costs one candidate.
fn guarded<T>(work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Stop::fail(Step::Translate, "Shaderproof panicked")))
}
