//! Words, numbers, marks and whole directives. Comments are white space.

/// Longest first.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "::",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// An operator, a bracket, a string or any other character.
    Mark,
    /// A line that starts with `#`, and those that continue it.
    Directive,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Its offset in the shader.
    pub start: usize,
}

pub(super) fn split(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut starts_line) = (Vec::new(), 0, true);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '\\' if rest.starts_with("\\\n") => (None, 2),
            '/' if rest.starts_with("//") => (None, line_length(rest)),
            '/' if rest.starts_with("/*") => (None, block_comment_length(rest)),
            '#' if starts_line => (Some(Kind::Directive), directive_length(rest)),
            '"' => (Some(Kind::Mark), rest[1..].find(['"', '\n']).map_or(1, |end| end + 2)),
            '0'..='9' => (Some(Kind::Number), number_length(rest)),
            '.' if rest[1..].starts_with(|next: char| next.is_ascii_digit()) => {
                (Some(Kind::Number), number_length(rest))
            }
            _ if is_in_word(first) => (Some(Kind::Word), rest.find(|next| !is_in_word(next)).unwrap_or(rest.len())),
            _ => (
                Some(Kind::Mark),
                OPERATORS.iter().find(|it| rest.starts_with(**it)).map_or(first.len_utf8(), |it| it.len()),
            ),
        };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], start }));
        starts_line = first == '\n' || starts_line && kind.is_none();
        start += length;
    }
    tokens
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn line_length(text: &str) -> usize {
    text.match_indices('\n').map(|found| found.0).find(|&end| !text[..end].ends_with('\\')).unwrap_or(text.len())
}

fn block_comment_length(text: &str) -> usize {
    text[2..].find("*/").map_or(text.len(), |end| end + 4)
}

/// A comment that starts in a directive may end on a later line.
fn directive_length(text: &str) -> usize {
    let mut start = 0;
    loop {
        let end = start + line_length(&text[start..]);
        match text[start..end].find("/*").filter(|&opening| !text[start..start + opening].contains("//")) {
            Some(opening) => start += opening + block_comment_length(&text[start + opening..]),
            None => return end,
        }
    }
}

fn number_length(text: &str) -> usize {
    let is_decimal = !text.starts_with("0x") && !text.starts_with("0X");
    let is_inside = |(at, character): (usize, char)| {
        is_in_word(character)
            || character == '.'
            || is_decimal && "+-".contains(character) && text[..at].ends_with(['e', 'E'])
    };
    text.char_indices().find(|&place| !is_inside(place)).map_or(text.len(), |place| place.0)
}
