//! Turns the initializers of module-scope variables into stores at the start of the first entry point.
//!
//! The invocations of a tessellation control shader share their outputs. Each initializes its own vertex, the first
//! initializes what belongs to the patch, and all wait for it. Workgroup memory is initialized in the same way.

use super::built_ins::load_built_in;
use crate::ir::{
    Builder, BuiltIn, Global, Immediate, Module, Op, Scope, Semantics, Space, Stage, Synchronization, Type, Value,
};
use crate::passes::at_entry;

/// Moves the initializers of the private, workgroup and output variables that `wanted` picks.
pub fn move_initializers(module: &mut Module, wanted: impl Fn(&Module, &Global) -> bool) {
    let is_picked = |global: &&Global| {
        global.initializer.is_some()
            && matches!(module.space(global.value), Some(Space::Private | Space::Workgroup | Space::Output))
            && wanted(module, global)
    };
    let globals: Vec<Global> = module.globals().filter(is_picked).copied().collect();
    let Some(entry) = module.entry_points.first().filter(|_| !globals.is_empty()) else { return };
    let stage = entry.stage;
    let mut b = at_entry(module);
    let mut must_wait = false;
    for global in globals {
        let Some(value) = b.global_mut(global.value).and_then(|global| global.initializer.take()) else { continue };
        let invocation = match (stage, b.space(global.value)) {
            (Stage::TessellationControl, Some(Space::Output)) => {
                load_built_in(&mut b, BuiltIn::InvocationId, Type::I32)
            }
            (_, Some(Space::Workgroup)) => load_built_in(&mut b, BuiltIn::LocalInvocationIndex, Type::U32),
            _ => {
                b.store(global.value, value);
                continue;
            }
        };
        if b.is_arrayed_by_vertex(&global, stage) {
            let (own, pointer) = (element(&mut b, value, invocation), b.access(global.value, &[invocation]));
            b.store(pointer, own);
        } else {
            let is_first = b.apply_number(Op::IEqual, invocation, 0.0);
            b.if_then(is_first, |b| _ = b.store(global.value, value));
        }
        must_wait = true;
    }
    if must_wait {
        let synchronization = if b.vulkan_memory_model || stage == Stage::Compute {
            let storage = if stage == Stage::Compute { Semantics::WORKGROUP } else { Semantics::OUTPUT };
            let semantics = storage | Semantics::ACQUIRE_RELEASE;
            Synchronization { execution: Scope::Workgroup, semantics, ..Synchronization::relaxed(Scope::Workgroup) }
        } else {
            Synchronization { execution: Scope::Workgroup, ..Synchronization::relaxed(Scope::Invocation) }
        };
        b.emit_with(Op::ControlBarrier, Type::VOID, &[], Immediate::Synchronization(synchronization));
    }
}

fn element(b: &mut Builder, array: Value, index: Value) -> Value {
    let parts = b.operands(array);
    if b[array].op.is_constant() && parts.iter().all(|&part| part == parts[0]) {
        return b.extract(array, 0);
    }
    let variable = b.local_with(array);
    let pointer = b.access(variable, &[index]);
    b.load(pointer)
}
