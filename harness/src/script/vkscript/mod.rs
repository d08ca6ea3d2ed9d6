//! VkScript and VkRunner's scripts, from which it derives: sections in square brackets, with one implicit pipeline
//! whose state the `[test]` section changes.

mod buffers;
mod commands;
mod dialect;
mod probes;
mod sections;
mod state;
#[cfg(test)]
mod tests;
pub(super) mod types;

use std::collections::BTreeMap;

use self::buffers::Slot;
pub(super) use self::dialect::Dialect;
use self::dialect::Layouts;
use self::sections::Section;
use super::build::{Builder, ClearValues, DEFAULT_COLOR_FORMAT, DEFAULT_FRAMEBUFFER_SIZE};
use super::files::Files;
use super::tokens::Tokens;
use super::{
    BufferId, GraphicsState, Margin, ParseError, Parsed, ProgramStage, Script, Stage, TargetEnvironment, VertexInput,
};
use crate::format::Format;

pub(super) fn parse(text: &str, files: Files<'_>, dialect: Dialect) -> Result<Script, ParseError> {
    let mut parser = Parser {
        tokens: Tokens::new(text, 1),
        builder: Builder::new(files.script),
        dialect,
        environment: None,
        subgroup_size: None,
        layouts: Layouts::default(),
        stages: Vec::new(),
        framebuffer_size: DEFAULT_FRAMEBUFFER_SIZE,
        color_format: DEFAULT_COLOR_FORMAT,
        depth_stencil_format: None,
        vertex_inputs: Vec::new(),
        indices: None,
        slots: BTreeMap::new(),
        push_constants: None,
        state: dialect.state(),
        clear_values: ClearValues::default(),
        tolerances: dialect.tolerances(),
    };
    match parser.script(text) {
        Ok(()) => Ok(parser.builder.finish()),
        Err(problem) => Err(problem.at(files.script, parser.tokens.line())),
    }
}

struct Parser<'a> {
    /// An error is reported at this place.
    tokens: Tokens<'a>,
    builder: Builder,
    dialect: Dialect,
    environment: Option<TargetEnvironment>,
    subgroup_size: Option<u32>,
    layouts: Layouts,
    /// Every shader, compute or not, with its current entry point.
    stages: Vec<ProgramStage>,
    framebuffer_size: [u32; 2],
    color_format: Format,
    depth_stencil_format: Option<Format>,
    vertex_inputs: Vec<VertexInput>,
    indices: Option<BufferId>,
    /// The bound buffers, by set and binding.
    slots: BTreeMap<(u32, u32), Slot<'a>>,
    push_constants: Option<BufferId>,
    state: GraphicsState,
    clear_values: ClearValues,
    tolerances: Vec<Margin>,
}

impl<'a> Parser<'a> {
    fn script(&mut self, text: &'a str) -> Parsed {
        let mut tests = Vec::new();
        for (section, body, first_line) in self.sections(text)? {
            self.tokens = Tokens::new(body, first_line);
            match section {
                Section::Comment => {}
                Section::Require => self.requirements()?,
                Section::Shader(stage, form) => self.shader(stage, form, body)?,
                Section::VertexData => self.vertex_data()?,
                Section::Indices => self.index_data()?,
                Section::Test => tests.push(self.tokens),
            }
        }
        let framebuffer = self.framebuffer()?;
        // A later command can enlarge a buffer, so the sizes come first and the commands second.
        self.for_each_line(&tests, Self::declare_buffer)?;
        self.size_buffers()?;
        self.for_each_line(&tests, |parser| parser.command(framebuffer))?;
        self.add_unused_programs();
        Ok(())
    }

    fn for_each_line(&mut self, sections: &[Tokens<'a>], mut read: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        self.layouts = Layouts::default();
        for &section in sections {
            self.tokens = section;
            while self.tokens.next_line() {
                read(self)?;
                self.tokens.end_of_line()?;
            }
        }
        Ok(())
    }

    /// The compute shader, or else all the others.
    fn stages(&self, compute: bool) -> Vec<ProgramStage> {
        self.stages.iter().filter(|attached| (attached.stage == Stage::Compute) == compute).cloned().collect()
    }

    /// Has shaders that no command runs compiled all the same, as Amber does.
    fn add_unused_programs(&mut self) {
        for compute in [false, true] {
            let stages = self.stages(compute);
            let used = self.builder.script.pipelines.iter().any(|pipeline| pipeline.graphics.is_none() == compute);
            if !used && !stages.is_empty() {
                self.builder.program(stages);
            }
        }
    }
}
