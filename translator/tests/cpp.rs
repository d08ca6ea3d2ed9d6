//! C++ output as its users meet it: from the command line, through the system's compiler, without the harness.
//!
//! `SHADERPROOF_BLESS=1` writes the expected text.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use tempfile::TempDir;

const STRICT: &str = "-std=c++17 -pedantic-errors -Wall -Wextra -Werror";

fn own(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cpp").join(file)
}

/// A folder with copies of some of `tests/cpp`.
fn folder_with(files: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|file| _ = fs::copy(own(file), folder.path().join(file)).unwrap());
    folder
}

/// Runs shell commands with the translator on the path.
fn shell(folder: &TempDir, commands: &str) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_shaderproof-translate")).with_file_name("");
    let path = env::join_paths([programs].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    Command::new("sh").args(["-ec", commands]).env("PATH", path).current_dir(folder).output().unwrap()
}

fn succeeds(folder: &TempDir, commands: &str) -> String {
    let Output { status, stdout, stderr } = shell(folder, commands);
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{commands}\n{stdout}{stderr}");
    stdout
}

fn fails(folder: &TempDir, commands: &str, message: &str) {
    let Output { status, stderr, .. } = shell(folder, commands);
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(!status.success() && stderr.contains(message), "{commands}\n{stderr}");
}

#[test]
fn the_manuals_example_prints_what_the_manual_says() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("docs/cpp.md")).unwrap();
    let example = manual.split("\n## ").find(|section| section.starts_with("Example")).unwrap();
    let blocks: Vec<_> =
        example.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    let [shader, host, commands, printed] = blocks[..] else { panic!("the example has {} blocks", blocks.len()) };
    let folder = folder_with(&[]);
    fs::write(folder.path().join("sum.comp"), shader).unwrap();
    fs::write(folder.path().join("main.cpp"), host).unwrap();
    assert_eq!(succeeds(&folder, commands), printed);
}

#[test]
fn the_output_reads_as_expected() {
    let code =
        succeeds(&folder_with(&["lights.frag"]), "shaderproof-translate lights.frag --cpp --cpp-include shaderproof.h");
    if env::var_os("SHADERPROOF_BLESS").is_some_and(|value| value == "1") {
        fs::write(own("lights.cpp"), &code).unwrap();
    }
    assert!(fs::read_to_string(own("lights.cpp")).unwrap().lines().eq(code.lines()), "it is now\n{code}");
}

#[test]
fn no_operand_makes_it_undefined_with_or_without_the_compilers_built_ins() {
    let folder = folder_with(&["edges.comp", "edges.cpp"]);
    succeeds(&folder, "shaderproof-translate edges.comp --cpp --output shader.cpp");
    let checks = "-fsanitize=undefined,float-cast-overflow,bounds-strict -fsanitize-undefined-trap-on-error";
    for options in [checks, "-O2 -DSHADERPROOF_PORTABLE"] {
        succeeds(&folder, &format!("g++ {STRICT} {options} -pthread edges.cpp -o edges && ./edges"));
    }
}

#[test]
fn shaders_with_taken_names_share_a_file_with_the_standard_headers() {
    let commands = format!(
        "shaderproof-translate names.comp --cpp --cpp-interface-name first >both.cpp
        shaderproof-translate lights.frag --cpp --cpp-interface-name second >>both.cpp
        g++ {STRICT} -std=gnu++17 -DSHADERPROOF_PORTABLE -include cerrno -DSP_CONSTANT_3=0.25 -c both.cpp
        nm -g --defined-only both.o"
    );
    let symbols = succeeds(&folder_with(&["names.comp", "lights.frag"]), &commands);
    assert!(symbols.contains(" T first\n") && symbols.contains(" T second\n"), "{symbols}");
}

#[test]
fn a_constant_that_sizes_an_array_is_set_when_translating_and_not_after() {
    let folder = folder_with(&[]);
    let source = "#version 450
        layout(local_size_x_id = 1) in;
        layout(constant_id = 2) const int count = 3;
        shared float cells[count];
        void main() { cells[gl_LocalInvocationIndex] = 1.0; }";
    fs::write(folder.path().join("a.comp"), source).unwrap();
    succeeds(&folder, "shaderproof-translate a.comp --cpp --output a.cpp");
    let check = "echo 'static_assert(sp::shader_shaderproof_get_interface::workgroup_size.x == 8);' >>a.cpp";
    succeeds(&folder, &format!("{check}; g++ {STRICT} -fsyntax-only -DSP_CONSTANT_1=8 a.cpp"));
    fails(&folder, "g++ -std=c++17 -fsyntax-only -DSP_CONSTANT_2=8 a.cpp", "was fixed by the translation");
    let code = succeeds(&folder, "shaderproof-translate a.comp --cpp --cpp-constant 2=0x10 --cpp-include a.h");
    assert!(code.contains("array<float, 16> cells;"), "{code}");
    fails(&folder, "shaderproof-translate a.comp --cpp --cpp-constant 2=many", "many");
}

#[test]
fn names_that_would_break_the_code_and_other_stages_are_refused() {
    let folder = folder_with(&["names.comp"]);
    for name in ["'a(); int b'", "class", "main", "2d", "''"] {
        fails(
            &folder,
            &format!("shaderproof-translate names.comp --cpp --cpp-interface-name {name}"),
            "not an identifier",
        );
    }
    fails(&folder, "shaderproof-translate names.comp --cpp --cpp-include 'a\"b'", "cannot be written in an #include");
    fails(&folder, "shaderproof-translate names.comp --cpp-interface-name a --to wgsl", "is for cpp");
    let geometry = "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}";
    fs::write(folder.path().join("a.geom"), geometry).unwrap();
    fails(&folder, "shaderproof-translate a.geom --cpp", "C++ cannot express the Geometry stage");
}
