//! From a case's shaders to what an engine loads: outside compilers, and our translator between them.

pub mod prefix;
mod source;
mod target;
mod tools;

pub use target::{Api, Target, UnknownTarget};
pub use tools::ToolStatus;

use self::source::Sources;
use self::tools::Tools;
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::{ProgramStage, Script};

/// A shader that our translator wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EmittedShader {
    /// The source's name in the script, which may hold any character and may repeat.
    pub name: String,
    /// The file extension that tools expect for it, without the dot.
    pub extension: &'static str,
    /// The file's contents.
    pub bytes: Vec<u8>,
}

/// What became of a script's shaders.
#[derive(Debug)]
pub struct Routed {
    /// One for each of [`Script::programs`], or why there are none.
    pub programs: Result<Vec<RoutedProgram>, Stop>,
    /// All that our translator wrote, even if a later step refused it.
    pub emitted: Vec<EmittedShader>,
}

/// Compiles and translates shaders. A worker keeps one, so that the outside compilers stay warm.
pub struct Router {
    tools: Tools,
    sources: Sources,
    #[allow(dead_code)]
    validate: bool,
}

impl Router {
    /// With `validate`, every module that comes of a translation must pass spirv-val under Vulkan's rules.
    pub fn new(validate: bool) -> Self {
        Self { tools: Tools::default(), sources: Sources::default(), validate }
    }

    /// Each outside compiler's version, or what to install.
    pub fn tools(&self) -> Vec<ToolStatus> {
        self.tools.status()
    }

    /// Takes every program of `script` to `target`.
    pub fn route(&mut self, script: &Script, target: Target) -> Routed {
        let mut emitted = Vec::new();
        let programs = self.programs(script, target, &mut emitted);
        Routed { programs, emitted }
    }

    fn programs(
        &mut self,
        script: &Script,
        target: Target,
        emitted: &mut Vec<EmittedShader>,
    ) -> Result<Vec<RoutedProgram>, Stop> {
        let mut done: Vec<(&ProgramStage, RoutedShader)> = Vec::new();
        let mut programs = Vec::new();
        for program in &script.programs {
            let mut shaders = Vec::new();
            for stage in &program.stages {
                if let Some((_, shader)) = done.iter().find(|(earlier, _)| *earlier == stage) {
                    shaders.push(shader.clone());
                } else {
                    let shader = self.shader(script, stage, target, emitted)?;
                    done.push((stage, shader.clone()));
                    shaders.push(shader);
                }
            }
            programs.push(RoutedProgram { shaders });
        }
        Ok(programs)
    }

    fn shader(
        &mut self,
        script: &Script,
        stage: &ProgramStage,
        target: Target,
        _emitted: &mut Vec<EmittedShader>,
    ) -> Result<RoutedShader, Stop> {
        let module = self.sources.module(&self.tools, &script[stage.shader], stage)?;
        match target {
            Target::Native => Ok(RoutedShader {
                stage: stage.stage,
                code: ShaderCode::Spirv(module),
                entry_point: stage.entry_point.clone(),
            }),
            _ => Err(Stop::skip(Step::Translate, SkipReason::NotImplemented(format!("the target {target}")))),
        }
    }
}

/// The `x` of the SPIR-V 1.x that a module's header declares.
pub(crate) fn spirv_minor(module: &[u32]) -> u8 {
    module.get(1).map_or(0, |version| version.to_le_bytes()[1])
}
