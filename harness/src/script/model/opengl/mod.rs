//! The model of an OpenGL-style case: programs that are linked by name, and draws that give values by name.
//!
//! Nothing here has a location, a binding or an offset. Whoever links the programs decides those.

mod command;
mod enums;
mod query;
mod texture;
mod value;

use std::fmt;
use std::path::{Path, PathBuf};

pub use command::*;
pub use enums::*;
pub use query::*;
pub use texture::*;
pub use value::*;

use super::{Relation, Specialization, Stage};

/// One test case.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The file that it came from, for messages.
    pub path: PathBuf,
    /// The line on which it starts, counting from 1.
    pub line: u32,
    /// The kind of context that it runs in.
    pub profile: Profile,
    /// What the implementation must have.
    pub requirements: Vec<Requirement>,
    /// The files that `#include` finds, by name.
    pub includes: Vec<(String, String)>,
    /// The folders in which it looks for a relative name.
    pub include_paths: Vec<String>,
    /// Flags of `shaderproof-translate` that the programs are built with.
    pub options: Vec<String>,
    /// One program, or the separable programs of a pipeline.
    pub programs: Vec<Program>,
    /// The locations that `glBindAttribLocation` gives.
    pub bound_attributes: Vec<(String, u32)>,
    /// How building the programs must end.
    pub expected: Expected,
    /// The width and height of the window, which has 8 bits for each of red, green, blue and alpha.
    pub window: [u32; 2],
    /// Whether the window has a depth buffer.
    pub has_depth: bool,
    /// The textures and renderbuffers that commands use.
    pub textures: Vec<Texture>,
    /// Whether a command may name a uniform that is not active.
    pub ignores_missing_uniforms: bool,
    /// How many bytes its run may allocate, if a compiler could take without end.
    pub memory_limit: Option<u64>,
    /// What to do with the programs. Empty unless they are [expected to build](Expected::Builds).
    pub commands: Vec<Command>,
}

impl Case {
    /// A case that needs nothing and draws nothing.
    pub fn new(path: &Path, line: u32, profile: Profile, programs: Vec<Program>, expected: Expected) -> Self {
        Self {
            path: path.to_owned(),
            line,
            profile,
            requirements: Vec::new(),
            includes: Vec::new(),
            include_paths: Vec::new(),
            options: Vec::new(),
            programs,
            expected,
            window: [1, 1],
            bound_attributes: Vec::new(),
            has_depth: false,
            textures: Vec::new(),
            ignores_missing_uniforms: true,
            memory_limit: None,
            commands: Vec::new(),
        }
    }

    /// Whether some program has a shader of this stage.
    pub fn has_stage(&self, stage: Stage) -> bool {
        self.programs.iter().flat_map(|program| &program.shaders).any(|shader| shader.stage == stage)
    }

    /// What the failure of each check means, in order. It may be empty.
    pub fn meanings(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().filter_map(|command| match &command.action {
            Action::Probe { meaning, .. } => Some(meaning.as_str()),
            action => action.is_check().then_some(""),
        })
    }
}

/// A kind of context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// OpenGL ES.
    Es,
    /// OpenGL without its deprecated features.
    Core,
    /// OpenGL with them.
    Compatibility,
}

/// A version of GLSL or GLSL ES, by default GLSL ES 1.00. It prints as its `#version` line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    /// As `#version` writes it.
    pub number: u16,
    /// The context that it needs.
    pub profile: Profile,
}

