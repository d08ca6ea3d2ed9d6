//! Turns read-modify-write operations into WGSL's functions on `atomic` cells.
//!
//! WGSL's compare-exchange is weak, so it is retried. Arithmetic on floats, which WGSL lacks, is a loop around it.

use super::inexpressible;
use crate::ir::{Builder, Member, Op, Type, Value};
use crate::passes::name_structs::add_struct;
use crate::{Feature, Result};

/// Does what `atomic` does, through the pointer `cell`, and returns the old value.
pub fn modify(b: &mut Builder, atomic: Value, cell: Value) -> Result<Value> {
    let (op, ty, operand) = (b[atomic].op, b.type_of(atomic), b.operands(atomic)[1]);
    let integer = b.types.part(b.pointee(cell), 0).unwrap_or(ty);
    if let Some(scalar) = ty.scalar().filter(|scalar| scalar.bits() < 32) {
        return Err(inexpressible(Feature::OperationOn(op, scalar)));
    }
    let name = match op {
        Op::AtomicCompareExchange => return Ok(compare_exchange(b, cell, b.operands(atomic)[2], operand)),
        Op::AtomicExchange => "atomicExchange",
        Op::AtomicIAdd => "atomicAdd",
        Op::AtomicISub => "atomicSub",
        Op::AtomicAnd => "atomicAnd",
        Op::AtomicOr => "atomicOr",
        Op::AtomicXor => "atomicXor",
        Op::AtomicSMin | Op::AtomicUMin => "atomicMin",
        Op::AtomicSMax | Op::AtomicUMax => "atomicMax",
        _ => {
            let combine = match op {
                Op::AtomicFMin => Op::NMin,
                Op::AtomicFMax => Op::NMax,
                _ => Op::FAdd,
            };
            let old = update(b, cell, integer, combine, operand);
            return Ok(b.bitcast(old, ty));
        }
    };
    let operand = b.bitcast(operand, integer);
    let old = b.intrinsic(Op::WritingIntrinsic, name, integer, &[cell, operand]);
    Ok(b.bitcast(old, ty))
}

/// One weak attempt: the value that was found, and whether it was replaced.
fn attempt(b: &mut Builder, cell: Value, expected: Value, new: Value) -> (Value, Value) {
    let members = [("old_value", b.type_of(new)), ("exchanged", Type::BOOL)];
    let members = members.map(|(name, ty)| Member::new(Some(b.names.intern(name)), ty));
    // WGSL predeclares this struct, and nothing has to spell its name.
    let ty = add_struct(b, "", members.into());
    let result = b.intrinsic(Op::WritingIntrinsic, "atomicCompareExchangeWeak", ty, &[cell, expected, new]);
    b.set_name(result, "attempt");
    (b.extract(result, 0), b.extract(result, 1))
}

fn compare_exchange(b: &mut Builder, cell: Value, expected: Value, new: Value) -> Value {
    let old = b.local(b.type_of(new));
    b.set_name(old, "old");
    b.repeat(|b, retry| {
        let (found, has_exchanged) = attempt(b, cell, expected, new);
        b.store(old, found);
        let differs = b.apply(Op::INotEqual, &[found, expected]);
        let is_done = b.apply(Op::LogicalOr, &[has_exchanged, differs]);
        b.if_then(is_done, |b| _ = b.jump(Op::Break, retry));
    });
    b.load(old)
}

/// Replaces the cell's contents with `combine` of them and `operand`, and returns the old bits.
fn update(b: &mut Builder, cell: Value, integer: Type, combine: Op, operand: Value) -> Value {
    let first = b.intrinsic(Op::ReadingIntrinsic, "atomicLoad", integer, &[cell]);
    let old = b.local_with(first);
    b.set_name(old, "old");
    b.repeat(|b, retry| {
        let expected = b.load(old);
        let number = b.bitcast(expected, b.type_of(operand));
        let new = b.apply(combine, &[number, operand]);
        let new = b.bitcast(new, integer);
        let (found, has_exchanged) = attempt(b, cell, expected, new);
        b.if_then(has_exchanged, |b| _ = b.jump(Op::Break, retry));
        b.store(old, found);
    });
    b.load(old)
}
