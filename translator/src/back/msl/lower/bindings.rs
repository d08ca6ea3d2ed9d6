//! Gives every buffer, texture and sampler its index in Metal's argument tables, and writes the binding map.

use super::{Lowering, other};
use crate::back::msl::Resource;
use crate::back::{Binding, BindingMap, Class, Part, Slot};
use crate::ir::{Module, Value};
use crate::{Error, Place, Result};

/// The entries of each table, and the refusal of more.
const fn capacity(class: Class) -> (u32, &'static str) {
    match class {
        Class::Buffer => (31, "more than 31 buffers"),
        Class::Texture => (128, "more than 128 textures"),
        _ => (16, "more than 16 samplers"),
    }
}

/// Refuses far more resources than can be bound, which bounds the searches among them.
pub fn check_resource_count(count: usize) -> Result<()> {
    if count > 256 { other("more than 31 buffers, 128 textures and 16 samplers") } else { Ok(()) }
}

/// A variable that the application binds, or an array of them with consecutive indices.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub variable: Value,
    /// The variable that it stands for, which may be an element of a split array.
    pub source: Value,
    pub part: Part,
    pub resource: Resource,
    pub index: u32,
    /// The buffer whose argument it is cast from, if it has none of its own.
    pub alias_of: Option<Value>,
    pub is_coherent: bool,
}

impl Declaration {
    pub fn new(variable: Value, source: Value, part: Part, resource: Resource) -> Self {
        Self { variable, source, part, resource, index: 0, alias_of: None, is_coherent: false }
    }

    /// The length of an array of textures or samplers.
    fn length(&self, module: &Module) -> Option<u32> {
        let ty = module.pointee(self.variable);
        module.types.as_array(ty).and(module.types.part_count(ty))
    }

    fn slot(&self, module: &Module) -> Option<Slot> {
        let decorations = &module.global(self.source)?.decorations;
        Some(Slot { set: decorations.set.unwrap_or(0), binding: decorations.binding? })
    }
}

impl Lowering<'_> {
    pub fn declaration(&self, variable: Value) -> Option<&Declaration> {
        self.declarations.iter().find(|declaration| declaration.variable == variable)
    }

    /// Numbers each table in the order of sets and bindings. What has no binding comes last.
    pub(super) fn assign_indices(&mut self, module: &Module) -> Result<()> {
        let element = |of: &Declaration| self.elements.get(&of.source).map(|element| element.index);
        self.declarations
            .sort_by_key(|of| (of.slot(module).is_none() || of.part == Part::Texels, of.slot(module), element(of)));
        let mut taken = [0u128; 3];
        for position in 0..self.declarations.len() {
            let declaration = self.declarations[position];
            if let Some(first) = declaration.alias_of {
                self.declarations[position].index = self.declaration(first).map_or(0, |first| first.index);
                continue;
            }
            let (class, count) = (declaration.resource.class(), declaration.length(module).unwrap_or(1));
            let taken = &mut taken[class as usize];
            let is_by_binding = self.options.index_by_binding && declaration.part != Part::Texels;
            let index = match declaration.slot(module).filter(|_| is_by_binding) {
                Some(slot) => slot.binding.saturating_add(element(&declaration).unwrap_or(0)),
                None => u128::BITS - taken.leading_zeros(),
            };
            if index.saturating_add(count) > capacity(class).0 {
                return other(capacity(class).1);
            }
            let own = u128::MAX >> (u128::BITS - count) << index;
            if *taken & own != 0 {
                let name = module.resource_name(declaration.source);
                return Err(Error::invalid(
                    Place::Module,
                    format_args!("{name:?} would share index {index} with another resource"),
                ));
            }
            *taken |= own;
            self.declarations[position].index = index;
        }
        Ok(())
    }

    /// The index after the last buffer's.
    pub(super) fn free_buffer_index(&self) -> Result<u32> {
        let buffers = self.declarations.iter().filter(|declaration| declaration.resource.class() == Class::Buffer);
        let (index, (count, refusal)) = (buffers.map(|of| of.index + 1).max().unwrap_or(0), capacity(Class::Buffer));
        if index < count { Ok(index) } else { other(refusal) }
    }

    pub(super) fn binding_map(&mut self, module: &Module) -> BindingMap {
        let mut resources = Vec::with_capacity(self.declarations.len());
        for declaration in self.declarations.iter().filter(|declaration| declaration.alias_of.is_none()) {
            let (split, length) = (self.elements.get(&declaration.source), declaration.length(module));
            for offset in 0..length.unwrap_or(1) {
                self.interface.resources.push(declaration.resource);
                resources.push(Binding {
                    name: module.resource_name(split.map_or(declaration.source, |of| of.array)).to_owned(),
                    source: declaration.slot(module).unwrap_or_default(),
                    element: split.map(|element| element.index).or(length.and(Some(offset))),
                    part: declaration.part,
                    target: Slot { set: 0, binding: declaration.index + offset },
                    class: Some(declaration.resource.class()),
                });
            }
        }
        BindingMap { resources }
    }
}
