//! The author's position, as a line directive can safely hold it.

use std::fmt::Write;

use super::Text;
use crate::ir::Value;

/// Compilers limit the length of a token, and a path's end says the most.
const LONGEST_PATH: usize = 240;
/// C's lines end at 2³¹ − 1, and those after a directive must fit too.
const LAST_LINE: u32 = 1 << 30;

impl<'m> Text<'m> {
    /// The file and the line that a statement came from, if they are known and a directive can name them.
    pub(super) fn position(&self, statement: Value) -> Option<(&'m str, u32)> {
        self.module.source_line(statement).filter(|(_, line)| (1..=LAST_LINE).contains(line))
    }

    /// Writes a path in quotes, in characters that mean nothing in any language's strings or comments.
    ///
    /// A backslash becomes a slash. Quotes, controls, `*`, `?` and all that is not ASCII are percent-encoded.
    pub fn quoted_path(&mut self, path: &str) {
        self.push("\"");
        for &byte in &path.as_bytes()[path.len().saturating_sub(LONGEST_PATH)..] {
            match byte {
                b'\\' => self.push("/"),
                _ if byte.is_ascii_alphanumeric() || b" _-./:+~,=()[]<>".contains(&byte) => self.out.push(byte.into()),
                _ => _ = write!(self.out, "%{byte:02X}"),
            }
        }
        self.push("\"");
    }

    /// Writes C's `#line`.
    pub fn c_line_directive(&mut self, file: &str, line: u32) {
        _ = write!(self.out, "#line {line} ");
        self.quoted_path(file);
        self.push("\n");
    }
}
