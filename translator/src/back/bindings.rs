//! The binding map: where each resource of the source is bound in the translation.

use crate::ir::Module;

/// A descriptor set (a bind group, in WGSL) and a binding in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Slot {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
}

/// How much of a source resource one target binding takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// All of it.
    Whole,
    /// The image of a combined image sampler.
    Image,
    /// The sampler of a combined image sampler.
    Sampler,
    /// The buffer that a storage image is made from, for atomic operations on its texels.
    Texels,
    /// The push constants, in a buffer. They have no source binding.
    PushConstants,
    /// A buffer that the source lacks: the length in bytes of each other buffer, as a `u32` at that buffer's index.
    BufferSizes,
}

/// A kind of resource that a target numbers apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Metal's `[[buffer(n)]]`.
    Buffer,
    /// Metal's `[[texture(n)]]`.
    Texture,
    /// Metal's `[[sampler(n)]]`, or HLSL's `s` registers.
    Sampler,
    /// HLSL's `b` registers.
    ConstantBuffer,
    /// HLSL's `t` registers.
    ShaderResource,
    /// HLSL's `u` registers.
    UnorderedAccess,
}

/// One binding of the translation.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Binding {
    /// The resource's name in the source, or its block's name if it has none.
    pub name: String,
    /// Where the source binds it.
    pub source: Slot,
    /// The one element that goes to `target`, if an array of descriptors was split.
    pub element: Option<u32>,
    /// What goes to `target`.
    pub part: Part,
    /// Where the translation binds it.
    pub target: Slot,
    /// Which numbers `target` is among, if there are several kinds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
}

/// Where each resource of the source is bound in the translation. Engines bind by this alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BindingMap {
    /// The descriptors, in the order of their declarations.
    pub resources: Vec<Binding>,
}

impl BindingMap {
    /// The map of a target that keeps every set and binding.
    pub fn unchanged(module: &Module) -> Self {
        let bind = |global: &crate::ir::Global| {
            let source = Slot { set: global.decorations.set.unwrap_or(0), binding: global.decorations.binding? };
            Some(Binding {
                name: module.resource_name(global.value).to_owned(),
                source,
                element: None,
                part: Part::Whole,
                target: source,
                class: None,
            })
        };
        Self { resources: module.globals().filter_map(bind).collect() }
    }
}
