//! The tokens of MSL, with their brackets paired.

use std::ops::{Index, Range};

use super::{Checked, Refusal};

/// The operators of two characters that must not be taken apart. `>>` may end two lists of template arguments.
const PAIRS: [&str; 17] =
    ["::", "->", "&&", "||", "==", "!=", "<=", ">=", "<<", "++", "--", "+=", "-=", "*=", "/=", "%=", "&="];

/// A word, a number, a string, a directive or an operator.
pub struct Token<'a> {
    /// The white space and comments before it.
    pub before: &'a str,
    pub text: &'a str,
    line: u32,
    /// The other bracket of a pair, and else the token itself.
    partner: usize,
}

/// Indexing gives a token's text, which is empty past the end.
pub struct Tokens<'a>(pub Vec<Token<'a>>);

impl Index<usize> for Tokens<'_> {
    type Output = str;

    fn index(&self, at: usize) -> &str {
        self.text(at)
    }
}

impl<'a> Tokens<'a> {
    pub fn read(mut rest: &'a str) -> Checked<Self> {
        let (mut tokens, mut open, mut line) = (Self(Vec::new()), Vec::<usize>::new(), 1);
        loop {
            let (before, after) = rest.split_at(rest.len() - skip_blanks(rest).len());
            let (text, after) = after.split_at(token_length(after));
            (line, rest) = (line + before.matches('\n').count() as u32, after);
            let at = tokens.0.len();
            tokens.0.push(Token { before, text, line, partner: at });
            line += text.matches('\n').count() as u32;
            match text {
                "" => {
                    return open
                        .pop()
                        .map_or(Ok(()), |at| tokens.refuse(at, "a bracket is not closed"))
                        .map(|()| tokens);
                }
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => {
                    let fits = |&first: &usize| matches!((&tokens[first], text), ("(", ")") | ("[", "]") | ("{", "}"));
                    let Some(first) = open.pop().filter(fits) else {
                        return tokens.refuse(at, format_args!("`{text}` closes nothing"));
                    };
                    (tokens.0[first].partner, tokens.0[at].partner) = (at, first);
                }
                _ => {}
            }
        }
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.0.get(at).map_or("", |token| token.text)
    }

    /// The text of the token before `at`.
    pub fn previous(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    pub fn all(&self) -> Range<usize> {
        0..self.0.len() - 1
    }

    pub fn partner(&self, at: usize) -> usize {
        self.0.get(at).map_or(at, |token| token.partner)
    }

    /// The tokens between an opening bracket and its partner.
    pub fn inside(&self, opening: usize) -> Range<usize> {
        opening + 1..self.partner(opening)
    }

    pub fn is_word(&self, at: usize) -> bool {
        self[at].starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// Whether `[[` starts here.
    pub fn is_attribute(&self, at: usize) -> bool {
        &self[at] == "[" && &self[at + 1] == "["
    }

    /// The tokens of a range that are in none of its brackets. An opening bracket stands for the pair.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(range.start), |&at| Some(self.partner(at).max(at) + 1))
            .take_while(move |&at| at < range.end)
    }

    /// The parts of a list between its commas. In a list of declarations, angle brackets pair up too.
    pub fn split(&self, range: Range<usize>, has_types: bool) -> Vec<Range<usize>> {
        let (mut parts, mut start, mut depth) = (Vec::new(), range.start, 0);
        for at in self.outermost(range.clone()) {
            // In an expression, `Array<T, N>` is told from a comparison by the space that it lacks.
            let is_angle = has_types || self.0[at].before.is_empty();
            match &self[at] {
                "<" if is_angle => depth += 1,
                ">" if is_angle && depth > 0 => depth -= 1,
                "," if depth == 0 => parts.push(std::mem::replace(&mut start, at + 1)..at),
                _ => {}
            }
        }
        parts.extend((start < range.end).then_some(start..range.end));
        parts
    }

    /// Some tokens as one text, with a space only where two words meet.
    pub fn joined(&self, tokens: impl IntoIterator<Item = usize>) -> String {
        let is_letter = |character: char| character.is_ascii_alphanumeric() || character == '_';
        tokens.into_iter().fold(String::new(), |mut text, at| {
            if text.ends_with(is_letter) && self[at].starts_with(is_letter) {
                text.push(' ');
            }
            text + &self[at]
        })
    }

    pub fn refuse<T>(&self, at: usize, message: impl std::fmt::Display) -> Checked<T> {
        Err(Refusal { line: self.0.get(at).map_or(1, |token| token.line), message: message.to_string() })
    }
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.as_bytes() {
            [b'/', b'/', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |parts| parts.1);
    }
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let run = |goes_on: fn(u8, u8) -> bool| 1 + bytes.windows(2).take_while(|pair| goes_on(pair[0], pair[1])).count();
    match bytes {
        [] => 0,
        [b'#', ..] => run(|last, next| next != b'\n' || last == b'\\'),
        [b'"', ..] => text[1..].find('"').map_or(text.len(), |end| end + 2),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => run(|last, next| {
            next.is_ascii_alphanumeric()
                || next == b'.'
                || matches!((last, next), (b'e' | b'E' | b'p' | b'P', b'+' | b'-'))
        }),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => run(|_, next| next.is_ascii_alphanumeric() || next == b'_'),
        _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}
