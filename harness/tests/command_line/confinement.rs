//! A case cannot write outside the output folder, or put a file from outside its suite into a report.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::fixture::{PICTURE, Printed, Scratch, failing, passing};

const PRIVATE: &str = "private_words";

/// An empty suite, beside a folder of files that are not its own.
fn beside_private_files() -> Scratch {
    let text = format!("{PRIVATE} ;\n");
    Scratch::with(&[
        ("suite/suite.toml", ""),
        ("outside/a.txt", &text),
        ("outside/a.test", &text),
        ("suite/.env", &text),
    ])
}

fn files_in(scratch: &Scratch, folder: &str) -> BTreeSet<PathBuf> {
    let entries = WalkDir::new(scratch.path(folder)).into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path()).collect()
}

#[track_caller]
fn assert_private(scratch: &Scratch, printed: &Printed) {
    assert!(!printed.0.contains(PRIVATE), "{}", printed.0);
    for file in files_in(scratch, "results") {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(PRIVATE), "{file:?}");
    }
}

#[test]
fn a_case_cannot_name_a_file_outside_its_suite() {
    let scratch = beside_private_files();
    symlink("../outside/a.txt", scratch.path("suite/link")).unwrap();
    scratch.write("elsewhere/a.txt", PRIVATE);
    symlink("../elsewhere", scratch.path("suite/folder")).unwrap();
    let absolute = scratch.path("outside/a.txt").display().to_string();
    for (index, name) in ["../outside/a.txt", &absolute, "link", "folder/a.txt", ".env"].into_iter().enumerate() {
        for (kind, line) in [
            ("shader", "SHADER compute other GLSL FILE"),
            ("text", "BUFFER other DATA_TYPE uint8 SIZE 16 FILE TEXT"),
            ("binary", "BUFFER other DATA_TYPE uint8 SIZE 16 FILE BINARY"),
            ("png", "BUFFER other FORMAT R8G8B8A8_UNORM FILE PNG"),
        ] {
            let case = failing().replacen('\n', &format!("\n{line} {name}\n"), 1);
            scratch.write(&format!("suite/{kind}-{index}.amber"), case);
        }
        scratch.write(&format!("suite/import-{index}.test"), format!("import \"{name}\"\n"));
    }
    assert_private(&scratch, &scratch.expect(1, "run suite --target reference --reruns 0"));
    let results = scratch.timeless("results");
    assert_eq!(results.len(), 25);
    for result in results {
        let reason = result["reason"].as_str().unwrap();
        assert!(reason.contains("lies outside the suite") || reason.contains("`.env` is hidden"), "{reason}");
    }
}

#[test]
fn no_compiler_includes_a_file_from_the_disk() {
    let scratch = beside_private_files();
    let absolute = scratch.path("outside/a.txt").display().to_string();
    for (index, name) in ["outside/a.txt", "../outside/a.txt", &absolute].into_iter().enumerate() {
        let include = format!("#include \"{name}\"\n");
        let glsl = format!("#version 450\n#extension GL_GOOGLE_include_directive : require\n{include}");
        scratch.write(&format!("suite/glsl-{index}.amber"), passing().replace("#version 450\n", &glsl));
        let hlsl = passing().replace("GLSL\n#version 450\n", &format!("HLSL\n{include}"));
        scratch.write(&format!("suite/hlsl-{index}.amber"), hlsl);
        let shader = format!("#version 110\n#extension GL_ARB_shading_language_include : require\n{include}");
        let piglit = format!("[require]\nGLSL >= 1.10\n[fragment shader]\n{shader}[test]\ndraw rect -1 -1 2 2\n");
        scratch.write(&format!("suite/piglit-{index}.shader_test"), piglit);
    }
    assert_private(&scratch, &scratch.expect(1, "run suite --target native,spirv --reruns 0"));
    assert_eq!(scratch.summary(), ["Fail"; 18].join(" "));
}

