//! The size of subgroups, and the built-in inputs that every stage has.

use shaderproof_translator::ir::BuiltIn;

use super::batch::mask_of;
use super::{Batch, Interface, LANES, Slot};
use crate::engine::{EngineError, lacks};
use crate::script::{SubgroupControl, SubgroupSize};

/// A quad.
pub(super) const SMALLEST: usize = 4;
/// That of most GPUs, and of neither lavapipe nor SwiftShader, so that a case which assumes theirs shows it.
const USUAL: usize = 32;

pub(super) fn size(control: SubgroupControl) -> usize {
    match control.required_size {
        None => USUAL,
        Some(SubgroupSize::Minimum) => SMALLEST,
        Some(SubgroupSize::Maximum) => LANES,
        Some(SubgroupSize::Exactly(size)) => size as usize,
    }
}

impl Batch {
    /// One with the inputs set that depend only on the lane. The stage sets the built-ins among `own` itself.
    pub(super) fn for_stage(interface: &Interface, size: usize, own: &[BuiltIn]) -> Result<Self, EngineError> {
        let mut batch = Self::new(interface, size);
        for (input, row) in interface.inputs.iter().zip(&mut batch.inputs) {
            let Slot::BuiltIn(built_in, element) = input.slot else { continue };
            let mut mask = |lanes: &dyn Fn(usize) -> u64| {
                row.fill_with(LANES, |lane| lanes(lane % size).unbounded_shr(32 * element) & input.scalar.mask());
            };
            match built_in {
                BuiltIn::SubgroupEqMask => mask(&|own| 1 << own),
                BuiltIn::SubgroupGeMask => mask(&|own| mask_of(own..size)),
                BuiltIn::SubgroupGtMask => mask(&|own| mask_of(own + 1..size)),
                BuiltIn::SubgroupLeMask => mask(&|own| mask_of(0..own + 1)),
                BuiltIn::SubgroupLtMask => mask(&|own| mask_of(0..own)),
                BuiltIn::SubgroupLocalInvocationId => mask(&|own| own as u64),
                BuiltIn::SubgroupSize => row.fill(size as u64),
                BuiltIn::DeviceIndex | BuiltIn::ViewIndex | BuiltIn::DrawIndex => {}
                _ if own.contains(&built_in) => {}
                _ => return Err(lacks(format!("the built-in {built_in}"))),
            }
        }
        Ok(batch)
    }
}
