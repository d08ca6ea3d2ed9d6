//! Turns barriers into HLSL's six, which order group memory, device memory or both, and may wait for the group.

use super::Lowered;
use crate::ir::{Builder, Op, Scope, Semantics, Stage, Synchronization, Type};
use crate::{Feature, Result};

impl Lowered<'_> {
    /// The lanes of a wave run together, so only a workgroup has anything to wait for.
    pub(super) fn barrier(
        &self,
        b: &mut Builder,
        Synchronization { execution, memory, semantics, .. }: Synchronization,
    ) -> Result<()> {
        let computes = self.stage == Stage::Compute;
        let orders = |kinds| memory != Scope::Invocation && semantics.intersects(kinds);
        let (group, device) = (computes && orders(Semantics::WORKGROUP), orders(Semantics::BUFFER | Semantics::IMAGE));
        let name = match (group, device, computes && execution >= Scope::Workgroup) {
            (false, false, false) => return Ok(()),
            (true, false, false) => "GroupMemoryBarrier",
            (_, false, true) => "GroupMemoryBarrierWithGroupSync",
            (false, true, false) => "DeviceMemoryBarrier",
            (false, true, true) => "DeviceMemoryBarrierWithGroupSync",
            (true, true, false) => "AllMemoryBarrier",
            (true, true, true) => "AllMemoryBarrierWithGroupSync",
        };
        self.model.require(if computes { 40 } else { 50 }, Feature::Operation(Op::MemoryBarrier))?;
        b.intrinsic(Op::WritingIntrinsic, name, Type::VOID, &[]);
        Ok(())
    }
}
