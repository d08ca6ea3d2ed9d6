//! Finds out what a module does with each of its module-scope variables.

use crate::ir::{FunctionId, Module, Op, Table, Value};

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
            let is_indexed = indices.iter().any(|&index| module[index].op != Op::Constant);
            table[root] |= if is_indexed { how | Usage::INDEXED } else { how };
        });
    }
    table
}
