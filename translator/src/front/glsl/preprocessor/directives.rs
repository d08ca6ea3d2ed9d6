//! Reads a directive, and carries out `#extension`, `#pragma`, `#error` and `#include`.

use std::ops::Range;

use super::conditions::Conditional;
use super::lines::Numbering;
use super::{Context, Cursor, Preprocessor, scanner};
use crate::front::glsl::{Extension, Extensions, Include, Kind, Pragmas, Source, Spec, Token, deferred};
use crate::ir::{Span, Stage};
use crate::limits::Limit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Behavior {
    Require,
    Enable,
    Warn,
    Disable,
}

impl Preprocessor<'_> {
    /// Carries out the directive whose `#` has been read, and leaves the cursor at the end of its line.
    pub(super) fn directive(&mut self) {
        (self.context, self.cursor.is_at_line_start) = (Context::Directive, false);
        let name = self.next_in_text();
        let mut included = None;
        match self.spelling(name) {
            _ if name.kind == Kind::Newline => {}
            b"define" => _ = self.define(),
            b"undef" => _ = self.undefine(),
            b"extension" => _ = self.extension(name.span),
            b"line" => _ = self.line_directive(),
            b"pragma" => self.pragma(name.span),
            b"include" => included = self.include(name.span),
            b"version" => self.diagnostics.error(name.span, "`#version` must come before all but comments"),
            b"error" => {
                let words = self.rest_of_line(" ");
                self.diagnostics.error(name.span, format_args!("#error {words}"));
            }
            word => match Conditional::from_name(word) {
                Some(directive) => self.conditional(directive, name.span),
                None => self.expected("a directive", name),
            },
        }
        self.skip_line();
        self.context = Context::Text;
        if let Some(Range { start, end }) = included {
            let (outer_groups, numbering) = (self.groups.len(), Numbering::at(start));
            let cursor = Cursor { position: start, end, is_at_line_start: true, outer_groups, numbering };
            self.includers.push(std::mem::replace(&mut self.cursor, cursor));
        }
    }

    pub(super) fn skip_line(&mut self) {
        while self.next().kind != Kind::Newline || !self.pending.is_empty() {}
    }

    /// The tokens that are left in the line, with `space` wherever there is white space between two.
    fn rest_of_line(&mut self, space: &str) -> String {
        let mut text = String::new();
        loop {
            let token = self.next_in_text();
            if token.kind == Kind::Newline {
                return text;
            }
            text += if token.is_spaced && !text.is_empty() { space } else { "" };
            text += &String::from_utf8_lossy(self.spelling(token));
        }
    }

    pub(super) fn expect(&mut self, kind: Kind) -> Option<Token> {
        let token = self.next();
        if token.kind != kind {
            let quote = if kind.text().len() == 1 { "`" } else { "" };
            self.expected(&format!("{quote}{}{quote}", kind.text()), token);
            self.pending.push(token);
        }
        (token.kind == kind).then_some(token)
    }

    pub(super) fn name(&mut self) -> Option<Token> {
        self.expect(Kind::Identifier)
    }

    pub(super) fn end_of_line(&mut self) -> Option<()> {
        self.expect(Kind::Newline).map(|_| ())
    }

    fn extension(&mut self, span: Span) -> Option<()> {
        let name = self.name()?;
        self.expect(Kind::Colon)?;
        let word = self.next();
        let behavior = match self.spelling(word) {
            b"require" => Behavior::Require,
            b"enable" => Behavior::Enable,
            b"warn" => Behavior::Warn,
            b"disable" => Behavior::Disable,
            _ => {
                self.expected("`require`, `enable`, `warn` or `disable`", word);
                return None;
            }
        };
        self.end_of_line()?;
        if !self.output.is_empty() {
            let message = "`#extension` must come before all code";
            match self.dialect.spec {
                // Browsers have always let it pass in GLSL ES 1.00.
                Spec::WebGl | Spec::WebGl2 if self.dialect.version.number == 100 => {
                    self.diagnostics.warning(span, message);
                }
                Spec::Vulkan => {}
                _ => self.diagnostics.error(span, message),
            }
        }
        let text = self.symbols.text(name.symbol());
        let known = Extension::from_name(text);
        match known.filter(|&extension| self.has_extension(extension)) {
            Some(extension) => self.switch(extension, behavior),
            None if text != "all" => self.lack(name, known, behavior),
            None if matches!(behavior, Behavior::Require | Behavior::Enable) => {
                self.diagnostics.error(word.span, "`all` can only be set to `warn` or `disable`");
            }
            // The profile is no part of `all`.
            None => Extensions::ALL
                .iter()
                .filter(|&it| it != Extension::ArbCompatibility)
                .for_each(|it| self.switch(it, behavior)),
        }
        self.change_dialect();
        Some(())
    }

    fn switch(&mut self, extension: Extension, behavior: Behavior) {
        if self.has_extension(extension) {
            self.dialect.extensions.set(extension, behavior != Behavior::Disable);
            self.dialect.warned.set(extension, behavior == Behavior::Warn);
        }
        if behavior != Behavior::Disable {
            extension
                .implies()
                .iter()
                .filter(|&&implied| implied != extension)
                .for_each(|&it| self.switch(it, behavior));
        }
    }

    /// Reports an extension that the shader cannot have.
    fn lack(&mut self, name: Token, known: Option<Extension>, behavior: Behavior) {
        let (text, version) = (self.symbols.text(name.symbol()), self.dialect.version);
        let feature = deferred(text).filter(|_| known.is_none() && behavior != Behavior::Disable);
        self.wants_vulkan |= feature.is_some() || known.is_some_and(|known| known.exists_in(Spec::Vulkan, version));
        let message = match known {
            None if feature.is_some() && self.dialect.is_vulkan() => {
                self.diagnostics.unsupported = self.diagnostics.unsupported.take().or(feature);
                return;
            }
            None => format!("the extension `{text}` is not supported"),
            Some(known) if known.exists_in(self.dialect.spec, version) => format!("`{text}` is switched off"),
            Some(_) => format!("`{text}` is not in {version} under the `{}` rules", self.dialect.spec),
        };
        match behavior {
            Behavior::Require => self.diagnostics.error(name.span, message),
            _ => self.diagnostics.warning(name.span, message),
        }
    }

    fn pragma(&mut self, span: Span) {
        let (pragma, is_on) = match self.rest_of_line("").as_str() {
            "STDGLinvariant(all)" if self.dialect.stage == Stage::Fragment && self.dialect.since(300, u16::MAX) => {
                return self.diagnostics.error(span, "a fragment shader cannot make all outputs invariant");
            }
            "debug(on)" | "debug(off)" | "optimize(on)" | "optimize(off)" if !self.dialect.is_es() => {
                // Only the tokens since the last such line are new.
                for token in &self.output[std::mem::replace(&mut self.braces.0, self.output.len())..] {
                    self.braces.1 +=
                        isize::from(token.kind == Kind::LeftBrace) - isize::from(token.kind == Kind::RightBrace);
                }
                if self.braces.1 > 0 && !self.dialect.is_vulkan() {
                    self.diagnostics.error(span, "this `#pragma` cannot be inside a function");
                }
                return;
            }
            "STDGLinvariant(all)" => (Pragmas::INVARIANT_ALL, true),
            "use_vulkan_memory_model" => (Pragmas::VULKAN_MEMORY_MODEL, true),
            "use_storage_buffer" => (Pragmas::STORAGE_BUFFER, true),
            "webgl_debug_shader_precision(off)" => (Pragmas::NO_PRECISION_EMULATION, true),
            "webgl_debug_shader_precision(on)" => (Pragmas::NO_PRECISION_EMULATION, false),
            _ => return,
        };
        self.dialect.pragmas.set(pragma, is_on);
        self.change_dialect();
    }

    /// Reads the file that an `#include` names, and gives its place in the text.
    fn include(&mut self, span: Span) -> Option<Range<usize>> {
        let first = self.next_expanded();
        let (is_system, mut path) = (first.kind == Kind::Less, self.spelling(first).to_vec());
        if is_system && self.pending.is_empty() {
            // What is between angle brackets need not be tokens.
            let rest = &self.text[self.cursor.position..self.cursor.end];
            let length =
                memchr::memchr3(b'>', b'\n', b'\r', rest).filter(|&end| rest[end] == b'>').map_or(0, |end| end + 1);
            path.extend_from_slice(&rest[..length]);
            self.cursor.position += length;
        }
        let ([b'"', path @ .., b'"'] | [b'<', path @ .., b'>']) = &path[..] else {
            self.expected("a path in quotes or angle brackets", first);
            return None;
        };
        self.end_of_line()?;
        let extensions = [Extension::GoogleIncludeDirective, Extension::ArbShadingLanguageInclude];
        // glslc switches the directive on by itself, and Vulkan shaders rely on that.
        if !self.dialect.is_vulkan() && !extensions.into_iter().any(|extension| self.dialect.enabled(extension)) {
            self.wants_vulkan = true;
            self.diagnostics.error(span, "`#include` needs GL_GOOGLE_include_directive");
            return None;
        }
        self.is_within(Limit::IncludeNesting, self.includers.len() + 1, span).then_some(())?;
        let path = String::from_utf8_lossy(path);
        let request = Include { path: &path, is_system, from: self.sources.name_at(span) };
        let found = self.options.includer.as_ref().ok_or_else(|| "no files can be included here".to_owned());
        let file = found.and_then(|includer| includer.include(request)).map_err(|reason| {
            self.diagnostics.error(first.span, format_args!("cannot include `{path}`: {reason}"));
        });
        let file = file.ok()?;
        // Each file costs more than its text, so that many empty ones are refused as quickly.
        let fits = self.spend(file.text.len() / 4 + 256, span);
        fits.then(|| self.add_file(Source { name: &file.name, text: &file.text }))
    }

    /// Appends a file to the text, and gives its place there.
    pub(super) fn add_file(&mut self, source: Source<'_>) -> Range<usize> {
        self.text.push(b' ');
        let start = self.text.len();
        self.sources.text.resize(start, b' ');
        self.sources.add(source);
        self.text.extend_from_slice(&self.sources.text[start..]);
        scanner::join_continued_lines(&mut self.text[start..]);
        start..self.text.len()
    }
}
