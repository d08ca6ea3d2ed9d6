//! Links OpenGL's shaders into a program: joins those of one stage, checks the stages against each other, and assigns
//! locations and bindings, all in the IR. `docs/linking.md` has the rules.

mod map;
mod options;

pub use self::map::{
    DefaultBlock, Descriptor, DriverUniform, Element, FORMAT_VERSION, FeedbackBuffer, Field, Located, ProgramMap,
    Shape, Uniform, Varying,
};
pub use self::options::{Api, BoundLocation, FirstRow, Options, State};
use crate::ir::{Module, Stage};

/// A linked program.
#[derive(Clone, Debug)]
pub struct Program {
    /// One module for each stage, in the pipeline's order. Each has one entry point.
    pub stages: Vec<(Stage, Module)>,
    /// How to feed it.
    pub map: ProgramMap,
}

/// Why there is no program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The shaders break these rules of linking, so `glLinkProgram` would fail.
    #[error("{}", .0.join("\n"))]
    Link(Vec<String>),
    /// Each program links, and they do not fit together, so `glValidateProgramPipeline` would fail.
    #[error("{}", .0.join("\n"))]
    Validation(Vec<String>),
    /// The program is valid, and cannot be translated.
    #[error(transparent)]
    Translation(#[from] crate::Error),
}
