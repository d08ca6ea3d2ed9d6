//! Leaves only what GLSL can say.

mod bitcasts;
mod buffers;
mod fast_math;
mod images;
mod operations;
mod samplers;
mod varyings;

use rustc_hash::FxHashMap;

pub(super) use self::buffers::is_row_major;
pub(super) use self::samplers::is_shadow;

use super::extensions::Extensions;
use super::{built_ins, inexpressible};
use crate::ir::layout::Packing;
use crate::ir::{Block, Contents, MemoryAccess, Module, Op, OpSet, Space, Stage, Table, Type, Value};
use crate::passes::atomic_signedness::match_atomic_signedness;
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::built_ins::built_in_types;
use crate::passes::composite_edits::expand_composite_edit;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::initializers::move_initializers;
use crate::passes::polyfill::{UNUSUAL_COMPARISONS, polyfill, polyfill_where};
use crate::passes::prune::prune;
use crate::passes::split_accesses::split_accesses;
use crate::passes::split_varyings::split_varyings;
use crate::{Feature, Result};

/// What lowering found out, and the IR has no place for.
pub(super) struct Lowered {
    pub stage: Stage,
    pub extensions: Extensions,
    /// The rule that gives each block its layout.
    pub packings: Table<Value, Option<Packing>>,
    /// The memory model's operands of all accesses to a variable, joined. GLSL says them once, as qualifiers.
    pub accesses: Table<Value, MemoryAccess>,
    /// The variables that alias another as a different type.
    twins: FxHashMap<(Value, Type), Value>,
    /// Whether something is loaded or stored whole that GLSL reaches only by its parts.
    has_whole_accesses: bool,
}

const MISSING: OpSet = UNUSUAL_COMPARISONS.union(OpSet::of(&[
    Op::SRem,
    Op::FRem,
    Op::NMin,
    Op::NMax,
    Op::NClamp,
    Op::QuantizeToF16,
    Op::IntegerDot,
    Op::InsertDynamic,
    Op::AddCarry,
    Op::SubBorrow,
]));

pub(super) fn lower(module: &mut Module) -> Result<Lowered> {
    let stage = module.entry_points[0].stage;
    let mut lowered = Lowered {
        stage,
        extensions: Extensions::default(),
        packings: Table::default(),
        accesses: Table::default(),
        twins: FxHashMap::default(),
        has_whole_accesses: false,
    };
    prune(module);
    check_variables(module)?;
    fast_math::approximate(module);
    // The passes after this one need to see which variable each pointer and image is.
    let binds_all_images = samplers::needs_twins_of_parameters(module);
    bind_arguments(module, |module, argument| match module.space(argument) {
        Some(Space::Function) => false,
        Some(Space::UniformConstant) | None => binds_all_images || !samplers::can_pass(module, argument),
        Some(_) => true,
    })?;
    move_initializers(module, |module, global| match module.space(global.value) {
        Some(Space::Workgroup) => module.types.is_block(module.types.innermost(module.pointee(global.value))),
        space => space == Some(Space::Output),
    });
    split_varyings(module, |module, global, ty| varyings::must_split(module, global, ty, stage))?;
    built_in_types(module, built_ins::integer_type)?;
    buffers::choose_layouts(module, &mut lowered)?;
    // Arrays that differ only in stride are one type in GLSL.
    expand_copy_logical(module, |module, ty| !module.types.holds(ty, Contents::STRUCT))?;
    match_atomic_signedness(module)?;
    polyfill(module, &MISSING)?;
    polyfill_where(module, &const { OpSet::of(&[Op::UMulHigh, Op::SMulHigh]) }, |module, value| {
        module.type_of(value).bits() != 32
    })?;
    lower_exits(module, Reach::Innermost)?;
    if module.first(Block::MODULE).is_some() {
        module.rewrite_module_scope(|b, value| Ok(expand_composite_edit(b, value)))?;
    }
    module.rewrite(|b, value| lowered.operation(b, value))?;
    if lowered.has_whole_accesses {
        split_accesses(module, |module, pointer| varyings::is_only_parts(module, pointer, stage))?;
    }
    if stage == Stage::TessellationControl {
        varyings::index_by_invocation(module)?;
    }
    Ok(lowered)
}

/// Vulkan has neither OpenGL's atomic counters nor its loose uniforms.
fn check_variables(module: &Module) -> Result<()> {
    for global in module.globals() {
        let ty = module.types.innermost(module.pointee(global.value));
        match module.space(global.value) {
            Some(space @ Space::AtomicCounter) => return Err(inexpressible(Feature::Space(space))),
            Some(Space::UniformConstant) if ty.is_numeric() || module.types.as_struct(ty).is_some() => {
                return Err(inexpressible(Feature::Other("a uniform outside a block")));
            }
            _ => {}
        }
    }
    Ok(())
}
