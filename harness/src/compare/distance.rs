//! How far apart two outputs are, in the terms of a tolerance.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Output;
use crate::format::{Number, Numeric, Scalar};

/// What lies between two values of one type.
pub(super) enum Gap {
    /// The difference of two integers.
    Whole(u128),
    /// That of two floats or normalized channels, as a count of representable values and as a number.
    Real { steps: u128, size: f64 },
    /// Both are NaNs.
    Nans,
    /// One is a NaN or an infinity that the other is not.
    Unbounded,
}

impl Gap {
    /// For values whose bits differ.
    pub fn between(scalar: Scalar, first: u64, second: u64) -> Self {
        let real = |steps| Self::Real { steps, size: (scalar.value(first) - scalar.value(second)).abs() };
        match (scalar.decode(first), scalar.decode(second)) {
            (Number::Integer(a), Number::Integer(b)) if scalar.is_normalized() => real(a.abs_diff(b)),
            (Number::Integer(a), Number::Integer(b)) => Self::Whole(a.abs_diff(b)),
            (a, b) if a.to_f64().is_nan() && b.to_f64().is_nan() => Self::Nans,
            (a, b) if !a.to_f64().is_finite() || !b.to_f64().is_finite() => Self::Unbounded,
            _ => real(float_rank(scalar, first).abs_diff(float_rank(scalar, second))),
        }
    }
}

/// A float's place among the values of its type, with both zeros at 0.
fn float_rank(scalar: Scalar, bits: u64) -> i128 {
    let magnitude = bits & scalar.mask() >> u8::from(scalar.numeric == Numeric::Sfloat);
    if magnitude == bits { magnitude.into() } else { -i128::from(magnitude) }
}

/// How two outputs of one type and size differ. This is stored in `results.json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distance {
    /// How many pixels or elements have other bits.
    pub differing: usize,
    /// How many there are.
    pub of: usize,
    /// Whether they are pixels.
    pub image: bool,
    /// The largest difference in a value, unless it has no bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absolute: Option<f64>,
    /// The most representable values between two floats or normalized channels, if any of those differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ulp: Option<u64>,
}

impl Distance {
    /// Nothing if their types or sizes differ.
    pub fn between(first: &Output, second: &Output) -> Option<Self> {
        if first.layout != second.layout || first.size != second.size || first.bytes.len() != second.bytes.len() {
            return None;
        }
        let (mut differing, mut absolute, mut ulp) = (0, 0.0_f64, None);
        for (ours, theirs) in first.elements().zip(second.elements()).filter(|(ours, theirs)| ours != theirs) {
            let values = first.layout.fields.iter().map(|field| (field.scalar, field.load(ours), field.load(theirs)));
            let mut values = values.filter(|(_, ours, theirs)| ours != theirs).peekable();
            differing += usize::from(values.peek().is_some());
            for (scalar, ours, theirs) in values {
                match Gap::between(scalar, ours, theirs) {
                    Gap::Whole(size) => absolute = absolute.max(size as f64),
                    Gap::Real { steps, size } => (absolute, ulp) = (absolute.max(size), ulp.max(Some(steps as u64))),
                    Gap::Nans => {}
                    Gap::Unbounded => absolute = f64::INFINITY,
                }
            }
        }
        let absolute = Some(absolute).filter(|absolute| absolute.is_finite());
        Some(Self { differing, of: first.elements().len(), image: first.size.is_some(), absolute, ulp })
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} {}", self.differing, self.of, if self.image { "pixels" } else { "elements" })?;
        match self.absolute {
            None => return f.write_str(", with a NaN or an infinity on one side"),
            Some(0.0) => return f.write_str(", in bits and not in value"),
            Some(size) if size.fract() == 0.0 && size < 1e9 => write!(f, ", by up to {size}")?,
            Some(size) => write!(f, ", by up to {size:.2e}")?,
        }
        self.ulp.map_or(Ok(()), |steps| write!(f, " ({steps} ulp)"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Format;

    fn image(format: Format, bytes: &[u8]) -> Output {
        let size = Some([(bytes.len() / format.size()) as u32, 1]);
        Output { name: "a".into(), layout: format.layout().clone(), format: Some(format), size, bytes: bytes.into() }
    }

    /// By way of the files that `--keep-outputs` writes, which must lose nothing.
    fn distance(format: Format, first: &[u8], second: &[u8]) -> String {
        let outputs = [first, second].map(|bytes| image(format, bytes));
        let kept = outputs.each_ref().map(|output| Output::from_kept(&output.to_kept().unwrap().1).unwrap());
        let distance = Distance::between(&outputs[0], &outputs[1]).unwrap();
        assert_eq!(Distance::between(&kept[0], &kept[1]), Some(distance));
        distance.to_string()
    }

    #[test]
    fn each_kind_of_number_has_its_measure() {
        let bytes = distance(Format::B8G8R8A8_UNORM, &[0, 9, 0, 0, 5, 5, 5, 5], &[1, 7, 0, 0, 5, 5, 5, 5]);
        assert_eq!(bytes, "1 of 2 pixels, by up to 7.84e-3 (2 ulp)");
        assert_eq!(distance(Format::R8_SNORM, &[0xff], &[1]), "1 of 1 pixels, by up to 1.57e-2 (2 ulp)");
        assert_eq!(distance(Format::R5G6B5_UNORM_PACK16, &[0, 0], &[1, 0]), "1 of 1 pixels, by up to 3.23e-2 (1 ulp)");
        assert_eq!(distance(Format::R16_UNORM, &[0, 1], &[3, 1]), "1 of 1 pixels, by up to 4.58e-5 (3 ulp)");
        assert_eq!(distance(Format::R8_SINT, &[0xff, 2], &[3, 1]), "2 of 2 pixels, by up to 4");
        let floats = |a: f32, b: f32| distance(Format::R32_SFLOAT, &a.to_le_bytes(), &b.to_le_bytes());
        assert_eq!(floats(1.0, 1.0 + f32::EPSILON), "1 of 1 pixels, by up to 1.19e-7 (1 ulp)");
        assert_eq!(floats(0.0, -0.0), "1 of 1 pixels, in bits and not in value");
        assert_eq!(floats(1.0, f32::NAN), "1 of 1 pixels, with a NaN or an infinity on one side");
        assert_eq!(Distance::between(&image(Format::R8_UINT, &[0]), &image(Format::R8_UINT, &[0, 0])), None);
    }
}
