//! Changes a type everywhere, for the passes that must.

use crate::ir::{Array, Module, Op, Table, Type, TypeKind, Value};

/// Gives every value the type that `replace` makes of its own. `replace` sees a composite after its parts have changed, and
/// never a pointer, which follows its pointee.
///
/// The caller must then mend the instructions whose meaning depends on what changed.
pub fn retype(module: &mut Module, mut replace: impl FnMut(&mut Module, Type) -> Type) {
    let mut replaced = Table::<Type, Option<Type>>::with_length(module.types.count());
    let mut map = |module: &mut Module, replaced: &mut Table<Type, Option<Type>>, ty: Type, rebuilt: Type| {
        *replaced[ty].get_or_insert_with(|| replace(module, rebuilt))
    };
    for ty in module.types.iter() {
        let rebuilt = match module.types.kind(ty) {
            TypeKind::Array(array) => {
                let element = map(module, &mut replaced, array.element, array.element);
                module.types.array(Array { element, ..array })
            }
            TypeKind::Struct(_) => {
                let mut definition = module.types.as_struct(ty).cloned().unwrap_or_default();
                for member in &mut definition.members {
                    member.ty = map(module, &mut replaced, member.ty, member.ty);
                }
                if definition.members == module.types.members(ty) { ty } else { module.types.add_struct(definition) }
            }
            _ => ty,
        };
        map(module, &mut replaced, ty, rebuilt);
    }
    for value in (0..module.value_count()).map(Value::new) {
        let ty = module[value].ty;
        module[value].ty = match ty.as_pointer() {
            Some((pointee, space)) => map(module, &mut replaced, pointee, pointee).pointer(space),
            None => map(module, &mut replaced, ty, ty),
        };
    }
    for function in module.functions() {
        let ty = module[function].result;
        module[function].result = map(module, &mut replaced, ty, ty);
    }
}

/// Gives each pointer into a variable the variable's space, after a pass has moved or replaced some variables.
pub fn follow_spaces(module: &mut Module) {
    for value in (0..module.value_count()).map(Value::new) {
        if module[value].op == Op::Access
            && let Some(space) = module.space(module.operands(value)[0])
            && module.space(value) != Some(space)
        {
            let pointee = module.pointee(value);
            module[value].ty = pointee.pointer(space);
        }
    }
}

/// Gives each pointer into a variable the type that follows from the variable's, which may have grown.
pub fn follow_types(module: &mut Module) {
    let mut accesses = Vec::<Value>::new();
    module.walk_all(|value| accesses.extend((module[value].op == Op::Access).then_some(value)));
    for access in accesses {
        let (variable, indices) = module.path(access);
        if let Some(ty) = indices.iter().try_fold(module.pointee(variable), |ty, &index| module.indexed(ty, index)) {
            module[access].ty = ty.pointer(module.space(variable).unwrap_or(crate::ir::Space::Function));
        }
    }
}
