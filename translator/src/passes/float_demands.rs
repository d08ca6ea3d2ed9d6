//! Finds what the source demands of floating-point arithmetic, for a language whose compilers take liberties with it.
//!
//! Comparisons are kept exact here, by testing their operands for NaN. The rest is the back end's to keep or refuse.

use crate::Result;
use crate::ir::{Builder, Edit, Effect, Flags, FloatControl, Module, Op, OpSet, Value};

const COMPARISONS: OpSet = OpSet::range(Op::FOrdEqual, Op::FUnordGreaterThanEqual);
const UNORDERED: OpSet = OpSet::of(&[
    Op::FUnordEqual,
    Op::FUnordNotEqual,
    Op::FUnordLessThan,
    Op::FUnordGreaterThan,
    Op::FUnordLessThanEqual,
    Op::FUnordGreaterThanEqual,
]);

/// The pure operations on floats that only move or compare them.
const EXACT: OpSet = OpSet::range(Op::Select, Op::Bitcast)
    .union(OpSet::range(Op::Extract, Op::Shuffle))
    .union(OpSet::range(Op::IsNan, Op::IsInf))
    .union(OpSet::of(&[Op::NMin, Op::NMax, Op::NClamp, Op::Transpose, Op::ImageFetch, Op::ImageGather]))
    .union(COMPARISONS);

/// What such a compiler takes the liberty of.
const LIBERTIES: Flags = Flags::NOT_NAN
    .union(Flags::NOT_INFINITE)
    .union(Flags::NO_SIGNED_ZERO)
    .union(Flags::ALLOW_CONTRACTION)
    .union(Flags::ALLOW_REASSOCIATION);
const ROUNDINGS: Flags = Flags::ROUND_TO_NEAREST_EVEN.union(Flags::ROUND_TOWARD_ZERO);

/// What one operation must honour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// A control of the entry point, or the operation's own rounding.
    Control(FloatControl),
    /// It may not be fused or reassociated.
    Precise,
}

/// Calls `meet` with each demand on each operation of the first entry point, until it edits the operation.
pub fn meet_float_demands(
    module: &mut Module,
    mut meet: impl FnMut(&mut Builder, Value, Demand) -> Result<Edit>,
) -> Result<()> {
    let entry = &module.entry_points[0];
    let has_demands = module.features().flags.intersects(Flags::NO_CONTRACTION | Flags::FAST_MATH | ROUNDINGS)
        || module.uses(Op::ArithmeticFence);
    if !has_demands && entry.float_controls.is_empty() && entry.fast_math_defaults.is_empty() {
        return Ok(());
    }
    let (controls, defaults) = (entry.float_controls.clone(), entry.fast_math_defaults.clone());
    module.rewrite(|b, value| {
        let (op, flags) = (b[value].op, b[value].flags);
        let first = b.operands(value).first().map(|&first| b.type_of(first));
        let Some(ty) = first.into_iter().chain([b.type_of(value)]).find(|ty| ty.is_float()) else {
            return Ok(Edit::Keep);
        };
        let default = defaults.iter().find(|default| ty.scalar() == Some(default.0)).map(|default| default.1);
        let is_strict = Some(flags)
            .filter(|flags| flags.contains(Flags::FAST_MATH))
            .or(default)
            .is_some_and(|allowed| !allowed.contains(LIBERTIES));
        let widths = [ty.bits(), if op == Op::FConvert { b.type_of(value).bits() } else { 0 }];
        let controls = controls.iter().filter(|control| widths.contains(&control.1)).map(|control| control.0);
        if COMPARISONS.contains(op) && (is_strict || controls.clone().next().is_some()) {
            return Ok(Edit::Replace(compare_exactly(b, value)));
        } else if op.effect() != Effect::Pure || EXACT.contains(op) {
            return Ok(Edit::Keep);
        }
        let own = [
            (Flags::ROUND_TO_NEAREST_EVEN, FloatControl::RoundToNearestEven),
            (Flags::ROUND_TOWARD_ZERO, FloatControl::RoundTowardZero),
        ];
        let own = own.into_iter().filter(|own| flags.contains(own.0)).map(|own| own.1);
        let is_precise = is_strict || flags.contains(Flags::NO_CONTRACTION) || op == Op::ArithmeticFence;
        for demand in controls.chain(own).map(Demand::Control).chain(is_precise.then_some(Demand::Precise)) {
            match meet(b, value, demand)? {
                Edit::Keep => {}
                edit => return Ok(edit),
            }
        }
        Ok(Edit::Keep)
    })
}

fn compare_exactly(b: &mut Builder, comparison: Value) -> Value {
    let (op, operands) = (b[comparison].op, b.arguments::<2>(comparison));
    let are_nan = operands.map(|operand| b.apply(Op::IsNan, &[operand]));
    let (is_unordered, holds) = (b.apply(Op::LogicalOr, &are_nan), b.apply(op, &operands));
    if UNORDERED.contains(op) {
        return b.apply(Op::LogicalOr, &[is_unordered, holds]);
    }
    let is_ordered = b.not(is_unordered);
    b.apply(Op::LogicalAnd, &[is_ordered, holds])
}
