//! Cuts a tessellation control shader at its barriers, so that one thread can run all its invocations.
//!
//! Each phase becomes a function. What an invocation keeps from one phase to the next becomes an array, with an element
//! for each invocation.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::back::hlsl::ShaderModel;
use crate::ir::{Builder, Decorations, Edit, FunctionId, Module, Op, Space, Type, Value, Values};

/// The phases in order. `invocation` is the variable that says which of the `count` invocations is running.
pub fn split_at_barriers(
    module: &mut Module,
    invocation: Value,
    count: u32,
    model: ShaderModel,
) -> Result<Vec<FunctionId>> {
    let entry = module.entry_points[0].function;
    let (body, mut barriers) = (module[entry].body, Values::new());
    module[entry].name = Some(module.names.intern("invocation"));
    module.walk_all(|value| barriers.extend((module[value].op == Op::ControlBarrier).then_some(value)));
    if barriers.is_empty() {
        return Ok(vec![entry]);
    } else if barriers.iter().any(|&barrier| module.block_of(barrier) != Some(body)) {
        return model.refuse("a tessellation control barrier inside a branch, a loop or a function");
    }
    keep_results(module, entry)?;

    // A return ends the later phases too.
    let b = &mut Builder::at_start(module, entry);
    let (no, yes) = (b.bool(false), b.bool(true));
    let has_returned = b.local_with(no);
    b.set_name(has_returned, "has_returned");
    module.rewrite_function(entry, |b, value| {
        match b[value].op {
            Op::Return => _ = b.store(has_returned, yes),
            Op::ControlBarrier => b.after(value, |b| {
                let has_returned = b.load(has_returned);
                b.if_then(has_returned, |b| _ = b.return_with(None));
            }),
            _ => {}
        }
        Ok(Edit::Keep)
    })?;
    spread_variables(module, entry, invocation, count)?;

    let mut phases = Vec::new();
    for &barrier in barriers.iter().rev() {
        let phase = module.add_function(module[entry].name, Type::VOID);
        module.move_tail(module.next(barrier), module[phase].body, None);
        module.remove(barrier);
        phases.push(phase);
    }
    phases.push(entry);
    phases.reverse();
    Ok(phases)
}

/// Carries each result that is used after a barrier in a variable. A pointer or an image is computed again instead.
fn keep_results(module: &mut Module, entry: FunctionId) -> Result<()> {
    let (body, mut phase) = (module[entry].body, 0);
    let mut results = Results::default();
    module.rewrite_function(entry, |b, value| {
        phase += u32::from(b[value].op == Op::ControlBarrier);
        results.bring_operands(b, value, phase);
        if b.block_of(value) == Some(body) {
            results.phases.insert(value, phase);
        }
        Ok(Edit::Keep)
    })
}

#[derive(Default)]
struct Results {
    phases: FxHashMap<Value, u32>,
    variables: FxHashMap<Value, Value>,
}

impl Results {
    fn bring_operands(&mut self, b: &mut Builder, user: Value, phase: u32) {
        for position in 0..b.operands(user).len() {
            let operand = b.operands(user)[position];
            if self.phases.get(&operand).is_none_or(|&own| own == phase) {
                continue;
            }
            let instruction = b[operand];
            b.operands_mut(user)[position] = if b.types.is_data(instruction.ty) {
                let variable =
                    *self.variables.entry(operand).or_insert_with(|| b.after(operand, |b| b.local_with(operand)));
                b.load(variable)
            } else {
                let operands = Values::from_slice(b.operands(operand));
                let copy = b.create(instruction.op, instruction.ty, &operands, instruction.immediate);
                self.bring_operands(b, copy, phase);
                b.place(copy)
            };
        }
    }
}

/// Replaces the entry point's variables, and the private ones, with arrays.
fn spread_variables(module: &mut Module, entry: FunctionId, invocation: Value, count: u32) -> Result<()> {
    let private = module.globals().map(|global| global.value).filter(|&it| module.space(it) == Some(Space::Private));
    let variables: Values = private.chain(module.instructions(module[entry].locals)).collect();
    let mut arrays = FxHashMap::default();
    for variable in variables {
        let ty = module.pointee(variable);
        let ty = module.types.fixed_array(ty, count);
        let array = module.add_global(ty, Space::Private, Decorations::default());
        module[array].name = module[variable].name;
        module.remove_global(variable);
        arrays.insert(variable, array);
    }
    module.rewrite(|b, value| {
        for position in 0..b.operands(value).len() {
            let Some(&array) = arrays.get(&b.operands(value)[position]) else { continue };
            let index = b.load(invocation);
            let own = b.access(array, &[index]);
            if b[value].op == Op::Access {
                let indices = Values::from_slice(&b.operands(value)[1..]);
                return Ok(Edit::Replace(b.access(own, &indices)));
            }
            b.operands_mut(value)[position] = own;
        }
        Ok(Edit::Keep)
    })
}
