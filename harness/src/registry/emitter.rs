//! An outside translator, as the harness sees it.

use serde::Deserialize;

use crate::route::Target;
use crate::script::Stage;

/// A translator that takes the place of ours, one stage at a time. It runs in the workers.
pub trait Emitter: Send + Sync {
    /// Its version, or what to install. `--resume` and `merge` refuse results of another version.
    fn version(&self) -> Result<String, String>;

    /// How it is used for `target`, if it writes that.
    fn convention(&self, target: Target) -> Option<Convention>;

    /// The translation: text in UTF-8, or a SPIR-V module.
    fn emit(&self, request: &Request<'_>) -> Result<Vec<u8>, Refusal>;
}

impl dyn Emitter {
    /// The targets that an emitter can write for.
    pub const TARGETS: [Target; 7] =
        [Target::Spirv, Target::VulkanGlsl, Target::Glsl, Target::Essl, Target::Wgsl, Target::Hlsl, Target::Msl];

    /// Those that this one does.
    pub fn targets(&self) -> Vec<Target> {
        Self::TARGETS.into_iter().filter(|&target| self.convention(target).is_some()).collect()
    }
}

/// What an emitter reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// The module that `native` runs. Where there is none, it is that of target `spirv`.
    #[default]
    Spirv,
    /// The case's own Vulkan GLSL.
    Glsl,
    /// The case's own HLSL.
    Hlsl,
}

/// How the bindings of a translation follow from those of its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bindings {
    /// The input has the case's sets and bindings, and the translation keeps them.
    #[default]
    Kept,
    /// The input is renumbered: all is in set 0, from binding 1 on, and an array takes a binding for each element. The
    /// translation keeps those numbers. In a language without push constants, they are buffer 0.
    Flat,
    /// As `Flat`, and each variable is named for its number, as `binding_3`.
    Named,
}

/// Where a draw starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Base {
    /// Its first vertex, or what it adds to each index.
    Vertex,
    /// Its first instance.
    Instance,
}

/// What the harness must know to run an emitter's output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    /// What it reads.
    pub input: Input,
    /// Where it puts resources. Only SPIR-V can be renumbered.
    pub bindings: Bindings,
    /// The version of the language, spelt as in `glsl+450`, `hlsl+60` or `msl+30`, unless the target names one.
    pub version: Option<u16>,
    /// The name that it gives every entry point, if it does not keep the source's.
    pub entry_point: Option<String>,
    /// Whether SPIR-V or Vulkan GLSL keeps its specialization constants' IDs. If not, the input has the case's values as
    /// its defaults.
    pub keeps_specialization: bool,
    /// The bases that its output takes to be zero. A case that draws from another is a Skip.
    pub zero_bases: Vec<Base>,
    /// The buffer in which its MSL reads the length in bytes of each other buffer, at that one's index.
    pub buffer_sizes: Option<u32>,
}

/// One stage to translate.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The source, in the convention's language.
    pub input: &'a [u8],
    /// What to write.
    pub target: Target,
    /// The version that the target or the convention names.
    pub version: Option<u16>,
    /// The entry point's stage.
    pub stage: Stage,
    /// The entry point's name. A module may have others.
    pub entry_point: &'a str,
    /// The `x` of the SPIR-V 1.x that the shader is compiled for.
    pub spirv_minor: u8,
    /// A binding of set 0 that the case does not use. On OpenGL and in MSL the push constants are bound there. On Vulkan
    /// a uniform buffer there gets a dispatch's three counts, or a draw's base vertex, base instance and index.
    pub spare_binding: u32,
}

/// Why there is no translation to run. Each has a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The shader needs something that the emitter or its language lacks. The case is a Skip.
    Unsupported(String),
    /// Any other error. The input is valid, so the case fails.
    Error(String),
    /// The harness cannot run such a translation, through no fault of the emitter. This names the feature.
    CannotRun(String),
    /// The emitter crashed.
    Crash(String),
    /// It did not finish.
    Hang(String),
}

impl Input {
    /// The extension of a file of it.
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::Glsl => "glsl",
            Self::Hlsl => "hlsl",
        }
    }
}
