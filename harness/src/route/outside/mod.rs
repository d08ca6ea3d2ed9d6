//! An outside emitter in the place of our translator: what it is given, and how its output reaches each engine.

mod metal;
mod numbering;
mod opengl;
mod spirv;
mod vulkan;
mod wgsl;

use std::ptr;

use rspirv::spirv::{BuiltIn, Op, StorageClass};
use shaderproof_translator::back;

use self::numbering::Numbering;
use super::tools::{Rejection, Rules};
use super::{EmittedShader, Target, Trip, spirv_minor};
use crate::engine::RoutedProgram;
use crate::outcome::{Cause, SkipReason, Step, Stop};
use crate::registry::{Base, Bindings, Convention, Emitter, Input, Name, Refusal, Request, guest};
use crate::script::{Action, Draw, Pipeline, Program, ProgramStage, Source};

/// One program on its way through an emitter.
struct Passage<'a> {
    name: Name,
    emitter: &'a dyn Emitter,
    convention: &'a Convention,
    version: Option<u16>,
    pipelines: Vec<&'a Pipeline>,
    numbering: Numbering,
    /// Each stage, with its module as the emitter gets it.
    stages: Vec<(&'a ProgramStage, Vec<u32>)>,
}

/// The skip for something that the harness cannot do for an outside emitter.
fn cannot_run(feature: impl std::fmt::Display) -> Stop {
    Stop::skip(Step::Translate, SkipReason::NotImplemented(format!("{feature}, with an outside emitter")))
}

impl Trip<'_> {
    pub(super) fn outside(&mut self, name: Name) -> Result<Vec<RoutedProgram>, Stop> {
        let emitter =
            self.router.registry.find_emitter(name).map_err(|message| Stop::fail(Step::Translate, message))?;
        let (script, target) = (self.script, self.route.target);
        let convention =
            emitter.convention(target.language()).ok_or_else(|| cannot_run(format_args!("target {target}")))?;
        self.convention = self.convention.and_value(&convention);
        if script.programs.iter().all(|program| program.stages.is_empty()) {
            return Err(cannot_run("a case that leaves no shader to translate"));
        }
        // A case whose own shaders are at fault ends here, before the emitter has any part in it.
        let passages = script.programs.iter().map(|program| self.prepare(name, &*emitter, &convention, program));
        let passages = passages.collect::<Result<Vec<_>, _>>()?;
        let finish = |passage| match target.language() {
            Target::Wgsl => self.outside_wgsl(passage),
            Target::Glsl | Target::Essl => self.outside_opengl(passage),
            Target::Msl => self.outside_metal(passage),
            _ => self.outside_vulkan(passage),
        };
        passages.iter().map(finish).map(|shaders| Ok(RoutedProgram { shaders: shaders? })).collect()
    }

    /// Whether our translator must make a stage's SPIR-V, as `native` has none for it.
    fn needs_our_spirv(&self, stage: &ProgramStage) -> bool {
        matches!(self.script[stage.shader].source, Source::Linked | Source::Tgsi(_))
            || !(stage.passes.is_empty() && self.script.options.is_empty() && self.route.pass.is_none())
    }

    fn module_for_emitter(&mut self, stage: &ProgramStage) -> Result<Vec<u32>, Stop> {
        if !self.needs_our_spirv(stage) {
            return self.outside_compiled(stage);
        }
        let output = back::spirv::emit(self.read(stage)?, &Default::default());
        let module = output.map_err(|error| self.stop(stage, error))?.code;
        self.check_valid(&module).map_err(|rejection| {
            Stop::fail(
                Step::Translate,
                format_args!("our SPIR-V for the emitter: {}", rejection.located(&self.script[stage.shader].name, 1)),
            )
        })?;
        Ok(module)
    }

    /// Holds a module to the rules that `native` is held to.
    fn check_valid(&self, module: &[u32]) -> Result<(), Rejection> {
        self.router.tools.spirv_tools()?.validate(module, Rules::Universal)
    }

    fn text_for_emitter(&self, stage: &ProgramStage, input: Input) -> Result<&str, Stop> {
        match (input, &self.script[stage.shader].source) {
            _ if self.needs_our_spirv(stage) || !stage.optimizations.is_empty() => {}
            (_, Source::Glsl(text) | Source::Hlsl(text)) if text.contains("#include") => {}
            (Input::Glsl, Source::Glsl(text)) | (Input::Hlsl, Source::Hlsl(text)) => return Ok(text),
            _ => {}
        }
        Err(cannot_run(format_args!("a shader that is not plain {}", input.extension().to_uppercase())))
    }

    /// Skips a program that reads a base which is not zero, and which the emitter's output takes to be.
    fn check_bases(&self, convention: &Convention, pipelines: &[&Pipeline], module: &[u32]) -> Result<(), Stop> {
        let draws = self.script.commands.iter().filter_map(|command| match &command.action {
            Action::Draw(draw) if pipelines.iter().any(|&own| ptr::eq(own, &self.script[draw.pipeline])) => Some(draw),
            _ => None,
        });
        for base in &convention.zero_bases {
            let (built_ins, first, what): (_, fn(&Draw) -> u32, _) = match base {
                Base::Vertex => (
                    [BuiltIn::VertexIndex, BuiltIn::BaseVertex],
                    |draw| draw.indices.map_or(draw.vertices.start, |indices| indices.vertex_offset),
                    "vertex",
                ),
                Base::Instance => {
                    ([BuiltIn::InstanceIndex, BuiltIn::BaseInstance], |draw| draw.instances.start, "instance")
                }
            };
            if draws.clone().any(|draw| first(draw) != 0) && spirv::declares(module, &built_ins) {
                return Err(cannot_run(format_args!("a base {what} other than 0")));
            }
        }
        Ok(())
    }

    /// Runs the emitter on one stage, and keeps what it got and what it wrote.
    fn emit_outside(&mut self, passage: &Passage<'_>, stage: &ProgramStage, module: &[u32]) -> Result<Vec<u8>, Stop> {
        let Passage { name, emitter, convention, version, .. } = *passage;
        let (shader, target) = (&self.script[stage.shader].name, self.route.target.language());
        let input = match convention.input {
            Input::Spirv => bytemuck::cast_slice(module).to_vec(),
            language => self.text_for_emitter(stage, language)?.into(),
        };
        if convention.input == Input::Spirv {
            self.inputs.push(EmittedShader { name: shader.clone(), extension: "input.spv", bytes: input.clone() });
        }
        let request = Request {
            input: &input,
            target,
            version,
            stage: stage.stage,
            entry_point: &stage.entry_point,
            spirv_minor: spirv_minor(module),
            spare_binding: passage.numbering.spare,
        };
        (self.on_step)(Step::Emit);
        let emitted = guest::run(|| emitter.emit(&request));
        let cause = match emitted.unwrap_or_else(|panic| Err(Refusal::Crash(format!("it panicked: {panic}")))) {
            Ok(code) => {
                self.keep(stage, target.extension(), &code);
                (self.on_step)(Step::OutsideCompile);
                return if code.is_empty() { Err(self.unreadable(stage, "is empty")) } else { Ok(code) };
            }
            Err(Refusal::CannotRun(feature)) => return Err(cannot_run(feature)),
            Err(Refusal::Unsupported(message)) => Cause::Skip(SkipReason::EmitterLacks(message)),
            Err(Refusal::Error(message)) => Cause::Fail(format!("{name} refuses shader {shader}: {message}")),
            Err(Refusal::Crash(message)) => Cause::EmitterCrash(format!("{name} crashed: {}", message.trim_end())),
            Err(Refusal::Hang(message)) => Cause::EmitterHang(format!("{name} hung: {message}")),
        };
        Err(Stop { step: Step::Emit, cause })
    }

    fn emit_text(&mut self, passage: &Passage<'_>, stage: &ProgramStage, module: &[u32]) -> Result<String, Stop> {
        let text = String::from_utf8(self.emit_outside(passage, stage, module)?).ok();
        text.filter(|text| !text.contains('\0')).ok_or_else(|| self.unreadable(stage, "is not text"))
    }

    /// The failure for output that is not fit for a compiler or an engine.
    fn unreadable(&self, stage: &ProgramStage, fault: impl std::fmt::Display) -> Stop {
        let name = &self.script[stage.shader].name;
        Stop::fail(Step::OutsideCompile, format_args!("the translation of shader {name}: it {fault}"))
    }
}

