//! The opcodes on doubles and 64-bit integers, which take a pair of channels each.
//!
//! Where `tgsi.rst` and Mesa's interpreter place a 32-bit operand differently, this follows the interpreter, for which
//! Mesa writes its shaders.

use smallvec::SmallVec;

use super::Reader;
use super::lanes::{Lane, Operand, ZEROS};
use crate::Result;
use crate::ir::{Op, Scalar, Type, Value};
use crate::tgsi::{Mask, Opcode};

const PAIRS: [Mask; 2] = [Mask::X.union(Mask::Y), Mask::Z.union(Mask::W)];

/// The type that an opcode converts to.
fn conversion(opcode: Opcode) -> Option<Scalar> {
    use Opcode::*;
    Some(match opcode {
        F2D | I2D | U2D | I642D | U642D => Scalar::F64,
        F2I64 | I2I64 | D2I64 => Scalar::I64,
        F2U64 | U2I64 | D2U64 => Scalar::U64,
        D2F | I642F | U642F => Scalar::F32,
        D2I => Scalar::I32,
        D2U => Scalar::U32,
        _ => return None,
    })
}

impl Reader<'_> {
    fn pair(&mut self, operand: &Operand, pair: usize, scalar: Scalar) -> Value {
        let lanes = [operand.lanes[pair * 2], operand.lanes[pair * 2 + 1]];
        let value = self.gather_wide(lanes, if operand.is_modified() { scalar.signed() } else { scalar });
        self.modify(operand, value, scalar)
    }

    pub(super) fn wide(&mut self) -> Result<()> {
        let instruction = self.current();
        let (opcode, destination) = (instruction.opcode, &instruction.destinations[0]);
        let (scalar, to) = (opcode.source_type().unwrap_or(Scalar::F64), conversion(opcode));
        let mut operands = SmallVec::<[Operand; 3]>::new();
        for source in &instruction.sources {
            operands.push(self.operand(source, Mask::all())?);
        }
        let mut lanes = ZEROS;
        if opcode == Opcode::DFRACEXP {
            let number = self.pair(&operands[0], 0, scalar);
            let fraction = self.b.apply(Op::FrexpSignificand, &[number]);
            let exponent = self.b.emit(Op::FrexpExponent, Type::I32, &[number]);
            self.write(destination, [0, 1, 0, 1].map(|half| Lane::Part(fraction, half)))?;
            return self.write(&instruction.destinations[1], self.lanes_of(exponent));
        } else if let Some(to) = to.filter(|to| to.bits() == 32) {
            // The first pair goes to the first channel of the mask, and the second to the next.
            for (index, &channel) in destination.mask.positions().iter().enumerate() {
                let number = self.pair(&operands[0], index % 2, scalar);
                lanes[usize::from(channel)] = Lane::Part(self.b.convert(number, to), 0);
            }
            return self.result(lanes);
        }
        for pair in (0..2).filter(|&pair| destination.mask.intersects(PAIRS[pair])) {
            let mut values = SmallVec::<[Value; 3]>::new();
            for (index, operand) in operands.iter().enumerate() {
                values.push(match (opcode, index) {
                    _ if scalar.bits() == 32 => self.value(operand, &[pair as u8], scalar),
                    (Opcode::DLDEXP | Opcode::U64SHL | Opcode::U64SHR | Opcode::I64SHR, 1) => {
                        self.value(operand, &[pair as u8 * 2], Scalar::I32)
                    }
                    _ => self.pair(operand, pair, scalar),
                });
            }
            let mut value = match to {
                Some(to) => self.b.convert(values[0], to),
                None if opcode == Opcode::DLDEXP => self.b.apply(Op::Ldexp, &values),
                None => self.compute(opcode, &values)?,
            };
            let ty = self.b.type_of(value);
            if instruction.saturate && ty.is_float() {
                value = self.saturate(value);
            }
            lanes[pair * 2..][..2]
                .copy_from_slice(&[Lane::Part(value, 0), Lane::Part(value, (ty != Type::BOOL).into())]);
        }
        self.write(destination, lanes)
    }
}
