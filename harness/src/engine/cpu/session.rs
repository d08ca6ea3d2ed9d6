//! The engine's side of [`Engine`] and [`Session`].

use std::cell::Cell;

use super::memory::{Allocation, Memory};
use super::{Bytes, DisturbedEngine, Resources, Shader, compute, draw, requirements, subgroups};
use crate::engine::{Engine, EngineError, Place, Readback, RoutedProgram, Session, ShaderCode};
use crate::script::{Clear, Dispatch, Draw, PipelineId, Script, Stage};

/// Runs cases on the calling thread, with no driver. It keeps nothing from one case to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct CpuEngine;

impl Engine for CpuEngine {
    fn check(&self, script: &Script) -> Result<(), EngineError> {
        requirements::check(script)
    }

    fn begin<'a>(
        &'a mut self,
        script: &'a Script,
        programs: &'a [RoutedProgram],
    ) -> Result<Box<dyn Session + 'a>, EngineError> {
        Ok(begin(script, programs, None))
    }
}

pub(super) fn begin<'a>(
    script: &'a Script,
    programs: &'a [RoutedProgram],
    disturbance: Option<&'a DisturbedEngine>,
) -> Box<dyn Session + 'a> {
    Box::new(CpuSession { script, programs, memory: Memory::new(script), disturbance, commands: Cell::new(0) })
}

struct CpuSession<'a> {
    script: &'a Script,
    programs: &'a [RoutedProgram],
    memory: Memory<'a>,
    disturbance: Option<&'a DisturbedEngine>,
    /// How many draws and dispatches have run.
    commands: Cell<u32>,
}

/// A shader of a pipeline.
#[derive(Clone, Copy)]
pub(super) struct Staged<'a> {
    pub shader: &'a dyn Shader,
    pub subgroup_size: usize,
}

impl CpuSession<'_> {
    fn stage(&self, pipeline: PipelineId, stage: Stage) -> Option<Staged<'_>> {
        let program = self.script[pipeline].program;
        let mut stages = self.script[program].stages.iter().zip(&self.programs[program.0].shaders);
        let (source, routed) = stages.find(|(source, _)| source.stage == stage)?;
        let ShaderCode::Cpu(shader) = &routed.code else { return None };
        let other = self.disturbance.and_then(DisturbedEngine::subgroup_size);
        Some(Staged { shader: &**shader, subgroup_size: other.unwrap_or(subgroups::size(source.subgroup)) })
    }

    /// Gives `run` the pipeline's resources and its first stage.
    fn with_pipeline(
        &self,
        (id, first): (PipelineId, Stage),
        push_constants: &[u8],
        run: impl FnOnce(&Resources<'_>, Staged<'_>) -> Result<(), EngineError>,
    ) -> Result<(), EngineError> {
        let (pipeline, pushed) = (&self.script[id], Allocation::new(push_constants.len()));
        copy(push_constants, pushed.bytes());
        let resources = self.memory.resources(pipeline, &self.programs[pipeline.program.0].shaders, pushed.bytes());
        let command = self.commands.replace(self.commands.get() + 1);
        self.disturbance.iter().for_each(|engine| engine.enter(command));
        let spills = resources.spills || self.disturbance.is_some();
        let resources = Resources { spills, disturbance: self.disturbance, ..resources };
        let missing = || EngineError::Pipeline(format!("it has no {} shader for the CPU", first.extension()));
        let result = self.stage(id, first).ok_or_else(missing).and_then(|stage| run(&resources, stage));
        result.map_err(|error| error.in_pipeline(self.script, &pipeline.name))
    }
}

fn copy(from: &[u8], to: Bytes<'_>) {
    to.iter().zip(from).for_each(|(cell, &byte)| cell.set(byte));
}

impl Session for CpuSession<'_> {
    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), EngineError> {
        copy(bytes, self.memory.place(place));
        Ok(())
    }

    fn clear(&mut self, clear: &Clear) -> Result<(), EngineError> {
        draw::Attachments::new(&self.memory, &self.script[clear.framebuffer]).clear(clear);
        Ok(())
    }

    fn draw(&mut self, command: &Draw, push_constants: &[u8]) -> Result<(), EngineError> {
        self.with_pipeline((command.pipeline, Stage::Vertex), push_constants, |resources, vertex| {
            draw::draw(&self.memory, command, resources, vertex, self.stage(command.pipeline, Stage::Fragment))
        })
    }

    fn dispatch(&mut self, command: &Dispatch, push_constants: &[u8]) -> Result<(), EngineError> {
        self.with_pipeline((command.pipeline, Stage::Compute), push_constants, |resources, stage| {
            compute::dispatch(stage, resources, command.workgroups)
        })
    }

    fn read(&mut self, requests: &mut [Readback<'_>]) -> Result<(), EngineError> {
        for Readback { place, bytes } in requests {
            bytes.iter_mut().zip(self.memory.place(*place)).for_each(|(byte, cell)| *byte = cell.get());
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        Ok(())
    }
}
