//! Buffers, images and samplers.

use std::ops::Range;

use super::CompareOp;
use crate::format::{Aspect, Format, Layout, Numeric, Scalar};

bitflags::bitflags! {
    /// Every way in which a script's commands use a buffer on the device.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Usage: u16 {
        /// A uniform buffer.
        const UNIFORM = 1;
        /// A storage buffer.
        const STORAGE = 1 << 1;
        /// A uniform texel buffer.
        const UNIFORM_TEXEL = 1 << 2;
        /// A storage texel buffer.
        const STORAGE_TEXEL = 1 << 3;
        /// Vertex data.
        const VERTEX = 1 << 4;
        /// Index data.
        const INDEX = 1 << 5;
        /// A sampled image, with or without a combined sampler.
        const SAMPLED_IMAGE = 1 << 6;
        /// A storage image.
        const STORAGE_IMAGE = 1 << 7;
        /// A colour attachment or resolve target.
        const COLOR_ATTACHMENT = 1 << 8;
        /// A depth and stencil attachment.
        const DEPTH_STENCIL_ATTACHMENT = 1 << 9;
        /// What transform feedback records, or its counts.
        const FEEDBACK = 1 << 10;
        /// An input attachment.
        const INPUT_ATTACHMENT = 1 << 11;
        /// The uses that need a device buffer.
        const LINEAR = 0x43f;
        /// The uses that need a device image.
        const IMAGE = 0xbc0;
        /// The uses that can change the contents.
        const WRITABLE = Self::STORAGE.bits() | Self::STORAGE_TEXEL.bits() | Self::STORAGE_IMAGE.bits()
            | Self::COLOR_ATTACHMENT.bits() | Self::DEPTH_STENCIL_ATTACHMENT.bits() | Self::FEEDBACK.bits();
    }
}

/// Named memory: a buffer, an image, or both. One with no usage lives on the host alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    /// Its name in the script.
    pub name: String,
    /// One element as a script lists its values: a packed texel is one integer, and a depth-stencil texel is its depth.
    pub layout: Layout,
    /// The element as a texel. Always present on an image or a texel buffer.
    pub format: Option<Format>,
    /// The size in bytes, which is not zero if there is any usage, and need not be a multiple of four.
    pub size: usize,
    /// The first contents. Bytes past its end are zero.
    pub data: Vec<u8>,
    /// The size as an image. Always present when the usage includes [`Usage::IMAGE`].
    pub image: Option<ImageShape>,
    /// How the device uses it.
    pub usage: Usage,
}

impl Buffer {
    /// Whether it is an image that cannot be copied to or from the host.
    pub fn is_multisampled(&self) -> bool {
        self.image.is_some_and(|shape| shape.samples > 1)
    }

    /// All its bytes before any command.
    pub fn contents(&self) -> Vec<u8> {
        let mut bytes = self.data.clone();
        bytes.resize(self.size, 0);
        bytes
    }

    /// Whether each of its channels is a level of 255.
    pub fn has_byte_levels(&self) -> bool {
        self.layout.fields.iter().all(|field| field.scalar == Scalar { numeric: Numeric::Unorm, bits: 8 })
    }

    /// Each plane of the image with its place in the buffer's bytes: level by level, depth before stencil.
    pub fn planes(&self) -> Vec<(Plane, Range<usize>)> {
        let (Some(shape), Some(format)) = (self.image, self.format) else { return Vec::new() };
        let mut planes = Vec::new();
        let mut start = 0;
        for level in 0..shape.mip_levels {
            for &aspect in format.aspects() {
                let end = start + shape.texels(level) * format.aspect_format(aspect).size();
                planes.push((Plane { level, aspect }, start..end));
                start = end;
            }
        }
        planes
    }
}

/// How a texel is addressed. Its value is the `VkImageViewType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Dimension {
    One = 0,
    Two = 1,
    Three = 2,
    Cube = 3,
    OneArray = 4,
    TwoArray = 5,
    CubeArray = 6,
}

impl Dimension {
    /// That of one layer or face. Its value is the `VkImageType`.
    pub fn of_layer(self) -> Self {
        match self {
            Self::One | Self::OneArray => Self::One,
            Self::Three => Self::Three,
            _ => Self::Two,
        }
    }
}

/// The size of an image. Every count is at least 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct ImageShape {
    pub dimension: Dimension,
    pub width: u32,
    pub height: u32,
    /// The slices, or else the layers or faces.
    pub depth: u32,
    pub mip_levels: u32,
    pub samples: u32,
}

impl ImageShape {
    /// A single-sampled two-dimensional image with one level.
    pub fn flat(width: u32, height: u32) -> Self {
        Self { dimension: Dimension::Two, width, height, depth: 1, mip_levels: 1, samples: 1 }
    }

    /// The width, height and depth of a mip level.
    #[inline]
    pub fn extent(&self, level: u32) -> [u32; 3] {
        let halved = |size: u32| (size >> level).max(1);
        [
            halved(self.width),
            halved(self.height),
            if self.dimension == Dimension::Three { halved(self.depth) } else { self.depth },
        ]
    }

    /// The number of layers, counting each face of a cube.
    pub fn layers(&self) -> u32 {
        if self.dimension == Dimension::Three { 1 } else { self.depth }
    }

    /// The number of texels in a mip level.
    pub fn texels(&self, level: u32) -> usize {
        self.extent(level).iter().map(|&size| size as usize).product()
    }
}

/// One aspect of one mip level: what a single copy moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plane {
    /// The mip level.
    pub level: u32,
    /// The aspect, whose texels have the format [`Format::aspect_format`].
    pub aspect: Aspect,
}

/// A `VkFilter` or `VkSamplerMipmapMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Filter {
    Nearest,
    Linear,
}

/// A `VkSamplerAddressMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AddressMode {
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    ClampToBorder,
    MirrorClampToEdge,
}

/// A `VkBorderColor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BorderColor {
    FloatTransparentBlack,
    IntTransparentBlack,
    FloatOpaqueBlack,
    IntOpaqueBlack,
    FloatOpaqueWhite,
    IntOpaqueWhite,
}

/// A sampler, with the members of `VkSamplerCreateInfo`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mipmap_filter: Filter,
    /// For u, v and w.
    pub address_modes: [AddressMode; 3],
    pub border_color: BorderColor,
    /// Takes the place of `border_color`.
    pub custom_border: Option<[f32; 4]>,
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    pub normalized_coordinates: bool,
    /// Makes it a comparison sampler.
    pub compare: Option<CompareOp>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            mipmap_filter: Filter::Nearest,
            address_modes: [AddressMode::Repeat; 3],
            border_color: BorderColor::FloatTransparentBlack,
            custom_border: None,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: 1.0,
            normalized_coordinates: true,
            compare: None,
        }
    }
}
