//! Leaves only what MSL can say, and gathers what the printer must put beside it.

mod arithmetic;
mod atomics;
mod barriers;
mod bindings;
mod guarantees;
mod images;
mod inputs;
mod library;
mod linear_textures;
mod memory;
mod operations;
mod outputs;
mod stored_types;
mod subgroups;
mod survey;
mod textures;

use rustc_hash::FxHashMap;

pub use self::bindings::Declaration;
pub use self::library::{ATOMIC_POINTER, takes_addresses};
pub use self::stored_types::packed_vector;
use super::{Interface, Options, Platform, Version};
use crate::back::BindingMap;
use crate::ir::{
    Block, Builder, CompositeTable, FunctionId, Functions, Immediate, Member, Module, Op, Space, Stage, Table, Type,
    Value, Values,
};
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::clip_space::{Depth, adjust_clip_space};
use crate::passes::compute_derivatives::drop_derivatives;
use crate::passes::copy_logical::expand_copy_logical;
use crate::passes::descriptor_arrays::{Element, split_descriptor_arrays};
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::initializers::move_initializers;
use crate::passes::locations::Varying;
use crate::passes::name_structs::{add_struct, name_blocks};
use crate::passes::prune::prune;
use crate::passes::rectangles::lower_rectangles;
use crate::passes::retype::follow_spaces;
use crate::passes::specialize::Specialization;
use crate::passes::split_varyings::built_in_blocks;
use crate::passes::usage::{Usage, make_ordinary, usage};
use crate::{Error, Feature, Language, Result};

/// What stands in double brackets after a member of the entry point's input or result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    BuiltIn(&'static str),
    /// One that takes a number, given up to that.
    Numbered(&'static str, u32),
    /// A fragment shader's input.
    Interpolated(Varying),
    /// A fragment shader's input that it interpolates by itself.
    Interpolant(Varying),
    Color(Varying),
}

/// The struct that the entry point takes as `stage_in`, or returns.
pub struct StageStruct {
    pub ty: Type,
    /// One for each member.
    pub attributes: Vec<Attribute>,
}

/// The version from which macOS has something, and the version from which iOS has it.
type Since = [Version; 2];

/// What the passes find out, for each other and for the printer.
pub struct Lowering<'o> {
    pub options: &'o Options,
    pub stage: Stage,
    pub entry: FunctionId,
    /// The input variables that are the entry point's parameters, each with its attribute.
    pub parameters: Vec<(Value, &'static str)>,
    pub stage_in: Option<StageStruct>,
    pub stage_out: Option<StageStruct>,
    /// For an input or an output that is a member of one of those, the struct's variable and the member's index.
    pub homes: Table<Value, Option<(Value, u32)>>,
    /// The buffers, textures and samplers.
    pub declarations: Vec<Declaration>,
    /// Whether its resources are in a raster order group.
    pub is_interlocked: bool,
    /// The functions to print, each after those that it calls.
    pub functions: Functions,
    /// The module-scope variables that each function needs, for itself or for those that it calls.
    pub captures: Table<FunctionId, Vec<Value>>,
    /// The array types that some value has. They are wrapped in a struct, which can be copied.
    pub is_value: CompositeTable<bool>,
    pub interface: Interface,
    pub bindings: BindingMap,
    usage: Table<Value, Usage>,
    /// Where each variable that was split from an array of descriptors came from.
    elements: FxHashMap<Value, Element>,
    linear_textures: linear_textures::LinearTextures,
    /// Whether some variable has changed its space.
    has_moved: bool,
}

/// Lowers a module that has exactly one entry point. That function gains a result.
pub fn lower<'o>(module: &mut Module, options: &'o Options) -> Result<Lowering<'o>> {
    let mut lowering = Lowering::new(module, options);
    lowering.check_modes(module)?;
    prune(module);
    drop_derivatives(module)?;
    move_initializers(module, |_, _| true);
    lowering.function_constants(module)?;
    lowering.float_guarantees(module)?;
    // Barriers may raise the version, which decides how coherent memory is declared.
    lowering.barriers(module)?;

    // From here on, every module-scope variable is named in place, so that each pointer's address space is known.
    bind_arguments(module, |module, argument| {
        module.space(argument) != Some(Space::Function) || is_component(module, argument)
    })?;
    lowering.elements = split_descriptor_arrays(module, if lowering.has(Version::V2_0) { 0 } else { u32::MAX })?;
    built_in_blocks(module)?;
    lowering.fit_clip_space(module)?;
    lower_rectangles(module)?;
    lowering.images(module)?;
    lowering.subgroups(module)?;
    lowering.helper_invocations(module)?;
    lower_exits(module, Reach::Innermost)?;
    lowering.discards(module)?;

    // Those may have added variables.
    lowering.usage = usage(module, lowering.entry);
    lowering.memory(module)?;
    lowering.atomics(module)?;
    expand_copy_logical(module, |_, _| false)?;

    // Every return of the entry point exists by now.
    module.entry_points[0].interface.clear();
    lowering.localize_private_variables(module);
    lowering.inputs(module)?;
    lowering.outputs(module)?;
    if lowering.has_moved {
        follow_spaces(module);
    }

    // Expansions use signed arithmetic too, so they come before it is made to wrap.
    lowering.operations(module)?;
    lowering.survey(module)?;
    name_blocks(module);
    Ok(lowering)
}

