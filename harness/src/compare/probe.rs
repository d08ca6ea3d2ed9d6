//! A script's own checks, with Amber's meanings. A NaN or an infinity is near nothing but its like.

use std::cmp::Ordering;

use super::{Mismatch, Output, likeness};
use crate::format::{Channel, Field, Format, Layout, Number, Numeric};
use crate::script::opengl::Query;
use crate::script::{
    Buffer, BufferId, Check, ImageShape, Likeness, Margin, PixelProbe, Probe, Relation, Script, Usage, ValueProbe,
};

/// The margin within which Amber calls two floats equal. It is less than one step of a 32-bit float.
const EQUALITY: Margin = Margin::Percent(1e-6);

/// Judges one check. `contents` gives all the bytes of a buffer.
pub fn judge<'a>(script: &Script, check: &Check, contents: impl Fn(BufferId) -> &'a [u8]) -> Result<(), Mismatch> {
    let (buffer, bytes) = (&script[check.buffer], contents(check.buffer));
    match &check.probe {
        Probe::Values(probe) => values(buffer, bytes, probe),
        Probe::Pixels(probe) => pixels(buffer, bytes, probe),
        Probe::Buffer { other, likeness } => buffers(buffer, bytes, &script[*other], contents(*other), *likeness),
    }
}

/// Judges a probe of a two-dimensional image that no script holds.
pub fn judge_pixels(
    name: &str,
    format: Format,
    [width, height]: [u32; 2],
    bytes: &[u8],
    probe: &PixelProbe,
) -> Result<(), Mismatch> {
    let image = Some(ImageShape::flat(width, height));
    pixels(&Buffer { format: Some(format), image, ..unlisted(name, format.layout(), bytes) }, bytes, probe)
}

/// Judges a probe of a buffer that no script holds.
pub fn judge_values(name: &str, bytes: &[u8], probe: &ValueProbe) -> Result<(), Mismatch> {
    values(&unlisted(name, Format::R8_UINT.layout(), bytes), bytes, probe)
}

/// Judges the answer to a query. There is none if what it asks about is not active.
pub fn judge_answer(query: &Query, actual: Option<i64>, expected: i64) -> Result<(), String> {
    match actual {
        Some(actual) if actual == expected => Ok(()),
        Some(actual) => Err(format!("{query} is {actual}; expected {expected}")),
        None => Err(format!("{query} has no answer, since nothing of the kind is active; expected {expected}")),
    }
}

fn unlisted(name: &str, layout: &Layout, bytes: &[u8]) -> Buffer {
    let (name, layout) = (name.to_owned(), layout.clone());
    Buffer { name, layout, format: None, size: bytes.len(), data: Vec::new(), image: None, usage: Usage::empty() }
}

/// The buffer, or the first plane of an image.
fn evidence(buffer: &Buffer, bytes: &[u8]) -> Output {
    Output::split(buffer, bytes.to_vec()).swap_remove(0)
}

/// A percentage is one of `base`.
fn near(value: f64, base: f64, margin: Margin) -> bool {
    if !value.is_finite() || !base.is_finite() {
        return value == base || value.is_nan() && base.is_nan();
    }
    (value - base).abs() <= limit(margin, base)
}

fn limit(margin: Margin, base: f64) -> f64 {
    match margin {
        Margin::Absolute(limit) => limit,
        Margin::Percent(percent) => percent / 100.0 * base.abs(),
    }
}

fn describe_margin(margin: Margin) -> String {
    match margin {
        Margin::Absolute(limit) => (limit as f32).to_string(),
        Margin::Percent(percent) => format!("{}%", percent as f32),
    }
}

