//! Gives up what a shader says about NaNs, where the usual operator or function says less.
//!
//! ```text
//! NMin, FUnordLessThan, FOrdNotEqual  →  FMin, FOrdLessThan, FUnordNotEqual
//! ```

use crate::Result;
use crate::ir::{Edit, Module, Op};

const RELAXED: [(Op, Op); 9] = [
    (Op::NMin, Op::FMin),
    (Op::NMax, Op::FMax),
    (Op::NClamp, Op::FClamp),
    (Op::FUnordEqual, Op::FOrdEqual),
    (Op::FOrdNotEqual, Op::FUnordNotEqual),
    (Op::FUnordLessThan, Op::FOrdLessThan),
    (Op::FUnordGreaterThan, Op::FOrdGreaterThan),
    (Op::FUnordLessThanEqual, Op::FOrdLessThanEqual),
    (Op::FUnordGreaterThanEqual, Op::FOrdGreaterThanEqual),
];

/// Replaces each such operation. Results stay the same wherever no operand is a NaN.
pub fn relax_nan_checks(module: &mut Module) -> Result<()> {
    module.rewrite(|b, value| {
        if let Some(&(_, relaxed)) = RELAXED.iter().find(|pair| pair.0 == b[value].op) {
            b.set_op(value, relaxed);
        }
        Ok(Edit::Keep)
    })
}
