//! The dispatch over opcodes.

use smallvec::SmallVec;

use super::{Reader, deferred};
use crate::Result;
use crate::ir::{Op, Scalar, Type};
use crate::tgsi::{Instruction, Mask, Opcode};

impl Reader<'_> {
    /// Translates anything that neither opens nor closes a block.
    #[inline(never)]
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        self.spend(0)?;
        let opcode = instruction.opcode;
        let value = match opcode {
            MOV | UARL => {
                let mask = instruction.destinations[0].mask;
                let operand = self.source(0, mask)?;
                if opcode == MOV || !operand.is_modified() {
                    let lanes = self.moved(&operand, mask.positions());
                    return self.result(lanes);
                }
                self.value(&operand, mask.positions(), Scalar::I32)
            }
            NOP => return Ok(()),
            BRK => return self.jump(Op::Break),
            CONT => return self.jump(Op::Continue),
            RET => return self.end_with(Op::Return),
            KILL => return self.end_with(Op::Discard),
            KILL_IF => return self.kill_if(),
            CAL | DEMOTE => {
                match instruction.label {
                    Some(label) if opcode == CAL => self.call(label),
                    _ => _ = self.b.emit(Op::Demote, Type::VOID, &[]),
                }
                return Ok(());
            }
            EMIT | ENDPRIM => return self.emit(opcode),
            BARRIER | MEMBAR => return self.barrier(opcode),
            INTERP_CENTROID => return self.interpolate(Op::InterpolateAtCentroid, None),
            INTERP_SAMPLE => {
                let sample = self.leading(1, 1, Scalar::I32)?;
                return self.interpolate(Op::InterpolateAtSample, Some(sample));
            }
            INTERP_OFFSET => {
                let offset = self.leading(1, 2, Scalar::F32)?;
                return self.interpolate(Op::InterpolateAtOffset, Some(offset));
            }
            IMG2HND | SAMP2HND => return Err(deferred("bindless handles")),
            SAMPLE_POS => return Err(deferred(opcode)),
            FBFETCH => return self.fetch_framebuffer(),
            _ if (TEX..=SAMPLE_INFO).contains(&opcode) => return self.texture(),
            _ if (RESQ..=ATOMCAS).contains(&opcode) => return self.memory(),
            F2D | F2I64 | F2U64 | I2D | I2I64 | U2D | U2I64 => return self.wide(),
            _ if opcode.source_type().is_some_and(|scalar| scalar.bits() == 64) => return self.wide(),
            LIT | EXP | LOG | DST | UP2H | UP2US | UP4B | UP4UB | CLOCK | BALLOT => return self.by_channel(),
            RCP | RSQ | SQRT | EX2 | LG2 | POW | SIN | COS | DP2 | DP3 | DP4 | PK2H | PK2US | PK4B | PK4UB
            | VOTE_ANY | VOTE_ALL | VOTE_EQ | READ_HELPER => self.replicated(opcode)?,
            _ => self.componentwise(instruction)?,
        };
        self.result(self.spread(value, instruction.destinations[0].mask.positions()))
    }

    fn kill_if(&mut self) -> Result<()> {
        let operand = self.source(0, Mask::all())?;
        let is_new = |&channel: &u8| !operand.lanes[..channel.into()].contains(&operand.lanes[usize::from(channel)]);
        let channels: SmallVec<[u8; 4]> = (0..4).filter(is_new).collect();
        let value = self.value(&operand, &channels, Scalar::F32);
        let is_negative = self.b.apply_number(Op::FOrdLessThan, value, 0.0);
        let condition = if channels.len() == 1 { is_negative } else { self.b.apply(Op::Any, &[is_negative]) };
        self.b.if_then(condition, |b| _ = b.emit(Op::Discard, Type::VOID, &[]));
        Ok(())
    }
}
