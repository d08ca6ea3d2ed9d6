//! Leaves arrays only in variables and arguments, for languages that cannot assign or construct them.
//!
//! ```text
//! b = a;  →  b[0] = a[0]; b[1] = a[1];
//! ```
//!
//! Initializers must have been moved, selections split, and inserts expanded.

use crate::Result;
use crate::ir::{Builder, Edit, Module, Op, Type, Value};
use crate::limits::Limit;

/// Whether a type is data with an array somewhere in it.
pub fn holds_array(module: &Module, ty: Type) -> bool {
    !ty.is_numeric()
        && module.types.is_data(ty)
        && (module.types.as_array(ty).is_some()
            || module.types.members(ty).iter().any(|member| holds_array(module, member.ty)))
}

/// After this, what builds an array is unused, and an argument is a load just before its call.
pub fn expand_array_values(module: &mut Module) -> Result<()> {
    if !module.types.iter().any(|ty| module.types.as_array(ty).is_some()) {
        return Ok(());
    }
    module.rewrite(|b, value| {
        let ty = b.type_of(value);
        Ok(match (b[value].op, b.operands(value)) {
            (Op::Load, &[pointer]) if holds_array(b, ty) => Edit::Replace(load(b, pointer)?),
            (Op::CopyLogical, &[source]) if holds_array(b, ty) => Edit::Replace(copy(b, source, ty)?),
            (Op::Extract, &[whole]) if holds_array(b, b.type_of(whole)) => {
                Edit::Replace(b.extract(whole, b[value].index()))
            }
            (Op::Store, &[pointer, stored]) if holds_array(b, b.type_of(stored)) => {
                store(b, pointer, stored)?;
                Edit::Remove
            }
            (Op::Call, operands) => {
                for index in 0..operands.len() {
                    let argument = b.operands(value)[index];
                    if holds_array(b, b.type_of(argument)) && b[argument].op != Op::Parameter {
                        let copy = b.local(b.type_of(argument));
                        store(b, copy, argument)?;
                        b.operands_mut(value)[index] = b.load(copy);
                    }
                }
                Edit::Keep
            }
            _ => Edit::Keep,
        })
    })
}

fn build(b: &mut Builder, ty: Type, mut part: impl FnMut(&mut Builder, u32) -> Result<Value>) -> Result<Value> {
    let count = b.types.part_count(ty).unwrap_or(0);
    let checked = |index| Limit::Instructions.check(b.value_count()).and_then(|()| part(b, index));
    let parts = (0..count).map(checked).collect::<Result<Vec<_>>>()?;
    Ok(b.construct(ty, &parts))
}

fn load(b: &mut Builder, pointer: Value) -> Result<Value> {
    if !holds_array(b, b.pointee(pointer)) {
        return Ok(b.load(pointer));
    }
    build(b, b.pointee(pointer), |b, index| {
        let part = b.access_part(pointer, index);
        load(b, part)
    })
}

fn copy(b: &mut Builder, source: Value, ty: Type) -> Result<Value> {
    if !holds_array(b, ty) {
        return Ok(b.copy_logical(source, ty));
    }
    build(b, ty, |b, index| {
        let (part, ty) = (b.extract(source, index), b.types.part(ty, index).unwrap_or(Type::VOID));
        copy(b, part, ty)
    })
}

fn store(b: &mut Builder, pointer: Value, value: Value) -> Result<()> {
    let ty = b.type_of(value);
    if !holds_array(b, ty) {
        b.store(pointer, value);
        return Limit::Instructions.check(b.value_count());
    }
    (0..b.types.part_count(ty).unwrap_or(0)).try_for_each(|index| {
        let (pointer, part) = (b.access_part(pointer, index), b.extract(value, index));
        store(b, pointer, part)
    })
}
