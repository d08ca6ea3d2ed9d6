//! What a file says between `case NAME` and `end`.

use std::path::{Path, PathBuf};

use super::tokens::{Tokens, string, unexpected};
use super::values::{self, Type, Values};
use crate::script::opengl::{Expected, Limit, Requirement, Version};
use crate::script::tokens::look_up;
use crate::script::{Parsed, Stage, require};

pub(super) const STAGES: &[(&str, Stage)] = &[
    ("vertex", Stage::Vertex),
    ("tessellation_control", Stage::TessellationControl),
    ("tessellation_evaluation", Stage::TessellationEvaluation),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
];

const EXPECTATIONS: &[(&str, Expectation)] = &[
    ("pass", Expectation::Draws),
    ("build_successful", Expectation::Verdict(Expected::Builds)),
    ("compile_fail", Expectation::Verdict(Expected::CompileError)),
    ("link_fail", Expectation::Verdict(Expected::LinkError)),
    ("compile_or_link_fail", Expectation::Verdict(Expected::CompileOrLinkError)),
    ("validation_fail", Expectation::Verdict(Expected::ValidationError)),
];

/// What follows `expect` in a case that only builds its programs.
pub(in crate::script) fn verdict_name(expected: Expected) -> &'static str {
    EXPECTATIONS.iter().find(|row| row.1 == Expectation::Verdict(expected)).map_or("build_successful", |row| row.0)
}

