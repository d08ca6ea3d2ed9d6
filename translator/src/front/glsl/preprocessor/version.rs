//! `#version`, the macros that follow from it, and the choice of an API where the caller names none.

use super::Preprocessor;
use super::macros::Definition;
use super::scanner::scan;
use crate::front::glsl::keywords::{self, Meaning};
use crate::front::glsl::{
    Diagnostics, Dialect, Extension, Extensions, Kind, Options, Pragmas, Profile, Resource, Spec, Token, Version,
};
use crate::ir::Span;

const ES_VERSIONS: [u16; 4] = [100, 300, 310, 320];
const DESKTOP_VERSIONS: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

/// What the start of a shader decides.
pub(super) struct Header {
    pub dialect: Dialect,
    /// The bytes up to the end of the `#version` line, or 0 if there is none.
    pub length: usize,
}

pub(super) fn read(text: &[u8], options: &Options, spec: Option<Spec>, diagnostics: &mut Diagnostics) -> Header {
    if matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..]) {
        diagnostics.error(Span::default(), "the shader is UTF-16 or binary: save it as UTF-8");
        diagnostics.close();
    }
    let mut length = 0;
    let mut tokens = std::iter::repeat_with(|| scan(text, &mut length)).skip_while(|token| token.kind == Kind::Newline);
    let hash = tokens.next().filter(|token| token.kind == Kind::Hash);
    let directive = hash.and_then(|_| tokens.next()).filter(|word| &text[word.range()] == b"version");
    let mut version = None;
    if let Some(directive) = directive {
        let words = tokens.take_while(|token| !matches!(token.kind, Kind::Newline | Kind::End));
        let words: smallvec::SmallVec<[_; 2]> = words.map(|word| &text[word.range()]).collect();
        version = parse(&words).map_err(|message| diagnostics.error(directive.span, message)).ok();
        let is_late = || text[..directive.range().start].iter().any(|byte| matches!(byte, b'\n' | b'\r'));
        match (spec, version) {
            (Some(spec), Some(version)) if !spec.accepts(version) => {
                diagnostics.error(directive.span, format_args!("the `{spec}` rules do not take {version}"));
            }
            (Some(Spec::WebGl2), Some(version)) if version.number == 300 && is_late() => {
                diagnostics.error(directive.span, "`#version 300 es` must be on the first line");
            }
            _ => {}
        }
        if diagnostics.has_errors() {
            // Under the wrong version, all further errors would mislead.
            diagnostics.close();
        }
    }
    let spec = spec.unwrap_or(if version.is_some_and(Version::is_es) { Spec::Gles } else { Spec::Gl });
    let version = version.unwrap_or(spec.default_version());
    let (stage, pragmas) = (options.stage, Pragmas::empty());
    let mut dialect = Dialect { spec, version, stage, extensions: Extensions::NONE, warned: Extensions::NONE, pragmas };
    if spec == Spec::Gl && !version.is_es() {
        // These are older than `#extension`, or have no directive.
        let implicit = [Extension::ArbTextureRectangle, Extension::ArbCompatibility];
        for extension in implicit.into_iter().take(if version.number == 140 { 2 } else { 1 }) {
            dialect.extensions.set(extension, options.resources.extensions.contains(extension));
        }
    }
    Header { dialect, length: if directive.is_some() { length } else { 0 } }
}

fn parse(words: &[&[u8]]) -> Result<Version, &'static str> {
    let known = |number: &u16| ES_VERSIONS.contains(number) || DESKTOP_VERSIONS.contains(number);
    let number = words.first().and_then(|word| str::from_utf8(word).ok()?.parse().ok()).filter(known);
    let number = number.ok_or("the versions are 100, 300 es to 320 es, 110 to 150, 330, and 400 to 460")?;
    let profile = match (number, &words[1..]) {
        (100, []) | (300..=320, [b"es"]) => Profile::Es,
        (300..=320, _) => return Err("this version's number must be followed by `es`, and nothing else"),
        (..=130, []) | (150.., [b"compatibility"]) => Profile::Compatibility,
        (_, []) | (150.., [b"core"]) => Profile::Core,
        (..150, _) => return Err("nothing can follow this version's number"),
        _ => return Err("only `core` or `compatibility` can follow this version's number"),
    };
    Ok(Version { number, profile })
}

impl Preprocessor<'_> {
    /// Whether the shader can ask for an extension.
    pub(super) fn has_extension(&self, extension: Extension) -> bool {
        self.options.resources.extensions.contains(extension)
            && extension.exists_in(self.dialect.spec, self.dialect.version)
    }

    /// The macro that a word starts as. Asking when a word is first seen leaves nothing to set up.
    #[inline]
    pub(super) fn predefined(&self, word: &[u8]) -> Option<Definition> {
        let Dialect { version, spec, .. } = self.dialect;
        let is_defined = match word {
            b"__LINE__" => return Some(Definition::Line),
            b"__FILE__" => return Some(Definition::File),
            b"__VERSION__" => return Some(Definition::Number(version.number)),
            b"VULKAN" if spec == Spec::Vulkan => return Some(Definition::Number(100)),
            b"GL_ES" => version.is_es(),
            b"GL_core_profile" => self.dialect.since(u16::MAX, 150),
            b"GL_compatibility_profile" => version.number >= 150 && version.profile == Profile::Compatibility,
            b"GL_FRAGMENT_PRECISION_HIGH" => {
                self.dialect.since(300, 130)
                    || (version.is_es() && self.options.resources[Resource::FragmentPrecisionHigh] != 0)
            }
            [b'G', b'L', b'_', ..] => self.has_extension(Extension::from_name(str::from_utf8(word).ok()?)?),
            _ => false,
        };
        is_defined.then_some(Definition::Number(1))
    }

    /// The API to read the shader again for, if the caller named none and its words show that the guess was wrong.
    pub(super) fn better_spec(&self) -> Option<Spec> {
        if self.options.spec.is_some() {
            return None;
        }
        let is_output = |word| {
            let symbol = self.symbols.find(word);
            symbol.is_some() && self.output.iter().any(|token| token.is_word() && Some(token.symbol()) == symbol)
        };
        if !self.has_version && ["lowp", "mediump", "highp"].into_iter().any(is_output) {
            return Some(Spec::Gles);
        }
        let vulkan = Dialect { spec: Spec::Vulkan, ..self.dialect };
        let word = |token: &Token| if token.kind == Kind::Identifier { self.symbols.text(token.symbol()) } else { "" };
        let mut is_in_layout = false;
        let mut is_vulkan = |pair: &[Token]| {
            is_in_layout = pair[0].kind == Kind::Layout || (is_in_layout && pair[0].kind != Kind::RightParen);
            match word(&pair[0]) {
                "" => false,
                "gl_VertexIndex" | "gl_InstanceIndex" => true,
                "set" | "push_constant" | "constant_id" | "local_size_x_id" | "local_size_y_id" | "local_size_z_id" => {
                    is_in_layout
                }
                name => {
                    pair[1].kind == Kind::Identifier
                        && matches!(keywords::meaning(name.as_bytes(), &vulkan), Meaning::Type(_))
                }
            }
        };
        let fits = self.has_version && Spec::Vulkan.accepts(vulkan.version);
        (fits && (self.wants_vulkan || self.output.windows(2).any(&mut is_vulkan))).then_some(Spec::Vulkan)
    }
}
