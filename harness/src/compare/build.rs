//! Whether building an OpenGL-style case's programs ended as the case expects, whoever built them.

use crate::script::opengl::{Expected, Refusal};

/// Judges a build that ended in `refusal`, or else in programs.
pub fn judge_build(expected: Expected, refusal: Option<&Refusal>) -> Result<(), String> {
    use Expected::{Builds, CompileError, CompileOrLinkError, Compiles, LinkError, ValidationError};

    match (refusal, expected) {
        (None, Builds | Compiles)
        | (Some(Refusal::Compile(_)), CompileError | CompileOrLinkError)
        | (Some(Refusal::Link(_)), LinkError | CompileOrLinkError | Compiles)
        | (Some(Refusal::Validation(_)), ValidationError) => Ok(()),
        (None, _) => Err(format!("{expected}, but there is none")),
        (Some(refusal), _) => Err(format!("{expected}, but {refusal}")),
    }
}
