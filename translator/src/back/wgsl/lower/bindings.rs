//! Gives every declaration a binding of its own, and writes the binding map.
//!
//! A resource keeps its set and binding. What lowering split from it goes at a fixed distance, so that stages which are
//! translated apart agree, or else at the next free binding.

use rustc_hash::FxHashSet;

use super::{Lowering, inexpressible, other};
use crate::back::wgsl::{BufferUsage, Count, Resource, ResourceKind};
use crate::back::{Binding, BindingMap, Part, Slot};
use crate::ir::{Decorations, Module, Qualifiers, Space, Stage, Value};
use crate::passes::usage::Usage;
use crate::{Feature, Result};

/// The distance between the elements of a split array.
const ELEMENT_DISTANCE: u32 = 32;
/// The distance from a combined image sampler's texture to its sampler.
const SAMPLER_DISTANCE: u32 = 512;
/// The longest array of textures or samplers that is split when it is indexed dynamically.
pub const LONGEST_SPLIT_ARRAY: u32 = SAMPLER_DISTANCE / ELEMENT_DISTANCE;

/// The most resources that are declared: WebGPU's default limits give four groups of 1000 bindings.
const MOST_RESOURCES: usize = 4000;

/// Refuses more resources than can be bound, which also bounds the searches among them.
pub fn check_resource_count(count: usize) -> Result<()> {
    if count > MOST_RESOURCES { other("more than 4000 resources") } else { Ok(()) }
}

/// A variable in a bind group.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub variable: Value,
    /// The variable that it stands for, which may be an element of a split array.
    pub source: Value,
    pub part: Part,
    pub resource: Resource,
    pub target: Slot,
}

impl Declaration {
    pub fn new(variable: Value, source: Value, part: Part, resource: Resource) -> Self {
        Self { variable, source, part, resource, target: Slot::default() }
    }
}

impl Lowering<'_> {
    /// Declares a uniform or storage buffer whose type takes `size` bytes in WGSL.
    pub(super) fn declare_buffer(&mut self, module: &Module, variable: Value, size: u64) {
        let used = self.usage[variable];
        // Core WebGPU has no writable storage in vertex shaders.
        let is_read_only =
            !used.contains(Usage::WRITTEN) && (is_declared_read_only(module, variable) || self.stage == Stage::Vertex);
        let usage = match module.space(variable) {
            Some(Space::Uniform) => BufferUsage::Uniform,
            _ if is_read_only => BufferUsage::ReadOnlyStorage,
            _ => BufferUsage::Storage,
        };
        let kind = ResourceKind::Buffer { usage, minimum_size: size, is_measured: used.contains(Usage::MEASURED) };
        self.declarations.push(Declaration::new(variable, variable, Part::Whole, Resource { kind, count: Count::One }));
    }

    pub(super) fn assign_bindings(&mut self, module: &Module) -> Result<BindingMap> {
        let mut resources = Vec::with_capacity(self.declarations.len());
        let element = |declaration: &Declaration| self.elements.get(&declaration.source).copied();
        let distance = |declaration: &Declaration| {
            let index = element(declaration).map_or(0, |element| element.index % LONGEST_SPLIT_ARRAY);
            index * ELEMENT_DISTANCE + if declaration.part == Part::Sampler { SAMPLER_DISTANCE } else { 0 }
        };
        let source = |declaration: &Declaration| {
            let decorations = module.global(declaration.variable)?.decorations;
            Some(Slot { set: decorations.set.unwrap_or(0), binding: decorations.binding? })
        };
        self.declarations.sort_by_key(|declaration| {
            let index = element(declaration).map(|element| element.index);
            (source(declaration).is_none(), source(declaration), index, declaration.part == Part::Sampler)
        });
        for declaration in &self.declarations {
            let source = source(declaration).unwrap_or_default();
            resources.push(Binding {
                name: module.resource_name(element(declaration).map_or(declaration.source, |of| of.array)).to_owned(),
                source,
                element: element(declaration).map(|element| element.index),
                part: declaration.part,
                class: None,
                target: Slot { binding: source.binding.saturating_add(distance(declaration)), ..source },
            });
        }

        assign(&mut resources, &self.options.taken_bindings)?;
        for (declaration, binding) in self.declarations.iter_mut().zip(&resources) {
            declaration.target = binding.target;
        }
        self.interface.resources = self.declarations.iter().map(|declaration| declaration.resource).collect();
        Ok(BindingMap { resources })
    }
}

/// Moves each target that is taken to the next free binding, once all the others have theirs.
fn assign(resources: &mut [Binding], reserved: &[Slot]) -> Result<()> {
    if reserved.is_empty() && resources.len() <= 16 {
        let is_unique = |index: usize| resources[..index].iter().all(|other| other.target != resources[index].target);
        if (0..resources.len()).all(is_unique) {
            return Ok(());
        }
    }
    let mut taken: FxHashSet<Slot> = reserved.iter().copied().collect();
    let mut order: Vec<&mut Binding> = resources.iter_mut().collect();
    order.sort_by_key(|binding| binding.target != binding.source);
    order.retain(|binding| !taken.insert(binding.target));
    for Binding { target, .. } in order {
        while !taken.insert(*target) {
            let next = target.binding.checked_add(1);
            target.binding = next.ok_or_else(|| inexpressible(Feature::Other("a binding past the largest u32")))?;
        }
    }
    Ok(())
}

/// Whether the source says that a buffer is only read.
fn is_declared_read_only(module: &Module, variable: Value) -> bool {
    let is_read_only = |decorations: &Decorations| decorations.qualifiers.contains(Qualifiers::NON_WRITABLE);
    module.global(variable).is_some_and(|global| is_read_only(&global.decorations))
        || module.types.members(module.pointee(variable)).iter().all(|member| is_read_only(&member.decorations))
}
