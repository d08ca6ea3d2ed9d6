//! Keeps or refuses what the source demands of its stage, of floating-point arithmetic and of discarded fragments.

use super::{Lowering, inexpressible, other};
use crate::back::msl::Version;
use crate::ir::{BuiltIn, Edit, FloatControl, Mode, Module, Op, OpSet, Space, Stage, Type};
use crate::passes::built_ins::{built_in_variable, find_built_in};
use crate::passes::discards::{ENDINGS, leave, unwind_discards};
use crate::passes::float_demands::{Demand, meet_float_demands};
use crate::{Feature, Result};

impl Lowering<'_> {
    pub(super) fn check_modes(&mut self, module: &Module) -> Result<()> {
        if !matches!(self.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            return Err(inexpressible(Feature::Stage(self.stage)));
        }
        for &mode in &module.entry_points[0].modes {
            match mode {
                Mode::DepthReplacing | Mode::DepthGreater | Mode::DepthLess | Mode::DepthUnchanged => {}
                Mode::OriginUpperLeft | Mode::PixelCenterInteger | Mode::EarlyFragmentTests => {}
                Mode::StencilRefReplacing | Mode::PostDepthCoverage => {}
                // A raster order group orders whole pixels by primitive, which is the strongest of these.
                _ if (Mode::PixelInterlockOrdered..=Mode::SampleInterlockUnordered).contains(&mode) => {
                    self.require([Version::V2_0; 2], Feature::Mode(mode))?;
                    self.is_interlocked = true;
                }
                _ => return Err(inexpressible(Feature::Mode(mode))),
            }
        }
        Ok(())
    }

    /// Metal has one switch for a whole source, and leaves rounding and denormals to the device.
    pub(super) fn float_guarantees(&mut self, module: &mut Module) -> Result<()> {
        meet_float_demands(module, |b, value, demand| {
            match demand {
                Demand::Control(FloatControl::RoundToNearestEven) if b[value].op == Op::FConvert => {}
                Demand::Control(FloatControl::RoundToNearestEven | FloatControl::RoundTowardZero) => {
                    return other("a rounding mode");
                }
                Demand::Control(FloatControl::DenormPreserve | FloatControl::DenormFlushToZero) => {
                    return other("a denormal mode");
                }
                Demand::Control(FloatControl::SignedZeroInfNanPreserve) | Demand::Precise => {
                    self.interface.needs_safe_math = true;
                }
            }
            Ok(Edit::Keep)
        })
    }

    /// Metal does not promise that `simd_is_helper_thread` sees a discard, so the built-in's variable keeps track.
    pub(super) fn helper_invocations(&mut self, module: &mut Module) -> Result<()> {
        if module.uses(Op::Demote) {
            self.require([Version::V2_3; 2], Feature::Operation(Op::Demote))?;
        }
        module.rewrite_ops(&const { OpSet::of(&[Op::IsHelperInvocation]) }, |b, _| {
            let variable = built_in_variable(b, BuiltIn::HelperInvocation, Type::BOOL, Space::Input);
            Ok(Edit::Replace(b.load(variable)))
        })?;
        module.rewrite_ops(&const { OpSet::of(&[Op::Demote]) }, |b, _| {
            if let Some(variable) = find_built_in(b, BuiltIn::HelperInvocation, Space::Input) {
                let truth = b.bool(true);
                b.store(variable, truth);
            }
            Ok(Edit::Keep)
        })
    }

    /// From version 2.3 on, a thread runs on after `discard_fragment`, so one that ends also has to return.
    pub(super) fn discards(&mut self, module: &mut Module) -> Result<()> {
        unwind_discards(module, self.entry)?;
        module.rewrite_ops(&ENDINGS, |b, _| {
            b.emit(Op::Demote, Type::VOID, &[]);
            leave(b);
            Ok(Edit::Remove)
        })
    }
}
