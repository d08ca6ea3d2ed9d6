//! What the caller says about a shader.

use std::fmt;
use std::sync::Arc;

use super::{Resources, Spec};
use crate::ir::Stage;

/// How to read a shader.
#[derive(Clone, Debug)]
pub struct Options {
    /// Its stage.
    pub stage: Stage,
    /// The rules that it follows. By default they are the most permissive that fit its version and its words.
    pub spec: Option<Spec>,
    /// The device's limits and extensions.
    pub resources: Resources,
    /// The macros that it starts with: each name, and the text that replaces it.
    pub defines: Vec<(String, String)>,
    /// What finds the files of `#include`. Without one, `#include` is an error.
    pub includer: Option<Arc<dyn Includer>>,
}

impl Options {
    /// The defaults for a stage.
    pub fn new(stage: Stage) -> Self {
        Self { stage, spec: None, resources: Resources::default(), defines: Vec::new(), includer: None }
    }
}

/// What an `#include` line asks for.
#[derive(Clone, Copy, Debug)]
pub struct Include<'a> {
    /// The text between the quotes or the angle brackets.
    pub path: &'a str,
    /// Whether it is in angle brackets.
    pub is_system: bool,
    /// The name of the file that holds the line.
    pub from: &'a str,
}

/// A file that an [`Includer`] found.
#[derive(Clone, Debug)]
pub struct Included {
    /// The name that diagnostics show, and that its own `#include` lines come from.
    pub name: String,
    /// Its bytes.
    pub text: Vec<u8>,
}

/// Finds the files of `#include`, since the library does no I/O.
pub trait Includer: fmt::Debug + Send + Sync {
    /// The file, or why it cannot be read.
    fn include(&self, request: Include<'_>) -> Result<Included, String>;
}
