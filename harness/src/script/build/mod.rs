//! Assembling a [`Script`]: what every parser needs, and the checks that keep the model's promises.

mod buffers;
mod geometry;
mod probes;

use std::collections::BTreeSet;
use std::path::Path;

pub(super) use geometry::Rectangle;
pub(crate) use geometry::passthrough_shader;
pub(super) use probes::pixel_margins;

use super::budget::Budget;
use super::{
    Action, BufferId, Command, Feature, Framebuffer, FramebufferId, Parsed, Pipeline, PipelineId, Problem, Program,
    ProgramId, ProgramStage, Script, Shader, ShaderId, Source, Stage, SubgroupControl, require,
};
use crate::format::Format;

/// The width and height of a framebuffer, unless a script sets them.
pub(super) const DEFAULT_FRAMEBUFFER_SIZE: [u32; 2] = [250, 250];
/// The format of the colour attachment that a script does not declare.
pub(super) const DEFAULT_COLOR_FORMAT: Format = Format::B8G8R8A8_UNORM;

/// The values that the next clear will use.
#[derive(Clone, Copy)]
pub(crate) struct ClearValues {
    pub color: [f32; 4],
    pub depth: f32,
    pub stencil: u32,
}

impl Default for ClearValues {
    fn default() -> Self {
        Self { color: [0.0; 4], depth: 1.0, stencil: 0 }
    }
}

impl ClearValues {
    pub fn clear(self, framebuffer: FramebufferId) -> Action {
        Action::Clear(super::Clear { framebuffer, color: self.color, depth: self.depth, stencil: self.stencil })
    }
}

/// A script in the making.
pub(crate) struct Builder {
    pub script: Script,
    /// The vertex buffer that all rectangles and grids take turns in, so that they can share a pipeline.
    generated_vertices: Option<BufferId>,
    pub(in crate::script) budget: Budget,
}

impl Builder {
    pub fn new(path: &Path) -> Self {
        Self {
            script: Script { path: path.to_owned(), ..Script::default() },
            generated_vertices: None,
            budget: Budget::TRUSTED,
        }
    }

    pub(in crate::script) fn require_feature(&mut self, name: &str) -> Parsed {
        if let Some(feature) = Feature::from_name(name) {
            intern(&mut self.script.requirements.features, feature);
            return Ok(());
        }
        // A whole structure that is missing from the table is a gap of ours. A wrong member is a slip of the pen.
        let group = name.split_once('.').map_or("", |parts| parts.0);
        let structure = group.contains("Features") || group.contains("Properties");
        require!(structure && Feature::all().all(|known| known.group() != group), "unknown device feature `{name}`");
        Err(Problem::NotImplemented(format!("the device feature {name}")))
    }

    /// Adds a shader whose code starts on `first_line` of the script.
    pub fn shader(&mut self, name: &str, source: Source, first_line: u32) -> ShaderId {
        self.script.shaders.push(Shader {
            name: name.to_owned(),
            source,
            environment: None,
            path: self.script.path.clone(),
            first_line,
            includes: Vec::new(),
        });
        ShaderId(self.script.shaders.len() - 1)
    }

    pub fn program(&mut self, mut stages: Vec<ProgramStage>) -> ProgramId {
        stages.sort_by_key(|stage| stage.stage);
        ProgramId(intern(&mut self.script.programs, Program { stages }))
    }

    pub fn framebuffer(&mut self, framebuffer: Framebuffer) -> FramebufferId {
        FramebufferId(intern(&mut self.script.framebuffers, framebuffer))
    }

    pub fn pipeline(&mut self, pipeline: Pipeline) -> PipelineId {
        PipelineId(intern(&mut self.script.pipelines, pipeline))
    }

    pub fn command(&mut self, line: u32, action: Action) {
        self.script.commands.push(Command { line, action });
    }

    /// Records how the commands use each buffer.
    pub fn finish(mut self) -> Script {
        self.drop_unused_framebuffers();
        let mut commands: Vec<_> = self.script.commands.iter().collect();
        let mut uses = Vec::new();
        while let Some(command) = commands.pop() {
            match &command.action {
                Action::Repeat { body, .. } => commands.extend(body),
                action => uses.extend(self.script.uses(action)),
            }
        }
        for (id, usage) in uses {
            self.script.buffers[id.0].usage |= usage;
        }
        self.script
    }

    /// Engines create each framebuffer that is listed, and an image only if a command uses it.
    fn drop_unused_framebuffers(&mut self) {
        let Script { framebuffers, pipelines, commands, .. } = &mut self.script;
        let mut ids =
            Vec::from_iter(pipelines.iter_mut().flat_map(|it| &mut it.graphics).map(|it| &mut it.framebuffer));
        let mut commands = Vec::from_iter(commands);
        while let Some(command) = commands.pop() {
            match &mut command.action {
                Action::Repeat { body, .. } => commands.extend(body),
                Action::Clear(clear) => ids.push(&mut clear.framebuffer),
                _ => {}
            }
        }
        let used = Vec::from_iter(BTreeSet::from_iter(ids.iter().map(|id| id.0)));
        ids.into_iter().for_each(|id| id.0 = used.partition_point(|&other| other < id.0));
        *framebuffers = used.iter().map(|&index| framebuffers[index].clone()).collect();
    }
}

/// A stage with the default entry point and options.
pub(crate) fn program_stage(stage: Stage, shader: ShaderId) -> ProgramStage {
    ProgramStage {
        stage,
        shader,
        entry_point: "main".to_owned(),
        specialization: Vec::new(),
        optimizations: Vec::new(),
        passes: Vec::new(),
        subgroup: SubgroupControl::default(),
    }
}

/// The index of `item` in `items`, which gain it if they lack it.
pub(crate) fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().rposition(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
