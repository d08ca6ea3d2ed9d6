//! `#line`, `__LINE__` and `__FILE__`. Lines are only counted when a shader asks.

use super::Preprocessor;
use crate::front::glsl::source::ends_line;
use crate::front::glsl::{Extension, Kind};

/// The numbers of the line and the string at one offset.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    offset: usize,
    pub line: i32,
    pub file: i32,
}

impl Numbering {
    /// The numbering of a file that starts at `offset`.
    pub fn at(offset: usize) -> Self {
        Self { offset, line: 1, file: 0 }
    }
}

impl Preprocessor<'_> {
    /// The numbers at an offset in the current file.
    pub(super) fn numbering(&mut self, offset: usize) -> Numbering {
        let mut known = self.cursor.numbering;
        let (string, start) = self.sources.file_at(offset);
        if start > known.offset {
            known = Numbering { file: string as i32, ..Numbering::at(start) };
        }
        let text = &self.sources.text;
        let between = known.offset.min(offset)..known.offset.max(offset).min(text.len());
        let lines = between.filter(|&index| ends_line(text, index)).count() as i32;
        let line = known.line.wrapping_add(if offset < known.offset { -lines } else { lines });
        self.cursor.numbering = Numbering { offset, line, ..known };
        self.cursor.numbering
    }

    pub(super) fn line_directive(&mut self) -> Option<()> {
        let line = self.expression()?;
        let next = self.next_expanded();
        let takes_names = [Extension::GoogleCppStyleLineDirective, Extension::ArbShadingLanguageInclude];
        let mut file = None;
        if !(self.spelling(next).starts_with(b"\"") && takes_names.into_iter().any(|it| self.dialect.enabled(it))) {
            self.pending.push(next);
            if next.kind != Kind::Newline {
                file = Some(self.expression()?);
            }
        }
        self.end_of_line()?;
        let known = self.numbering(self.cursor.position);
        // Before GLSL 3.30 the number is that of the directive's own line.
        let line = line.wrapping_sub(self.dialect.since(100, 330).into());
        self.cursor.numbering = Numbering { line, file: file.unwrap_or(known.file), ..known };
        Some(())
    }
}
