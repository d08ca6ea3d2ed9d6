//! A case's program, or its pipeline of separable programs.

use std::collections::BTreeMap;

use glow::{self as gl, HasContext};
use shaderproof_translator::link::Subroutine;

use super::Compiler;
use super::uniforms::{self, Blocks};
use crate::engine::EngineError;
use crate::engine::gl::context::{Context, c_name, text};
use crate::engine::gl::names::SHADER_INCLUDE;
use crate::engine::gl::program::{Names, ProgramSource, stage_names};
use crate::script::Stage;
use crate::script::opengl::{Case, Component, Expected, Refusal, Shape, Uniform, Value};

pub(super) struct Linked {
    pub program: gl::Program,
    pub stages: Vec<Stage>,
    pub blocks: Blocks,
    pub names: Names,
    /// Whether it is a translation to a version that has `int` in place of `uint`.
    pub lacks_unsigned: bool,
    subroutines: Vec<Subroutine>,
}

impl Linked {
    fn new(program: gl::Program, source: &ProgramSource) -> Self {
        let stages = source.shaders.iter().map(|shader| shader.stage).collect();
        Self {
            program,
            stages,
            blocks: Blocks::default(),
            names: source.names(),
            lacks_unsigned: source
                .interfaces()
                .map(|(_, interface)| interface.version)
                .max()
                .is_some_and(|it| it < 130),
            subroutines: source.subroutines.clone(),
        }
    }
}

#[derive(Default)]
pub(super) struct Programs {
    linked: Vec<Linked>,
    /// Present if the programs are separable.
    pipeline: Option<u32>,
    /// The stage whose program alone takes uniforms.
    active: Option<Stage>,
    /// The function for each location of a stage's subroutine uniforms.
    subroutines: BTreeMap<Stage, Vec<u32>>,
}

impl Programs {
    pub fn build(
        &mut self,
        gl: &Context<'_>,
        case: &Case,
        sources: &[ProgramSource],
        compiler: Compiler,
    ) -> Result<Result<(), Refusal>, EngineError> {
        let is_original = compiler == Compiler::Driver;
        // The first file of a name counts, so it is given last.
        for (name, contents) in case.includes.iter().rev().filter(|_| is_original) {
            let [(name_length, name), (length, contents)] =
                [name, contents].map(|text| (text.len() as i32, text.as_ptr().cast()));
            // SAFETY: each string comes with its length.
            unsafe { (gl.more.NamedStringARB)(SHADER_INCLUDE, name_length, name, length, contents) };
        }
        let include_paths = if is_original { case.include_paths.as_slice() } else { &[] };
        let mut compiled = Vec::new();
        for source in sources {
            let shaders = source.shaders.iter().map(|shader| gl.compile(shader, include_paths));
            match shaders.collect::<Result<Result<Vec<_>, _>, _>>()? {
                Ok(shaders) => compiled.push(shaders),
                Err(refusal) => return Ok(Err(refusal)),
            }
        }
        if matches!(case.expected, Expected::Compiles | Expected::CompileError) {
            return Ok(Ok(()));
        }
        // Without shaders, every stage is fixed function.
        for (source, shaders) in sources.iter().zip(compiled).filter(|(_, shaders)| !shaders.is_empty()) {
            match gl.link(source, &shaders)? {
                Ok(program) => self.linked.push(Linked::new(program, source)),
                Err(refusal) => return Ok(Err(refusal)),
            }
        }
        if sources.iter().any(|source| source.separable) {
            // SAFETY: there is room for the one name.
            unsafe { (gl.more.GenProgramPipelines)(1, self.pipeline.insert(0)) };
        }
        self.make_current(gl);
        if !case.commands.is_empty() {
            let mut taken = Vec::new();
            for linked in &mut self.linked {
                linked.blocks = Blocks::new(gl, linked.program, &mut taken)?;
            }
        }
        let must_fit = self.linked.len() > 1 || case.expected == Expected::ValidationError;
        Ok(self.pipeline.filter(|_| must_fit).map_or(Ok(()), |pipeline| validate(gl, pipeline)))
    }

    fn make_current(&self, gl: &Context<'_>) {
        // SAFETY: the context is current.
        unsafe {
            let Some(pipeline) = self.pipeline else { return gl.use_program(self.first()) };
            (gl.more.BindProgramPipeline)(pipeline);
            for Linked { program, stages, .. } in &self.linked {
                let bits = stages.iter().fold(0, |bits, &stage| bits | stage_names(stage).1);
                (gl.more.UseProgramStages)(pipeline, bits, program.0.get());
            }
        }
    }

