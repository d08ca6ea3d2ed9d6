//! Turns discards into returns, and leaves no function that can run off its end, which C++ makes undefined.

use crate::Result;
use crate::ir::{Builder, Edit, FunctionId, Module, Op, OpSet, Type, Value, Values};
use crate::passes::discards::{ENDINGS, leave, unwind_discards};

pub fn complete_control_flow(module: &mut Module, entry: FunctionId) -> Result<()> {
    unwind_discards(module, entry)?;
    module.rewrite_ops(&const { OpSet::of(&[Op::Unreachable, Op::Switch]).union(ENDINGS) }, |b, value| {
        match b[value].op {
            Op::Switch => {
                mark_fallthrough(b, value);
                return Ok(Edit::Keep);
            }
            Op::Unreachable => {}
            _ => _ = b.emit(Op::Demote, Type::VOID, &[]),
        }
        leave(b);
        Ok(Edit::Remove)
    })
}

/// Compilers warn of a fallthrough that is not marked.
fn mark_fallthrough(b: &mut Builder, switch: Value) {
    let Some((_, arms)) = b.cases(switch).split_last() else { return };
    let ends = arms.iter().filter(|arm| arm.falls_through && !b.is_terminated(arm.block));
    for last in ends.filter_map(|arm| b.last(arm.block)).collect::<Values>() {
        b.after(last, |b| b.intrinsic(Op::WritingIntrinsic, "[[fallthrough]]", Type::VOID, &[]));
    }
}
