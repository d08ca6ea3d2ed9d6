//! The data types of scripts, how Amber lays them out, and their values as bytes.

use std::iter;

use half::f16;

use super::tokens::{self, Tokens, expected};
use super::{Parsed, limits, require};
use crate::format::{Field, Format, Layout, Number, Numeric, Scalar};

/// The rules that pad a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Packing {
    Std140,
    Std430,
}

/// A scalar, vector or column-major matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Numbers {
    pub scalar: Scalar,
    pub rows: usize,
    pub columns: usize,
    /// Whether it is the element of an array, which std140 pads like a column.
    pub in_array: bool,
}

impl Numbers {
    pub fn new(numeric: Numeric, bits: u8) -> Self {
        Self { scalar: Scalar { numeric, bits }, rows: 1, columns: 1, in_array: false }
    }

    /// The bytes from one column to the next.
    pub fn column_stride(self, packing: Packing) -> usize {
        let padded = self.rows == 3 || packing == Packing::Std140 && (self.columns > 1 || self.in_array);
        self.scalar.size() * if padded { 4 } else { self.rows }
    }

    pub fn layout(self, packing: Packing) -> Layout {
        self.layout_with_column_stride(self.column_stride(packing))
    }

    pub fn layout_with_column_stride(self, stride: usize) -> Layout {
        let field = |index: usize| {
            let offset = index / self.rows * stride + index % self.rows * self.scalar.size();
            Field { scalar: self.scalar, bit_offset: 8 * offset, channel: None }
        };
        Layout { fields: (0..self.rows * self.columns).map(field).collect(), stride: stride * self.columns }
    }

    pub fn format(self) -> Option<Format> {
        if self.columns == 1 { Format::from_components(self.scalar, self.rows) } else { None }
    }
}

/// A digit that is a valid number of rows or columns.
pub(super) fn dimension(digit: &str) -> Option<usize> {
    digit.parse().ok().filter(|count| (2..=4).contains(count))
}

/// A texel as a script lists its values. Amber pads three components to four, as it does a `vec3`.
pub(super) fn texel_layout(format: Format) -> Layout {
    if format.name().contains("PACK") {
        return Layout::scalar(Scalar { numeric: Numeric::Uint, bits: 8 * format.size() as u8 });
    }
    let mut layout = format.aspect_format(format.aspects()[0]).layout().clone();
    for field in &mut layout.fields {
        field.channel = None;
    }
    if layout.fields.len() == 3 {
        layout.stride += layout.stride / 3;
    }
    layout
}

/// The value of `word` for a field of type `scalar`. An integer wraps, which public scripts rely on.
pub(super) fn number(word: &str, scalar: Scalar) -> Parsed<Number> {
    if scalar.is_float() {
        let value = tokens::float(word).ok_or_else(|| expected("a number", Some(word)))?;
        // Amber holds every narrower float as a 32-bit one.
        return Ok(Number::Float(if scalar.bits == 64 { value } else { (value as f32).into() }));
    }
    let whole = || tokens::float(word).filter(|value| value.fract() == 0.0).map(|value| value as i128);
    let value = tokens::integer(word).or_else(whole).ok_or_else(|| expected("an integer", Some(word)))?;
    Ok(scalar.decode(scalar.encode(Number::Integer(value))))
}

/// The value of `word` as piglit and VkRunner read it: a hexadecimal float gives its bits, an integer with a leading
/// zero is octal, and an integer must fit with one signedness or the other.
pub(super) fn c_number(word: &str, scalar: Scalar) -> Parsed<Number> {
    let (negative, digits) = word.strip_prefix('-').map_or((false, word.trim_start_matches('+')), |rest| (true, rest));
    let (digits, radix) = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None if scalar.is_float() => return number(word, scalar),
        None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let magnitude = u64::from_str_radix(digits, radix).map_err(|_| expected("an integer", Some(word)))?;
    let (value, range) = (if negative { -i128::from(magnitude) } else { magnitude.into() }, 1i128 << scalar.bits);
    require!((-range / 2..range).contains(&value), "`{word}` does not fit in {} bits", scalar.bits);
    Ok(scalar.decode(value as u64 & scalar.mask()))
}

