//! The text of a shader: its strings and included files, laid end to end so that one number is a place in any.

use crate::ir::Span;

/// One string of a shader.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The name that diagnostics show, and that `#include` lines come from.
    pub name: &'a str,
    /// Its bytes. Anything but ASCII may only be in comments.
    pub text: &'a [u8],
}

/// One string or included file.
#[derive(Clone, Debug)]
struct File {
    name: String,
    start: usize,
    end: usize,
}

/// A place as people count it. `#line` does not change it, so it always agrees with the text that is shown.
pub(super) struct Location<'a> {
    pub file: &'a str,
    /// Counted from 1.
    pub line: u32,
    /// The line, up to the place.
    pub before: &'a [u8],
    /// The rest of the line.
    pub after: &'a [u8],
}

/// All text that a compilation has read. A [`Span`] counts its bytes.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(super) text: Vec<u8>,
    files: Vec<File>,
}

/// Whether a line ends with the byte at `index`. CR, LF and CR LF each end one.
#[inline]
pub(super) fn ends_line(text: &[u8], index: usize) -> bool {
    text[index] == b'\n' || (text[index] == b'\r' && text.get(index + 1) != Some(&b'\n'))
}

impl Sources {
    /// Appends a file, less its byte-order mark.
    pub fn add(&mut self, source: Source<'_>) {
        let start = self.text.len();
        self.text.extend_from_slice(source.text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source.text));
        self.files.push(File { name: source.name.to_owned(), start, end: self.text.len() });
    }

    /// Where each line starts, for [`ir::Source::line_starts`](crate::ir::Source).
    pub fn line_starts(&self) -> Vec<Span> {
        let later = memchr::memchr2_iter(b'\n', b'\r', &self.text).filter(|&index| ends_line(&self.text, index));
        let mut starts = Vec::with_capacity(self.text.len() / 16 + 8);
        starts.push(Span::of_byte(0));
        later.for_each(|index| starts.push(Span::of_byte(index + 1)));
        starts
    }

    /// Where each file starts and its name, for [`ir::Source::files`](crate::ir::Source).
    pub fn into_files(self) -> Vec<(Span, String)> {
        self.files.into_iter().map(|file| (Span::of_byte(file.start), file.name)).collect()
    }

    /// The index of the file that holds a byte, and where that file starts.
    pub(super) fn file_at(&self, offset: usize) -> (usize, usize) {
        let index = self.files.partition_point(|file| file.start <= offset).saturating_sub(1);
        (index, self.files.get(index).map_or(0, |file| file.start))
    }

    pub(super) fn name_at(&self, span: Span) -> &str {
        self.files.get(self.file_at(span.0.saturating_sub(1) as usize).0).map_or("", |file| &file.name)
    }

    pub(super) fn locate(&self, span: Span) -> Option<Location<'_>> {
        let offset = (span.0 as usize).checked_sub(1)?;
        let file = self.files.get(self.file_at(offset).0)?;
        let text = &self.text[file.start..file.end];
        let (before, after) = text.split_at(offset.min(file.end) - file.start);
        let line = memchr::memchr2_iter(b'\n', b'\r', before).filter(|&index| ends_line(text, index)).count();
        let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |index| index + 1);
        let end = memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        Some(Location { file: &file.name, line: line as u32 + 1, before: &before[start..], after: &after[..end] })
    }
}
