//! Copies part by part between types that differ only in layout.

use super::aggregates::{Parts, assemble};
use crate::Result;
use crate::ir::{Builder, Edit, Module, Op, OpSet, Type, Value};

/// Expands each [`Op::CopyLogical`] in a function, down to the result types that `keeps` picks.
pub fn expand_copy_logical(module: &mut Module, keeps: fn(&Module, Type) -> bool) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::CopyLogical]) }, |b, value| {
        let ([source], ty) = (b.arguments(value), b.type_of(value));
        Ok(if keeps(b, ty) { Edit::Keep } else { Edit::Replace(copy(b, source, ty, keeps)) })
    })
}

fn copy(b: &mut Builder, source: Value, ty: Type, keeps: fn(&Module, Type) -> bool) -> Value {
    if b.type_of(source) == ty || keeps(b, ty) {
        return b.copy_logical(source, ty);
    }
    let parts = Parts::of(b, source);
    assemble(b, ty, |b, index| {
        let (part, part_type) = (parts.get(b, index), b.indexed(ty, index).unwrap_or(Type::VOID));
        copy(b, part, part_type, keeps)
    })
}
