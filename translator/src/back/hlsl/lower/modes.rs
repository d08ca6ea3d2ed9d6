//! Keeps or refuses what the source demands of its stage and of floating-point arithmetic.

use super::Lowered;
use crate::ir::{Edit, Flags, FloatControl, Mode, Module, Op, Stage};
use crate::passes::float_demands::{Demand, meet_float_demands};
use crate::{Feature, Result};

impl Lowered<'_> {
    pub(super) fn check_modes(&mut self, module: &Module) -> Result<()> {
        use Mode::*;
        let entry = &module.entry_points[0];
        let oldest = match self.stage {
            Stage::Vertex | Stage::Fragment => 30,
            Stage::Geometry if entry.invocations.unwrap_or(1) == 1 => 40,
            Stage::Compute => 40,
            _ => 50,
        };
        self.model.require(oldest, Feature::Stage(self.stage))?;
        // A workgroup that is one row has its quads in a line, and any other has them in squares.
        let is_row =
            entry.workgroup_size.is_some_and(|[_, y, z]| [y, z].map(|axis| module.as_index(axis)) == [Some(1); 2]);
        for &mode in &entry.modes {
            let oldest = match mode {
                // Direct3D chooses what to stream out when it creates the pipeline.
                Xfb if self.options.for_vulkan() => u8::MAX,
                _ if mode <= OriginLowerLeft => 30,
                DepthReplacing | DepthGreater | DepthLess | DepthUnchanged | StencilRefReplacing => 30,
                EarlyFragmentTests => 50,
                PixelInterlockOrdered | PixelInterlockUnordered | SampleInterlockOrdered | SampleInterlockUnordered => {
                    self.options.beyond_glslang("ordered access")?;
                    self.is_ordered = true;
                    51
                }
                SubgroupUniformControlFlow | MaximallyReconverges => 30,
                DerivativeGroupQuads if !is_row => 66,
                DerivativeGroupLinear if is_row => 66,
                _ => u8::MAX,
            };
            self.model.require(oldest, Feature::Mode(mode))?;
        }
        Ok(())
    }

    /// `precise` keeps an operation to IEEE 754, which Direct3D rounds to the nearest even value.
    pub(super) fn float_demands(&self, module: &mut Module) -> Result<()> {
        meet_float_demands(module, |b, value, demand| {
            let widths = b.operands(value).iter().chain([&value]).map(|&part| b.type_of(part).bits());
            let (narrowest, is_conversion) = (widths.min().unwrap_or(32), b[value].op == Op::FConvert);
            let is_kept = match demand {
                Demand::Precise => true,
                _ if self.options.for_vulkan() => false,
                Demand::Control(FloatControl::SignedZeroInfNanPreserve) => true,
                Demand::Control(FloatControl::RoundToNearestEven) => narrowest >= 32,
                Demand::Control(FloatControl::DenormPreserve) => narrowest == 64,
                // Later models leave it to a compiler option.
                Demand::Control(FloatControl::DenormFlushToZero) => {
                    narrowest == 32 && !is_conversion && self.model.number() < 62
                }
                Demand::Control(FloatControl::RoundTowardZero) => false,
            };
            match demand {
                _ if is_kept => b.add_flags(value, Flags::NO_CONTRACTION),
                Demand::Control(FloatControl::DenormPreserve | FloatControl::DenormFlushToZero) => {
                    return self.model.refuse("this denormal mode");
                }
                Demand::Control(FloatControl::SignedZeroInfNanPreserve) => {
                    return self.model.refuse("arithmetic that preserves NaN, infinity and signed zero on Vulkan");
                }
                _ => return self.model.refuse("this rounding mode"),
            }
            Ok(Edit::Keep)
        })
    }
}
