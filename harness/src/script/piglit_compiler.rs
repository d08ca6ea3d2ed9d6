//! piglit's compiler tests: a shader with a `[config]` comment that says whether it compiles.

use std::path::Path;

use super::opengl::{Author, Case, Expected, Profile, Program, Requirement, Shader, Version};
use super::tokens::{expected, look_up};
use super::{ParseError, Parsed, Problem, Stage, files, require};

const BOOLEANS: &[(&str, bool)] = &[("true", true), ("false", false)];

/// The one file that `dummy_shader_include` lets a shader include.
const DUMMY_INCLUDE: &str = "/dummy/path_to/shader_include";

/// The stage of the shader at `path`, going by its extension.
pub(super) fn stage(path: &Path) -> Option<Stage> {
    let extension = path.extension()?;
    Stage::ALL.into_iter().find(|stage| extension.eq_ignore_ascii_case(stage.extension()))
}

/// Whether a shader is meant as a test. One that is saved as UTF-16 counts, so that it fails instead of vanishing.
pub(super) fn has_config(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes).replace('\0', "").contains("[config]")
}

pub(super) fn parse(bytes: &[u8], path: &Path, stage: Stage) -> Result<Case, ParseError> {
    let text = files::shader_text(bytes).map_err(|error| error.at(path))?;
    let mut lines = (1..).zip(text.lines().map(comment));
    let Some((start, _)) = lines.find(|(_, line)| line.is_some_and(|line| line.starts_with("[config]"))) else {
        return Err(Problem::from("no comment line starts with `[config]`".to_owned()).at(path, 1));
    };
    let mut config = Config::default();
    for (number, line) in lines {
        match line {
            Some("") => {}
            Some(line) if line.starts_with("[end config]") => {
                return config.case(bytes, path, stage).map_err(|problem| problem.at(path, start));
            }
            Some(line) => config.entry(line).map_err(|problem| problem.at(path, number))?,
            None => break,
        }
    }
    Err(Problem::from("`[config]` has no `[end config]` in its comment".to_owned()).at(path, start))
}

/// What a line of a comment says, or nothing if it is code.
fn comment(line: &str) -> Option<&str> {
    let line = line.trim();
    let marked = ["//", "/*", "*"].iter().find_map(|mark| line.strip_prefix(mark));
    marked.map(str::trim_start).filter(|_| !line.starts_with("*/")).or(line.is_empty().then_some(""))
}

#[derive(Default)]
struct Config<'a> {
    keys: Vec<&'a str>,
    passes: Option<bool>,
    version: Option<Version>,
    requirements: Vec<Requirement>,
    checks_link: bool,
    has_dummy_include: bool,
    include_path: Option<&'a str>,
}

impl<'a> Config<'a> {
    fn entry(&mut self, line: &'a str) -> Parsed {
        let (key, value) =
            line.split_once(':').ok_or_else(|| expected("`key: value` or `[end config]`", Some(line)))?;
        let (key, value) = (key.trim_end(), value.trim_start());
        require!(!self.keys.contains(&key), "`{key}` is given twice");
        self.keys.push(key);
        let choose = |what, table| look_up(value, table).ok_or_else(|| expected(what, Some(value)));
        match key {
            "expect_result" => self.passes = Some(choose("pass or fail", &[("pass", true), ("fail", false)])?),
            "glsl_version" => {
                self.version = Some(version(value).ok_or_else(|| expected("a version such as 1.30", Some(value)))?);
            }
            "require_extensions" => self.requirements = value.split_whitespace().map(requirement).collect(),
            "check_link" => self.checks_link = choose("true or false", BOOLEANS)?,
            "dummy_shader_include" => self.has_dummy_include = choose("true or false", BOOLEANS)?,
            "shader_include_path" => self.include_path = Some(value),
            _ => return Err(expected("a key such as expect_result or glsl_version", Some(key))),
        }
        Ok(())
    }

    fn case(self, text: &[u8], path: &Path, stage: Stage) -> Parsed<Case> {
        let passes = self.passes.ok_or_else(|| "the config has no `expect_result`".to_owned())?;
        let mut version = self.version.ok_or_else(|| "the config has no `glsl_version`".to_owned())?;
        if self.requirements.contains(&requirement("GL_ARB_compatibility")) {
            version.profile = Profile::Compatibility;
        }
        let mut shaders = vec![Shader::new(stage, text, Author::Case)];
        if self.checks_link {
            shaders.extend(companions(stage, version));
        }
        let expected = match (passes, self.checks_link) {
            (true, true) => Expected::Builds,
            (true, false) => Expected::Compiles,
            (false, true) => Expected::CompileOrLinkError,
            (false, false) => Expected::CompileError,
        };
        let dummy = self.has_dummy_include.then(|| (DUMMY_INCLUDE.to_owned(), "void dummy_include() {}\n".to_owned()));
        Ok(Case {
            requirements: self.requirements,
            includes: Vec::from_iter(dummy),
            include_paths: Vec::from_iter(self.include_path.map(str::to_owned)),
            ..Case::new(path, 1, version.profile, vec![Program { shaders, separable: !self.checks_link }], expected)
        })
    }
}

/// Reads `1.30`, `3.00 es` or `1.50compatibility`.
fn version(text: &str) -> Option<Version> {
    let (number, suffix) = text.split_at_checked(4)?;
    let (number, suffix) = (number.replacen('.', "", 1).parse().ok()?, suffix.trim_start());
    Version::new(number, suffix).or_else(|| Version::new(number, "es").filter(|_| suffix.is_empty()))
}

