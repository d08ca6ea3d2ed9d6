//! How far a device's result may be from ours, after the table "Precision of Individual Operations" in Vulkan's
//! specification. Where that only says what a function inherits from its formula, the bound is a generous one.

use shaderproof_translator::ir::{Op, Scalar};

use super::kernels::Signature;

/// The relative size of the last place of a type, or of `mediump`.
pub(super) fn last_place(scalar: Scalar, is_relaxed: bool) -> f64 {
    match scalar {
        Scalar::F64 if !is_relaxed => f64::EPSILON,
        Scalar::F32 if !is_relaxed => f32::EPSILON.into(),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => 1.0 / 1024.0,
        _ => 1.0 / 4.0,
    }
}

/// Whether `mediump` holds a number exactly.
pub(super) fn is_medium(number: f64) -> bool {
    Scalar::F16.decode(Scalar::F16.encode(number)) == number
}

pub(super) fn is_power_of_two(number: f64) -> bool {
    number.to_bits() << 12 == 0
}

impl Signature {
    /// The most by which a float `result` of these operands may be off.
    pub fn error(&self, operands: [u64; 4], result: f64, is_relaxed: bool) -> f64 {
        let number = |bits| match self.from[0] {
            from if from.is_float() => from.decode(bits),
            from if from.is_signed() => from.sign_extend(bits) as f64,
            _ => bits as f64,
        };
        let ([x, y, z, _], place) = (operands.map(number), last_place(self.to, is_relaxed));
        let (size, coarse) = (result.abs(), |bits: i32| 2_f64.powi(-bits).max(4.0 * place));
        // Doubles have no wider type to tell by, but for short numbers.
        let is_short = |number: f64| f64::from(number as f32) == number;
        let rounded = |exact: f64, size: f64| {
            let is_exact = exact == result && (self.to != Scalar::F64 || [x, y, z, result].into_iter().all(is_short));
            if is_exact && (!is_relaxed || [x, y, z, result].into_iter().all(is_medium)) {
                0.0
            } else {
                2.0 * place * size
            }
        };
        match self.op {
            Op::FAdd => rounded(x + y, size),
            Op::FSub => rounded(x - y, size),
            Op::FMul => rounded(x * y, size),
            Op::Fma | Op::FusedMultiplyAdd => rounded(x * y + z, size + (x * y).abs()),
            Op::FMix => rounded(x + (y - x) * z, (x.abs() + y.abs()) * (1.0 + z.abs())),
            Op::FConvert | Op::ConvertSToF | Op::ConvertUToF => rounded(x, size),
            Op::QuantizeToF16 if x != result => size / 1024.0,
            Op::FDiv if is_power_of_two(y) => rounded(x / y, size),
            Op::FDiv | Op::Sqrt | Op::InverseSqrt | Op::Radians | Op::Degrees | Op::Normalize => 4.0 * place * size,
            Op::FMod | Op::FRem if is_power_of_two(y) => rounded(result, size),
            // The quotient may fall on the other side of a whole number.
            Op::FMod | Op::FRem if (x / y - (x / y).round()).abs() < 8.0 * place * (x / y).abs() => y.abs(),
            Op::FMod | Op::FRem => 4.0 * place * x.abs().max(size),
            Op::Round if x.fract().abs() == 0.5 => 1.0,
            Op::Sin | Op::Cos => coarse(11) + place * x.abs(),
            Op::Tan => (coarse(11) + place * x.abs()) * (1.0 + size * size),
            Op::Asin | Op::Acos | Op::Atan | Op::Atan2 => coarse(11) * size.max(1.0),
            Op::Exp | Op::Exp2 => (4.0 + 2.0 * x.abs()) * place * size,
            Op::Log | Op::Log2 => 4.0 * place * size.max(1.0),
            Op::Pow if size > 0.0 => (4.0 + 4.0 * y.abs() + 4.0 * size.log2().abs()) * place * size,
            Op::Sinh | Op::Cosh | Op::Tanh | Op::Asinh | Op::Acosh | Op::Atanh => coarse(15) * size.max(1.0),
            Op::SmoothStep if 0.0 < result && result < 1.0 => 8.0 * place,
            _ => rounded(result, size),
        }
    }
}
