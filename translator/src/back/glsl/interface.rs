//! What an OpenGL program needs to know about a translation. Older versions have no layouts, so everything has a name.

use crate::back::{Binding, BindingMap, Part, Slot};

/// The declarations of a translation.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Interface {
    /// The number after `#version`.
    pub version: u16,
    /// Whether it is GLSL ES.
    pub is_es: bool,
    /// Whether it needs the compatibility profile.
    pub is_compatibility: bool,
    /// The extensions that it requires, without `GL_`.
    pub extensions: Vec<&'static str>,
    /// Its inputs, other than built-ins.
    pub inputs: Vec<Varying>,
    /// Its outputs, other than built-ins.
    pub outputs: Vec<Varying>,
    /// Its uniforms and blocks.
    pub resources: Vec<Resource>,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Varying {
    /// Its name in the text, or its block's.
    pub name: String,
    /// The same in the source.
    pub source_name: String,
    /// Its location in the source, which the text states only if its version can.
    pub location: Option<u32>,
    /// Its input to dual-source blending.
    pub index: u32,
}

/// A uniform or a block.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Resource {
    /// Its name in the text, or its block's.
    pub name: String,
    /// The same in the source.
    pub source_name: String,
    /// What it is.
    pub kind: ResourceKind,
    /// Where the source binds it, or its image. Push constants and loose uniforms have no slot.
    pub source: Option<Slot>,
    /// The separate sampler that was combined into it, with the element of an array of them.
    ///
    /// Without an element, an array's samplers go with its own elements.
    pub sampler: Option<(Slot, Option<u32>)>,
    /// Whether it holds the source's push constants.
    pub is_push_constants: bool,
    /// How many units it takes: the elements of an array, or 1.
    pub count: u32,
    /// Its first unit or binding point, if it has one.
    pub unit: Option<u32>,
    /// Whether the text states that unit. Otherwise the program must be given it.
    pub is_unit_declared: bool,
}

/// The kinds of OpenGL's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ResourceKind {
    /// A sampler, on a texture unit. An input attachment is one too.
    Texture,
    /// An image, on an image unit.
    Image,
    /// A uniform block.
    UniformBlock,
    /// A shader storage block.
    StorageBlock,
    /// An atomic counter.
    AtomicCounter,
    /// A loose uniform, a block as a uniform struct, or a flattened block.
    Uniform,
}

/// A number for each of OpenGL's sets of binding points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Units {
    pub textures: u32,
    pub images: u32,
    pub uniform_blocks: u32,
    pub storage_blocks: u32,
}

impl Units {
    /// The number for a kind of resource, if it has units.
    pub fn of(&mut self, kind: ResourceKind) -> Option<&mut u32> {
        match kind {
            ResourceKind::Texture => Some(&mut self.textures),
            ResourceKind::Image => Some(&mut self.images),
            ResourceKind::UniformBlock => Some(&mut self.uniform_blocks),
            ResourceKind::StorageBlock => Some(&mut self.storage_blocks),
            ResourceKind::AtomicCounter | ResourceKind::Uniform => None,
        }
    }
}

impl Interface {
    /// The first units after all of this shader's and after `units`: where the program's next stage can start.
    pub fn units_after(&self, mut units: Units) -> Units {
        for resource in &self.resources {
            if let (Some(next), Some(unit)) = (units.of(resource.kind), resource.unit) {
                *next = unit.saturating_add(resource.count).max(*next);
            }
        }
        units
    }

    /// The resources that have both a slot and a unit. Every target is in set 0.
    pub(super) fn binding_map(&self) -> BindingMap {
        let bind = |resource: &Resource| {
            let target = Slot { set: 0, binding: resource.unit? };
            let name = resource.source_name.clone();
            Some(Binding { name, source: resource.source?, element: None, part: Part::Whole, target, class: None })
        };
        BindingMap { resources: self.resources.iter().filter_map(bind).collect() }
    }
}
