//! Leaves only the control flow that WGSL's behaviour analysis accepts.
//!
//! A switch needs a default and a 32-bit selector, and a loop needs a way out. `discard` only makes the invocation a
//! helper, so an invocation that ends also has to return, through every caller.

use crate::Result;
use crate::ir::{
    Block, Builder, Case, Decorations, Edit, FunctionId, Immediate, Module, Op, OpSet, Space, Table, Type, Value,
};

const ENDINGS: OpSet = OpSet::of(&[Op::Discard, Op::Terminate]);

/// Jumps must already be to the innermost construct that they can name.
pub fn complete_control_flow(module: &mut Module, entry: FunctionId) -> Result<()> {
    // A helper that runs on does no harm, unless it reaches a loop that the discard was there to end.
    if module.uses_any(&ENDINGS) && module.uses(Op::Call) && module.uses(Op::Loop) {
        unwind_discards(module, entry)?;
    }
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

/// Returns any value.
fn leave(b: &mut Builder) {
    let ty = b.function.map_or(Type::VOID, |function| b[function].result);
    let result = (ty != Type::VOID).then(|| b.undefined(ty));
    b.return_with(result);
}

fn complete_switch(b: &mut Builder, switch: Value) {
    let mut cases = b.cases_mut(switch).map(std::mem::take).unwrap_or_default();
    let selector = b.operands(switch)[0];
    if b.type_of(selector).bits() == 64 {
        let mut arm = b.i32(-1);
        for (index, case) in (0..).zip(&mut cases) {
            let index = b.i32(index);
            for &value in &case.values {
                let is_listed = b.apply(Op::IEqual, &[selector, value]);
                arm = b.select(is_listed, index, arm);
            }
            case.values = [index].into_iter().collect();
        }
        b.operands_mut(switch)[0] = arm;
    }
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

/// Has a function that discards set a flag, on which its callers return.
fn unwind_discards(module: &mut Module, entry: FunctionId) -> Result<()> {
    let mut may_discard = Table::<FunctionId, bool>::default();
    let mut in_continuing = Table::<Value, Option<Value>>::default();
    let mut flag = None;
    for function in module.call_order([entry]).unwrap_or_default() {
        // Nothing can return from a continuing part, so a call there is answered wherever that leads.
        module.walk(module[function].body, &mut |repeat| {
            if let Some(continuing) = module.child(repeat, 1).filter(|_| module[repeat].op == Op::Loop) {
                module.walk(continuing, &mut |value| _ = in_continuing[value].get_or_insert(repeat));
            }
        });
        module.rewrite_function(function, |b, value| {
            let is_call = matches!(b[value].immediate, Immediate::Function(callee) if may_discard[callee]);
            if !is_call && (function == entry || !ENDINGS.contains(b[value].op)) {
                return Ok(Edit::Keep);
            }
            may_discard[function] = true;
            let flag = *flag.get_or_insert_with(|| {
                let flag = b.add_global(Type::BOOL, Space::Private, Decorations::default());
                b.set_name(flag, "has_discarded");
                flag
            });
            let answer = |b: &mut Builder| {
                let has_discarded = b.load(flag);
                b.if_then(has_discarded, leave);
            };
            match in_continuing[value].and_then(|repeat| Some((repeat, b.child(repeat, 0)?))) {
                _ if !is_call => {
                    let truth = b.bool(true);
                    b.store(flag, truth);
                }
                Some((repeat, body)) => {
                    b.at(body, b.first(body), answer);
                    b.after(repeat, answer);
                }
                None => b.after(value, answer),
            }
            Ok(Edit::Keep)
        })?;
    }
    Ok(())
}
