//! Adding checks, each of which must lie inside what it judges.

use super::Builder;
use crate::format::Format;
use crate::script::{
    Action, Buffer, BufferId, Check, Likeness, Margin, Parsed, PixelProbe, Probe, ValueProbe, require,
};

/// The margins for red, green, blue and alpha. As in Amber, fewer than four tolerances means the first for all.
pub(in crate::script) fn pixel_margins(tolerances: &[Margin]) -> [Margin; 4] {
    tolerances.try_into().unwrap_or([tolerances.first().copied().unwrap_or(Margin::Absolute(0.002)); 4])
}

impl Builder {
    pub(in crate::script) fn check(&mut self, line: u32, buffer: BufferId, probe: Probe) -> Parsed {
        let subject = self.readable(buffer)?;
        match &probe {
            Probe::Values(probe) => check_values(subject, probe)?,
            Probe::Pixels(probe) => check_pixels(subject, probe)?,
            Probe::Buffer { other, likeness } => check_pair(subject, self.readable(*other)?, *likeness)?,
        }
        self.command(line, Action::Check(Check { buffer, probe }));
        Ok(())
    }

    /// The buffer, if the host can see its contents.
    pub(in crate::script) fn readable(&self, id: BufferId) -> Parsed<&Buffer> {
        let buffer = &self.script[id];
        require!(buffer.size > 0, "`{}` is empty", buffer.name);
        require!(
            !buffer.is_multisampled(),
            "`{}` is multisampled, so only a shader or a resolve can read it",
            buffer.name
        );
        Ok(buffer)
    }
}

fn check_values(buffer: &Buffer, probe: &ValueProbe) -> Parsed {
    let (fields, stride) = (&probe.layout.fields, probe.layout.stride);
    let last = probe.expected.len().checked_sub(1).ok_or_else(|| "there are no values to compare with".to_owned())?;
    let end = probe.offset.saturating_add(last / fields.len() * stride + fields[last % fields.len()].bytes().end);
    require!(end <= buffer.size, "the values end at byte {end}, but `{}` has {} bytes", buffer.name, buffer.size);
    require!(
        probe.offset.is_multiple_of(stride),
        "the offset {} is not a multiple of the element's {stride} bytes",
        probe.offset
    );
    Ok(())
}

fn check_pixels(buffer: &Buffer, probe: &PixelProbe) -> Parsed {
    let shape = buffer.image.ok_or_else(|| format!("`{}` is not an image", buffer.name))?;
    let ([x, y], [width, height]) = (probe.origin, probe.size);
    require!(width > 0 && height > 0, "the rectangle holds no pixels");
    require!(
        x.saturating_add(width) <= shape.width && y.saturating_add(height) <= shape.height,
        "the {width}x{height} rectangle at ({x}, {y}) reaches outside `{}`, which is {}x{}",
        buffer.name,
        shape.width,
        shape.height
    );
    require!(buffer.format != Some(Format::S8_UINT), "`{}` has no colour or depth to compare", buffer.name);
    Ok(())
}

fn check_pair(first: &Buffer, second: &Buffer, likeness: Likeness) -> Parsed {
    let pair = format!("`{}` and `{}`", first.name, second.name);
    require!(first.layout == second.layout && first.format == second.format, "{pair} have different types");
    let same_shape = first.image.zip(second.image).is_none_or(|(first, second)| first.extent(0) == second.extent(0));
    require!(first.size == second.size && same_shape, "{pair} have different sizes");
    if let Likeness::HistogramDistance(_) = likeness {
        let four_bytes = first.layout.stride == 4 && first.layout.fields.len() == 4;
        require!(four_bytes, "histograms need four 8-bit channels, which {pair} lack");
    }
    Ok(())
}
