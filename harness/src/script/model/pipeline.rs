//! Pipelines: a program with the resources and state that it runs with.

use super::{BufferId, FramebufferId, GraphicsState, ProgramId, SamplerId, Topology, Usage, Viewport};
use crate::format::Format;

/// All that a draw or dispatch needs, so that an engine makes one device pipeline for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    /// Its name in the script. Several pipelines share a name when commands vary the topology or vertex data.
    pub name: String,
    /// The shaders.
    pub program: ProgramId,
    /// Sorted by set and binding, with no repeats. Shaders need not use them all.
    pub bindings: Vec<Binding>,
    /// The host buffer whose contents are pushed, with zeros added up to a multiple of four bytes.
    pub push_constants: Option<BufferId>,
    /// Absent from a compute pipeline.
    pub graphics: Option<Graphics>,
}

/// The part of a pipeline that only draws have.
#[derive(Clone, Debug, PartialEq)]
pub struct Graphics {
    /// What is drawn to.
    pub framebuffer: FramebufferId,
    /// The vertex attributes, each with a vertex buffer binding of its own.
    pub vertex_inputs: Vec<VertexInput>,
    /// How vertices form primitives.
    pub topology: Topology,
    /// The fixed-function state.
    pub state: GraphicsState,
    /// The viewports after the first, which a shader selects with `ViewportIndex`.
    pub further_viewports: Vec<Viewport>,
    /// Present if draws are recorded with transform feedback.
    pub feedback: Option<Feedback>,
}

impl Graphics {
    /// One with a single viewport, whose draws are not recorded.
    pub fn new(
        framebuffer: FramebufferId,
        vertex_inputs: Vec<VertexInput>,
        topology: Topology,
        state: GraphicsState,
    ) -> Self {
        Self { framebuffer, vertex_inputs, topology, state, further_viewports: Vec::new(), feedback: None }
    }
}

/// Where transform feedback goes. Each draw starts at the beginning of the buffers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feedback {
    /// Each binding with its buffer.
    pub buffers: Vec<(u32, BufferId)>,
    /// Takes two `u32`: the primitives of stream 0 that were written, and those that were generated.
    pub counts: BufferId,
}

/// One vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexInput {
    /// The shader's input location.
    pub location: u32,
    /// The data.
    pub buffer: BufferId,
    /// The attribute's format.
    pub format: Format,
    /// Where the first value starts, in bytes.
    pub offset: u32,
    /// The bytes from one value to the next.
    pub stride: u32,
    /// What advances to the next value.
    pub rate: InputRate,
}

/// A `VkVertexInputRate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum InputRate {
    Vertex,
    Instance,
}

/// The attachments of a draw or clear. All have this size at their mip level, and those drawn to have this sample count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Framebuffer {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The layers that a shader selects with `Layer`.
    pub layers: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// Sorted by location. Locations may have gaps.
    pub colors: Vec<ColorAttachment>,
    /// An image with a depth aspect, a stencil aspect or both.
    pub depth_stencil: Option<BufferId>,
    /// The input attachments, each with its index, and sorted by that. They have one level and any sample count, and
    /// are not drawn to.
    pub inputs: Vec<(u32, BufferId)>,
}

impl Framebuffer {
    /// Each image that is attached, and how.
    pub fn attachments(&self) -> impl Iterator<Item = (BufferId, Usage)> {
        let colors = self.colors.iter().flat_map(|color| [Some(color.image), color.resolve]).flatten();
        let depth_stencil = self.depth_stencil.map(|image| (image, Usage::DEPTH_STENCIL_ATTACHMENT));
        let inputs = self.inputs.iter().map(|&(_, image)| (image, Usage::INPUT_ATTACHMENT));
        colors.map(|image| (image, Usage::COLOR_ATTACHMENT)).chain(depth_stencil).chain(inputs)
    }
}

/// A colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorAttachment {
    /// The fragment shader's output location.
    pub location: u32,
    /// The image.
    pub image: BufferId,
    /// The level that is drawn to.
    pub mip_level: u32,
    /// The first layer that is drawn to.
    pub layer: u32,
    /// The single-sampled image that each draw and clear resolves to.
    pub resolve: Option<BufferId>,
}

/// A descriptor, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// The type of every element.
    pub kind: DescriptorKind,
    /// At least one.
    pub elements: Vec<Descriptor>,
}

/// A `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    UniformBufferDynamic,
    StorageBufferDynamic,
    InputAttachment,
}

impl DescriptorKind {
    /// How such a descriptor uses its buffer.
    pub fn usage(self) -> Usage {
        match self {
            Self::Sampler => Usage::empty(),
            Self::CombinedImageSampler | Self::SampledImage => Usage::SAMPLED_IMAGE,
            Self::StorageImage => Usage::STORAGE_IMAGE,
            Self::UniformTexelBuffer => Usage::UNIFORM_TEXEL,
            Self::StorageTexelBuffer => Usage::STORAGE_TEXEL,
            Self::UniformBuffer | Self::UniformBufferDynamic => Usage::UNIFORM,
            Self::StorageBuffer | Self::StorageBufferDynamic => Usage::STORAGE,
            Self::InputAttachment => Usage::INPUT_ATTACHMENT,
        }
    }
}

/// What one descriptor refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// The shader sees `size` bytes from `offset + dynamic_offset`, which lie inside the buffer.
    Buffer {
        /// The buffer.
        buffer: BufferId,
        /// The descriptor's own offset.
        offset: u64,
        /// The descriptor's range.
        size: u64,
        /// The offset given when binding. Zero unless the kind is dynamic.
        dynamic_offset: u32,
    },
    /// A whole buffer, seen as texels of its format.
    TexelBuffer(BufferId),
    /// An image from one mip level on. A shader sees the depth aspect of an image that also has stencil.
    Image {
        /// The image.
        image: BufferId,
        /// The first level of the view.
        base_mip_level: u32,
        /// Present in a combined image sampler.
        sampler: Option<SamplerId>,
    },
    /// A sampler alone.
    Sampler(SamplerId),
}

impl Descriptor {
    /// The buffer or image, if there is one.
    pub fn buffer(&self) -> Option<BufferId> {
        match *self {
            Self::Buffer { buffer, .. } | Self::TexelBuffer(buffer) | Self::Image { image: buffer, .. } => Some(buffer),
            Self::Sampler(_) => None,
        }
    }
}
