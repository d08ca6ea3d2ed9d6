//! Writing cases as text that their own tools, Amber and piglit's `shader_runner`, read too.

pub mod opengl;
#[cfg(test)]
mod tests;
pub(crate) mod versions;

pub use super::amber::write::amber;
pub(crate) use super::amber::write::{image_size, shader_code};
pub(crate) use super::vkscript::types::scalar_name;
use super::{Buffer, BufferId, Check, Margin, Probe, Relation, ValueProbe};
use crate::format::{Number, Scalar};

/// Something in a case that the format has no words for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{format} cannot express {what}")]
pub struct Unwritable {
    /// The format's name.
    pub format: &'static str,
    /// What it lacks.
    pub what: String,
}

/// `notes` as comment lines. No text can end a comment, or make one that a parser reads.
pub fn comments(notes: &[String]) -> String {
    let mut text = String::new();
    for line in notes.iter().flat_map(|note| note.split('\n')) {
        let printable = |character: char| match character.is_control() && character != '\t' {
            true => character.escape_debug().collect(),
            false => String::from(character),
        };
        // `shader_runner` searches the whole file for the one, and our parser reads the other.
        let line = line.trim_end().chars().map(printable).collect::<String>().replace("[require]", "(require)");
        let indent = if line.starts_with("shaderproof") { "#  " } else { "# " };
        text += format!("{indent}{line}").trim_end();
        text.push('\n');
    }
    text
}

/// The first name that a parser's table has for `value`.
pub(super) fn spelt<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|row| row.1 == value).map_or("", |row| row.0)
}

/// Each number that `probe` expects, after its offset and its type.
pub(super) fn expected_numbers(probe: &ValueProbe) -> impl Iterator<Item = (usize, Scalar, Number)> {
    let starts = (probe.offset..).step_by(probe.layout.stride);
    let places = starts.flat_map(|start| probe.layout.fields.iter().map(move |field| (start, field)));
    places.zip(&probe.expected).map(|((start, field), &value)| (start + field.bytes().start, field.scalar, value))
}

/// A number as Amber and C read it: a float always has a point.
pub fn number(number: Number) -> String {
    let Number::Float(value) = number else { return number.to_string() };
    if value.is_nan() {
        return "nan".to_owned();
    }
    let text = if value.is_infinite() { format!("{}e999", value.signum()) } else { number.to_string() };
    if text.contains('.') { text } else { text.replacen('e', ".0e", 1) }
}

/// Checks that the elements of `buffer` which `keep` selects are as in `expected`, a row or a short run to each.
pub fn expectations(
    id: BufferId,
    buffer: &Buffer,
    expected: &[u8],
    margin: Option<Margin>,
    keep: impl Fn(usize) -> bool,
) -> Vec<Check> {
    const RUN: usize = 64;
    let (layout, run) = (&buffer.layout, buffer.image.map_or(RUN, |shape| shape.width as usize));
    let kept = Vec::from_iter((0..expected.len() / layout.stride).filter(|&element| keep(element)));
    let check = |elements: &[usize]| {
        let values = elements.iter().flat_map(|element| {
            layout.fields.iter().map(move |field| field.scalar.decode(field.load(&expected[element * layout.stride..])))
        });
        let (offset, relation) = (elements[0] * layout.stride, margin.map_or(Relation::Equal, Relation::Near));
        let probe = ValueProbe { layout: layout.clone(), offset, relation, expected: values.collect() };
        Check { buffer: id, probe: Probe::Values(probe) }
    };
    kept.chunk_by(|first, second| first + 1 == *second && second % run != 0).map(check).collect()
}
