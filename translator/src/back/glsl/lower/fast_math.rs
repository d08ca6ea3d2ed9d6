//! Approximates fast-math modes from the safe side, with `precise` and the older float controls.

use crate::ir::{Flags, FloatControl, Module, Op, Value};

/// What an optimizer may assume unless `SignedZeroInfNanPreserve` is declared.
const ASSUMPTIONS: Flags = Flags::NOT_NAN.union(Flags::NOT_INFINITE).union(Flags::NO_SIGNED_ZERO);
/// What it may do to an operation that is not `precise`.
const FREEDOMS: Flags = Flags::ALLOW_CONTRACTION.union(Flags::ALLOW_REASSOCIATION);

pub(super) fn approximate(module: &mut Module) {
    let defaults = std::mem::take(&mut module.entry_points[0].fast_math_defaults);
    if defaults.is_empty() && !module.features().flags.contains(Flags::FAST_MATH) {
        return;
    }
    for value in (0..module.value_count()).map(Value::new) {
        let instruction = module[value];
        let types = module.operands(value).first().into_iter().chain([&value]).map(|&value| module.type_of(value));
        let Some(scalar) = types.filter_map(|ty| ty.scalar()).find(|scalar| scalar.is_float()) else { continue };
        let default = defaults.iter().find(|default| default.0 == scalar).map(|default| default.1);
        let own = Some(instruction.flags).filter(|flags| flags.contains(Flags::FAST_MATH));
        let Some(allowed) = own.or(default) else { continue };
        if !allowed.contains(FREEDOMS) && (Op::FNegate..=Op::OuterProduct).contains(&instruction.op) {
            module.add_flags(value, Flags::NO_CONTRACTION);
        }
        let (controls, control) = (&mut module.entry_points[0].float_controls, FloatControl::SignedZeroInfNanPreserve);
        if !allowed.contains(ASSUMPTIONS) && !controls.contains(&(control, scalar.bits())) {
            controls.push((control, scalar.bits()));
        }
    }
}
