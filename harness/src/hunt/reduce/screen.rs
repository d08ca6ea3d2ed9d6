//! What is found out about a candidate in this process, in about a millisecond, before any worker gets it.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::digest::Digest;
use crate::engine::Engine;
use crate::engine::cpu::{CpuEngine, InterpreterOptions};
use crate::execute::{ReadOutputs, execute, observe};
use crate::outcome::{Cause, Step, Stop};
use crate::route::{Interpretation, Route, Routed, Router, Target};
use crate::run::Observation;
use crate::script::{Script, Test};

/// The first step limit that is tried for a case.
const LEAST_STEPS: u64 = 1 << 14;

pub(super) struct Screen {
    pub router: Router,
}

impl Screen {
    pub fn new() -> Self {
        Self { router: Router::new(false) }
    }

    fn route<'a>(&mut self, test: &'a Test, route: Route) -> (Cow<'a, Script>, Routed) {
        match test {
            Test::Vulkan(script) => (Cow::Borrowed(script), self.router.route(script, route, None, &mut |_| {})),
            Test::OpenGl(case) => {
                let case = self.router.route_opengl(case, route, &mut |_| {});
                (Cow::Owned(case.script), case.routed)
            }
        }
    }

    /// Runs a case on `reference`. If it `observes`, its last check is not judged.
    pub fn interpret(&mut self, test: &Test, how: Interpretation, observes: bool) -> Result<Option<Observation>, Stop> {
        self.router.interpretation = how;
        guarded(|| {
            if let Test::Vulkan(script) = test {
                CpuEngine.check(script)?;
            }
            let (script, routed) = self.route(test, Target::Reference.into());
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

    /// Interprets with ever more steps, and gives a limit that leaves the case room but soon stops an endless loop.
    pub fn calibrate(&mut self, test: &Test, observes: bool) -> (Interpretation, Result<Option<Observation>, Stop>) {
        let limited = |steps| Interpretation { step_limit: Some(steps), is_reversed: false };
        let mut steps = LEAST_STEPS;
        loop {
            match self.interpret(test, limited(steps), observes) {
                Err(Stop { cause: Cause::StepLimit(_), .. }) if steps < InterpreterOptions::STEP_LIMIT => steps *= 4,
                result => return (limited(2 * steps), result),
            }
        }
    }

    /// The hash of the SPIR-V that a case's shaders become, if they do.
    pub fn translate(&mut self, test: &Test) -> Result<Digest, Stop> {
        guarded(|| {
            let Routed { programs, emitted, .. } = self.route(test, Target::Spirv.into()).1;
            programs.map(|_| emitted.iter().fold(Digest::default(), |digest, shader| digest.and(&shader.bytes)))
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
