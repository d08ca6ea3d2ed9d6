//! OpenGL-style cases on our targets: our front end and linker stand where the OpenGL driver's compiler would.

mod build;
mod commands;
mod device;
mod for_driver;

use self::commands::Sources;
use self::device::Device;
pub use self::for_driver::Translated;
use super::tools::Rejection;
use super::{EmittedShader, Route, Routed, Router, Trip};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::Script;
use crate::script::opengl::{Case, Language};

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
            sources = build::sources(case, |name| device.has(name));
            let assembled = self.assembled(case, &sources)?;
            let Some(built) = build::judge(case, &device, &assembled)? else { return Ok(Vec::new()) };
            let modules;
            (script, modules) = commands::script(Sources { case, device: &device, sources: &assembled }, built)?;
            Ok(modules)
        });
        let routed = match built {
            // Where no driver will see a translation, a validator must.
            Ok(linked) => {
                let validate = self.validate || script.pipelines.is_empty();
                Trip { linked, validate, ..Trip::new(self, &script, route, on_step) }.finish()
            }
            Err(stop) => stop.into(),
        };
        RoutedCase { script, routed, sources }
    }

    /// What our linker says of the programs of `case`, if they build.
    pub fn link(&self, case: &Case) -> Option<shaderproof_translator::link::ProgramMap> {
        let device = Device::new(case, super::Target::Reference.into()).ok()?;
        let sources = self.assembled(case, &build::sources(case, |name| device.has(name))).ok()?;
        Some(build::judge(case, &device, &sources).ok()??.map)
    }

    /// The sources of a case's shaders, with modules in place of SPIR-V assembly.
    fn assembled(&self, case: &Case, sources: &[EmittedShader]) -> Result<Vec<EmittedShader>, Stop> {
        let shaders = case.programs.iter().flat_map(|program| &program.shaders);
        let mut sources = sources.to_vec();
        for (_, source) in shaders.zip(&mut sources).filter(|(shader, _)| shader.language != Language::Glsl) {
            let tools = self.tools.spirv_tools().map_err(Rejection::from);
            let module = tools.and_then(|tools| tools.assemble(&String::from_utf8_lossy(&source.bytes), 0));
            let refused =
                |rejection: Rejection| failure(case, Step::OutsideCompile, rejection.located(&source.name, 1));
            source.bytes = bytemuck::cast_slice(&module.map_err(refused)?).to_vec();
        }
        Ok(sources)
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
        Route { via: Some(via), .. } => Err(not_implemented(Step::OutsideCompile, format!("OpenGL's GLSL via {via}"))),
        _ => Ok(()),
    }
}
