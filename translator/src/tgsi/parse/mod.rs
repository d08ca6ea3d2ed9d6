//! Reads TGSI's text: Mesa's dumps, and what people write by hand.

mod definitions;
mod instructions;
mod scanner;

use self::scanner::Scanner;
use super::{Definition, Instruction, Opcode, Semantic, Shader, Structure, fault};
use crate::ir::Stage;
use crate::limits::Limit;
use crate::{Deferred, Error, Result};

/// Reads a shader, and [checks](Shader::check) it.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Shader> {
    let shader = parse_unchecked(text.as_ref())?;
    shader.check()?;
    Ok(shader)
}

/// Whether a text starts as TGSI does, with the name of a stage and a statement.
pub fn has_header(text: &[u8]) -> bool {
    let mut scanner = Scanner::new(text);
    let has_stage = scanner.accept_keyword::<Stage>().is_some();
    // GLSL may start with a macro of that name, but goes on otherwise.
    has_stage
        && (scanner.instruction_number().is_ok_and(|it| it.is_some())
            || ["DCL", "PROPERTY", "IMM", "END"].iter().any(|it| scanner.accept_word(it)))
}

pub(crate) fn parse_unchecked(text: &[u8]) -> Result<Shader> {
    Limit::InputSize.check(text.len())?;
    let mut scanner = Scanner::new(text);
    let Some(stage) = scanner.accept_keyword() else {
        if scanner.accept_word("TASK") || scanner.accept_word("MESH") {
            return Err(Deferred::MeshShading.into());
        }
        return Err(scanner.expected("the stage: VERT, TESS_CTRL, TESS_EVAL, GEOM, FRAG or COMP"));
    };
    let instructions = Vec::with_capacity((text.len() / 32).min(4096));
    let mut shader = Shader { stage, definitions: Vec::with_capacity(16), instructions };
    // The number that the text gives each subroutine, with its position.
    let (mut numbered, mut is_misnumbered, mut immediates) = (Vec::new(), false, 0);
    while !scanner.is_at_end() {
        Limit::Statements.check(shader.instructions.len() + shader.definitions.len())?;
        let (position, line) = (shader.instructions.len() as u32, scanner.line);
        let number = scanner.instruction_number()?;
        let definition = if number.is_some() {
            None
        } else if scanner.accept_word("DCL") {
            Some(Definition::Declaration(scanner.declaration(stage, line)?))
        } else if scanner.accept_word("IMM") {
            immediates += 1;
            Some(Definition::Immediate(scanner.immediate(immediates - 1)?))
        } else if scanner.accept_word("PROPERTY") {
            Some(Definition::Property(scanner.property(line)?))
        } else {
            None
        };
        if let Some(definition) = definition {
            shader.definitions.push(definition);
            continue;
        }
        let opcode = scanner.instruction(&mut shader.instructions)?;
        is_misnumbered |= number.is_some_and(|number| number != position);
        numbered.extend(number.filter(|_| opcode == Opcode::BGNSUB).map(|number| (number, position)));
    }
    if is_misnumbered {
        renumber(&mut shader.instructions, numbered)?;
    }
    Ok(shader)
}

/// Makes the labels of a dump that was edited by hand count positions again.
fn renumber(instructions: &mut [Instruction], mut numbered: Vec<(u32, u32)>) -> Result<()> {
    numbered.sort_unstable();
    for index in 0..instructions.len() {
        let Instruction { opcode: Opcode::CAL, label: Some(label), line, .. } = instructions[index] else { continue };
        let named = &numbered[numbered.partition_point(|&(number, _)| number < label)..];
        let Some(&(_, position)) = named.first().filter(|first| first.0 == label) else { continue };
        let is_counted = instructions.get(label as usize).is_some_and(|it| it.opcode == Opcode::BGNSUB);
        if (is_counted && position != label) || named.get(1).is_some_and(|second| second.0 == label) {
            return Err(fault(
                line,
                format_args!("`CAL :{label}` could mean two subroutines; renumber the instructions"),
            ));
        }
        instructions[index].label = Some(position);
    }
    Structure::of(instructions)?.relabel(instructions);
    Ok(())
}

/// Reads instructions alone.
pub(super) fn parse_instructions(text: &str) -> Result<Vec<Instruction>> {
    let (mut scanner, mut instructions) = (Scanner::new(text.as_bytes()), Vec::new());
    while !scanner.is_at_end() {
        scanner.instruction_number()?;
        scanner.instruction(&mut instructions)?;
    }
    Ok(instructions)
}

impl std::str::FromStr for Semantic {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut scanner = Scanner::new(text.as_bytes());
        let name = scanner.keyword()?;
        let semantic = scanner.semantic(name)?;
        if scanner.is_at_end() { Ok(semantic) } else { Err(scanner.expected("nothing more")) }
    }
}
