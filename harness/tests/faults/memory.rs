//! Faults in the order of loads, stores and calls, in parameters, and in what variables start with.

use std::collections::HashMap;

use shaderproof_translator::Result;
use shaderproof_translator::ir::Op::{self, *};
use shaderproof_translator::ir::{Builder, Effect, Module, OpSet, Space, Value, Values};
use shaderproof_translator::passes::retype::follow_spaces;

use super::catalog::{Catalog, copy, look_alike, remove, rewrite, swap, used_values};

pub fn add(c: &mut Catalog) {
    c.area("Order and memory", &["order", "functions", "traps", "phis", "workgroups", "atomics", "modules"]);
    moved(c);
    stale(c);
    calls(c);
    variables(c);
}

/// Computes each value that `is_moved` accepts again at each use that a write or a branch lies before, as a printer
/// does that writes its expression inline.
pub fn inline_at_uses(module: &mut Module, op: Op, is_moved: impl Fn(&Module, Value) -> bool) -> Result<usize> {
    if !module.uses(op) {
        return Ok(0);
    }
    let (mut writes, mut count) = (HashMap::new(), 0);
    module.walk_all(|value| {
        writes.insert(value, count);
        count += usize::from(module[value].op.effect() == Effect::Writes);
    });
    rewrite(module, &OpSet::of(Op::ALL), |b, user| {
        let is_far =
            |b: &Builder, it: Value| writes.get(&it) != writes.get(&user) || b.block_of(it) != b.block_of(user);
        let old = Values::from_slice(b.operands(user));
        let moved = |&it: &Value| if b[it].op == op && is_far(b, it) && is_moved(b, it) { again(b, it) } else { it };
        let new: Values = old.iter().map(moved).collect();
        (new != old).then(|| b.set_operands(user, &new)).map(|()| user)
    })
}

/// A copy of an instruction. That of a pointer loads its indices anew.
fn again(b: &mut Builder, value: Value) -> Value {
    let mut operands = Values::from_slice(b.operands(value));
    if b[value].op == Access {
        operands.iter_mut().for_each(|it| *it = if b[*it].op == Load { copy(b, *it) } else { *it });
    }
    let copy = copy(b, value);
    b.set_operands(copy, &operands);
    copy
}

fn earlier(module: &Module, value: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(module.previous(value), |&it| module.previous(it))
}

fn moved(c: &mut Catalog) {
    for space in [Space::Function, Space::Private, Space::Workgroup, Space::Storage, Space::Output] {
        c.module(format!("load-moved-to-its-use.{space}"), move |module| {
            inline_at_uses(module, Load, |module, load| module.space(module.operands(load)[0]) == Some(space))
        });
    }
    c.module("load-moved-to-its-use.image", |module| inline_at_uses(module, ImageRead, |_, _| true));
    c.module("index-moved-to-its-use", |module| {
        inline_at_uses(module, Access, |module, it| module.operands(it).iter().any(|&index| module[index].op == Load))
    });
    // The copies on an edge happen at once. Here each reads what those before it wrote.
    c.module("phis-assigned-in-turn", |module| {
        rewrite(module, &OpSet::of(&[Store]), |b, store| {
            let [to, load] = b.arguments(store);
            let from = *b.operands(load).first().filter(|&&from| b[load].op == Load && b[from].op == Local)?;
            let is_assigned = earlier(b, store).take_while(|&it| b[it].op == Store).any(|it| b.operands(it)[0] == from);
            (b[to].op == Local && is_assigned).then(|| b.operands_mut(store)[1] = b.load(from))?;
            Some(store)
        })
    });
    c.all("stores-to-one-buffer-reordered", &[Store], |b, store| {
        let buffer = |it: Value| b.root(b.operands(it)[0]);
        let is_buffer = |it: Value| b[it].op == Store && b.space(b.operands(it)[0]) == Some(Space::Storage);
        let first = earlier(b, store)
            .find(|&it| b[it].op.effect() != Effect::Pure)
            .filter(|&it| is_buffer(it) && is_buffer(store) && buffer(it) == buffer(store))?;
        b.remove(first);
        b.after(store, |b| b.place(first));
        Some(store)
    });
}

/// A load takes the value of an earlier one of the same place, though something that `is_crossed` lies between them.
fn stale_load(c: &mut Catalog, variant: &str, is_crossed: fn(&Module, Value, Value) -> bool) {
    c.all(format!("load-reused.across-{variant}"), &[Load], move |b, load| {
        let root =
            Some(b.root(b.operands(load)[0])).filter(|&root| b.space(root).is_some_and(|it| !it.is_read_only()))?;
        let mut has_crossed = false;
        for it in earlier(b, load).take_while(|&it| b[it].op != Store || b.root(b.operands(it)[0]) != root) {
            if has_crossed && look_alike(b, it, load) {
                return Some(it);
            }
            match b[it].op.effect() {
                _ if is_crossed(b, it, root) => has_crossed = true,
                Effect::Writes | Effect::Nests if b[it].op != Store => return None,
                _ => {}
            }
        }
        None
    });
}

