//! piglit's `.shader_test`, with the meanings that its `shader_runner` gives it.

mod buffers;
mod commands;
pub(super) mod draws;
mod framebuffers;
mod probes;
mod queries;
mod requirements;
mod shaders;
mod state;
#[cfg(test)]
mod tests;
mod textures;
mod vertex_data;
mod words;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use self::requirements::Setup;
use self::textures::Units;
use super::budget::Budget;
use super::opengl::{Action, Attribute, BufferSlot, Case, Command, Expected, Framebuffer, Profile};
use super::sections::{self, Section};
use super::tokens::Tokens;
use super::{ParseError, Parsed, Problem, build};

/// Whether a `.shader_test` is piglit's and not VkRunner's. Only piglit's require something of OpenGL.
pub(super) fn is_for_opengl(text: &str) -> bool {
    let names_opengl = |line: &str| ["GL", "!GL", "ARB_"].iter().any(|start| line.trim_start().starts_with(start));
    sections::split(text).1.iter().any(|section| section.name() == "require" && section.body.lines().any(names_opengl))
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Case, ParseError> {
    Budget::parse(|budget| parse_within(budget, text, path))
}

fn parse_within(budget: Budget, text: &str, path: &Path) -> Result<(Case, Budget), ParseError> {
    let case = Case::new(path, 1, Profile::Compatibility, Vec::new(), Expected::Builds);
    let mut parser = Parser {
        case: Case { window: build::DEFAULT_FRAMEBUFFER_SIZE, ignores_missing_uniforms: false, ..case },
        line: 1,
        setup: Setup::default(),
        attributes: Arc::new([]),
        elements: Vec::new(),
        block: Block::default(),
        clear_color: None,
        clear_depth: None,
        patch_vertices: 3,
        tolerance: [0.01; 4],
        buffers: HashMap::new(),
        units: Units::default(),
        draw_to: Framebuffer::Window,
        read_from: Framebuffer::Window,
        budget,
    };
    match parser.script(text) {
        Ok(()) => Ok((parser.case, parser.budget)),
        Err(problem) => Err(problem.at(path, parser.line)),
    }
}

struct Parser {
    case: Case,
    /// An error is reported on this line.
    line: u32,
    setup: Setup,
    attributes: Arc<[Attribute]>,
    elements: Vec<u32>,
    block: Block,
    /// A clear touches only the buffers that have been given a value.
    clear_color: Option<[f32; 4]>,
    clear_depth: Option<f32>,
    patch_vertices: u32,
    tolerance: [f32; 4],
    /// The size of each bound buffer.
    buffers: HashMap<BufferSlot, usize>,
    units: Units,
    draw_to: Framebuffer,
    read_from: Framebuffer,
    budget: Budget,
}

/// What the `block` commands have said about the uniforms that follow.
#[derive(Clone, Copy, Default)]
struct Block {
    element: u32,
    binding: Option<u32>,
    offset: Option<u32>,
    matrix_stride: u32,
    row_major: bool,
}

impl Parser {
    fn script(&mut self, text: &str) -> Parsed {
        let sections = sections::split(text).1;
        let named = |name: &'static str| sections.iter().filter(move |section| section.name() == name);
        named("require").try_for_each(|section| self.requirements(section))?;
        self.choose_profile();
        let mut shaders = Vec::new();
        for section in &sections {
            self.line = section.line;
            match section.name() {
                "require" | "test" => {}
                "vertex data" => self.vertex_data(section)?,
                "elements" => self.each_line(section, Self::element_line)?,
                "vertex program" | "fragment program" => return Err(left_out("ARB assembly programs")),
                "geometry layout" => return Err(left_out("the extension GL_ARB_geometry_shader4")),
                "shader include" => self.include(section.body)?,
                "shader include paths" => self.include_paths(section.body),
                _ => self.shader_section(section, &mut shaders)?,
            }
        }
        self.programs(shaders);
        named("test").try_for_each(|section| self.each_line(section, Self::command))?;
        if self.case.expected == Expected::LinkError {
            self.case.commands.clear();
        }
        Ok(())
    }

    /// Has `read` read each line that is not blank. `shader_runner` takes brackets and commas only in some places and
    /// ignores what follows a command, so here they are white space, and spare numbers are allowed.
    fn each_line(
        &mut self,
        section: &Section<'_>,
        mut read: impl FnMut(&mut Self, &mut Tokens<'_>) -> Parsed,
    ) -> Parsed {
        for (text, line) in section.body.lines().zip(section.line + 1..) {
            self.line = line;
            let text = text.split_once("//").map_or(text, |parts| parts.0).replace([',', '(', ')', ';'], " ");
            let mut tokens = Tokens::new(&text, line);
            if tokens.peek().is_some() {
                read(self, &mut tokens)?;
                while tokens.has_number() {
                    tokens.next();
                }
                tokens.end_of_line()?;
            }
        }
        Ok(())
    }

    fn push(&mut self, action: Action) {
        self.case.commands.push(Command { line: self.line, action });
    }

    /// Counts `count` items of `size` bytes against the limits, and gives their bytes.
    fn spend(&mut self, count: usize, size: usize) -> Parsed<usize> {
        let bytes = super::data::size(count, size)?;
        self.budget.spend(bytes)?;
        Ok(bytes)
    }
}

fn left_out(feature: &str) -> Problem {
    Problem::NotImplemented(feature.to_owned())
}
