//! Each file in `preprocessor/` holds cases: `== TITLE`, with `[SPEC]` after it to name the rules, then the source, then
//! `--`, then the tokens that it gives on one line and a line for each diagnostic.

use std::fs;
use std::sync::Arc;

use shaderproof_translator::front::glsl::preprocessor::{Preprocessed, preprocess};
use shaderproof_translator::front::glsl::{Extension, Include, Included, Includer, Kind, Options, Source, Spec};
use shaderproof_translator::ir::{Scalar, Stage};

#[derive(Debug)]
struct Files;

impl Includer for Files {
    fn include(&self, request: Include<'_>) -> Result<Included, String> {
        let text = match (request.path, request.is_system, request.from) {
            ("a.h", false, _) => "#define A 1\nin_a __LINE__\n#include \"b.h\"",
            ("b.h", false, "a.h") => "in_b",
            ("x//y.h", true, _) => "system",
            ("bad.h", ..) => "\n  @",
            ("open.h", ..) => "#if 1",
            ("self.h", ..) => "#include \"self.h\"",
            _ => return Err("no such file".to_owned()),
        };
        Ok(Included { name: request.path.to_owned(), text: text.into() })
    }
}

fn run_with(strings: &[&[u8]], options: &Options) -> String {
    let sources: Vec<_> = strings.iter().map(|&text| Source { name: "s", text }).collect();
    let Preprocessed { mut tokens, sources, diagnostics } = preprocess(&sources, options);
    let mut words = Vec::new();
    while tokens.peek().kind != Kind::End {
        let token = tokens.advance();
        words.push(match (token.kind, token.literal()) {
            (Kind::Literal, (Scalar::I32, bits)) => (bits as i32).to_string(),
            (Kind::Literal, (scalar, bits)) => format!("{}:{scalar}", scalar.decode(bits)),
            (Kind::Identifier, _) => tokens.symbols.text(token.symbol()).to_owned(),
            (Kind::Type, _) => format!("<{}>", tokens.type_name(token)),
            (kind, _) if token.is_word() => format!("<{}>", kind.text()),
            (kind, _) => kind.text().to_owned(),
        });
    }
    let mut lines = vec![words.join(" ")];
    lines.extend(diagnostics.unsupported.iter().map(|feature| format!("unsupported: {feature}")));
    for diagnostic in diagnostics.finish(&sources).0 {
        let place = diagnostic.position.map_or(String::new(), |it| format!("{}:{}:{} ", it.file, it.line, it.column));
        lines.push(format!("{place}{:?}: {}", diagnostic.severity, diagnostic.message));
    }
    lines.join("\n").trim().to_owned()
}

fn options(spec: Option<Spec>) -> Options {
    Options { spec, includer: Some(Arc::new(Files)), ..Options::new(Stage::Fragment) }
}

fn run(text: impl AsRef<[u8]>) -> String {
    run_with(&[text.as_ref()], &options(None))
}

