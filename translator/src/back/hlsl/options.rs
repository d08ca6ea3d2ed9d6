//! How to translate to HLSL.

use std::str::FromStr;

use super::{Linkage, Register};
use crate::back::Slot;
use crate::back::text::Style;
use crate::{Error, Feature, Language};

/// A Shader Model, from 3.0 to 6.9.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderModel(u8);

impl ShaderModel {
    /// The number of each model, such as 51 for 5.1.
    pub const NUMBERS: &[u16] = &[30, 40, 41, 50, 51, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69];

    /// The model with one of the [`Self::NUMBERS`].
    pub fn new(number: u16) -> Option<Self> {
        Self::NUMBERS.contains(&number).then_some(Self(number as u8))
    }

    /// Its number, such as 51 for 5.1.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// Whether it is Direct3D 9's.
    pub const fn is_legacy(self) -> bool {
        self.0 < 40
    }

    /// Whether registers have spaces, and resources can be indexed.
    pub const fn has_spaces(self) -> bool {
        self.0 >= 51
    }
}

impl FromStr for ShaderModel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let model = text.parse().ok().and_then(Self::new);
        model.ok_or_else(|| "the Shader Models are 30, 40, 41, 50, 51 and 60 to 69".to_owned())
    }
}

/// What compiles the HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consumer {
    /// FXC or DXC, for Direct3D.
    Direct3d,
    /// A compiler that makes Vulkan's SPIR-V, such as DXC or Slang. The text gains `[[vk::...]]` attributes, and follows
    /// Vulkan where a system value differs from Direct3D's.
    Vulkan,
    /// glslang, for Vulkan. What its HLSL front end gets wrong is written another way, and what it lacks is refused.
    Glslang,
}

bitflags::bitflags! {
    /// The declarations that get no `register`, so that the compiler chooses one.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Automatic: u8 {
        /// The push constants.
        const PUSH_CONSTANTS = 1;
        /// Other constant buffers.
        const CONSTANT_BUFFERS = 1 << 1;
        /// Shader resource views.
        const SHADER_RESOURCES = 1 << 2;
        /// Unordered access views.
        const UNORDERED_ACCESS = 1 << 3;
        /// Samplers.
        const SAMPLERS = 1 << 4;
    }
}

/// A vertex input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// The one at this location.
    Location(u32),
    /// The one with this name.
    Named(String),
}

/// The register that the caller wants for a descriptor, or for the part of it that has the register's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Where the source binds it.
    pub source: Slot,
    /// Where it goes.
    pub register: Register,
}

/// A sampler that is an element of a heap, as wgpu binds them.
///
/// The heap is 2048 plain samplers from `s0`, and as many that compare from `s2048`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeapSampler {
    /// Where the source binds it.
    pub source: Slot,
    /// The space and index of the `t` register of a `StructuredBuffer<uint>`.
    pub indices: Slot,
    /// The element of that buffer which says where in the heap the sampler is.
    pub position: u32,
}

/// The choices that HLSL output offers. The defaults keep the shader's meaning on Direct3D 12, or refuse it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The default is 5.1.
    pub shader_model: ShaderModel,
    /// What will compile the text.
    pub consumer: Consumer,
    /// Drops a point size other than 1, and gives the centre as a point's coordinate. That is right unless points are
    /// drawn.
    pub drop_points: bool,
    /// Counts vertices and instances from the first of the draw, as Direct3D does, and not from the first of the
    /// buffer. That is right if draws start at zero, and saves supplying [`Supplied::VertexInfo`](super::Supplied).
    pub assume_zero_bases: bool,
    /// Negates the position's y.
    pub flip_y: bool,
    /// Maps the position's depth from OpenGL's `-w..w` to `0..w`.
    pub fix_clip_space: bool,
    /// Declares each uniform block, and the push constants, as one uniform array of vectors.
    pub flatten_uniform_blocks: bool,
    /// Plainer ways to print.
    pub style: Style,
    /// Declares even a read-only storage buffer as an unordered access view.
    pub buffers_as_unordered_access: bool,
    /// Declares a read-only storage image as a shader resource view.
    pub read_only_images_as_resources: bool,
    /// The semantics of vertex inputs, in place of `TEXCOORD` and the location. Each must be an identifier.
    pub vertex_semantics: Vec<(Attribute, String)>,
    /// Gives the columns of a matrix vertex input a semantic each, `TEXCOORD2` and `TEXCOORD3`, in place of
    /// `TEXCOORD2_0` and `TEXCOORD2_1`.
    pub flatten_matrix_semantics: bool,
    /// Calls the entry point what the source does, and not `main`.
    pub keep_entry_name: bool,
    /// What gets no register.
    pub automatic: Automatic,
    /// Registers for descriptors. The others take their binding as the index and their set as the space.
    pub placements: Vec<Placement>,
    /// The samplers that have no register of their own. None may be an array.
    pub heap_samplers: Vec<HeapSampler>,
    /// The space and index of the push constants' register, in place of the first free one.
    pub push_constants: Option<Slot>,
    /// The same for the buffer that the host [supplies](super::Supplied).
    pub supplied: Option<Slot>,
    /// The IDs and bits of specialization constants, which become the defaults of their macros.
    pub specialization: Vec<(u32, u64)>,
    /// What the rest of the pipeline decides.
    pub linkage: Linkage,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            shader_model: ShaderModel(51),
            consumer: Consumer::Direct3d,
            drop_points: false,
            assume_zero_bases: false,
            flip_y: false,
            fix_clip_space: false,
            flatten_uniform_blocks: false,
            style: Style::default(),
            buffers_as_unordered_access: false,
            read_only_images_as_resources: false,
            vertex_semantics: Vec::new(),
            flatten_matrix_semantics: false,
            keep_entry_name: false,
            automatic: Automatic::empty(),
            placements: Vec::new(),
            heap_samplers: Vec::new(),
            push_constants: None,
            supplied: None,
            specialization: Vec::new(),
            linkage: Linkage::default(),
        }
    }
}

impl Options {
    pub(super) fn for_vulkan(&self) -> bool {
        self.consumer != Consumer::Direct3d
    }

    pub(super) fn for_glslang(&self) -> bool {
        self.consumer == Consumer::Glslang
    }

    /// Refuses a feature if the text is for glslang.
    #[inline]
    pub(super) fn beyond_glslang(&self, feature: &'static str) -> crate::Result<()> {
        if self.for_glslang() {
            Err(Error::inexpressible(Language::HlslForGlslang, Feature::NotInGlslang(feature)))
        } else {
            Ok(())
        }
    }
}
