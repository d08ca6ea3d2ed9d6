//! Reflection in the two forms that spirv-cross gives it, for the tools that already read those.
//!
//! Both call things by their IDs, so they describe a module that was read from SPIR-V. `docs/spirv-cross.md` lists
//! where they differ from spirv-cross's.

mod json;
mod listing;

pub use json::json;
pub use listing::listing;

use super::{ResourceKind, resource_kind};
use crate::ir::{Array, Global, Length, Module, Qualifiers, Space, Table, Type, TypeKind, Value};

/// A list that spirv-cross sorts variables into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    SubpassInputs,
    Inputs,
    Outputs,
    Textures,
    SeparateImages,
    SeparateSamplers,
    Images,
    StorageBuffers,
    UniformBuffers,
    PushConstants,
    Counters,
}

/// Each class in its order, with its key in JSON and its heading in the listing.
const CLASSES: [(Class, &str, &str); 11] = [
    (Class::SubpassInputs, "subpass_inputs", "subpass inputs"),
    (Class::Inputs, "inputs", "inputs"),
    (Class::Outputs, "outputs", "outputs"),
    (Class::Textures, "textures", "textures"),
    (Class::SeparateImages, "separate_images", "separate images"),
    (Class::SeparateSamplers, "separate_samplers", "separate samplers"),
    (Class::Images, "images", "images"),
    (Class::StorageBuffers, "ssbos", "ssbos"),
    (Class::UniformBuffers, "ubos", "ubos"),
    (Class::PushConstants, "push_constants", "push"),
    (Class::Counters, "counters", "counters"),
];

/// A module-scope variable, as spirv-cross sees it.
#[derive(Clone, Copy)]
struct Variable<'m> {
    module: &'m Module,
    global: &'m Global,
    ty: Type,
    /// The type inside its arrays.
    element: Type,
}

/// All variables but the inputs and outputs that the first entry point does not list.
fn variables(module: &Module) -> impl Iterator<Item = Variable<'_>> + Clone {
    let mut listed = Table::<Value, bool>::default();
    module.entry_points.iter().take(1).flat_map(|entry| &entry.interface).for_each(|&variable| listed[variable] = true);
    let is_listed =
        move |global: &&Global| !module.space(global.value).is_some_and(Space::is_varying) || listed[global.value];
    module.globals().filter(is_listed).map(|global| {
        let ty = module.pointee(global.value);
        Variable { module, global, ty, element: module.types.innermost(ty) }
    })
}

impl Variable<'_> {
    fn id(self) -> u32 {
        self.global.source_id.unwrap_or(0)
    }

    fn space(self) -> Option<Space> {
        self.module.space(self.global.value)
    }

    fn class(self) -> Option<Class> {
        let members = self.module.types.members(self.element).iter().map(|member| &member.decorations);
        if members.chain([&self.global.decorations]).any(|decorations| decorations.built_in.is_some()) {
            return None;
        }
        let is_combined = matches!(self.module.types.kind(self.element), TypeKind::SampledImage(_));
        Some(match (self.space()?, resource_kind(self.module, self.global)) {
            (Space::Input, _) => Class::Inputs,
            (Space::Output, _) => Class::Outputs,
            (Space::PushConstant, _) => Class::PushConstants,
            (_, kind) => match kind? {
                _ if is_combined => Class::Textures,
                ResourceKind::UniformBuffer => Class::UniformBuffers,
                ResourceKind::StorageBuffer => Class::StorageBuffers,
                ResourceKind::SampledImage | ResourceKind::UniformTexelBuffer => Class::SeparateImages,
                ResourceKind::Sampler => Class::SeparateSamplers,
                ResourceKind::StorageImage | ResourceKind::StorageTexelBuffer => Class::Images,
                ResourceKind::InputAttachment => Class::SubpassInputs,
                ResourceKind::AtomicCounter => Class::Counters,
                ResourceKind::CombinedImageSampler | ResourceKind::TileImage | ResourceKind::Uniform => return None,
            },
        })
    }

    /// A block goes by its type's name, unless it is the push constants. What has no name gets one from its ID.
    fn name(self) -> String {
        let (module, own) = (self.module, self.module.name_of(self.global.value));
        let block = module.types.as_struct(self.element).filter(|definition| definition.is_block);
        let block = block.filter(|_| self.space() != Some(Space::PushConstant) && !self.goes_by_instance());
        match (block, own) {
            (None, "") => format!("_{}", self.id()),
            (Some(block), _) if block.name.is_some() => module.names.text(block.name).to_owned(),
            (Some(block), "") => format!("_{}_{}", block.source_id.unwrap_or(0), self.id()),
            (_, own) => own.to_owned(),
        }
    }

    /// HLSL's storage buffers share their types, so only a variable's own name tells them apart.
    fn goes_by_instance(self) -> bool {
        let is_storage = |variable: &Variable| variable.space() == Some(Space::Storage);
        let shares_type = |variable: Variable| {
            let mut others = variables(self.module).filter(is_storage);
            others.any(|other| other.element == variable.element && other.global.value != variable.global.value)
        };
        let source = &self.module.source;
        is_storage(&self)
            && source.glsl_version.is_none()
            && (source.is_hlsl || variables(self.module).filter(is_storage).any(shares_type))
    }

    fn block_size(self) -> u64 {
        self.module.declared_size(self.element, None)
    }

    /// Its qualifiers, and for a storage buffer also those that all its members have.
    fn qualifiers(self) -> Qualifiers {
        let members = self.module.types.members(self.element).iter().map(|member| member.decorations.qualifiers);
        let shared = members.reduce(|all, own| all & own).filter(|_| self.space() == Some(Space::Storage));
        self.global.decorations.qualifiers | shared.unwrap_or_default()
    }
}

/// The levels of array around a type, outermost first.
fn levels(module: &Module, ty: Type) -> impl Iterator<Item = Array> {
    std::iter::successors(module.types.as_array(ty), |array| module.types.as_array(array.element))
}

/// A fixed length, the ID of a specialized one, or 0 for a runtime array.
fn length_or_id(module: &Module, length: Length) -> u32 {
    match length {
        Length::Fixed(length) => length,
        Length::Specialized(value) => module.source.ids[value].unwrap_or(0),
        Length::Runtime => 0,
    }
}
