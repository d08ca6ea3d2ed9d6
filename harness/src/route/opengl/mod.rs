//! OpenGL-style cases on our targets: our front end and linker stand where the OpenGL driver's compiler would.

mod build;
mod device;
mod draws;
mod resources;

use self::build::Built;
use self::device::Device;
use super::{EmittedShader, Route, Routed, Router, Target, Trip};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::opengl::Case;
use crate::script::{Script, Stage};

/// What became of an OpenGL-style case.
#[derive(Debug)]
pub struct RoutedCase {
    /// The case's draws, for its target's engine. It has no commands if the build alone decides the case.
    pub script: Script,
    /// Its programs, or why the case has ended.
    pub routed: Routed,
    /// The GLSL as the compiler got it, which messages refer to.
    pub sources: Vec<EmittedShader>,
}

impl Router {
    /// Builds the programs of `case`, judges how that ends, and takes what was built to the route's target.
    pub fn route_opengl(&mut self, case: &Case, route: Route, on_step: &mut dyn FnMut(Step)) -> RoutedCase {
        on_step(Step::Translate);
        let (mut script, mut sources) = (Script::default(), Vec::new());
        let built = Device::new(case, route).and_then(|device| {
            sources = build::sources(case, &device);
            let Some(Built { modules, map }) = build::judge(case, &device, &sources)? else { return Ok(Vec::new()) };
            let (stages, modules): (Vec<Stage>, _) = modules.into_iter().unzip();
            script = draws::script(case, &stages, &map, &device)?;
            Ok(modules)
        });
        let routed = match built {
            // Where no driver will see a translation, a validator must.
            Ok(linked) => {
                let validate = self.validate || script.commands.is_empty();
                Trip { linked, validate, ..Trip::new(self, &script, route, on_step) }.finish()
            }
            Err(stop) => Routed { programs: Err(stop), emitted: Vec::new() },
        };
        RoutedCase { script, routed, sources }
    }
}

fn not_implemented(step: Step, what: impl Into<String>) -> Stop {
    Stop::skip(step, SkipReason::NotImplemented(what.into()))
}

/// A failure of `case`, with its place.
fn failure(case: &Case, step: Step, message: impl std::fmt::Display) -> Stop {
    Stop::fail(step, format_args!("{}:{}: {message}", case.path.display(), case.line))
}

/// Skips a route that has no part for our front end.
fn check_route(route: Route) -> Result<(), Stop> {
    match route {
        Route { target: Target::Native, .. } => Err(not_implemented(Step::Pipeline, "an OpenGL engine")),
        Route { via: Some(via), .. } => Err(not_implemented(Step::OutsideCompile, format!("OpenGL's GLSL via {via}"))),
        _ => Ok(()),
    }
}