fn holds(actual: Number, relation: Relation, expected: Number) -> bool {
    let within = |margin| match (actual, expected) {
        (Number::Integer(first), Number::Integer(second)) => {
            first.abs_diff(second) <= limit(margin, expected.to_f64()) as u128
        }
        _ => near(actual.to_f64(), expected.to_f64(), margin),
    };
    let (order, equal) = match (actual, expected) {
        (Number::Integer(first), Number::Integer(second)) => (Some(first.cmp(&second)), first == second),
        _ => (actual.to_f64().partial_cmp(&expected.to_f64()), within(EQUALITY)),
    };
    match relation {
        Relation::Equal => equal,
        Relation::NotEqual => !equal,
        Relation::Near(margin) => within(margin),
        Relation::Less => order.is_some_and(Ordering::is_lt),
        Relation::LessOrEqual => order.is_some_and(Ordering::is_le),
        Relation::Greater => order.is_some_and(Ordering::is_gt),
        Relation::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    }
}

fn values(buffer: &Buffer, bytes: &[u8], probe: &ValueProbe) -> Result<(), Mismatch> {
    let starts = (probe.offset..).step_by(probe.layout.stride);
    let places = starts.flat_map(|start| probe.layout.fields.iter().map(move |field| (start, field)));
    let wrong = places.zip(&probe.expected).filter(|&((start, field), &expected)| {
        !holds(field.scalar.decode(field.load(&bytes[start..])), probe.relation, expected)
    });
    let Some(((start, field), &expected)) = wrong.clone().next() else { return Ok(()) };
    // The other relations have no one right answer.
    let corrected = matches!(probe.relation, Relation::Equal | Relation::Near(_)).then(|| {
        let mut bytes = bytes.to_vec();
        wrong.clone().for_each(|((start, field), &value)| field.store(&mut bytes[start..], field.scalar.encode(value)));
        evidence(buffer, &bytes)
    });
    let rule = match probe.relation {
        Relation::Equal => "equal".to_owned(),
        Relation::NotEqual => "not equal".to_owned(),
        Relation::Less => "less".to_owned(),
        Relation::LessOrEqual => "less or equal".to_owned(),
        Relation::Greater => "greater".to_owned(),
        Relation::GreaterOrEqual => "greater or equal".to_owned(),
        Relation::Near(margin) => format!("within {}", describe_margin(margin)),
    };
    let message = format!(
        "`{}` at byte {} is {}; expected {expected} (0x{:0digits$x}); {} of {} values are wrong; rule: {rule}",
        buffer.name,
        start + field.bytes().start,
        field.scalar.describe(field.load(&bytes[start..])),
        field.scalar.encode(expected),
        wrong.count(),
        probe.expected.len(),
        digits = 2 * field.scalar.size(),
    );
    Err(Mismatch::new(message, evidence(buffer, bytes), corrected))
}

/// What a pixel probe asks of one channel.
struct ChannelRule {
    field: Field,
    expected: f64,
    margin: Margin,
}

impl ChannelRule {
    /// The rules for the channels that the image has. Amber takes depth for red.
    fn all(layout: &Layout, probe: &PixelProbe) -> Vec<Self> {
        let [red, green, blue] = probe.color.map(Some);
        let channels = [
            (Channel::Red, red, 0),
            (Channel::Depth, red, 0),
            (Channel::Green, green, 1),
            (Channel::Blue, blue, 2),
            (Channel::Alpha, probe.alpha, 3),
        ];
        let rule = |(channel, expected, index): (_, Option<f64>, usize)| {
            Some(Self { field: *layout.channel(channel)?, expected: expected?, margin: probe.margins[index] })
        };
        channels.into_iter().filter_map(rule).collect()
    }

    fn accepts(&self, texel: &[u8]) -> bool {
        let mut actual = self.field.scalar.value(self.field.load(texel));
        if self.field.scalar.numeric == Numeric::Srgb {
            actual = if actual <= 0.04045 { actual / 12.92 } else { ((actual + 0.055) / 1.055).powf(2.4) };
        }
        // Scripts' colours are 32-bit floats, so a right fraction of 255 is equal only at that precision.
        near(self.expected, actual, self.margin)
            || f64::from(actual as f32) == self.expected && self.field.scalar.is_normalized()
    }
}

