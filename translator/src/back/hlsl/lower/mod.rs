//! Leaves only what a Shader Model can say, and gathers what the printer must put beside it.
//!
//! An intrinsic whose name starts with a dot is a method of its first operand, and `[]` subscripts that.

mod atomics;
mod barriers;
mod buffers;
mod built_ins;
mod control;
mod doubles;
mod geometry;
mod halves;
mod images;
mod inputs;
mod interpolation;
mod legacy;
mod modes;
mod operations;
mod outputs;
mod packing;
mod phases;
mod registers;
mod signature;
mod subgroups;
mod tessellation;

use rustc_hash::FxHashMap;

pub use self::packing::legacy_registers;
pub use self::signature::{Parameter, Port};
pub use self::tessellation::Tessellator;
use super::{Interface, Options, Register, ShaderModel, Supplied};
use crate::ir::{
    Block, Contents, Functions, GlobalId, Immediate, Module, Op, OpSet, Scalar, ScalarSet, Space, Stage, Table, Type,
    Value,
};
use crate::passes::atomic_signedness::match_atomic_signedness;
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::clip_space::{Depth, adjust_clip_space};
use crate::passes::compute_derivatives::drop_derivatives;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::descriptor_arrays::{Element, split_descriptor_arrays};
use crate::passes::extract_samplers::extract_samplers;
use crate::passes::flatten_descriptors::flatten_descriptors;
use crate::passes::gather_uniforms::gather_uniforms;
use crate::passes::initializers::move_initializers;
use crate::passes::narrow_integers::{NARROW, widen_narrow_integers};
use crate::passes::polyfill::{UNUSUAL_COMPARISONS, polyfill, polyfill_where};
use crate::passes::prune::prune;
use crate::passes::rectangles::lower_rectangles;
use crate::passes::retype::follow_spaces;
use crate::passes::specialize::{fix_sizes, set_defaults};
use crate::passes::split_varyings::built_in_blocks;
use crate::passes::unsigned::signed_forms;
use crate::{Feature, Result};

/// The operations that no model has, or that HLSL leaves undefined or inexact where SPIR-V does not.
const MISSING: OpSet = UNUSUAL_COMPARISONS
    .union(OpSet::range(Op::AddCarry, Op::IntegerDot))
    .union(OpSet::range(Op::BitFieldInsert, Op::BitFieldUExtract))
    .union(OpSet::range(Op::PackSnorm4x8, Op::PackUnorm2x16))
    .union(OpSet::range(Op::UnpackSnorm4x8, Op::UnpackUnorm2x16))
    .union(OpSet::range(Op::Asinh, Op::Atanh))
    .union(OpSet::of(&[Op::SRem, Op::FRem, Op::FMod, Op::QuantizeToF16, Op::InsertDynamic, Op::Ldexp]))
    .union(OpSet::of(&[Op::MatrixInverse, Op::OuterProduct]));

/// The operations that HLSL has for vectors alone.
const OF_VECTORS: OpSet = OpSet::of(&[Op::Dot, Op::Normalize, Op::Reflect, Op::Refract, Op::Length, Op::Distance]);

/// The functions of bits that came with Shader Model 5.0, for 32 bits.
const BIT_FUNCTIONS: OpSet = OpSet::of(&[Op::BitReverse, Op::BitCount, Op::FindILsb, Op::FindSMsb, Op::FindUMsb]);

/// What lowering found out about a module-scope variable.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    /// Its register, unless the compiler chooses.
    pub register: Option<Register>,
    pub is_push_constants: bool,
    pub is_comparison: bool,
    /// Whether it is an unordered access view.
    pub is_writable: bool,
    pub is_coherent: bool,
    /// Whether it holds the uniforms that were outside blocks.
    is_default_block: bool,
    /// The block that it was, if it is now an array of vectors.
    raw_block: Option<Type>,
    supplied: Option<Supplied>,
    /// The earlier storage buffer on the same binding, which takes its place.
    alias: Option<Value>,
    /// The structured buffer that a storage buffer is measured through.
    words: Option<Value>,
    /// The variable that a sampler or such a buffer was made for.
    pub source: Option<Value>,
    /// The samplers that stand for it, without and with comparison.
    samplers: [Option<Value>; 2],
}

