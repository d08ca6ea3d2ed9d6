//! How numbers lie in memory: texel formats, and the layouts of buffer elements.

mod png;
mod scalar;
mod table;

use std::fmt;

pub(crate) use png::{png_size, read_png};
pub use scalar::{Number, Numeric, Scalar};
pub use table::Format;

/// What a texel's component means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Depth,
    Stencil,
}

/// A part of an image that is copied on its own. Its value is the `VkImageAspectFlagBits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Aspect {
    Color = 1,
    Depth = 2,
    Stencil = 4,
}

/// One number inside an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its type.
    pub scalar: Scalar,
    /// Where it starts, counting little-endian bits from the start of the element.
    pub bit_offset: usize,
    /// Its meaning, in a texel.
    pub channel: Option<Channel>,
}

impl Field {
    /// The bytes of an element that hold the field.
    pub fn bytes(&self) -> std::ops::Range<usize> {
        self.bit_offset / 8..(self.bit_offset + usize::from(self.scalar.bits)).div_ceil(8)
    }

    /// The field's bits in `element`, which must reach to the end of [`bytes`](Self::bytes).
    #[inline]
    pub fn load(&self, element: &[u8]) -> u64 {
        let word = match element[self.bytes()] {
            [a] => a.into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.bit_offset % 8) & self.scalar.mask()
    }

    /// Sets the field's bits in `element`, and leaves the others.
    #[inline]
    pub fn store(&self, element: &mut [u8], bits: u64) {
        let shift = self.bit_offset % 8;
        if (shift, self.scalar.bits) == (0, 32) {
            return element[self.bit_offset / 8..][..4].copy_from_slice(&(bits as u32).to_le_bytes());
        }
        let mask = (self.scalar.mask() << shift).to_le_bytes();
        let bits = (bits << shift).to_le_bytes();
        for ((byte, mask), bits) in element[self.bytes()].iter_mut().zip(mask).zip(bits) {
            *byte = *byte & !mask | bits & mask;
        }
    }
}

/// The numbers in one element of a buffer, or in one texel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// In the order in which a script lists their values. Never empty.
    pub fields: Vec<Field>,
    /// The bytes from one element to the next, padding included.
    pub stride: usize,
}

impl Layout {
    /// An element that is one number of whole bytes.
    pub fn scalar(scalar: Scalar) -> Self {
        Self { fields: vec![Field { scalar, bit_offset: 0, channel: None }], stride: scalar.size() }
    }

    /// The field that holds `channel`.
    pub fn channel(&self, channel: Channel) -> Option<&Field> {
        self.fields.iter().find(|field| field.channel == Some(channel))
    }
}

impl Format {
    /// Looks a format up by its Vulkan name, without `VK_FORMAT_`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// The format with `count` components of one type, in RGBA order.
    pub fn from_components(scalar: Scalar, count: usize) -> Option<Self> {
        let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
        let field =
            |(index, &channel)| Field { scalar, bit_offset: index * usize::from(scalar.bits), channel: Some(channel) };
        let fields: Vec<_> = channels.get(..count)?.iter().enumerate().map(field).collect();
        Self::ALL.iter().copied().find(|format| format.layout().fields == fields)
    }

    /// The bytes in one texel.
    pub fn size(self) -> usize {
        self.layout().stride
    }

    /// The texel that comes closest to a red, green, blue and alpha. Depth is taken from red.
    pub fn texel(self, color: [f64; 4]) -> Vec<u8> {
        let mut texel = vec![0; self.size()];
        for field in &self.layout().fields {
            let value = color[field.channel.map_or(0, |channel| channel as usize % 4)];
            field.store(&mut texel, field.scalar.nearest(value));
        }
        texel
    }

    /// The inverse of [`texel`](Self::texel), with 0 for a colour that the format lacks and 1 for alpha.
    pub fn color(self, texel: &[u8]) -> [f64; 4] {
        let mut color = [0.0, 0.0, 0.0, 1.0];
        for field in &self.layout().fields {
            color[field.channel.map_or(0, |channel| channel as usize % 4)] = field.scalar.value(field.load(texel));
        }
        color
    }

    /// How the first component is encoded.
    pub fn numeric(self) -> Numeric {
        self.layout().fields[0].scalar.numeric
    }

    /// The aspects of an image of this format, depth before stencil.
    pub fn aspects(self) -> &'static [Aspect] {
        let has = |channel| self.layout().channel(channel).is_some();
        match (has(Channel::Depth), has(Channel::Stencil)) {
            (false, false) => &[Aspect::Color],
            (true, false) => &[Aspect::Depth],
            (false, true) => &[Aspect::Stencil],
            (true, true) => &[Aspect::Depth, Aspect::Stencil],
        }
    }

    /// The format in which one aspect is copied to and from a buffer.
    pub fn aspect_format(self, aspect: Aspect) -> Self {
        match (self, aspect) {
            (_, Aspect::Stencil) => Self::S8_UINT,
            (Self::D16_UNORM_S8_UINT, _) => Self::D16_UNORM,
            (Self::D24_UNORM_S8_UINT, _) => Self::X8_D24_UNORM_PACK32,
            (Self::D32_SFLOAT_S8_UINT, _) => Self::D32_SFLOAT,
            _ => self,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
