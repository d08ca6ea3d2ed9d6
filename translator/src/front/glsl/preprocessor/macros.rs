//! Defines and expands macros, as C++ does without `#`.

use std::io::Write;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Context, Cursor, Preprocessor, scanner};
use crate::front::glsl::{Kind, Source, Spec, Symbol, Token};
use crate::ir::{Handle, Span};
use crate::limits::Limit;

/// In a replacement list, the parameter whose index is the token's data. No token has this kind before its output.
const PARAMETER: Kind = Kind::In;
/// Among the pending tokens, the end of the macro whose index is the token's data.
const END_OF_MACRO: Kind = Kind::Return;

/// What a macro's name stands for.
#[derive(Clone, Copy)]
pub(super) enum Definition {
    Line,
    File,
    Number(u16),
    /// An index into the macros that were defined.
    Macro(u32),
}

pub(super) struct Macro {
    /// Its parameters, if it is like a function.
    parameters: Option<Vec<Symbol>>,
    body: Range<usize>,
    /// Whether its replacement is being read, so that its name stands for itself.
    is_busy: bool,
}

/// The arguments of one use of a macro, end to end.
#[derive(Default)]
struct Arguments {
    tokens: Vec<Token>,
    ranges: SmallVec<[Range<usize>; 4]>,
}

