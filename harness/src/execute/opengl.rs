//! Walking an OpenGL-style case's commands over an OpenGL context.

use super::Execution;
use crate::compare::{self, Mismatch, Output};
use crate::engine::EngineError;
use crate::engine::gl::{CaseSession, Compiler, Implementation, Observation, ProgramSource};
use crate::outcome::{Step, Stop};
use crate::script::opengl::{Action, Case, Command};
use crate::script::{Margin, PixelProbe};

/// How near piglit wants a probed depth to be.
const DEPTH_MARGIN: Margin = Margin::Absolute(0.01);

/// Builds `programs` and runs `case` up to its first error or failed check. `on_step` hears each step start.
pub fn execute_on_opengl(
    case: &Case,
    programs: &[ProgramSource],
    compiler: Compiler,
    driver: &Implementation,
    on_step: &mut dyn FnMut(Step),
) -> Execution {
    let mut execution = Execution { result: Ok(()), checks: 0, outputs: Vec::new(), mismatch: None };
    on_step(Step::Pipeline);
    execution.result = driver.start(case, compiler).map_err(Stop::from).and_then(|mut session| {
        on_step(Step::OutsideCompile);
        let built = session.build(programs)?;
        if compiler == Compiler::Driver {
            let verdict = compare::judge_build(case.expected, built.as_ref().err());
            verdict.map_err(|message| Stop::fail(Step::OutsideCompile, located(case, case.line, message)))?;
        }
        if case.commands.is_empty() {
            execution.checks = 1;
            return Ok(());
        }
        on_step(Step::Execute);
        let result = run(case, &mut session, &mut execution);
        if let Observation::Image(format, size, bytes) = session.window()? {
            let (name, layout) = ("window".into(), format.layout().clone());
            execution.outputs.push(Output { name, layout, format: Some(format), size: Some(size), bytes });
        }
        result
    });
    execution
}

fn located(case: &Case, line: u32, message: impl std::fmt::Display) -> String {
    format!("{}:{line}: {message}", case.path.display())
}

fn run(case: &Case, session: &mut CaseSession<'_>, execution: &mut Execution) -> Result<(), Stop> {
    let mut observed = None;
    for Command { line, action } in &case.commands {
        // One reading serves a run of probes of the same picture.
        let is_probe = matches!(action, Action::Probe { .. });
        if !matches!(observed, Some((_, true))) || !is_probe {
            let performed = session.perform(action).map_err(|error| match error {
                EngineError::Execute(message) => EngineError::Execute(located(case, *line, message)),
                other => other,
            });
            observed = performed?.map(|observation| (observation, is_probe));
        }
        let Some((observation, _)) = &observed else { continue };
        execution.checks += 1;
        judge(action, observation, &mut execution.mismatch)
            .map_err(|message| Stop::fail(Step::Compare, located(case, *line, message)))?;
    }
    Ok(())
}

fn judge(check: &Action, observation: &Observation, evidence: &mut Option<Mismatch>) -> Result<(), String> {
    let verdict = match (check, observation) {
        (Action::Probe { pixels, .. }, Observation::Image(format, size, bytes)) => {
            compare::judge_pixels("window", *format, *size, bytes, pixels)
        }
        (&Action::ProbeDepth { pixel, depth }, Observation::Image(format, size, bytes)) => {
            let probe = PixelProbe {
                origin: pixel,
                size: [1, 1],
                color: [depth.into(); 3],
                alpha: None,
                margins: [DEPTH_MARGIN; 4],
            };
            compare::judge_pixels("depth", *format, *size, bytes, &probe)
        }
        (Action::ProbeBuffer(slot, values), Observation::Bytes(bytes)) => {
            compare::judge_values(&slot.to_string(), bytes, values)
        }
        (Action::Verify(query, expected), Observation::Answer(actual)) => {
            return compare::judge_answer(query, *actual, *expected);
        }
        _ => return Err("the engine read something other than what is checked".into()),
    };
    verdict.map_err(|mismatch| evidence.insert(mismatch).to_string())
}
