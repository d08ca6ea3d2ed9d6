//! Descriptors and push constants.

use serde::Serialize;

use super::{Reflector, Usage, Variable};
use crate::ir::{Dimension, Global, Module, Qualifiers, Space, TypeKind};

/// A variable that the host binds or sets.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Resource {
    /// What the host supplies.
    pub kind: ResourceKind,
    /// Its name, set and binding. The arrays of its type are arrays of descriptors.
    #[serde(flatten)]
    pub variable: Variable,
    /// What its declaration lets the shader do.
    pub access: Access,
    /// The position among the resources of an HLSL append or consume buffer's counter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter_buffer: Option<usize>,
    /// The positions of the entry points that use it statically.
    pub used_by: Vec<usize>,
}

/// The class of a resource. All but the last three are Vulkan's descriptor types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum ResourceKind {
    UniformBuffer,
    StorageBuffer,
    CombinedImageSampler,
    SampledImage,
    Sampler,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    /// An attachment of the current tile.
    TileImage,
    /// One of OpenGL's atomic counters.
    AtomicCounter,
    /// A member of OpenGL's default uniform block.
    Uniform,
}

/// What a resource's declaration lets the shader do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Access {
    /// It can only ask for the size.
    None,
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// A block of push constants.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PushConstants {
    /// Its name and type.
    #[serde(flatten)]
    pub variable: Variable,
    /// The entry points that use it statically.
    pub uses: Vec<Use>,
}

/// The push constants that one entry point uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Use {
    /// The entry point's position.
    pub entry_point: usize,
    /// The members that it reaches.
    pub active_ranges: Vec<ActiveRange>,
}

/// The bytes of one member of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ActiveRange {
    /// The member's position.
    pub member: u32,
    /// Its first byte.
    pub offset: u32,
    /// How many bytes it has.
    pub size: u64,
}

/// What the host supplies for a variable, if it is one of [`Reflection::resources`](super::Reflection::resources).
pub fn kind(module: &Module, global: &Global) -> Option<ResourceKind> {
    use ResourceKind as Kind;
    let element = module.types.kind(module.types.innermost(module.pointee(global.value)));
    Some(match (module.space(global.value)?, element) {
        (Space::Uniform, _) => Kind::UniformBuffer,
        (Space::Storage, _) => Kind::StorageBuffer,
        (Space::AtomicCounter, _) => Kind::AtomicCounter,
        (Space::TileImage, _) => Kind::TileImage,
        (Space::UniformConstant, TypeKind::Sampler) => Kind::Sampler,
        (Space::UniformConstant, TypeKind::Image(image) | TypeKind::SampledImage(image)) => match image.dimension {
            Dimension::Subpass => Kind::InputAttachment,
            Dimension::Buffer if image.storage => Kind::StorageTexelBuffer,
            Dimension::Buffer => Kind::UniformTexelBuffer,
            _ if element == TypeKind::SampledImage(image) => Kind::CombinedImageSampler,
            _ if image.storage => Kind::StorageImage,
            _ => Kind::SampledImage,
        },
        (Space::UniformConstant, _) => Kind::Uniform,
        _ => return None,
    })
}

fn access(module: &Module, global: &Global, kind: ResourceKind) -> Access {
    use ResourceKind as Kind;
    if !matches!(kind, Kind::StorageBuffer | Kind::StorageImage | Kind::StorageTexelBuffer | Kind::AtomicCounter) {
        return Access::ReadOnly;
    }
    // GLSL compilers put a block's qualifier on each of its members.
    let members = module.types.members(module.types.innermost(module.pointee(global.value)));
    let shared = members.iter().map(|member| member.decorations.qualifiers).reduce(|all, next| all & next);
    let qualifiers = global.decorations.qualifiers | shared.unwrap_or_default();
    match (qualifiers.contains(Qualifiers::NON_READABLE), qualifiers.contains(Qualifiers::NON_WRITABLE)) {
        (true, true) => Access::None,
        (false, true) => Access::ReadOnly,
        (true, false) => Access::WriteOnly,
        (false, false) => Access::ReadWrite,
    }
}

fn users<'u>(usage: &'u [Usage], global: &'u Global) -> impl Iterator<Item = (usize, &'u Usage)> {
    usage.iter().enumerate().filter(|(_, usage)| usage.mentions(global.value))
}

impl Reflector<'_> {
    pub(super) fn resources(&mut self, usage: &[Usage]) -> Vec<Resource> {
        let module = self.module;
        let globals: Vec<_> = module.globals().filter_map(|global| Some((global, kind(module, global)?))).collect();
        // Variables are declared in the order of their values.
        let position = |variable| globals.binary_search_by_key(&variable, |(global, _)| global.value).ok();
        let resource = |&(global, kind): &(&Global, _)| Resource {
            kind,
            variable: self.variable(global),
            access: access(module, global, kind),
            counter_buffer: global.counter_buffer.and_then(position),
            used_by: users(usage, global).map(|(entry_point, _)| entry_point).collect(),
        };
        globals.iter().map(resource).collect()
    }

    pub(super) fn push_constants(&mut self, usage: &[Usage]) -> Vec<PushConstants> {
        let module = self.module;
        let block = |global: &Global| {
            let ranges = module.types.members(module.pointee(global.value)).iter().zip(0..).map(|(member, index)| {
                let size = module.declared_size(member.ty, member.matrix);
                ActiveRange { member: index, offset: member.offset.unwrap_or(0), size }
            });
            let uses = users(usage, global).map(|(entry_point, usage)| Use {
                entry_point,
                active_ranges: ranges.clone().filter(|range| usage.reaches(global.value, range.member)).collect(),
            });
            PushConstants { variable: self.variable(global), uses: uses.collect() }
        };
        module.globals().filter(|global| module.space(global.value) == Some(Space::PushConstant)).map(block).collect()
    }
}
