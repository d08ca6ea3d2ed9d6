//! From a case's shaders to what an engine loads: outside compilers, and our translator between them.

mod compiled;
mod front;
mod glsl;
mod hlsl;
mod includes;
pub mod msl;
mod opengl;
mod outside;
mod passthrough;
pub mod prefix;
mod reference;
mod source;
mod target;
mod tgsi;
mod tools;
mod translate;
mod wgsl;
mod writing;

pub use opengl::{RoutedCase, Translated};
pub use reference::interpret;
use shaderproof_translator::ir::Module;
pub use target::{Api, Route, Target, UnknownTarget, Via};
pub use tools::{HLSL_COMPILER, ToolStatus};

use self::source::Sources;
use self::tools::Tools;
use crate::digest::Digest;
use crate::engine::cpu::InterpreterOptions;
use crate::engine::gl::Implementation;
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode};
use crate::outcome::{SkipReason, Step, Stop};
use crate::registry::Registry;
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
    /// The SPIR-V that an outside emitter got.
    pub inputs: Vec<EmittedShader>,
    /// The hash of what decides, beside its output, how that is run.
    pub(crate) convention: Digest,
}

impl From<Stop> for Routed {
    fn from(stop: Stop) -> Self {
        Self { programs: Err(stop), emitted: Vec::new(), inputs: Vec::new(), convention: Digest::default() }
    }
}

/// Compiles and translates shaders. A worker keeps one, so that the outside compilers stay warm.
pub struct Router {
    tools: Tools,
    sources: Sources,
    registry: Registry,
    validate: bool,
    /// That of the interpreters which `reference` makes.
    pub step_limit: u64,
}

impl Router {
    /// With `validate`, every module that comes of a translation must pass spirv-val under Vulkan's rules.
    pub fn new(validate: bool) -> Self {
        Self::with(Registry::new(), validate)
    }

    /// The same, for routes that name something in `registry`.
    pub fn with(registry: Registry, validate: bool) -> Self {
        Self {
            tools: Tools::default(),
            sources: Sources::default(),
            registry,
            validate,
            step_limit: InterpreterOptions::STEP_LIMIT,
        }
    }

    /// Each outside compiler's version, or what to install.
    pub fn tools(&self) -> Vec<ToolStatus> {
        self.tools.status()
    }

    /// The same for the compiler that only this target needs, if it has one.
    pub fn compiler_of(&self, target: Target) -> Option<ToolStatus> {
        let version = || self.tools.compiler(target).map(|compiler| compiler.version().to_owned());
        compiled::toolchain(target).map(|(name, _)| ToolStatus { name, required: false, version: version() })
    }

    /// Takes every program of `script` to the route's target. `on_step` hears each step start, so that a crash can be placed.
    ///
    /// `glsl` and `essl` write for what `opengl` can do.
    pub fn route(
        &mut self,
        script: &Script,
        route: Route,
        opengl: Option<&Implementation>,
        on_step: &mut dyn FnMut(Step),
    ) -> Routed {
        Trip { opengl, ..Trip::new(self, script, route, on_step) }.finish()
    }
}

/// One script on its way to one target.
struct Trip<'a> {
    router: &'a mut Router,
    script: &'a Script,
    route: Route,
    /// The module of each [linked](crate::script::Source::Linked) shader.
    linked: Vec<Module>,
    opengl: Option<&'a Implementation>,
    /// Whether each translation must pass a validator.
    validate: bool,
    on_step: &'a mut dyn FnMut(Step),
    emitted: Vec<EmittedShader>,
    inputs: Vec<EmittedShader>,
    convention: Digest,
}

impl<'a> Trip<'a> {
    fn new(router: &'a mut Router, script: &'a Script, route: Route, on_step: &'a mut dyn FnMut(Step)) -> Self {
        Self {
            validate: router.validate,
            router,
            script,
            route,
            linked: Vec::new(),
            opengl: None,
            on_step,
            emitted: Vec::new(),
            inputs: Vec::new(),
            convention: Digest::default(),
        }
    }

    fn finish(mut self) -> Routed {
        Routed { programs: self.programs(), emitted: self.emitted, inputs: self.inputs, convention: self.convention }
    }

    fn programs(&mut self) -> Result<Vec<RoutedProgram>, Stop> {
        if let Some(emitter) = self.route.active_emitter() {
            return self.outside(emitter);
        }
        match self.route.target {
            Target::Native => self.stage_by_stage(Self::native),
            Target::Reference => self.stage_by_stage(Self::reference),
            Target::Cpp => self.compiled(Self::cpp),
            Target::Msl => self.script.programs.iter().map(|program| self.msl(program)).collect(),
            Target::MslOnMetal => self.script.programs.iter().map(|program| self.msl_on_metal(program)).collect(),
            Target::Spirv => self.stage_by_stage(Self::spirv),
            Target::SpirvOnWgpu => {
                self.script.programs.iter().map(|program| self.passthrough(program, Self::spirv_for_wgpu)).collect()
            }
            Target::Hlsl => self.script.programs.iter().map(|program| self.hlsl(program)).collect(),
            Target::HlslOnWgpu => self.script.programs.iter().map(|program| self.hlsl_on_wgpu(program)).collect(),
            Target::VulkanGlsl => self.stage_by_stage(Self::vulkan_glsl),
            Target::Glsl | Target::Essl => {
                let driver = self.opengl.ok_or_else(|| Stop::fail(Step::Translate, "GLSL needs an OpenGL driver"))?;
                self.script.programs.iter().map(|program| self.glsl(program, driver)).collect()
            }
            Target::Wgsl | Target::WgslOnGl => self.script.programs.iter().map(|program| self.wgsl(program)).collect(),
        }
    }

    /// For a target whose stages do not depend on one another, so that one which programs share is routed once.
    fn stage_by_stage(
        &mut self,
        route: fn(&mut Self, &ProgramStage) -> Result<RoutedShader, Stop>,
    ) -> Result<Vec<RoutedProgram>, Stop> {
        let mut done: Vec<(&ProgramStage, RoutedShader)> = Vec::new();
        let mut programs = Vec::new();
        for program in &self.script.programs {
            let mut shaders = Vec::new();
            for stage in &program.stages {
                if let Some((_, shader)) = done.iter().find(|(earlier, _)| *earlier == stage) {
                    shaders.push(shader.clone());
                } else {
                    let shader = route(self, stage)?;
                    done.push((stage, shader.clone()));
                    shaders.push(shader);
                }
            }
            programs.push(RoutedProgram { shaders });
        }
        Ok(programs)
    }

    /// What the outside compilers make of a shader.
    fn outside_compiled(&mut self, stage: &ProgramStage) -> Result<Vec<u32>, Stop> {
        (self.on_step)(Step::OutsideCompile);
        self.router.sources.module(&self.router.tools, &self.script[stage.shader], stage)
    }

    fn native(&mut self, stage: &ProgramStage) -> Result<RoutedShader, Stop> {
        if !stage.passes.is_empty() {
            let passes = format!("our translator's passes ({})", stage.passes.join(" "));
            return Err(Stop::skip(Step::Translate, SkipReason::TargetCannotExpress(passes)));
        }
        let code = ShaderCode::Spirv(self.outside_compiled(stage)?);
        Ok(RoutedShader { stage: stage.stage, code, entry_point: stage.entry_point.clone() })
    }
}

/// The `x` of the SPIR-V 1.x that a module's header declares.
pub(crate) fn spirv_minor(module: &[u32]) -> u8 {
    module.get(1).map_or(0, |version| version.to_le_bytes()[1])
}
