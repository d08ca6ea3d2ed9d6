//! The reference interpreter: runs the IR as it stands, after no pass, and reports undefined behaviour that matters.
//!
//! A module becomes a list of steps on registers. A register holds one scalar for each lane of a batch, so that a step
//! is decoded once for up to 64 invocations, and computed once if they agree.

mod code;
mod compile;
mod hazards;
mod kernels;
mod machine;
mod precision;

use std::ops::Range;

use shaderproof_translator::Place;
use shaderproof_translator::ir::Module;

use self::code::Code;
use self::machine::Machine;
use super::{Executor, Interface, Resources, Shader, SourcePlace};
use crate::engine::EngineError;

/// How to interpret a module.
#[derive(Clone, Debug)]
pub struct InterpreterOptions {
    /// The ID and the bits of each specialization constant that does not keep its default.
    pub specialization: Vec<(u32, u64)>,
    /// The most steps that a batch of invocations may take. A step is about one operation on a scalar.
    pub step_limit: u64,
    /// The file that reports name, unless the module names its own.
    pub file: String,
    /// How positions in the module's source become lines of that file.
    pub lines: SourceLines,
}

/// How positions in a module's source become lines of a file.
#[derive(Clone, Debug)]
pub enum SourceLines {
    /// The source is text on these lines. What lies past them comes from an included file.
    Text(Range<u32>),
    /// The source is SPIR-V: the first word of each instruction with its line, in order.
    Words(Vec<(u32, u32)>),
}

impl InterpreterOptions {
    /// The usual step limit, which an endless loop reaches in a few seconds.
    pub const STEP_LIMIT: u64 = 1 << 26;

    /// The defaults, for a module that was read from all of `file`.
    pub fn new(file: impl Into<String>) -> Self {
        Self {
            specialization: Vec::new(),
            step_limit: Self::STEP_LIMIT,
            file: file.into(),
            lines: SourceLines::Text(1..u32::MAX),
        }
    }
}

/// A module that the engine can run.
#[derive(Debug)]
pub struct Interpreter {
    module: Module,
    options: InterpreterOptions,
    code: Code,
}

impl Interpreter {
    /// Prepares the first entry point of a verified module, whose interface follows Vulkan's rules.
    pub fn new(mut module: Module, options: InterpreterOptions) -> Result<Self, EngineError> {
        let code = compile::compile(&mut module, &options.specialization)?;
        Ok(Self { module, options, code })
    }
}

impl Shader for Interpreter {
    fn interface(&self) -> &Interface {
        &self.code.interface
    }

    fn bind<'a>(&'a self, resources: &'a Resources<'a>) -> Result<Box<dyn Executor + 'a>, EngineError> {
        Ok(Box::new(Machine::new(&self.code, resources, self.options.step_limit)?))
    }

    fn locate(&self, instruction: u32) -> SourcePlace {
        let value = self.code.instructions[instruction as usize];
        if let Some((file, line)) = value.and_then(|value| self.module.source_line(value)) {
            return SourcePlace { file: file.into(), line: Some(line) };
        }
        let line = match (value.map(|value| self.module.place(value)), &self.options.lines) {
            (Some(Place::Line { line, .. }), SourceLines::Text(lines)) => lines.clone().nth(line as usize - 1),
            (Some(Place::Word(word)), SourceLines::Words(lines)) => {
                lines[..lines.partition_point(|entry| entry.0 <= word)].last().map(|entry| entry.1)
            }
            _ => None,
        };
        SourcePlace { file: self.options.file.clone(), line }
    }
}
