//! Turns the strings of a shader into the tokens that the parser reads.
//!
//! Text without macros goes from the scanner straight to the output. A macro's replacement goes on a stack of pending
//! tokens, which is read before the text is.

mod conditions;
mod directives;
mod lines;
mod literal;
mod macros;
mod scanner;
mod version;

use std::ops::Range;

use self::conditions::Group;
use self::lines::Numbering;
use self::macros::{Definition, Macro};
use super::keywords::{self, Meaning};
use super::symbols::Key;
use super::{Diagnostics, Dialect, Kind, Options, Source, Sources, Spec, Symbol, Symbols, Token, Tokens};
use crate::ir::{Handle, Scalar, Span};
use crate::limits::Limit;

/// What the preprocessor makes of a shader.
#[derive(Debug)]
pub struct Preprocessed {
    /// Its tokens. If there were errors, they are as many as could be made.
    pub tokens: Tokens,
    /// The text that their spans count.
    pub sources: Sources,
    /// What was wrong so far.
    pub diagnostics: Diagnostics,
}

/// Preprocesses the strings of one shader.
pub fn preprocess(strings: &[Source<'_>], options: &Options) -> Preprocessed {
    let first = Preprocessor::run(strings, options, options.spec);
    match first.better_spec() {
        Some(spec) => Preprocessor::run(strings, options, Some(spec)).finish(),
        None => first.finish(),
    }
}

/// What the preprocessor knows about a [`Symbol`].
#[derive(Clone, Copy)]
struct Word {
    definition: Option<Definition>,
    /// Its kind in the current dialect, or [`Kind::End`] if that must be worked out.
    kind: Kind,
}

/// A file that is being read.
#[derive(Clone, Copy)]
struct Cursor {
    position: usize,
    end: usize,
    /// Whether no token of the current line has been read.
    is_at_line_start: bool,
    /// How many conditional groups were open when the file was entered.
    outer_groups: usize,
    numbering: Numbering,
}

/// What is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Text,
    /// A directive, which a newline ends.
    Directive,
    /// The expression of an `#if`, in which `defined` is an operator.
    Condition,
}

struct Preprocessor<'a> {
    options: &'a Options,
    dialect: Dialect,
    sources: Sources,
    diagnostics: Diagnostics,
    /// The sources with their continued lines joined, and the spellings of tokens that macros have made.
    text: Vec<u8>,
    cursor: Cursor,
    /// The files that the current one is included in.
    includers: Vec<Cursor>,
    context: Context,
    groups: Vec<Group>,
    symbols: Symbols,
    words: Vec<Word>,
    /// The words whose kind is worked out.
    classified: Vec<Symbol>,
    macros: Vec<Macro>,
    /// The replacement lists of all macros.
    bodies: Vec<Token>,
    /// The tokens to read before the text, last first.
    pending: Vec<Token>,
    /// How many arguments, inside one another, are being expanded.
    depth: usize,
    /// How many tokens have been read one by one: those of directives and arguments may never reach the output.
    scanned: usize,
    /// How much macros and included files have produced.
    expanded: usize,
    /// Whether a limit was passed, after which there are no more tokens.
    is_stopped: bool,
    /// How many tokens of the output have had their braces counted, and how many of those are open.
    braces: (usize, isize),
    has_version: bool,
    wants_vulkan: bool,
    output: Vec<Token>,
    dialects: Vec<(usize, Dialect)>,
}

