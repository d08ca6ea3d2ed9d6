//! Why a translation did not happen.

use std::fmt;

use crate::ir::{BuiltIn, Dimension, ImageFormat, Mode, Op, Scalar, Space, SpirvVersion, Stage};
use crate::limits::Limit;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a translation did not happen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input, or the request, is wrong.
    #[error("{0}")]
    Invalid(Box<Diagnostic>),
    /// The input is valid, and uses something that cannot be translated.
    #[error("{0}")]
    Unsupported(Box<Unsupported>),
    /// The input is too large.
    #[error("the shader is past the limit of {0}")]
    Limit(Limit),
}

impl Error {
    /// An error in the input.
    #[cold]
    pub fn invalid(place: Place, message: impl fmt::Display) -> Self {
        Self::Invalid(Box::new(Diagnostic { place, message: message.to_string() }))
    }

    /// A feature that `language` has no way to say.
    #[cold]
    pub fn inexpressible(language: Language, feature: Feature) -> Self {
        Self::Unsupported(Box::new(Unsupported::Inexpressible { language, feature }))
    }
}

impl From<Deferred> for Error {
    #[cold]
    fn from(feature: Deferred) -> Self {
        Self::Unsupported(Box::new(Unsupported::Deferred(feature)))
    }
}

/// What is wrong with the input, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Where.
    pub place: Place,
    /// What.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Module => f.write_str(&self.message),
            Place::Word(word) => write!(f, "at byte {:#x}: {}", u64::from(word) * 4, self.message),
            Place::Line { line, column } => write!(f, "{line}:{column}: {}", self.message),
        }
    }
}

/// A position in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The input as a whole.
    Module,
    /// The SPIR-V instruction that starts at this word. It prints as the offset that `spirv-dis --offsets` shows.
    Word(u32),
    /// A position in text.
    Line {
        /// Counted from 1.
        line: u32,
        /// Counted from 1.
        column: u32,
    },
}

/// Something valid that cannot be translated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    /// No target has it yet.
    #[error("not implemented: {0}")]
    Deferred(Deferred),
    /// The target's language has no way to say it.
    #[error("{language} cannot express {feature}")]
    Inexpressible {
        /// The target's language.
        language: Language,
        /// What it lacks.
        feature: Feature,
    },
}

/// The features that the IR does not represent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message is its description")]
pub enum Deferred {
    #[error("mesh and task shaders")]
    MeshShading,
    #[error("ray-tracing shaders")]
    RayTracing,
    #[error("ray queries")]
    RayQueries,
    #[error("variable pointers")]
    VariablePointers,
    #[error("buffer device addresses")]
    BufferDeviceAddresses,
    #[error("cooperative matrices and vectors")]
    CooperativeTypes,
    #[error("tensors")]
    Tensors,
    #[error("descriptor heaps and their untyped pointers")]
    DescriptorHeaps,
    #[error("OpenCL kernels")]
    Kernels,
    #[error("library modules")]
    Libraries,
    #[error("the single-vendor extension {0}")]
    VendorExtension(String),
    #[error("the GLSL extension {0}")]
    GlslExtension(String),
    #[error("moving samplers out of a struct that is loaded whole")]
    LoadedOpaqueStruct,
    #[error("TGSI's {0}")]
    Tgsi(String),
}

/// An output language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message is its description")]
pub enum Language {
    #[error("SPIR-V")]
    Spirv,
    #[error("Vulkan GLSL")]
    VulkanGlsl,
    #[error("GLSL {}.{:02}", .0 / 100, .0 % 100)]
    Glsl(u16),
    #[error("GLSL ES {}.{:02}", .0 / 100, .0 % 100)]
    Essl(u16),
    #[error("HLSL Shader Model {}.{}", .0 / 10, .0 % 10)]
    Hlsl(u8),
    #[error("HLSL")]
    HlslForGlslang,
    #[error("MSL")]
    Msl,
    #[error("MSL before {}.{}", .0 / 10, .0 % 10)]
    MslBefore(u8),
    #[error("WGSL")]
    Wgsl,
    #[error("C++")]
    Cpp,
}

/// Something that the IR represents and a language may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message is its description")]
pub enum Feature {
    #[error("the {0} stage")]
    Stage(Stage),
    #[error("the type {0}")]
    Scalar(Scalar),
    #[error("the operation {0}")]
    Operation(Op),
    #[error("the operation {0} on {1}")]
    OperationOn(Op, Scalar),
    #[error("the operation {0} in a specialization constant")]
    SpecializedOperation(Op),
    #[error("this module in a version before {0}")]
    SpirvVersion(SpirvVersion),
    #[error("what GL_{0} adds")]
    Extension(&'static str),
    #[error("the built-in {0}")]
    BuiltIn(BuiltIn),
    #[error("the execution mode {0}")]
    Mode(Mode),
    #[error("variables in the {0} space")]
    Space(Space),
    #[error("{0} images")]
    Dimension(Dimension),
    #[error("the image format {0}")]
    ImageFormat(ImageFormat),
    /// A combination that no other variant names, as a noun phrase.
    #[error("{0} in a way that glslang compiles")]
    NotInGlslang(&'static str),
    #[error("{0}")]
    Other(&'static str),
}
