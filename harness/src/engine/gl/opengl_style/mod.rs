//! Cases that were written for OpenGL. Each command is the calls that it stands for.

mod draws;
mod programs;
mod queries;
mod requirements;
mod state;
mod textures;
mod uniforms;

use std::collections::HashMap;

use glow::{self as gl, HasContext};

use self::draws::Counters;
use self::programs::Programs;
use self::textures::Textures;
use super::context::{Context, Implementation};
use super::program::ProgramSource;
use crate::engine::EngineError;
use crate::format::Format;
use crate::script::opengl::{Action, Barrier, BufferSlot, Case, Profile, Refusal};

/// Who first compiles a case's shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// The driver.
    Driver,
    /// Our translator, whose output the driver gets.
    Translator,
}

/// What a check reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observation {
    /// An image of this format, width and height, bottom row first.
    Image(Format, [u32; 2], Vec<u8>),
    /// A whole buffer.
    Bytes(Vec<u8>),
    /// The answer to a query, which is absent if there is nothing to ask it of.
    Answer(Option<i64>),
}

/// One case in a context of its own.
pub struct CaseSession<'a> {
    gl: Context<'a>,
    case: &'a Case,
    compiler: Compiler,
    programs: Programs,
    textures: Textures,
    buffers: HashMap<BufferSlot, (gl::Buffer, usize)>,
    counters: Counters,
}

impl Implementation {
    /// Starts a case, or skips it if this lacks what it requires.
    pub fn start<'a>(&'a self, case: &'a Case, compiler: Compiler) -> Result<CaseSession<'a>, EngineError> {
        let gl = self.context()?;
        requirements::check(&gl, case, compiler)?;
        let textures = Textures::new(&gl, case)?;
        if case.profile == Profile::Es && !self.is_es() {
            state::follow_es(&gl);
        }
        let (programs, buffers, counters) = Default::default();
        Ok(CaseSession { gl, case, compiler, programs, textures, buffers, counters })
    }
}

impl CaseSession<'_> {
    /// Builds the programs as far as the case asks, and makes them current. The inner error is the driver's verdict.
    pub fn build(&mut self, sources: &[ProgramSource]) -> Result<Result<(), Refusal>, EngineError> {
        match self.programs.build(&self.gl, self.case, sources, self.compiler)? {
            Err(refusal) if self.compiler == Compiler::Translator => Err(refusal.into()),
            Err(refusal) => Ok(Err(refusal)),
            Ok(()) => self.gl.errors(EngineError::Pipeline).map(Ok),
        }
    }

    /// Carries out a command. For a check, that is only to read what it judges.
    pub fn perform(&mut self, action: &Action) -> Result<Option<Observation>, EngineError> {
        let observation =
            if action.is_check() { self.observe(action).map(Some) } else { self.act(action).map(|()| None) }?;
        // OpenGL ES has only some of the state and textures that a case for OpenGL can ask for.
        let may_lack = self.gl.is.is_es()
            && self.case.profile != Profile::Es
            && matches!(action, Action::Set(_) | Action::BindTexture { .. } | Action::BindImage { .. });
        let error = |message| {
            if may_lack { self.gl.is.lacks(format!("a call ({message})")) } else { EngineError::Execute(message) }
        };
        self.gl.errors(error).map(|()| observation)
    }

    /// The window's colours.
    pub fn window(&mut self) -> Result<Observation, EngineError> {
        self.textures.read_window(&self.gl)
    }

    fn act(&mut self, action: &Action) -> Result<(), EngineError> {
        let Self { gl, case, programs, textures, .. } = self;
        match action {
            Action::Uniform(uniform, value) => {
                // A translation need not keep a uniform that has no effect.
                let may_be_absent = case.ignores_missing_uniforms || self.compiler == Compiler::Translator;
                if !uniforms::set(gl, programs, uniform, value)? && !may_be_absent {
                    return Err(EngineError::Execute("the program has no such active uniform".into()));
                }
            }
            Action::ActiveProgram(stage) => programs.activate(*stage),
            Action::Subroutine { stage, uniform, function } => {
                programs.select_subroutine(gl, *stage, uniform, function)?
            }
            Action::ReloadProgram => programs.reload(gl)?,
            Action::Set(state) => state::set(gl, state)?,
            Action::BindTexture { unit, texture, sampling } => textures.bind(gl, case, *unit, *texture, sampling)?,
            Action::BindImage { unit, texture, format } => textures.bind_image(gl, case, *unit, *texture, *format)?,
            Action::DrawTo(framebuffer) => textures.draw_to(gl, case, framebuffer)?,
            Action::ReadFrom(framebuffer) => textures.read_from(gl, case, framebuffer)?,
            Action::Blit(filter) => textures.blit(gl, *filter),
            Action::Clear { color, depth } => state::clear(gl, *color, *depth),
            Action::Draw(draw) => draws::draw(gl, case, programs, &mut self.counters, draw)?,
            Action::Dispatch { workgroups, size } => draws::dispatch(gl, programs, *workgroups, *size),
            &Action::NewBuffer(slot, size) => {
                let buffer = gl.buffer(slot.target as u32, &vec![0; size])?;
                // SAFETY: the context is current.
                unsafe { gl.bind_buffer_base(slot.target as u32, slot.index, Some(buffer)) };
                self.buffers.insert(slot, (buffer, size));
            }
            Action::WriteBuffer { slot, offset, bytes } => {
                self.gl.write_buffer_bytes(self.buffer(*slot)?.0, *offset, bytes)
            }
            // SAFETY: the context is current.
            Action::Barrier(barrier) => unsafe {
                match *barrier {
                    Barrier::Memory(bits) => gl.memory_barrier(bits),
                    Barrier::Blend => (gl.more.BlendBarrierKHR)(),
                    Barrier::FramebufferFetch => (gl.more.FramebufferFetchBarrierEXT)(),
                }
            },
            Action::Probe { .. } | Action::ProbeDepth { .. } | Action::ProbeBuffer(..) | Action::Verify(..) => {}
        }
        Ok(())
    }

    fn observe(&mut self, check: &Action) -> Result<Observation, EngineError> {
        self.gl.barrier();
        match check {
            Action::ProbeDepth { .. } => self.textures.read_depth(&self.gl),
            Action::ProbeBuffer(slot, _) => {
                let (buffer, size) = self.buffer(*slot)?;
                let mut bytes = vec![0; size];
                self.gl.read_buffer_bytes(buffer, &mut bytes).map(|()| Observation::Bytes(bytes))
            }
            Action::Verify(query, _) => {
                Ok(Observation::Answer(queries::answer(&self.gl, &self.programs, &self.counters, query)))
            }
            _ => self.textures.read_color(&self.gl),
        }
    }

    fn buffer(&self, slot: BufferSlot) -> Result<(gl::Buffer, usize), EngineError> {
        self.buffers.get(&slot).copied().ok_or_else(|| EngineError::Execute(format!("there is no {slot}")))
    }
}
