//! The one way in which a shrunk shader is laid out: no comments, and a statement to a line.

use super::tokens::{Kind, Token, split};

/// The words that a space parts from a bracket or a sign after them.
const KEYWORDS: [&str; 7] = ["if", "for", "while", "switch", "return", "case", "else"];

pub(super) fn tidy(text: &str) -> String {
    let tokens = split(text);
    let mut writer = Writer::default();
    // For each open brace, whether what follows its end belongs to the same statement.
    let (mut braces, mut brackets, mut is_label) = (Vec::new(), 0_usize, false);
    for (index, token) in tokens.iter().enumerate() {
        let [before, next] = [index.wrapping_sub(1), index + 1].map(|at| tokens.get(at).map_or("", |it| it.text));
        if token.kind == Kind::Directive {
            writer.end_line();
            writer.text += token.text.trim_end();
            writer.text.push('\n');
            continue;
        }
        let continues = token.text == "}" && braces.pop().unwrap_or(false);
        if token.text == "}" && before != "{" {
            writer.end_line();
        }
        let depth = braces.len().saturating_sub(["case", "default"].contains(&token.text).into());
        writer.put(token.text, depth, index > 0 && needs_space(&tokens[..=index]));
        match token.text {
            "(" | "[" => brackets += 1,
            ")" | "]" => brackets = brackets.saturating_sub(1),
            "{" => braces.push(![")", "else", ";", "{", "}", ":", ""].contains(&before) && !before.starts_with('#')),
            "case" | "default" => is_label = true,
            _ => {}
        }
        let ends_line = match token.text {
            ";" => brackets == 0,
            "{" => next != "}",
            "}" => !continues && !["else", ";", ","].contains(&next),
            ":" => std::mem::take(&mut is_label),
            _ => false,
        };
        if ends_line {
            writer.end_line();
        }
    }
    writer.end_line();
    writer.text
}

#[derive(Default)]
struct Writer {
    text: String,
}

impl Writer {
    fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn put(&mut self, token: &str, depth: usize, has_space: bool) {
        let spaces = if self.is_at_line_start() { 4 * depth.min(16) } else { has_space.into() };
        self.text.extend(std::iter::repeat_n(' ', spaces));
        self.text += token;
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push('\n');
        }
    }
}

/// Whether the last of `tokens` is an operand, or the end of one.
fn ends_operand(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [rest @ .., Token { text: "++" | "--", .. }] => {
            rest.last().is_some_and(|it| it.kind != Kind::Mark || ")]".contains(it.text))
        }
        [.., last] => {
            matches!(last.kind, Kind::Word | Kind::Number) && !KEYWORDS.contains(&last.text) || ")]".contains(last.text)
        }
        [] => false,
    }
}

/// Whether a space comes before the last of `tokens`, of which there are two or more.
fn needs_space(tokens: &[Token<'_>]) -> bool {
    let [earlier @ .., before, token] = tokens else { return false };
    let is_after_operand = ends_operand(&tokens[..tokens.len() - 1]);
    match (before.text, token.text) {
        (_, ".") => before.kind == Kind::Number,
        ("(" | "[" | "." | "::", _) | (_, ")" | "]" | "," | ";" | "::") | ("{", "}") => false,
        (_, ":") => !matches!(earlier, [.., Token { text: "case", .. }]) && before.text != "default",
        (_, "(" | "[" | "++" | "--") if is_after_operand => false,
        ("+" | "-" | "!" | "~" | "++" | "--", next) => ends_operand(earlier) || token.kind == Kind::Mark && next != "(",
        _ => true,
    }
}
