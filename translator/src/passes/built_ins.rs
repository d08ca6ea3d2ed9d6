//! Finds built-in variables, and gives them the types that a language prescribes.

use super::split_accesses::split_accesses;
use crate::Result;
use crate::ir::{Builder, BuiltIn, Decorations, Edit, Module, Op, Qualifiers, Scalar, Space, Stage, Type, Value};

/// A built-in input or output of the first entry point, which is declared with the type `ty` if need be.
pub fn built_in_variable(module: &mut Module, built_in: BuiltIn, ty: Type, space: Space) -> Value {
    find_built_in(module, built_in, space).unwrap_or_else(|| {
        let mut decorations = Decorations { built_in: Some(built_in), ..Decorations::default() };
        let is_interpolated = (module.entry_points[0].stage, space) == (Stage::Fragment, Space::Input);
        decorations.qualifiers.set(Qualifiers::FLAT, ty.is_integer() && is_interpolated);
        let variable = module.add_global(ty, space, decorations);
        module.entry_points[0].interface.push(variable);
        variable
    })
}

/// The first entry point's variable for a built-in, if it has one outside a block.
pub fn find_built_in(module: &Module, built_in: BuiltIn, space: Space) -> Option<Value> {
    module.entry_points.first()?.interface.iter().copied().find(|&variable| {
        module.space(variable) == Some(space)
            && module.global(variable).is_some_and(|global| global.decorations.built_in == Some(built_in))
    })
}

/// The value of a scalar or vector built-in input of the first entry point, which is declared if need be.
pub fn load_built_in(b: &mut Builder, built_in: BuiltIn, ty: Type) -> Value {
    let variable = built_in_variable(b, built_in, ty, Space::Input);
    let value = b.load(variable);
    b.bitcast(value, ty)
}

/// Makes the components of each integer built-in variable what `wanted` says, with casts where it is loaded or stored.
///
/// SPIR-V takes either signedness. Blocks of built-ins must already be split, initializers moved and arguments bound.
pub fn built_in_types(module: &mut Module, wanted: fn(BuiltIn) -> Scalar) -> Result<()> {
    let scalar_of = |module: &Module, variable: Value| module.global(variable)?.decorations.built_in.map(wanted);
    let differs = |&variable: &Value| {
        let own = module.types.innermost(module.pointee(variable)).scalar().filter(|own| own.is_integer());
        own.zip(scalar_of(module, variable)).is_some_and(|(own, to)| own != to && own.unsigned() == to.unsigned())
    };
    let variables = module.globals_where(differs);
    if variables.is_empty() {
        return Ok(());
    }
    let is_affected = |module: &Module, pointer: Value| variables.contains(&module.path(pointer).0);
    if variables.iter().any(|&variable| !module.pointee(variable).is_numeric()) {
        split_accesses(module, |module, pointer| {
            is_affected(module, pointer) && !module.pointee(pointer).is_numeric()
        })?;
    }
    let retype = |module: &mut Module, pointer: Value| {
        let (ty, scalar) = (module.pointee(pointer), scalar_of(module, module.path(pointer).0).unwrap_or(Scalar::I32));
        let ty = module.types.with_innermost(ty, module.types.innermost(ty).with_scalar(scalar));
        module[pointer].ty = ty.pointer(module.space(pointer).unwrap_or(Space::Input));
    };
    variables.iter().for_each(|&variable| retype(module, variable));
    module.rewrite(|b, value| {
        match (b[value].op, b.operands(value)) {
            (Op::Access, _) if is_affected(b, value) => retype(b, value),
            (Op::Load, &[pointer]) if is_affected(b, pointer) => {
                let (own, ty) = (b.load(pointer), b.type_of(value));
                return Ok(Edit::Replace(b.bitcast(own, ty)));
            }
            (Op::Store, &[pointer, stored]) if is_affected(b, pointer) => {
                b.operands_mut(value)[1] = b.bitcast(stored, b.pointee(pointer));
            }
            _ => {}
        }
        Ok(Edit::Keep)
    })
}

/// A built-in's value in the type that the source declares: of either signedness, or as the one word of a mask.
pub fn fit_built_in(b: &mut Builder, value: Value, ty: Type) -> Option<Value> {
    if let Some(array) = b.types.as_array(ty) {
        let word = fit_built_in(b, value, array.element)?;
        let words = b.types.part_count(ty).filter(|&words| words <= 4).map(|_| [word, b.zero(array.element)])?;
        return Some(b.construct_with(ty, |_, index| words[usize::from(index > 0)]));
    }
    (b.type_of(value).unsigned() == ty.unsigned()).then(|| b.bitcast(value, ty))
}
