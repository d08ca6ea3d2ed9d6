//! Turns barriers into WGSL's, each of which both waits for the workgroup and orders one kind of memory in it.
//!
//! Memory barriers join them. WGSL has no fences, and its atomic operations order nothing.

use super::{Lowering, other};
use crate::Result;
use crate::back::wgsl::Extensions;
use crate::ir::{Edit, Immediate, Module, Op, OpSet, Scope, Semantics, Stage, Type, Value};
use crate::passes::barriers::{SYNCHRONIZING, join_memory_barriers, ordered_memory};

const BARRIERS: [(Semantics, &str); 3] = [
    (Semantics::BUFFER, "storageBarrier"),
    (Semantics::IMAGE, "textureBarrier"),
    (Semantics::WORKGROUP, "workgroupBarrier"),
];

/// Whether a lowered instruction waits for the whole workgroup.
pub fn is_workgroup_barrier(module: &Module, value: Value) -> bool {
    matches!(module[value].immediate, Immediate::Name(name) if BARRIERS.iter().any(|it| it.1 == &module.names[name]))
}

impl Lowering<'_> {
    pub(super) fn barriers(&mut self, module: &mut Module) -> Result<()> {
        if !module.uses_any(&SYNCHRONIZING) {
            return Ok(());
        }
        let fenced = join_memory_barriers(module).or_else(other)?;
        module.rewrite_ops(&const { OpSet::of(&[Op::ControlBarrier, Op::MemoryBarrier]) }, |b, value| {
            let Immediate::Synchronization(synchronization) = b[value].immediate else { return Ok(Edit::Keep) };
            let mut call = |name| _ = b.intrinsic(Op::WritingIntrinsic, name, Type::VOID, &[]);
            match synchronization.execution {
                Scope::Invocation => {}
                _ if self.stage != Stage::Compute => return other("control barriers outside compute shaders"),
                Scope::Subgroup => {
                    self.interface.extensions |= Extensions::SUBGROUPS | Extensions::SUBGROUP_BARRIER;
                    call("subgroupBarrier");
                }
                _ => {
                    self.has_workgroup_barriers = true;
                    let memory = fenced | ordered_memory(synchronization);
                    let memory = if memory.is_empty() { Semantics::WORKGROUP } else { memory };
                    BARRIERS.iter().filter(|barrier| memory.contains(barrier.0)).for_each(|barrier| call(barrier.1));
                }
            }
            Ok(Edit::Remove)
        })
    }
}
