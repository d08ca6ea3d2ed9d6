//! Leaves only the control flow that WGSL's behaviour analysis accepts.
//!
//! A switch needs a default and a 32-bit selector, and a loop needs a way out. `discard` only makes the invocation a
//! helper, so an invocation that ends also has to return, through every caller.

use crate::Result;
use crate::ir::{Block, Builder, Case, Edit, FunctionId, Immediate, Module, Op, OpSet, Type, Value};
use crate::passes::discards::{ENDINGS, leave, unwind_discards};
use crate::passes::switches::narrow_selector;

/// Jumps must already be to the innermost construct that they can name.
pub fn complete_control_flow(module: &mut Module, entry: FunctionId) -> Result<()> {
    unwind_discards(module, entry)?;
    module.rewrite_ops(&const { OpSet::of(&[Op::Switch, Op::Loop, Op::Unreachable]).union(ENDINGS) }, |b, value| {
        match b[value].op {
            Op::Switch => complete_switch(b, value),
            Op::Loop => give_exit(b, value),
            op => {
                if op != Op::Unreachable {
                    b.emit(Op::Demote, Type::VOID, &[]);
                }
                leave(b);
                return Ok(Edit::Remove);
            }
        }
        Ok(Edit::Keep)
    })
}

fn complete_switch(b: &mut Builder, switch: Value) {
    narrow_selector(b, switch);
    let mut cases = b.cases_mut(switch).map(std::mem::take).unwrap_or_default();
    if !cases.iter().any(|case| case.is_default) {
        cases.push(Case { values: Default::default(), is_default: true, falls_through: false, block: b.add_block() });
    }
    if let Some(place) = b.cases_mut(switch) {
        *place = cases;
    }
}

/// Ends the continuing part of an endless loop with `break if false`.
fn give_exit(b: &mut Builder, repeat: Value) {
    let Immediate::Blocks(body, continuing) = b[repeat].immediate else { return };
    if !b.is_terminated(continuing) && !has_exit(b, body, repeat) {
        let never = b.bool(false);
        b.at(continuing, None, |b| b.emit(Op::BreakIf, Type::VOID, &[never]));
    }
}

fn has_exit(module: &Module, block: Block, repeat: Value) -> bool {
    module.instructions(block).any(|value| match module[value].op {
        Op::Return => true,
        Op::Break => module[value].immediate == Immediate::Target(repeat),
        _ => module.children(value).any(|child| has_exit(module, child, repeat)),
    })
}
