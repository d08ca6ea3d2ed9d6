//! Binds each resource that the shader uses.

use std::fmt::Write;

use shaderproof_translator::passes::image_uses::{ImageUse, image_uses};
use shaderproof_translator::reflect::{Access, Element, Resource, ResourceKind, Variable};

use super::{Form, Rigger, Room};
use crate::check::finding::{Studied, not_checked};
use crate::check::fit::Placement;
use crate::script::limits;

/// How many different elements an array of resources has, if they are only read and if no two may be the same.
const DISTINCT: [u32; 2] = [7, 64];
const MOST_ELEMENTS: u32 = 1 << 14;
/// Neighbouring samplers differ, so that taking one for another shows.
const ADDRESS_MODES: [&str; 3] = ["repeat", "clamp_to_edge", "mirrored_repeat"];

impl<'a> Rigger<'a> {
    pub(super) fn resources(&mut self) -> Studied<()> {
        let (module, reflection) = (self.module, self.reflection);
        let table = image_uses(module);
        let globals =
            module.globals().filter(|global| shaderproof_translator::reflect::resource_kind(module, global).is_some());
        let all: Vec<_> = reflection.resources.iter().zip(globals.map(|global| table[global.value])).collect();
        let mut bound: Vec<((u32, u32), &Resource)> = Vec::new();
        for &(resource, uses) in &all {
            let Variable { decorations, source_id, ty, .. } = &resource.variable;
            let declared = decorations.set.zip(decorations.binding);
            let is_used = !resource.used_by.is_empty();
            // Variables of one type may share a descriptor. Any others get one each.
            let rival = bound.iter().find(|(place, _)| Some(*place) == declared).filter(|_| is_used);
            let is_shared = rival.is_some_and(|(_, other)| other.kind == resource.kind && other.variable.ty == *ty);
            let kept = declared.filter(|&(set, binding)| set <= limits::SET_OR_LOCATION && binding <= limits::BINDING);
            let kept = kept.filter(|_| is_shared || rival.is_none());
            let (set, binding) = kept.unwrap_or_else(|| (0, self.free_binding()));
            let name = self.type_name(&resource.variable).or(resource.variable.name.clone()).unwrap_or_default();
            self.placements.push(Placement { name, id: *source_id, set, binding, is_new: kept.is_none() });
            if is_used && !is_shared {
                bound.push(((set, binding), resource));
                let twins = all.iter().filter(|(other, _)| {
                    other.variable.decorations.set.zip(other.variable.decorations.binding) == kept
                });
                let is_written = twins
                    .clone()
                    .map(|twin| twin.0)
                    .chain([resource])
                    .any(|it| matches!(it.access, Access::WriteOnly | Access::ReadWrite));
                let uses = twins.filter(|twin| twin.0.variable.ty == *ty).fold(uses, |uses, twin| uses | twin.1);
                self.bind(resource, uses, is_written, &format!("DESCRIPTOR_SET {set} BINDING {binding}"))?;
            }
        }
        if let Some(block) = reflection.push_constants.iter().find(|block| !block.uses.is_empty()) {
            let store = self.block(&self.name(&block.variable), block.variable.ty.element, false, 1)?;
            let name = self.add(store);
            self.line(format_args!("BIND BUFFER {name} AS push_constant"));
        }
        Ok(())
    }

    /// One in set 0 that nothing has or will have.
    pub(super) fn free_binding(&self) -> u32 {
        let declared = self.reflection.resources.iter().map(|it| &it.variable.decorations);
        let declared = declared.filter_map(|it| it.set.zip(it.binding));
        let taken: Vec<_> = declared.chain(self.placements.iter().map(|it| (it.set, it.binding))).collect();
        (0..).find(|&binding| !taken.contains(&(0, binding))).unwrap_or_default()
    }

    fn type_name(&self, variable: &Variable) -> Option<String> {
        let Element::Struct { index } = variable.ty.element else { return None };
        self.reflection.structs[index].name.clone()
    }

    fn name(&self, variable: &Variable) -> String {
        variable.name.clone().or_else(|| self.type_name(variable)).unwrap_or_else(|| "resource".into())
    }

