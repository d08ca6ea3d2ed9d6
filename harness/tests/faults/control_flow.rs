//! Faults in branches, loops, switches and the ways that an invocation ends.

use shaderproof_translator::ir::Op::*;
use shaderproof_translator::ir::{Block, Builder, Case, Immediate, Module, Op, OpSet, Space, Type, Value};

use super::catalog::{Catalog, Mistake, operand, remove, rewrite, zeroed};

pub fn add(c: &mut Catalog) {
    // In the first case no fault makes a loop endless.
    c.area("Control flow", &["control-flow/else-and-continue", "control-flow", "phis", "traps", "order"]);
    branches(c);
    loops(c);
    switches(c);
    c.area("Control flow", &["interfaces", "traps", "lowering", "subgroups"]);
    endings(c);
}

fn blocks(module: &Module, construct: Value) -> Option<(Block, Block)> {
    module.child(construct, 0).zip(module.child(construct, 1))
}

/// The constructs around an instruction of the builder's function, from the innermost.
fn enclosing(b: &Builder, value: Value) -> Vec<Value> {
    let mut constructs = Vec::new();
    let Some(function) = b.function else { return constructs };
    b.walk(b[function].body, &mut |it| constructs.extend(b.child(it, 0).map(|_| it)));
    let owner = |&inner: &Value| {
        constructs.iter().copied().find(|&it| b.children(it).any(|own| Some(own) == b.block_of(inner)))
    };
    std::iter::successors(owner(&value), owner).collect()
}

fn target(module: &Module, jump: Value) -> Option<Value> {
    if let Immediate::Target(target) = module[jump].immediate { Some(target) } else { None }
}

fn branches(c: &mut Catalog) {
    c.all("branches-swapped", &[If], |b, branch| {
        let (then, otherwise) = blocks(b, branch).filter(|it| b.first(it.0).is_some() && b.first(it.1).is_some())?;
        b[branch].immediate = Immediate::Blocks(otherwise, then);
        Some(branch)
    });
    c.all("dropped-else", &[If], |b, branch| {
        let (then, _) = blocks(b, branch).filter(|it| b.first(it.1).is_some() && !b.is_terminated(it.1))?;
        b[branch].immediate = Immediate::Blocks(then, b.add_block());
        Some(branch)
    });
    c.all("dangling-else", &[If], |b, outer| {
        let (then, otherwise) = blocks(b, outer).filter(|it| b.first(it.1).is_some())?;
        let inner = b.last(then).filter(|&last| b[last].op == If && b.is_one_branch(then))?;
        let (inner_then, empty) = blocks(b, inner).filter(|it| b.first(it.1).is_none())?;
        b[inner].immediate = Immediate::Blocks(inner_then, otherwise);
        b[outer].immediate = Immediate::Blocks(then, empty);
        Some(outer)
    });
    // `&&`, `||` and `?:` end their branch by storing its result.
    for (name, is_boolean) in [("no-short-circuit", true), ("both-arms-evaluated", false)] {
        c.all(name, &[If], move |b, branch| {
            let (then, otherwise) = blocks(b, branch)?;
            let stored =
                |block| b.last(block).filter(|&last| b[last].op == Store).map(|last| (last, b.operands(last)[0]));
            let (last, variable) = stored(then).or(stored(otherwise)).filter(|it| b[it.1].op == Local)?;
            let is_selection = stored(then).map(|it| it.1) == stored(otherwise).map(|it| it.1);
            let is_meant = if is_boolean { b.pointee(variable) == Type::BOOL } else { is_selection };
            let early = Vec::from_iter(b.instructions(b.block_of(last)?).take_while(|&it| it != last));
            let has_effect = early.iter().any(|&it| matches!(b[it].op, Store | Call) || b[it].op.is_atomic());
            (is_meant && has_effect && b[variable].name.is_none())
                .then(|| early.into_iter().for_each(|it| hoist(b, it)))?;
            Some(branch)
        });
    }
    c.all("dropped-early-return", &[Return], |b, value| {
        (b.operands(value).is_empty() && !enclosing(b, value).is_empty()).then(|| remove(b, value))?
    });
    c.all("return-only-leaves-the-loop", &[Return], |b, value| {
        let innermost = enclosing(b, value).into_iter().find(|&it| b[it].op == Loop)?;
        b.jump(Break, innermost);
        remove(b, value)
    });
}