fn pixels(buffer: &Buffer, bytes: &[u8], probe: &PixelProbe) -> Result<(), Mismatch> {
    let layout = buffer.format.map_or(&buffer.layout, |format| format.aspect_format(format.aspects()[0]).layout());
    let (stride, pitch) = (layout.stride, buffer.image.map_or(1, |shape| shape.width as usize));
    let rules = ChannelRule::all(layout, probe);
    let ([left, top], [width, height]) = (probe.origin.map(|at| at as usize), probe.size.map(|size| size as usize));
    let mut wrong = Vec::new();
    // Most rectangles are one colour, so only a row or texel that differs from the last good one is decoded.
    let (mut good_row, mut good_texel): (&[u8], &[u8]) = (&[], &[]);
    for start in (top..top + height).map(|y| y * pitch + left) {
        let row = &bytes[start * stride..(start + width) * stride];
        if row == good_row {
            continue;
        }
        let wrong_before = wrong.len();
        for (index, texel) in (start..).zip(row.chunks_exact(stride)) {
            if texel == good_texel || rules.iter().all(|rule| rule.accepts(texel)) {
                good_texel = texel;
            } else {
                wrong.push(index);
            }
        }
        if wrong.len() == wrong_before {
            good_row = row;
        }
    }
    let Some(&first) = wrong.first() else { return Ok(()) };
    let actual = evidence(buffer, bytes);
    let mut expected = actual.clone();
    for rule in &rules {
        let bits = rule.field.scalar.nearest(rule.expected);
        for index in &wrong {
            rule.field.store(&mut expected.bytes[index * stride..], bits);
        }
    }
    let mut margins: Vec<_> = rules.iter().map(|rule| describe_margin(rule.margin)).collect();
    if margins.iter().all(|margin| *margin == margins[0]) {
        margins.truncate(1);
    }
    let message = format!(
        "{} is {}; expected {}; {} of {width}x{height} pixels are wrong; rule: within {}",
        actual.place(first),
        actual.describe(first),
        expected.describe(first),
        wrong.len(),
        margins.join(", "),
    );
    Err(Mismatch::new(message, actual, Some(expected)))
}

fn buffers(
    buffer: &Buffer,
    bytes: &[u8],
    other: &Buffer,
    other_bytes: &[u8],
    likeness: Likeness,
) -> Result<(), Mismatch> {
    if bytes == other_bytes {
        return Ok(());
    }
    let measured = match likeness {
        Likeness::Identical => None,
        Likeness::RootMeanSquare(limit) => {
            Some(("root-mean-square error", likeness::root_mean_square(&buffer.layout, bytes, other_bytes), limit))
        }
        Likeness::HistogramDistance(limit) => {
            Some(("histogram distance", likeness::histogram_distance(bytes, other_bytes), limit))
        }
    };
    let rule = match measured {
        Some((_, distance, limit)) if distance <= limit => return Ok(()),
        Some((measure, distance, limit)) => format!("a {measure} of at most {}, but it is {distance}", limit as f32),
        None => "identical bytes".to_owned(),
    };
    // Both are split as the first is, since one may be an image and the other not.
    let planes = Output::split(buffer, bytes.to_vec()).into_iter().zip(Output::split(buffer, other_bytes.to_vec()));
    let differing_plane = planes.into_iter().find(|(actual, expected)| actual.bytes != expected.bytes);
    let (actual, expected) =
        differing_plane.unwrap_or_else(|| (evidence(buffer, bytes), evidence(buffer, other_bytes)));
    let pairs = actual.elements().zip(expected.elements()).enumerate();
    let mut differing = pairs.filter_map(|(index, (first, second))| (first != second).then_some(index));
    let first = differing.next().unwrap_or(0);
    let (found, wanted) = (actual.describe(first), expected.describe(first));
    let padding = if found == wanted { ", with different padding" } else { "" };
    let message = format!(
        "{} is {found}; `{}` has {wanted}{padding}; {} of {} differ; rule: {rule}",
        actual.place(first),
        other.name,
        1 + differing.count(),
        actual.extent(),
    );
    Err(Mismatch::new(message, actual, Some(expected)))
}