/// What the passes find out, for each other and for the printer.
pub struct Lowered<'o> {
    pub options: &'o Options,
    pub model: ShaderModel,
    pub stage: Stage,
    /// The functions to print, each after those that it calls.
    pub functions: Functions,
    /// The structs that meet the pipeline, each with a port for each member.
    pub signatures: Vec<(Type, Vec<Port>)>,
    /// The parameters that are more than a type and a name.
    pub parameters: Vec<(Value, Parameter)>,
    pub tessellator: Option<Tessellator>,
    /// The IDs of the specialization constants that a macro can no longer set.
    pub fixed_ids: Vec<u32>,
    /// Whether unordered access views are accessed in the order of rasterization.
    pub is_ordered: bool,
    pub interface: Interface,
    notes: Table<GlobalId, Notes>,
    /// The wave's number and the count of waves, once the entry point has them.
    waves: Option<[Value; 2]>,
    /// Where each variable that was split from an array of descriptors came from.
    elements: FxHashMap<Value, Element>,
}

/// Lowers a module that has exactly one entry point.
pub fn lower<'o>(module: &mut Module, options: &'o Options) -> Result<Lowered<'o>> {
    let mut lowered = Lowered {
        options,
        model: options.shader_model,
        stage: module.entry_points[0].stage,
        functions: Functions::new(),
        signatures: Vec::new(),
        parameters: Vec::new(),
        tessellator: None,
        fixed_ids: Vec::new(),
        is_ordered: false,
        interface: Interface::default(),
        notes: Table::default(),
        waves: None,
        elements: FxHashMap::default(),
    };
    lowered.check_modes(module)?;
    prune(module);
    drop_derivatives(module)?;
    let scalars = module.scalars();
    lowered.variables(module, scalars)?;
    lowered.arithmetic(module, scalars)?;
    lowered.control_flow(module)?;

    // Every type and every return is final by now.
    lowered.entry_point(module)?;
    follow_spaces(module);
    lowered.operations(module)?;
    if lowered.model.is_legacy() {
        signed_forms(module)?;
    }
    // HLSL 2021 has these for scalars alone, and its functions for vectors are in no earlier version.
    polyfill(module, &const { OpSet::of(&[Op::Select, Op::LogicalAnd, Op::LogicalOr]) })?;
    lowered.assign_registers(module)?;
    let roots =
        lowered.tessellator.and_then(|of| of.patch_function).into_iter().chain([module.entry_points[0].function]);
    lowered.functions = module.call_order(roots).unwrap_or_default();
    Ok(lowered)
}

