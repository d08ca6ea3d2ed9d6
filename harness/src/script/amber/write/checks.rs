//! `EXPECT`.

use super::{Writer, Written, float, lacks, require, spelt};
use crate::format::{Channel, Field, Layout, Number, Numeric, Scalar};
use crate::script::amber::expect::RELATIONS;
use crate::script::build::pixel_margins;
use crate::script::write::{expected_numbers, number};
use crate::script::{Buffer, Check, Likeness, Margin, PixelProbe, Probe, Relation, ValueProbe};

/// The most lines that one probe of pixels may become.
const MOST_LINES: usize = 4096;

impl Writer {
    pub(super) fn check(&mut self, Check { buffer, probe }: &Check) -> Written {
        let name = self.buffer(*buffer)?;
        let layout = self.buffers[buffer].1.layout.clone();
        let lines = match probe {
            Probe::Values(probe) => retyped(probe, &layout)?.iter().map(values).collect(),
            Probe::Pixels(probe) => pixels(probe, &self.script[*buffer])?,
            &Probe::Buffer { other, likeness } => {
                let other = self.buffer(other)?;
                vec![match likeness {
                    Likeness::Identical => format!("EQ_BUFFER {other}"),
                    Likeness::RootMeanSquare(most) => format!("RMSE_BUFFER {other} TOLERANCE {}", float(most as f32)),
                    Likeness::HistogramDistance(most) => {
                        format!("EQ_HISTOGRAM_EMD_BUFFER {other} TOLERANCE {}", float(most as f32))
                    }
                }]
            }
        };
        Ok(lines.iter().map(|line| format!("EXPECT {name} {line}\n")).collect())
    }
}

fn margin(margin: Margin) -> String {
    match margin {
        Margin::Absolute(limit) => number(Number::Float(limit)),
        Margin::Percent(percent) => number(Number::Float(percent)) + "%",
    }
}

fn values(probe: &ValueProbe) -> String {
    let relation = match probe.relation {
        Relation::Near(Margin::Absolute(0.0)) => "EQ".to_owned(),
        Relation::Near(limit) => format!("TOLERANCE {} EQ", margin(limit)),
        relation => spelt(RELATIONS, relation).to_owned(),
    };
    let expected = Vec::from_iter(probe.expected.iter().copied().map(number));
    format!("IDX {} {relation} {}", probe.offset, expected.join(" "))
}

/// Probes in a buffer's own `layout` that say what `probe` does.
fn retyped(probe: &ValueProbe, layout: &Layout) -> Written<Vec<ValueProbe>> {
    if probe.layout == *layout {
        return Ok(vec![probe.clone()]);
    }
    let impossible = || lacks("checks of one buffer in types that do not go together");
    let &[Field { scalar: own, .. }] = layout.fields.as_slice() else { return Err(impossible()) };
    let mut probes: Vec<ValueProbe> = Vec::new();
    for (offset, scalar, value) in expected_numbers(probe) {
        let (relation, expected) = match scalar == own {
            true => (probe.relation, vec![value]),
            false => as_bits(scalar, probe.relation, value, own).ok_or_else(impossible)?,
        };
        require(offset.is_multiple_of(layout.stride), "a check that does not start at an element")?;
        match probes.last_mut() {
            Some(last) if last.relation == relation && last.offset + last.expected.len() * own.size() == offset => {
                last.expected.extend(expected);
            }
            _ => probes.push(ValueProbe { layout: layout.clone(), offset, relation, expected }),
        }
    }
    Ok(probes)
}

/// What the unsigned `words` that hold a `scalar` must be. Floats of one sign are ordered as their bits are.
fn as_bits(scalar: Scalar, relation: Relation, value: Number, words: Scalar) -> Option<(Relation, Vec<Number>)> {
    let (bits, count) = (scalar.encode(value), usize::from(scalar.bits / words.bits));
    let limit = match relation {
        _ if words.numeric != Numeric::Uint || count == 0 => return None,
        Relation::Equal => 0.0,
        Relation::NotEqual if count == 1 => return Some((relation, vec![words.decode(bits)])),
        Relation::Near(Margin::Absolute(limit)) => limit,
        Relation::Near(Margin::Percent(percent)) => percent / 100.0 * value.to_f64().abs(),
        _ => return None,
    };
    let magnitude = value.to_f64().abs();
    let steps = scalar.encode(Number::Float(magnitude + limit)).abs_diff(scalar.encode(Number::Float(magnitude)));
    let relation = if steps == 0 { Relation::Equal } else { Relation::Near(Margin::Absolute(steps as f64)) };
    let parts = (0..count).map(|part| words.decode(bits >> (part * usize::from(words.bits)) & words.mask()));
    (steps == 0 || count == 1).then(|| (relation, parts.collect()))
}