    /// The program that queries are about.
    pub fn first(&self) -> Option<gl::Program> {
        self.chosen().next().map(|linked| linked.program)
    }

    pub fn of(&self, stage: Stage) -> Option<&Linked> {
        self.linked.iter().find(|linked| linked.stages.contains(&stage))
    }

    pub fn activate(&mut self, stage: Stage) {
        self.active = Some(stage);
    }

    /// The programs that take uniforms.
    pub fn chosen(&self) -> impl Iterator<Item = &Linked> {
        self.linked.iter().filter(|linked| self.active.is_none_or(|stage| linked.stages.contains(&stage)))
    }

    /// Sends `glUniform` calls to `program`.
    pub fn aim_uniforms(&self, gl: &Context<'_>, program: gl::Program) {
        if let Some(pipeline) = self.pipeline {
            // SAFETY: the context is current.
            unsafe { (gl.more.ActiveShaderProgram)(pipeline, program.0.get()) }
        }
    }

    pub fn select_subroutine(
        &mut self,
        gl: &Context<'_>,
        stage: Stage,
        uniform: &str,
        function: &str,
    ) -> Result<(), EngineError> {
        let absent = |what: &str| EngineError::Execute(format!("the {stage:?} stage has no {what}"));
        let is_meant = |own: &&Subroutine| own.stage.extension() == stage.extension() && own.name == function;
        if let Some(own) = self.of(stage).and_then(|linked| linked.subroutines.iter().find(is_meant)) {
            let value = Value { shape: Shape { columns: 1, rows: 1 }, components: vec![Component::Uint(own.index)] };
            return uniforms::set(gl, self, &Uniform::named(format!("{}:{uniform}", own.stage)), &value).map(drop);
        }
        let (program, kind) = (self.of(stage).ok_or_else(|| absent("shader"))?.program.0.get(), stage_names(stage).0);
        // SAFETY: each answer is one number, and each name ends in a zero byte.
        let (selected, location, index) = unsafe {
            let current = |location| {
                let mut index = 0;
                (gl.more.GetUniformSubroutineuiv)(kind, location, &mut index);
                index
            };
            let mut count = 0;
            (gl.more.GetProgramStageiv)(program, kind, gl::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS, &mut count);
            let selected = self.subroutines.entry(stage).or_insert_with(|| (0..count).map(current).collect());
            let location = (gl.more.GetSubroutineUniformLocation)(program, kind, c_name(uniform).as_ptr());
            (selected, location, (gl.more.GetSubroutineIndex)(program, kind, c_name(function).as_ptr()))
        };
        if index == gl::INVALID_INDEX {
            return Err(absent(&format!("subroutine `{function}`")));
        }
        let place = usize::try_from(location).ok().and_then(|location| selected.get_mut(location));
        *place.ok_or_else(|| absent(&format!("subroutine uniform `{uniform}`")))? = index;
        Ok(())
    }

    /// OpenGL forgets subroutines whenever a program becomes current, so they are given before each use.
    pub fn give_subroutines(&self, gl: &Context<'_>) {
        for (&stage, indices) in &self.subroutines {
            // SAFETY: the list has that length.
            unsafe { (gl.more.UniformSubroutinesuiv)(stage_names(stage).0, indices.len() as i32, indices.as_ptr()) }
        }
    }

    pub fn reload(&mut self, gl: &Context<'_>) -> Result<(), EngineError> {
        gl.is.require(gl.limit(gl::NUM_PROGRAM_BINARY_FORMATS) > 0, "program binaries")?;
        for linked in &mut self.linked {
            // SAFETY: the context is current.
            let is_loaded = unsafe {
                let binary = gl.get_program_binary(linked.program);
                binary.inspect(|binary| gl.program_binary(linked.program, binary)).is_some()
                    && gl.get_program_link_status(linked.program)
            };
            if !is_loaded {
                return Err(EngineError::Execute("the driver does not take back its own program binary".into()));
            }
            linked.blocks.bind(gl, linked.program);
        }
        self.make_current(gl);
        Ok(())
    }
}

fn validate(gl: &Context<'_>, pipeline: u32) -> Result<(), Refusal> {
    let mut is_valid = 0;
    // SAFETY: the status is one number, and the log has the room that it is said to have.
    unsafe {
        (gl.more.ValidateProgramPipeline)(pipeline);
        (gl.more.GetProgramPipelineiv)(pipeline, gl::VALIDATE_STATUS, &mut is_valid);
        let log = || text(|room, length, log| (gl.more.GetProgramPipelineInfoLog)(pipeline, room, length, log));
        if is_valid != 0 { Ok(()) } else { Err(Refusal::Validation(log())) }
    }
}