#[test]
fn cases_give_their_tokens_and_diagnostics() {
    let (mut count, mut failures) = (0, String::new());
    for entry in fs::read_dir("tests/preprocessor").unwrap() {
        for case in format!("\n{}", fs::read_to_string(entry.unwrap().path()).unwrap()).split("\n== ").skip(1) {
            let (title, rest) = case.split_once('\n').unwrap();
            let (source, expected) = rest.split_once("\n--\n").unwrap();
            let spec = title.split(['[', ']']).nth(1).map(|name| Spec::from_name(name).unwrap());
            for line_end in ["\n", "\r\n", "\r"] {
                let found = run_with(&[source.replace('\n', line_end).as_bytes()], &options(spec));
                if found != expected.trim() {
                    failures += &format!("== {title} (with {line_end:?})\n{found}\n");
                    break;
                }
            }
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "these cases gave something else:\n{failures}");
}

#[test]
fn a_byte_order_mark_and_latin_1_comments_change_nothing() {
    assert_eq!(run(b"\xef\xbb\xbf#version 300 es\n// caf\xe9\n/* \xff\0 */ __VERSION__"), "300");
    assert!(run(b"\xff\xfe#\0v\0").ends_with("Error: the shader is UTF-16 or binary: save it as UTF-8"));
}

#[test]
fn strings_are_joined_and_count_their_own_lines() {
    let strings: [&[u8]; 3] = [b"#version 330\nflo", b"at __FILE__\n\n__LINE__ ", b"__FILE__ __LINE__"];
    assert_eq!(run_with(&strings, &options(None)), "<float> 1 3 2 1");
}

#[test]
fn the_caller_defines_macros_and_switches_extensions_off() {
    let mut options = options(Some(Spec::Gles));
    options.defines = vec![("N".to_owned(), "4".to_owned()), ("TWICE(x)".to_owned(), "x x".to_owned())];
    options.resources.extensions.set(Extension::ExtFragDepth, false);
    let source = b"#extension GL_EXT_frag_depth : require\nTWICE(N) GL_EXT_frag_depth GL_EXT_draw_buffers";
    let expected = "4 4 GL_EXT_frag_depth 1\ns:1:12 Error: `GL_EXT_frag_depth` is switched off";
    assert_eq!(run_with(&[source], &options), expected);
}

#[test]
fn the_rules_follow_from_the_words() {
    let spec =
        |text: &str| preprocess(&[Source { name: "", text: text.as_bytes() }], &options(None)).tokens.dialect.spec;
    assert_eq!(spec("void main() {}"), Spec::Gl);
    assert_eq!(spec("precision mediump float;"), Spec::Gles);
    assert_eq!(spec("#version 310 es\nint set = 1;"), Spec::Gles);
    assert_eq!(spec("#version 450\nvec4 c = texture2D(s, p);"), Spec::Gl);
    for vulkan in ["layout(set = 0)", "uniform texture2D t;", "gl_VertexIndex", "#extension GL_EXT_multiview : enable"]
    {
        assert_eq!(spec(&format!("#version 450\n{vulkan}")), Spec::Vulkan, "{vulkan}");
    }
}

#[test]
fn a_diagnostic_shows_its_place_and_its_line() {
    let found = preprocess(&[Source { name: "a.frag", text: b"\nint  class;" }], &options(None));
    let text = found.diagnostics.finish(&found.sources).to_string();
    assert!(text.ends_with(" --> a.frag:2:6\n  |\n2 | int  class;\n  |      ^^^^^"), "{text}");

    let long = format!("{}class", "int ".repeat(10_000));
    let found = preprocess(&[Source { name: "a.frag", text: long.as_bytes() }], &options(None));
    let text = found.diagnostics.finish(&found.sources).to_string();
    assert!(text.contains("a.frag:1:40001") && text.len() < 1000, "{text}");
}

#[test]
fn runaway_expansion_is_refused() {
    let doubling: String = (1..40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    let cases = [
        (format!("#define M0\n{doubling}M39"), "tokens from macros and included files"),
        (
            format!("#define F(x) x\n{}1{}", "F(".repeat(1000), ")".repeat(1000)),
            "levels of nesting in the preprocessor",
        ),
        (format!("#if {}1\n#endif", "(-".repeat(100_000)), "levels of nesting in the preprocessor"),
        (
            format!("#define P(x) x##x\n#define Q(x) P(x)\n{}a{}", "Q(".repeat(60), ")".repeat(60)),
            "characters in one token",
        ),
        ("#version 450\n#include \"self.h\"".to_owned(), "levels of included files"),
    ];
    for (source, limit) in cases {
        let found = run(&source);
        assert!(found.ends_with(limit) && found.matches("Error").count() == 1, "{limit}: {found:.300}");
    }
}

#[test]
fn jumbled_directives_never_panic() {
    let pieces: Vec<_> = "\n|\n|\n#|\n#define |\n#if |\n#elif |\n#else|\n#endif|\n#line |\n#undef |\n#include |\"a.h\"|<|>|A|B|F(|F(a,b) \
        |a|(|)|,|##|defined|__LINE__|__FILE__| |1|.|e|\\\n|/*|*/|//|\"|\u{e9}|-|\n#extension all:warn"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let found = preprocess(&[Source { name: "", text: text.as_bytes() }], &options(Some(Spec::Vulkan)));
        let (last, others) = found.tokens.all().split_last().unwrap();
        let is_internal = |kind| matches!(kind, Kind::End | Kind::Newline | Kind::Hash | Kind::In | Kind::Return);
        assert!(last.kind == Kind::End && !others.iter().any(|token| is_internal(token.kind)), "{text:?}");
        found.diagnostics.finish(&found.sources).0.first().map(ToString::to_string);
    }
}
