//! Keeps a loop that polls `volatile` memory polling.
//!
//! WGSL has no `volatile`, and its compilers may move a plain read out of a loop. So such a read becomes atomic, and with
//! it every access to that place. A read outside all loops needs nothing: to give it an earlier read's value is only to
//! choose one of the orders in which the invocations could have run.

use super::other;
use crate::Result;
use crate::ir::{Immediate, Module, Op, Qualifiers, Scope, Synchronization, Value, Values};
use crate::passes::barriers::is_volatile;

/// Functions must not take pointers to buffers, or images.
pub(super) fn poll_atomically(module: &mut Module) -> Result<()> {
    let mut polls = Values::new();
    let mut look = |value: Value| {
        let is_read = matches!(module[value].op, Op::Load | Op::ImageRead);
        polls.extend((is_read && is_volatile(module, value)).then_some(value));
    };
    let mut callees = Vec::new();
    module.walk_all(|construct| {
        for block in module.children(construct).filter(|_| module[construct].op == Op::Loop) {
            module.walk(block, &mut |value| match module[value].immediate {
                Immediate::Function(callee) => callees.push(callee),
                _ => look(value),
            });
        }
    });
    for function in module.call_order(callees).unwrap_or_default() {
        module.walk(module[function].body, &mut look);
    }
    for poll in polls {
        let (ty, pointer) = (module.type_of(poll), module.operands(poll)[0]);
        let is_writable = !module.qualifiers_of(pointer).contains(Qualifiers::NON_WRITABLE);
        if module[poll].op == Op::ImageRead || !ty.is_scalar() || ty.bits() != 32 || !is_writable {
            return other("a volatile read in a loop, unless it is of a writable 32-bit scalar");
        }
        module.set_op(poll, Op::AtomicLoad);
        module[poll].immediate = Immediate::Synchronization(Synchronization::relaxed(Scope::QueueFamily));
    }
    Ok(())
}
