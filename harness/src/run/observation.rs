//! What a case's last check looks at, as a worker hands it back for [`Purpose::Observe`](super::Purpose::Observe).

use super::results::{Attachment, Outcome, Role};
use crate::format::Format;
use crate::script::PixelProbe;

/// The start of the name of the file that carries one.
const NAME: &str = "observed";

/// A rectangle of pixels, or a whole buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// The format and the width of a rectangle.
    pub image: Option<(Format, usize)>,
    /// The contents.
    pub bytes: Vec<u8>,
}

impl Observation {
    /// The rectangle of `probe` in an image that is `width` pixels wide.
    pub fn of_pixels(format: Format, width: u32, bytes: &[u8], probe: &PixelProbe) -> Self {
        let ([left, top], [columns, rows]) = (probe.origin.map(|at| at as usize), probe.size.map(|it| it as usize));
        let lines = bytes.chunks_exact(width as usize * format.size()).skip(top).take(rows);
        let parts = lines.flat_map(|line| line.get(left * format.size()..(left + columns) * format.size()));
        Self { image: Some((format, columns)), bytes: Vec::from_iter(parts).concat() }
    }

    pub(super) fn file_name(&self) -> String {
        self.image.map_or_else(|| NAME.to_owned(), |(format, width)| format!("{NAME} {format} {width}"))
    }

    /// Takes the one that an outcome carries.
    pub fn take(outcome: &mut Outcome) -> Option<Self> {
        let index = outcome.files.iter().rposition(|file| file.role == Role::Actual && file.name.starts_with(NAME))?;
        let Attachment { name, bytes, .. } = outcome.files.swap_remove(index);
        let mut words = name.split(' ').skip(1);
        let image = words.next().and_then(Format::from_name).zip(words.next().and_then(|width| width.parse().ok()));
        Some(Self { image, bytes })
    }
}
