//! Prepares unsigned integers for a language that has only signed ones, and prints both alike.
//!
//! Addition, multiplication and equality are the same on the bits. Order and conversion get signed forms that treat a
//! negative number as large. Division, shifts and masks stay, for the back end to refuse.

use crate::Result;
use crate::ir::{Builder, Edit, Module, Op, OpSet, Scalar, Value};

const OPS: OpSet = OpSet::of(&[
    Op::ULessThan,
    Op::UGreaterThan,
    Op::ULessThanEqual,
    Op::UGreaterThanEqual,
    Op::ConvertUToF,
    Op::ConvertFToU,
]);

const WRAP: f64 = 4_294_967_296.0;

/// Leaves no unsigned comparison or conversion whose signed twin would give another result.
pub fn signed_forms(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&OPS, |b, value| {
        let (op, ty) = (b[value].op, b.type_of(value));
        Ok(match *b.operands(value) {
            [x, y] => {
                let [x, y] = [x, y].map(|side| b.bitcast(side, b.type_of(side).signed()));
                let signs = [x, y].map(|side| b.apply_number(Op::SLessThan, side, 0.0));
                let (differ, order) = (b.apply(Op::LogicalNotEqual, &signs), b.apply(signed(op), &[x, y]));
                Edit::Replace(b.apply(Op::LogicalNotEqual, &[order, differ]))
            }
            [x] if op == Op::ConvertUToF => {
                let x = b.bitcast(x, b.type_of(x).signed());
                let (number, is_large) = (b.convert(x, Scalar::F32), b.apply_number(Op::SLessThan, x, 0.0));
                Edit::Replace(shifted(b, number, is_large, WRAP))
            }
            [x] if op == Op::ConvertFToU => {
                let is_large = b.apply_number(Op::FOrdGreaterThanEqual, x, WRAP / 2.0);
                let number = shifted(b, x, is_large, -WRAP);
                let number = b.convert(number, Scalar::I32);
                Edit::Replace(b.bitcast(number, ty))
            }
            _ => Edit::Keep,
        })
    })
}

fn signed(op: Op) -> Op {
    match op {
        Op::ULessThan => Op::SLessThan,
        Op::UGreaterThan => Op::SGreaterThan,
        Op::ULessThanEqual => Op::SLessThanEqual,
        _ => Op::SGreaterThanEqual,
    }
}

fn shifted(b: &mut Builder, number: Value, condition: Value, by: f64) -> Value {
    let moved = b.apply_number(Op::FAdd, number, by);
    b.select(condition, moved, number)
}
