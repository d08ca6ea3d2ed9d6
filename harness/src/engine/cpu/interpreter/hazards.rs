//! The operands for which SPIR-V and GLSL.std.450 leave a result undefined, and those that decide a result alone.

use shaderproof_translator::ir::{Op, OpSet};

use super::kernels::Signature;
use crate::engine::cpu::UndefinedKind::{self, DivisionByZero, OutOfDomain, OversizedShift};

/// The operations for which the second operand alone can be at fault.
const BY_SECOND: OpSet =
    OpSet::of(&[Op::UDiv, Op::UMod, Op::FRem, Op::FMod]).union(OpSet::range(Op::ShiftLeft, Op::ShiftRightArithmetic));
const SIGNED_DIVISIONS: OpSet = OpSet::of(&[Op::SDiv, Op::SRem, Op::SMod]);
const CLAMPS: OpSet = OpSet::range(Op::FClamp, Op::NClamp);
const OTHERS: OpSet = OpSet::range(Op::BitFieldInsert, Op::BitFieldUExtract)
    .union(OpSet::of(&[Op::ConvertFToU, Op::ConvertFToS, Op::Asin, Op::Acos, Op::Acosh, Op::Atanh, Op::Atan2]))
    .union(OpSet::of(&[Op::Pow, Op::Log, Op::Log2, Op::Sqrt, Op::InverseSqrt, Op::SmoothStep]));

impl Signature {
    /// Whether the result can be undefined, given those operands that are constants.
    pub fn is_hazardous(&self, constant: impl Fn(usize) -> Option<u64>) -> bool {
        if BY_SECOND.contains(self.op) || SIGNED_DIVISIONS.contains(self.op) {
            let least = 1 << (self.from[0].bits() - 1);
            constant(1).is_none_or(|y| self.hazard([least, y, 0, 0]).is_some())
        } else if CLAMPS.contains(self.op) {
            constant(1).zip(constant(2)).is_none_or(|(y, z)| self.hazard([0, y, z, 0]).is_some())
        } else {
            OTHERS.contains(self.op)
        }
    }

    /// Why the result is undefined, if it is.
    #[inline]
    pub fn hazard(&self, [x, y, z, w]: [u64; 4]) -> Option<UndefinedKind> {
        let (scalar, width) = (self.from[0], u64::from(self.from[0].bits()));
        let number = |bits| scalar.decode(bits);
        let (is_undefined, kind) = match self.op {
            Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod if y == 0 => (true, DivisionByZero),
            Op::FRem | Op::FMod => (number(y) == 0.0, DivisionByZero),
            Op::SDiv | Op::SRem | Op::SMod => (x == 1 << (width - 1) && y == scalar.mask(), OutOfDomain),
            Op::ShiftLeft | Op::ShiftRightLogical | Op::ShiftRightArithmetic => (y >= width, OversizedShift),
            Op::BitFieldInsert => (z + w > width, OversizedShift),
            Op::BitFieldSExtract | Op::BitFieldUExtract => (y + z > width, OversizedShift),
            Op::ConvertFToU => {
                (!(number(x) > -1.0 && number(x) < 2.0 * (1_u64 << (self.to.bits() - 1)) as f64), OutOfDomain)
            }
            Op::ConvertFToS => {
                let half = (1_u64 << (self.to.bits() - 1)) as f64;
                (!(number(x) < half && (number(x) >= -half || number(x) > -half - 1.0)), OutOfDomain)
            }
            Op::Asin | Op::Acos => (number(x).abs() > 1.0, OutOfDomain),
            Op::Acosh => (number(x) < 1.0, OutOfDomain),
            Op::Atanh => (number(x).abs() >= 1.0, OutOfDomain),
            Op::Atan2 => (number(x) == 0.0 && number(y) == 0.0, OutOfDomain),
            Op::Pow => (number(x) < 0.0 || number(x) == 0.0 && number(y) <= 0.0, OutOfDomain),
            Op::Log | Op::Log2 | Op::InverseSqrt => (number(x) <= 0.0, OutOfDomain),
            Op::Sqrt => (number(x) < 0.0, OutOfDomain),
            Op::SmoothStep => (number(x) >= number(y), OutOfDomain),
            Op::FClamp | Op::NClamp => (number(y) > number(z), OutOfDomain),
            Op::UClamp => (y > z, OutOfDomain),
            Op::SClamp => (scalar.sign_extend(y) > scalar.sign_extend(z), OutOfDomain),
            _ => return None,
        };
        is_undefined.then_some(kind)
    }

    /// The operand that is the result whatever the other one is, as `false` is in a conjunction.
    pub fn absorbing(&self) -> Option<u64> {
        match self.op {
            Op::LogicalAnd | Op::BitwiseAnd | Op::IMul => Some(0),
            Op::LogicalOr => Some(1),
            Op::BitwiseOr => Some(self.to.mask()),
            _ => None,
        }
    }
}