impl Preprocessor<'_> {
    /// Defines a macro that the caller gave, as a line in a file of its own.
    pub(super) fn define_option(&mut self, name: &str, value: &str) {
        let line = format!("{name} {}", value.replace(['\n', '\r'], " "));
        let range = self.add_file(Source { name: "<define>", text: line.as_bytes() });
        let own = Cursor { position: range.start, end: range.end, ..self.cursor };
        let outer = std::mem::replace(&mut self.cursor, own);
        self.context = Context::Directive;
        self.define();
        (self.cursor, self.context) = (outer, Context::Text);
    }

    /// The name after `#define` or `#undef`.
    fn changeable_name(&mut self) -> Option<Token> {
        let name = self.name()?;
        let word = self.symbols.text(name.symbol());
        let problem = match self.words[name.symbol().index()].definition {
            Some(Definition::Line | Definition::File | Definition::Number(_)) => "is predefined",
            _ if word.starts_with("GL_") => "starts with `GL_`, which is reserved",
            _ if word == "defined" && self.dialect.spec != Spec::Gles => "is an operator",
            _ => return Some(name),
        };
        self.diagnostics.error(name.span, format_args!("`{word}` {problem}, so it cannot be defined or undefined"));
        None
    }

    pub(super) fn undefine(&mut self) -> Option<()> {
        let name = self.changeable_name()?;
        self.words[name.symbol().index()].definition = None;
        self.end_of_line()
    }

    pub(super) fn define(&mut self) -> Option<()> {
        let name = self.changeable_name()?;
        let mut indices = FxHashMap::default();
        let mut parameters = None;
        let mut token = self.next_in_text();
        if token.kind == Kind::LeftParen && !token.is_spaced {
            parameters = Some(self.parameters(&mut indices)?);
            token = self.next_in_text();
        }
        let start = self.bodies.len();
        token.is_spaced = false;
        while token.kind != Kind::Newline {
            if let Some(&index) = indices.get(&token.symbol()).filter(|_| token.kind == Kind::Identifier) {
                (token.kind, token.data) = (PARAMETER, index);
            }
            if token.kind == Kind::Hash && self.dialect.spec == Spec::Gl && !self.dialect.is_es() {
                self.diagnostics.error(token.span, "GLSL has no `#` operator");
            }
            self.bodies.push(token);
            token = self.next_in_text();
        }
        let new = Macro { parameters, body: start..self.bodies.len(), is_busy: false };
        if let [edge @ Token { kind: Kind::Paste, .. }, ..] | [.., edge @ Token { kind: Kind::Paste, .. }] =
            self.bodies[start..]
        {
            self.diagnostics.error(edge.span, "`##` needs a token on each side");
            return None;
        }
        let word = self.symbols.text(name.symbol());
        if let Some(Definition::Macro(old)) = self.words[name.symbol().index()].definition
            && !self.are_same(&self.macros[old as usize], &new)
        {
            self.diagnostics.error(name.span, format_args!("`{word}` is already defined as something else"));
        } else if word.contains("__") {
            self.diagnostics.warning(name.span, "names with `__` are reserved for the layers under a shader");
        }
        self.words[name.symbol().index()].definition = Some(Definition::Macro(self.macros.len() as u32));
        self.macros.push(new);
        Some(())
    }

    fn parameters(&mut self, indices: &mut FxHashMap<Symbol, u64>) -> Option<Vec<Symbol>> {
        let mut names = Vec::new();
        let mut token = self.next_in_text();
        if token.kind == Kind::RightParen {
            return Some(names);
        }
        loop {
            if token.kind != Kind::Identifier || indices.insert(token.symbol(), names.len() as u64).is_some() {
                self.expected("the name of a new parameter", token);
                return None;
            }
            names.push(token.symbol());
            token = match self.next_in_text() {
                Token { kind: Kind::Comma, .. } => self.next_in_text(),
                Token { kind: Kind::RightParen, .. } => return Some(names),
                other => {
                    self.expected("`,` or `)`", other);
                    return None;
                }
            };
        }
    }

    fn are_same(&self, old: &Macro, new: &Macro) -> bool {
        let same = |(&a, &b): (&Token, &Token)| {
            (a.kind, a.is_spaced) == (b.kind, b.is_spaced)
                && if a.kind == PARAMETER { a.data == b.data } else { self.spelling(a) == self.spelling(b) }
        };
        old.parameters == new.parameters
            && old.body.len() == new.body.len()
            && self.bodies[old.body.clone()].iter().zip(&self.bodies[new.body.clone()]).all(same)
    }

    /// The next token, pending or in the text, as it is.
    pub(super) fn next(&mut self) -> Token {
        loop {
            let Some(mut token) = self.pending.pop() else { return self.next_in_text() };
            match token.kind {
                END_OF_MACRO => self.macros[token.data as usize].is_busy = false,
                Kind::Identifier => {
                    if let Some(Definition::Macro(index)) = self.words[token.symbol().index()].definition {
                        token.is_painted |= self.macros[index as usize].is_busy;
                    }
                    return token;
                }
                _ => return token,
            }
        }
    }

    /// The next token that is not a macro.
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next();
            if token.kind != Kind::Identifier || token.is_painted || self.is_stopped {
                return token;
            }
            if self.context == Context::Condition && self.spelling(token) == b"defined" {
                return self.defined().map_or(token, |truth| self.number(truth.into(), token.span));
            }
            let number = match self.words[token.symbol().index()].definition {
                None => return token,
                Some(Definition::Macro(index)) => match self.expand(token, index as usize) {
                    true => continue,
                    false => return token,
                },
                Some(Definition::Number(number)) => number.into(),
                Some(Definition::File) => self.numbering(self.cursor.position.saturating_sub(1)).file,
                Some(Definition::Line) => {
                    // One that comes from a replacement list is on the line where the macro's use ends.
                    let offset = token.span.0 as usize - 1;
                    let is_written = self.text[offset..].starts_with(b"__LINE__");
                    self.numbering(if is_written { offset } else { self.cursor.position.saturating_sub(1) }).line
                }
            };
            return self.number(number, token.span);
        }
    }

    /// The operand of `defined`, and whether it is.
    fn defined(&mut self) -> Option<bool> {
        let first = self.next();
        if first.kind != Kind::LeftParen {
            self.pending.push(first);
        }
        let name = self.name()?;
        if first.kind == Kind::LeftParen {
            self.expect(Kind::RightParen)?;
        }
        Some(self.words[name.symbol().index()].definition.is_some())
    }

    fn number(&mut self, number: i32, span: Span) -> Token {
        let start = self.text.len();
        _ = write!(self.text, "{}", number as u32);
        Token { span, ..Token::raw(Kind::Literal, start..self.text.len(), true) }
    }

    pub(super) fn spend(&mut self, amount: usize, span: Span) -> bool {
        self.expanded += amount;
        self.is_within(Limit::MacroExpansion, self.expanded, span)
    }

    /// Makes a macro's replacement pending, unless it is like a function and no `(` follows.
    fn expand(&mut self, name: Token, index: usize) -> bool {
        let mut arguments = Arguments::default();
        if let Some(count) = self.macros[index].parameters.as_ref().map(Vec::len) {
            let next = self.next();
            if next.kind != Kind::LeftParen {
                self.pending.push(next);
                return false;
            }
            match self.arguments(name, count) {
                Some(found) => arguments = found,
                None => return true,
            }
        }
        let replacement = self.substitute(name, self.macros[index].body.clone(), arguments);
        if self.spend(replacement.len() + 1, name.span) {
            self.macros[index].is_busy = true;
            self.pending.push(Token { kind: END_OF_MACRO, data: index as u64, ..name });
            self.pending.extend(replacement.iter().rev());
        }
        true
    }

    fn arguments(&mut self, name: Token, count: usize) -> Option<Arguments> {
        let (mut arguments, mut start, mut depth) = (Arguments::default(), 0, 0_usize);
        loop {
            let token = self.next();
            match token.kind {
                Kind::End | Kind::Newline => {
                    self.pending.push(token);
                    let message = format!("the arguments of {} are never closed", self.describe(name));
                    self.diagnostics.error(name.span, message);
                    return None;
                }
                Kind::Comma | Kind::RightParen if depth == 0 => {
                    arguments.ranges.push(start..arguments.tokens.len());
                    start = arguments.tokens.len();
                    if token.kind == Kind::RightParen {
                        break;
                    }
                    continue;
                }
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                _ => {}
            }
            arguments.tokens.push(token);
        }
        let given = if count == 0 && arguments.ranges[..] == [Range::default()] { 0 } else { arguments.ranges.len() };
        if given != count {
            let message = format!("the macro {} takes {count} arguments, and has {given}", self.describe(name));
            self.diagnostics.error(name.span, message);
        }
        (given == count && self.spend(arguments.tokens.len(), name.span)).then_some(arguments)
    }

    /// Expands the macros in an argument, and appends the result to the arguments' tokens.
    fn expand_argument(&mut self, name: Token, tokens: &mut Vec<Token>, range: Range<usize>) -> Range<usize> {
        let start = tokens.len();
        self.depth += 1;
        if self.is_within(Limit::MacroNesting, self.depth, name.span) {
            self.pending.push(Token { span: name.span, ..Token::raw(Kind::End, 0..0, false) });
            self.pending.extend(tokens[range].iter().rev());
            tokens.extend(std::iter::repeat_with(|| self.next_expanded()).take_while(|token| token.kind != Kind::End));
        }
        self.depth -= 1;
        start..tokens.len()
    }

    /// A replacement list with its arguments in it and its `##` carried out.
    fn substitute(&mut self, name: Token, body: Range<usize>, arguments: Arguments) -> SmallVec<[Token; 16]> {
        let Arguments { mut tokens, ranges } = arguments;
        let mut expanded: SmallVec<[Option<Range<usize>>; 4]> = smallvec::smallvec![None; ranges.len()];
        let mut result = SmallVec::new();
        // Where the left side of a `##` starts. An empty argument leaves nothing there.
        let mut left = 0;
        for position in body.clone() {
            let token = self.bodies[position];
            let is_paste = |position| body.contains(&position) && self.bodies[position].kind == Kind::Paste;
            let (follows_paste, joint) = (is_paste(position.wrapping_sub(1)), result.len());
            match token.kind {
                Kind::Paste => continue,
                PARAMETER => {
                    let index = token.data as usize;
                    let mut range = ranges[index].clone();
                    if !follows_paste && !is_paste(position + 1) {
                        range = expanded[index]
                            .get_or_insert_with(|| self.expand_argument(name, &mut tokens, range))
                            .clone();
                    }
                    if !self.spend(range.len(), name.span) {
                        break;
                    }
                    result.extend_from_slice(&tokens[range]);
                }
                _ => result.push(Token { span: name.span, ..token }),
            }
            if !follows_paste {
                left = joint;
            } else if left < joint && joint < result.len() {
                let right = result.remove(joint);
                result[joint - 1] = self.paste(result[joint - 1], right, name.span);
            }
        }
        result
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Token {
        if self.dialect.spec == Spec::WebGl {
            self.diagnostics.error(span, "WebGL 1 has no `##`");
        }
        let joined = [self.spelling(left), self.spelling(right)].concat();
        if !self.is_within(Limit::TokenLength, joined.len(), span) || !self.spend(joined.len(), span) {
            return left;
        }
        let start = self.text.len();
        self.text.extend_from_slice(&joined);
        let token = scanner::scan(&self.text, &mut { start });
        if token.range() != (start..self.text.len()) || token.kind == Kind::Paste {
            let message = format!("`##` cannot make one token of {} and {}", self.describe(left), self.describe(right));
            self.diagnostics.error(span, message);
            return left;
        }
        Token { span, ..self.interned(token) }
    }
}
