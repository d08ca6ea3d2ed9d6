//! Files as editors and other tools save them give the clean file's result, or a message that names the cause.

use std::fs;
use std::process::Command;

use crate::fixture::{PICTURE, Scratch, expect, failing, passing};

/// Turns a clean text into the bytes that are saved.
type Saving = fn(&str) -> Vec<u8>;

const HARMLESS: [(&str, Saving); 6] = [
    ("clean", |text| text.into()),
    ("windows", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
    ("cr", |text| text.replace('\n', "\r").into()),
    ("tabs", |text| text.split_inclusive('\n').map(with_tabs).collect::<String>().into()),
    ("trailing", |text| text.replace('\n', " \t\n").into()),
    ("unended", |text| text.trim_end().into()),
];

/// The name of a section, such as `[vertex shader]`, has one spelling.
fn with_tabs(line: &str) -> String {
    if line.trim_end().ends_with(']') { line.into() } else { line.replace(' ', "\t") }
}

const UTF_16: [Saving; 3] = [
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
];

const SHADER: &str = "#version 450\nlayout(binding = 0) buffer Out { uint value; };\nvoid main() { value = 7u; }\n";
const LIBRARY: &str = "case a\n  values { output float out0 = 2.0; }\n  both \"\"\n    precision mediump float;\n    \
    ${DECLARATIONS}\n    void main() {\n      out0 = 2.0;\n      ${OUTPUT}\n    }\n  \"\"\nend\n";

/// A case of each format and shading language, by its file's name.
fn cases() -> [(&'static str, String); 8] {
    [
        ("glsl.amber", passing()),
        ("tgsi.amber", include_str!("../../../cases/tgsi/image-atomics.amber").into()),
        ("assembly.amber", include_str!("../../../cases/workgroups/size-built-in-wins.amber").into()),
        ("a.vkscript", include_str!("../../../cases/vkscript/buffers-between-dispatches.vkscript").into()),
        ("vkrunner.shader_test", include_str!("../../../cases/vkscript/vkrunner-layouts.shader_test").into()),
        ("piglit.shader_test", include_str!("../../../cases/opengl/depth-test.shader_test").into()),
        ("a.frag", include_str!("../../../cases/glsl-desktop/blocks-by-extension.frag").into()),
        ("a.test", LIBRARY.into()),
    ]
}

fn with_shader_file(format: &str, name: &str) -> String {
    passing().replace(&format!("GLSL\n{SHADER}END"), &format!("{format} FILE {name}"))
}

#[test]
fn cases_of_every_format_give_the_clean_files_results() {
    let scratch = Scratch::with(&[]);
    for (way, save) in HARMLESS {
        let folder = format!("mes cas été/{way}");
        for (name, text) in cases().into_iter().chain([("file.amber", with_shader_file("GLSL", "ombré.comp"))]) {
            let name = if way == "windows" { name.to_uppercase() } else { name.into() };
            scratch.write(&format!("{folder}/{name}"), save(&text));
        }
        scratch.write(&format!("{folder}/ombré.comp"), save(SHADER));
    }
    scratch.expect(0, "run . --target reference");
    let results = scratch.timeless("results");
    let of = |way: &str| {
        let own = results.iter().filter(|result| result["case"].as_str().unwrap().split('/').nth(1) == Some(way));
        own.map(|result| ["status", "checks", "outputs"].map(|field| result[field].clone())).collect::<Vec<_>>()
    };
    assert!(of("clean").len() == 10 && of("clean").iter().all(|result| result[0] == "Pass"), "{:?}", of("clean"));
    HARMLESS.iter().for_each(|(way, _)| assert_eq!(of(way), of("clean"), "{way}"));
}

#[test]
fn a_case_in_utf_16_fails_and_says_so() {
    let scratch = Scratch::with(&[]);
    for (way, save) in UTF_16.iter().enumerate() {
        cases().iter().for_each(|(name, text)| scratch.write(&format!("{way}/{name}"), save(text)));
        scratch.write(&format!("{way}/file.amber"), with_shader_file("GLSL", "shader"));
        scratch.write(&format!("{way}/shader"), save(SHADER));
    }
    scratch.expect(1, "run . --target reference --reruns 0");
    let results = scratch.timeless("results");
    assert_eq!(results.len(), 27);
    results.iter().for_each(|result| assert!(result["reason"].as_str().unwrap().contains("UTF-16"), "{result}"));
}

#[test]
fn suite_files_and_lists_mean_the_same_however_they_are_saved() {
    let files = [
        ("suite.toml", "references = 'références'\n[[reference]]\ncases = 'a*'\noutputs = 'out'\n"),
        ("références/a.amber/out.txt", "shaderproof-reference 1\ntype uint32\nsize 1\n7\n"),
        ("known.CSV", "bé.amber@reference/cpu, Fail\n"),
        ("flakes", "# Why\nc.amber\n"),
        ("skips", "^d.*cpu$\n"),
    ];
    let scratch =
        Scratch::with(&[("a.amber", &passing()), ("bé.amber", &failing()), ("c.amber", &failing()), ("d.amber", "")]);
    let command = "run . --target reference --baseline known.CSV --flakes flakes --skips skips";
    for (way, save) in HARMLESS {
        files.iter().for_each(|(name, text)| scratch.write(name, save(text)));
        scratch.expect(0, command);
        assert_eq!(scratch.summary(), "Pass ExpectedFail KnownFlake Skip", "{way}");
        assert_eq!(scratch.json()["results"][0]["checks"], 2, "{way}");
    }
    for ((name, text), save) in files.into_iter().zip(UTF_16.into_iter().cycle().skip(1)) {
        scratch.write(name, save(text));
        scratch.expect(1, command).says(&format!("{name}:1: the file is not UTF-8"));
        scratch.write(name, text);
    }
}

#[test]
fn shader_files_may_be_big_endian_or_have_latin_1_comments() {
    let scratch = Scratch::with(&[
        ("a.comp", SHADER),
        ("binary.amber", &with_shader_file("SPIRV-BIN", "a.spv")),
        ("text.amber", &with_shader_file("GLSL", "a.comp")),
    ]);
    expect(0, Command::new("glslangValidator").args(["-V", "a.comp", "-o", "a.spv"]).current_dir(scratch.path("")));
    let mut module = fs::read(scratch.path("a.spv")).unwrap();
    module.chunks_mut(4).for_each(<[u8]>::reverse);
    scratch.write("a.spv", module);
    scratch.write("a.comp", [SHADER.as_bytes(), b"// \xe9t\xe9\n"].concat());
    scratch.expect(0, "run . --target native,spirv --driver lavapipe");
    assert_eq!(scratch.summary(), "Pass Pass Pass Pass");
}

/// Each picture has the grey `17 * ((x + 2 * y) % 16)`.
#[test]
fn every_kind_of_png_serves_as_a_reference_and_as_a_texture() {
    let grey = "vec3(float((int(gl_FragCoord.x) + 2 * int(gl_FragCoord.y)) % 16) / 15.0)";
    let drawn = PICTURE.replace("floor(gl_FragCoord.xy) * 16.0 / 255.0, 0.0", grey).replace("B8G8R8A8", "R8G8B8A8");
    let scratch = Scratch::with(&[]);
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/pictures")).unwrap() {
        let path = entry.unwrap().path();
        let (name, file) = (path.file_stem().unwrap().display(), fs::read(&path).unwrap());
        let loaded = format!("BUFFER file FORMAT R8G8B8A8_UNORM FILE PNG {name}.PNG\nPIPELINE");
        let case = drawn.replace("PIPELINE", &loaded) + "EXPECT framebuffer EQ_BUFFER file";
        scratch.write(&format!("{name}.amber"), case);
        scratch.write(&format!("{name}.PNG"), &file);
        scratch.write(&format!("reference-images/{name}.amber/framebuffer.png"), &file);
    }
    scratch.expect(0, "run . --target reference");
    let checks: Vec<_> = scratch.timeless("results").iter().map(|result| result["checks"].as_u64()).collect();
    assert_eq!(checks, [Some(2); 6]);

    let folder = scratch.path("reference-images/grey-4.amber");
    fs::rename(folder.join("framebuffer.png"), folder.join("framebuffer.PNG")).unwrap();
    scratch.expect(1, "run grey-4.amber --target reference").says("rename it to one of [\"framebuffer.png\"]");
}
