//! Numbers that read back exactly. A dialect adds its own suffix, and spells infinities and NaNs itself.

use super::Text;
use crate::ir::Scalar;

impl Text<'_> {
    /// Writes an integer in decimal.
    #[inline]
    pub fn integer(&mut self, number: impl itoa::Integer) {
        self.push(itoa::Buffer::new().format(number));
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
        self.out.extend(components.iter().map(|&component| ['x', 'y', 'z', 'w'][usize::from(component & 3)]));
    }
}
