//! Errors and warnings: gathered by span while a shader is read, then given their lines.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Sources;
use crate::ir::Span;
use crate::limits::Limit;
use crate::{Deferred, Error, Place};

/// How many errors, and how many warnings, one run reports.
const MAXIMUM: usize = 50;
/// How many bytes of a line are kept on each side of a place.
const CONTEXT: usize = 200;

/// Whether a diagnostic stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Severity {
    Error,
    Warning,
}

/// What a compilation has found so far.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    found: Vec<(Severity, Span, String)>,
    errors: usize,
    is_closed: bool,
    limit: Option<Limit>,
    /// The first valid feature that cannot be compiled. Errors may only follow from it, so it takes their place.
    pub unsupported: Option<Deferred>,
}

impl Diagnostics {
    /// Reports an error, unless the last one was at the same place.
    #[cold]
    pub fn error(&mut self, span: Span, message: impl fmt::Display) {
        let is_repeat = self.found.last().is_some_and(|last| (last.0, last.1) == (Severity::Error, span));
        if !self.is_full() && !is_repeat {
            self.errors += 1;
            self.found.push((Severity::Error, span, message.to_string()));
        }
    }

    /// Reports that the shader is past one of this library's limits, and drops all further errors.
    #[cold]
    pub fn past(&mut self, span: Span, limit: Limit) {
        self.limit = self.limit.or((!self.has_errors()).then_some(limit));
        self.error(span, Error::Limit(limit));
        self.close();
    }

    /// The limit that the shader is past, if that was its first error.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// Reports a warning.
    #[cold]
    pub fn warning(&mut self, span: Span, message: impl fmt::Display) {
        if self.found.len() - self.errors < MAXIMUM {
            self.found.push((Severity::Warning, span, message.to_string()));
        }
    }

    /// Whether there was an error.
    #[inline]
    pub fn has_errors(&self) -> bool {
        self.errors != 0
    }

    /// Whether further errors would be dropped, so that reading may as well stop.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.errors >= MAXIMUM || self.is_closed
    }

    /// Drops all further errors, which would only follow from the last.
    pub fn close(&mut self) {
        self.is_closed = self.has_errors();
    }

    /// All that was reported, in the order of the text.
    pub fn finish(mut self, sources: &Sources) -> Log {
        if self.found.is_empty() {
            return Log::default();
        }
        self.found.sort_by_key(|found| found.1);
        Log(self.found.into_iter().map(|found| Diagnostic::new(sources, found)).collect())
    }
}

/// An error or a warning about a shader.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Diagnostic {
    /// Which of the two.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where, unless it is about the shader as a whole.
    pub position: Option<Position>,
}

/// A place in a shader's text.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Position {
    /// The name of the string or the included file.
    pub file: String,
    /// Counted from 1, whatever `#line` says.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The line up to the place, or the end of that if it is very long.
    pub before: String,
    /// The rest of the line, or the start of that if it is very long.
    pub after: String,
}

impl Diagnostic {
    fn new(sources: &Sources, (severity, span, message): (Severity, Span, String)) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let position = sources.locate(span).map(|place| Position {
            file: place.file.to_owned(),
            line: place.line,
            column: text(place.before).chars().count() as u32 + 1,
            before: text(&place.before[place.before.len().saturating_sub(CONTEXT)..]),
            after: text(&place.after[..place.after.len().min(CONTEXT)]),
        });
        Self { severity, message, position }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(Position { file, line, column, before, after }) = &self.position {
            let word = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            let marked = AnnotationKind::Primary.span(before.len()..before.len() + word);
            let snippet = Snippet::source(format!("{before}{after}")).line_start(*line as usize).annotation(marked);
            // A snippet works out its own column, which is wrong if the start of its line was cut off.
            group = match before.chars().count() + 1 == *column as usize {
                true => group.element(snippet.path(file)),
                false => group
                    .element(Origin::path(file).line(*line as usize).char_column(*column as usize))
                    .element(snippet),
            };
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// The diagnostics of one run. It prints each with its file, line, column and source line.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Log(pub Vec<Diagnostic>);

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separators = std::iter::once("").chain(std::iter::repeat("\n"));
        separators.zip(&self.0).try_for_each(|(separator, diagnostic)| write!(f, "{separator}{diagnostic}"))
    }
}

impl From<Log> for Error {
    fn from(log: Log) -> Self {
        Self::invalid(Place::Module, log)
    }
}
