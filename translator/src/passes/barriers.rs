//! Finds out whether control barriers can do the work of a module's memory barriers.
//!
//! A memory barrier takes effect through a control barrier or an atomic operation. In the first case it can join the
//! control barriers, which is all that a language without fences has.

use crate::ir::{
    Decorations, Effect, Immediate, Module, Op, OpSet, Qualifiers, Scope, Semantics, Space, Synchronization, Value,
};

/// Every atomic operation.
pub const ATOMICS: OpSet = OpSet::range(Op::AtomicLoad, Op::AtomicFMax);
/// The operations that can order memory.
pub const SYNCHRONIZING: OpSet = OpSet::of(&[Op::ControlBarrier, Op::MemoryBarrier]).union(ATOMICS);
const ORDERS: Semantics = Semantics::ACQUIRE
    .union(Semantics::RELEASE)
    .union(Semantics::ACQUIRE_RELEASE)
    .union(Semantics::SEQUENTIALLY_CONSISTENT);

/// The kinds of memory that every control barrier must also order, or else a phrase for what needs a fence.
pub fn join_memory_barriers(module: &Module) -> Result<Semantics, &'static str> {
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
            return Err("atomic operations that acquire or release");
        } else if has_atomics && op == Op::MemoryBarrier && !is_beside_control_barrier(module, value) {
            return Err("a memory barrier that orders atomic operations without a control barrier");
        } else if has_flags && !has_control {
            return Err("a memory barrier that orders volatile accesses without a control barrier");
        } else if has_atomics && synchronization.memory > Scope::Workgroup && has_coherent_memory(module) {
            return Err("a barrier that orders memory between workgroups");
        } else if op == Op::MemoryBarrier {
            fenced |= memory;
        }
    }
    Ok(fenced)
}

/// The kinds of memory that are ordered for some other invocation.
pub fn ordered_memory(Synchronization { memory, semantics, .. }: Synchronization) -> Semantics {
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

/// Whether a module-scope variable, or any member of its block, is declared coherent or volatile.
pub fn is_coherent(module: &Module, variable: Value) -> bool {
    let has = |of: &Decorations| of.qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE);
    let members = module.types.members(module.types.innermost(module.pointee(variable)));
    module.global(variable).is_some_and(|global| has(&global.decorations))
        || members.iter().any(|member| has(&member.decorations))
}

/// Whether an instruction is a plain access to volatile memory that invocations share.
pub fn is_volatile(module: &Module, value: Value) -> bool {
    matches!(module[value].op, Op::Load | Op::Store | Op::ImageRead | Op::ImageWrite) && {
        let target = module.operands(value)[0];
        matches!(module.space(target), Some(Space::Storage | Space::Workgroup) | None)
            && (module[value].memory_access().volatile || module.qualifiers_of(target).contains(Qualifiers::VOLATILE))
    }
}

/// Whether the module has any such access.
pub fn has_volatile(module: &Module) -> bool {
    let mut found = false;
    module.walk_all(|value| found |= is_volatile(module, value));
    found
}

/// Whether plain writes can reach another workgroup during a dispatch.
pub fn has_coherent_memory(module: &Module) -> bool {
    module.vulkan_memory_model
        || (0..module.value_count()).any(|index| module[Value::new(index)].memory_access().volatile)
        || module.globals().any(|global| is_coherent(module, global.value))
}
