//! Conditional groups, and the integer expressions of `#if` and `#line`.

use super::{Context, Preprocessor, literal};
use crate::front::glsl::{Kind, Token};
use crate::ir::{Handle, Span};
use crate::limits::Limit;

/// An `#if` whose `#endif` is still to come.
pub(super) struct Group {
    span: Span,
    /// Whether one of its branches has been read, or none may be.
    is_decided: bool,
    has_else: bool,
}

/// The directives that make up a group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Conditional {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
}

impl Conditional {
    pub fn from_name(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"if" => Self::If,
            b"ifdef" => Self::Ifdef,
            b"ifndef" => Self::Ifndef,
            b"elif" => Self::Elif,
            b"else" => Self::Else,
            b"endif" => Self::Endif,
            _ => return None,
        })
    }
}

fn precedence(kind: Kind) -> u8 {
    match kind {
        Kind::OrOr => 1,
        Kind::AndAnd => 2,
        Kind::Bar => 3,
        Kind::Caret => 4,
        Kind::Ampersand => 5,
        Kind::EqualEqual | Kind::NotEqual => 6,
        Kind::Less | Kind::Greater | Kind::LessEqual | Kind::GreaterEqual => 7,
        Kind::ShiftLeft | Kind::ShiftRight => 8,
        Kind::Plus | Kind::Minus => 9,
        Kind::Star | Kind::Slash | Kind::Percent => 10,
        _ => 0,
    }
}

/// The result of a binary operator, or why it has none.
fn apply(operator: Kind, left: i32, right: i32) -> Result<i32, &'static str> {
    Ok(match operator {
        Kind::Slash | Kind::Percent if right == 0 => return Err("division by zero"),
        Kind::ShiftLeft | Kind::ShiftRight if !(0..32).contains(&right) => return Err("a shift must be by 0 to 31"),
        Kind::OrOr => (left != 0 || right != 0).into(),
        Kind::AndAnd => (left != 0 && right != 0).into(),
        Kind::Bar => left | right,
        Kind::Caret => left ^ right,
        Kind::Ampersand => left & right,
        Kind::EqualEqual => (left == right).into(),
        Kind::NotEqual => (left != right).into(),
        Kind::Less => (left < right).into(),
        Kind::Greater => (left > right).into(),
        Kind::LessEqual => (left <= right).into(),
        Kind::GreaterEqual => (left >= right).into(),
        Kind::ShiftLeft => left << right,
        Kind::ShiftRight => left >> right,
        Kind::Plus => left.wrapping_add(right),
        Kind::Minus => left.wrapping_sub(right),
        Kind::Star => left.wrapping_mul(right),
        Kind::Slash => left.wrapping_div(right),
        _ => left.wrapping_rem(right),
    })
}

