//! Where wgpu's backends put the bindings of a pipeline layout. A finished shader must ask for them there.
//!
//! wgpu documents none of this. It is what `create_pipeline_layout` does in each backend of `wgpu-hal` 31, for layouts
//! without dynamic offsets or binding arrays.

use std::collections::BTreeMap;

use shaderproof_translator::back::Slot;
use shaderproof_translator::back::wgsl::{BufferUsage, ResourceKind};

use crate::script::Stage;

/// The bindings of a program. Each belongs to one stage.
#[derive(Clone, Debug, Default)]
pub struct Numbering {
    bindings: BTreeMap<Slot, (Stage, ResourceKind)>,
    /// Whether any stage has push constants.
    pub has_immediates: bool,
}

/// A register of Direct3D 12.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// Its class.
    pub class: RegisterClass,
    /// Its number.
    pub index: u32,
    /// Its space.
    pub space: u32,
}

/// A class of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterClass {
    /// `b`: a constant buffer.
    Constants,
    /// `t`: a texture, or a byte-address buffer that is only read.
    View,
    /// `u`: a storage texture whatever its access, or a byte-address buffer that may be written.
    Unordered,
}

/// What a root signature of wgpu's holds. The semantic of the vertex input at location `n` is `LOCn`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Direct3d {
    /// The push constants.
    pub immediates: Option<Register>,
    /// Each buffer and texture.
    pub registers: BTreeMap<Slot, Register>,
    /// For each sampler, a `StructuredBuffer<uint>` and the element of it that holds the sampler's index in the heap.
    ///
    /// The heap is `SamplerState[2048]` at `s0` and `SamplerComparisonState[2048]` at `s2048`, both in space 0.
    pub samplers: BTreeMap<Slot, (Register, u32)>,
    /// Three words: a draw's first vertex and first instance, or a dispatch's numbers of workgroups.
    pub special_constants: Register,
}

/// The argument table of one Metal function. The attribute of the vertex input at location `n` is `n`.
///
/// wgpu gives a finished shader neither the sizes of its buffers nor threadgroup memory as an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metal {
    /// The buffer that holds the push constants.
    pub immediates: Option<u32>,
    /// The index of each binding among the buffers, the textures or the samplers.
    pub indices: BTreeMap<Slot, u32>,
}

impl Numbering {
    /// Adds a binding to a set, and returns its place. Vulkan gets that as it is, since wgpu closes any gaps there.
    pub fn add(&mut self, set: u32, stage: Stage, kind: ResourceKind) -> Slot {
        let slot = Slot { set, binding: self.bindings.keys().filter(|slot| slot.set == set).count() as u32 };
        self.bindings.insert(slot, (stage, kind));
        slot
    }

    /// The numbering on Direct3D 12, which all stages share.
    pub fn direct3d(&self) -> Direct3d {
        let after_immediates = u32::from(self.has_immediates);
        let mut next = [after_immediates, 0, 0];
        let mut take = |class: RegisterClass| {
            next[class as usize] += 1;
            let space = if class == RegisterClass::Constants { after_immediates } else { 0 };
            Register { class, index: next[class as usize] - 1, space }
        };
        let (mut registers, mut samplers) = (BTreeMap::new(), BTreeMap::new());
        for set in Vec::from_iter(&self.bindings).chunk_by(|first, second| first.0.set == second.0.set) {
            let mut own_samplers = Vec::new();
            for &(&slot, &(_, kind)) in set {
                let class = match kind {
                    ResourceKind::Sampler { .. } => {
                        own_samplers.push(slot);
                        continue;
                    }
                    ResourceKind::Buffer { usage: BufferUsage::Uniform, .. } => RegisterClass::Constants,
                    ResourceKind::Buffer { usage: BufferUsage::ReadOnlyStorage, .. } | ResourceKind::Texture { .. } => {
                        RegisterClass::View
                    }
                    ResourceKind::Buffer { .. } | ResourceKind::StorageTexture { .. } => RegisterClass::Unordered,
                };
                registers.insert(slot, take(class));
            }
            if !own_samplers.is_empty() {
                let indices = take(RegisterClass::View);
                samplers.extend(own_samplers.into_iter().zip(0..).map(|(slot, element)| (slot, (indices, element))));
            }
        }
        let immediates =
            self.has_immediates.then_some(Register { class: RegisterClass::Constants, index: 0, space: 0 });
        Direct3d { immediates, registers, samplers, special_constants: take(RegisterClass::Constants) }
    }

