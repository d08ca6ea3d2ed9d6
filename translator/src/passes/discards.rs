//! Ends an invocation in a language whose `discard` only makes it a helper, by returning through every caller.

use crate::Result;
use crate::ir::{Builder, Decorations, Edit, FunctionId, Immediate, Module, Op, OpSet, Space, Table, Type, Value};

/// The operations after which an invocation runs no more code.
pub const ENDINGS: OpSet = OpSet::of(&[Op::Discard, Op::Terminate]);

/// Returns any value.
pub fn leave(b: &mut Builder) {
    let ty = b.function.map_or(Type::VOID, |function| b[function].result);
    let result = (ty != Type::VOID).then(|| b.undefined(ty));
    b.return_with(result);
}

/// Has a function that discards set a flag, on which its callers return. The discard itself must then [`leave`].
pub fn unwind_discards(module: &mut Module, entry: FunctionId) -> Result<()> {
    // A helper that runs on does no harm, unless it reaches a loop that the discard was there to end.
    if !module.uses_any(&ENDINGS) || !module.uses(Op::Call) || !module.uses(Op::Loop) {
        return Ok(());
    }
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
    if let Some(flag) = flag {
        let b = &mut Builder::at_start(module, entry);
        let no = b.bool(false);
        b.store(flag, no);
    }
    Ok(())
}
