//! Pairs the instructions that open and close control flow.

use smallvec::SmallVec;

use super::Opcode::{self, *};
use super::{Instruction, fault};
use crate::limits::Limit;
use crate::{Error, Result};

/// The nesting of instructions that are balanced.
pub(crate) struct Structure {
    /// For an `IF` its `ELSE` or `ENDIF`, for an `ENDLOOP` its `BGNLOOP`, and for anything else that opens, its end.
    partners: Vec<u32>,
}

struct Open {
    position: usize,
    opcode: Opcode,
    is_in_loop: bool,
    can_break: bool,
    has_default: bool,
}

fn closer(opener: Opcode) -> Opcode {
    match opener {
        BGNLOOP => ENDLOOP,
        SWITCH => ENDSWITCH,
        BGNSUB => ENDSUB,
        _ => ENDIF,
    }
}

#[cold]
fn misplaced(instruction: &Instruction, open: Option<&Instruction>, needed: &str) -> Error {
    let (opcode, line) = (instruction.opcode, instruction.line);
    match open {
        None => fault(line, format_args!("{opcode} without {needed}")),
        Some(open) => {
            let place = if open.line == 0 { String::new() } else { format!(" of line {}", open.line) };
            fault(line, format_args!("{opcode} before the {} of the {}{place}", closer(open.opcode), open.opcode))
        }
    }
}

impl Structure {
    pub fn of(instructions: &[Instruction]) -> Result<Self> {
        let (mut partners, mut stack, mut has_ended) = (Vec::new(), SmallVec::<[Open; 8]>::new(), false);
        for (position, instruction) in instructions.iter().enumerate() {
            let (opcode, line) = (instruction.opcode, instruction.line);
            let top = stack.last().map(|open| open.opcode);
            let (is_in_loop, can_break) = stack.last().map_or((false, false), |it| (it.is_in_loop, it.can_break));
            let misplaced = |needed| misplaced(instruction, stack.last().map(|it| &instructions[it.position]), needed);
            match (opcode, top) {
                (BGNSUB, None) => {}
                (_, None) if has_ended => {
                    return Err(fault(line, format_args!("{opcode} after END, outside a subroutine")));
                }
                (CASE | DEFAULT | ENDSWITCH, Some(SWITCH)) => {}
                (_, Some(SWITCH)) if instructions[position - 1].opcode == SWITCH => {
                    return Err(fault(line, format_args!("{opcode} before the first CASE of its SWITCH")));
                }
                (END, None) => has_ended = true,
                (ELSE, Some(IF | UIF)) | (ENDIF, Some(IF | UIF | ELSE)) => {}
                (ENDLOOP, Some(BGNLOOP)) | (ENDSUB, Some(BGNSUB)) => {}
                (ELSE | ENDIF | END | BGNSUB, _) => return Err(misplaced("an IF")),
                (ENDLOOP, _) => return Err(misplaced("a BGNLOOP")),
                (ENDSUB, _) => return Err(misplaced("a BGNSUB")),
                (CASE | DEFAULT | ENDSWITCH, _) => return Err(misplaced("a SWITCH")),
                (BRK, _) if !can_break => return Err(fault(line, "BRK outside a loop or a SWITCH")),
                (CONT, _) if !is_in_loop => return Err(fault(line, "CONT outside a loop")),
                (CAL, _) => {
                    let label = instruction.label.ok_or_else(|| fault(line, "CAL needs a label, as in `CAL :7`"))?;
                    if instructions.get(label as usize).is_none_or(|callee| callee.opcode != BGNSUB) {
                        return Err(fault(line, format_args!("CAL of instruction {label}, which is not a BGNSUB")));
                    }
                }
                _ => {}
            }
            if let (DEFAULT, Some(switch)) = (opcode, stack.last_mut())
                && std::mem::replace(&mut switch.has_default, true)
            {
                return Err(fault(line, "a second DEFAULT in one SWITCH"));
            }
            if matches!(opcode, ELSE | ENDIF | ENDLOOP | ENDSWITCH | ENDSUB)
                && let Some(open) = stack.pop()
            {
                partners.resize(instructions.len(), 0);
                (partners[open.position], partners[position]) = (position as u32, open.position as u32);
            }
            if matches!(opcode, IF | UIF | ELSE | BGNLOOP | SWITCH | BGNSUB) {
                let (is_in_loop, can_break) =
                    (is_in_loop || opcode == BGNLOOP, can_break || matches!(opcode, BGNLOOP | SWITCH));
                stack.push(Open { position, opcode, is_in_loop, can_break, has_default: false });
                Limit::ControlNesting.check(stack.len())?;
            }
        }
        match stack.last() {
            Some(&Open { position, opcode, .. }) => {
                Err(fault(instructions[position].line, format_args!("{opcode} without an {}", closer(opcode))))
            }
            None if has_ended => Ok(Self { partners }),
            None => Err(fault(instructions.last().map_or(0, |last| last.line), "the main program has no END")),
        }
    }

    /// The instruction that closes the construct which opens at `position`.
    pub fn end(&self, instructions: &[Instruction], position: usize) -> usize {
        let partner = self.partners[position] as usize;
        if instructions[partner].opcode == ELSE { self.partners[partner] as usize } else { partner }
    }

    /// Sets the labels that Mesa's interpreter jumps by. Mesa leaves those of loops at 0, and so they stay.
    pub fn relabel(&self, instructions: &mut [Instruction]) {
        for (instruction, &partner) in instructions.iter_mut().zip(&self.partners) {
            if let (IF | UIF | ELSE, _) | (BGNLOOP | ENDLOOP, Some(1..)) = (instruction.opcode, instruction.label) {
                instruction.label = Some(partner);
            }
        }
    }
}
