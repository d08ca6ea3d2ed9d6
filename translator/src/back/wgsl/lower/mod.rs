//! Leaves only what WGSL can say, and gathers what the printer must put beside it.

mod atomics;
mod barriers;
mod bindings;
mod constants;
mod control;
mod guarantees;
mod images;
mod inputs;
mod lockstep;
mod memory;
mod operations;
mod outputs;
mod overrides;
mod stored_types;
mod subgroups;
mod survey;
mod textures;
mod uniformity;
mod volatile;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::bindings::Declaration;
use self::stored_types::StoredTypes;
use super::{Interface, Options, Varying};
use crate::back::BindingMap;
use crate::ir::{FunctionId, Functions, Module, Op, OpSet, Space, Stage, Table, Value};
use crate::passes::barriers::has_coherent_memory;
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::composite_edits::expand_composite_edits;
use crate::passes::compute_derivatives::drop_derivatives;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::descriptor_arrays::{Element, split_descriptor_arrays};
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::fallthrough::remove_fallthrough;
use crate::passes::initializers::move_initializers;
use crate::passes::name_structs::name_blocks;
use crate::passes::narrow_integers::{NARROW, widen_narrow_integers};
use crate::passes::polyfill::{UNUSUAL_COMPARISONS, polyfill_where};
use crate::passes::prune::prune;
use crate::passes::retype::follow_spaces;
use crate::passes::select::select_by_component;
use crate::passes::split_varyings::built_in_blocks;
use crate::passes::usage::{Usage, make_ordinary, usage};
use crate::{Error, Feature, Language, Result};

/// The operations that WGSL lacks, or gives another meaning at the edges. naga compiles `!=` as an ordered comparison.
const MISSING: OpSet = UNUSUAL_COMPARISONS.union(OpSet::range(Op::AddCarry, Op::SMulHigh)).union(OpSet::of(&[
    Op::SMod,
    Op::FMod,
    Op::FUnordNotEqual,
    Op::IsNan,
    Op::IsInf,
    Op::NMin,
    Op::NMax,
    Op::NClamp,
    Op::QuantizeToF16,
    Op::IntegerDot,
    Op::InsertDynamic,
    Op::MatrixInverse,
    Op::OuterProduct,
]));

/// The operations that WGSL has for vectors alone.
const MISSING_FOR_SCALARS: OpSet = OpSet::of(&[Op::Dot, Op::Normalize, Op::FaceForward, Op::Reflect, Op::Refract]);

/// How a parameter or a result of the entry point meets the pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    BuiltIn { name: &'static str, is_invariant: bool },
    Location(Varying),
}

/// What the passes find out, for each other and for the printer.
pub struct Lowering<'o> {
    pub options: &'o Options,
    pub stage: Stage,
    pub entry: FunctionId,
    /// The attribute of each of the entry point's parameters.
    pub parameters: Vec<Attribute>,
    /// The attribute of its result, or of each member if there are several.
    pub results: Vec<Attribute>,
    /// The variables in bind groups, in the order of `bindings`.
    pub declarations: Vec<Declaration>,
    pub stored_types: StoredTypes,
    /// The functions to print, each after those that it calls.
    pub functions: Functions,
    pub has_derivatives: bool,
    pub interface: Interface,
    pub bindings: BindingMap,
    has_workgroup_barriers: bool,
    /// The place in `declarations` for each image or sampler and the number of its role, in the order of those.
    handles: SmallVec<[((Value, u8), usize); 4]>,
    usage: Table<Value, Usage>,
    /// Where each variable that was split from an array of descriptors came from.
    elements: FxHashMap<Value, Element>,
    /// The source's workgroup size, if the translation's is one row of as many invocations.
    flattened_workgroup: Option<[u32; 3]>,
}

/// Lowers a module that has exactly one entry point. That function gains parameters and a result.
pub fn lower<'o>(module: &mut Module, options: &'o Options) -> Result<Lowering<'o>> {
    let mut lowering = Lowering::new(module, options);
    lowering.check_modes(module)?;
    prune(module);
    drop_derivatives(module)?;
    // WGSL zeroes workgroup memory by itself.
    move_initializers(module, |module, global| module.space(global.value) != Some(Space::Workgroup));
    lowering.overrides(module)?;
    lowering.float_guarantees(module)?;

    // Core WGSL passes a pointer only to a whole variable of a function. From here on, every resource is named in place.
    bind_arguments(module, |module, argument| {
        module.space(argument) != Some(Space::Function) || module[argument].op == Op::Access
    })?;
    if module.uses(Op::Loop) && has_coherent_memory(module) {
        volatile::poll_atomically(module)?;
    }
    lowering.barriers(module)?;
    lowering.elements = split_descriptor_arrays(module, bindings::LONGEST_SPLIT_ARRAY)?;
    built_in_blocks(module)?;
    lowering.images(module)?;
    lowering.subgroups(module)?;

    // The last two may have added built-in inputs.
    lowering.usage = usage(module, lowering.entry);
    lowering.memory(module)?;
    lowering.bindings = lowering.assign_bindings(module)?;

    expand_copy_logical(module, |_, _| false)?;
    polyfill_where(module, &const { MISSING.union(MISSING_FOR_SCALARS) }, |module, value| {
        module[value].op != Op::Reflect || module.type_of(value).is_scalar()
    })?;
    select_by_component(module)?;
    expand_composite_edits(module)?;
    // Buffers must have given up their narrow integers, and inputs and outputs must not have taken their types yet.
    let scalars = module.scalars();
    if scalars.intersects(NARROW) {
        widen_narrow_integers(module)?;
    }
    lower_exits(module, Reach::Innermost)?;
    remove_fallthrough(module)?;
    control::complete_control_flow(module, lowering.entry)?;

    // Every return of the entry point exists by now.
    module.entry_points[0].interface.clear();
    lowering.inputs(module)?;
    lowering.outputs(module)?;
    follow_spaces(module);
    // This must see every variable and jump as WGSL will.
    lowering.keep_lockstep(module)?;

    operations::adapt_operations(module, scalars)?;
    constants::defer_constants(module)?;
    lowering.survey(module)?;
    name_blocks(module);
    Ok(lowering)
}

impl<'o> Lowering<'o> {
    fn new(module: &Module, options: &'o Options) -> Self {
        Self {
            options,
            stage: module.entry_points[0].stage,
            entry: module.entry_points[0].function,
            parameters: Vec::new(),
            results: Vec::new(),
            declarations: Vec::new(),
            stored_types: StoredTypes::default(),
            functions: Functions::new(),
            has_derivatives: false,
            interface: Interface::default(),
            bindings: BindingMap::default(),
            has_workgroup_barriers: false,
            handles: SmallVec::new(),
            usage: Table::default(),
            elements: FxHashMap::default(),
            flattened_workgroup: None,
        }
    }

    /// Makes an input or an output a variable of the entry point, or a private one if other functions use it.
    fn make_ordinary(&self, module: &mut Module, variable: Value) {
        make_ordinary(module, variable, self.usage[variable], self.entry);
    }
}

fn inexpressible(feature: Feature) -> Error {
    Error::inexpressible(Language::Wgsl, feature)
}

/// Refuses a feature that only a phrase names.
fn other<T>(feature: &'static str) -> Result<T> {
    Err(inexpressible(Feature::Other(feature)))
}
