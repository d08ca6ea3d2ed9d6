//! Keeps or refuses what the source demands of its stage and of floating-point arithmetic.
//!
//! WGSL implementations may fuse and reassociate, choose their rounding, flush denormals and assume that no NaN or
//! infinity occurs. Only comparisons can be kept exact in spite of that, by testing their operands' bits.

use super::{Lowering, inexpressible, other};
use crate::back::wgsl::Extensions;
use crate::ir::{Builder, Edit, Effect, Flags, FloatControl, Mode, Module, Op, OpSet, Stage, Value};
use crate::{Feature, Result};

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

/// What WGSL takes the liberty of.
const LIBERTIES: Flags = Flags::NOT_NAN
    .union(Flags::NOT_INFINITE)
    .union(Flags::NO_SIGNED_ZERO)
    .union(Flags::ALLOW_CONTRACTION)
    .union(Flags::ALLOW_REASSOCIATION);
const ROUNDINGS: Flags = Flags::ROUND_TO_NEAREST_EVEN.union(Flags::ROUND_TOWARD_ZERO);

impl Lowering<'_> {
    pub(super) fn check_modes(&mut self, module: &Module) -> Result<()> {
        if !matches!(self.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            return Err(inexpressible(Feature::Stage(self.stage)));
        }
        for &mode in &module.entry_points[0].modes {
            match mode {
                Mode::EarlyFragmentTests => self.interface.extensions |= Extensions::EARLY_DEPTH_TEST,
                // These only permit an optimization.
                Mode::DepthReplacing | Mode::DepthGreater | Mode::DepthLess | Mode::DepthUnchanged => {}
                Mode::OriginUpperLeft => {}
                _ => return Err(inexpressible(Feature::Mode(mode))),
            }
        }
        Ok(())
    }

    pub(super) fn float_guarantees(&mut self, module: &mut Module) -> Result<()> {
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
            let control = controls.iter().find(|control| control.1 == ty.bits()).map(|control| control.0);
            if COMPARISONS.contains(op) && (is_strict || control.is_some()) {
                return Ok(Edit::Replace(compare_exactly(b, value)));
            } else if op == Op::ArithmeticFence && self.options.drop_precise {
                return Ok(Edit::Replace(b.operands(value)[0]));
            } else if op.effect() != Effect::Pure || EXACT.contains(op) || self.options.drop_precise {
                return Ok(Edit::Keep);
            }
            match control {
                Some(FloatControl::SignedZeroInfNanPreserve) => {
                    other("arithmetic that preserves NaN, infinity and signed zero")
                }
                Some(FloatControl::DenormPreserve | FloatControl::DenormFlushToZero) => other("a denormal mode"),
                Some(FloatControl::RoundToNearestEven | FloatControl::RoundTowardZero) => other("a rounding mode"),
                None if flags.intersects(ROUNDINGS) => other("a rounding mode"),
                None if is_strict || flags.contains(Flags::NO_CONTRACTION) => other("`precise` arithmetic"),
                None => Ok(Edit::Keep),
            }
        })
    }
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
