//! Faults in specialization constants and what depends on them.

use shaderproof_translator::ir::{Array, Block, Builder, Edit, Immediate, Length, Module, Op, Type, Value};
use shaderproof_translator::passes::retype::retype;
use shaderproof_translator::passes::specialize::Specialization;

use super::catalog::{Catalog, Mistake, swap};

/// A fault in the specialization constants and their expressions.
fn declared(c: &mut Catalog, name: &str, mistake: impl Mistake) {
    c.module(name, move |module| {
        let mut places = 0;
        module.rewrite_module_scope(|b, value| {
            let replacement = mistake(b, value);
            places += usize::from(replacement.is_some());
            Ok(replacement.map_or(Edit::Keep, Edit::Replace))
        })?;
        Ok(places)
    });
}

/// What a value is when the pipeline sets nothing, if the pipeline could change it.
fn default_of(module: &mut Module, value: Value) -> Option<Value> {
    (!module[value].op.is_constant()).then(|| Specialization::evaluate(module, &[]).value(module, value))?
}

pub fn add(c: &mut Catalog) {
    c.area("Specialization", &["specialization", "lowering"]);
    for (variant, ty) in [("bool", Type::BOOL), ("int", Type::I32), ("uint", Type::U32), ("float", Type::F32)] {
        declared(c, &format!("specialization-ignored.{variant}"), move |b: &mut Builder, value| {
            (b[value].op == Op::SpecializationConstant && b.type_of(value) == ty).then(|| b.operands(value)[0])
        });
    }
    declared(c, "specialization-default-lost", |b: &mut Builder, value| {
        let ty = Some(b.type_of(value)).filter(|_| b[value].op == Op::SpecializationConstant)?;
        let one = b.constant(ty, 1.0);
        (std::mem::replace(&mut b.operands_mut(value)[0], one) != one).then_some(value)
    });
    c.module("specialization-ids-by-order", |module| {
        let is_constant = |&it: &Value| module[it].op == Op::SpecializationConstant;
        let constants = Vec::from_iter(module.instructions(Block::MODULE).filter(is_constant));
        let ids = constants.into_iter().zip((0..).map(Immediate::SpecializationId));
        Ok(ids.filter(|&(constant, id)| std::mem::replace(&mut module[constant].immediate, id) != id).count())
    });
    declared(c, "expression-folded-with-defaults.scalar", |b: &mut Builder, value| {
        (b[value].op != Op::SpecializationConstant && b.type_of(value).is_scalar()).then(|| default_of(b, value))?
    });
    declared(c, "expression-folded-with-defaults.composite", |b: &mut Builder, value| {
        (!b.type_of(value).is_scalar()).then(|| default_of(b, value))?
    });
    for op in [Op::ISub, Op::SDiv, Op::ShiftLeft] {
        declared(c, &format!("swapped-operands-in-expression.{op}"), move |b: &mut Builder, value| {
            (b[value].op == op).then(|| swap(0, 1)(b, value))?
        });
    }
    c.module("workgroup-size-from-defaults", |module| {
        let Some(own) = module.entry_points[0].workgroup_size else { return Ok(0) };
        let size = own.map(|axis| default_of(module, axis).unwrap_or(axis));
        module.entry_points[0].workgroup_size = Some(size);
        Ok(usize::from(size != own))
    });
    c.module("array-length-from-defaults", |module| {
        let mut places = 0;
        retype(module, |module, ty| {
            let Some(array @ Array { length: Length::Specialized(length), .. }) = module.types.as_array(ty) else {
                return ty;
            };
            let Some(length) = default_of(module, length).and_then(|it| module.as_index(it)) else { return ty };
            places += 1;
            module.types.array(Array { length: Length::Fixed(length), ..array })
        });
        Ok(places)
    });
}