fn requirement(word: &str) -> Requirement {
    match word.strip_prefix('!') {
        Some(name) => Requirement::NoExtension(name.to_owned()),
        None => Requirement::Extension(vec![word.to_owned()]),
    }
}

/// The empty shaders without which no shader of `stage` could link.
fn companions(stage: Stage, version: Version) -> impl Iterator<Item = Shader> {
    let is_es = version.profile == Profile::Es;
    let tessellation = |layout| match (version.since(320, 400), is_es) {
        (true, _) => format!("layout{layout};\n"),
        (false, true) => format!("#extension GL_OES_tessellation_shader : require\nlayout{layout};\n"),
        (false, false) => format!("#extension GL_ARB_tessellation_shader : require\nlayout{layout};\n"),
    };
    let needed = [
        (Stage::Vertex, is_es || stage != Stage::Fragment, String::new(), "gl_Position = vec4(0.0);"),
        (
            Stage::TessellationControl,
            is_es && stage == Stage::TessellationEvaluation,
            tessellation("(vertices = 1) out"),
            "",
        ),
        (Stage::TessellationEvaluation, stage == Stage::TessellationControl, tessellation("(quads) in"), ""),
        (Stage::Fragment, is_es, String::new(), ""),
    ];
    let wanted = needed.into_iter().filter(move |row| row.1 && ![row.0, Stage::Compute].contains(&stage));
    wanted.map(move |(other, _, heading, body)| {
        Shader::new(other, format!("{version}\n{heading}void main() {{ {body} }}\n"), Author::Harness)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, text: &[u8]) -> Result<Case, ParseError> {
        parse(text, Path::new(name), stage(Path::new(name)).unwrap())
    }

    fn case(name: &str, entries: &str) -> Case {
        let entries = entries.replace("; ", "\n// ");
        read(name, format!("// [config]\n// {entries}\n// [end config]\nvoid main() {{}}\n").as_bytes()).unwrap()
    }

    #[test]
    fn the_shader_reaches_the_compiler_byte_for_byte() {
        let text = b"\xef\xbb\xbf/* [config]\r\n * expect_result: fail\r\n *\r\n * glsl_version: 1.00\r\n \
            * [end config] */\r\n// caf\xe9\r\n";
        let case = read("a.FRAG", text).unwrap();
        assert_eq!(case.programs[0].shaders, [Shader::new(Stage::Fragment, text, Author::Case)]);
        assert_eq!((case.profile, case.expected), (Profile::Es, Expected::CompileError));
    }

    #[test]
    fn the_version_and_the_extensions_choose_the_profile() {
        let profile = |rest| case("a.vert", &format!("expect_result: pass; glsl_version: {rest}")).profile;
        assert_eq!(["1.00", "3.00", "3.10 es"].map(profile), [Profile::Es; 3]);
        assert_eq!(["1.40", "3.30"].map(profile), [Profile::Core; 2]);
        let compatible = ["1.30", "1.50compatibility", "1.40; require_extensions: GL_ARB_compatibility"];
        assert_eq!(compatible.map(profile), [Profile::Compatibility; 3]);
    }

    #[test]
    fn an_extension_may_be_required_or_forbidden() {
        assert_eq!(
            case("a.vert", "expect_result: pass; glsl_version: 1.10; require_extensions: GL_a !GL_b").requirements,
            [Requirement::Extension(vec!["GL_a".into()]), Requirement::NoExtension("GL_b".into())]
        );
    }

    #[test]
    fn a_checked_link_gets_the_stages_that_it_cannot_do_without() {
        let stages = |name, version| {
            let case = case(name, &format!("expect_result: fail; glsl_version: {version}; check_link: true"));
            assert_eq!(case.expected, Expected::CompileOrLinkError);
            Vec::from_iter(case.programs[0].shaders[1..].iter().map(|shader| shader.stage))
        };
        assert_eq!(stages("a.frag", "1.50"), []);
        assert_eq!(stages("a.geom", "1.50"), [Stage::Vertex]);
        assert_eq!(stages("a.tesc", "1.50"), [Stage::Vertex, Stage::TessellationEvaluation]);
        assert_eq!(stages("a.vert", "1.00"), [Stage::Fragment]);
        assert_eq!(stages("a.frag", "3.00"), [Stage::Vertex]);
        assert_eq!(stages("a.comp", "3.10"), []);
    }

    #[test]
    fn a_malformed_config_gives_its_line_and_cause() {
        for (text, message) in [
            ("\n// [config]\n// expect_result: pass\nvoid main() {}", "2: `[config]` has no `[end config]`"),
            ("// [config]\n// expect_result: pass\n// [end config]", "1: the config has no `glsl_version`"),
            ("// [config]\n// glsl_version: 1.10\n// [end config]", "1: the config has no `expect_result`"),
            ("// [config]\n// expect_result: maybe", "2: expected pass or fail, found `maybe`"),
            ("// [config]\n// glsl_version: 1.15", "2: expected a version such as 1.30, found `1.15`"),
            ("// [config]\n// check_link: true\n// check_link: true", "3: `check_link` is given twice"),
            ("// [config]\n// checklink: true", "2: expected a key such as"),
            ("// [config]\n// pass", "2: expected `key: value`"),
            ("int a; // [config]", "1: no comment line starts with `[config]`"),
            ("/\0/\0 \0", "1: the file is not UTF-8 text; save it as UTF-8, and not as UTF-16 or in a code page"),
        ] {
            let error = read("a.vert", text.as_bytes()).unwrap_err().to_string();
            assert!(error.starts_with(&format!("a.vert:{message}")), "{text}\ngave {error}");
        }
    }
}
