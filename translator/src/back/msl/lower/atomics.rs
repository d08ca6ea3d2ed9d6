//! Turns atomic operations into Metal's functions, on memory that is cast to the atomic type that each one needs.
//!
//! Metal's compare-exchange is weak, so it is retried. Arithmetic on floats that Metal lacks is a loop around it.

use super::library::{atomic_pointer, object};
use super::{Lowering, inexpressible};
use crate::back::msl::Version;
use crate::ir::{Builder, Edit, Module, Op, OpSet, Space, Type, Value, Values};
use crate::passes::atomic_signedness::by_exchange;
use crate::passes::barriers::ATOMICS;
use crate::{Feature, Result};

impl Lowering<'_> {
    pub(super) fn atomics(&mut self, module: &mut Module) -> Result<()> {
        module.rewrite_ops(&const { OpSet::range(Op::AtomicFAdd, Op::AtomicFMax) }, |b, value| {
            let (op, [pointer, operand]) = (b[value].op, b.arguments(value));
            let is_native = op == Op::AtomicFAdd && self.has(Version::V3_0) && b.space(pointer) == Some(Space::Storage);
            if is_native || b.type_of(value) != Type::F32 {
                return Ok(Edit::Keep);
            }
            let cell = atomic_pointer(b, pointer, Type::U32);
            let old = by_exchange(b, op, cell, operand, b[value].immediate).unwrap_or(operand);
            Ok(Edit::Replace(b.bitcast(old, Type::F32)))
        })?;
        module.rewrite_ops(&ATOMICS, |b, value| {
            let (op, pointer) = (b[value].op, b.operands(value)[0]);
            let ty = b.pointee(pointer);
            let cell = match op {
                _ if ty.bits() != 32 || !ty.is_scalar() => {
                    return Err(inexpressible(
                        ty.scalar().map_or(Feature::Operation(op), |of| Feature::OperationOn(op, of)),
                    ));
                }
                Op::AtomicSMin | Op::AtomicSMax => Type::I32,
                Op::AtomicUMin | Op::AtomicUMax => Type::U32,
                _ if ty.is_float() && op != Op::AtomicFAdd => Type::U32,
                _ => ty,
            };
            let pointer = if b[pointer].op == Op::Intrinsic { pointer } else { atomic_pointer(b, pointer, cell) };
            let (relaxed, mut operands) =
                (object(b, "memory_order_relaxed", &[]), Values::from_slice(b.operands(value)));
            if let (Op::AtomicCompareExchange, &[_, new, expected]) = (op, &operands[..]) {
                return Ok(Edit::Replace(compare_exchange(b, expected, |b, found| {
                    let operands = [pointer, found, new, relaxed, relaxed];
                    b.intrinsic(Op::WritingIntrinsic, "atomic_compare_exchange_weak_explicit", Type::BOOL, &operands)
                })));
            }
            operands[0] = pointer;
            operands[1..].iter_mut().for_each(|operand| *operand = b.bitcast(*operand, cell));
            operands.push(relaxed);
            let result = if op == Op::AtomicStore { Type::VOID } else { cell };
            let old =
                b.intrinsic(Op::WritingIntrinsic, &["atomic_", verb(op), "_explicit"].concat(), result, &operands);
            Ok(Edit::Replace(b.bitcast(old, b.type_of(value))))
        })
    }
}

/// What the names of an operation's functions, on memory and on textures, have after `atomic_`.
pub fn verb(op: Op) -> &'static str {
    match op {
        Op::AtomicLoad => "load",
        Op::AtomicStore => "store",
        Op::AtomicIAdd | Op::AtomicFAdd => "fetch_add",
        Op::AtomicISub => "fetch_sub",
        Op::AtomicSMin | Op::AtomicUMin => "fetch_min",
        Op::AtomicSMax | Op::AtomicUMax => "fetch_max",
        Op::AtomicAnd => "fetch_and",
        Op::AtomicOr => "fetch_or",
        Op::AtomicXor => "fetch_xor",
        _ => "exchange",
    }
}

/// Repeats a weak `attempt`, which updates the variable that it is given, until it succeeds or finds another value.
///
/// Only the first component of a texel counts.
pub fn compare_exchange(b: &mut Builder, expected: Value, attempt: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
    let found = b.local(b.type_of(expected));
    b.set_name(found, "found");
    let first_found = |b: &mut Builder| {
        let whole = b.load(found);
        b.extract(whole, 0)
    };
    b.repeat(|b, retry| {
        b.store(found, expected);
        let has_exchanged = attempt(b, found);
        b.set_name(has_exchanged, "has_exchanged");
        let operands = [first_found(b), b.extract(expected, 0)];
        let differs = b.apply(Op::INotEqual, &operands);
        let is_done = b.apply(Op::LogicalOr, &[has_exchanged, differs]);
        b.if_then(is_done, |b| _ = b.jump(Op::Break, retry));
    });
    first_found(b)
}
