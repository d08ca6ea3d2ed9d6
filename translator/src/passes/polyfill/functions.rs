//! Expansions of the rounding, hyperbolic and exponent functions that older languages lack.

use super::Expander;
use crate::ir::{Op, Scalar, Type, Value};

impl Expander<'_, '_> {
    pub(super) fn function(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        Some(match (op, operands) {
            (Op::Fma, &[x, y, z]) => {
                let product = self.op(Op::FMul, &[x, y]);
                self.op(Op::FAdd, &[product, z])
            }
            (Op::FMix, &[x, y, weight]) => {
                let one = self.constant(ty, 1.0);
                let rest = self.op(Op::FSub, &[one, weight]);
                let terms = [[x, rest], [y, weight]].map(|factors| self.op(Op::FMul, &factors));
                self.op(Op::FAdd, &terms)
            }
            (Op::Radians, &[x]) => self.op_number(Op::FMul, x, 1f64.to_radians()),
            (Op::Degrees, &[x]) => self.op_number(Op::FMul, x, 1f64.to_degrees()),
            (Op::Trunc, &[x]) => self.odd(x, |this, magnitude| this.op(Op::Floor, &[magnitude])),
            (Op::ModfFraction, &[x]) => {
                let whole = self.op(Op::Trunc, &[x]);
                self.op(Op::FSub, &[x, whole])
            }
            // Adding a half before flooring would round twice.
            (Op::Round | Op::RoundEven, &[x]) => {
                let below = self.op(Op::Floor, &[x]);
                let (rest, odd) = (self.op(Op::FSub, &[x, below]), self.op_number(Op::FMod, below, 2.0));
                let [is_past, is_tie] = [Op::FOrdGreaterThan, Op::FOrdEqual].map(|op| {
                    let holds = self.op_number(op, rest, 0.5);
                    self.convert(holds, ty.scalar().unwrap_or(Scalar::F32))
                });
                let tie = self.op(Op::FMul, &[is_tie, odd]);
                let up = self.op(Op::FAdd, &[is_past, tie]);
                self.op(Op::FAdd, &[below, up])
            }
            (Op::Sinh | Op::Cosh, &[x]) => {
                let negated = self.op(Op::FNegate, &[x]);
                let powers = [x, negated].map(|exponent| self.op(Op::Exp, &[exponent]));
                let twice = self.op(if op == Op::Sinh { Op::FSub } else { Op::FAdd }, &powers);
                self.op_number(Op::FMul, twice, 0.5)
            }
            // A negative exponent cannot overflow.
            (Op::Tanh, &[x]) => self.odd(x, |this, magnitude| {
                let exponent = this.op_number(Op::FMul, magnitude, -2.0);
                let power = this.op(Op::Exp, &[exponent]);
                this.cayley(power, [Op::FSub, Op::FAdd])
            }),
            (Op::Asinh, &[x]) => self.odd(x, |this, magnitude| this.area(magnitude, 1.0)),
            (Op::Acosh, &[x]) => self.area(x, -1.0),
            (Op::Atanh, &[x]) => {
                let ratio = self.cayley(x, [Op::FAdd, Op::FSub]);
                let twice = self.op(Op::Log, &[ratio]);
                self.op_number(Op::FMul, twice, 0.5)
            }
            (Op::Ldexp, &[x, exponent]) if ty.bits() == 32 => {
                // Two factors reach every exponent whose result is finite and normal.
                let is_wide = self.type_of(exponent).bits() > 32;
                let exponent = self.convert(exponent, if is_wide { Scalar::I64 } else { Scalar::I32 });
                let exponent = self.op_number(Op::SMax, exponent, -252.0);
                let exponent = self.op_number(Op::SMin, exponent, 254.0);
                let exponent = self.convert(exponent, Scalar::I32);
                let half = self.op_bits(Op::ShiftRightArithmetic, exponent, 1);
                [half, self.op(Op::ISub, &[exponent, half])].into_iter().fold(x, |x, exponent| {
                    let biased = self.op_bits(Op::IAdd, exponent, 127);
                    let bits = self.op_bits(Op::ShiftLeft, biased, 23);
                    let factor = self.bitcast(bits, ty);
                    self.op(Op::FMul, &[x, factor])
                })
            }
            (Op::FrexpSignificand | Op::FrexpExponent, &[x]) if self.type_of(x).bits() == 32 => {
                let integers = ty.with_scalar(Scalar::I32);
                let bits = self.bitcast(x, integers);
                let field = self.op_bits(Op::BitwiseAnd, bits, 0x7f80_0000);
                let is_zero = self.op_bits(Op::IEqual, field, 0);
                let result = if op == Op::FrexpExponent {
                    let biased = self.op_bits(Op::ShiftRightArithmetic, field, 23);
                    self.op_bits(Op::ISub, biased, 126)
                } else {
                    let rest = self.op(Op::BitwiseXor, &[bits, field]);
                    self.op_bits(Op::BitwiseOr, rest, 126 << 23)
                };
                let result = self.select_bits(is_zero, 0, result);
                self.bitcast(result, ty)
            }
            _ => return None,
        })
    }

    /// An odd function of `x`, from what it is for magnitudes.
    fn odd(&mut self, x: Value, of_magnitude: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let (sign, magnitude) = (self.op(Op::FSign, &[x]), self.op(Op::FAbs, &[x]));
        let result = of_magnitude(self, magnitude);
        self.op(Op::FMul, &[sign, result])
    }

    /// `(1 ± x) / (1 ∓ x)`.
    fn cayley(&mut self, x: Value, signs: [Op; 2]) -> Value {
        let ty = self.type_of(x);
        let one = self.constant(ty, 1.0);
        let terms = signs.map(|sign| self.op(sign, &[one, x]));
        self.op(Op::FDiv, &terms)
    }

    /// `log(x + sqrt(x * x + shift))`.
    fn area(&mut self, x: Value, shift: f64) -> Value {
        let square = self.op(Op::FMul, &[x, x]);
        let shifted = self.op_number(Op::FAdd, square, shift);
        let root = self.op(Op::Sqrt, &[shifted]);
        let sum = self.op(Op::FAdd, &[x, root]);
        self.op(Op::Log, &[sum])
    }
}