/// Moves an instruction to the builder's place.
fn hoist(b: &mut Builder, value: Value) {
    b.remove(value);
    b.place(value);
}

fn loops(c: &mut Catalog) {
    c.all("continue-as-break", &[Continue], |b, jump| {
        b.set_op(jump, Break);
        Some(jump)
    });
    for (op, inner) in [(Break, Loop), (Break, Switch), (Continue, Switch)] {
        c.all(format!("jump-leaves-only-the-inner-construct.{op}-{inner}"), &[op], move |b, jump| {
            let innermost = enclosing(b, jump).into_iter().find(|&it| b[it].op != If)?;
            (b[innermost].op == inner && Some(innermost) != target(b, jump)).then(|| b.jump(Break, innermost))?;
            remove(b, jump)
        });
    }
    c.all("break-of-a-switch-leaves-the-loop", &[Break], |b, jump| {
        let switch = target(b, jump).filter(|&it| b[it].op == Switch)?;
        let outer = enclosing(b, switch).into_iter().find(|&it| b[it].op == Loop)?;
        b[jump].immediate = Immediate::Target(outer);
        Some(jump)
    });
    c.all("continue-skips-the-condition", &[Loop], |b, repeat| {
        let test = b.last(blocks(b, repeat)?.1).filter(|&last| b[last].op == BreakIf)?;
        let continued = note_continues(b, repeat)?;
        b.at(b.block_of(test)?, Some(test), |b| {
            let ([done], continued) = (b.arguments(test), b.load(continued));
            b.operands_mut(test)[0] = ir!(b, (LogicalAnd done (LogicalNot continued)));
        });
        Some(repeat)
    });
    c.all("continue-skips-the-increment", &[Loop], |b, repeat| {
        let (_, continuing) = blocks(b, repeat).filter(|it| b.first(it.1).is_some() && !b.is_terminated(it.1))?;
        let continued = note_continues(b, repeat)?;
        let (first, guarded) = (b.first(continuing), b.add_block());
        b.move_tail(first, guarded, None);
        b.at(continuing, None, |b| {
            let (continued, nothing) = (b.load(continued), b.add_block());
            b.emit_with(If, Type::VOID, &[continued], Immediate::Blocks(nothing, guarded));
        });
        Some(repeat)
    });
    c.all("loop-condition-inverted", &[BreakIf], operand(0, |b: &mut Builder, done| Some(b.not(done))));
    c.all("do-while-tests-first", &[Loop], |b, repeat| {
        let (body, continuing) = blocks(b, repeat)?;
        let test = b.last(continuing).filter(|&last| b[last].op == BreakIf)?;
        let reads = Vec::from_iter(b.instructions(continuing).take_while(|&it| it != test));
        reads.iter().all(|&it| !matches!(b[it].op, Store | Call | If | Loop | Switch)).then_some(())?;
        b.at(body, b.first(body), |b| {
            reads.into_iter().for_each(|it| hoist(b, it));
            let [done] = b.arguments(test);
            b.if_then(done, |b| _ = b.jump(Break, repeat));
        });
        b.remove(test);
        Some(repeat)
    });
    c.all("variable-set-once-for-all-iterations", &[Loop], |b, repeat| {
        let is_start = |&it: &Value| {
            b[it].op == Store && b[b.operands(it)[0]].op == Local && b[b.operands(it)[1]].op.is_constant()
        };
        let start = b.instructions(blocks(b, repeat)?.0).find(is_start)?;
        hoist(b, start);
        Some(repeat)
    });
}

/// A new variable that tells the continuing part whether a `Continue` led there, if the loop has one.
fn note_continues(b: &mut Builder, repeat: Value) -> Option<Value> {
    let (body, _) = blocks(b, repeat)?;
    let mut jumps = Vec::new();
    b.walk(body, &mut |it| jumps.extend((b[it].op == Continue && target(b, it) == Some(repeat)).then_some(it)));
    let first = b.first(body).filter(|_| !jumps.is_empty())?;
    let continued = b.local(Type::BOOL);
    for (before, truth) in std::iter::once((first, false)).chain(jumps.into_iter().map(|jump| (jump, true))) {
        let truth = b.bool(truth);
        b.at(b.block_of(before)?, Some(before), |b| b.store(continued, truth));
    }
    Some(continued)
}

