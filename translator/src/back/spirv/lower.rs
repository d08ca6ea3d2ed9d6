//! Leaves only what a version of SPIR-V can say.

use crate::Result;
use crate::ir::{Module, Op, Space, SpirvVersion, Value};
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::compute_derivatives::drop_derivatives;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::plain_locals::plain_locals;
use crate::passes::prune::prune;
use crate::passes::select::select_by_component;

pub(super) fn lower(module: &mut Module, version: SpirvVersion) -> Result<()> {
    prune(module);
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
