//! Scalar constants as text. Whatever [`spell`] writes, [`read`] turns back into the same bits.

use crate::ir::Scalar;

/// A constant in decimal, or in hexadecimal bits where no decimal number gives it.
pub(super) fn spell(scalar: Scalar, bits: u64) -> String {
    let decimal = match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F64 => format!("{:?}", scalar.decode(bits)),
        _ if scalar.is_float() => format!("{:?}", scalar.decode(bits) as f32),
        _ if scalar.is_signed() => scalar.sign_extend(bits).to_string(),
        _ => bits.to_string(),
    };
    if read(scalar, &decimal) == Some(bits) { decimal } else { format!("{bits:#x}") }
}

/// The bits of a constant, if it is in the scalar's range.
pub(super) fn read(scalar: Scalar, text: &str) -> Option<u64> {
    if scalar == Scalar::Bool {
        return text.parse::<bool>().ok().map(u64::from);
    }
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= scalar.mask());
    }
    if scalar.is_float() {
        // Going through `f64` would round an `f32` twice.
        let number = if scalar == Scalar::F64 { text.parse().ok()? } else { f64::from(text.parse::<f32>().ok()?) };
        let bits = scalar.encode(number);
        let stored = scalar.decode(bits);
        return (stored.is_finite() && (scalar.bits() > 8 || stored == number)).then_some(bits);
    }
    let number: i128 = text.parse().ok()?;
    let bits = number as u64 & scalar.mask();
    let stored = if scalar.is_signed() { scalar.sign_extend(bits).into() } else { i128::from(bits) };
    (stored == number).then_some(bits)
}

/// The scalar of a number that is written without a type, and the number without its suffix.
pub(super) fn classify(text: &str) -> (Scalar, &str) {
    match text.strip_suffix('u') {
        Some(digits) => (Scalar::U32, digits),
        None if !text.starts_with("0x") && text.contains(['.', 'e']) => (Scalar::F32, text),
        None => (Scalar::I32, text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scalar_keeps_its_bits() {
        for &scalar in Scalar::ALL.iter().filter(|&&scalar| scalar != Scalar::Bool) {
            let high_bytes = (0..=255_u64).map(|byte| byte << (scalar.bits() - 8));
            for bits in high_bytes.flat_map(|high| [high, high | 1, high | scalar.mask() >> 8]) {
                assert_eq!(read(scalar, &spell(scalar, bits)), Some(bits), "{scalar} {bits:#x}");
            }
        }
    }

    #[test]
    fn numbers_out_of_range_are_refused() {
        use Scalar::*;
        for (scalar, text) in [(I8, "128"), (U32, "-1"), (U8, "0x100"), (F32, "1e39"), (F16, "1e5"), (E5M2, "1.1")] {
            assert_eq!(read(scalar, text), None, "{scalar} {text}");
        }
    }
}
