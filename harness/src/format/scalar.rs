//! Single numbers: their encodings, and conversion to and from bits.

use std::fmt;

use half::f16;

/// How bits stand for a number, in Vulkan's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Ufloat,
    Sfloat,
    Srgb,
}

/// A stored number, exact for every type. A normalized number is its integer, not its fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Any signed or unsigned integer.
    Integer(i128),
    /// Any float.
    Float(f64),
}

impl Number {
    /// The nearest double.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            // Converting from 64 bits is one instruction, and from 128 a library call.
            Self::Integer(value) => i64::try_from(value).map_or_else(|_| value as u64 as f64, |value| value as f64),
            Self::Float(value) => value,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) if f64::from(value as f32) == value => write!(f, "{:?}", value as f32),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// The type of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// The encoding.
    pub numeric: Numeric,
    /// The width, from 1 to 64.
    pub bits: u8,
}

impl Scalar {
    /// The bytes that it takes on its own.
    pub fn size(self) -> usize {
        usize::from(self.bits).div_ceil(8)
    }

    /// A word with the type's bits set.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// Whether it is a floating-point type.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self.numeric, Numeric::Sfloat | Numeric::Ufloat)
    }

    /// Whether its integers stand for fractions of one.
    pub fn is_normalized(self) -> bool {
        matches!(self.numeric, Numeric::Unorm | Numeric::Snorm | Numeric::Srgb)
    }

    /// The number that `bits` stores.
    #[inline]
    pub fn decode(self, bits: u64) -> Number {
        let unused = 64 - self.bits;
        match (self.numeric, self.bits) {
            (Numeric::Sfloat, 64) => Number::Float(f64::from_bits(bits)),
            (Numeric::Sfloat, 32) => Number::Float(f32::from_bits(bits as u32).into()),
            (Numeric::Sfloat, _) => Number::Float(f16::from_bits(bits as u16).into()),
            // The 10- and 11-bit floats are halves without the sign and the lowest bits.
            (Numeric::Ufloat, width) => Number::Float(f16::from_bits((bits as u16) << (15 - width)).into()),
            (Numeric::Snorm | Numeric::Sscaled | Numeric::Sint, _) => {
                Number::Integer((((bits << unused) as i64) >> unused).into())
            }
            _ => Number::Integer(bits.into()),
        }
    }

    /// The bits that store `number`. An integer wraps, and a float that becomes one is truncated.
    #[inline]
    pub fn encode(self, number: Number) -> u64 {
        match (self.numeric, self.bits, number) {
            (Numeric::Sfloat, 64, _) => number.to_f64().to_bits(),
            (Numeric::Sfloat, 32, _) => (number.to_f64() as f32).to_bits().into(),
            (Numeric::Sfloat, _, _) => f16::from_f64(number.to_f64()).to_bits().into(),
            (Numeric::Ufloat, _, _) if number.to_f64() < 0.0 => 0,
            (Numeric::Ufloat, width, _) => {
                u64::from(f16::from_f64(number.to_f64()).to_bits() >> (15 - width)) & self.mask()
            }
            (_, _, Number::Integer(value)) => value as u64 & self.mask(),
            // Converting to 64 bits is one instruction, and to 128 a library call.
            (_, _, Number::Float(value)) if value.abs() < i64::MAX as f64 => value as i64 as u64 & self.mask(),
            (_, _, Number::Float(value)) => value as i128 as u64 & self.mask(),
        }
    }

    /// `bits` as a number and in hexadecimal, for messages.
    pub fn describe(self, bits: u64) -> String {
        format!("{} (0x{bits:0digits$x})", self.decode(bits), digits = usize::from(self.bits).div_ceil(4))
    }

    /// What `bits` stands for: a fraction if the type is normalized, with no sRGB decoding, or else the number.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        let number = self.decode(bits).to_f64();
        match self.numeric {
            Numeric::Unorm | Numeric::Srgb => number / self.mask() as f64,
            Numeric::Snorm => (number / (self.mask() >> 1) as f64).max(-1.0),
            _ => number,
        }
    }

    /// The stored bits that come closest to `value`.
    pub fn nearest(self, value: f64) -> u64 {
        let number = match self.numeric {
            Numeric::Srgb if value > 0.003_130_8 => {
                (1.055 * value.min(1.0).powf(1.0 / 2.4) - 0.055) * self.mask() as f64
            }
            Numeric::Srgb => 12.92 * value.max(0.0) * self.mask() as f64,
            Numeric::Unorm => value.clamp(0.0, 1.0) * self.mask() as f64,
            Numeric::Snorm => value.clamp(-1.0, 1.0) * (self.mask() >> 1) as f64,
            _ => value,
        };
        self.encode(Number::Float(if self.is_float() { number } else { number.round() }))
    }
}
