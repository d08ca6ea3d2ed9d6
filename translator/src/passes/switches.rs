//! Turns switches into chains of `if`s. One that something breaks out of goes into a loop that runs once.
//!
//! ```text
//! switch (s) { case 1: a(); break; default: b(); }  →  if (s == 1) { a(); } else { b(); }
//! ```

use super::fallthrough::{any_equal, remove_fallthrough};
use crate::Result;
use crate::ir::{Builder, Edit, Immediate, Module, Op, OpSet, Scalar, Table, Value};
use crate::limits::Limit;

/// Leaves no switch. A continue may then cross a loop, so [`lower_exits`](super::exits::lower_exits) must follow.
pub fn switches_to_branches(module: &mut Module) -> Result<()> {
    if !module.uses(Op::Switch) {
        return Ok(());
    }
    remove_fallthrough(module)?;
    let mut is_left = Table::<Value, bool>::default();
    module.walk_all(|value| {
        if let Immediate::Target(target) = module[value].immediate {
            is_left[target] = true;
        }
    });
    module.rewrite_ops(&const { OpSet::of(&[Op::Switch]) }, |b, switch| {
        Limit::ControlNesting.check(b.cases(switch).len())?;
        if !is_left[switch] {
            branch(b, switch);
            return Ok(Edit::Remove);
        }
        // GLSL ES 1.00 promises only loops that count.
        let once = b.i32(1);
        b.count_up(once, |b, _| branch(b, switch));
        if let Some(repeat) = b.previous(switch) {
            retarget(b, repeat, switch);
        }
        Ok(Edit::Remove)
    })
}

fn branch(b: &mut Builder, switch: Value) {
    let ([selector], mut cases) = (b.arguments(switch), b.cases(switch).to_vec());
    cases.sort_by_key(|case| case.is_default);
    let position = (b.block, b.before);
    for case in cases {
        let code = b.first(case.block);
        let Some(condition) = any_equal(b, selector, None, &case.values).filter(|_| !case.is_default) else {
            // A default that ends with a jump must not have code after it.
            let block = if b.before.is_some() {
                let always = b.bool(true);
                b.nest(Op::If, &[always]).1
            } else {
                b.block
            };
            b.move_tail(code, block, None);
            break;
        };
        let (_, accept, reject) = b.nest(Op::If, &[condition]);
        b.move_tail(code, accept, None);
        (b.block, b.before) = (reject, None);
    }
    (b.block, b.before) = position;
}

fn retarget(b: &mut Builder, repeat: Value, switch: Value) {
    let mut jumps = Vec::new();
    for block in b.children(repeat) {
        b.walk(block, &mut |value| jumps.extend((b[value].immediate == Immediate::Target(switch)).then_some(value)));
    }
    jumps.into_iter().for_each(|jump| b[jump].immediate = Immediate::Target(repeat));
}

/// Gives a switch a selector of 32 bits. A narrower one is widened, and a wider one becomes the number of its case's value.
pub fn narrow_selector(b: &mut Builder, switch: Value) {
    let selector = b.operands(switch)[0];
    if b.type_of(selector).bits() == 32 {
        return;
    }
    let is_wide = b.type_of(selector).bits() == 64;
    let mut new = if is_wide { b.i32(0) } else { b.convert(selector, Scalar::I32) };
    let mut cases = b.cases(switch).to_vec();
    for (value, number) in cases.iter_mut().flat_map(|case| &mut case.values).zip(1..) {
        if is_wide {
            let is_it = b.apply(Op::IEqual, &[selector, *value]);
            *value = b.i32(number);
            new = b.select(is_it, *value, new);
        } else {
            *value = b.convert(*value, Scalar::I32);
        }
    }
    b[switch].immediate = b.add_cases(cases);
    b.operands_mut(switch)[0] = new;
}