impl Preprocessor<'_> {
    /// Carries out a conditional directive, and skips to the next one after which text is read.
    pub(super) fn conditional(&mut self, mut directive: Conditional, mut span: Span) {
        while !self.enters(directive, span) {
            self.skip_line();
            let Some(next) = self.skip_branch() else { return };
            (directive, span) = next;
        }
    }

    /// Whether the text after a directive is read.
    fn enters(&mut self, directive: Conditional, span: Span) -> bool {
        if matches!(directive, Conditional::If | Conditional::Ifdef | Conditional::Ifndef) {
            self.groups.push(Group { span, is_decided: false, has_else: false });
        }
        if self.groups.len() == self.cursor.outer_groups {
            self.diagnostics.error(span, "there is no `#if` for this to belong to");
            return true;
        }
        let index = self.groups.len() - 1;
        if directive == Conditional::Endif {
            self.groups.pop();
            self.end_of_line();
            return true;
        }
        if std::mem::replace(&mut self.groups[index].has_else, directive == Conditional::Else) {
            self.diagnostics.error(span, "only `#endif` can follow `#else`");
        }
        if self.groups[index].is_decided && directive == Conditional::Elif {
            return false;
        }
        let holds = match directive {
            Conditional::Ifdef | Conditional::Ifndef => self.name().map(|name| {
                self.words[name.symbol().index()].definition.is_some() == (directive == Conditional::Ifdef)
            }),
            Conditional::If | Conditional::Elif => {
                self.context = Context::Condition;
                let value = self.expression();
                self.context = Context::Directive;
                value.map(|value| value != 0)
            }
            Conditional::Else | Conditional::Endif => Some(!self.groups[index].is_decided),
        };
        let holds = holds.is_some_and(|holds| self.end_of_line().is_some() && holds);
        self.groups[index].is_decided |= holds;
        holds
    }

    /// Goes to the next directive of the innermost group, and past its name.
    fn skip_branch(&mut self) -> Option<(Conditional, Span)> {
        let (mut depth, mut previous) = (0_usize, [Kind::Other; 2]);
        loop {
            let token = self.scan();
            if token.kind == Kind::End {
                return None;
            }
            if previous == [Kind::Newline, Kind::Hash] {
                match Conditional::from_name(&self.text[token.range()]) {
                    Some(Conditional::If | Conditional::Ifdef | Conditional::Ifndef) => depth += 1,
                    Some(directive) if depth == 0 => return Some((directive, token.span)),
                    Some(Conditional::Endif) => depth -= 1,
                    _ => {}
                }
            }
            previous = [previous[1], token.kind];
        }
    }

    /// Reports the groups that are open at the end of a file.
    pub(super) fn close_groups(&mut self) {
        for group in self.groups.drain(self.cursor.outer_groups.min(self.groups.len())..) {
            self.diagnostics.error(group.span, "this has no `#endif`");
        }
    }

    pub(super) fn expression(&mut self) -> Option<i32> {
        self.binary(0, true, 0)
    }

    /// The operators that bind more tightly than `floor`. One that `counts` is not skipped by `&&` or `||`.
    fn binary(&mut self, floor: u8, counts: bool, depth: usize) -> Option<i32> {
        let mut left = self.unary(counts, depth)?;
        loop {
            let operator = self.next_expanded();
            if precedence(operator.kind) <= floor {
                self.pending.push(operator);
                return Some(left);
            }
            let is_skipped = matches!((operator.kind, left != 0), (Kind::OrOr, true) | (Kind::AndAnd, false));
            let right = self.binary(precedence(operator.kind), counts && !is_skipped, depth + 1)?;
            left = match apply(operator.kind, left, right) {
                Err(message) if counts => return self.fail(operator, message),
                result => result.unwrap_or(0),
            };
        }
    }

    fn unary(&mut self, counts: bool, depth: usize) -> Option<i32> {
        let token = self.next_expanded();
        if !self.is_within(Limit::MacroNesting, depth, token.span) {
            return None;
        }
        Some(match token.kind {
            Kind::Plus => self.unary(counts, depth + 1)?,
            Kind::Minus => self.unary(counts, depth + 1)?.wrapping_neg(),
            Kind::Tilde => !self.unary(counts, depth + 1)?,
            Kind::Bang => (self.unary(counts, depth + 1)? == 0).into(),
            Kind::LeftParen => {
                let value = self.binary(0, counts, depth + 1)?;
                self.expect(Kind::RightParen)?;
                value
            }
            Kind::Identifier if counts && (self.dialect.is_es() || self.context != Context::Condition) => {
                return self.fail(token, &format!("{} is not a macro with a value", self.describe(token)));
            }
            Kind::Identifier => 0,
            Kind::Literal => {
                match literal::parse(&self.text[token.range()], &self.dialect, token.span, &mut self.diagnostics) {
                    (scalar, bits) if scalar.is_integer() => bits as i32,
                    _ => return self.fail(token, "the preprocessor only has integers"),
                }
            }
            _ => return self.fail(token, &format!("expected an integer, found {}", self.describe(token))),
        })
    }

    fn fail(&mut self, token: Token, message: &str) -> Option<i32> {
        self.diagnostics.error(token.span, message);
        None
    }
}