    /// The numbering of one stage on Metal. Push constants take the first buffer of every stage, if any has them.
    pub fn metal(&self, stage: Stage) -> Metal {
        let (mut buffers, mut textures, mut samplers) = (u32::from(self.has_immediates), 0, 0);
        let own = self.bindings.iter().filter(|(_, (own, _))| *own == stage).map(|(&slot, (_, kind))| {
            let next = match kind {
                ResourceKind::Buffer { .. } => &mut buffers,
                ResourceKind::Texture { .. } | ResourceKind::StorageTexture { .. } => &mut textures,
                ResourceKind::Sampler { .. } => &mut samplers,
            };
            *next += 1;
            (slot, *next - 1)
        });
        Metal { indices: own.collect(), immediates: self.has_immediates.then_some(0) }
    }
}

#[cfg(test)]
mod tests {
    use shaderproof_translator::back::wgsl::{SampleType, ViewDimension};

    use super::RegisterClass::{Constants, Unordered, View};
    use super::*;

    fn program(has_immediates: bool) -> Numbering {
        let buffer = |usage| ResourceKind::Buffer { usage, minimum_size: 4, is_measured: false };
        let (dimension, sample) = (ViewDimension::D2, SampleType::Float);
        let texture = ResourceKind::Texture { dimension, sample, is_multisampled: false, assumes_one_level: false };
        let sampler = ResourceKind::Sampler { is_comparison: false };
        let mut numbering = Numbering { has_immediates, ..Numbering::default() };
        for (set, stage, kind, binding) in [
            (2, Stage::Vertex, buffer(BufferUsage::ReadOnlyStorage), 0),
            (0, Stage::Vertex, buffer(BufferUsage::Uniform), 0),
            (0, Stage::Fragment, sampler, 1),
            (0, Stage::Fragment, texture, 2),
            (0, Stage::Fragment, sampler, 3),
            (2, Stage::Fragment, buffer(BufferUsage::Storage), 1),
        ] {
            assert_eq!(numbering.add(set, stage, kind), Slot { set, binding });
        }
        numbering
    }

    #[test]
    fn direct3d_counts_through_the_sets_and_ends_each_with_its_samplers() {
        let parts = |register: &Register| (register.class, register.index, register.space);
        let plain = program(false).direct3d();
        let registers: Vec<_> = plain.registers.values().map(parts).collect();
        assert_eq!(registers, [(Constants, 0, 0), (View, 0, 0), (View, 2, 0), (Unordered, 0, 0)]);
        let samplers: Vec<_> = plain.samplers.values().map(|(indices, element)| (parts(indices), *element)).collect();
        assert_eq!(samplers, [((View, 1, 0), 0), ((View, 1, 0), 1)]);
        assert_eq!((plain.immediates, parts(&plain.special_constants)), (None, (Constants, 1, 0)));

        let pushed = program(true).direct3d();
        assert_eq!(pushed.immediates.as_ref().map(parts), Some((Constants, 0, 0)));
        assert_eq!(parts(&pushed.registers[&Slot::default()]), (Constants, 1, 1));
        assert_eq!(parts(&pushed.special_constants), (Constants, 2, 1));
    }

    #[test]
    fn metal_counts_each_stage_apart() {
        let indices =
            |has_immediates, stage| Vec::from_iter(program(has_immediates).metal(stage).indices.into_values());
        assert_eq!(indices(false, Stage::Vertex), [0, 1]);
        assert_eq!(indices(true, Stage::Vertex), [1, 2]);
        assert_eq!(indices(true, Stage::Fragment), [0, 0, 1, 1]);
    }
}