impl Lowered<'_> {
    /// What is known about a module-scope variable.
    #[inline]
    pub fn notes(&self, module: &Module, variable: Value) -> &Notes {
        &self.notes[id_of(module, variable)]
    }

    fn notes_mut(&mut self, module: &Module, variable: Value) -> &mut Notes {
        &mut self.notes[id_of(module, variable)]
    }

    fn variables(&mut self, module: &mut Module, scalars: ScalarSet) -> Result<()> {
        let spaces = || module.globals().filter_map(|global| module.space(global.value));
        if let Some(space) = spaces().find(|space| matches!(space, Space::AtomicCounter | Space::TileImage)) {
            return Err(self.model.lacks(Feature::Space(space)));
        }
        extract_samplers(module)?;
        lower_rectangles(module)?;
        gather_uniforms(module)?;
        // A hull shader runs its body many times.
        let is_hull = self.stage == Stage::TessellationControl;
        move_initializers(module, |module, global| {
            let is_plain = |value: Value| matches!(module[value].op, Op::Constant | Op::ConstantComposite);
            is_hull || module.space(global.value) != Some(Space::Private) || !global.initializer.is_some_and(is_plain)
        });
        self.specialize(module, scalars)?;

        // From here on, every resource is named in place.
        bind_arguments(module, |module, argument| {
            module.space(argument) != Some(Space::Function) || module[argument].op == Op::Access
        })?;
        let is_nested = |variable: Value| {
            module.space(variable) >= Some(Space::Uniform) && module.types.array_levels(module.pointee(variable)) > 1
        };
        let nested = module.globals_where(|&it| is_nested(it));
        flatten_descriptors(module, |variable| nested.contains(&variable))?;
        // Vulkan has a whole array at one binding.
        if !self.model.has_spaces() && !self.options.for_vulkan() {
            self.elements = split_descriptor_arrays(module, u32::MAX)?;
        }
        built_in_blocks(module)?;
        let depth = self.options.fix_clip_space.then_some(Depth::FromOpenGl);
        adjust_clip_space(module, self.options.flip_y, depth)?;
        self.buffers(module)
    }

    /// A specialization constant is a macro. Expressions stay at module scope, unless they might need statements.
    fn specialize(&mut self, module: &mut Module, scalars: ScalarSet) -> Result<()> {
        if module.first(Block::MODULE).is_none() {
            return Ok(());
        }
        set_defaults(module, &self.options.specialization);
        const UNUSUAL: ScalarSet =
            ScalarSet::of(&[Scalar::I8, Scalar::U8, Scalar::I16, Scalar::U16, Scalar::F16, Scalar::F64]);
        let is_plain = |value: Value| {
            let mut types = module.operands(value).iter().copied().chain([value]).map(|part| module.type_of(part));
            let is_whole = |ty: Type| !ty.is_scalar_or_vector() && module[value].op == Op::Select;
            !types.any(|ty| is_whole(ty) || module.types.scalars(ty).intersects(UNUSUAL))
        };
        // A compiler folds what a macro gives, but not all of the module's ways to build a composite.
        let is_edit = |value: Value| module[value].op == Op::Insert && !module.type_of(value).is_numeric();
        let needs_statements = (scalars.intersects(UNUSUAL) || module.uses(Op::Select) || module.uses(Op::Insert))
            && !module.instructions(Block::MODULE).all(|value| is_plain(value) && !is_edit(value));
        if needs_statements || module.globals().any(|global| needs_fixed_size(module, global.value, self.options)) {
            self.fixed_ids = fix_sizes(module)?;
        }
        Ok(())
    }

    fn arithmetic(&mut self, module: &mut Module, scalars: ScalarSet) -> Result<()> {
        self.float_demands(module)?;
        self.subgroups(module)?;
        expand_copy_logical(module, |_, _| false)?;
        match_atomic_signedness(module)?;
        let has_doubles = scalars.contains(Scalar::F64);
        if has_doubles {
            doubles::classify(module)?;
        }

        let mut missing = MISSING;
        // `%` is defined only for operands of one sign. An OpenGL source has agreed to that.
        if !module.source.is_opengl {
            missing.insert(Op::SMod);
        }
        // Direct3D's `min` and `max` pass over a NaN, and Vulkan's need not.
        if self.options.for_vulkan() {
            missing = missing.union(OpSet::of(&[Op::NMin, Op::NMax, Op::NClamp]));
        }
        // FXC assumes that there is no NaN, and folds the functions that ask.
        if self.model.number() < 60 {
            missing = missing.union(OpSet::of(&[Op::IsNan, Op::IsInf]));
        }
        if self.model.number() < 50 {
            missing = missing.union(BIT_FUNCTIONS).union(OpSet::of(&[Op::Fma]));
        }
        if self.model.is_legacy() {
            missing.insert(Op::Bitcast);
        }
        // These expand to operations that may be missing in turn.
        for _ in 0..1 + usize::from(module.uses(Op::MatrixInverse) || module.uses(Op::IntegerDot)) {
            polyfill(module, &missing)?;
        }
        polyfill_where(module, &OF_VECTORS, |module, value| module.type_of(module.operands(value)[0]).is_scalar())?;
        if scalars.intersects(const { ScalarSet::of(&[Scalar::I64, Scalar::U64]) }) {
            let ops = const { BIT_FUNCTIONS.union(OpSet::of(&[Op::SSign])) };
            polyfill_where(module, &ops, |module, value| module.type_of(value).bits() == 64)?;
        }
        if has_doubles {
            doubles::expand(module, self.model)?;
        }
        if scalars.intersects(NARROW) {
            widen_narrow_integers(module)?;
        }
        if scalars.contains(Scalar::F16) {
            halves::widen_halves(module, self.options)?;
        }
        // Some expansions are only for 32 bits, and the first of these passes writes bit fields.
        if scalars.intersects(NARROW) || scalars.contains(Scalar::F16) {
            polyfill(module, &missing)?;
        }
        Ok(())
    }
}

#[inline]
fn id_of(module: &Module, variable: Value) -> GlobalId {
    match module[variable].immediate {
        Immediate::Global(id) => id,
        _ => unreachable!("only module-scope variables have notes"),
    }
}

/// Whether a macro would size something whose shape the translation settles: a signature, Vulkan's push constants, or
/// descriptors that become one flat array.
fn needs_fixed_size(module: &Module, variable: Value, options: &Options) -> bool {
    let ty = module.pointee(variable);
    module.types.holds(ty, Contents::SPECIALIZED_ARRAY)
        && module.space(variable).is_some_and(|space| {
            space.is_varying()
                || space == Space::PushConstant && options.for_vulkan()
                || space >= Space::Uniform && module.types.array_levels(ty) > 1
        })
}
