//! Works within what GLSL allows of an array that a specialization constant sizes.

use crate::Result;
use crate::ir::{Builder, Contents, Edit, Length, Module, Op, OpSet, Type, Value, Values};
use crate::passes::aggregates::for_each_index;
use crate::passes::specialize::has_specialized_arrays;

/// Whether any operand is a value with such an array in it.
pub fn are_used_whole(module: &Module) -> bool {
    let mut is_used = false;
    if has_specialized_arrays(module) {
        let is_whole = |&operand: &Value| is_specialized(module, module.type_of(operand));
        module.walk_all(|value| is_used |= module.operands(value).iter().any(is_whole));
    }
    is_used
}

/// In Vulkan, a type with such an array cannot be assigned or initialized (GLSL 4.60, section 4.11), so it is copied by parts.
///
/// Each load gets a variable that nothing else writes, which can then be named wherever the value is used.
pub fn copy_by_parts(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::Load, Op::Store, Op::CopyLogical]) }, |b, value| {
        let ty = b.type_of(value);
        Ok(match (b[value].op, b.operands(value)) {
            (Op::Store, &[pointer, stored]) if is_specialized(b, b.type_of(stored)) => {
                copy(b, pointer, stored, &[]);
                Edit::Remove
            }
            (Op::Load, &[pointer]) if is_specialized(b, ty) => {
                let own = b.local(ty);
                copy(b, own, pointer, &[]);
                Edit::Replace(b.load(own))
            }
            // What is left of these changes only a stride.
            (Op::CopyLogical, &[source]) if is_specialized(b, ty) => Edit::Replace(source),
            _ => Edit::Keep,
        })
    })
}

/// Whether a type is data with such an array in it.
pub fn is_specialized(module: &Module, ty: Type) -> bool {
    module.types.is_data(ty) && module.types.holds(ty, Contents::SPECIALIZED_ARRAY)
}

/// Copies the part at `path` of `source`, which is a value or a pointer to one.
fn copy(b: &mut Builder, to: Value, source: Value, path: &[Value]) {
    let pointer = b.access(to, path);
    let ty = b.pointee(pointer);
    if is_specialized(b, ty) {
        return for_each_index(b, ty, |b, index| {
            copy(b, to, source, &path.iter().copied().chain([index]).collect::<Values>());
        });
    }
    let part = if b.space(source).is_some() {
        let from = b.access(source, path);
        b.load(from)
    } else if matches!(b[source].op, Op::Null | Op::Undefined) {
        b.zero(ty)
    } else {
        path.iter().fold(source, |whole, &index| match b.as_index(index) {
            Some(index) => b.extract(whole, index),
            None => {
                let element = b.types.part(b.type_of(whole), 0).unwrap_or(ty);
                b.emit(Op::ExtractDynamic, element, &[whole, index])
            }
        })
    };
    b.store(pointer, part);
}

/// glslang checks a literal index against a length of 1 if an expression gives the length. It checks no other index.
pub fn hide_literal_indices(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::Access]) }, |b, value| {
        let mut ty = b.pointee(b.operands(value)[0]);
        for position in 1..b.operands(value).len() {
            let index = b.operands(value)[position];
            if let Some(Length::Specialized(length)) = b.types.as_array(ty).map(|array| array.length)
                && b[length].op != Op::SpecializationConstant
                && let Some(number @ 1..) = b.as_index(index)
            {
                let zero = b.apply(Op::ISub, &[length, length]);
                b.operands_mut(value)[position] = b.apply_number(Op::IAdd, zero, number.into());
            }
            ty = b.indexed(ty, index).unwrap_or(Type::VOID);
        }
        Ok(Edit::Keep)
    })
}
