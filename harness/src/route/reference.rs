//! Target `reference`: the module as the front end leaves it, for the interpreter.

use std::env;
use std::rc::Rc;

use shaderproof_translator::front;
use shaderproof_translator::ir::Module;

use super::Trip;
use super::translate::ir_stage;
use crate::engine::cpu::{Interpreter, InterpreterOptions, SourceLines};
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::{Program, ProgramStage, Script, Shader, Source};

/// The variable that sets the interpreter's step limit.
const STEP_LIMIT: &str = "SHADERPROOF_STEP_LIMIT";
/// The words of a SPIR-V module before its first instruction.
const HEADER_WORDS: u32 = 5;

impl Trip<'_> {
    pub(super) fn reference(&mut self, stage: &ProgramStage) -> Result<RoutedShader, Stop> {
        let Shader { path, first_line, source, name, .. } = &self.script[stage.shader];
        let mut options = InterpreterOptions::new(path.display().to_string());
        match source {
            // Its lines are those of the text that the compiler got, which a case's file need not hold as it is.
            Source::Linked => options.file = format!("{}:{first_line}: {name} shader", options.file),
            Source::SpirvAssembly(text) if stage.optimizations.is_empty() => {
                options.lines = SourceLines::Words(assembly_lines(text, *first_line, &self.outside_compiled(stage)?));
            }
            Source::Glsl(text) | Source::Tgsi(text) => {
                options.lines = SourceLines::Text(*first_line..first_line + text.lines().count() as u32);
            }
            _ => {}
        }
        options.step_limit = self.router.step_limit;
        interpreter(stage, self.read(stage)?, options)
    }
}

fn interpreter(stage: &ProgramStage, module: Module, mut options: InterpreterOptions) -> Result<RoutedShader, Stop> {
    options.specialization = stage.constants();
    if let Ok(limit) = env::var(STEP_LIMIT) {
        let invalid = |_| Stop::fail(Step::Pipeline, format_args!("{STEP_LIMIT} is {limit:?}, not a whole number"));
        options.step_limit = limit.parse().map_err(invalid)?;
    }
    let code = ShaderCode::Cpu(Rc::new(Interpreter::new(module, options)?));
    Ok(RoutedShader { stage: stage.stage, code, entry_point: stage.entry_point.clone() })
}

/// Gives the interpreter the SPIR-V of `programs`, which were routed for Vulkan. What it cannot read is a Skip.
pub fn interpret(script: &Script, programs: &[RoutedProgram]) -> Result<Vec<RoutedProgram>, Stop> {
    let unread = |what: String| Stop::skip(Step::Pipeline, SkipReason::NotImplemented(what));
    let shader = |(stage, routed): (&ProgramStage, &RoutedShader)| {
        let ShaderCode::Spirv(words) = &routed.code else { return Err(unread("interpreting this code".into())) };
        let mut module = front::spirv::read(words).map_err(|error| unread(error.to_string()))?;
        let selected = module.select_entry_point(Some(&routed.entry_point), Some(ir_stage(stage.stage)));
        selected.map_err(|error| unread(error.to_string()))?;
        interpreter(stage, module, InterpreterOptions::new(format!("shader {}", script[stage.shader].name)))
    };
    let program = |(program, routed): (&Program, &RoutedProgram)| {
        let shaders = program.stages.iter().zip(&routed.shaders).map(shader).collect::<Result<_, _>>()?;
        Ok(RoutedProgram { shaders })
    };
    script.programs.iter().zip(programs).map(program).collect()
}

/// The first word of each instruction of `module` with the line of `text` that it starts on, if the two agree.
fn assembly_lines(text: &str, first_line: u32, module: &[u32]) -> Vec<(u32, u32)> {
    let is_instruction = |line: &str| {
        let line = line.trim_start();
        let operation = line.strip_prefix('%').and_then(|rest| rest.split_once('=')).map_or(line, |parts| parts.1);
        operation.trim_start().starts_with("Op")
    };
    let lines: Vec<_> =
        text.lines().zip(first_line..).filter(|line| is_instruction(line.0)).map(|line| line.1).collect();
    let after = |&start: &u32| {
        Some(start + (module.get(start as usize)? >> 16).max(1)).filter(|&it| (it as usize) < module.len())
    };
    let starts: Vec<_> = std::iter::successors(Some(HEADER_WORDS), after).collect();
    if starts.len() == lines.len() { starts.into_iter().zip(lines).collect() } else { Vec::new() }
}
