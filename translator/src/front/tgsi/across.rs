//! The opcodes whose result in one channel comes from others.

use smallvec::SmallVec;

use super::Reader;
use super::lanes::{Lane, ONE};
use crate::Result;
use crate::ir::{Immediate, Op, Scalar, Scope, Synchronization, Type, Value};
use crate::tgsi::{Mask, Opcode};

impl Reader<'_> {
    /// The one number that an opcode writes to every channel.
    pub(super) fn replicated(&mut self, opcode: Opcode) -> Result<Value> {
        use Opcode::*;
        let size = match opcode {
            READ_HELPER => return Ok(self.b.apply(Op::IsHelperInvocation, &[])),
            VOTE_ANY | VOTE_ALL | VOTE_EQ => {
                let operand = self.source(0, Mask::X)?;
                let lane = &operand.lanes[..1];
                let is_number = opcode == VOTE_EQ && !self.are_masks(lane);
                let value = if is_number { self.value(&operand, &[0], Scalar::U32) } else { self.truth(lane) };
                let op = [Op::SubgroupAny, Op::SubgroupAll, Op::SubgroupAllEqual][opcode as usize - VOTE_ANY as usize];
                return Ok(self.b.emit(op, Type::BOOL, &[value]));
            }
            DP2 | PK2H | PK2US => 2,
            DP3 => 3,
            DP4 | PK4B | PK4UB => 4,
            _ => 1,
        };
        let mut values = SmallVec::<[Value; 2]>::new();
        for index in 0..opcode.sources() {
            values.push(self.leading(index, size, Scalar::F32)?);
        }
        let op = match opcode {
            DP2 | DP3 | DP4 if self.zero_wins => {
                let products = self.apply(Op::FMul, &values);
                let terms: SmallVec<[Value; 4]> = (0..size).map(|index| self.b.extract(products, index)).collect();
                return Ok(terms[1..].iter().fold(terms[0], |sum, &term| self.apply(Op::FAdd, &[sum, term])));
            }
            DP2 | DP3 | DP4 => Op::Dot,
            PK2H => Op::PackHalf2x16,
            PK2US => Op::PackUnorm2x16,
            PK4B => Op::PackSnorm4x8,
            PK4UB => Op::PackUnorm4x8,
            _ => return self.compute(opcode, &values),
        };
        Ok(self.apply(op, &values))
    }

    /// The opcodes that mean something else for each channel. What no channel keeps is dead code.
    pub(super) fn by_channel(&mut self) -> Result<()> {
        use Opcode::*;
        let part = |value| Lane::Part(value, 0);
        let lanes = match self.current().opcode {
            DST => {
                let (first, second) = (self.source(0, Mask::Y | Mask::Z)?, self.source(1, Mask::Y | Mask::W)?);
                let factors = [first, second].map(|operand| self.value(&operand, &[1], Scalar::F32));
                [ONE, part(self.apply(Op::FMul, &factors)), self.moved(&first, &[2])[2], self.moved(&second, &[3])[3]]
            }
            LIT => {
                let operand = self.source(0, Mask::X | Mask::Y | Mask::W)?;
                let [x, y, w] = [0, 1, 3].map(|channel| self.value(&operand, &[channel], Scalar::F32));
                let b = &mut self.b;
                let [zero, one, least, most] = [0.0, 1.0, -128.0, 128.0].map(|number| b.constant(Type::F32, number));
                let (base, exponent) = (b.apply(Op::FMax, &[y, zero]), b.apply(Op::FClamp, &[w, least, most]));
                // Shading languages leave 0 to the power of 0 undefined, and lighting needs 1.
                let (power, is_flat) = (b.apply(Op::Pow, &[base, exponent]), b.apply(Op::FOrdEqual, &[exponent, zero]));
                let (power, is_lit) = (b.select(is_flat, one, power), b.apply(Op::FOrdGreaterThan, &[x, zero]));
                [ONE, part(b.apply(Op::FMax, &[x, zero])), part(b.select(is_lit, power, zero)), ONE]
            }
            EXP => {
                let (x, b) = (self.leading(0, 1, Scalar::F32)?, &mut self.b);
                let whole = b.apply(Op::Floor, &[x]);
                let [x, y, z] = [b.apply(Op::Exp2, &[whole]), b.apply(Op::FSub, &[x, whole]), b.apply(Op::Exp2, &[x])];
                [part(x), part(y), part(z), ONE]
            }
            LOG => {
                let (x, b) = (self.leading(0, 1, Scalar::F32)?, &mut self.b);
                let size = b.apply(Op::FAbs, &[x]);
                let logarithm = b.apply(Op::Log2, &[size]);
                let whole = b.apply(Op::Floor, &[logarithm]);
                let power = b.apply(Op::Exp2, &[whole]);
                [part(whole), part(b.apply(Op::FDiv, &[size, power])), part(logarithm), ONE]
            }
            CLOCK => {
                let scope = Immediate::Synchronization(Synchronization::relaxed(Scope::Subgroup));
                let time = self.b.emit_with(Op::ReadClock, Type::vector(Scalar::U32, 2), &[], scope);
                self.lanes_of(time)
            }
            BALLOT => {
                let operand = self.source(0, Mask::X)?;
                let holds = self.truth(&operand.lanes[..1]);
                let ballot = self.b.apply(Op::SubgroupBallot, &[holds]);
                [0, 1, 0, 1].map(|index| Lane::Part(ballot, index))
            }
            opcode => {
                let op = match opcode {
                    UP2H => Op::UnpackHalf2x16,
                    UP2US => Op::UnpackUnorm2x16,
                    UP4B => Op::UnpackSnorm4x8,
                    _ => Op::UnpackUnorm4x8,
                };
                let packed = self.leading(0, 1, Scalar::U32)?;
                let value = self.b.apply(op, &[packed]);
                [0, 1, 2, 3].map(|index| Lane::Part(value, index % self.b.type_of(value).rows() as u8))
            }
        };
        self.result(lanes)
    }
}
