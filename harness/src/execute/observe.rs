//! Running a case for what its last check looks at, in place of judging it.

use super::{Execution, ReadOutputs, execute};
use crate::engine::gl::{self, Compiler, Implementation, ProgramSource};
use crate::engine::{Engine, RoutedProgram};
use crate::outcome::{Step, Stop};
use crate::run::Observation;
use crate::script::{Action, Check, Probe, Script, opengl};

/// Runs `script`, whose only check is its last command if it has one. That check is not judged.
pub fn observe(
    script: &Script,
    programs: &[RoutedProgram],
    engine: &mut dyn Engine,
) -> Result<Option<Observation>, Stop> {
    let Some(Action::Check(Check { buffer, probe })) = script.commands.last().map(|command| &command.action) else {
        return execute(script, programs, engine, ReadOutputs::No).result.map(|()| None);
    };
    let Execution { result, outputs, .. } = execute(script, programs, engine, ReadOutputs::Unjudged(*buffer));
    result?;
    let first = outputs.first().and_then(|first| Some((first.format?, first.size?[0], &first.bytes)));
    Ok(Some(match (probe, first) {
        (Probe::Pixels(probe), Some((format, width, bytes))) => Observation::of_pixels(format, width, bytes, probe),
        _ => Observation { image: None, bytes: Vec::from_iter(outputs.into_iter().map(|it| it.bytes)).concat() },
    }))
}

/// The same for an OpenGL-style case on an OpenGL driver.
pub fn observe_on_opengl(
    case: &opengl::Case,
    programs: &[ProgramSource],
    compiler: Compiler,
    driver: &Implementation,
    on_step: &mut dyn FnMut(Step),
) -> Result<Option<Observation>, Stop> {
    on_step(Step::Pipeline);
    let mut session = driver.start(case, compiler)?;
    on_step(Step::OutsideCompile);
    session.build(programs)?.map_err(|refusal| Stop::fail(Step::OutsideCompile, refusal))?;
    on_step(Step::Execute);
    let mut last = None;
    for command in &case.commands {
        last = match (session.perform(&command.action)?, &command.action) {
            (Some(gl::Observation::Image(format, [width, _], bytes)), opengl::Action::Probe { pixels, .. }) => {
                Some(Observation::of_pixels(format, width, &bytes, pixels))
            }
            (Some(gl::Observation::Bytes(bytes)), _) => Some(Observation { image: None, bytes }),
            _ => None,
        };
    }
    Ok(last)
}
