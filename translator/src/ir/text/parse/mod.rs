//! Reads the text form. This file steps through tokens, and the others read one part of the syntax each.

mod code;
mod declarations;
mod instruction;
mod operands;

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Token, unquote};
use crate::ir::{FunctionId, Module, Name, Span, Type, Value, verify};
use crate::limits::Limit;
use crate::{Error, Result};

/// Reads and verifies a module. Its spans, and so the places of later errors, are positions in `text`.
pub fn parse(text: &str) -> Result<Module> {
    Limit::InputSize.check(text.len())?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut lexer = Lexer::new(text);
    let mut parser = Parser {
        token: lexer.token(),
        lexer,
        module: Module::default(),
        structs: Labels::default(),
        functions: Labels::default(),
        module_values: Labels::default(),
        function_values: Labels::default(),
        counter_buffers: Vec::new(),
        function: None,
        type_depth: 0,
    };
    let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1));
    parser.module.source.line_starts = line_starts.map(Span::of_byte).take(Limit::Lines.maximum() + 2).collect();
    Limit::Lines.check(parser.module.source.line_starts.len() - 1)?;
    parser.module_scope()?;
    verify(&parser.module)?;
    crate::passes::specialize::note_defaults(&mut parser.module, None);
    Ok(parser.module)
}

type Labels<'t, T> = FxHashMap<&'t str, T>;

struct Parser<'t> {
    lexer: Lexer<'t>,
    /// The next token.
    token: Token<'t>,
    module: Module,
    structs: Labels<'t, Type>,
    functions: Labels<'t, FunctionId>,
    module_values: Labels<'t, Value>,
    function_values: Labels<'t, Value>,
    /// Each buffer that has a counter, with the counter's label, which may be declared later.
    counter_buffers: Vec<(Value, Token<'t>)>,
    function: Option<FunctionId>,
    /// How many types and constants are open.
    type_depth: usize,
}

/// The flag that the text form spells this way.
fn flag<F: bitflags::Flags>(word: &str) -> Option<F> {
    F::from_name(&word.to_ascii_uppercase())
}

/// Adds a flag to `flags`, if `word` spells one.
fn add_flag<F: bitflags::Flags>(flags: &mut F, word: &str) -> bool {
    flag(word).map(|flag| flags.insert(flag)).is_some()
}

/// Turns on the property that `word` spells, if there is one.
fn turn_on<'a>(properties: impl IntoIterator<Item = (&'static str, &'a mut bool)>, word: &str) -> bool {
    properties.into_iter().find(|(name, _)| *name == word).map(|(_, holds)| *holds = true).is_some()
}

impl<'t> Parser<'t> {
    #[cold]
    fn error(&self, token: Token, message: impl Display) -> Error {
        Error::invalid(self.module.source.place(Span::of_byte(token.offset)), message)
    }

    #[cold]
    fn expected(&self, what: impl Display) -> Error {
        let found = match self.token.kind {
            Kind::Newline => "the end of the line".to_owned(),
            Kind::End => "the end of the text".to_owned(),
            _ => format!("{:.60}", format!("{:?}", self.token.text)),
        };
        self.error(self.token, format_args!("expected {what}, found {found}"))
    }

