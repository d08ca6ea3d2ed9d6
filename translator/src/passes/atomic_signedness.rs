//! Turns an atomic minimum or maximum whose signedness is not its variable's into a compare-exchange loop.
//!
//! The text languages choose between the signed and the unsigned operation by the variable's type.

use crate::Result;
use crate::ir::{Builder, Edit, Immediate, Module, Op, OpSet, Value};

/// Leaves only minima and maxima that have their variable's signedness.
pub fn match_atomic_signedness(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&const { OpSet::range(Op::AtomicSMin, Op::AtomicUMax) }, |b, value| {
        let [pointer, operand] = b.arguments(value);
        Ok(by_exchange(b, b[value].op, pointer, operand, b[value].immediate).map_or(Edit::Keep, Edit::Replace))
    })
}

/// Does `op` in a loop on the integer at `pointer`, unless that integer has `op` itself. The result is the old integer.
pub fn by_exchange(
    b: &mut Builder,
    op: Op,
    pointer: Value,
    operand: Value,
    synchronization: Immediate,
) -> Option<Value> {
    let ty = b.pointee(pointer);
    let (op, view) = match op {
        Op::AtomicSMin => (Op::SMin, ty.signed()),
        Op::AtomicSMax => (Op::SMax, ty.signed()),
        Op::AtomicUMin => (Op::UMin, ty.unsigned()),
        Op::AtomicUMax => (Op::UMax, ty.unsigned()),
        Op::AtomicFAdd => (Op::FAdd, b.type_of(operand)),
        Op::AtomicFMin => (Op::NMin, b.type_of(operand)),
        Op::AtomicFMax => (Op::NMax, b.type_of(operand)),
        _ => return None,
    };
    if view == ty {
        return None;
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
    Some(b.load(seen))
}
