//! Turns an atomic minimum or maximum whose signedness is not its variable's into a compare-exchange loop.
//!
//! The text languages choose between the signed and the unsigned operation by the variable's type.

use crate::Result;
use crate::ir::{Edit, Module, Op, OpSet};

/// Leaves only minima and maxima that have their variable's signedness.
pub fn match_atomic_signedness(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&const { OpSet::range(Op::AtomicSMin, Op::AtomicUMax) }, |b, value| {
        let ([pointer, operand], ty, synchronization) = (b.arguments(value), b.type_of(value), b[value].immediate);
        let (op, view) = match b[value].op {
            Op::AtomicSMin => (Op::SMin, ty.signed()),
            Op::AtomicSMax => (Op::SMax, ty.signed()),
            Op::AtomicUMin => (Op::UMin, ty.unsigned()),
            _ => (Op::UMax, ty.unsigned()),
        };
        if view == ty {
            return Ok(Edit::Keep);
        }
        // A wrong first guess only costs one more round.
        let (operand, guess) = (b.bitcast(operand, view), b.zero(ty));
        let seen = b.local_with(guess);
        b.set_name(seen, "seen");
        b.repeat(|b, attempts| {
            let expected = b.load(seen);
            let old = b.bitcast(expected, view);
            let new = b.apply(op, &[old, operand]);
            let new = b.bitcast(new, ty);
            let found = b.emit_with(Op::AtomicCompareExchange, ty, &[pointer, new, expected], synchronization);
            let succeeded = b.apply(Op::IEqual, &[found, expected]);
            b.if_then(succeeded, |b| _ = b.jump(Op::Break, attempts));
            b.store(seen, found);
        });
        Ok(Edit::Replace(b.load(seen)))
    })
}