    fn bind(&mut self, resource: &Resource, uses: ImageUse, is_written: bool, place: &str) -> Studied<()> {
        let role = match resource.kind {
            ResourceKind::UniformBuffer => "uniform",
            ResourceKind::StorageBuffer => "storage",
            ResourceKind::CombinedImageSampler => "combined_image_sampler",
            ResourceKind::SampledImage => "sampled_image",
            ResourceKind::StorageImage => "storage_image",
            ResourceKind::UniformTexelBuffer => "uniform_texel_buffer",
            ResourceKind::StorageTexelBuffer => "storage_texel_buffer",
            ResourceKind::Sampler => "",
            ResourceKind::InputAttachment => {
                &format!("input_attachment INDEX {}", resource.variable.decorations.input_attachment.unwrap_or(0))
            }
            ResourceKind::TileImage => return Err(not_checked("a case cannot bind tile images")),
            ResourceKind::AtomicCounter | ResourceKind::Uniform => {
                return Err(not_checked("a case cannot bind OpenGL's uniforms and atomic counters"));
            }
        };
        let (ty, name) = (&resource.variable.ty, self.name(&resource.variable));
        let open = if self.room == Room::Ample { 32 } else { 8 };
        let lengths = ty.array.iter().map(|level| level.length.and_then(|size| size.value).unwrap_or(open));
        let is_exclusive = is_written || resource.kind == ResourceKind::InputAttachment;
        let (count, distinct) = (lengths.fold(1, u32::saturating_mul), DISTINCT[usize::from(is_exclusive)]);
        if count > if is_exclusive { distinct } else { MOST_ELEMENTS } {
            return Err(not_checked(format_args!("`{name}` is an array of {count} resources")));
        }
        let mut names = Vec::new();
        for _ in 0..count.min(distinct) {
            let store = match ty.element {
                Element::Sampler => {
                    names.push(self.sampler(uses, self.has_integer_textures()));
                    continue;
                }
                Element::Image(image) | Element::SampledImage(image) => self.image(&name, image, uses)?,
                block => self.block(&name, block, is_written, count.min(distinct))?,
            };
            let (form, name) = (store.form, self.add(store));
            if let Form::Attachment(format, shape) = form {
                self.fill_samples(&name, format, shape);
            }
            names.push(name);
        }
        let names = names.iter().cycle().take(count as usize).map(String::as_str).collect::<Vec<_>>().join(" ");
        let array = if count > 1 { "_ARRAY" } else { "" };
        match (ty.element, resource.kind) {
            (Element::Sampler, _) => self.line(format_args!("BIND SAMPLER{array} {names} {place}")),
            (Element::SampledImage(image), ResourceKind::CombinedImageSampler) => {
                let sampler = self.sampler(uses, !image.texel.is_float());
                self.line(format_args!("BIND BUFFER{array} {names} AS {role} SAMPLER {sampler} {place}"));
            }
            _ => self.line(format_args!("BIND BUFFER{array} {names} AS {role} {place}")),
        }
        Ok(())
    }

    fn has_integer_textures(&self) -> bool {
        let mut textures = self.reflection.resources.iter().filter(|it| it.kind == ResourceKind::SampledImage);
        textures.any(|it| matches!(it.variable.ty.element, Element::Image(image) if !image.texel.is_float()))
    }

    /// Declares one. Integers cannot be filtered, and devices differ in how they filter comparisons.
    fn sampler(&mut self, uses: ImageUse, is_for_integers: bool) -> String {
        let number = self.rig.declarations.lines().filter(|line| line.starts_with("SAMPLER")).count();
        let compares = uses.contains(ImageUse::COMPARED);
        let filter = if compares || is_for_integers { "nearest" } else { "linear" };
        let mode = ADDRESS_MODES[number % ADDRESS_MODES.len()];
        _ = writeln!(
            self.rig.declarations,
            "SAMPLER sampler{number} MAG_FILTER {filter} MIN_FILTER {filter} ADDRESS_MODE_U {mode} \
             ADDRESS_MODE_V {mode} ADDRESS_MODE_W {mode} MAX_LOD 16.0{}",
            if compares { " COMPARE on COMPARE_OP less" } else { "" }
        );
        format!("sampler{number}")
    }
}