    fn advance(&mut self) -> Token<'t> {
        std::mem::replace(&mut self.token, self.lexer.token())
    }

    fn eat(&mut self, text: &str) -> bool {
        let fits = self.token.text == text;
        if fits {
            self.advance();
        }
        fits
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("{text:?}"))) }
    }

    fn skip_lines(&mut self) {
        while self.eat("\n") {}
    }

    fn at_line_end(&self) -> bool {
        matches!(self.token.text, "\n" | "" | "}")
    }

    fn end_line(&self) -> Result<()> {
        if self.at_line_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Inside braces, goes to the next line. Returns false if it passed the closing brace instead.
    fn next_line(&mut self) -> Result<bool> {
        self.skip_lines();
        if self.token.kind == Kind::End { Err(self.expected("\"}\"")) } else { Ok(!self.eat("}")) }
    }

    /// The next token, as `read` understands it.
    fn take<T>(&mut self, what: impl Display, read: impl FnOnce(&'t str) -> Option<T>) -> Result<T> {
        let item = read(self.token.text).ok_or_else(|| self.expected(what))?;
        self.advance();
        Ok(item)
    }

    /// The same, in parentheses.
    fn argument<T>(&mut self, what: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Result<T> {
        self.parenthesized(|parser| parser.take(what, read))
    }

    fn number(&mut self) -> Result<u32> {
        self.take("a whole number", |text| text.parse().ok())
    }

    fn number_argument(&mut self) -> Result<u32> {
        self.parenthesized(Self::number)
    }

    fn string(&mut self) -> Result<Name> {
        let text = self.take("a string in quotes", unquote)?;
        Ok(self.module.names.intern(&text))
    }

    fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let item = read(self)?;
        self.expect(")")?;
        Ok(item)
    }

    /// One or more items with commas between them. A line may break after a comma.
    fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.eat(",") {
            self.skip_lines();
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Any number of items in parentheses.
    fn arguments<T>(&mut self, read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.parenthesized(|parser| if parser.token.text == ")" { Ok(Vec::new()) } else { parser.list(read) })
    }

    /// Gives each following word to `read`, which takes its arguments, or returns false if it does not know the word.
    fn attributes(&mut self, mut read: impl FnMut(&mut Self, &'t str) -> Result<bool>) -> Result<()> {
        while self.token.kind == Kind::Word {
            let word = self.advance();
            if !read(self, word.text)? {
                return Err(self.error(word, format_args!("{:.60} is not an attribute that can stand here", word.text)));
            }
        }
        Ok(())
    }

    fn label(&mut self, sigil: char) -> Result<Token<'t>> {
        if self.token.kind == Kind::Label && self.token.text.starts_with(sigil) {
            Ok(self.advance())
        } else {
            Err(self.expected(format_args!("a label that starts with {sigil}")))
        }
    }

    /// The name in a label. A label that is a number has none.
    fn name_in(&mut self, label: Token) -> Result<Option<Name>> {
        let text = &label.text[1..];
        let name = match text.bytes().next() {
            Some(b'0'..=b'9') => return Ok(None),
            Some(b'"') => unquote(text).ok_or_else(|| self.error(label, "a name has a bad escape or no last quote"))?,
            _ => text.split('.').next().unwrap_or(text).to_owned(),
        };
        Ok(Some(self.module.names.intern(&name)))
    }

    #[cold]
    fn undefined(&self, label: Token) -> Error {
        self.error(label, format_args!("{:.60} is not defined", label.text))
    }

    #[cold]
    fn redefined(&self, label: Token) -> Error {
        self.error(label, format_args!("{:.60} is defined twice", label.text))
    }

    fn value_of(&self, label: Token) -> Result<Value> {
        let value = self.function_values.get(label.text).or_else(|| self.module_values.get(label.text));
        value.copied().ok_or_else(|| self.undefined(label))
    }

    fn function_label(&mut self) -> Result<FunctionId> {
        let label = self.label('@')?;
        self.functions.get(label.text).copied().ok_or_else(|| self.undefined(label))
    }

    /// Gives a value its label, and the name and the place of that label.
    fn define(&mut self, label: Token<'t>, value: Value) -> Result<()> {
        if self.function_values.contains_key(label.text) || self.module_values.contains_key(label.text) {
            return Err(self.redefined(label));
        }
        self.module[value].name = self.name_in(label)?.or(self.module[value].name);
        self.module[value].span = Span::of_byte(label.offset);
        let scope = if self.function.is_some() { &mut self.function_values } else { &mut self.module_values };
        scope.insert(label.text, value);
        Ok(())
    }
}
