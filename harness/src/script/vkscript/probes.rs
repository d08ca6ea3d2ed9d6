//! `probe` and `relative probe`.

use super::dialect::BufferKind;
use super::{Dialect, Parser, types};
use crate::format::{Field, Layout};
use crate::script::build::pixel_margins;
use crate::script::data;
use crate::script::keywords::RELATIONS;
use crate::script::{BufferId, FramebufferId, Margin, Parsed, PixelProbe, Probe, Relation, ValueProbe, require};

impl Parser<'_> {
    pub(super) fn probe(&mut self, line: u32, first_word: &str, framebuffer: FramebufferId) -> Parsed {
        let relative = first_word == "relative";
        if relative {
            self.tokens.expect("probe")?;
        }
        if self.tokens.accept("ssbo") {
            return self.value_probe(line);
        }
        let whole = self.tokens.accept("all");
        let rectangle = !whole && self.tokens.accept("rect");
        let with_alpha = self.tokens.choice(&[("rgb", false), ("rgba", true)])?;
        let (mut origin, mut size) = ([0, 0], self.framebuffer_size);
        if !whole {
            let place = self.tuple(if rectangle { 4 } else { 2 })?;
            require!(place.iter().all(|&value| value >= 0.0), "a probe's position and size cannot be negative");
            let scale = self.framebuffer_size.map(|side| if relative { side as f32 } else { 1.0 });
            let pixels = |pair: &[f32]| [0, 1].map(|axis| (pair[axis] * scale[axis]) as u32);
            (origin, size) = (pixels(&place), if rectangle { pixels(&place[2..]) } else { [1, 1] });
        }
        let values = self.tuple(if with_alpha { 4 } else { 3 })?;
        let color = [0, 1, 2].map(|channel| values[channel].into());
        let alpha = values.get(3).map(|&alpha| alpha.into());
        let probe = PixelProbe { origin, size, color, alpha, margins: pixel_margins(&self.tolerances) };
        self.builder.check(line, self.builder.script[framebuffer].colors[0].image, Probe::Pixels(probe))
    }

    /// Reads numbers whose brackets and commas are optional.
    fn tuple(&mut self, count: usize) -> Parsed<Vec<f32>> {
        let bracketed = self.tokens.accept("(");
        let mut values = Vec::new();
        for _ in 0..count {
            values.push(self.tokens.float("a number")?);
            self.tokens.accept(",");
        }
        if bracketed {
            self.tokens.expect(")")?;
        }
        Ok(values)
    }

    fn value_probe(&mut self, line: u32) -> Parsed {
        let rows = self.tokens.peek().and_then(types::numbers).map_or(1, |numbers| numbers.rows);
        let layout = self.layout(BufferKind::Storage)?;
        let (set, binding) = self.slot()?;
        let buffer =
            self.slots.get(&(set, binding)).ok_or_else(|| format!("no buffer is bound at {set}:{binding}"))?.buffer;
        let offset = self.tokens.integer("an offset in bytes")?;
        if self.dialect == Dialect::VkRunner {
            return self.component_probes(line, buffer, (&layout, rows), offset);
        }
        // Amber applies the first tolerance to every value.
        let margin = self.tolerances.first().copied().filter(|_| self.tokens.peek() == Some("~="));
        let relation = self.tokens.choice(RELATIONS)?;
        let expected = data::expected_numbers(&mut self.tokens, &layout)?;
        let probe = ValueProbe { layout, offset, relation: margin.map_or(relation, Relation::Near), expected };
        self.builder.check(line, buffer, Probe::Values(probe))
    }

    /// VkRunner has a tolerance for each row and compares exactly without one, so each component is a probe.
    fn component_probes(
        &mut self,
        line: u32,
        buffer: BufferId,
        (layout, rows): (&Layout, usize),
        offset: usize,
    ) -> Parsed {
        let is_fuzzy = self.tokens.peek() == Some("~=") && layout.fields[0].scalar.is_float();
        let relation = self.tokens.choice(RELATIONS)?;
        let (values, count) = (self.values(layout)?, layout.fields.len());
        require!(!values.is_empty() && values.len() % count == 0, "expected a multiple of {count} values");
        let margins = pixel_margins(&self.tolerances);
        for (index, &field) in layout.fields.iter().enumerate() {
            let relation = match relation {
                _ if is_fuzzy => Relation::Near(margins[index % rows]),
                Relation::Equal => Relation::Near(Margin::Absolute(0.0)),
                other => other,
            };
            let expected = values.iter().skip(index).step_by(count).copied().collect();
            // The offset need not be that of a whole element.
            let start = offset % layout.stride;
            let fields = vec![Field { bit_offset: field.bit_offset + 8 * start, ..field }];
            let layout = Layout { fields, stride: layout.stride };
            let probe = ValueProbe { layout, offset: offset - start, relation, expected };
            self.builder.check(line, buffer, Probe::Values(probe))?;
        }
        Ok(())
    }
}