impl<'a> Preprocessor<'a> {
    fn run(strings: &[Source<'_>], options: &'a Options, spec: Option<Spec>) -> Self {
        let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
        match Limit::InputSize.check(strings.iter().map(|string| string.text.len()).sum()) {
            Ok(()) => strings.iter().for_each(|&string| sources.add(string)),
            Err(_) => diagnostics.past(Span::default(), Limit::InputSize),
        }
        let mut text = sources.text.clone();
        scanner::join_continued_lines(&mut text);
        let header = version::read(&text, options, spec, &mut diagnostics);
        let (end, word_count) = (text.len(), (text.len() / 12).clamp(28, 448));
        let numbering = Numbering::at(0);
        let mut this = Self {
            options,
            dialect: header.dialect,
            sources,
            diagnostics,
            text,
            cursor: Cursor { position: header.length, end, is_at_line_start: true, outer_groups: 0, numbering },
            includers: Vec::new(),
            context: Context::Text,
            groups: Vec::new(),
            symbols: Symbols::with_capacity(word_count),
            words: Vec::with_capacity(word_count),
            classified: Vec::with_capacity(word_count),
            macros: Vec::new(),
            bodies: Vec::new(),
            pending: Vec::new(),
            depth: 0,
            scanned: 0,
            expanded: 0,
            is_stopped: false,
            braces: (0, 0),
            has_version: header.length != 0,
            wants_vulkan: false,
            output: Vec::with_capacity((end / 3).min(1 << 16) + 8),
            dialects: Vec::new(),
        };
        this.dialects.push((0, this.dialect));
        options.defines.iter().for_each(|(name, value)| this.define_option(name, value));
        this.read_all();
        this
    }

    fn finish(mut self) -> Preprocessed {
        self.dialects.reverse();
        let dialect = self.dialects.pop().map_or(self.dialect, |first| first.1);
        let tokens = Tokens { dialect, symbols: self.symbols, list: self.output, position: 0, changes: self.dialects };
        Preprocessed { tokens, sources: self.sources, diagnostics: self.diagnostics }
    }

    fn read_all(&mut self) {
        loop {
            if self.pending.is_empty() {
                self.copy_plain_text();
            }
            let token = self.next_expanded();
            let is_last = token.kind == Kind::End || !self.is_within(Limit::Tokens, self.output.len() + 1, token.span);
            if is_last || self.diagnostics.is_full() {
                let span = self.output.last().map_or(token.span, |last| last.span);
                self.output.push(Token { kind: Kind::End, span, ..token });
                return;
            }
            self.emit(token);
        }
    }

    /// Outputs tokens for as long as they need no directive, macro or diagnostic of their own.
    fn copy_plain_text(&mut self) {
        let (mut position, mut is_at_line_start) = (self.cursor.position, self.cursor.is_at_line_start);
        let whole = std::mem::take(&mut self.text);
        let text = &whole[..self.cursor.end];
        loop {
            let before = position;
            let mut token = scanner::scan(text, &mut position);
            let is_plain = match token.kind {
                Kind::Newline => {
                    is_at_line_start = true;
                    continue;
                }
                Kind::Identifier => {
                    let symbol = self.intern(&whole, token.range());
                    let word = self.words[symbol.index()];
                    token.data = symbol.0.into();
                    token.kind = word.kind;
                    if word.kind == Kind::End && word.definition.is_none() {
                        self.classify(&mut token);
                    }
                    word.definition.is_none()
                }
                Kind::Literal => {
                    (token.scalar, token.data) =
                        literal::parse(&text[token.range()], &self.dialect, token.span, &mut self.diagnostics);
                    true
                }
                Kind::End | Kind::Hash | Kind::Paste | Kind::Other => false,
                _ => true,
            };
            if !is_plain || self.output.len() >= Limit::Tokens.maximum() {
                (self.cursor.position, self.cursor.is_at_line_start, self.text) = (before, is_at_line_start, whole);
                return;
            }
            is_at_line_start = false;
            self.output.push(token);
        }
    }

    fn emit(&mut self, mut token: Token) {
        match token.kind {
            Kind::Identifier => match self.words[token.symbol().index()].kind {
                Kind::End => self.classify(&mut token),
                kind => token.kind = kind,
            },
            Kind::Literal => {
                (token.scalar, token.data) =
                    literal::parse(&self.text[token.range()], &self.dialect, token.span, &mut self.diagnostics);
            }
            Kind::Hash | Kind::Paste | Kind::Other => return self.refuse(token),
            _ => {}
        }
        self.output.push(token);
    }

    /// Works out what a word is, and remembers that unless each use needs more than a kind.
    fn classify(&mut self, token: &mut Token) {
        let (symbol, dialect) = (token.symbol(), &self.dialect);
        let word = self.symbols.text(symbol);
        let longest = match dialect.spec {
            Spec::WebGl => 256,
            _ if dialect.is_es() => 1024,
            _ => Limit::TokenLength.maximum(),
        };
        if word.len() > longest {
            self.diagnostics.error(token.span, format_args!("a name cannot have more than {longest} characters"));
        }
        token.kind = match keywords::meaning(word.as_bytes(), dialect) {
            Meaning::Name => Kind::Identifier,
            Meaning::Keyword(kind) => kind,
            Meaning::Type(name) => {
                self.symbols.set_type_name(symbol, name);
                Kind::Type
            }
            Meaning::Truth(truth) => {
                (token.kind, token.scalar, token.data) = (Kind::Literal, Scalar::Bool, truth.into());
                return;
            }
            Meaning::Reserved(gate) => {
                let message = format!("`{word}` is a reserved word, and {}", dialect.needs(&gate));
                self.diagnostics.error(token.span, message);
                Kind::Identifier
            }
        };
        self.words[symbol.index()].kind = token.kind;
        self.classified.push(symbol);
    }

    /// Makes [`Self::dialect`] that of the tokens from here on.
    fn change_dialect(&mut self) {
        self.classified.drain(..).for_each(|symbol| self.words[symbol.index()].kind = Kind::End);
        self.dialects.pop_if(|last| last.0 == self.output.len());
        self.dialects.push((self.output.len(), self.dialect));
    }

    #[inline]
    fn intern(&mut self, text: &[u8], range: Range<usize>) -> Symbol {
        let (key, word) = (Key::new(text, range.clone()), &text[range]);
        self.symbols.find_key(key, word).unwrap_or_else(|| {
            self.words.push(Word { definition: self.predefined(word), kind: Kind::End });
            self.symbols.add(key, word)
        })
    }

    /// Gives an identifier from the scanner its symbol.
    fn interned(&mut self, mut token: Token) -> Token {
        if token.kind == Kind::Identifier {
            let text = std::mem::take(&mut self.text);
            token.data = self.intern(&text, token.range()).0.into();
            self.text = text;
        }
        token
    }

    /// The next token of the current file as the scanner makes it.
    fn scan(&mut self) -> Token {
        scanner::scan(&self.text[..self.cursor.end], &mut self.cursor.position)
    }

    /// The next token of the text, after the directives before it. In a directive, the end of the line is a
    /// [`Kind::Newline`] that is never passed.
    fn next_in_text(&mut self) -> Token {
        loop {
            let token = self.scan();
            match token.kind {
                Kind::Newline | Kind::End if self.context != Context::Text => {
                    self.cursor.position = token.range().start;
                    return Token { kind: Kind::Newline, ..token };
                }
                Kind::Newline => self.cursor.is_at_line_start = true,
                Kind::Hash if self.cursor.is_at_line_start => self.directive(),
                Kind::End => {
                    self.close_groups();
                    match self.includers.pop() {
                        Some(cursor) => self.cursor = cursor,
                        None => return token,
                    }
                }
                Kind::Other if self.text[token.range()].starts_with(b"/*") => self.refuse(token),
                _ => {
                    self.cursor.is_at_line_start = false;
                    self.scanned += 1;
                    self.is_within(Limit::Tokens, self.scanned, token.span);
                    return self.interned(token);
                }
            }
        }
    }

    /// How a token that has not been output is written.
    fn spelling(&self, token: Token) -> &[u8] {
        match token.kind {
            Kind::Identifier => self.symbols.text(token.symbol()).as_bytes(),
            _ => &self.text[token.range()],
        }
    }

    fn describe(&self, token: Token) -> String {
        let spelling = self.spelling(token);
        match token.kind {
            Kind::End | Kind::Newline => token.kind.text().to_owned(),
            _ => format!("`{}`", String::from_utf8_lossy(&spelling[..spelling.len().min(60)])),
        }
    }

    fn expected(&mut self, what: &str, found: Token) {
        let message = format!("expected {what}, found {}", self.describe(found));
        self.diagnostics.error(found.span, message);
    }

    /// Reports a token that GLSL does not have.
    #[cold]
    fn refuse(&mut self, token: Token) {
        let message = match self.spelling(token) {
            [b'/', b'*', ..] => "this comment is never closed".to_owned(),
            [b'"', _, ..] => "GLSL has no strings".to_owned(),
            [b'#'] => "`#` can only start a line".to_owned(),
            [b'#', b'#'] => "`##` can only be in the definition of a macro".to_owned(),
            &[byte @ (..b' ' | 0x7f)] => format!("the control character {byte:#04x} can only be in a comment"),
            // The number shows what may look like a space or a quote.
            bytes @ [first @ 0x80..=0xff, ..] => {
                match bytes.utf8_chunks().next().and_then(|it| it.valid().chars().next()) {
                    Some(it) => {
                        format!("`{it}` (U+{:04X}) is not ASCII, so it can only be in a comment", u32::from(it))
                    }
                    None => format!("the byte {first:#04x} is not ASCII, so it can only be in a comment"),
                }
            }
            _ => format!("the character {} can only be in a comment", self.describe(token)),
        };
        self.diagnostics.error(token.span, message);
    }

    /// Whether `amount` is within a limit. If not, nothing more is read.
    fn is_within(&mut self, limit: Limit, amount: usize, span: Span) -> bool {
        if amount > limit.maximum() && !self.is_stopped {
            self.diagnostics.past(span, limit);
            self.is_stopped = true;
            self.includers.clear();
            self.cursor.position = self.cursor.end;
        }
        !self.is_stopped
    }
}
