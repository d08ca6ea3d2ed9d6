//! `EXPECT`.

use super::Parser;
use super::commands::color_component;
use crate::script::build::pixel_margins;
use crate::script::tokens::{self, expected};
use crate::script::{BufferId, Likeness, Margin, Parsed, PixelProbe, Probe, Relation, ValueProbe, data, require};

pub(super) const RELATIONS: &[(&str, Relation)] = &[
    ("EQ", Relation::Equal),
    ("NE", Relation::NotEqual),
    ("LT", Relation::Less),
    ("LE", Relation::LessOrEqual),
    ("GT", Relation::Greater),
    ("GE", Relation::GreaterOrEqual),
];

impl Parser<'_> {
    pub(super) fn expectation(&mut self, line: u32) -> Parsed {
        let buffer = self.buffers.read(&mut self.tokens)?.id;
        let probe = match self.tokens.next() {
            Some("IDX") => {
                let x = self.tokens.integer("an offset or column")?;
                if self.tokens.peek().and_then(tokens::integer).is_some() {
                    Probe::Pixels(self.pixel_probe(x)?)
                } else {
                    Probe::Values(self.value_probe(buffer, x as usize)?)
                }
            }
            Some(kind @ ("EQ_BUFFER" | "RMSE_BUFFER" | "EQ_HISTOGRAM_EMD_BUFFER")) => {
                let other = self.buffers.read(&mut self.tokens)?.id;
                let likeness = match kind {
                    "EQ_BUFFER" => Likeness::Identical,
                    "RMSE_BUFFER" => Likeness::RootMeanSquare(self.buffer_tolerance()?),
                    _ => Likeness::HistogramDistance(self.buffer_tolerance()?),
                };
                Probe::Buffer { other, likeness }
            }
            other => return Err(expected("IDX, EQ_BUFFER, RMSE_BUFFER or EQ_HISTOGRAM_EMD_BUFFER", other)),
        };
        self.builder.check(line, buffer, probe)
    }

    fn buffer_tolerance(&mut self) -> Parsed<f64> {
        self.tokens.expect("TOLERANCE")?;
        Ok(self.tokens.float("a tolerance")?.into())
    }

    fn pixel_probe(&mut self, x: u32) -> Parsed<PixelProbe> {
        let tokens = &mut self.tokens;
        let origin = [x, tokens.integer("a row")?];
        tokens.expect("SIZE")?;
        let size = tokens.array(|tokens| tokens.integer("a size in pixels"))?;
        let with_alpha = tokens.choice(&[("EQ_RGB", false), ("EQ_RGBA", true)])?;
        let color = tokens.array(color_component)?.map(f64::from);
        let alpha = if with_alpha { Some(color_component(tokens)?.into()) } else { None };
        let tolerances = if tokens.accept("TOLERANCE") { tokens.margins()? } else { Vec::new() };
        Ok(PixelProbe { origin, size, color, alpha, margins: pixel_margins(&tolerances).map(levels_to_fraction) })
    }

    fn value_probe(&mut self, buffer: BufferId, offset: usize) -> Parsed<ValueProbe> {
        let tokens = &mut self.tokens;
        // Amber applies the first tolerance to every value.
        let margin = if tokens.accept("TOLERANCE") { Some(tokens.margins()?[0]) } else { None };
        let relation = tokens.choice(RELATIONS)?;
        require!(margin.is_none() || relation == Relation::Equal, "only EQ takes a TOLERANCE");
        let layout = self.builder.script[buffer].layout.clone();
        let expected = data::expected_numbers(tokens, &layout)?;
        Ok(ValueProbe { layout, offset, relation: margin.map_or(relation, Relation::Near), expected })
    }
}

/// Amber takes a pixel's tolerance as a fraction of the whole range, so one of 1 or more accepts any colour. Scripts that
/// give such a number mean levels of 255, like the colour beside it, which is itself rounded by up to half a level.
fn levels_to_fraction(margin: Margin) -> Margin {
    match margin {
        Margin::Absolute(levels) if levels >= 1.0 => Margin::Absolute((levels + 0.5) / 255.0),
        other => other,
    }
}