/// The compiler's options make our C++ fail, at a line that the shader says is in another file.
#[test]
fn a_compilers_message_does_not_quote_the_file_of_a_line_directive() {
    let scratch = beside_private_files();
    scratch.write("suite/a.amber", include_str!("line-elsewhere.amber"));
    let printed =
        scratch.expect(1, "run suite --target cpp --reruns 0 --driver-env cpu:SHADERPROOF_CXXFLAGS=-Dmarked=1");
    assert_private(&scratch, printed.says("outside/a.txt:1:"));
}

#[test]
fn a_link_cannot_make_an_outside_file_a_case() {
    for (link, target, named) in [
        ("suite/a.amber", "../outside/a.txt", "suite"),
        ("suite/a.amber", "../outside/a.txt", "suite/a.amber"),
        ("suite/folder", "../outside", "suite"),
    ] {
        let scratch = beside_private_files();
        symlink(target, scratch.path(link)).unwrap();
        let printed = scratch.expect(1, &format!("run {named} --target reference"));
        assert_private(&scratch, printed.says("lies outside its suite"));
    }
}

#[test]
fn links_that_stay_inside_or_that_the_user_names_are_followed() {
    let scratch = Scratch::with(&[("data/a.amber", &passing()), ("work/suite.toml", "")]);
    symlink("a.amber", scratch.path("data/b.amber")).unwrap();
    symlink("../data", scratch.path("work/cases")).unwrap();
    scratch.expect(0, "run work/cases --target reference");
    assert_eq!(scratch.summary(), "Pass Pass");
}

#[test]
fn a_link_among_the_references_is_neither_shown_nor_written_through() {
    for (link, target) in [
        ("suite/reference-images/a.amber/framebuffer.png", "outside/framebuffer.png"),
        ("suite/reference-images/a.amber", "outside"),
    ] {
        let scratch = Scratch::with(&[
            ("suite/suite.toml", "[[reference]]\ncases = '*'\noutputs = 'framebuffer'"),
            ("suite/a.amber", PICTURE),
            ("outside/framebuffer.png", PRIVATE),
        ]);
        fs::create_dir_all(scratch.path(link).parent().unwrap()).unwrap();
        symlink(scratch.path(target), scratch.path(link)).unwrap();
        scratch.expect(1, "run suite --target reference").says("lies outside its suite");
        scratch.expect(1, "bless suite --driver lavapipe --force").says("lies outside its suite");
        assert_eq!(scratch.read("outside/framebuffer.png"), PRIVATE);
    }
}

#[test]
fn names_of_buffers_and_shaders_lead_nowhere() {
    let scratch = Scratch::with(&[("suite/suite.toml", "")]);
    let absolute = scratch.path("escaped").display().to_string();
    let names = ["../../../../../escaped", "../../../escaped", &absolute, "..", "..\\..\\escaped"];
    let named = |case: String, name| {
        case.replace(" out ", &format!(" {name} "))
            .replace(" main GLSL", &format!(" {name} GLSL"))
            .replace("ATTACH main", &format!("ATTACH {name}"))
    };
    let mut rules = String::new();
    for (index, name) in names.into_iter().enumerate() {
        scratch.write(&format!("suite/fails/{index}.amber"), named(failing(), name));
        scratch.write(&format!("suite/passes/{index}.amber"), named(passing(), name));
        rules += &format!("[[reference]]\ncases = 'passes/{index}.amber'\noutputs = '{name}'\n");
    }
    scratch.write("suite/suite.toml", rules);
    let before = files_in(&scratch, "");
    scratch.expect(0, "bless suite/passes --driver lavapipe --force");
    scratch.expect(1, "run suite --target spirv --driver lavapipe --reruns 0");
    assert_eq!(scratch.summary(), [["Fail"; 5], ["Pass"; 5]].concat().join(" "));
    let [references, artifacts] = ["suite/reference-images", "results/artifacts"].map(|it| files_in(&scratch, it));
    assert!(references.len() == 5 && artifacts.len() >= 10, "{references:?} {artifacts:?}");
    assert_eq!(files_in(&scratch, ""), &(&before | &references) | &files_in(&scratch, "results"));
}
