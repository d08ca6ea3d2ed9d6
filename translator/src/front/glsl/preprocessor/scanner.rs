//! Cuts text into preprocessing tokens, and drops white space, comments and line continuations.

use std::ops::Range;

use crate::front::glsl::{Kind, Token};
use crate::ir::{Scalar, Span};

/// Whether each byte can be in a word.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

impl Token {
    /// A token as the scanner makes it, which holds the range of its spelling.
    #[inline]
    pub(super) fn raw(kind: Kind, spelling: Range<usize>, is_spaced: bool) -> Self {
        let data = (spelling.end as u64) << 32 | spelling.start as u64;
        Self { kind, scalar: Scalar::Bool, is_spaced, is_painted: false, span: Span::of_byte(spelling.start), data }
    }

    /// The spelling of a token from [`Self::raw`].
    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.data as u32 as usize..(self.data >> 32) as usize
    }
}

/// Joins each line that ends in a backslash to the next. Only the rest of the split word moves, and spaces fill the
/// gap behind it, so all other text keeps its offset.
pub(super) fn join_continued_lines(text: &mut [u8]) {
    let mut read = 0;
    while let Some(distance) = memchr::memchr(b'\\', &text[read..]) {
        read += distance;
        let mut write = read;
        loop {
            match text[read..] {
                [b'\\', b'\r', b'\n', ..] => read += 3,
                [b'\\', b'\r' | b'\n', ..] => read += 2,
                [byte, ..] if byte > b' ' => (text[write], write, read) = (byte, write + 1, read + 1),
                _ => break,
            }
        }
        text[write..read].fill(b' ');
    }
}

/// The token at or after `position`, which moves past it. A comment that never ends is a [`Kind::Other`].
#[inline(always)]
pub(super) fn scan(text: &[u8], position: &mut usize) -> Token {
    let at = |index: usize| text.get(index).copied().unwrap_or(0);
    let word_end = |mut index: usize| {
        while let Some(&bytes) = text[index..].first_chunk() {
            let length = word_length(u64::from_le_bytes(bytes));
            index += length;
            if length < 8 {
                return index;
            }
        }
        while IN_WORD[usize::from(at(index))] {
            index += 1;
        }
        index
    };
    let mut start = *position;
    let (kind, length) = loop {
        while at(start) == b' ' {
            start += 1;
        }
        let first = at(start);
        if IN_WORD[usize::from(first)] && first > b'9' {
            break (Kind::Identifier, word_end(start + 1) - start);
        }
        let assigning = |plain, assigning| if at(start + 1) == b'=' { (assigning, 2) } else { (plain, 1) };
        let is_doubled = || at(start + 1) == first;
        break match first {
            b'\t' | 0x0b | 0x0c => {
                start += 1;
                continue;
            }
            b'/' if is_doubled() => {
                start = memchr::memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |length| start + length);
                continue;
            }
            b'/' if at(start + 1) == b'*' => match comment_length(&text[start..]) {
                Some(length) => {
                    start += length;
                    continue;
                }
                None => (Kind::Other, text.len() - start),
            },
            b'\n' | b'\r' => (Kind::Newline, 1 + usize::from(first == b'\r' && at(start + 1) == b'\n')),
            b'0'..=b'9' => (Kind::Literal, word_end(start + number_length(&text[start..])) - start),
            b'.' if at(start + 1).is_ascii_digit() => {
                (Kind::Literal, word_end(start + number_length(&text[start..])) - start)
            }
            b'.' => (Kind::Dot, 1),
            b'(' => (Kind::LeftParen, 1),
            b')' => (Kind::RightParen, 1),
            b'[' => (Kind::LeftBracket, 1),
            b']' => (Kind::RightBracket, 1),
            b'{' => (Kind::LeftBrace, 1),
            b'}' => (Kind::RightBrace, 1),
            b',' => (Kind::Comma, 1),
            b':' => (Kind::Colon, 1),
            b';' => (Kind::Semicolon, 1),
            b'?' => (Kind::Question, 1),
            b'~' => (Kind::Tilde, 1),
            b'+' if is_doubled() => (Kind::Increment, 2),
            b'-' if is_doubled() => (Kind::Decrement, 2),
            b'&' if is_doubled() => (Kind::AndAnd, 2),
            b'|' if is_doubled() => (Kind::OrOr, 2),
            b'^' if is_doubled() => (Kind::XorXor, 2),
            b'#' if is_doubled() => (Kind::Paste, 2),
            b'<' if is_doubled() && at(start + 2) == b'=' => (Kind::ShiftLeftAssign, 3),
            b'>' if is_doubled() && at(start + 2) == b'=' => (Kind::ShiftRightAssign, 3),
            b'<' if is_doubled() => (Kind::ShiftLeft, 2),
            b'>' if is_doubled() => (Kind::ShiftRight, 2),
            b'+' => assigning(Kind::Plus, Kind::PlusAssign),
            b'-' => assigning(Kind::Minus, Kind::MinusAssign),
            b'*' => assigning(Kind::Star, Kind::StarAssign),
            b'/' => assigning(Kind::Slash, Kind::SlashAssign),
            b'%' => assigning(Kind::Percent, Kind::PercentAssign),
            b'&' => assigning(Kind::Ampersand, Kind::AmpersandAssign),
            b'|' => assigning(Kind::Bar, Kind::BarAssign),
            b'^' => assigning(Kind::Caret, Kind::CaretAssign),
            b'<' => assigning(Kind::Less, Kind::LessEqual),
            b'>' => assigning(Kind::Greater, Kind::GreaterEqual),
            b'=' => assigning(Kind::Assign, Kind::EqualEqual),
            b'!' => assigning(Kind::Bang, Kind::NotEqual),
            b'#' => (Kind::Hash, 1),
            _ if start >= text.len() => (Kind::End, 0),
            _ => (Kind::Other, other_length(&text[start..])),
        };
    };
    let is_spaced = start != *position;
    *position = start + length;
    Token::raw(kind, start..start + length, is_spaced)
}

/// How many of eight bytes, from the lowest on, can be in a word. It has no branch for a word's length to mislead.
#[inline]
fn word_length(bytes: u64) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let ascii = bytes & (0x7f * ONES);
    // In each byte, the top bit says whether it is in the range.
    let within = |bytes: u64, low: u8, high: u8| {
        (bytes + u64::from(0x80 - low) * ONES) & !(bytes + u64::from(0x7f - high) * ONES)
    };
    let in_word = within(ascii | (0x20 * ONES), b'a', b'z') | within(ascii, b'0', b'9') | within(ascii, b'_', b'_');
    ((!in_word | bytes) & (0x80 * ONES)).trailing_zeros() as usize / 8
}

fn comment_length(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'/', text).find(|&slash| slash >= 3 && text[slash - 1] == b'*').map(|slash| slash + 1)
}

/// The length of a decimal number without its suffix. The rest of a hexadecimal one counts as a suffix.
#[inline]
pub(super) fn number_length(text: &[u8]) -> usize {
    let digits = |start: usize| start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    if text.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

/// A string that closes on its line, a run of bytes outside ASCII, or one byte.
#[cold]
fn other_length(text: &[u8]) -> usize {
    match text {
        [b'"', rest @ ..] => {
            memchr::memchr3(b'"', b'\n', b'\r', rest).filter(|&end| rest[end] == b'"').map_or(1, |end| end + 2)
        }
        _ => text.iter().take_while(|byte| !byte.is_ascii()).count().max(1),
    }
}
