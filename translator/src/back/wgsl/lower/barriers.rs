//! Turns barriers into WGSL's, each of which both waits for the workgroup and orders one kind of memory in it.
//!
//! A memory barrier takes effect through a control barrier or an atomic operation. In the first case it joins the
//! control barriers. WGSL cannot say the second, as its atomic operations order nothing.

use super::atomics::ATOMICS;
use super::volatile::has_volatile;
use super::{Lowering, other};
use crate::Result;
use crate::back::wgsl::Extensions;
use crate::ir::{
    Decorations, Edit, Effect, Immediate, Module, Op, OpSet, Qualifiers, Scope, Semantics, Stage, Synchronization,
    Type, Value,
};

const SYNCHRONIZING: OpSet = OpSet::of(&[Op::ControlBarrier, Op::MemoryBarrier]).union(ATOMICS);
const ORDERS: Semantics = Semantics::ACQUIRE
    .union(Semantics::RELEASE)
    .union(Semantics::ACQUIRE_RELEASE)
    .union(Semantics::SEQUENTIALLY_CONSISTENT);
const BARRIERS: [(Semantics, &str); 3] = [
    (Semantics::BUFFER, "storageBarrier"),
    (Semantics::IMAGE, "textureBarrier"),
    (Semantics::WORKGROUP, "workgroupBarrier"),
];

impl Lowering<'_> {
    pub(super) fn barriers(&mut self, module: &mut Module) -> Result<()> {
        if !module.uses_any(&SYNCHRONIZING) {
            return Ok(());
        }
        let mut sites = Vec::new();
        module.walk_all(|value| {
            if let Immediate::Synchronization(synchronization) = module[value].immediate {
                sites.push((value, module[value].op, synchronization));
            }
        });
        let has_atomics = sites.iter().any(|site| site.1.is_atomic());
        // A volatile flag passes a message as an atomic one does.
        let has_flags = has_atomics || has_coherent_memory(module) && has_volatile(module);
        let has_control = sites.iter().any(|site| site.1 == Op::ControlBarrier);
        let mut fenced = Semantics::empty();
        for &(value, op, synchronization) in &sites {
            let memory = ordered_memory(synchronization);
            if memory.is_empty() {
                continue;
            } else if op.is_atomic() {
                return other("atomic operations that acquire or release");
            } else if has_atomics && op == Op::MemoryBarrier && !is_beside_control_barrier(module, value) {
                return other("a memory barrier that orders atomic operations without a control barrier");
            } else if has_flags && !has_control {
                return other("a memory barrier that orders volatile accesses without a control barrier");
            } else if has_atomics && synchronization.memory > Scope::Workgroup && has_coherent_memory(module) {
                return other("a barrier that orders memory between workgroups");
            } else if op == Op::MemoryBarrier {
                fenced |= memory;
            }
        }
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
                    let memory = fenced | ordered_memory(synchronization);
                    let memory = if memory.is_empty() { Semantics::WORKGROUP } else { memory };
                    BARRIERS.iter().filter(|barrier| memory.contains(barrier.0)).for_each(|barrier| call(barrier.1));
                }
            }
            Ok(Edit::Remove)
        })
    }
}

/// The kinds of memory that are ordered for some other invocation.
fn ordered_memory(Synchronization { memory, semantics, .. }: Synchronization) -> Semantics {
    let kinds = Semantics::BUFFER | Semantics::IMAGE | Semantics::WORKGROUP;
    if memory != Scope::Invocation && semantics.intersects(ORDERS) { semantics & kinds } else { Semantics::empty() }
}

/// Whether only other memory barriers and pure operations lie between `barrier` and a control barrier.
fn is_beside_control_barrier(module: &Module, barrier: Value) -> bool {
    [Module::next, Module::previous].into_iter().any(|step| {
        let mut ops = std::iter::successors(Some(barrier), |&value| step(module, value)).map(|value| module[value].op);
        ops.find(|&op| op != Op::MemoryBarrier && op.effect() != Effect::Pure) == Some(Op::ControlBarrier)
    })
}

/// Whether plain writes can reach another workgroup during a dispatch.
pub(super) fn has_coherent_memory(module: &Module) -> bool {
    let is_coherent = |of: &Decorations| of.qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE);
    module.vulkan_memory_model
        || (0..module.value_count()).any(|index| module[Value::new(index)].memory_access().volatile)
        || module.globals().any(|global| {
            let members = module.types.members(module.types.innermost(module.pointee(global.value)));
            is_coherent(&global.decorations) || members.iter().any(|member| is_coherent(&member.decorations))
        })
}
