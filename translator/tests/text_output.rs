//! What the command line makes of each shader in `glsl_output/` and `hlsl_output/`, given the shader's `// options:` lines.
//!
//! It must write `NAME.glsl` or `NAME.hlsl`, which glslang must accept unless an `// unchecked:` line says why it cannot. A shader with
//! a `// refused:` line must fail with that message. `SHADERPROOF_BLESS=1` writes the expected files.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};

/// Each language, and what tells glslang to read it.
const LANGUAGES: [(&str, &str); 2] = [("glsl", ""), ("hlsl", "-D -V -Od -e main -o /dev/null")];

fn check(path: &Path, (language, flags): (&str, &str)) -> Result<(), Failed> {
    let source = fs::read_to_string(path)?;
    let lines = |key: &'static str| source.lines().filter_map(move |line| line.strip_prefix(key));
    let options = lines("// options: ").flat_map(str::split_whitespace);
    let output = Command::new(env!("CARGO_BIN_EXE_shaderproof-translate")).arg(path).args(options).output()?;
    let (code, errors) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    match (output.status.success(), lines("// refused: ").next()) {
        (true, None) => {}
        (false, Some(message)) if errors.contains(message) => return Ok(()),
        _ => return Err(format!("{}: {errors}{code}", output.status).into()),
    }
    if lines("// unchecked: ").next().is_none() {
        compile(&code, path, flags.split_whitespace().chain(lines("// glslang: ")))?;
    }
    let expected = path.with_extension(language);
    if std::env::var_os("SHADERPROOF_BLESS").is_some_and(|value| value == "1") {
        fs::write(&expected, &code)?;
    }
    if fs::read_to_string(expected)?.lines().eq(code.lines()) {
        Ok(())
    } else {
        Err(format!("it is now\n{code}").into())
    }
}

fn compile<'a>(code: &str, source: &Path, flags: impl Iterator<Item = &'a str>) -> Result<(), Failed> {
    let mut command = Command::new("glslangValidator");
    command.args(["--stdin", "-S"]).args(source.extension()).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut glslang = command.spawn()?;
    glslang.stdin.take().ok_or("no pipe")?.write_all(code.as_bytes())?;
    let output = glslang.wait_with_output()?;
    if output.status.success() { Ok(()) } else { Err(format!("{}\n{code}", String::from_utf8(output.stdout)?).into()) }
}

fn trials(language: (&'static str, &'static str)) -> impl Iterator<Item = Trial> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/{}_output", language.0));
    let entries = fs::read_dir(folder).expect("the tests' folder is readable");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("the tests' folder is readable").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension != language.0));
    paths.sort();
    paths.into_iter().map(move |path| {
        let name = format!("{}/{}", language.0, path.file_name().unwrap_or_default().display());
        Trial::test(name, move || check(&path, language))
    })
}

fn main() {
    libtest_mimic::run(&Arguments::from_args(), LANGUAGES.into_iter().flat_map(trials).collect()).exit();
}
