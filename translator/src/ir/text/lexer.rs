//! Splits the text form into tokens.

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, an operation, a type or an attribute.
    Word,
    /// Anything that starts as a number does.
    Number,
    /// Text in quotes.
    String,
    /// `%x`, `$x` or `@x`.
    Label,
    /// `->`, or any one character that starts no other token.
    Punctuation,
    /// The end of a line.
    Newline,
    /// The end of the text.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    /// Its first byte.
    pub offset: usize,
}

#[derive(Clone)]
pub(super) struct Lexer<'t> {
    text: &'t str,
    offset: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a name can be written without quotes.
pub(super) fn is_word(name: &str) -> bool {
    name.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && name.bytes().all(is_word_byte)
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, offset: 0 }
    }

    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    fn skip_while(&mut self, mut fits: impl FnMut(u8) -> bool) {
        self.offset += self.rest().iter().take_while(|&&byte| fits(byte)).count();
    }

    /// Skips to the closing quote, or to the end of the line if there is none.
    fn skip_string(&mut self) {
        self.offset += 1;
        let mut is_escaped = false;
        self.skip_while(|byte| {
            let goes_on = byte != b'\n' && (is_escaped || byte != b'"');
            is_escaped = !is_escaped && byte == b'\\';
            goes_on
        });
        self.offset += usize::from(self.rest().starts_with(b"\""));
    }

    pub fn token(&mut self) -> Token<'t> {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
        if self.rest().starts_with(b"//") {
            self.skip_while(|byte| !matches!(byte, b'\r' | b'\n'));
        }
        // A carriage return alone is an error, so that a comment cannot swallow a file whose lines end with them.
        self.offset += usize::from(self.rest().starts_with(b"\r\n"));
        let offset = self.offset;
        let kind = match *self.rest() {
            [] => Kind::End,
            [b'"', ..] => {
                self.skip_string();
                Kind::String
            }
            [b'%' | b'$' | b'@', next, ..] if next == b'"' || is_word_byte(next) => {
                self.offset += 1;
                if next == b'"' {
                    self.skip_string();
                }
                self.skip_while(|byte| is_word_byte(byte) || byte == b'.');
                Kind::Label
            }
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                self.skip_while(|byte| is_word_byte(byte) || matches!(byte, b'.' | b'+' | b'-'));
                Kind::Number
            }
            [first, ..] if is_word_byte(first) => {
                self.skip_while(is_word_byte);
                Kind::Word
            }
            [b'-', b'>', ..] => {
                self.offset += 2;
                Kind::Punctuation
            }
            [first, ..] => {
                self.offset += self.text[offset..].chars().next().map_or(1, char::len_utf8);
                if first == b'\n' { Kind::Newline } else { Kind::Punctuation }
            }
        };
        Token { kind, text: &self.text[offset..self.offset], offset }
    }
}

/// The string that `text` starts with, undoing the escapes of Rust's `{:?}`.
pub(super) fn unquote(text: &str) -> Option<String> {
    let mut characters = text.strip_prefix('"')?.chars();
    let mut string = String::new();
    loop {
        string.push(match characters.next()? {
            '"' => return Some(string),
            '\\' => match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let (digits, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
                    characters = rest.chars();
                    char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
                }
                plain @ ('"' | '\'' | '\\') => plain,
                _ => return None,
            },
            plain => plain,
        });
    }
}
