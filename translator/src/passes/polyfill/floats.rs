//! Expansions of floating-point operations.

use super::Expander;
use crate::ir::{Op, Scalar, Type, Value};

impl Expander<'_, '_> {
    pub(super) fn float(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        Some(match (op, operands) {
            (Op::FRem | Op::FMod, &[x, y]) => {
                let quotient = self.op(Op::FDiv, &[x, y]);
                let whole = self.op(if op == Op::FRem { Op::Trunc } else { Op::Floor }, &[quotient]);
                let multiple = self.op(Op::FMul, &[y, whole]);
                self.op(Op::FSub, &[x, multiple])
            }
            (Op::FOrdNotEqual, _) => {
                let (less, greater) = (self.op(Op::FOrdLessThan, operands), self.op(Op::FOrdGreaterThan, operands));
                self.op(Op::LogicalOr, &[less, greater])
            }
            (Op::FUnordEqual, _) => self.negated(Op::FOrdNotEqual, operands),
            (Op::FUnordNotEqual, _) => self.negated(Op::FOrdEqual, operands),
            (Op::FUnordLessThan, _) => self.negated(Op::FOrdGreaterThanEqual, operands),
            (Op::FUnordGreaterThan, _) => self.negated(Op::FOrdLessThanEqual, operands),
            (Op::FUnordLessThanEqual, _) => self.negated(Op::FOrdGreaterThan, operands),
            (Op::FUnordGreaterThanEqual, _) => self.negated(Op::FOrdLessThan, operands),
            (Op::NMin | Op::NMax, &[x, y]) => {
                let mut result = self.op(if op == Op::NMin { Op::FMin } else { Op::FMax }, operands);
                for (tested, other) in [(y, x), (x, y)] {
                    if !self.is_known_number(tested) {
                        let is_nan = self.op(Op::IsNan, &[tested]);
                        result = self.select(is_nan, other, result);
                    }
                }
                result
            }
            (Op::NClamp, &[x, low, high]) => {
                let raised = self.op(Op::NMax, &[x, low]);
                self.op(Op::NMin, &[raised, high])
            }
            (Op::IsNan, &[x]) if self.missing.contains(Op::Bitcast) => self.op(Op::FUnordNotEqual, &[x, x]),
            (Op::IsInf, &[x]) if self.missing.contains(Op::Bitcast) => {
                let magnitude = self.op(Op::FAbs, &[x]);
                self.op_number(Op::FOrdGreaterThan, magnitude, f32::MAX.into())
            }
            (Op::IsNan | Op::IsInf, &[x]) => self.classify(op, x),
            (Op::QuantizeToF16, &[x]) if ty.scalar() == Some(Scalar::F32) => self.quantize(x, ty),
            _ => return None,
        })
    }

    fn negated(&mut self, op: Op, operands: &[Value]) -> Value {
        let opposite = self.op(op, operands);
        self.not(opposite)
    }

    fn is_known_number(&self, value: Value) -> bool {
        let number = self.type_of(value).scalar().zip(self.as_splat_bits(value));
        number.is_some_and(|(scalar, bits)| !scalar.decode(bits).is_nan())
    }

    /// Tests the bits, which no assumption about the value can fold away. A narrow float is widened first.
    fn classify(&mut self, op: Op, x: Value) -> Value {
        let scalar = if self.type_of(x).bits() == 64 { Scalar::F64 } else { Scalar::F32 };
        let (x, raw) = (self.convert(x, scalar), self.type_of(x).with_scalar(scalar.raw()));
        let bits = self.bitcast(x, raw);
        let magnitude = self.op_bits(Op::BitwiseAnd, bits, scalar.mask() >> 1);
        let compare = if op == Op::IsNan { Op::UGreaterThan } else { Op::IEqual };
        self.op_bits(compare, magnitude, scalar.encode(f64::INFINITY))
    }

    /// Works on the bits, because a round trip through a half may keep subnormals and need not overflow to infinity.
    fn quantize(&mut self, x: Value, ty: Type) -> Value {
        const INFINITY: u64 = 0x7f80_0000;
        const SMALLEST_HALF: u64 = 0x3880_0000;
        const LARGEST_HALF: u64 = 0x477f_e000;
        const DROPPED_BITS: u64 = 13;
        let bits = self.bitcast(x, ty.with_scalar(Scalar::U32));
        let sign = self.op_bits(Op::BitwiseAnd, bits, 0x8000_0000);
        let magnitude = self.op_bits(Op::BitwiseAnd, bits, 0x7fff_ffff);
        // Rounds to the nearest even value.
        let kept = self.op_bits(Op::ShiftRightLogical, magnitude, DROPPED_BITS);
        let odd = self.op_bits(Op::BitwiseAnd, kept, 1);
        let bias = self.op_bits(Op::IAdd, odd, (1 << (DROPPED_BITS - 1)) - 1);
        let biased = self.op(Op::IAdd, &[magnitude, bias]);
        let rounded = self.op_bits(Op::BitwiseAnd, biased, u64::MAX << DROPPED_BITS);
        let overflows = self.op_bits(Op::UGreaterThan, rounded, LARGEST_HALF);
        let result = self.select_bits(overflows, INFINITY, rounded);
        let underflows = self.op_bits(Op::ULessThan, magnitude, SMALLEST_HALF);
        let result = self.select_bits(underflows, 0, result);
        let is_nan = self.op_bits(Op::UGreaterThan, magnitude, INFINITY);
        let result = self.select_bits(is_nan, INFINITY | 1 << 22, result);
        let result = self.op(Op::BitwiseOr, &[result, sign]);
        self.bitcast(result, ty)
    }
}
