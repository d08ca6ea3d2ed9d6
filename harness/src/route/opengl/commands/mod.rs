//! Turns the commands of an OpenGL-style case into a script's: it keeps OpenGL's state, and binds by the linker's map.

mod bindings;
mod draws;
mod fixed_function;
mod framebuffers;
mod primitives;
mod programs;
mod queries;
mod textures;
mod uniforms;
mod vertices;

use std::collections::HashMap;

use shaderproof_translator::ir::Module;

use self::fixed_function::FixedFunction;
use self::programs::Key;
pub(super) use self::programs::Sources;
use self::textures::Textures;
use self::uniforms::{Block, Setting};
use super::build::Built;
use super::not_implemented;
use crate::outcome::{Step, Stop};
use crate::script::build::{Builder, program_stage};
use crate::script::opengl::{self, BufferSlot, Case, Framebuffer};
use crate::script::{Action, BufferId, Check, Dispatch, Probe, ProgramId, Script, Source, Stage};

/// The script of `case`, and the module that each of its shaders stands for.
pub(super) fn script(sources: Sources<'_>, built: Built) -> Result<(Script, Vec<Module>), Stop> {
    let case = sources.case;
    let mut context = Context {
        case,
        sources,
        builder: Builder::new(&case.path),
        line: case.line,
        variants: vec![Variant::new(None, built)],
        modules: Vec::new(),
        settings: Vec::new(),
        active_stage: None,
        fixed: FixedFunction::new(case.window),
        textures: Textures::default(),
        buffers: HashMap::new(),
        own: HashMap::new(),
        draw_to: Framebuffer::Window,
        read_from: Framebuffer::Window,
    };
    for command in &case.commands {
        context.line = command.line;
        context.command(&command.action)?;
    }
    // Shaders that nothing runs are translated all the same.
    if context.modules.is_empty() && !case.programs.is_empty() {
        context.program(0);
    }
    Ok((context.builder.finish(), context.modules))
}

/// The programs as they are linked for some state.
struct Variant {
    /// Absent for the first link, which knows nothing of the draws.
    key: Option<Key>,
    built: Built,
    /// Present once a command has used it.
    program: Option<ProgramId>,
    blocks: Vec<Block>,
    /// The unit of each sampler or image whose uniform has been set, by descriptor and element.
    units: HashMap<(usize, usize), u32>,
    /// How many of the settings it has seen.
    applied: usize,
}

impl Variant {
    fn new(key: Option<Key>, built: Built) -> Self {
        Self { key, blocks: Block::all(&built.map), built, program: None, units: HashMap::new(), applied: 0 }
    }

    fn module(&self, stage: Stage) -> Option<&Module> {
        self.built.modules.iter().find(|module| module.0 == stage).map(|module| &module.1)
    }
}

/// What an OpenGL context would hold.
struct Context<'a> {
    case: &'a Case,
    sources: Sources<'a>,
    builder: Builder,
    line: u32,
    variants: Vec<Variant>,
    modules: Vec<Module>,
    /// Every uniform command so far, since a variant that is linked later needs them all.
    settings: Vec<Setting>,
    active_stage: Option<Stage>,
    fixed: FixedFunction,
    textures: Textures,
    buffers: HashMap<BufferSlot, BufferId>,
    /// The buffers and images that the case does not make itself, by name.
    own: HashMap<String, BufferId>,
    draw_to: Framebuffer,
    read_from: Framebuffer,
}