fn pixels(probe: &PixelProbe, image: &Buffer) -> Written<Vec<String>> {
    let colors = Vec::from_iter(probe.color.into_iter().chain(probe.alpha));
    let is_of_bytes = image.has_byte_levels();
    let channels = colors.iter().zip(probe.margins).map(|(&color, margin)| level(color, margin, is_of_bytes));
    let Some((levels, mut margins)) = channels.collect::<Option<(Vec<_>, Vec<_>)>>() else {
        return Ok(as_values(probe, image)?.iter().map(values).collect());
    };
    if margins.iter().all(|margin| *margin == margins[0]) {
        margins.truncate(usize::from(margins[0] != pixel_margins(&[])[0]));
    }
    if margins.len() == 3 {
        // Amber reads a tolerance for each channel only if there are four, which it takes only with alpha.
        return Ok(as_values(probe, image)?.iter().map(values).collect());
    }
    let ([x, y], [width, height]) = (probe.origin, probe.size);
    let mut line = format!("IDX {x} {y} SIZE {width} {height} EQ_RGB{}", if levels.len() == 4 { "A" } else { "" });
    levels.iter().for_each(|level| line += &format!(" {level}"));
    line += if margins.is_empty() { "" } else { " TOLERANCE" };
    margins.into_iter().for_each(|limit| line += &format!(" {}", margin(limit)));
    Ok(vec![line])
}

/// A colour as a level of 255, with the margin that goes with that.
fn level(color: f64, margin: Margin, is_of_bytes: bool) -> Option<(u8, Margin)> {
    let nearest = (color * 255.0).round() as u8;
    match margin {
        Margin::Absolute(1.0..) => None,
        _ if f32::from(nearest) / 255.0 == color as f32 => Some((nearest, margin)),
        Margin::Absolute(limit) if is_of_bytes => {
            let mut accepted = (0..=255).filter(|&level| (f64::from(level) / 255.0 - color).abs() <= limit);
            let lowest: u8 = accepted.next()?;
            let half = (accepted.next_back().unwrap_or(lowest) - lowest).div_ceil(2);
            let rounded_up = ((f64::from(half) + 0.25) / 255.0 * 1e4).ceil() / 1e4;
            Some((lowest + half, Margin::Absolute(rounded_up)))
        }
        _ => None,
    }
}

/// Probes of the stored values, a row or a pixel to each.
fn as_values(probe: &PixelProbe, image: &Buffer) -> Written<Vec<ValueProbe>> {
    let impossible = || lacks(format!("the probe of `{}`, whose colour is not in levels of 255", image.name));
    let (shape, format) = image.image.zip(image.format).ok_or_else(impossible)?;
    let fields = &format.aspect_format(format.aspects()[0]).layout().fields;
    let value = |field: &Field| match field.channel? {
        Channel::Alpha => probe.alpha,
        channel => probe.color.get(channel as usize % 4).copied(),
    };
    let expected = fields.iter().map_while(|field| Some(field.scalar.decode(field.scalar.nearest(value(field)?))));
    let expected = Vec::from_iter(expected);
    let ([left, top], [width, height]) = (probe.origin.map(|at| at as usize), probe.size.map(|size| size as usize));
    let run = if expected.len() == fields.len() { width } else { 1 };
    if expected.is_empty() || fields.len() != image.layout.fields.len() || width / run * height > MOST_LINES {
        return Err(impossible());
    }
    let scalar = fields[0].scalar;
    let relation = Relation::Near(match probe.margins[0] {
        Margin::Absolute(limit) if scalar.is_normalized() => Margin::Absolute((limit / scalar.value(1)).round()),
        margin => margin,
    });
    let starts = (top..top + height).flat_map(|y| (left..left + width).step_by(run).map(move |x| (x, y)));
    let probe = |(x, y)| {
        let offset = (y * shape.width as usize + x) * image.layout.stride;
        ValueProbe { layout: image.layout.clone(), offset, relation, expected: expected.repeat(run) }
    };
    Ok(starts.map(probe).collect())
}
