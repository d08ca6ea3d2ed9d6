//! Takes the writes out of a script, for a format whose buffers get their data only where they are declared.
//!
//! A write to a buffer that no command has used yet goes into its first contents. Any other starts a new buffer, which
//! later commands use in place of the old one.

use crate::script::build::intern;
use crate::script::{Action, Buffer, BufferId, Command, Descriptor, FramebufferId, PipelineId, Probe, Script, Usage};

/// What has happened to the newest version of a buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum History {
    Unused,
    Read,
    Changed,
}

/// Fails, with the buffer's name, for a write to a part of what the device may have changed.
pub(crate) fn without_writes(source: &Script) -> Result<Script, String> {
    let newest = (0..source.buffers.len()).map(|id| (BufferId(id), History::Unused)).collect();
    let script = Script { framebuffers: Vec::new(), pipelines: Vec::new(), commands: Vec::new(), ..source.clone() };
    let mut versions = Versions { source, script, newest };
    versions.script.commands = versions.commands(&source.commands)?;
    Ok(versions.script)
}

struct Versions<'a> {
    source: &'a Script,
    script: Script,
    newest: Vec<(BufferId, History)>,
}

impl Versions<'_> {
    fn commands(&mut self, commands: &[Command]) -> Result<Vec<Command>, String> {
        let mut kept = Vec::new();
        for command in commands {
            for (id, usage) in self.source.uses(&command.action) {
                self.used(id, if usage.intersects(Usage::WRITABLE) { History::Changed } else { History::Read });
            }
            let mut action = command.action.clone();
            match &mut action {
                Action::Write { buffer, offset, bytes } => {
                    self.write(*buffer, *offset, bytes)?;
                    continue;
                }
                Action::Copy { from, to } => {
                    (*from, *to) = (self.used(*from, History::Read), self.used(*to, History::Changed));
                }
                Action::Clear(clear) => clear.framebuffer = self.framebuffer(clear.framebuffer),
                Action::Draw(draw) => {
                    draw.pipeline = self.pipeline(draw.pipeline);
                    draw.indices.iter_mut().for_each(|indices| indices.buffer = self.newest[indices.buffer.0].0);
                }
                Action::Dispatch(dispatch) => dispatch.pipeline = self.pipeline(dispatch.pipeline),
                Action::Check(check) => {
                    check.buffer = self.used(check.buffer, History::Read);
                    if let Probe::Buffer { other, .. } = &mut check.probe {
                        *other = self.used(*other, History::Read);
                    }
                }
                Action::Repeat { body, .. } => *body = self.commands(body)?,
            }
            kept.push(Command { line: command.line, action });
        }
        Ok(kept)
    }

    fn used(&mut self, id: BufferId, how: History) -> BufferId {
        let (version, history) = &mut self.newest[id.0];
        *history = how.max(*history);
        *version
    }

    fn write(&mut self, id: BufferId, offset: usize, bytes: &[u8]) -> Result<(), String> {
        let (mut version, history) = self.newest[id.0];
        let old = &self.script[version];
        if history == History::Changed && bytes.len() < old.size {
            return Err(old.name.clone());
        }
        let mut data = old.contents();
        let is_same = history == History::Read && data[offset..][..bytes.len()] == *bytes;
        data[offset..][..bytes.len()].copy_from_slice(bytes);
        if history != History::Unused && !is_same {
            self.script.buffers.push(Buffer { data: Vec::new(), ..old.clone() });
            version = BufferId(self.script.buffers.len() - 1);
            self.newest[id.0] = (version, History::Unused);
        }
        self.script.buffers[version.0].data = data;
        Ok(())
    }

    fn framebuffer(&mut self, id: FramebufferId) -> FramebufferId {
        let mut framebuffer = self.source[id].clone();
        let colors = framebuffer.colors.iter_mut().flat_map(|color| [Some(&mut color.image), color.resolve.as_mut()]);
        colors.chain([framebuffer.depth_stencil.as_mut()]).flatten().for_each(|id| *id = self.newest[id.0].0);
        FramebufferId(intern(&mut self.script.framebuffers, framebuffer))
    }

    fn pipeline(&mut self, id: PipelineId) -> PipelineId {
        let mut pipeline = self.source[id].clone();
        for descriptor in pipeline.bindings.iter_mut().flat_map(|binding| &mut binding.elements) {
            if let Descriptor::Buffer { buffer, .. }
            | Descriptor::TexelBuffer(buffer)
            | Descriptor::Image { image: buffer, .. } = descriptor
            {
                *buffer = self.newest[buffer.0].0;
            }
        }
        pipeline.push_constants = pipeline.push_constants.map(|id| self.used(id, History::Read));
        if let Some(graphics) = &mut pipeline.graphics {
            graphics.framebuffer = self.framebuffer(graphics.framebuffer);
            graphics.vertex_inputs.iter_mut().for_each(|input| input.buffer = self.newest[input.buffer.0].0);
        }
        PipelineId(intern(&mut self.script.pipelines, pipeline))
    }
}
