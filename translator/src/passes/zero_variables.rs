//! Starts variables at zero, so that a shader cannot see what was in memory before it.
//!
//! ```text
//! float sum; sum += x;  →  float sum = 0.0; sum += x;
//! ```

use super::aggregates::for_each_index;
use super::initializers::move_initializers;
use super::prune::mentioned_variables;
use crate::ir::{Block, Builder, BuiltIn, FunctionId, Module, Op, Scalar, Space, Stage, Table, Type, Value, Values};

/// Writes zero to all of what `pointer` points to. Long arrays take a loop, and not a constant as long as they are.
pub fn store_zero(b: &mut Builder, pointer: Value) {
    let ty = b.pointee(pointer);
    if ty.is_numeric() {
        let zero = b.zero(ty);
        b.store(pointer, zero);
    } else {
        for_each_index(b, ty, |b, index| {
            let part = b.access(pointer, &[index]);
            store_zero(b, part);
        });
    }
}

/// Zeroes the private variables without an initializer, and each local that may be read before all of it is stored.
pub fn zero_locals(module: &mut Module) {
    for function in module.functions() {
        let locals = unset_locals(module, function);
        let mut b = Builder::at_start(module, function);
        locals.into_iter().for_each(|local| store_zero(&mut b, local));
    }
    let mut entries: Vec<_> = module.entry_points.iter().map(|entry| entry.function).collect();
    entries.sort_unstable();
    entries.dedup();
    let is_used = mentioned_variables(module, module.functions());
    let unset = module.globals().filter(|global| global.initializer.is_none()).map(|global| global.value);
    let privates: Values = unset.filter(|&it| is_used[it] && module.space(it) == Some(Space::Private)).collect();
    for entry in entries {
        let mut b = Builder::at_start(module, entry);
        privates.iter().for_each(|&variable| store_zero(&mut b, variable));
    }
}

fn unset_locals(module: &Module, function: FunctionId) -> Values {
    #[derive(Clone, Copy, Default, PartialEq)]
    enum State {
        #[default]
        Unset,
        Stored,
        NeedsZero,
    }
    // A store covers what follows it in its own block, and nothing after that block.
    fn scan(module: &Module, block: Block, states: &mut rustc_hash::FxHashMap<Value, State>) {
        let mut stored = Values::new();
        for value in module.instructions(block) {
            for &local in module.operands(value).iter().filter(|&&operand| module[operand].op == Op::Local) {
                let state = states.entry(local).or_default();
                if *state == State::Unset && module[value].op == Op::Store {
                    *state = State::Stored;
                    stored.push(local);
                } else if *state == State::Unset {
                    *state = State::NeedsZero;
                }
            }
            module.children(value).for_each(|child| scan(module, child, states));
        }
        stored.into_iter().for_each(|local| _ = states.insert(local, State::Unset));
    }
    let mut states = Default::default();
    scan(module, module[function].body, &mut states);
    module.instructions(module[function].locals).filter(|local| states.get(local) == Some(&State::NeedsZero)).collect()
}

/// Zeroes the outputs of the first entry point but those in `kept`, and gives a vertex shader a position.
///
/// A built-in that no code mentions stays unwritten, since merely writing depth or a layer changes the pipeline.
pub fn zero_outputs(module: &mut Module, kept: &[Value]) {
    let Some(stage) = module.entry_points.first().map(|entry| entry.stage) else { return };
    let mut is_zeroed: Table<Value, bool> = mentioned_variables(module, module.functions());
    let has_built_in_block = module.entry_points[0].interface.iter().any(|&variable| {
        module.types.members(module.pointee(variable)).iter().any(|member| member.decorations.built_in.is_some())
    });
    if stage == Stage::Vertex && !has_built_in_block {
        let position = Type::vector(Scalar::F32, 4);
        is_zeroed[super::built_ins::built_in_variable(module, BuiltIn::Position, position, Space::Output)] = true;
    }
    for variable in module.entry_points[0].interface.clone() {
        let Some(global) = module.global(variable) else { continue };
        let is_built_in = global.decorations.built_in.is_some() || module.name_of(variable).starts_with("gl_");
        is_zeroed[variable] = (is_zeroed[variable] || !is_built_in)
            && module.space(variable) == Some(Space::Output)
            && global.initializer.is_none()
            && !kept.contains(&variable);
        if is_zeroed[variable] && stage == Stage::TessellationControl {
            let zero = module.zero(module.pointee(variable));
            module.global_mut(variable).into_iter().for_each(|global| global.initializer = Some(zero));
        }
    }
    if stage == Stage::TessellationControl {
        return move_initializers(module, |_, global| is_zeroed[global.value]);
    }
    let (function, interface) = (module.entry_points[0].function, module.entry_points[0].interface.clone());
    let mut b = Builder::at_start(module, function);
    interface.into_iter().filter(|&variable| is_zeroed[variable]).for_each(|variable| store_zero(&mut b, variable));
}
