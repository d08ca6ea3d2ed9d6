//! Each file in `shaders/` is named `NAME.SPEC.STAGE`. It must give exactly the errors that its lines announce with
//! `// error: PART OF THE MESSAGE`, and compile if they announce none.

use std::path::{Path, PathBuf};

use shaderproof_translator::Target;
use shaderproof_translator::front::glsl::{Failure, Options, Severity, Spec};
use shaderproof_translator::ir::Stage;

use crate::compile;

/// The shaders in a folder, with the options that their names ask for.
pub fn shaders(folder: impl AsRef<Path>) -> Vec<(PathBuf, Vec<u8>, Options)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl").join(folder);
    let read = |path: PathBuf| {
        let mut parts = path.to_str()?.rsplit('.');
        let stage = Stage::from_extension(parts.next()?)?;
        let options = Options { spec: parts.next().and_then(Spec::from_name), ..Options::new(stage) };
        Some((path.clone(), std::fs::read(path).unwrap(), options))
    };
    walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_map(|entry| read(entry.unwrap().into_path()))
        .collect()
}

#[test]
fn each_file_gives_the_errors_that_it_announces() {
    let (files, mut faults) = (shaders("shaders"), Vec::new());
    assert!(!files.is_empty());
    for (path, text, options) in files {
        let name = path.file_name().unwrap().display();
        let lines = str::from_utf8(&text).unwrap().lines().zip(1..);
        let mut announced: Vec<_> =
            lines.filter_map(|(line, number)| Some((number, line.split_once("// error: ")?.1))).collect();
        match compile(&text, &options) {
            Ok(shader) if shader.dialect.is_vulkan() => {
                _ = Target::Spirv(Default::default()).emit(shader.module).unwrap()
            }
            Ok(_) => {}
            Err(Failure::Rejected(log)) => {
                for error in log.0.iter().filter(|diagnostic| diagnostic.severity == Severity::Error) {
                    let line = error.position.as_ref().map_or(0, |position| position.line);
                    match announced.iter().position(|&(number, part)| number == line && error.message.contains(part)) {
                        Some(index) => _ = announced.remove(index),
                        None => faults.push(format!("{name}:{line}: not announced: {}", error.message)),
                    }
                }
            }
            Err(other) => faults.push(format!("{name}: {other}")),
        }
        faults.extend(announced.iter().map(|(line, part)| format!("{name}:{line}: not reported: {part}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