impl<'a> Trip<'a> {
    fn prepare<'p>(
        &mut self,
        name: Name,
        emitter: &'p dyn Emitter,
        convention: &'p Convention,
        program: &'p Program,
    ) -> Result<Passage<'p>, Stop>
    where
        'a: 'p,
    {
        let script = self.script;
        let pipelines = Vec::from_iter(script.pipelines.iter().filter(|own| ptr::eq(&script[own.program], program)));
        let mut stages = Vec::new();
        for stage in &program.stages {
            let module = self.module_for_emitter(stage)?;
            self.check_bases(convention, &pipelines, &module)?;
            stages.push((stage, module));
        }
        let slots = stages.iter().flat_map(|(_, module)| spirv::slots(module)).collect();
        let numbering = Numbering::new(convention.bindings, slots, &pipelines);
        let is_text = convention.input != Input::Spirv;
        for (stage, module) in &mut stages {
            if is_text {
                self.text_for_emitter(stage, convention.input)?;
            }
            let is_left =
                convention.keeps_specialization && matches!(self.route.target, Target::Spirv | Target::VulkanGlsl);
            if !is_left && !stage.specialization.is_empty() {
                let set = spirv::set_defaults(module, &stage.specialization).filter(|()| !is_text);
                set.ok_or_else(|| cannot_run("specialization constants whose defaults cannot be set"))?;
            }
            if convention.bindings != Bindings::Kept {
                if is_text || spirv::has(module, Op::GroupDecorate) {
                    return Err(cannot_run("bindings that cannot be renumbered"));
                }
                spirv::renumber(module, |slot| numbering.target(slot));
            }
            if convention.bindings == Bindings::Named {
                *module = spirv::name_for_bindings(module, numbering.spare);
            }
        }
        let version = self.route.version.or(convention.version);
        Ok(Passage { name, emitter, convention, version, pipelines, numbering, stages })
    }
}

impl Passage<'_> {
    /// The name of a stage's entry point in its translation.
    fn entry_point<'s>(&'s self, stage: &'s ProgramStage) -> &'s str {
        self.convention.entry_point.as_deref().unwrap_or(&stage.entry_point)
    }

    /// Vulkan's drivers let a stage declare an input that nothing writes. OpenGL and Metal refuse the pair, and an emitter
    /// sees only one of them.
    fn require_written_inputs(&self) -> Result<(), Stop> {
        let is_written = |pair: &[(&ProgramStage, Vec<u32>)]| {
            spirv::locations(&pair[1].1, StorageClass::Input)
                .is_subset(&spirv::locations(&pair[0].1, StorageClass::Output))
        };
        if self.stages.windows(2).all(is_written) { Ok(()) } else { Err(cannot_run("an input that no stage writes")) }
    }

    fn require_flat(&self) -> Result<(), Stop> {
        let feature = "sets, or arrays that run into the next binding, unless bindings are flat";
        if self.numbering.is_flat() { Ok(()) } else { Err(cannot_run(feature)) }
    }
}
