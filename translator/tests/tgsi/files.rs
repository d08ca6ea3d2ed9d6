//! The tests that are files. `SHADERPROOF_BLESS=1` writes the expected ones.

use std::fs;
use std::path::{Path, PathBuf};

use shaderproof_translator::front::tgsi::{Options, read};
use shaderproof_translator::{Target, tgsi};

/// Each `.tgsi` file of a folder, with its text.
pub fn shaders(folder: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tgsi").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "tgsi")).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

pub fn expect(path: &Path, text: &str) {
    if std::env::var_os("SHADERPROOF_BLESS").is_some() {
        fs::write(path, text).unwrap();
    }
    assert_eq!(text, fs::read_to_string(path).unwrap_or_default(), "{}", path.display());
}

#[test]
fn dumps_print_as_they_were() {
    for (path, text) in shaders("text") {
        assert_eq!(tgsi::parse(&text).map(|shader| shader.to_string()), Ok(text), "{}", path.display());
    }
}

#[test]
fn glsl_has_the_types_that_the_code_shows() {
    for (path, text) in shaders("glsl") {
        let module = read(text, &Options { is_for_opengl: true, ..Options::default() }).unwrap();
        let output = Target::Glsl(Default::default()).emit(module).unwrap();
        expect(&path.with_extension("glsl"), str::from_utf8(output.code.as_bytes()).unwrap());
    }
}

/// Each paragraph is a shader with `# error: MESSAGE` on its faulty line.
#[test]
fn errors_name_their_line_and_cause() {
    for shader in include_str!("errors.txt").split("\n\n") {
        let marked = shader.lines().zip(1..).find_map(|(line, number)| Some((number, line.split_once("# error: ")?.1)));
        let (line, message) = marked.expect("a line is marked");
        let error = read(shader, &Options::default()).map(drop).expect_err(shader).to_string();
        let is_placed = error.starts_with(&format!("{line}:")) || message.starts_with("not implemented");
        assert!(is_placed && error.ends_with(message), "{shader}\n{error}");
    }
}
