//! Leaves only what a dialect of GLSL can say.

mod atomics;
mod bitcasts;
mod buffers;
mod fast_math;
mod fragment;
mod images;
mod legacy;
mod locations;
mod opengl;
mod operations;
mod precision;
mod remaps;
mod rows;
mod samplers;
mod specialized_arrays;
mod units;
mod varyings;

use rustc_hash::FxHashMap;

pub(super) use self::atomics::function as atomic_function;
pub(super) use self::buffers::is_row_major;
pub(super) use self::locations::{loses_locations, states_locations};
pub(super) use self::remaps::is_identifier;
pub(super) use self::samplers::is_shadow;
use super::dialect::{Dialect, Needs};
use super::{Options, PixelLocalFormat, Resource, built_ins, gates, inexpressible};
use crate::back::Slot;
use crate::ir::layout::Packing;
use crate::ir::{Block, Contents, Global, MemoryAccess, Module, Name, Op, OpSet, Space, SparseTable, Stage, Value};
use crate::passes::array_values::{expand_array_values, holds_array};
use crate::passes::atomic_signedness::match_atomic_signedness;
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::built_ins::built_in_types;
use crate::passes::clip_space::{Depth, adjust_clip_space};
use crate::passes::composite_edits::{expand_composite_edit, expand_composite_edits};
use crate::passes::compute_derivatives::drop_derivatives;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::initializers::move_initializers;
use crate::passes::polyfill::{UNUSUAL_COMPARISONS, polyfill, polyfill_where};
use crate::passes::prune::{prune, remove_unused_variables};
use crate::passes::specialize::has_specialized_arrays;
use crate::passes::split_accesses::split_accesses;
use crate::passes::split_varyings::split_varyings;
use crate::passes::switches::switches_to_branches;
use crate::passes::unsigned::signed_forms;
use crate::{Feature, Result};

/// What lowering found out about a module-scope variable.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes {
    /// The rule that gives a block its layout.
    pub packing: Option<Packing>,
    /// The memory model's operands of all accesses to it, joined. GLSL says them once, as qualifiers.
    pub access: MemoryAccess,
    /// Whether it is a storage image or buffer that is read.
    pub is_read: bool,
    /// Whether it is a storage image that is written.
    pub is_written: bool,
    /// Whether the compiler declares it. Its name is then written as it is.
    pub is_predeclared: bool,
    /// Whether it is an output that starts with the framebuffer's value.
    pub is_fetched: bool,
    /// Whether it stands for the push constants.
    pub is_push_constants: bool,
    /// The format, if it is a member of pixel local storage.
    pub pixel_local: Option<PixelLocalFormat>,
    /// The separate sampler that is combined into it, and which element.
    pub sampler: Option<(Slot, Option<u32>)>,
    /// The author's name, if it is a varying that is named by its location.
    pub source_name: Option<Name>,
    /// Where in [`Lowered::resources`] it is.
    pub resource: Option<u32>,
}

/// What lowering found out, and the IR has no place for.
pub(super) struct Lowered<'o> {
    pub options: &'o Options,
    pub stage: Stage,
    pub needs: Needs,
    pub notes: SparseTable<Value, Notes>,
    /// OpenGL's resources, which still lack their names in the text.
    pub resources: Vec<Resource>,
    /// The output that stands for `gl_FragColor`, if it must reach every draw buffer.
    pub broadcast: Option<Value>,
    /// Whether GLSL ES 1.00's `gl_FragColor` must reach every draw buffer, on a device that has several.
    pub enables_draw_buffers: bool,
    /// The specialization constants whose macros can no longer be set.
    pub fixed_ids: Vec<u32>,
    /// The variables that stand for an image as another type, or with a sampler and its element.
    twins: FxHashMap<samplers::Twin, Value>,
    /// Whether something is loaded or stored whole that GLSL reaches only by its parts.
    has_whole_accesses: bool,
}

/// What no version has.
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

pub(super) fn lower<'o>(module: &mut Module, options: &'o Options, dialect: Dialect) -> Result<Lowered<'o>> {
    let mut lowered = Lowered {
        options,
        stage: module.entry_points[0].stage,
        needs: Needs::new(dialect, options.compatibility && !dialect.is_es),
        notes: SparseTable::default(),
        resources: Vec::new(),
        broadcast: None,
        enables_draw_buffers: false,
        fixed_ids: Vec::new(),
        twins: FxHashMap::default(),
        has_whole_accesses: false,
    };
    prune(module);
    drop_derivatives(module)?;
    if dialect.is_vulkan {
        check_variables(module)?;
    }
    fast_math::approximate(module);
    lowered.variables(module)?;
    lowered.code(module)?;
    if !dialect.is_vulkan {
        lowered.resources(module);
        lowered.name_by_location(module)?;
    }
    Ok(lowered)
}

