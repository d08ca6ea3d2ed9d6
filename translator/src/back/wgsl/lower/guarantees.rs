//! Keeps or refuses what the source demands of its stage and of floating-point arithmetic.
//!
//! WGSL implementations may fuse and reassociate, choose their rounding, flush denormals and assume that no NaN or
//! infinity occurs. Only comparisons can be kept exact in spite of that, by testing their operands' bits.

use super::{Lowering, inexpressible, other};
use crate::back::wgsl::Extensions;
use crate::ir::{Edit, FloatControl, Mode, Module, Op, Stage};
use crate::passes::float_demands::{Demand, meet_float_demands};
use crate::{Feature, Result};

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
        meet_float_demands(module, |b, value, demand| match demand {
            _ if self.options.drop_precise && b[value].op == Op::ArithmeticFence => {
                Ok(Edit::Replace(b.operands(value)[0]))
            }
            _ if self.options.drop_precise => Ok(Edit::Keep),
            Demand::Control(FloatControl::SignedZeroInfNanPreserve) => {
                other("arithmetic that preserves NaN, infinity and signed zero")
            }
            Demand::Control(FloatControl::DenormPreserve | FloatControl::DenormFlushToZero) => other("a denormal mode"),
            Demand::Control(FloatControl::RoundToNearestEven | FloatControl::RoundTowardZero) => {
                other("a rounding mode")
            }
            Demand::Precise => other("`precise` arithmetic"),
        })
    }
}