impl Version {
    /// The version of this number and the word after it, if there is one. GLSL ES always takes `es`.
    pub fn new(number: u16, suffix: &str) -> Option<Self> {
        let profile = match (number, suffix) {
            (100 | 300 | 310 | 320, "es") => Profile::Es,
            (110 | 120 | 130, "" | "compatibility") => Profile::Compatibility,
            (140 | 150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460, _) => match suffix {
                "" | "core" => Profile::Core,
                "compatibility" => Profile::Compatibility,
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { number, profile })
    }

    /// Whether it is at least `es` in GLSL ES, or `desktop` otherwise.
    pub fn since(self, es: u16, desktop: u16) -> bool {
        self.number >= if self.profile == Profile::Es { es } else { desktop }
    }
}

impl Default for Version {
    fn default() -> Self {
        Self { number: 100, profile: Profile::Es }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.profile {
            _ if !self.since(300, 150) => "",
            Profile::Es => " es",
            Profile::Core => "",
            Profile::Compatibility => " compatibility",
        };
        write!(f, "#version {}{suffix}", self.number)
    }
}

/// Something without which a case is skipped.
#[derive(Clone, Debug, PartialEq)]
pub enum Requirement {
    /// A version of OpenGL or OpenGL ES, such as 45, that the context's is in this relation to.
    Gl(Relation, u16),
    /// At least this version of GLSL or GLSL ES, such as 450.
    Glsl(u16),
    /// What `glGetIntegerv` gives is in this relation to the number.
    Integer(GlEnum, Relation, i32),
    /// Any one of these extensions.
    Extension(Vec<String>),
    /// The absence of this extension.
    NoExtension(String),
    /// A limit that is greater than this.
    Above(Limit, u32),
    /// `GL_MAX_DRAW_BUFFERS` is 1.
    OneDrawBuffer,
}

/// An implementation's limit, as `GL_MAX_...` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Limit {
    VertexImageUniforms,
    VertexAtomicCounters,
    VertexShaderStorageBlocks,
    FragmentShaderStorageBlocks,
}

/// Shaders that are linked together. A stage may have several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// The shaders.
    pub shaders: Vec<Shader>,
    /// `GL_PROGRAM_SEPARABLE`.
    pub separable: bool,
}

/// One shader object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    /// Its stage.
    pub stage: Stage,
    /// The code, which need not be UTF-8.
    pub text: Vec<u8>,
    /// What the text is.
    pub language: Language,
    /// Who wrote it.
    pub author: Author,
    /// For each entry, the first extension that the implementation has is required by an `#extension` line.
    pub extensions: Vec<Vec<String>>,
    /// The offset in the text at which those lines go.
    pub extensions_offset: usize,
}

impl Shader {
    /// A shader that is compiled as it stands.
    pub fn new(stage: Stage, text: impl Into<Vec<u8>>, author: Author) -> Self {
        Self {
            stage,
            text: text.into(),
            language: Language::Glsl,
            author,
            extensions: Vec::new(),
            extensions_offset: 0,
        }
    }

    /// The text for an implementation that `has` some extensions.
    pub fn source(&self, has: impl Fn(&str) -> bool) -> Vec<u8> {
        let chosen = self.extensions.iter().filter_map(|choices| choices.iter().find(|name| has(name)));
        let lines: String = chosen.map(|name| format!("#extension {name} : require\n")).collect();
        let (before, after) = self.text.split_at(self.extensions_offset);
        [before, lines.as_bytes(), after].concat()
    }
}

/// What a shader is written in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Language {
    /// GLSL or GLSL ES.
    Glsl,
    /// SPIR-V assembly for OpenGL, with the values of its specialization constants. Its entry point is `main`.
    SpirvAssembly(Vec<Specialization>),
}

/// Where a shader comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The case file.
    Case,
    /// The harness, to complete a program. An error in it is never the error that a case expects.
    Harness,
}

/// How building a case's programs must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// They compile and link, and fit together.
    Builds,
    /// They compile, and need not link.
    Compiles,
    /// A shader does not compile.
    CompileError,
    /// The shaders compile, and a program does not link.
    LinkError,
    /// Either of those.
    CompileOrLinkError,
    /// The programs link, and do not fit together as a pipeline.
    ValidationError,
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Builds | Self::Compiles => "no error is expected",
            Self::CompileError => "a compile error is expected",
            Self::LinkError => "a link error is expected",
            Self::CompileOrLinkError => "a compile or link error is expected",
            Self::ValidationError => "a validation error is expected",
        })
    }
}

/// Why a compiler and linker made no programs of a case's shaders, with their messages.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("a shader does not compile:\n{0}")]
    Compile(String),
    #[error("a program does not link:\n{0}")]
    Link(String),
    #[error("the programs link and do not fit together:\n{0}")]
    Validation(String),
}
