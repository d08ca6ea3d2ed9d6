//! Words, numbers and punctuation. As in Mesa, a line break is white space like any other.

use std::fmt::Display;

use crate::tgsi::keywords::Keyword;
use crate::{Error, Place, Result};

/// A position in the text, which is always past any white space.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    text: &'t [u8],
    position: usize,
    pub line: u32,
    /// Where the last token ended.
    previous_end: usize,
}

#[inline]
fn is_word(byte: u8) -> bool {
    static WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128 {
            table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
            byte += 1;
        }
        table
    };
    WORD[usize::from(byte)]
}

/// A word as a message quotes it.
pub(super) fn quoted(word: &[u8]) -> String {
    let more = if word.len() > 40 { "..." } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&word[..word.len().min(40)]))
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let mut scanner = Self { text, position: 0, line: 1, previous_end: 0 };
        scanner.skip_space();
        scanner
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.get(self.position).copied().unwrap_or(0)
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.position += bytes;
        self.previous_end = self.position;
        if self.peek() == b' ' {
            self.position += 1;
        }
        if matches!(self.peek(), 0..=b' ' | b'#' | b';' | b'/' | 0xc2) {
            self.skip_space();
        }
    }

    fn skip_space(&mut self) {
        loop {
            let is_next = |byte| self.text.get(self.position + 1) == Some(&byte);
            match self.peek() {
                b' ' | b'\t' | 0x0c => {}
                // A no-break space, as dumps have that were copied from a web page.
                0xc2 if is_next(0xa0) => self.position += 1,
                b'\n' => self.line += 1,
                b'\r' => self.line += u32::from(!is_next(b'\n')),
                byte if matches!(byte, b'#' | b';') || (byte == b'/' && is_next(b'/')) => {
                    let rest = &self.text[self.position..];
                    self.position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()) - 1;
                }
                _ => return,
            }
            self.position += 1;
        }
    }

    #[inline]
    pub fn accept(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.accept(byte) { Ok(()) } else { Err(self.expected(quoted(&[byte]))) }
    }

    #[inline]
    fn span(&self, belongs: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = &self.text[self.position..];
        &rest[..rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len())]
    }

    /// The next word, which may be empty.
    #[inline]
    pub fn peek_word(&self) -> &'t [u8] {
        self.span(is_word)
    }

    pub fn accept_word(&mut self, word: &str) -> bool {
        let is_next = self.peek_word().eq_ignore_ascii_case(word.as_bytes());
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    #[inline]
    pub fn accept_keyword<K: Keyword>(&mut self) -> Option<K> {
        let word = self.peek_word();
        K::find(word).inspect(|_| self.advance(word.len()))
    }

    #[inline]
    pub fn keyword<K: Keyword>(&mut self) -> Result<K> {
        self.accept_keyword().ok_or_else(|| self.unknown(K::KIND))
    }

    /// A decimal number without a sign.
    #[inline]
    pub fn number<N: TryFrom<u64>>(&mut self) -> Result<N> {
        let (mut length, mut number) = (0, 0_u64);
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.position + length) {
            number = (number * 10 + u64::from(digit - b'0')).min(1 << 40);
            length += 1;
        }
        match N::try_from(number) {
            _ if length == 0 => Err(self.expected("a number")),
            Ok(number) => {
                self.advance(length);
                Ok(number)
            }
            Err(_) => Err(self.error(format_args!("{} is too large here", quoted(self.peek_word())))),
        }
    }

    /// A literal that `read` understands.
    #[inline]
    pub fn literal<T>(&mut self, kind: impl Display, read: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        let text = self.span(|byte| is_word(byte) || matches!(byte, b'.' | b'-' | b'+'));
        match read(text) {
            Some(value) => {
                self.advance(text.len());
                Ok(value)
            }
            None if text.is_empty() => Err(self.expected("a number")),
            None => Err(self.error(format_args!("{} is not a number that {kind} can hold", quoted(text)))),
        }
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        let start = memchr::memrchr2(b'\n', b'\r', &self.text[..self.position]).map_or(0, |end| end + 1);
        Error::invalid(Place::Line { line: self.line, column: (self.position - start) as u32 + 1 }, message)
    }

    /// What is missing belongs after the last token, if that ended its line.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Error {
        let gap = &self.text[self.previous_end..self.position];
        let breaks = gap.iter().filter(|&&byte| byte == b'\n').count() as u32;
        if breaks != 0 && self.previous_end != 0 {
            let end = Self { position: self.previous_end, line: self.line - breaks, ..*self };
            return end.error(format_args!("expected {what} before the end of the line"));
        }
        let found = match (self.peek_word(), self.text[self.position..].utf8_chunks().next()) {
            (_, None) => "the end of the text".to_owned(),
            ([], Some(chunk)) => match chunk.valid().chars().next() {
                Some(character) if character.is_ascii_graphic() => format!("`{character}`"),
                Some('\0') | None => "a byte that is not UTF-8 text".to_owned(),
                Some(character) => format!("the character U+{:04X}", u32::from(character)),
            },
            (word, _) => quoted(word),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    #[cold]
    pub fn unknown(&self, kind: &str) -> Error {
        match self.peek_word() {
            [] => {
                let article = if kind.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
                Self { previous_end: self.position, ..*self }.expected(format_args!("{article} {kind}"))
            }
            word => self.error(format_args!("unknown {kind} {}", quoted(word))),
        }
    }
}
