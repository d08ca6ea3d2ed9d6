//! Finds out what a module does with each of its module-scope variables.

use crate::ir::{Decorations, FunctionId, Immediate, Module, Op, Scope, Space, Table, Value};

bitflags::bitflags! {
    /// What is done with a variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Usage: u8 {
        /// Anything at all.
        const USED = 1;
        /// It is stored to, atomically or not.
        const WRITTEN = 1 << 1;
        /// It takes part in an atomic operation.
        const ATOMIC = 1 << 2;
        /// The length of its runtime array is asked for.
        const MEASURED = 1 << 3;
        /// A function other than the entry point uses it.
        const SHARED = 1 << 4;
        /// A pointer into it has an index that is not a constant.
        const INDEXED = 1 << 5;
        /// Some access is volatile, or coherent beyond the workgroup.
        const COHERENT = 1 << 6;
    }
}

/// The usage of each module-scope variable. Functions must not take pointers to them.
pub fn usage(module: &Module, entry: FunctionId) -> Table<Value, Usage> {
    let mut table = Table::with_length(module.value_count());
    for function in module.functions() {
        let used = if function == entry { Usage::USED } else { Usage::USED | Usage::SHARED };
        module.walk(module[function].body, &mut |value| {
            let op = module[value].op;
            let how = match op {
                Op::Load | Op::TexelPointer => used,
                Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => used,
                Op::Store => used | Usage::WRITTEN,
                Op::ArrayLength => used | Usage::MEASURED,
                _ if op.is_atomic() => used | Usage::WRITTEN | Usage::ATOMIC,
                _ => return,
            };
            let (root, indices) = module.path(module.operands(value)[0]);
            if module[root].op == Op::Local {
                return;
            }
            let is_indexed = indices.iter().any(|&index| module[index].op != Op::Constant);
            table[root] |= if is_indexed { how | Usage::INDEXED } else { how };
            let access = module[value].memory_access();
            if access.volatile || access.coherence > Some(Scope::Workgroup) {
                table[root] |= Usage::COHERENT;
            }
        });
    }
    table
}

/// Makes a module-scope variable one of the entry point's own, or a private one if other functions use it.
///
/// It must be in no interface. The pointers into it must then [follow](super::retype::follow_spaces).
pub fn make_ordinary(module: &mut Module, variable: Value, usage: Usage, entry: FunctionId) {
    let is_shared = usage.contains(Usage::SHARED);
    let pointee = module.pointee(variable);
    module[variable].ty = pointee.pointer(if is_shared { Space::Private } else { Space::Function });
    if let Some(global) = module.global_mut(variable).filter(|_| is_shared) {
        global.decorations = Decorations::default();
    } else {
        module.remove_global(variable);
        module.set_op(variable, Op::Local);
        module[variable].immediate = Immediate::None;
        module.insert(module[entry].locals, None, variable);
    }
}

/// One more than the highest constant index of an array, and whether it is also used in any other way.
pub fn reach(module: &Module, array: Value) -> (u32, bool) {
    let (mut end, mut is_open) = (0, false);
    module.walk_all(|value| match module.operands(value) {
        &[base, index, ..] if base == array && module[value].op == Op::Access => match module.as_index(index) {
            Some(index) => end = end.max(index.saturating_add(1)),
            None => is_open = true,
        },
        operands => is_open |= operands.contains(&array),
    });
    (end, is_open)
}