impl Lowered<'_> {
    fn variables(&mut self, module: &mut Module) -> Result<()> {
        let (dialect, options, stage) = (self.needs.dialect, self.options, self.stage);
        // The passes after this one need to see which variable each pointer and image is.
        let binds_all_images = !options.remaps.is_empty()
            || !options.fetched_attachments.is_empty()
            || !options.variable_types.is_empty()
            || samplers::needs_twins_of_parameters(module);
        bind_arguments(module, |module, argument| match module.space(argument) {
            Some(Space::Function) => false,
            Some(Space::UniformConstant) | None => binds_all_images || !samplers::can_pass(module, argument, dialect),
            Some(_) => true,
        })?;
        move_initializers(module, |module, global| self.must_initialize_in_main(module, global));
        self.specialize(module)?;
        if options.remove_unused_variables {
            remove_unused_variables(module);
        }
        split_varyings(module, |module, global, ty| self.must_split(module, global, ty))?;
        built_in_types(module, built_ins::integer_type)?;
        adjust_clip_space(module, options.flip_y, options.fix_clip_space.then_some(Depth::ToOpenGl))?;
        self.remap(module)?;
        if dialect.is_es {
            rows::as_rows(module)?;
        }
        match (dialect.is_es && stage == Stage::Fragment, dialect.is_legacy()) {
            (true, true) => fragment::keep_outputs_precise(module),
            (true, false) => fragment::restrict_outputs(module),
            (false, _) => {}
        }
        if !dialect.is_vulkan {
            self.opengl_variables(module)?;
        }
        if dialect.is_legacy() {
            self.legacy_interface(module, stage)?;
        }
        self.choose_layouts(module)
    }

    fn must_initialize_in_main(&self, module: &Module, global: &Global) -> bool {
        let (dialect, ty) = (self.needs.dialect, module.pointee(global.value));
        let is_plain =
            global.initializer.is_none_or(|value| module[value].op.is_constant() && module[value].op != Op::Null);
        match module.space(global.value) {
            Some(Space::Output) => true,
            Some(Space::Workgroup) => !dialect.is_vulkan || module.types.is_block(module.types.innermost(ty)),
            _ if specialized_arrays::is_specialized(module, ty) => true,
            // Only Vulkan's desktop dialects start a variable with anything but a literal.
            _ if !is_plain => !dialect.is_vulkan || dialect.is_es || self.options.specialization.is_some(),
            _ => !dialect.has(&gates::ARRAY_VALUES) && holds_array(module, ty),
        }
    }

    fn code(&mut self, module: &mut Module) -> Result<()> {
        let (dialect, stage) = (self.needs.dialect, self.stage);
        // Arrays that differ only in stride are one type in GLSL.
        expand_copy_logical(module, |module, ty| !module.types.holds(ty, Contents::STRUCT))?;
        match_atomic_signedness(module)?;
        polyfills(module, dialect)?;
        if dialect.is_legacy() {
            switches_to_branches(module)?;
        }
        // Mesa's GLSL compiler continues the outer switch, and not the loop, from a switch inside a switch.
        lower_exits(module, if dialect.is_vulkan { Reach::Innermost } else { Reach::OneSwitch })?;
        if module.first(Block::MODULE).is_some() {
            module.rewrite_module_scope(|b, value| Ok(expand_composite_edit(b, value)))?;
        }
        if !dialect.has(&gates::ARRAY_VALUES) {
            expand_composite_edits(module)?;
        }
        module
            .rewrite_ops(&const { OpSet::all_but(&[Op::Access, Op::Extract]) }, |b, value| self.operation(b, value))?;
        if self.has_whole_accesses {
            split_accesses(module, |module, pointer| self.is_only_parts(module, pointer))?;
        }
        if dialect.is_vulkan && has_specialized_arrays(module) {
            specialized_arrays::copy_by_parts(module)?;
            specialized_arrays::hide_literal_indices(module)?;
        }
        if !dialect.has(&gates::ARRAY_VALUES) {
            legacy::branch_for_arrays(module)?;
            expand_array_values(module)?;
        }
        // These come last, because the passes before them write unsigned counters and selections.
        if dialect.is_legacy() {
            signed_forms(module)?;
        }
        if !dialect.since(310, 450) {
            let ops = const { OpSet::of(&[Op::Select, Op::LogicalAnd, Op::LogicalOr]) };
            let is_missing: fn(&Module, Value) -> bool = match dialect.is_legacy() {
                true => |_, _| true,
                false => |module, value| module[value].op == Op::Select && !module.type_of(value).is_float(),
            };
            polyfill_where(module, &ops, is_missing)?;
        }
        if dialect.is_es {
            precision::keep_high_precision(module, dialect.is_legacy())?;
        }
        if stage == Stage::TessellationControl {
            varyings::index_by_invocation(module)?;
        }
        Ok(())
    }
}

fn polyfills(module: &mut Module, dialect: Dialect) -> Result<()> {
    let absent = gates::FUNCTIONS.iter().filter(|&&(es, desktop, _)| !dialect.since(es, desktop));
    let mut missing = absent.fold(MISSING, |missing, row| missing.union(row.2));
    // OpenGL leaves `%` of a negative number undefined. Only a GLSL source has agreed to that.
    if !dialect.is_vulkan && module.source.spirv.is_some() {
        missing.insert(Op::SMod);
    }
    if dialect.is_legacy() {
        missing.insert(Op::Bitcast);
    }
    // These expand to operations that may be missing in turn, and are left to a second round.
    let is_nested = [Op::MatrixInverse, Op::IntegerDot].into_iter().any(|op| module.uses(op) && missing.contains(op));
    for _ in 0..1 + usize::from(is_nested) {
        polyfill(module, &missing)?;
    }
    polyfill_where(module, &gates::BIT_FUNCTIONS, |module, value| module.type_of(value).bits() != 32)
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
