//! The tests that are files. Adding one is adding a file:
//!
//! - `modules/NAME.spvasm` must read as `NAME.ir`. With `SHADERPROOF_BLESS=1`, that file is written instead.
//! - `errors/*.spvasm` must be refused with a message that ends as their first line, `; error: ...`, does.
//! - `shaders/*` are GLSL, and must read. With the modules, they are what `mutation` starts from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use shaderproof_translator::back;
use shaderproof_translator::front::spirv;
use shaderproof_translator::ir::text;

/// The files of a folder beside this file, in order.
pub fn list(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/spirv").join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The inputs of a folder, each as a SPIR-V binary.
pub fn binaries(folder: impl AsRef<Path>) -> impl Iterator<Item = (PathBuf, Vec<u32>)> {
    list(folder).into_iter().filter_map(|path| {
        let bytes = match path.extension()?.to_str()? {
            "ir" => return None,
            "spv" => fs::read(&path).unwrap(),
            "spvasm" => compile("spirv-as", &["--target-env", "spv1.5"], &path),
            _ => compile("glslangValidator", &["-V", "--target-env", "vulkan1.1"], &path),
        };
        Some((path, bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()))
    })
}

fn compile(tool: &str, options: &[&str], source: &Path) -> Vec<u8> {
    let output = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let run = Command::new(tool).args(options).arg("-o").arg(&output).arg(source).output();
    let run = run.unwrap_or_else(|error| panic!("cannot run {tool}, which ci/test installs: {error}"));
    assert!(run.status.success(), "{tool} refuses {}: {run:?}", source.display());
    fs::read(output).unwrap()
}

#[test]
fn modules_read_as_expected() {
    for (path, words) in binaries("modules") {
        let module = spirv::read(&words).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let (actual, expected) = (text::print(&module), path.with_extension("ir"));
        if std::env::var_os("SHADERPROOF_BLESS").is_some_and(|value| value == "1") {
            fs::write(&expected, &actual).unwrap();
        }
        assert!(fs::read_to_string(&expected).unwrap().lines().eq(actual.lines()), "{} is\n{actual}", path.display());
    }
}

#[test]
fn errors_name_their_cause() {
    for (path, words) in binaries("errors") {
        let source = fs::read_to_string(&path).unwrap();
        let expected = source.lines().next().and_then(|line| line.strip_prefix("; error: ")).unwrap();
        let actual = spirv::read(&words).map_or_else(|error| error.to_string(), |_| "accepted".to_owned());
        assert!(actual.ends_with(expected), "{}: {actual}", path.display());
    }
}

#[test]
fn shaders_read_in_either_byte_order_and_survive_the_text_form() {
    for (path, words) in binaries("shaders") {
        let printed = text::print(&spirv::read(&words).unwrap_or_else(|error| panic!("{}: {error}", path.display())));
        assert_eq!(text::print(&text::parse(&printed).unwrap()), printed);
        let swapped: Vec<u8> = words.into_iter().flat_map(u32::to_be_bytes).collect();
        assert_eq!(text::print(&spirv::read_bytes(&swapped).unwrap()), printed);
    }
}

#[test]
fn entry_points_that_share_a_function_keep_their_own_modes() {
    let source = r#"
        entry Compute "narrow" @f workgroup_size(1u, 1u, 1u)
        entry Compute "wide" @f workgroup_size(8u, 1u, 1u)
        function @f() {
        }"#;
    let words = back::spirv::emit(text::parse(source).unwrap(), &Default::default()).unwrap().code;
    let module = spirv::read(&words).unwrap();
    let widths = module.entry_points.iter().map(|entry| module.as_index(entry.workgroup_size.unwrap()[0]));
    assert_eq!(Vec::from_iter(widths), [Some(1), Some(8)]);
}