/// The values of `words` for the fields of consecutive elements.
pub(super) fn numbers<'a>(words: impl Iterator<Item = &'a str>, layout: &Layout) -> Parsed<Vec<Number>> {
    words.zip(layout.fields.iter().cycle()).map(|(word, field)| number(word, field.scalar)).collect()
}

/// Like [`numbers`], but an integer must fit with one signedness or the other, so that no check passes by wrapping.
pub(super) fn expected_numbers(tokens: &mut Tokens<'_>, layout: &Layout) -> Parsed<Vec<Number>> {
    let value = |(word, &Field { scalar, .. }): (&str, &Field)| {
        let range = 1i128 << scalar.bits;
        let written = tokens::integer(word).or_else(|| tokens::float(word).map(|value| value as i128));
        let fits = scalar.is_float() || written.is_none_or(|value| (-range / 2..range).contains(&value));
        require!(fits, "`{word}` does not fit in {} bits", scalar.bits);
        number(word, scalar)
    };
    iter::from_fn(|| tokens.next()).zip(layout.fields.iter().cycle()).map(value).collect()
}

/// The size of `count` elements, if it is within the limit.
pub(super) fn size(count: usize, stride: usize) -> Parsed<usize> {
    let size = count.saturating_mul(stride);
    require!(
        size <= limits::BUFFER_BYTES,
        "a buffer of {size} bytes is past the limit of {} MiB",
        limits::BUFFER_BYTES >> 20
    );
    Ok(size)
}

/// The bytes of whole elements that hold `values`, with zeros as padding.
pub(super) fn encode(values: impl ExactSizeIterator<Item = Number>, layout: &Layout) -> Parsed<Vec<u8>> {
    let (count, fields) = (values.len(), layout.fields.len());
    require!(count % fields == 0, "{count} values do not fill elements of {fields} values each");
    let mut bytes = vec![0; size(count / fields, layout.stride)?];
    let mut values = values;
    for element in bytes.chunks_exact_mut(layout.stride) {
        for (field, value) in layout.fields.iter().zip(&mut values) {
            field.store(element, stored_bits(value, field.scalar));
        }
    }
    Ok(bytes)
}

fn stored_bits(value: Number, scalar: Scalar) -> u64 {
    let bits = scalar.encode(value);
    // Amber rounds a half towards zero, and scripts' expectations follow from that.
    let half = scalar == Scalar { numeric: Numeric::Sfloat, bits: 16 };
    bits - u64::from(half && f16::from_bits(bits as u16).to_f64().abs() > value.to_f64().abs())
}

/// The words of a SPIR-V module.
pub(super) fn spirv_words(bytes: &[u8]) -> Parsed<Vec<u32>> {
    let (words, rest) = bytes.as_chunks();
    require!(rest.is_empty(), "SPIR-V is made of 4-byte words, but this is {} bytes long", bytes.len());
    let is_big_endian = words.first() == Some(&rspirv::spirv::MAGIC_NUMBER.to_be_bytes());
    Ok(words.iter().copied().map(if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes }).collect())
}

/// The words of a SPIR-V module that is written as hexadecimal bytes.
pub(super) fn spirv_from_hex(text: &str) -> Parsed<Vec<u32>> {
    let byte = |word: &str| {
        u8::from_str_radix(word.trim_start_matches("0x"), 16).map_err(|_| expected("a hexadecimal byte", Some(word)))
    };
    let mut tokens = Tokens::new(text, 1);
    spirv_words(&iter::from_fn(|| tokens.next_anywhere()).map(byte).collect::<Parsed<Vec<_>>>()?)
}
