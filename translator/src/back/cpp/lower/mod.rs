//! Leaves only what C++ and the runtime header can say, and gathers what the shader's description holds.

mod control;
mod operations;
mod positions;
mod survey;
mod varyings;

pub use self::positions::Positions;
pub use self::survey::{Resource, Survey};
pub use self::varyings::{Port, Ports};
use super::{Features, Options};
use crate::back::{Binding, BindingMap, Part, Slot};
use crate::ir::{Block, FloatControl, Functions, Immediate, Mode, Module, Op, OpSet, Space, Stage, Value};
use crate::passes::atomic_signedness::match_atomic_signedness;
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::composite_edits::expand_composite_edits;
use crate::passes::compute_derivatives::drop_derivatives;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::flatten_descriptors::flatten_descriptors;
use crate::passes::initializers::move_initializers;
use crate::passes::polyfill::{UNUSUAL_COMPARISONS, polyfill};
use crate::passes::prune::prune;
use crate::passes::rectangles::lower_rectangles;
use crate::passes::specialize::{Specialization, is_specialized};
use crate::passes::split_accesses::split_accesses;
use crate::passes::split_varyings::built_in_blocks;
use crate::{Error, Feature, Language, Result};

/// The operations that the header leaves out, to stay small.
const MISSING: OpSet = UNUSUAL_COMPARISONS
    .union(OpSet::range(Op::AddCarry, Op::SMulHigh))
    .union(OpSet::range(Op::PackSnorm4x8, Op::PackUnorm2x16))
    .union(OpSet::range(Op::UnpackSnorm4x8, Op::UnpackUnorm2x16))
    .union(OpSet::of(&[
        Op::Fma,
        Op::QuantizeToF16,
        Op::IntegerDot,
        Op::InsertDynamic,
        Op::Determinant,
        Op::MatrixInverse,
        Op::OuterProduct,
    ]));

/// What the passes find out for the printer.
pub struct Lowering {
    pub stage: Stage,
    /// The functions to print, each after those that it calls. The last is the entry point.
    pub functions: Functions,
    pub survey: Survey,
    pub ports: Ports,
    pub positions: Positions,
    /// The specialization constants that a macro can no longer set.
    pub fixed_constants: Vec<u32>,
}

/// Lowers a module that has exactly one entry point.
pub fn lower(module: &mut Module, options: &Options) -> Result<Lowering> {
    let (stage, entry) = (module.entry_points[0].stage, module.entry_points[0].function);
    let modes = modes(module)?;
    module[entry].name = Some(module.entry_points[0].name);
    prune(module);
    drop_derivatives(module)?;
    // A member's initializer does for the rest.
    move_initializers(module, |module, global| {
        module.space(global.value) != Some(Space::Private)
            || global.initializer.is_some_and(|value| is_specialized(module, value))
    });
    let fixed_constants = specialize(module, options)?;

    // From here on, every module-scope variable but an image is named where it is used.
    bind_arguments(module, |module, argument| {
        !matches!(module.space(argument), None | Some(Space::Function | Space::UniformConstant))
    })?;
    let is_grid = |&variable: &Value| {
        module.space(variable).is_some_and(|space| space.is_buffer() || space == Space::UniformConstant)
            && module.types.array_levels(module.pointee(variable)) > 1
    };
    let grids = module.globals_where(is_grid);
    flatten_descriptors(module, |variable| grids.contains(&variable))?;
    lower_rectangles(module)?;
    built_in_blocks(module)?;
    split_accesses(module, |module, pointer| !module.pointee(pointer).is_numeric() && is_in_bytes(module, pointer))?;

    match_atomic_signedness(module)?;
    expand_copy_logical(module, |_, _| false)?;
    polyfill(module, &MISSING)?;
    operations::adapt_operations(module)?;
    expand_composite_edits(module)?;
    lower_exits(module, Reach::Innermost)?;
    control::complete_control_flow(module, entry)?;

    let functions = module.reachable_functions();
    let mut survey = Survey::of(module, &functions)?;
    let ports = Ports::of(module, &mut survey)?;
    ports.lower_interpolation(module)?;
    survey.features |= modes;
    let positions = Positions::assign(module, &functions, survey.features);
    Ok(Lowering { stage, functions, survey, ports, positions, fixed_constants })
}

