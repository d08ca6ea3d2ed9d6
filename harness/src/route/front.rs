//! From a script's shader to our IR, through the front end that its language and the route choose.

use std::sync::Arc;

use shaderproof_translator::front::glsl::{self, Failure, Spec};
use shaderproof_translator::ir::{Module, SpirvVersion};
use shaderproof_translator::passes::Rewrites;
use shaderproof_translator::passes::specialize::set_defaults;
use shaderproof_translator::{Error, Place, back, front};

use super::includes::Includes;
use super::tools::optimize;
use super::translate::ir_stage;
use super::{Api, Route, Trip};
use crate::outcome::{Step, Stop};
use crate::registry::{Registry, guest};
use crate::script::{Program, ProgramStage, Shader, Source};

/// Applies the route's pass, if it has one.
pub(super) fn apply_pass(registry: &Registry, route: Route, module: &mut Module) -> Result<(), Error> {
    let Some(name) = route.active_pass() else { return Ok(()) };
    let pass = registry.find_pass(name).map_err(|message| Error::invalid(Place::Module, message))?;
    guest::run(|| pass.apply(module))
        .map_err(|panic| Error::invalid(Place::Module, format_args!("the pass `{name}` panicked: {panic}")))?
}

impl Trip<'_> {
    /// The module of `stage`, with its entry point alone, after the passes that the script and the route name.
    pub(super) fn read(&mut self, stage: &ProgramStage) -> Result<Module, Stop> {
        let mut module = self.read_source(stage)?;
        let flags: Vec<_> = self.script.options.iter().chain(&stage.passes).map(String::as_str).collect();
        if !flags.is_empty() {
            let passes = Rewrites::from_flags(flags).map_err(|error| {
                let cause = error.to_string().lines().next().unwrap_or_default().replacen("error", "options", 1);
                Stop::fail(Step::Parse, format_args!("{}:1: {cause}", self.script.path.display()))
            })?;
            passes.apply(&mut module, &mut Default::default()).map_err(|error| self.stop(stage, error))?;
        }
        apply_pass(&self.router.registry, self.route, &mut module).map_err(|error| self.stop(stage, error))?;
        Ok(module)
    }

    /// Every stage's module, with the case's constants as its defaults, since they may size what links the stages.
    pub(super) fn read_stages(&mut self, program: &Program) -> Result<Vec<Module>, Stop> {
        let read = |stage: &ProgramStage| {
            let mut module = self.read(stage)?;
            set_defaults(&mut module, &stage.constants());
            Ok(module)
        };
        program.stages.iter().map(read).collect()
    }

    fn read_source(&mut self, stage: &ProgramStage) -> Result<Module, Stop> {
        match &self.script[stage.shader].source {
            Source::Linked => {
                (self.on_step)(Step::Translate);
                Ok(self.linked[stage.shader.0].clone())
            }
            Source::Glsl(text) if self.route.via.is_none() => self.read_glsl(stage, text),
            Source::Tgsi(text) => {
                let module = self.read_tgsi(stage, text)?;
                if stage.optimizations.is_empty() { Ok(module) } else { self.optimized(stage, module) }
            }
            Source::Spirv(words) if stage.optimizations.is_empty() => {
                (self.on_step)(Step::Translate);
                let read = front::spirv::read(words);
                // The CPU engine needs no outside tool, and `PASSTHROUGH` is such a module. Our reader still verifies it.
                let is_alone = self.route.target.api() == Some(Api::Cpu) && self.router.tools.spirv_tools().is_err();
                // Past a limit, spirv-val may take minutes and all the memory there is.
                if !is_alone && !matches!(read, Err(Error::Limit(_))) {
                    self.outside_compiled(stage)?;
                    (self.on_step)(Step::Translate);
                }
                self.entry_point_of(stage, read)
            }
            _ => self.outside_compiled(stage).and_then(|words| self.read_spirv(stage, &words)),
        }
    }

    fn read_glsl(&mut self, stage: &ProgramStage, text: &str) -> Result<Module, Stop> {
        (self.on_step)(Step::Translate);
        let Shader { path, first_line, environment, includes, .. } = &self.script[stage.shader];
        let name = &*path.to_string_lossy();
        let options = glsl::Options {
            spec: Some(Spec::Vulkan),
            includer: Some(Arc::new(Includes { files: includes.clone(), folders: Vec::new() })),
            ..glsl::Options::new(ir_stage(stage.stage))
        };
        let compiled = glsl::compile(&[glsl::Source { name, text: text.as_bytes() }], &options);
        let mut module = match compiled {
            Ok(shader) => shader.module,
            Err(Failure::Rejected(mut log)) => {
                let positions = log.0.iter_mut().filter_map(|diagnostic| diagnostic.position.as_mut());
                positions.filter(|position| position.file == name).for_each(|position| position.line += first_line - 1);
                return Err(Stop::fail(Step::Translate, log));
            }
            Err(failure) => return Err(self.stop(stage, failure.into())),
        };
        module.select_entry_point(Some(&stage.entry_point), None).map_err(|error| self.stop(stage, error))?;
        module.source.spirv = environment.and_then(|environment| SpirvVersion::new(environment.spirv_minor));
        if stage.optimizations.is_empty() { Ok(module) } else { self.optimized(stage, module) }
    }

    /// spirv-opt takes only SPIR-V, so it gets ours.
    fn optimized(&mut self, stage: &ProgramStage, module: Module) -> Result<Module, Stop> {
        let output = back::spirv::emit(module, &Default::default()).map_err(|error| self.stop(stage, error))?;
        (self.on_step)(Step::OutsideCompile);
        let optimized = optimize(&output.code, &stage.optimizations);
        let words = optimized.map_err(|rejection| self.refused(stage, "spirv-opt", &rejection))?;
        self.read_spirv(stage, &words)
    }

    fn read_spirv(&mut self, stage: &ProgramStage, words: &[u32]) -> Result<Module, Stop> {
        (self.on_step)(Step::Translate);
        self.entry_point_of(stage, front::spirv::read(words))
    }

    fn entry_point_of(&mut self, stage: &ProgramStage, read: Result<Module, Error>) -> Result<Module, Stop> {
        let read = read.and_then(|mut module| {
            module.select_entry_point(Some(&stage.entry_point), Some(ir_stage(stage.stage)))?;
            Ok(module)
        });
        read.map_err(|error| self.stop(stage, error))
    }
}
