//! Gives each resource its register, and writes the [`Interface`](super::Interface).
//!
//! A descriptor's binding is its index and its set is its space. What has none takes the first free one, once all the
//! others have theirs. So does whatever an OpenGL source binds to a register that is taken: its storage buffers and
//! images are numbered apart, and HLSL's are not.

use smallvec::SmallVec;

use super::{Lowered, legacy_registers};
use crate::back::hlsl::{Automatic, Register, RegisterClass, Resource, ResourceKind, Uniform};
use crate::back::{Part, Slot};
use crate::ir::{Dimension, Length, Module, Qualifiers, Space, TypeKind, Value, Values};
use crate::{Feature, Result};

/// The registers in use: the first of each run, and its end.
#[derive(Default)]
struct Taken(SmallVec<[(Register, u32); 8]>);

impl Taken {
    fn clash(&self, first: Register, count: u32) -> Option<u32> {
        let overlaps = |&&(other, end): &&(Register, u32)| {
            (other.class, other.space) == (first.class, first.space)
                && first.index < end
                && other.index < first.index.saturating_add(count)
        };
        self.0.iter().find(overlaps).map(|run| run.1)
    }

    fn take(&mut self, first: Register, count: u32) -> Register {
        self.0.push((first, first.index.saturating_add(count)));
        first
    }

    /// An array without a length runs to the end of its space, so the search may go on in the next.
    fn take_free(&mut self, class: RegisterClass, count: u32) -> Register {
        let mut first = Register { class, space: 0, index: 0 };
        while let Some(end) = self.clash(first, count) {
            first = if end == u32::MAX {
                Register { space: first.space + 1, index: 0, class }
            } else {
                Register { index: end, ..first }
            };
        }
        self.take(first, count)
    }
}

/// The most resources that are declared, which bounds the searches among them.
const MOST_RESOURCES: usize = 4000;

