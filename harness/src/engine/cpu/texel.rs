//! Between stored texels and the values that shaders see.

use shaderproof_translator::ir::Scalar;

use super::{Bytes, Vector};
use crate::format::{Field, Format, Layout, Number, Numeric};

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
}

impl Codec {
    pub fn new(format: Format) -> Self {
        Self { layout: format.layout(), is_integer: matches!(format.numeric(), Numeric::Uint | Numeric::Sint) }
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
        let mut color = [0.0, 0.0, 0.0, 1.0];
        for (field, component) in self.fields() {
            let value = field.scalar.value(field.load(texel));
            color[component] = match field.scalar.numeric {
                Numeric::Srgb if value > 0.040_45 => ((value + 0.055) / 1.055).powf(2.4),
                Numeric::Srgb => value / 12.92,
                _ => value,
            };
        }
        color
    }

    /// A texel as a shader sees it: the bits of `f32`s, of `f64`s if it holds those, or integers that are extended to 64 bits.
    #[inline]
    pub fn decode(self, texel: &Stored) -> Vector {
        let mut components = if self.is_integer { [0, 0, 0, 1] } else { self.color(texel).map(float_bits) };
        for (field, component) in self.fields() {
            match field.scalar.decode(field.load(texel)) {
                Number::Integer(number) if self.is_integer => components[component] = number as u64,
                Number::Float(_) if field.scalar.bits >= 32 => components[component] = field.load(texel),
                _ => {}
            }
        }
        components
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
            // Devices scale in single precision, which makes 0.9 of 255 a tie. The sum rounds it to an even number.
            Numeric::Unorm if scalar.bits <= 16 => {
                ((float(bits).clamp(0.0, 1.0) * most as f32 + WHOLE) - WHOLE) as u16 as u64
            }
            _ => scalar.nearest(float(bits).into()),
        }
    }

    /// The inverse of [`Self::decode`].
    #[inline]
    pub fn pack(self, value: Vector) -> Stored {
        let mut stored = Stored::default();
        self.fields().for_each(|(field, component)| field.store(&mut stored, Self::encode(field, value[component])));
        stored
    }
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
    texel.iter_mut().zip(bytes).for_each(|(byte, cell)| *byte = cell.get());
    texel
}

#[inline]
pub(super) fn store(bytes: Bytes<'_>, texel: &Stored) {
    match bytes {
        // The usual size, for which a loop would be a call to `memcpy`.
        [_, _, _, _] => (0..4).for_each(|index| bytes[index].set(texel[index])),
        _ => bytes.iter().zip(texel).for_each(|(cell, &byte)| cell.set(byte)),
    }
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
