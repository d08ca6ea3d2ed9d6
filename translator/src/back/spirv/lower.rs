//! Leaves only what a version of SPIR-V can say.

use crate::Result;
use crate::ir::{FunctionId, Immediate, Module, Op, Space, SpirvVersion, Table, Value};
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::compute_derivatives::drop_derivatives;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::epilog::wrap;
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::plain_locals::plain_locals;
use crate::passes::prune::prune;
use crate::passes::select::select_by_component;

pub(super) fn lower(module: &mut Module, version: SpirvVersion) -> Result<()> {
    prune(module);
    separate_entry_points(module);
    drop_derivatives(module)?;
    bind_arguments(module, needs_variable_pointers)?;
    lower_exits(module, Reach::InnermostLoop)?;
    if version < SpirvVersion::V1_4 {
        expand_copy_logical(module, |_, _| false)?;
        select_by_component(module)?;
    }
    if version >= SpirvVersion::V1_5 {
        plain_locals(module)?;
    }
    Ok(())
}

/// Execution modes belong to a function, and no entry point's function may be called.
fn separate_entry_points(module: &mut Module) {
    if module.entry_points.len() < 2 {
        return;
    }
    let mut uses = Table::<FunctionId, u32>::default();
    module.entry_points.iter().for_each(|entry| uses[entry.function] += 1);
    for function in module.functions() {
        module.walk(module[function].body, &mut |value| {
            if let Immediate::Function(callee) = module[value].immediate {
                uses[callee] += 1;
            }
        });
    }
    for entry in 0..module.entry_points.len() {
        if uses[module.entry_points[entry].function] > 1 {
            wrap(module, entry);
        }
    }
}

/// Section 2.16.1 lets a function take whole variables of a few storage classes, and elements of arrays of images.
fn needs_variable_pointers(module: &Module, argument: Value) -> bool {
    match module.space(argument) {
        None | Some(Space::UniformConstant) => false,
        Some(Space::Function | Space::Private | Space::Workgroup | Space::AtomicCounter) => {
            module[argument].op == Op::Access
        }
        Some(_) => true,
    }
}