fn stale(c: &mut Catalog) {
    stale_load(c, "a-call", |module, it, _| module[it].op == Call);
    stale_load(c, "a-branch", |module, it, _| module[it].op == If);
    stale_load(c, "a-loop", |module, it, _| module[it].op == Loop);
    stale_load(c, "an-atomic", |module, it, _| module[it].op.is_atomic());
    stale_load(c, "a-barrier", |module, it, _| matches!(module[it].op, ControlBarrier | MemoryBarrier));
    stale_load(c, "an-aliased-buffer", |module, it, root| {
        module[it].op == Store && [root, module.operands(it)[0]].map(|it| module.space(it)) == [Some(Space::Storage); 2]
    });
    stale_load(c, "an-aliased-parameter", |module, it, root| {
        module[it].op == Store
            && [root, module.root(module.operands(it)[0])].iter().all(|&it| module[it].op == Parameter)
    });
    c.all("load-hoisted-from-a-loop-that-calls", &[Loop], |b, repeat| {
        let mut inside = Vec::new();
        b.children(repeat).for_each(|block| b.walk(block, &mut |it| inside.push(it)));
        let is_stored = |variable| inside.iter().any(|&it| b[it].op == Store && b.root(b.operands(it)[0]) == variable);
        let is_invariant = |variable: Value| matches!(b[variable].op, Local | Global) && !is_stored(variable);
        let has_call = inside.iter().any(|&it| b[it].op == Call);
        let is_hoisted = |&it: &Value| {
            has_call && b[it].op == Load && b.types.is_data(b.type_of(it)) && is_invariant(b.operands(it)[0])
        };
        let loads = Vec::from_iter(inside.iter().copied().filter(is_hoisted));
        for &load in &loads {
            b.remove(load);
            b.place(load);
        }
        (!loads.is_empty()).then_some(repeat)
    });
}

fn calls(c: &mut Catalog) {
    let with_results = [Call, AtomicIAdd, AtomicExchange, AtomicCompareExchange];
    for op in with_results {
        c.module(format!("repeated-at-each-use.{op}"), move |module| {
            let mut seen = std::collections::HashSet::new();
            let ops = OpSet::of(if module.uses(op) { Op::ALL } else { &[] });
            rewrite(module, &ops, |b, user| {
                let old = Values::from_slice(b.operands(user));
                let new = Values::from_iter(
                    old.iter().map(|&it| if b[it].op == op && !seen.insert(it) { copy(b, it) } else { it }),
                );
                (new != old).then(|| b.set_operands(user, &new)).map(|()| user)
            })
        });
        c.module(format!("dropped-if-result-unused.{op}"), move |module| {
            let used = if module.uses(op) { used_values(module) } else { return Ok(0) };
            rewrite(module, &OpSet::of(&[op]), |b, value| {
                (b.types.is_data(b.type_of(value)) && !used.contains(&value)).then(|| remove(b, value))?
            })
        });
    }
    c.all("calls-right-to-left", &[IAdd, ISub, IMul, FAdd, FSub, FMul, Call, Construct], |b, user| {
        let &[left, right, ..] = b.operands(user) else { return None };
        let between = || earlier(b, right).take_while(|&it| it != left).chain([right]);
        let are_calls = [left, right].map(|it| (b[it].op, b.block_of(it))) == [(Call, b.block_of(user)); 2];
        let is_free =
            are_calls && earlier(b, right).any(|it| it == left) && between().all(|it| !b.operands(it).contains(&left));
        is_free.then(|| b.remove(left))?;
        b.after(right, |b| b.place(left));
        Some(user)
    });
    c.all("call-arguments-swapped", &[Call], swap(0, 1));
    for (name, copies_in, copies_out) in [
        ("pointer-passed-by-value", true, false),
        ("inout-as-out", false, true),
        ("pointer-passed-by-copies", true, true),
    ] {
        c.all(name, &[Call], move |b, call| {
            let own = Values::from_slice(b.operands(call));
            for (index, &pointer) in own.iter().enumerate() {
                let ty = b.pointee(pointer);
                if b.space(pointer) == Some(Space::Function) && b.types.is_data(ty) {
                    let start = if copies_in { b.load(pointer) } else { b.zero(ty) };
                    let variable = b.local_with(start);
                    b.operands_mut(call)[index] = variable;
                    if copies_out {
                        b.after(call, |b| {
                            let end = b.load(variable);
                            b.store(pointer, end)
                        });
                    }
                }
            }
            (own.as_slice() != b.operands(call)).then_some(call)
        });
    }
}

fn globals_in(module: &Module, space: Space) -> Vec<Value> {
    module.globals().map(|global| global.value).filter(|&it| module.space(it) == Some(space)).collect()
}

fn variables(c: &mut Catalog) {
    for space in [Space::Private, Space::Workgroup, Space::Output] {
        c.module(format!("dropped-initializer.{space}"), move |module| {
            let variables = globals_in(module, space).into_iter();
            Ok(variables.filter_map(|it| module.global_mut(it)?.initializer.take()).count())
        });
    }
    for (name, from, to) in [
        ("shared-variable-is-private", Space::Workgroup, Space::Private),
        ("private-variable-is-shared", Space::Private, Space::Workgroup),
    ] {
        c.module(name, move |module| {
            let is_shared = module.entry_points[0]
                .workgroup_size
                .is_some_and(|size| size.iter().any(|&it| module.as_index(it) != Some(1)));
            let variables = if is_shared { globals_in(module, from) } else { Vec::new() };
            variables.iter().for_each(|&variable| module.move_global(variable, to));
            follow_spaces(module);
            Ok(variables.len())
        });
    }
    // A namer that lets two variables have one name.
    c.module("shadowed-variable-merged", |module| {
        let mut twins = HashMap::new();
        for function in module.functions() {
            let mut firsts = HashMap::new();
            for local in module.instructions(module[function].locals).filter(|&it| module[it].name.is_some()) {
                let first = *firsts.entry((module.name_of(local), module.type_of(local))).or_insert(local);
                twins.extend((first != local).then_some((local, first)));
            }
        }
        rewrite(module, &OpSet::of(if twins.is_empty() { &[] } else { Op::ALL }), |b, user| {
            let merged =
                b.operands_mut(user).iter_mut().filter_map(|it| twins.get(it).map(|&first| *it = first)).count();
            (merged > 0).then_some(user)
        })
    });
}