fn arms(change: fn(&mut Vec<Case>)) -> impl Mistake {
    move |b: &mut Builder, switch| {
        let old = b.cases(switch).to_vec();
        // A switch with nothing but a default is a block to break from.
        let cases = b.cases_mut(switch).filter(|cases| cases.iter().any(|case| !case.values.is_empty()))?;
        change(cases);
        if let Some(last) = cases.last_mut() {
            last.falls_through = false;
        }
        (*cases != old).then_some(switch)
    }
}

fn switches(c: &mut Catalog) {
    c.all("dropped-fallthrough", &[Switch], arms(|cases| cases.iter_mut().for_each(|it| it.falls_through = false)));
    c.all("dropped-break", &[Switch], arms(|cases| cases.iter_mut().for_each(|it| it.falls_through = true)));
    c.all("dropped-default", &[Switch], arms(|cases| cases.retain(|it| !it.is_default)));
    c.all(
        "default-moved-last",
        &[Switch],
        arms(|cases| {
            if cases.iter().any(|it| it.falls_through) {
                cases.sort_by_key(|it| it.is_default);
            }
        }),
    );
    c.all("only-the-first-label", &[Switch], arms(|cases| cases.iter_mut().for_each(|it| it.values.truncate(1))));
    c.all("cases-sorted-by-label", &[Switch], |b, switch| {
        let mut cases = Some(b.cases(switch).to_vec()).filter(|cases| cases.iter().any(|it| it.falls_through))?;
        cases.sort_by_key(|it| it.values.first().and_then(|&label| b.as_bits(label)).unwrap_or(u64::MAX));
        cases.last_mut()?.falls_through = false;
        (cases != b.cases(switch)).then(|| b[switch].immediate = b.add_cases(cases)).map(|()| switch)
    });
    c.all(
        "wide-selector-truncated",
        &[Switch],
        operand(0, |b: &mut Builder, selector| {
            (b.type_of(selector).bits() == 64).then(|| ir!(b, (BitwiseAnd selector 4_294_967_295.0)))
        }),
    );
}

fn endings(c: &mut Catalog) {
    c.each("dropped-discard", &[Discard, Terminate, Demote], remove);
    c.each("discard-only-returns", &[Discard, Terminate], leave);
    c.all("terminate-as-demote", &[Terminate], |b, value| {
        b.emit(Demote, Type::VOID, &[]);
        remove(b, value)
    });
    c.all("demote-as-terminate", &[Demote], |b, value| {
        let always = b.bool(true);
        b.if_then(always, |b| _ = b.emit(Terminate, Type::VOID, &[]));
        remove(b, value)
    });
    c.all("never-a-helper", &[IsHelperInvocation], zeroed);
    // The fragment is dropped at the end, as an emulation with a flag does it, and nothing guards the stores.
    c.module("stores-go-on-after-discard", |module| {
        let ops = OpSet::of(&[Discard, Terminate, Demote]);
        let has_buffer = module.globals().any(|global| module.space(global.value) == Some(Space::Storage));
        if !module.uses_any(&ops) || !(has_buffer || module.uses(Op::ImageWrite)) {
            return Ok(0);
        }
        let flag = module.add_global(Type::BOOL, Space::Private, Default::default());
        let [no, yes] = [false, true].map(|it| module.bool(it));
        let places = rewrite(module, &ops, |b, value| {
            b.store(flag, yes);
            remove(b, value)
        })?;
        shaderproof_translator::passes::at_entry(module).store(flag, no);
        let mut b = shaderproof_translator::passes::at_exit(module);
        let is_dropped = b.load(flag);
        b.if_then(is_dropped, |b| _ = b.emit(Discard, Type::VOID, &[]));
        Ok(places)
    });
}

fn leave(b: &mut Builder, value: Value) -> Option<Value> {
    let ty = b[b.function?].result;
    let result = (ty != Type::VOID).then(|| b.zero(ty));
    b.return_with(result);
    remove(b, value)
}
