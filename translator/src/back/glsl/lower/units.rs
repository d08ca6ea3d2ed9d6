//! Gives OpenGL's resources their units.
//!
//! OpenGL has no sets, but numbers each kind of resource apart, and an array takes a unit for each element. A resource
//! keeps its binding where that collides with nothing, and otherwise goes after all the others of its kind.

use super::Lowered;
use crate::back::Slot;
use crate::back::glsl::{Resource, ResourceKind, Units, gates};
use crate::ir::{Dimension, Global, Module, Space, TypeKind, Values};

fn kind(module: &Module, global: &Global) -> Option<ResourceKind> {
    let image = module.types.as_image(module.types.innermost(module.pointee(global.value)));
    Some(match module.space(global.value)? {
        Space::Uniform => ResourceKind::UniformBlock,
        Space::Storage => ResourceKind::StorageBlock,
        Space::AtomicCounter => ResourceKind::AtomicCounter,
        Space::UniformConstant => match image {
            Some(image) if image.storage && image.dimension != Dimension::Subpass => ResourceKind::Image,
            Some(_) => ResourceKind::Texture,
            None => ResourceKind::Uniform,
        },
        _ => return None,
    })
}

pub(super) fn slot(global: &Global) -> Option<Slot> {
    Some(Slot { set: global.decorations.set.unwrap_or(0), binding: global.decorations.binding? })
}

impl Lowered<'_> {
    pub(super) fn resources(&mut self, module: &mut Module) {
        // Each use of these now goes through a combined sampler.
        let is_separate =
            |global: &&Global| match module.types.kind(module.types.innermost(module.pointee(global.value))) {
                TypeKind::Image(image) => !image.storage,
                kind => kind == TypeKind::Sampler,
            };
        let separate: Values = module.globals().filter(is_separate).map(|global| global.value).collect();
        module.remove_globals(separate);
        for global in module.globals() {
            let notes = &mut self.notes[global.value];
            let Some(kind) = kind(module, global).filter(|_| !notes.is_predeclared) else { continue };
            notes.resource = Some(self.resources.len() as u32);
            self.resources.push(Resource {
                name: String::new(),
                source_name: module.interface_name(global.value).to_owned(),
                kind,
                source: slot(global),
                sampler: notes.sampler,
                is_push_constants: notes.is_push_constants,
                count: module.element_count(module.pointee(global.value)).try_into().unwrap_or(u32::MAX),
                unit: None,
                is_unit_declared: false,
            });
        }
        match self.options.first_units {
            Some(units) => number(&mut self.resources, units, |_| true),
            None => keep_bindings(&mut self.resources, module.source.is_opengl, self.options.pairs_inherit_bindings),
        }
        let dialect = self.needs.dialect;
        let can_declare =
            dialect.has(&gates::BINDINGS) || dialect.can(&gates::BINDINGS) && !self.options.avoids_420pack;
        self.resources
            .iter_mut()
            .for_each(|resource| resource.is_unit_declared = can_declare && resource.unit.is_some());
        if self.options.links_by_location {
            self.name_by_stage(module);
        }
    }
}

/// Numbers the resources that `wanted` picks, one after another.
fn number(resources: &mut [Resource], mut units: Units, wanted: impl Fn(&Resource) -> bool) {
    for resource in resources.iter_mut().filter(|resource| wanted(resource)) {
        resource.unit = match units.of(resource.kind) {
            Some(next) => Some(std::mem::replace(next, next.saturating_add(resource.count))),
            None => resource.source.filter(|_| resource.kind == ResourceKind::AtomicCounter).map(|slot| slot.binding),
        };
    }
}

fn keep_bindings(resources: &mut [Resource], is_opengl: bool, pairs_inherit: bool) {
    // The application sets the unit of a combined pair, as there may be several with one image.
    let has_binding = |resource: &Resource| resource.source.is_some() && (pairs_inherit || resource.sampler.is_none());
    let mut order: Vec<usize> = (0..resources.len()).filter(|&index| has_binding(&resources[index])).collect();
    order.sort_by_key(|&index| resources[index].source.map(|slot| (slot.binding, slot.set)));
    let (mut ends, mut latest) = (Units::default(), rustc_hash::FxHashMap::default());
    for index in order {
        let resource = &mut resources[index];
        let Some(slot) = resource.source.filter(|_| resource.kind != ResourceKind::Uniform) else { continue };
        // Two views of one buffer share its unit. A texture unit serves one type of sampler.
        let is_alias = latest.get(&resource.kind) == Some(&slot) && resource.kind != ResourceKind::Texture;
        match ends.of(resource.kind) {
            Some(end) if slot.binding < *end && !is_alias && !is_opengl => continue,
            Some(end) => *end = slot.binding.saturating_add(resource.count).max(*end),
            None => {}
        }
        latest.insert(resource.kind, slot);
        resource.unit = Some(slot.binding);
    }
    number(resources, ends, |resource| has_binding(resource) && resource.unit.is_none());
}
