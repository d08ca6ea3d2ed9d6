//! Expansions of integer operations, for every width.

use super::Expander;
use crate::ir::{Op, Scalar, Type, Value};

impl Expander<'_, '_> {
    pub(super) fn integer(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let scalar = ty.scalar()?;
        Some(match (op, operands) {
            (Op::SAbs, &[x]) => {
                let negated = self.op(Op::SNegate, &[x]);
                self.op(Op::SMax, &[x, negated])
            }
            (Op::SSign, &[x]) => {
                let raised = self.op_number(Op::SMax, x, -1.0);
                self.op_number(Op::SMin, raised, 1.0)
            }
            (Op::SMin | Op::UMin | Op::SMax | Op::UMax, &[x, y]) => {
                let is_less = self.op(if scalar.is_signed() { Op::SLessThan } else { Op::ULessThan }, operands);
                if matches!(op, Op::SMin | Op::UMin) { self.select(is_less, x, y) } else { self.select(is_less, y, x) }
            }
            (Op::SClamp | Op::UClamp, &[x, low, high]) => {
                let [maximum, minimum] = if scalar.is_signed() { [Op::SMax, Op::SMin] } else { [Op::UMax, Op::UMin] };
                let raised = self.op(maximum, &[x, low]);
                self.op(minimum, &[raised, high])
            }
            (Op::SRem, &[x, y]) => {
                let quotient = self.op(Op::SDiv, operands);
                let multiple = self.op(Op::IMul, &[y, quotient]);
                self.op(Op::ISub, &[x, multiple])
            }
            (Op::SMod, &[_, y]) => {
                let remainder = self.op(Op::SRem, operands);
                let signs = [remainder, y].map(|number| self.op_bits(Op::SLessThan, number, 0));
                let differ = self.op(Op::LogicalNotEqual, &signs);
                let is_left_over = self.op_bits(Op::INotEqual, remainder, 0);
                let (wraps, wrapped) =
                    (self.op(Op::LogicalAnd, &[differ, is_left_over]), self.op(Op::IAdd, &[remainder, y]));
                self.select(wraps, wrapped, remainder)
            }
            (Op::AddCarry, &[x, _]) => {
                let sum = self.op(Op::IAdd, operands);
                let carries = self.op(Op::ULessThan, &[sum, x]);
                self.convert(carries, scalar)
            }
            (Op::SubBorrow, _) => {
                let borrows = self.op(Op::ULessThan, operands);
                self.convert(borrows, scalar)
            }
            (Op::UMulHigh, &[x, y]) => self.unsigned_high_half(x, y, scalar),
            (Op::SMulHigh, &[x, y]) => {
                let unsigned = [x, y].map(|factor| self.bitcast(factor, ty.unsigned()));
                let high = self.op(Op::UMulHigh, &unsigned);
                let mut high = self.bitcast(high, ty);
                for (tested, other) in [(x, y), (y, x)] {
                    let mask = self.op_bits(Op::ShiftRightArithmetic, tested, u64::from(scalar.bits() - 1));
                    let excess = self.op(Op::BitwiseAnd, &[mask, other]);
                    high = self.op(Op::ISub, &[high, excess]);
                }
                high
            }
            (Op::IntegerDot, &[x, y, ref accumulator @ ..]) => {
                let (x, y) = (self.widened(x, scalar), self.widened(y, scalar));
                let products = self.op(Op::IMul, &[x, y]);
                let mut sum = self.extract(products, 0);
                for index in 1..self.type_of(products).rows() {
                    let product = self.extract(products, index);
                    sum = self.op(Op::IAdd, &[sum, product]);
                }
                accumulator.first().map_or(sum, |&accumulator| self.saturating_add(sum, accumulator, scalar))
            }
            _ => return None,
        })
    }

    fn unsigned_high_half(&mut self, x: Value, y: Value, scalar: Scalar) -> Value {
        let half = u64::from(scalar.bits() / 2);
        let halves = |this: &mut Self, value: Value| {
            (this.op_bits(Op::BitwiseAnd, value, (1 << half) - 1), this.op_bits(Op::ShiftRightLogical, value, half))
        };
        let multiply_add = |this: &mut Self, factors: [Value; 2], addend: Value| {
            let product = this.op(Op::IMul, &factors);
            this.op(Op::IAdd, &[product, addend])
        };
        let ((x_low, x_high), (y_low, y_high)) = (halves(self, x), halves(self, y));
        let lowest = self.op(Op::IMul, &[x_low, y_low]);
        let carry = self.op_bits(Op::ShiftRightLogical, lowest, half);
        let first = multiply_add(self, [x_high, y_low], carry);
        let (first_low, first_high) = halves(self, first);
        let second = multiply_add(self, [x_low, y_high], first_low);
        let second_high = self.op_bits(Op::ShiftRightLogical, second, half);
        let carries = self.op(Op::IAdd, &[first_high, second_high]);
        multiply_add(self, [x_high, y_high], carries)
    }

    /// The components of a vector, or the four bytes of a scalar, each extended by its own signedness.
    fn widened(&mut self, mut value: Value, to: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.is_scalar() {
            let op = if ty.is_signed() { Op::BitFieldSExtract } else { Op::BitFieldUExtract };
            value = self.construct_with(ty.with_rows(4), |b, index| {
                let (offset, count) = (b.i32(index as i32 * 8), b.i32(8));
                b.apply(op, &[value, offset, count])
            });
        }
        self.convert(value, to)
    }

    fn saturating_add(&mut self, x: Value, y: Value, scalar: Scalar) -> Value {
        let sum = self.op(Op::IAdd, &[x, y]);
        if !scalar.is_signed() {
            let overflows = self.op(Op::ULessThan, &[sum, x]);
            return self.select_bits(overflows, scalar.mask(), sum);
        }
        let changes = [x, y].map(|addend| self.op(Op::BitwiseXor, &[addend, sum]));
        let both = self.op(Op::BitwiseAnd, &changes);
        let overflows = self.op_bits(Op::SLessThan, both, 0);
        let sign = self.op_bits(Op::ShiftRightArithmetic, x, u64::from(scalar.bits() - 1));
        let limit = self.op_bits(Op::BitwiseXor, sign, scalar.mask() >> 1);
        self.select(overflows, limit, sum)
    }
}