const LIMITS: &[(&str, Limit)] = &[
    ("GL_MAX_VERTEX_IMAGE_UNIFORMS", Limit::VertexImageUniforms),
    ("GL_MAX_VERTEX_ATOMIC_COUNTERS", Limit::VertexAtomicCounters),
    ("GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS", Limit::VertexShaderStorageBlocks),
    ("GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS", Limit::FragmentShaderStorageBlocks),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Expectation {
    /// Every row of values draws white.
    #[default]
    Draws,
    /// Nothing is drawn.
    Verdict(Expected),
}

/// `require extension`.
#[derive(Debug)]
pub(super) struct Extension {
    pub choices: Vec<String>,
    /// The stages that enable it.
    pub stages: Vec<Stage>,
}

/// The shaders of one program, as they are written.
#[derive(Debug, Default)]
pub(super) struct Sources {
    pub shaders: Vec<(Stage, String)>,
    pub extensions: Vec<Extension>,
}

#[derive(Debug, Default)]
pub(super) struct Definition {
    pub path: PathBuf,
    pub line: u32,
    pub version: Version,
    pub expectation: Expectation,
    /// Those other than extensions.
    pub requirements: Vec<Requirement>,
    pub options: Vec<String>,
    /// The colour of each unit that has a texture.
    pub textures: Vec<(u32, [f32; 4])>,
    pub values: Option<Values>,
    /// `output_color`.
    pub draws_values: bool,
    pub both: Option<String>,
    /// What lies outside any `pipeline_program`.
    pub sources: Sources,
    pub pipeline: Vec<Sources>,
}

impl Definition {
    /// `options` are those of the groups around it.
    pub fn parse(tokens: &mut Tokens<'_>, path: &Path, options: Vec<String>) -> Parsed<Self> {
        let mut case = Self { path: path.to_owned(), line: tokens.line(), options, ..Self::default() };
        loop {
            match tokens.next()? {
                Some("end") => return Ok(case),
                Some("desc") => drop(tokens.string("a description")?),
                Some("version") => case.version = version(tokens)?,
                Some("expect") => case.expectation = tokens.choice(EXPECTATIONS)?,
                Some("require") => case.requirement(tokens)?,
                Some("options") => case.options.extend(self::options(tokens)?),
                Some("texture") => {
                    let unit = tokens.read("a texture unit", |token| token.parse().ok())?;
                    case.textures.push((unit, values::color(tokens)?));
                }
                Some("values") => {
                    require!(case.values.is_none(), "the case already has `values`");
                    case.values = Some(Values::parse(tokens)?);
                }
                Some("output_color") => {
                    tokens.read("a type", Type::from_name)?;
                    case.draws_values = true;
                }
                Some("both") => {
                    require!(case.both.is_none(), "the case already has a `both` shader");
                    case.both = Some(tokens.shader()?.to_owned());
                }
                Some("pipeline_program") => case.pipeline.push(Sources::pipeline_program(tokens)?),
                found => case.sources.shader(tokens, found, "a part of a case, or `end`")?,
            }
        }
    }

    fn requirement(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        match tokens.next()? {
            Some("extension") => self.sources.extension(tokens)?,
            Some("limit") => {
                let limit =
                    tokens.read("a limit that dEQP knows, in quotes", |token| look_up(&string(token)?, LIMITS))?;
                tokens.expect(">")?;
                self.requirements.push(Requirement::Above(limit, tokens.read("a count", |token| token.parse().ok())?));
            }
            Some("exactly_one_draw_buffer") => self.requirements.push(Requirement::OneDrawBuffer),
            // These excuse some implementations from the case, which is judged here all the same.
            Some("full_glsl_es_100_support" | "only_glsl_es_100_support") => {}
            found => return Err(unexpected("a requirement such as `extension` or `limit`", found)),
        }
        Ok(())
    }
}

impl Sources {
    fn pipeline_program(tokens: &mut Tokens<'_>) -> Parsed<Self> {
        let (mut sources, mut active) = (Self::default(), Vec::new());
        loop {
            match tokens.next()? {
                Some("end") => break,
                Some("active_stages") => active = stages(tokens)?,
                Some("require") => {
                    tokens.expect("extension")?;
                    sources.extension(tokens)?;
                }
                found => sources.shader(tokens, found, "a part of a pipeline program, or `end`")?,
            }
        }
        let agrees = STAGES.iter().all(|(_, stage)| active.contains(stage) == sources.has(*stage));
        require!(agrees && !active.is_empty(), "`active_stages` must list the stages of the program's shaders");
        Ok(sources)
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.shaders.iter().any(|shader| shader.0 == stage)
    }

    /// Reads the shader that follows `keyword`, which must name a stage or else should have been `what`.
    fn shader(&mut self, tokens: &mut Tokens<'_>, keyword: Option<&str>, what: &str) -> Parsed {
        let &(_, stage) = STAGES.iter().find(|row| Some(row.0) == keyword).ok_or_else(|| unexpected(what, keyword))?;
        self.shaders.push((stage, tokens.shader()?.to_owned()));
        Ok(())
    }

    fn extension(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        tokens.expect("{")?;
        let choices = tokens.list("|", "}", |tokens| tokens.string("an extension's name"))?;
        let stages = if tokens.accept("in") { stages(tokens)? } else { STAGES.iter().map(|row| row.1).collect() };
        self.extensions.push(Extension { choices, stages });
        Ok(())
    }
}

/// Reads what follows the word `options`.
pub(super) fn options(tokens: &mut Tokens<'_>) -> Parsed<Vec<String>> {
    Ok(tokens.string("the translator's flags")?.split_whitespace().map(str::to_owned).collect())
}

fn stages(tokens: &mut Tokens<'_>) -> Parsed<Vec<Stage>> {
    tokens.expect("{")?;
    tokens.list(",", "}", |tokens| tokens.choice(STAGES))
}

fn version(tokens: &mut Tokens<'_>) -> Parsed<Version> {
    let number = tokens.read("a version such as `300 es`", |token| token.parse().ok())?;
    let suffix = ["es", "core", "compatibility"].into_iter().find(|suffix| tokens.accept(suffix));
    let version = Version::new(number, suffix.unwrap_or_default());
    Ok(version.ok_or_else(|| format!("unknown GLSL version {number} {}", suffix.unwrap_or("for the desktop")))?)
}
