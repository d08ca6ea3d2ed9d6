//! The types and values of numbers.

use super::scanner::number_length;
use crate::front::glsl::keywords::{DOUBLE, HALF, LONG, MODERN, SHORT};
use crate::front::glsl::{Diagnostics, Dialect, Gate};
use crate::ir::{Scalar, Span};

const FLOAT_SUFFIX: Gate = Gate::new(300, 120, &[]);

/// The type and bits of a number. A wrong one is reported, and read as well as it can be.
#[inline]
pub(super) fn parse(text: &[u8], dialect: &Dialect, span: Span, diagnostics: &mut Diagnostics) -> (Scalar, u64) {
    if let &[digit] = text {
        return (Scalar::I32, u64::from(digit - b'0'));
    }
    let shown = || String::from_utf8_lossy(&text[..text.len().min(40)]);
    let Some((scalar, bits, gate)) = read(text) else {
        diagnostics.error(span, format_args!("`{}` is not a number", shown()));
        return (Scalar::I32, 0);
    };
    if !dialect.allows(gate) {
        diagnostics.error(span, format_args!("the suffix of `{}` {}", shown(), dialect.needs(gate)));
    }
    if bits > u128::from(scalar.mask()) {
        let message = format!("`{}` does not fit in {} bits", shown(), scalar.bits());
        // Earlier versions leave the value undefined.
        if dialect.allows(&MODERN) { diagnostics.error(span, message) } else { diagnostics.warning(span, message) }
    }
    (scalar, bits as u64 & scalar.mask())
}

/// The type, the bits, which may be too many for it, and the dialects that have the suffix.
fn read(text: &[u8]) -> Option<(Scalar, u128, &'static Gate)> {
    let (digits, suffix, radix) = match text {
        [b'0', b'x' | b'X', rest @ ..] => {
            let (digits, suffix) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count());
            (digits, suffix, 16)
        }
        _ => {
            let (digits, suffix) = text.split_at(number_length(text));
            if !digits.iter().all(u8::is_ascii_digit) {
                return read_float(str::from_utf8(digits).ok()?, suffix);
            }
            (digits, suffix, if digits.starts_with(b"0") { 8 } else { 10 })
        }
    };
    let (scalar, gate) = match suffix {
        b"" => (Scalar::I32, &Gate::ALWAYS),
        b"u" | b"U" => (Scalar::U32, &MODERN),
        b"l" | b"L" => (Scalar::I64, &LONG),
        b"ul" | b"UL" | b"uL" | b"Ul" => (Scalar::U64, &LONG),
        b"s" | b"S" => (Scalar::I16, &SHORT),
        b"us" | b"US" | b"uS" | b"Us" => (Scalar::U16, &SHORT),
        _ => return None,
    };
    let push = |sum: u128, &digit: &u8| {
        Some(sum.min(1 << 64) * u128::from(radix) + u128::from(char::from(digit).to_digit(radix)?))
    };
    (!digits.is_empty()).then_some((scalar, digits.iter().try_fold(0, push)?, gate))
}

fn read_float(digits: &str, suffix: &[u8]) -> Option<(Scalar, u128, &'static Gate)> {
    let (scalar, gate) = match suffix {
        b"" => (Scalar::F32, &Gate::ALWAYS),
        b"f" | b"F" => (Scalar::F32, &FLOAT_SUFFIX),
        b"lf" | b"LF" => (Scalar::F64, &DOUBLE),
        b"hf" | b"HF" => (Scalar::F16, &HALF),
        _ => return None,
    };
    let bits = match scalar {
        Scalar::F32 => digits.parse::<f32>().ok()?.to_bits().into(),
        _ => scalar.encode(digits.parse().ok()?),
    };
    Some((scalar, bits.into(), gate))
}
