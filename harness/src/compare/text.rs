//! The lossless text format of references that are not PNG files.
//!
//! ```text
//! shaderproof-reference 1
//! type sfloat32 sfloat32
//! size 2 1
//! 0.5 -0.0
//! inf 0x7fc00000
//! ```
//!
//! `size` is an image's width and height, or a buffer's number of elements. Each further line is one element, with
//! channels in RGBA order. A float is the shortest decimal that reads back exactly, and `0x` gives a value's bits.

use std::fmt::Write;

use super::output::ordered_fields;
use super::{Output, ReferenceError};
use crate::format::{Field, Number, Numeric, Scalar};
use crate::script::{files, limits};

const SIGNATURE: &str = "shaderproof-reference 1";

fn type_name(Scalar { numeric, bits }: Scalar) -> String {
    format!("{numeric:?}{bits}").to_lowercase()
}

fn type_line(fields: &[Field]) -> String {
    format!("type {}", Vec::from_iter(fields.iter().map(|field| type_name(field.scalar))).join(" "))
}

/// The types that a file of ours says its elements have.
pub(super) fn scalars(file: &[u8]) -> Option<Vec<Scalar>> {
    use Numeric::{Sfloat, Sint, Snorm, Srgb, Sscaled, Ufloat, Uint, Unorm, Uscaled};
    let line = file.strip_prefix(SIGNATURE.as_bytes())?.split(|&byte| byte == b'\n').nth(1)?;
    let scalar = |name: &str| {
        let bits = name.trim_start_matches(char::is_alphabetic).parse().ok().filter(|bits| (1..=64).contains(bits))?;
        let all =
            [Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Ufloat, Sfloat, Srgb].map(|numeric| Scalar { numeric, bits });
        all.into_iter().find(|&scalar| type_name(scalar) == name && (scalar.numeric != Ufloat || bits < 16))
    };
    str::from_utf8(line).ok()?.strip_prefix("type ")?.trim_end().split(' ').map(scalar).collect()
}

pub(super) fn encode(output: &Output) -> String {
    let fields = ordered_fields(&output.layout);
    let size = output.size.map_or(output.elements().len().to_string(), |[width, height]| format!("{width} {height}"));
    let mut text = format!("{SIGNATURE}\n{}\nsize {size}\n", type_line(&fields));
    for element in output.elements() {
        for field in &fields {
            let bits = field.load(element);
            // Writing to a string cannot fail.
            _ = match field.scalar.decode(bits) {
                Number::Float(value) if value.is_nan() => write!(text, "{bits:#x} "),
                Number::Float(value) if field.scalar.bits == 64 => write!(text, "{value:?} "),
                number => write!(text, "{number} "),
            };
        }
        text.pop();
        text.push('\n');
    }
    text
}

fn bits(word: &str, scalar: Scalar) -> Option<u64> {
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= scalar.mask());
    }
    let number = match (scalar.is_float(), scalar.bits) {
        (true, 64) => Number::Float(word.parse().ok()?),
        (true, _) => Number::Float(word.parse::<f32>().ok()?.into()),
        (false, _) => Number::Integer(word.parse().ok()?),
    };
    // Rounding or wrapping a value would hide a change to the reference.
    Some(scalar.encode(number)).filter(|&bits| scalar.decode(bits) == number || number.to_f64().is_nan())
}

/// The size and elements in a file, with the layout of `like`.
pub(super) fn decode(like: &Output, file: &[u8]) -> Result<(Option<[u32; 2]>, Vec<u8>), ReferenceError> {
    let error = |line, message: &str| ReferenceError::Text { line, message: message.to_owned() };
    let text = files::text(file).map_err(|cause| error(cause.line, &cause.to_string()))?;
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let mut header = || {
        lines.next().map_or((String::new(), 1), |(line, number)| {
            (line.split_whitespace().collect::<Vec<_>>().join(" "), number)
        })
    };
    let fields = ordered_fields(&like.layout);
    for wanted in [SIGNATURE, &type_line(&fields)] {
        let (line, number) = header();
        if line != wanted {
            return Err(error(number, &format!("expected `{wanted}`")));
        }
    }
    let (line, size_line) = header();
    let sizes = line
        .strip_prefix("size ")
        .and_then(|sizes| sizes.split(' ').map(|size| size.parse().ok()).collect::<Option<Vec<u32>>>());
    let (size, count) = match sizes.as_deref() {
        Some(&[count]) => (None, count as usize),
        Some(&[width, height]) => (Some([width, height]), width as usize * height as usize),
        _ => return Err(error(size_line, "expected `size` and one or two numbers")),
    };
    let (stride, mut bytes) = (like.layout.stride, Vec::new());
    if count.saturating_mul(stride) > limits::BUFFER_BYTES {
        return Err(error(size_line, &format!("the size is past the limit of {} MiB", limits::BUFFER_BYTES >> 20)));
    }
    let mut found = 0;
    for (line, number) in lines {
        found += 1;
        if found > count {
            continue;
        }
        bytes.resize(found * stride, 0);
        let mut words = line.split_ascii_whitespace();
        for field in &fields {
            let value = words.next().and_then(|word| bits(word, field.scalar));
            let value = value.ok_or_else(|| error(number, "a value is missing, or its type cannot hold it exactly"))?;
            field.store(&mut bytes[(found - 1) * stride..], value);
        }
        if words.next().is_some() {
            return Err(error(number, "there are more values than the type has"));
        }
    }
    if found != count {
        return Err(error(size_line, &format!("the size is {count} elements, but the file has {found}")));
    }
    Ok((size, bytes))
}
