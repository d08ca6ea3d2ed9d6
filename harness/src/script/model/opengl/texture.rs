//! The textures and framebuffers of an OpenGL-style case.

use crate::format::{Channel, Format};
use crate::script::{AddressMode, CompareOp, Filter};

/// An index into [`Case::textures`](super::Case::textures).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub usize);

/// A texture or a renderbuffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// What it is bound as.
    pub target: Target,
    /// Its internal format, and that of its data.
    pub format: Format,
    /// The width, height and depth of its first level, as `glTexImage` takes them: layers count as the last that is used.
    pub size: [u32; 3],
    /// The number of the first level that it has.
    pub first_level: u32,
    /// The texels of each level, tightly packed, bottom row first. A cube's are its six faces in turn.
    pub levels: Vec<Vec<u8>>,
    /// More than 1 only in a renderbuffer.
    pub samples: u32,
    /// Whether `glTexStorage` makes it, so that it is complete with the levels that it has.
    pub is_immutable: bool,
}

impl Texture {
    /// A mutable texture of one level.
    pub fn new(target: Target, format: Format, size: [u32; 3], texels: Vec<u8>) -> Self {
        Self { target, format, size, first_level: 0, levels: vec![texels], samples: 1, is_immutable: false }
    }

    /// Its size so many levels after the first.
    pub fn extent(&self, level: u32) -> [u32; 3] {
        let axes = self.target.axes();
        std::array::from_fn(|axis| if axis < axes { (self.size[axis] >> level).max(1) } else { self.size[axis] })
    }
}

/// A texture target. Its value is the `GLenum`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Target {
    D1 = 0x0DE0,
    D2 = 0x0DE1,
    D3 = 0x806F,
    Rectangle = 0x84F5,
    /// Its depth is 6.
    Cube = 0x8513,
    D1Array = 0x8C18,
    D2Array = 0x8C1A,
    CubeArray = 0x9009,
    Renderbuffer = 0x8D41,
}

impl Target {
    /// How many of its sizes shrink from level to level.
    pub fn axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }
}

/// The parameters of a texture. The default is OpenGL's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Sampling {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    /// Absent if only the base level is sampled.
    pub mipmap_filter: Option<Filter>,
    /// For s, t and r.
    pub wrap: [AddressMode; 3],
    pub border_color: [f32; 4],
    pub lod_bias: f32,
    pub base_level: u32,
    pub max_level: u32,
    /// Present if `GL_TEXTURE_COMPARE_MODE` is on.
    pub compare: Option<CompareOp>,
    /// Absent for the context's default: luminance with the compatibility profile, and red otherwise.
    pub depth_mode: Option<DepthMode>,
    /// What is read as red.
    pub red: Channel,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            mag_filter: Filter::Linear,
            min_filter: Filter::Nearest,
            mipmap_filter: Some(Filter::Linear),
            wrap: [AddressMode::Repeat; 3],
            border_color: [0.0; 4],
            lod_bias: 0.0,
            base_level: 0,
            max_level: 1000,
            compare: None,
            depth_mode: None,
            red: Channel::Red,
        }
    }
}

impl Sampling {
    /// The nearest texel of the base level, clamped to the edge.
    pub fn nearest() -> Self {
        Self {
            mag_filter: Filter::Nearest,
            mipmap_filter: None,
            wrap: [AddressMode::ClampToEdge; 3],
            ..Self::default()
        }
    }
}

/// `GL_DEPTH_TEXTURE_MODE`. Its value is the `GLenum`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DepthMode {
    Red = 0x1903,
    Alpha = 0x1906,
    Luminance = 0x1909,
    Intensity = 0x8049,
}

/// What is drawn to or read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Framebuffer {
    /// The window.
    Window,
    /// The colour attachment of each draw buffer. At least one is present, and there is no depth buffer.
    Attachments(Vec<Option<Attachment>>),
}

/// An image of a texture that is attached to a framebuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// The texture.
    pub texture: TextureId,
    /// Its level.
    pub level: u32,
    /// Its layer, slice or face, which is also what a probe reads. Absent in a layered attachment, where that is 0.
    pub layer: Option<u32>,
}
