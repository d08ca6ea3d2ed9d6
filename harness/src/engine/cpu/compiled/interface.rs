//! From a compiled shader's description to the engine's: which word or built-in holds each of the engine's scalars.

use std::mem::offset_of;

use shaderproof_translator::back::cpp::Features;
use shaderproof_translator::ir::{BuiltIn, Mode, Qualifiers, Scalar};

use super::abi::{self, BuiltIns};
use crate::engine::cpu::{Interface, Slot, Varying};

/// The qualifier of each bit of `sp_interpolation`.
const QUALIFIERS: [Qualifiers; 4] =
    [Qualifiers::FLAT, Qualifiers::NO_PERSPECTIVE, Qualifiers::CENTROID, Qualifiers::SAMPLE];

const MODES: [(Features, Mode); 3] = [
    (Features::EARLY_TESTS, Mode::EarlyFragmentTests),
    (Features::POST_DEPTH_COVERAGE, Mode::PostDepthCoverage),
    (Features::DERIVATIVE_QUADS, Mode::DerivativeGroupQuads),
];

/// Where an invocation keeps one scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// A word of its built-ins.
    BuiltIn(usize),
    /// A word of its inputs or outputs.
    Word(usize),
    /// Two of those, low first.
    Pair(usize),
}

/// The inputs or the outputs.
#[derive(Default)]
pub struct Side {
    varyings: Vec<Varying>,
    /// One for each of the engine's scalars.
    pub homes: Vec<Home>,
    /// How many words the shader reaches.
    pub words: usize,
}

impl Side {
    fn new(varyings: &[abi::Varying], words: u32) -> Self {
        let mut side = Self { words: words as usize, ..Self::default() };
        for varying in varyings {
            let abi::Varying { location, component, index, .. } = *varying;
            let scalar = match abi::scalar(varying.scalar) {
                scalar if scalar.bits() >= 32 => scalar,
                scalar if scalar.is_float() => Scalar::F32,
                scalar if scalar.is_signed() => Scalar::I32,
                _ => Scalar::U32,
            };
            let has = |&(bit, _): &(u32, Qualifiers)| varying.interpolation >> bit & 1 != 0;
            let qualifiers = (0..).zip(QUALIFIERS).filter(has).map(|(_, qualifier)| qualifier).collect();
            let (first, width) =
                (4 * (location as usize + index as usize) + component as usize, scalar.bytes() as usize / 4);
            for count in 0..varying.components {
                let (slot, word) = (Slot::Location { location, component, index }, first + count as usize * width);
                side.varyings.push(Varying { slot: slot.after(count, scalar), scalar, qualifiers });
                side.homes.push(if width == 2 { Home::Pair(word) } else { Home::Word(word) });
                side.words = side.words.max(word + width);
            }
        }
        side
    }

    fn add(&mut self, built_in: BuiltIn, scalar: Scalar, offset: usize, count: u32) {
        for element in 0..count {
            self.varyings.push(Varying {
                slot: Slot::BuiltIn(built_in, element),
                scalar,
                qualifiers: Qualifiers::empty(),
            });
            self.homes.push(Home::BuiltIn(offset / 4 + element as usize));
        }
    }
}

/// Adds built-ins to a side, each as `BuiltIn: Scalar field * count`.
macro_rules! built_ins {
    ($side:expr; $($built_in:ident: $scalar:ident $field:ident * $count:expr),* $(,)?) => {{
        $($side.add(BuiltIn::$built_in, Scalar::$scalar, offset_of!(BuiltIns, $field), $count);)*
    }};
}

/// The engine's interface, with the homes of its inputs and of its outputs.
pub fn describe(shader: &abi::Shader, inputs: &[abi::Varying], outputs: &[abi::Varying]) -> (Interface, [Side; 2]) {
    let (mut inputs, mut outputs) = (Side::new(inputs, shader.input_words), Side::new(outputs, shader.output_words));
    let features = Features::from_bits_retain(shader.features);
    let has = |feature| u32::from(features.contains(feature));
    let [clips, culls] = [shader.clip_distances, shader.cull_distances].map(|count| count.min(abi::DISTANCES as u32));
    let reads_others = shader.stage != abi::FRAGMENT || !features.contains(Features::NO_OTHER_BUILT_INS);
    if reads_others {
        built_ins!(inputs; SubgroupSize: U32 subgroup_size * 1, SubgroupLocalInvocationId: U32 subgroup_lane * 1);
    }
    match shader.stage {
        abi::VERTEX => {
            built_ins!(inputs;
                VertexIndex: I32 vertex_index * 1, InstanceIndex: I32 instance_index * 1,
                BaseVertex: I32 base_vertex * 1, BaseInstance: I32 base_instance * 1,
                DrawIndex: I32 draw_index * 1, ViewIndex: I32 view_index * 1,
            );
            built_ins!(outputs;
                Position: F32 position * 4, PointSize: F32 point_size * has(Features::WRITES_POINT_SIZE),
                ClipDistance: F32 clip_distance * clips, CullDistance: F32 cull_distance * culls,
                Layer: I32 layer * has(Features::WRITES_LAYER),
                ViewportIndex: I32 viewport_index * has(Features::WRITES_VIEWPORT),
            );
        }
        abi::FRAGMENT => {
            built_ins!(inputs;
                FragCoord: F32 frag_coord * 4 * (1 - has(Features::NO_FRAG_COORD)),
                ClipDistance: F32 clip_distance * clips, CullDistance: F32 cull_distance * culls,
                BaryCoord: F32 barycentric * 3 * has(Features::BARYCENTRICS),
                BaryCoordNoPersp: F32 linear_barycentric * 3 * has(Features::BARYCENTRICS),
                SampleId: I32 sample_id * has(Features::PER_SAMPLE),
                SamplePosition: F32 sample_position * 2 * has(Features::PER_SAMPLE),
            );
            if reads_others {
                built_ins!(inputs;
                    PointCoord: F32 point_coord * 2, FrontFacing: Bool front_facing * 1,
                    PrimitiveId: I32 primitive_id * 1, SampleMask: U32 coverage * 1, Layer: I32 layer * 1,
                    ViewportIndex: I32 viewport_index * 1, ViewIndex: I32 view_index * 1,
                );
            }
            built_ins!(outputs;
                FragDepth: F32 frag_depth * has(Features::WRITES_DEPTH),
                SampleMask: U32 sample_mask * has(Features::WRITES_SAMPLE_MASK),
                FragStencilRef: U32 stencil_reference * has(Features::WRITES_STENCIL),
            );
        }
        _ => built_ins!(inputs;
            NumWorkgroups: U32 workgroup_count * 3, WorkgroupId: U32 workgroup_id * 3,
            LocalInvocationId: U32 local_id * 3, NumSubgroups: U32 subgroup_count * 1, SubgroupId: U32 subgroup_id * 1,
        ),
    }
    let interface = Interface {
        inputs: std::mem::take(&mut inputs.varyings),
        outputs: std::mem::take(&mut outputs.varyings),
        workgroup_size: shader.workgroup_size,
        modes: MODES.into_iter().filter(|mode| features.contains(mode.0)).map(|mode| mode.1).collect(),
    };
    (interface, [inputs, outputs])
}
