//! A case's reference files as expectations inside the script.

use super::Sections;
use crate::compare::{Output, Tolerance, compare};
use crate::format::{Field, Layout, Number};
use crate::script::write::{Unwritable, expectations, number};
use crate::script::{Action, BufferId, Command, Margin, Script};

/// An output that has an approved file.
pub(crate) struct Reference<'a> {
    pub actual: &'a Output,
    pub expected: Output,
    pub tolerance: Tolerance,
}

impl Reference<'_> {
    /// Whether each element is to be checked. No script can let some of the pixels differ, so where the rules did that,
    /// those that made use of it are left out.
    fn kept(&self) -> Vec<bool> {
        let Self { actual, expected, tolerance } = self;
        let by_value = Tolerance { absolute: tolerance.absolute, ulp: tolerance.ulp, ..Tolerance::default() };
        let mut kept = vec![true; expected.bytes.len() / expected.layout.stride];
        if compare(actual, expected, tolerance).is_ok() {
            by_value.differing(actual, expected, &expected.layout.fields).for_each(|element| kept[element] = false);
        }
        kept
    }

    /// The tolerance for stored values of `layout`, which has only whole texels if the format is packed.
    fn margin(&self, layout: &Layout) -> Option<Margin> {
        let (Field { scalar, .. }, Tolerance { absolute, ulp, .. }) = (self.expected.layout.fields[0], self.tolerance);
        match (absolute, ulp.map(|steps| steps as f64)) {
            _ if layout.fields.len() != self.expected.layout.fields.len() => None,
            (None, None) => None,
            (absolute, steps) if scalar.is_normalized() => {
                Some(Margin::Absolute((absolute.unwrap_or(0.0) / scalar.value(1)).floor().max(steps.unwrap_or(0.0))))
            }
            (Some(limit), _) => Some(Margin::Absolute(limit)),
            (None, Some(steps)) => {
                let step = scalar.decode(scalar.encode(Number::Float(1.0)) + 1).to_f64() - 1.0;
                scalar.is_float().then_some(Margin::Percent(100.0 * steps * step))
            }
        }
    }
}

fn lacks(reference: &Reference<'_>) -> Unwritable {
    Unwritable { format: "the script", what: format!("the reference of `{}`", reference.expected.name) }
}

/// `script` with checks at its end.
pub(super) fn in_script(script: &Script, references: &[Reference<'_>]) -> Result<Script, Unwritable> {
    let mut script = script.clone();
    for reference in references {
        let Output { name, bytes, layout, .. } = &reference.expected;
        let find = |(index, buffer): (usize, &crate::script::Buffer)| {
            let planes = Output::split(buffer, vec![0; buffer.size]);
            let place = planes.iter().position(|plane| plane.name == *name)?;
            let start: usize = planes[..place].iter().map(|plane| plane.bytes.len()).sum();
            (layout.stride == buffer.layout.stride && planes[place].bytes.len() == bytes.len())
                .then_some((BufferId(index), start))
        };
        let (id, start) = script.buffers.iter().enumerate().find_map(find).ok_or_else(|| lacks(reference))?;
        let (buffer, kept, contents) = (&script[id], reference.kept(), [vec![0; start], bytes.clone()].concat());
        let keep = |element: usize| element.checked_sub(start / layout.stride).is_some_and(|own| kept[own]);
        let checks = expectations(id, buffer, &contents, reference.margin(&buffer.layout), keep);
        script.commands.extend(checks.into_iter().map(|check| Command { line: 0, action: Action::Check(check) }));
    }
    Ok(script)
}

/// Lines for the end of `[test]`: a probe for each run of one colour.
pub(super) fn as_probes(sections: &Sections, references: &[Reference<'_>]) -> Result<String, Unwritable> {
    let mut text = String::new();
    for reference in references {
        let Output { name, bytes, layout, format, size } = &reference.expected;
        let picture = format
            .zip(*size)
            .filter(|_| sections.window.as_ref() == Some(name) && layout.fields[0].scalar.is_normalized());
        let (format, [width, _]) = picture.ok_or_else(|| lacks(reference))?;
        let levels = if let Some(Margin::Absolute(levels)) = reference.margin(layout) { levels } else { 0.0 };
        let limit = number(Number::Float((((levels + 0.5) * layout.fields[0].scalar.value(1)) as f32).into()));
        text += &format!("tolerance {limit} {limit} {limit} {limit}\n");
        let texels = Vec::from_iter(bytes.chunks_exact(layout.stride).zip(reference.kept()));
        for (y, row) in texels.chunks(width as usize).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|first, second| first == second) {
                let color = format.color(run[0].0).map(|channel| format!("{channel:.5}")).join(", ");
                text.extend(run[0].1.then(|| format!("probe rect rgba ({x}, {y}, {}, 1) ({color})\n", run.len())));
                x += run.len();
            }
        }
    }
    Ok(text)
}
