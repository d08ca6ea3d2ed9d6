//! Expansions of bit fields, bit counts and packing, from shifts and masks.

use super::Expander;
use crate::ir::{Op, Scalar, Type, Value};

/// Ones in the low half of every group of `2 * width` bits.
const fn low_halves(width: u32) -> u64 {
    u64::MAX / ((1 << width) + 1)
}

impl Expander<'_, '_> {
    pub(super) fn bits(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let (width, unsigned) = (ty.bits(), ty.unsigned());
        let widths = (0..width.max(1).ilog2()).map(|step| 1 << step);
        let result = match (op, operands) {
            (Op::BitFieldInsert, &[base, inserted, offset, count]) => {
                let (ones, offset) = (self.ones(count, ty), self.amount(offset, ty));
                let (mask, moved) =
                    (self.op(Op::ShiftLeft, &[ones, offset]), self.op(Op::ShiftLeft, &[inserted, offset]));
                let changes = self.op(Op::BitwiseXor, &[base, moved]);
                let changes = self.op(Op::BitwiseAnd, &[changes, mask]);
                self.op(Op::BitwiseXor, &[base, changes])
            }
            (Op::BitFieldUExtract | Op::BitFieldSExtract, &[base, offset, count]) => {
                let (base, ones, offset) =
                    (self.bitcast(base, unsigned), self.ones(count, unsigned), self.amount(offset, ty));
                let moved = self.op(Op::ShiftRightLogical, &[base, offset]);
                let field = self.op(Op::BitwiseAnd, &[moved, ones]);
                if op == Op::BitFieldUExtract {
                    return Some(field);
                }
                let below_sign = self.op_bits(Op::ShiftRightLogical, ones, 1);
                let sign = self.op(Op::BitwiseXor, &[ones, below_sign]);
                let flipped = self.op(Op::BitwiseXor, &[field, sign]);
                self.op(Op::ISub, &[flipped, sign])
            }
            (Op::BitReverse | Op::BitCount, &[x]) => widths.fold(self.bitcast(x, unsigned), |x, width| {
                let high = self.op_bits(Op::ShiftRightLogical, x, width.into());
                let [low, high] = [x, high].map(|half| self.op_bits(Op::BitwiseAnd, half, low_halves(width)));
                let low = if op == Op::BitReverse { self.op_bits(Op::ShiftLeft, low, width.into()) } else { low };
                self.op(Op::IAdd, &[low, high])
            }),
            (Op::FindUMsb, &[x]) => {
                let filled = widths.fold(x, |x, width| {
                    let lower = self.op_bits(Op::ShiftRightLogical, x, width.into());
                    self.op(Op::BitwiseOr, &[x, lower])
                });
                let count = self.op(Op::BitCount, &[filled]);
                self.op_bits(Op::ISub, count, 1)
            }
            (Op::FindSMsb | Op::FindILsb, &[x]) => {
                let interesting = if op == Op::FindSMsb {
                    let sign = self.op_bits(Op::ShiftRightArithmetic, x, (width - 1).into());
                    self.op(Op::BitwiseXor, &[x, sign])
                } else {
                    let flipped = self.op(Op::Not, &[x]);
                    let negated = self.op_bits(Op::IAdd, flipped, 1);
                    self.op(Op::BitwiseAnd, &[x, negated])
                };
                let interesting = self.bitcast(interesting, unsigned);
                self.op(Op::FindUMsb, &[interesting])
            }
            (Op::PackSnorm4x8 | Op::PackSnorm2x16, &[vector]) => self.pack(vector, Scalar::I32),
            (Op::PackUnorm4x8 | Op::PackUnorm2x16, &[vector]) => self.pack(vector, Scalar::U32),
            (Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16, &[word]) => self.unpack(word, ty, Scalar::I32),
            (Op::UnpackUnorm4x8 | Op::UnpackUnorm2x16, &[word]) => self.unpack(word, ty, Scalar::U32),
            _ => return None,
        };
        Some(self.bitcast(result, ty))
    }

    /// A shift amount for each component of `ty`. One as large as the type is only ever used to shift zero.
    fn amount(&mut self, amount: Value, ty: Type) -> Value {
        let within = self.op_bits(Op::BitwiseAnd, amount, (ty.bits() - 1).into());
        self.splat(within, ty.rows())
    }

    /// The lowest `count` bits of `ty`, which may be all of them.
    fn ones(&mut self, count: Value, ty: Type) -> Value {
        let (one, amount) = (self.constant_bits(ty, 1), self.amount(count, ty));
        let limit = self.op(Op::ShiftLeft, &[one, amount]);
        let (some, is_all) = (self.op_bits(Op::ISub, limit, 1), self.op_bits(Op::IEqual, count, ty.bits().into()));
        self.select_bits(is_all, u64::MAX, some)
    }

    /// The largest integer in a field of a packed `vector` type, and the field's width.
    fn field(vector: Type, scalar: Scalar) -> (f64, u32) {
        let width = 32 / vector.rows();
        (f64::from((1_u32 << (width - u32::from(scalar.is_signed()))) - 1), width)
    }

    fn pack(&mut self, vector: Value, scalar: Scalar) -> Value {
        let ty = self.type_of(vector);
        let (largest, width) = Self::field(ty, scalar);
        let (low, high) = (self.constant(ty, if scalar.is_signed() { -1.0 } else { 0.0 }), self.constant(ty, 1.0));
        let clamped = self.op(Op::FClamp, &[vector, low, high]);
        let scaled = self.op_number(Op::FMul, clamped, largest);
        let rounded = self.op(Op::Round, &[scaled]);
        let fields = self.convert(rounded, scalar);
        let fields = self.op_bits(Op::BitwiseAnd, fields, (1 << width) - 1);
        (1..ty.rows()).fold(self.extract(fields, 0), |word, index| {
            let field = self.extract(fields, index);
            let moved = self.op_bits(Op::ShiftLeft, field, (index * width).into());
            self.op(Op::BitwiseOr, &[word, moved])
        })
    }

    fn unpack(&mut self, word: Value, ty: Type, scalar: Scalar) -> Value {
        let ((largest, width), integers) = (Self::field(ty, scalar), ty.with_scalar(scalar));
        let word = self.convert(word, scalar);
        let words = self.splat(word, ty.rows());
        let amounts =
            self.construct_with(integers, |b, index| b.constant(Type::of(scalar), (32 - (index + 1) * width).into()));
        let tops = self.op(Op::ShiftLeft, &[words, amounts]);
        let shift = if scalar.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical };
        let fields = self.op_bits(shift, tops, (32 - width).into());
        let numbers = self.convert(fields, Scalar::F32);
        let fractions = self.op_number(Op::FDiv, numbers, largest);
        if scalar.is_signed() { self.op_number(Op::FMax, fractions, -1.0) } else { fractions }
    }
}