impl Lowered<'_> {
    pub(super) fn assign_registers(&mut self, module: &mut Module) -> Result<()> {
        let variables = self.resource_variables(module)?;
        let (mut taken, mut waiting) = (Taken::default(), Vec::new());
        self.interface.resources.reserve_exact(variables.len());
        for (position, &variable) in variables.iter().enumerate() {
            let (mut resource, class) = self.describe(module, variable);
            let (count, notes) = (resource.count.unwrap_or(u32::MAX), self.notes(module, variable));
            let is_second = notes.source.is_some_and(|source| {
                self.notes(module, source).samplers.iter().flatten().any(|&first| first < variable)
            });
            let may_move = !self.options.for_vulkan() && (module.source.is_opengl || is_second);
            match self.wanted_register(&resource, class) {
                _ if self.is_automatic(&resource, class) => {}
                Some(wanted) if !may_move || taken.clash(wanted, count).is_none() => {
                    resource.register = Some(taken.take(wanted, count));
                }
                _ => waiting.push((position, class)),
            }
            self.interface.resources.push(resource);
        }
        for (position, class) in waiting {
            let resource = &mut self.interface.resources[position];
            resource.register = Some(taken.take_free(class, resource.count.unwrap_or(u32::MAX)));
        }
        for (position, &variable) in variables.iter().enumerate() {
            self.notes_mut(module, variable).register = self.interface.resources[position].register;
            if self.notes(module, variable).is_default_block
                || self.notes(module, variable).register.is_some_and(|first| first.class == RegisterClass::Constant)
            {
                self.list_uniforms(module, variable, position);
            }
        }
        Ok(())
    }

    /// Declares the samplers that nothing has asked for yet, and drops the buffers that others stand for.
    fn resource_variables(&mut self, module: &mut Module) -> Result<Values> {
        let list = |module: &Module| module.globals_where(|&it| module.space(it) >= Some(Space::Uniform));
        let mut variables = list(module);
        if variables.len() > MOST_RESOURCES {
            return self.model.refuse("more than 4000 resources");
        }
        let mut has_changed = false;
        for &variable in &variables {
            let (whole, notes) = (module.pointee(variable), *self.notes(module, variable));
            if notes.source.is_none()
                && module.types.as_array(whole).is_some_and(|array| array.length == Length::Runtime)
            {
                self.model.require(51, Feature::Other("an array of resources without a length"))?;
            }
            match module.types.kind(module.types.innermost(whole)) {
                TypeKind::SampledImage(image) if image.multisampled || image.dimension == Dimension::Buffer => {}
                TypeKind::SampledImage(image) if notes.samplers == [None; 2] && !self.model.is_legacy() => {
                    self.sampler_of(module, variable, image.depth);
                    has_changed = true;
                }
                TypeKind::Image(image) if image.storage && image.dimension != Dimension::Subpass => {
                    self.model.require(50, Feature::Other("storage images"))?;
                    let qualifiers =
                        module.global(variable).map(|global| global.decorations.qualifiers).unwrap_or_default();
                    let is_resource =
                        self.options.read_only_images_as_resources && qualifiers.contains(Qualifiers::NON_WRITABLE);
                    let notes = self.notes_mut(module, variable);
                    notes.is_writable = !is_resource;
                    notes.is_coherent |= qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE);
                }
                _ if notes.alias.is_some() => {
                    module.remove_global(variable);
                    has_changed = true;
                }
                _ => {}
            }
        }
        if has_changed {
            variables = list(module);
        }
        Ok(variables)
    }

    fn describe(&self, module: &Module, variable: Value) -> (Resource, RegisterClass) {
        let (notes, whole) = (self.notes(module, variable), module.pointee(variable));
        let own = notes.source.unwrap_or(variable);
        let (element, space) = (self.elements.get(&own), module.space(variable));
        let decorations = module.global(variable).map(|global| global.decorations).unwrap_or_default();
        let is_combined =
            matches!(module.types.kind(module.types.innermost(module.pointee(own))), TypeKind::SampledImage(_));
        let is_data = space != Some(Space::Storage) && module.types.is_data(whole);
        let kind = match notes.supplied {
            Some(supplied) => ResourceKind::Supplied(supplied),
            _ if notes.is_push_constants => ResourceKind::PushConstants,
            _ if space == Some(Space::Storage) => ResourceKind::StorageBlock,
            _ if is_data => ResourceKind::UniformBlock,
            _ => ResourceKind::Opaque,
        };
        let class = match module.types.kind(module.types.innermost(whole)) {
            _ if is_data && (self.model.is_legacy() || space == Some(Space::UniformConstant)) => {
                RegisterClass::Constant
            }
            _ if is_data => RegisterClass::ConstantBuffer,
            _ if self.model.is_legacy() => RegisterClass::Sampler,
            TypeKind::Sampler => RegisterClass::Sampler,
            _ if notes.is_writable => RegisterClass::UnorderedAccess,
            _ => RegisterClass::ShaderResource,
        };
        let part = match class {
            _ if !is_combined || self.model.is_legacy() => Part::Whole,
            RegisterClass::Sampler => Part::Sampler,
            _ => Part::Image,
        };
        let resource = Resource {
            name: module.interface_name(element.map_or(own, |element| element.array)).to_owned(),
            kind,
            source: decorations.binding.map(|binding| Slot { set: decorations.set.unwrap_or(0), binding }),
            element: element.map(|element| element.index),
            part,
            register: None,
            count: match class {
                RegisterClass::Constant => Some(legacy_registers(module, whole, None)),
                _ if space == Some(Space::Storage) && own != variable => Some(1),
                _ => module.types.as_array(whole).map_or(Some(1), |array| module.default_length(array.length)),
            },
        };
        (resource, class)
    }

    fn is_automatic(&self, resource: &Resource, class: RegisterClass) -> bool {
        self.options.automatic.contains(match class {
            _ if resource.kind == ResourceKind::PushConstants && self.options.for_vulkan() => return true,
            // From 4.0 on, the compiler gathers what is outside buffers into one of its own.
            RegisterClass::Constant if !self.model.is_legacy() => return true,
            _ if resource.kind == ResourceKind::PushConstants => Automatic::PUSH_CONSTANTS,
            RegisterClass::ConstantBuffer | RegisterClass::Constant => Automatic::CONSTANT_BUFFERS,
            RegisterClass::ShaderResource => Automatic::SHADER_RESOURCES,
            RegisterClass::UnorderedAccess => Automatic::UNORDERED_ACCESS,
            RegisterClass::Sampler
                if self.options.heap_samplers.iter().any(|of| Some(of.source) == resource.source) =>
            {
                return true;
            }
            RegisterClass::Sampler => Automatic::SAMPLERS,
        })
    }

    fn wanted_register(&self, resource: &Resource, class: RegisterClass) -> Option<Register> {
        let slot = match resource.kind {
            _ if class == RegisterClass::Constant => return None,
            ResourceKind::PushConstants => self.options.push_constants?,
            ResourceKind::Supplied(_) => self.options.supplied?,
            _ => {
                let mut placements = self.options.placements.iter();
                let placed =
                    placements.find(|placed| Some(placed.source) == resource.source && placed.register.class == class);
                placed
                    .map(|placed| Slot { set: placed.register.space, binding: placed.register.index })
                    .or(resource.source)?
            }
        };
        let space = if self.model.has_spaces() || self.options.for_vulkan() { slot.set } else { 0 };
        Some(Register { class, space, index: slot.binding.saturating_add(resource.element.unwrap_or(0)) })
    }

    fn list_uniforms(&mut self, module: &Module, variable: Value, position: usize) {
        let mut register = self.notes(module, variable).register.map_or(0, |first| first.index);
        let (ty, is_legacy) = (module.pointee(variable), self.model.is_legacy());
        if module.space(variable) == Some(Space::UniformConstant) && module.types.is_data(ty) {
            let name = module.name_of(variable).to_owned();
            self.interface.uniforms.push(Uniform { name, register, component: 0, buffer: None });
        }
        for member in module.types.members(self.notes(module, variable).raw_block.unwrap_or(ty)) {
            let (name, offset) = (module.names.text(member.name).to_owned(), member.offset.unwrap_or(0));
            self.interface.uniforms.push(match is_legacy {
                true => Uniform { name, register, component: 0, buffer: None },
                false => Uniform { name, register: offset / 16, component: offset % 16 / 4, buffer: Some(position) },
            });
            register = register.saturating_add(legacy_registers(module, member.ty, member.matrix));
        }
    }
}
