//! The tokens of a shader library. Line ends mean nothing, and `#` starts a comment.

use crate::script::tokens::expected;
use crate::script::{Parsed, Problem};

const SHADER_QUOTE: &str = "\"\"";

/// A place in a text. A token is its own spelling, quotes included.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
    /// The line on which `rest` starts.
    rest_line: u32,
    /// The line on which the last token starts.
    line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, rest_line: 1, line: 1 }
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.rest_line += taken.bytes().filter(|&byte| byte == b'\n').count() as u32;
        taken
    }

    /// The next token, or nothing at the end of the file.
    pub fn next(&mut self) -> Parsed<Option<&'a str>> {
        self.take(self.rest.len() - self.rest.trim_ascii_start().len());
        while self.rest.starts_with('#') {
            let after = self.rest.split_once('\n').map_or("", |(_, after)| after.trim_ascii_start());
            self.take(self.rest.len() - after.len());
        }
        let Some(first) = self.rest.chars().next() else { return Ok(None) };
        self.line = self.rest_line;
        let length = match first {
            '"' if self.rest.starts_with(SHADER_QUOTE) => self.quoted_length(SHADER_QUOTE, "shader")?,
            '"' | '\'' => self.quoted_length(&self.rest[..1], "string")?,
            _ if first.is_ascii_alphanumeric() || first == '_' => {
                // The sign of an exponent is part of its number.
                let is_part = |c: char| c.is_ascii_alphanumeric() || "_.-+".contains(c);
                self.rest.find(|character| !is_part(character)).unwrap_or(self.rest.len())
            }
            _ => first.len_utf8(),
        };
        Ok(Some(self.take(length)))
    }

    fn quoted_length(&self, quote: &str, what: &str) -> Parsed<usize> {
        let (bytes, mut index) = (self.rest.as_bytes(), quote.len());
        while let Some(&byte) = bytes.get(index) {
            if byte == quote.as_bytes()[0] && bytes[index..].starts_with(quote.as_bytes()) {
                return Ok(index + quote.len());
            }
            index += if byte == b'\\' { 2 } else { 1 };
        }
        Err(format!("the {what} has no closing {quote}").into())
    }

    /// Takes the next token if it is `token`.
    pub fn accept(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.next() == Ok(Some(token));
        if found {
            *self = ahead;
        }
        found
    }

    /// The next token, as `convert` reads it.
    pub fn read<T>(&mut self, what: &str, convert: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let token = self.next()?;
        token.and_then(convert).ok_or_else(|| unexpected(what, token))
    }

    pub fn expect(&mut self, wanted: &str) -> Parsed {
        match self.next()? {
            Some(token) if token == wanted => Ok(()),
            found => Err(unexpected(&format!("`{wanted}`"), found)),
        }
    }

    /// The value of the next token in `table`.
    pub fn choice<T: Copy>(&mut self, table: &[(&str, T)]) -> Parsed<T> {
        let token = self.next()?;
        table.iter().find(|row| Some(row.0) == token).map(|row| row.1).ok_or_else(|| {
            let names: Vec<_> = table.iter().map(|row| row.0).collect();
            unexpected(&format!("one of {}", names.join(", ")), token)
        })
    }

    /// A word, which may be a keyword.
    pub fn name(&mut self, what: &str) -> Parsed<&'a str> {
        self.read(what, |token| is_word(token).then_some(token))
    }

    pub fn string(&mut self, what: &str) -> Parsed<String> {
        self.read(&format!("{what} in quotes"), string)
    }

    /// The text between a shader's quotes, as it is written.
    pub fn shader(&mut self) -> Parsed<&'a str> {
        self.read("a shader between two \"\"", |token| token.strip_prefix(SHADER_QUOTE)?.strip_suffix(SHADER_QUOTE))
    }

    /// One or more items with `separator` between them, and then `close`.
    pub fn list<T>(
        &mut self,
        separator: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.choice(&[(separator, true), (close, false)])? {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

pub(super) fn unexpected(what: &str, found: Option<&str>) -> Problem {
    match found {
        Some(_) => expected(what, found),
        None => format!("expected {what}, found the end of the file").into(),
    }
}

pub(super) fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
}

/// The meaning of a token in single or double quotes.
pub(super) fn string(token: &str) -> Option<String> {
    let inside = token.strip_prefix(['"', '\''])?;
    (!token.starts_with(SHADER_QUOTE)).then(|| unescape(&inside[..inside.len() - 1]))
}

fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let mut after = after.chars();
        plain.push_str(before);
        plain.extend(after.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }));
        rest = after.as_str();
    }
    plain + rest
}

/// What a [shader token](Tokens::shader) stands for: its text from the line after the quotes, less the indentation
/// of the first line.
pub(super) fn shader_text(written: &str) -> String {
    let width = |byte| if byte == b'\t' { 4 } else { 1 };
    let written = written.trim_start_matches([' ', '\t']);
    let text = unescape(written.strip_prefix('\n').unwrap_or(written));
    let indentation: usize = text.bytes().take_while(u8::is_ascii_whitespace).map(width).sum();
    let dedent = |line| {
        let (mut line, mut removed): (&str, _) = (line, 0);
        while removed < indentation && line.starts_with([' ', '\t']) {
            removed += width(line.as_bytes()[0]);
            line = &line[1..];
        }
        line
    };
    text.split_inclusive('\n').map(dedent).collect()
}
