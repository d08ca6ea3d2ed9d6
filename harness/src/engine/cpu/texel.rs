//! Between stored texels and the values that shaders see.

use shaderproof_translator::ir::Scalar;

use super::{Bytes, Vector};
use crate::format::{Field, Format, Layout, Numeric};

/// The bytes of the largest texel.
const LARGEST: usize = 32;

/// The least `f32` that has no fraction.
const WHOLE: f32 = 8_388_608.0;

/// A stored texel, apart from its image.
pub(super) type Stored = [u8; LARGEST];

/// Reads and writes the texels of one format.
#[derive(Clone, Copy, Debug)]
pub(super) struct Codec {
    pub layout: &'static Layout,
    pub is_integer: bool,
    /// The byte of each component, in the usual format of four 8-bit fractions.
    bytes: Option<[u8; 4]>,
}

impl Codec {
    pub fn new(format: Format) -> Self {
        let bytes = match format {
            Format::R8G8B8A8_UNORM => Some([0, 1, 2, 3]),
            Format::B8G8R8A8_UNORM => Some([2, 1, 0, 3]),
            _ => None,
        };
        Self { layout: format.layout(), is_integer: matches!(format.numeric(), Numeric::Uint | Numeric::Sint), bytes }
    }

    #[inline]
    pub fn size(self) -> usize {
        self.layout.stride
    }

    /// Each field with its component of a colour. Depth and stencil are red.
    #[inline]
    pub fn fields(self) -> impl Iterator<Item = (&'static Field, usize)> {
        let component = |field: &Field| field.channel.map(|channel| channel as usize).filter(|&index| index < 4);
        self.layout.fields.iter().map(move |field| (field, component(field).unwrap_or(0)))
    }

    /// The linear colour of a texel, with 0 for what the format lacks and 1 for alpha.
    #[inline]
    pub fn color(self, texel: &Stored) -> [f64; 4] {
        if let Some(bytes) = self.bytes {
            return std::array::from_fn(|component| f64::from(texel[usize::from(bytes[component] % 4)]) / 255.0);
        }
        let mut color = [0.0, 0.0, 0.0, 1.0];
        self.fields().for_each(|(field, component)| color[component] = linear(field, texel));
        color
    }

    /// A texel as a shader sees it: the bits of `f32`s, of `f64`s if it holds those, or integers that are extended to
    /// 64 bits.
    #[inline]
    pub fn decode(self, texel: &Stored) -> Vector {
        std::array::from_fn(|component| self.component(texel, component))
    }

    /// One component of what [`Self::decode`] gives.
    #[inline]
    pub fn component(self, texel: &Stored, component: usize) -> u64 {
        let Some((field, _)) = self.fields().find(|field| field.1 == component) else {
            return if self.is_integer { (component == 3).into() } else { float_bits(u8::from(component == 3).into()) };
        };
        match field.scalar.numeric {
            Numeric::Uint => field.load(texel),
            Numeric::Sfloat if field.scalar.bits >= 32 => field.load(texel),
            Numeric::Sint => {
                ((field.load(texel) << (64 - field.scalar.bits)) as i64 >> (64 - field.scalar.bits)) as u64
            }
            _ => float_bits(linear(field, texel)),
        }
    }

    /// What `field` stores for one component of what [`Self::decode`] gives.
    #[inline]
    pub fn encode(field: &Field, bits: u64) -> u64 {
        let (scalar, most) = (field.scalar, field.scalar.mask());
        match scalar.numeric {
            Numeric::Uint | Numeric::Sint | Numeric::Sfloat if scalar.bits == 32 => bits,
            Numeric::Uint | Numeric::Sint if scalar.bits == 64 => bits,
            // Vulkan leaves an integer that does not fit undefined. Drivers saturate it, and cases rely on that.
            Numeric::Uint => u64::from(bits as u32).min(most),
            Numeric::Sint => i64::from(bits as i32).clamp(!(most >> 1) as i64, (most >> 1) as i64) as u64,
            Numeric::Unorm if scalar.bits <= 16 => fraction(bits, most as u16).into(),
            _ => scalar.nearest(float(bits).into()),
        }
    }

    /// The inverse of [`Self::decode`].
    #[inline]
    pub fn pack(self, value: Vector) -> Stored {
        let mut stored = Stored::default();
        match self.bytes {
            Some(bytes) => (0..4).for_each(|at| stored[usize::from(bytes[at] % 4)] = fraction(value[at], 255) as u8),
            None => self.fields().for_each(|(field, at)| field.store(&mut stored, Self::encode(field, value[at]))),
        }
        stored
    }
}

/// What a field stands for, after any decoding from sRGB.
#[inline]
fn linear(field: &Field, texel: &Stored) -> f64 {
    let value = field.scalar.value(field.load(texel));
    match field.scalar.numeric {
        Numeric::Srgb if value > 0.040_45 => ((value + 0.055) / 1.055).powf(2.4),
        Numeric::Srgb => value / 12.92,
        _ => value,
    }
}

/// How many parts of `most` an `f32` is. Devices scale in single precision, which makes 0.9 of 255 a tie, and the sum
/// rounds that to an even number.
#[inline]
fn fraction(bits: u64, most: u16) -> u16 {
    ((float(bits).clamp(0.0, 1.0) * f32::from(most) + WHOLE) - WHOLE) as u16
}

/// A component of a texel as a value of type `scalar`.
#[inline]
pub(super) fn narrow(bits: u64, scalar: Scalar) -> u64 {
    if scalar == Scalar::F16 { scalar.encode(float(bits).into()) } else { bits & scalar.mask() }
}

/// The inverse of [`narrow`].
#[inline]
pub(super) fn widen(bits: u64, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::F16 => float_bits(scalar.decode(bits)),
        _ if scalar.is_signed() => scalar.sign_extend(bits) as u64,
        _ => bits,
    }
}

#[inline]
pub(super) fn load(bytes: Bytes<'_>) -> Stored {
    let mut texel = [0; LARGEST];
    let mut read = |bytes: Bytes<'_>| texel.iter_mut().zip(bytes).for_each(|(byte, cell)| *byte = cell.get());
    // The usual size is then one load, and no call to `memcpy`.
    if bytes.len() == 4 {
        read(&bytes[..4])
    } else {
        read(bytes)
    }
    texel
}

#[inline]
pub(super) fn store(bytes: Bytes<'_>, texel: &Stored) {
    let write = |bytes: Bytes<'_>| bytes.iter().zip(texel).for_each(|(cell, &byte)| cell.set(byte));
    if bytes.len() == 4 { write(&bytes[..4]) } else { write(bytes) }
}

/// The `f32` in the low bits of a value.
#[inline]
pub(super) fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// The bits of the nearest `f32`.
#[inline]
pub(super) fn float_bits(number: f64) -> u64 {
    (number as f32).to_bits().into()
}
