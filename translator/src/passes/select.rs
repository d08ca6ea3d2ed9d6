//! Leaves only selections of scalars and vectors that have one condition for each component.

use crate::Result;
use crate::ir::{Builder, Edit, Module, Op, OpSet, Type, Value};

/// Spreads the condition of a vector, and turns the selection of anything larger into an `if`.
pub fn select_by_component(module: &mut Module) -> Result<()> {
    if !module.uses(Op::Select) {
        return Ok(());
    }
    module.rewrite_module_scope(|b, value| Ok(if b[value].op == Op::Select { lower(b, value) } else { Edit::Keep }))?;
    module.rewrite_ops(&const { OpSet::of(&[Op::Select]) }, |b, value| Ok(lower(b, value)))
}

fn lower(b: &mut Builder, value: Value) -> Edit {
    let ([condition, accept, reject], ty) = (b.arguments(value), b.type_of(value));
    if ty.is_scalar() || b.type_of(condition) != Type::BOOL {
        Edit::Keep
    } else if ty.is_vector() {
        b.operands_mut(value)[0] = b.splat(condition, ty.rows());
        Edit::Keep
    } else if b.function.is_none() {
        Edit::Replace(select_parts(b, condition, accept, reject))
    } else {
        Edit::Replace(as_branch(b, value))
    }
}

/// The result of a selection with one condition, by way of an `if`.
pub fn as_branch(b: &mut Builder, select: Value) -> Value {
    let ([condition, accept, reject], ty) = (b.arguments(select), b.type_of(select));
    let result = b.local(ty);
    b.if_else(condition, |b| _ = b.store(result, accept), |b| _ = b.store(result, reject));
    b.load(result)
}

/// A specialization constant has no control flow.
fn select_parts(b: &mut Builder, condition: Value, accept: Value, reject: Value) -> Value {
    let ty = b.type_of(accept);
    let is_large = b.value_count() > crate::limits::Limit::Instructions.maximum();
    if is_large || b.types.part_count(ty).is_none_or(|count| count > u16::MAX.into()) {
        return b.select(condition, accept, reject);
    }
    b.construct_with(ty, |b, index| {
        let (accept, reject) = (b.extract(accept, index), b.extract(reject, index));
        select_parts(b, condition, accept, reject)
    })
}
