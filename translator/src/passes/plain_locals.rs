//! Takes explicit layouts out of the variables that stand for phis and for values that outlive their blocks.
//!
//! From SPIR-V 1.5 on, Vulkan allows offsets and strides only where memory is shared with the host.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::ir::{Array, Contents, Edit, Member, Module, Op, Space, Struct, Type, TypeKind, Value};

/// Changes the type of each function variable that has a layout and is only loaded and stored whole.
pub fn plain_locals(module: &mut Module) -> Result<()> {
    let locals = module.functions().flat_map(|function| module.instructions(module[function].locals));
    let mut locals: FxHashSet<Value> =
        locals.filter(|&local| module.types.holds(module.pointee(local), Contents::LAYOUT)).collect();
    if locals.is_empty() {
        return Ok(());
    }
    module.walk_all(|value| {
        if !matches!(module[value].op, Op::Load | Op::Store) {
            module.operands(value).iter().for_each(|operand| _ = locals.remove(operand));
        }
    });
    let mut plain = FxHashMap::default();
    for &local in &locals {
        let ty = without_layout(module, module.pointee(local), &mut plain);
        module[local].ty = ty.pointer(Space::Function);
    }
    module.rewrite(|b, value| {
        match (b[value].op, b.operands(value)) {
            (Op::Load, &[local]) if locals.contains(&local) => {
                let (own, ty) = (b.load(local), b.type_of(value));
                return Ok(Edit::Replace(b.copy_logical(own, ty)));
            }
            (Op::Store, &[local, stored]) if locals.contains(&local) => {
                b.operands_mut(value)[1] = b.copy_logical(stored, b.pointee(local));
            }
            _ => {}
        }
        Ok(Edit::Keep)
    })
}

fn without_layout(module: &mut Module, ty: Type, known: &mut FxHashMap<Type, Type>) -> Type {
    if !module.types.holds(ty, Contents::LAYOUT) {
        return ty;
    }
    if let Some(&plain) = known.get(&ty) {
        return plain;
    }
    let plain = if let TypeKind::Array(array) = module.types.kind(ty) {
        let element = without_layout(module, array.element, known);
        module.types.array(Array { element, stride: None, ..array })
    } else {
        let Struct { name, mut members, .. } = module.types.as_struct(ty).cloned().unwrap_or_default();
        for member in &mut members {
            *member = Member::new(member.name, without_layout(module, member.ty, known));
        }
        module.types.add_struct(Struct { name, members, ..Struct::default() })
    };
    known.insert(ty, plain);
    plain
}
