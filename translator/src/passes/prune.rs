//! Removes what belongs to no entry point.
//!
//! Unused descriptors stay, because an application lays out its pipeline by them.

use crate::ir::{Flags, FunctionId, Global, Module, Op, Space, Stage, Table, Type, Value};

/// Empties the functions that no entry point reaches, and removes the unused variables that a stage cannot declare:
/// inputs and outputs of other entry points, workgroup memory outside compute shaders, and spare push constants.
pub fn prune(module: &mut Module) {
    prune_functions(module);
    let varyings = || module.globals().filter(|global| module.space(global.value).is_some_and(Space::is_varying));
    let lists_all = matches!(&module.entry_points[..], [entry] if varyings().map(|it| &it.value).eq(&entry.interface));
    let mut listed = Table::<Value, bool>::default();
    if !lists_all {
        module.entry_points.iter().flat_map(|entry| &entry.interface).for_each(|&variable| listed[variable] = true);
    }
    let computes = module.entry_points.iter().any(|entry| entry.stage == Stage::Compute);
    let push_constants = module.globals().filter(|global| module.space(global.value) == Some(Space::PushConstant));
    let has_spare_push_constants = push_constants.count() > 1;
    let is_suspect = |&variable: &Value| match module.space(variable) {
        Some(Space::Input | Space::Output) => !lists_all && !listed[variable],
        Some(Space::Workgroup) => !computes,
        Some(Space::PushConstant) => has_spare_push_constants,
        _ => false,
    };
    let suspects = module.globals_where(is_suspect);
    if suspects.is_empty() {
        return;
    }
    let used = mentioned_variables(module, module.functions());
    module.remove_globals(suspects.iter().copied().filter(|&variable| !used[variable]));
    for variable in suspects {
        if used[variable] && module.space(variable).is_some_and(Space::is_varying) {
            module.entry_points.iter_mut().for_each(|entry| entry.interface.push(variable));
        }
    }
}

/// Empties the functions that no entry point reaches.
pub fn prune_functions(module: &mut Module) {
    if module.functions().len() == 1 {
        return;
    }
    let mut is_reached = Table::<FunctionId, bool>::with_length(module.functions().len());
    module.reachable_functions().into_iter().for_each(|function| is_reached[function] = true);
    for function in module.functions().filter(|&function| !is_reached[function]) {
        let blocks = (module.add_block(), module.add_block(), module.add_block());
        let function = &mut module[function];
        (function.parameters, function.locals, function.body) = blocks;
        (function.result, function.flags) = (Type::VOID, Flags::empty());
    }
}

/// The module-scope variables that the code of `functions` names, and those whose initializers it can see.
pub fn mentioned_variables(module: &Module, functions: impl IntoIterator<Item = FunctionId>) -> Table<Value, bool> {
    let mut mentioned = Table::default();
    for function in functions {
        module.walk(module[function].body, &mut |value| {
            let variables = module.operands(value).iter().filter(|&&operand| module[operand].op == Op::Global);
            variables.for_each(|&variable| mentioned[variable] = true);
        });
    }
    // All blocks in workgroup memory alias, so one's initializer shows through the others.
    let is_shared_block =
        |variable| module.space(variable) == Some(Space::Workgroup) && module.types.is_block(module.pointee(variable));
    let shared_blocks = || module.globals().filter(|global| is_shared_block(global.value));
    if shared_blocks().any(|global| mentioned[global.value]) {
        shared_blocks().filter(|global| global.initializer.is_some()).for_each(|global| mentioned[global.value] = true);
    }
    mentioned
}

/// Removes the module-scope variables that no code names.
pub fn remove_unused_variables(module: &mut Module) {
    let mut used = mentioned_variables(module, module.functions());
    for global in module.globals() {
        let is_used = used[global.value];
        global.counter_buffer.into_iter().for_each(|counter| used[counter] |= is_used);
    }
    // An output that is captured or has an initializer is used by being declared.
    let is_unused = |global: &&Global| {
        let is_written = global.initializer.is_some() && module.space(global.value) == Some(Space::Output);
        !used[global.value] && global.decorations.xfb_buffer.is_none() && !is_written
    };
    let unused: Vec<_> = module.globals().filter(is_unused).map(|global| global.value).collect();
    module.remove_globals(unused);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::text;

    #[test]
    fn an_initialized_workgroup_block_counts_as_used_through_its_alias() {
        let module = text::parse(
            r#"struct $0 block {
                u32 offset(0)
            }
            global %0: workgroup $0 aliased
            global %1: workgroup $0 aliased initializer(null($0))
            global %2: workgroup $0 aliased
            entry Compute "main" @0 workgroup_size(1u, 1u, 1u)
            function @0() {
                %3: $0 = Load %0
            }"#,
        )
        .unwrap();
        let used = mentioned_variables(&module, module.functions());
        assert_eq!(module.globals().map(|global| used[global.value]).collect::<Vec<_>>(), [true, true, false]);
    }
}
