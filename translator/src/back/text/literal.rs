//! Numbers that read back exactly. A dialect adds its own suffix, and spells infinities and NaNs itself.

use super::Text;
use crate::ir::Scalar;

/// Most numbers are short, and to copy a string of unknown length takes a call.
pub(super) fn push_integer(text: &mut String, number: impl itoa::Integer + TryInto<u8>) {
    let digit = |digit: u8| char::from(b'0' | digit & 0xf);
    match number.try_into() {
        Ok(number @ ..10) => text.push(digit(number)),
        Ok(number @ ..100) => [number / 10, number % 10].into_iter().for_each(|part| text.push(digit(part))),
        _ => text.push_str(itoa::Buffer::new().format(number)),
    }
}

impl Text<'_> {
    /// Writes an integer in decimal.
    #[inline]
    pub fn integer(&mut self, number: impl itoa::Integer + TryInto<u8>) {
        push_integer(&mut self.out, number);
    }

    /// Writes an integer or a finite float, without a suffix.
    #[inline]
    pub fn number(&mut self, scalar: Scalar, bits: u64) {
        match scalar {
            _ if scalar.is_float() => self.float(scalar, bits),
            _ if scalar.is_signed() => self.integer(scalar.sign_extend(bits)),
            _ => self.integer(bits),
        }
    }

    /// Writes the shortest decimal that gives this finite float back. It always has a point or an exponent.
    pub fn float(&mut self, scalar: Scalar, bits: u64) {
        let number = scalar.decode(bits);
        let whole = number as i32;
        if f64::from(whole).to_bits() == number.to_bits() && whole.unsigned_abs() < 1 << 24 {
            self.integer(whole);
            return self.push(".0");
        }
        let mut buffer = zmij::Buffer::new();
        if scalar != Scalar::F64 {
            // Compilers read a literal as a double and round again, which a few short forms do not survive.
            let short = buffer.format_finite(number as f32);
            if short.parse::<f64>().is_ok_and(|read| f64::from(read as f32) == number) {
                return self.push(short);
            }
        }
        self.push(buffer.format_finite(number));
    }

    /// Writes the letters of a swizzle, after a dot.
    #[inline]
    pub fn swizzle(&mut self, components: &[u8]) {
        self.out.push('.');
        for &component in components {
            self.out.push(char::from(b"xyzw"[usize::from(component & 3)] & 0x7f));
        }
    }
}