/// Whether a pointer leads into memory with an explicit layout, which is reached by byte offsets.
pub fn is_in_bytes(module: &Module, pointer: Value) -> bool {
    match module.space(pointer) {
        Some(Space::Workgroup) => module.types.is_block(module.pointee(module.path(pointer).0)),
        space => space.is_some_and(Space::is_buffer),
    }
}

/// What the entry point's modes ask of the host.
fn modes(module: &Module) -> Result<Features> {
    let entry = &module.entry_points[0];
    if !matches!(entry.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        return Err(inexpressible(Feature::Stage(entry.stage)));
    }
    for (control, _) in &entry.float_controls {
        match control {
            FloatControl::DenormFlushToZero => return other("arithmetic that flushes denormals to zero"),
            FloatControl::RoundTowardZero => return other("arithmetic that rounds toward zero"),
            _ => {}
        }
    }
    let feature = |&mode: &Mode| match mode {
        Mode::EarlyFragmentTests => Ok(Features::EARLY_TESTS),
        Mode::PostDepthCoverage => Ok(Features::POST_DEPTH_COVERAGE),
        Mode::DerivativeGroupQuads => Ok(Features::DERIVATIVE_QUADS),
        Mode::PixelInterlockOrdered
        | Mode::PixelInterlockUnordered
        | Mode::SampleInterlockOrdered
        | Mode::SampleInterlockUnordered => Ok(Features::INTERLOCK),
        // These permit an optimization, or ask for what every host gives.
        Mode::OriginUpperLeft
        | Mode::DepthReplacing
        | Mode::DepthGreater
        | Mode::DepthLess
        | Mode::DepthUnchanged
        | Mode::StencilRefReplacing
        | Mode::SubgroupUniformControlFlow
        | Mode::MaximallyReconverges
        | Mode::QuadDerivatives
        | Mode::RequireFullQuads
        | Mode::DerivativeGroupLinear => Ok(Features::empty()),
        _ => Err(inexpressible(Feature::Mode(mode))),
    };
    entry.modes.iter().map(feature).collect()
}

/// Fixes the constants that are given or that a type depends on, and returns their IDs.
fn specialize(module: &mut Module, options: &Options) -> Result<Vec<u32>> {
    let id = |module: &Module, value: Value| match module[value].immediate {
        Immediate::SpecializationId(id) => Some(id),
        _ => None,
    };
    if module.first(Block::MODULE).is_none() {
        return Ok(Vec::new());
    }
    let mut specialization = Specialization::evaluate(module, &options.specialization);
    let is_given = |&value: &Value| options.specialization.iter().any(|given| Some(given.0) == id(module, value));
    let given = module.instructions(Block::MODULE).filter(is_given);
    let axes = module.entry_points[0].workgroup_size.into_iter().flatten();
    let computed_axes = axes.filter(|&axis| module[axis].op != Op::SpecializationConstant);
    given.chain(computed_axes).for_each(|value| specialization.fix(module, value));
    specialization.apply(module)
}

impl Lowering {
    pub fn binding_map(&self, module: &Module) -> BindingMap {
        let bind = |(resource, index): (&Resource, u32)| {
            Some(Binding {
                name: module.resource_name(resource.variable).to_owned(),
                source: resource.slot?,
                element: None,
                class: None,
                part: Part::Whole,
                target: Slot { set: 0, binding: index },
            })
        };
        BindingMap { resources: self.survey.resources.iter().zip(0..).filter_map(bind).collect() }
    }
}

fn inexpressible(feature: Feature) -> Error {
    Error::inexpressible(Language::Cpp, feature)
}

/// Refuses a feature that only a phrase names.
fn other<T>(feature: &'static str) -> Result<T> {
    Err(inexpressible(Feature::Other(feature)))
}