impl Context<'_> {
    fn command(&mut self, action: &opengl::Action) -> Result<(), Stop> {
        use opengl::Action as Gl;
        match action {
            Gl::Uniform(uniform, value) => self.set_uniform(uniform, value)?,
            &Gl::ActiveProgram(stage) => self.active_stage = Some(stage),
            Gl::Subroutine { stage, uniform, function } => self.select_subroutine(*stage, uniform, function)?,
            Gl::Set(state) => self.fixed.set(state)?,
            &Gl::BindTexture { unit, texture, sampling } => self.bind_texture(unit, texture, sampling),
            &Gl::BindImage { unit, texture, format } => _ = self.textures.images.insert(unit, (texture, format)),
            Gl::NewBuffer(slot, 0) => _ = self.buffers.remove(slot),
            &Gl::NewBuffer(slot, size) => {
                let name = self.fresh_name(&slot.to_string());
                self.buffers.insert(slot, self.builder.blank_buffer(&name, size));
            }
            Gl::WriteBuffer { slot, offset, bytes } => {
                self.push(Action::Write { buffer: self.buffers[slot], offset: *offset, bytes: bytes.clone() });
            }
            Gl::DrawTo(framebuffer) => self.draw_to = framebuffer.clone(),
            Gl::ReadFrom(framebuffer) => self.read_from = framebuffer.clone(),
            &Gl::Clear { color, depth } => self.clear(color, depth)?,
            Gl::Blit(_) => self.blit()?,
            Gl::Draw(draw) => self.draw(draw)?,
            Gl::Dispatch { size: Some(_), .. } => return Err(left_out("variable workgroup sizes")),
            &Gl::Dispatch { workgroups, .. } => {
                if !self.case.has_stage(Stage::Compute) {
                    return Err(self.failure("there is no compute shader"));
                }
                self.run(0, None, |pipeline| Action::Dispatch(Dispatch { pipeline, workgroups }))?;
            }
            // Engines order every command after the one before it.
            Gl::Barrier(_) => {}
            Gl::ReloadProgram => return Err(left_out("program binaries")),
            Gl::Probe { pixels, .. } => self.probe(pixels)?,
            &Gl::ProbeDepth { pixel, depth } => self.probe_depth(pixel, depth),
            Gl::ProbeBuffer(slot, probe) => self.check(self.buffers[slot], Probe::Values(probe.clone())),
            Gl::Verify(query, expected) => self.verify(query, *expected)?,
        }
        Ok(())
    }

    fn push(&mut self, action: Action) {
        self.builder.command(self.line, action);
    }

    fn check(&mut self, buffer: BufferId, probe: Probe) {
        self.push(Action::Check(Check { buffer, probe }));
    }

    fn failure(&self, message: impl std::fmt::Display) -> Stop {
        Stop::fail(Step::Pipeline, format_args!("{}:{}: {message}", self.case.path.display(), self.line))
    }

    /// Outputs are known by their names, so a second buffer of one name is told apart by its line.
    fn fresh_name(&self, name: &str) -> String {
        let is_taken = self.builder.script.buffers.iter().any(|buffer| buffer.name == name);
        if is_taken { format!("{name} of line {}", self.line) } else { name.to_owned() }
    }

    /// The buffer of this name, which `make` makes the first time.
    fn own(&mut self, name: &str, make: impl FnOnce(&mut Builder, &str) -> BufferId) -> BufferId {
        if !self.own.contains_key(name) {
            self.own.insert(name.to_owned(), make(&mut self.builder, name));
        }
        self.own[name]
    }

    /// The index of the variant that draws with this state.
    fn variant(&mut self, key: Key) -> Result<usize, Stop> {
        if key == self.sources.first_key() && self.sources.fixed_stages().next().is_none() {
            return Ok(0);
        }
        if let Some(known) = self.variants.iter().position(|variant| variant.key == Some(key)) {
            return Ok(known);
        }
        let built = self.sources.link(key)?.unwrap_or_default();
        self.variants.push(Variant::new(Some(key), built));
        Ok(self.variants.len() - 1)
    }

    fn program(&mut self, variant: usize) -> ProgramId {
        let Variant { built, program, .. } = &mut self.variants[variant];
        *program.get_or_insert_with(|| {
            self.modules.extend(built.modules.iter().map(|module| module.1.clone()));
            let attach = |&(stage, _): &(Stage, Module)| {
                program_stage(stage, self.builder.shader(stage.extension(), Source::Linked, self.case.line))
            };
            let stages = built.modules.iter().map(attach).collect();
            self.builder.program(stages)
        })
    }
}

fn left_out(what: &str) -> Stop {
    not_implemented(Step::Pipeline, format!("{what} outside OpenGL"))
}
