//! AmberScript.
//!
//! Declarations are read first and commands after them, because a buffer can get its size from any pipeline that
//! draws to it.

mod bindings;
mod buffers;
mod commands;
mod expect;
mod pipeline;
mod resolve;
mod sampler;
mod shader;
mod state;
#[cfg(test)]
mod tests;
mod types;
pub(super) mod write;

use std::collections::HashMap;

use self::buffers::DeclaredBuffer;
use self::pipeline::DeclaredPipeline;
use self::shader::VirtualFile;
use self::types::Struct;
use super::budget::Budget;
use super::build::{Builder, intern};
use super::files::Files;
use super::tokens::Tokens;
use super::{ParseError, Parsed, Problem, SamplerId, Script, ShaderId, Stage, require};

/// It starts a line of flags, which is a comment to Amber itself.
const OPTIONS: &str = "# shaderproof-translate:";
/// This line is one too.
pub(crate) const ALLOW_UNDEFINED_OUTPUTS: &str = "# shaderproof: allow-undefined-outputs";
const ON_OFF: &[(&str, bool)] = &[("on", true), ("off", false)];

pub(super) fn parse(text: &str, files: Files<'_>) -> Result<Script, ParseError> {
    Budget::parse(|budget| parse_within(budget, text, files))
}

fn parse_within(budget: Budget, text: &str, files: Files<'_>) -> Result<(Script, Budget), ParseError> {
    files.named_bytes.set(0);
    let mut parser = Parser {
        tokens: Tokens::new(text, 1),
        files,
        builder: Builder::new(files.script),
        shaders: Names::new("shader"),
        buffers: Names::new("buffer"),
        samplers: Names::new("sampler"),
        structs: Names::new("struct"),
        pipelines: Names::new("pipeline"),
        virtual_files: Names::new("virtual file"),
    };
    parser.builder.budget = budget;
    let options = text.lines().filter_map(|line| line.trim_start().strip_prefix(OPTIONS));
    parser.builder.script.options = options.flat_map(str::split_whitespace).map(str::to_owned).collect();
    parser.builder.script.allows_undefined_outputs = text.lines().any(|line| line.trim() == ALLOW_UNDEFINED_OUTPUTS);
    match parser.script() {
        Ok(()) => {
            let budget = parser.builder.budget;
            Ok((parser.builder.finish(), budget))
        }
        Err(problem) => Err(problem.at(files.script, parser.tokens.line())),
    }
}

struct Parser<'a> {
    /// An error is reported at this place.
    tokens: Tokens<'a>,
    files: Files<'a>,
    builder: Builder,
    /// Each shader with its stage, which a `multi` shader lacks.
    shaders: Names<'a, (ShaderId, Option<Stage>)>,
    buffers: Names<'a, DeclaredBuffer>,
    samplers: Names<'a, SamplerId>,
    structs: Names<'a, Struct>,
    pipelines: Names<'a, DeclaredPipeline<'a>>,
    virtual_files: Names<'a, VirtualFile<'a>>,
}

impl Parser<'_> {
    fn script(&mut self) -> Parsed {
        let mut commands = Vec::new();
        while self.tokens.next_line() {
            let start = self.tokens;
            match self.tokens.word("a command")? {
                "REPEAT" => {
                    commands.push(start);
                    while self.tokens.next_in_block("REPEAT")?.is_some() {}
                }
                "CLEAR" | "CLEAR_COLOR" | "CLEAR_DEPTH" | "CLEAR_STENCIL" | "COPY" | "EXPECT" | "RUN" => {
                    commands.push(start);
                    while self.tokens.next().is_some() {}
                }
                word => self.declaration(word)?,
            }
            self.tokens.end_of_line()?;
        }
        self.offer_includes()?;
        let mut pipelines = self.resolve_pipelines()?;
        for start in commands {
            self.tokens = start;
            self.top_level_command(&mut pipelines)?;
        }
        Ok(())
    }

    fn declaration(&mut self, word: &str) -> Parsed {
        let requirements = &mut self.builder.script.requirements;
        match word {
            "SHADER" => self.shader()?,
            "VIRTUAL_FILE" => self.virtual_file()?,
            "BUFFER" => self.buffer()?,
            "IMAGE" => self.image()?,
            "STRUCT" => self.structure()?,
            "SAMPLER" => self.sampler()?,
            "PIPELINE" => self.pipeline()?,
            "DERIVE_PIPELINE" => self.derived_pipeline()?,
            "DEVICE_FEATURE" | "DEVICE_PROPERTY" => self.builder.require_feature(self.tokens.word("a feature")?)?,
            "DEVICE_EXTENSION" => _ = intern(&mut requirements.device_extensions, self.tokens.word("a name")?.into()),
            "INSTANCE_EXTENSION" => {
                _ = intern(&mut requirements.instance_extensions, self.tokens.word("a name")?.into())
            }
            // The runner's time-out covers the whole case instead.
            "SET" => {
                self.tokens.expect("ENGINE_DATA")?;
                self.tokens.expect("fence_timeout_ms")?;
                self.tokens.integer::<u32>("milliseconds")?;
            }
            "ACCELERATION_STRUCTURE" => return Err(ray_tracing()),
            _ => return Err(unknown("command", word)),
        }
        Ok(())
    }
}

fn unknown(what: &str, word: &str) -> Problem {
    format!("unknown {what} `{}`", word.escape_debug().take(80).collect::<String>()).into()
}

fn ray_tracing() -> Problem {
    Problem::NotImplemented("ray tracing".to_owned())
}

fn opencl() -> Problem {
    Problem::NotImplemented("OpenCL kernels".to_owned())
}

/// The declarations of one kind, in order.
struct Names<'a, T> {
    kind: &'static str,
    indices: HashMap<&'a str, usize>,
    items: Vec<T>,
}

impl<'a, T> Names<'a, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, indices: HashMap::new(), items: Vec::new() }
    }

    /// Reads a name that is not taken yet.
    fn fresh(&self, tokens: &mut Tokens<'a>) -> Parsed<&'a str> {
        let name = tokens.word("a name")?;
        require!(!self.indices.contains_key(name), "there is already a {} called `{name}`", self.kind);
        Ok(name)
    }

    fn add(&mut self, name: &'a str, item: T) {
        self.indices.insert(name, self.items.len());
        self.items.push(item);
    }

    fn index(&self, name: &str) -> Parsed<usize> {
        self.indices.get(name).copied().ok_or_else(|| unknown(self.kind, name))
    }

    fn get(&self, name: &str) -> Parsed<&T> {
        Ok(&self.items[self.index(name)?])
    }

    /// Reads a name and finds what it stands for.
    fn read(&self, tokens: &mut Tokens<'_>) -> Parsed<&T> {
        self.get(tokens.word("a name")?)
    }
}