impl<'o> Lowering<'o> {
    fn new(module: &mut Module, options: &'o Options) -> Self {
        // C++ keeps `main` for itself.
        if &module.names[module.entry_points[0].name] == "main" {
            module.entry_points[0].name = module.names.intern("main0");
        }
        Self {
            options,
            stage: module.entry_points[0].stage,
            entry: module.entry_points[0].function,
            parameters: Vec::new(),
            stage_in: None,
            stage_out: None,
            homes: Table::default(),
            declarations: Vec::new(),
            is_interlocked: false,
            functions: Functions::new(),
            captures: Table::default(),
            is_value: Table::default(),
            interface: Interface { version: options.version.unwrap_or_default(), ..Interface::default() },
            bindings: BindingMap::default(),
            usage: Table::default(),
            elements: FxHashMap::default(),
            linear_textures: Default::default(),
            has_moved: false,
        }
    }

    /// Whether the version that was asked for, or that is needed so far, is at least this one.
    pub fn has(&self, version: Version) -> bool {
        self.interface.version >= version
    }

    /// Raises the version for a feature, or refuses the feature if an earlier version was asked for.
    fn require(&mut self, since: Since, feature: Feature) -> Result<()> {
        let needed = since[usize::from(self.options.platform == Platform::Ios)];
        if self.options.version.is_some_and(|asked| asked < needed) {
            return Err(Error::inexpressible(Language::MslBefore(needed.tenths()), feature));
        }
        self.interface.version = self.interface.version.max(needed);
        Ok(())
    }

    /// Keeps a specialization constant as a function constant, unless something needs its value at compile time.
    fn function_constants(&mut self, module: &mut Module) -> Result<()> {
        let (size, specialization) = Specialization::with_workgroup_size(module, &self.options.specialization);
        self.interface.workgroup_size = size;
        let Some(mut specialization) = specialization else { return Ok(()) };
        let declared = |module: &Module, value: Value| match module[value].immediate {
            Immediate::SpecializationId(id) => Some((id, module.type_of(value).scalar()?)),
            _ => None,
        };
        let (mut needed, mut by_id) = (Values::new(), FxHashMap::default());
        for value in module.instructions(Block::MODULE) {
            let Some((id, _)) = declared(module, value) else { continue };
            if let Some(namesake) = by_id.insert(id, value).or((id > u16::MAX.into()).then_some(value)) {
                needed.extend([namesake, value]);
            }
        }
        module.walk_all(|value| match module.image_arguments(value) {
            Some(arguments) => needed.extend(arguments.offset.into_iter().chain(arguments.component)),
            None if module[value].op == Op::QuadSwap => needed.push(module.operands(value)[1]),
            None => {}
        });
        needed.into_iter().for_each(|value| specialization.fix(module, value));
        specialization.apply(module)?;
        self.interface.function_constants =
            module.instructions(Block::MODULE).filter_map(|value| declared(module, value)).collect();
        Ok(())
    }

    fn fit_clip_space(&mut self, module: &mut Module) -> Result<()> {
        adjust_clip_space(module, self.options.flip_y, self.options.fix_clip_space.then_some(Depth::FromOpenGl))?;
        self.entry = module.entry_points[0].function;
        Ok(())
    }

    fn localize_private_variables(&mut self, module: &mut Module) {
        let is_own = |&of: &Value| {
            module.space(of) == Some(Space::Private) && self.usage[of] & (Usage::USED | Usage::SHARED) == Usage::USED
        };
        let variables = module.globals_where(is_own);
        variables.into_iter().for_each(|variable| self.make_ordinary(module, variable));
    }

    /// Makes a variable one of the entry point's own, or a private one if other functions use it.
    fn make_ordinary(&mut self, module: &mut Module, variable: Value) {
        self.has_moved = true;
        make_ordinary(module, variable, self.usage[variable], self.entry);
    }

    /// Declares the entry point's input or result, and returns its variable.
    fn stage_variable(&self, b: &mut Builder, space: Space, members: Vec<Member>) -> Value {
        let name = if space == Space::Input { "in" } else { "out" };
        let ty = [&b.names[b.entry_points[0].name], "_", name].concat();
        let ty = add_struct(b, &ty, members);
        let variable = b.add_global(ty, space, Default::default());
        b.set_name(variable, name);
        variable
    }
}

/// Whether a pointer leads to a vector's component, which no reference can be bound to.
fn is_component(module: &Module, pointer: Value) -> bool {
    component_path(module, pointer).is_some()
}

/// The indices of the vector that a pointer leads into, and the index of the component.
pub fn component_path(module: &Module, pointer: Value) -> Option<(&[Value], Value)> {
    let (root, indices) = module.path(pointer);
    let (&last, before) = indices.split_last().filter(|_| module.pointee(pointer).is_scalar())?;
    let whole = before.iter().try_fold(module.pointee(root), |ty, &index| module.indexed(ty, index))?;
    (whole.is_vector() || packed_vector(&module.types, whole).is_some()).then_some((before, last))
}

fn inexpressible(feature: Feature) -> Error {
    Error::inexpressible(Language::Msl, feature)
}

/// Refuses a feature that only a phrase names.
fn other<T>(feature: &'static str) -> Result<T> {
    Err(inexpressible(Feature::Other(feature)))
}
