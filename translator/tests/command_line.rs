//! `shaderproof-translate`, run as users run it.

#[path = "command_line/spirv_cross.rs"]
mod spirv_cross;
#[path = "command_line/tgsi.rs"]
mod tgsi;

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const SHADER: &str = r#"global %filter: uniform_constant sampler set(1) binding(2)

entry Compute "first" @main workgroup_size(1u, 1u, 1u)
entry Fragment "second" @main OriginUpperLeft

function @main() {
}
"#;

/// A folder that holds `a.ir`, the same shader as `a.spv`, and a `bad.ir`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("a.ir", SHADER);
        folder.write("bad.ir", "function @f() {\n    Return %x\n}\n");
        folder.succeeds("a.ir --to spirv --output a.spv");
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str, input: &[u8]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderproof-translate"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    /// What a run prints.
    #[track_caller]
    fn succeeds(&self, arguments: &str) -> String {
        let output = self.run(arguments, b"");
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn fails(&self, arguments: &str, message: &str) {
        let output = self.run(arguments, b"");
        assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{arguments}: {output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{arguments}: {output:?}");
    }
}

#[test]
fn options_count_whether_or_not_a_word_suggests_their_group() {
    let folder = Folder::new();
    for (plain, other) in [
        ("--hlsl --shader-model 50", "--to=hlsl --shader-model 50"),
        ("--hlsl --entry second", "--to=hlsl --entry second"),
        ("--msl", "--metal"),
        ("--to wgsl", "--to=wgsl"),
        ("--cpp --cpp-include a.h", "--to=cpp --cpp-include=a.h"),
    ] {
        assert_eq!(folder.run(&format!("a.spv {plain}"), b""), folder.run(&format!("a.spv {other}"), b""), "{other}");
    }
    assert!(folder.succeeds("a.spv --to=hlsl --shader-model 50").contains("register(s2)"));
    folder.fails("a.spv --shader-model 50", "--shader-model is for hlsl");
}

#[test]
fn files_and_standard_streams_give_the_same() {
    let folder = Folder::new();
    assert_eq!(folder.succeeds("a.ir --to ir --iterations 3"), SHADER);
    assert_eq!(folder.run("- --to spirv", SHADER.as_bytes()).stdout, folder.read("a.spv"));
    assert_eq!(folder.run("- --to ir", &folder.read("a.spv")).stdout, folder.succeeds("a.spv --to ir").as_bytes());
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    folder.write("out.ir", "precious");
    folder.fails("bad.ir --to ir --output out.ir", "bad.ir:2:12: error: %x is not defined");
    assert_eq!(folder.read("out.ir"), b"precious");
    folder.succeeds("a.ir --to ir --output out.ir");
    assert_eq!(folder.read("out.ir"), SHADER.as_bytes());
}

#[test]
fn one_bad_input_does_not_stop_the_others() {
    let folder = Folder::new();
    folder.fails("bad.ir missing.ir a.ir --to spirv --out-dir new/out", "missing.ir: error: cannot read it");
    assert_eq!(folder.read("new/out/a.spv"), folder.read("a.spv"));
    assert_eq!(fs::read_dir(folder.0.path().join("new/out")).unwrap().count(), 1);
}

#[test]
fn no_input_or_output_is_overwritten_by_accident() {
    let folder = Folder::new();
    folder.fails("a.ir a.spv --to ir --out-dir out", "a.ir and a.spv would both be written to");
    folder.fails("a.spv --to spirv --out-dir .", "an output would overwrite the input a.spv");
    folder.fails("a.spv --to ir --binding-map ./a.spv", "--binding-map names the input or the output");
    folder.fails("a.ir a.spv --to ir --output out.ir", "several inputs need --out-dir or --check");
}

#[test]
fn check_prints_only_errors() {
    let folder = Folder::new();
    assert_eq!(folder.succeeds("--check a.ir a.spv --to spirv"), "");
    folder.fails("--check a.ir bad.ir", "bad.ir:2:12");
}

#[test]
fn an_entry_point_is_chosen_by_name_or_stage() {
    let folder = Folder::new();
    for choice in ["--entry second", "--stage frag"] {
        let text = folder.succeeds(&format!("a.spv --to ir {choice}"));
        assert!(text.contains(r#""second""#) && !text.contains(r#""first""#), "{text}");
    }
    folder.write("none.ir", "function @f() {}");
    folder.fails("none.ir --to spirv", "the module has no entry point");
    folder.fails("a.spv --to ir --entry third", r#"the module has: "first" (Compute), "second" (Fragment)"#);
}

#[test]
fn the_binding_map_is_json() {
    let folder = Folder::new();
    folder.succeeds("a.spv --to spirv --spirv-version 1.5 --output b.spv --binding-map map.json");
    assert_eq!(folder.read("b.spv")[4..8], [0, 5, 1, 0]);
    let slot = serde_json::json!({ "set": 1, "binding": 2 });
    let filter =
        serde_json::json!({ "name": "filter", "source": slot, "element": null, "part": "whole", "target": slot });
    let expected = serde_json::json!({ "format_version": 1, "entry_point": "first", "resources": [filter] });
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&folder.read("map.json")).unwrap(), expected);
}

#[test]
fn no_option_is_ignored() {
    let folder = Folder::new();
    folder.fails("a.spv", "the module names no GLSL version");
    folder.fails("a.spv --to ir --hlsl", "cannot be used with");
    folder.fails("a.spv --to ir --flatten-ubo", "--flatten-ubo is for glsl");
    folder.fails("a.spv --to ir --flip-vert-y", "--flip-vert-y is for glsl");
    folder.fails("a.spv --wgsl-drop-precise", "--wgsl-drop-precise is for wgsl, and the output is glsl");
    folder.fails("a.spv --msl --msl-dispatch-base", "not implemented: the option --msl-dispatch-base");
    folder.fails("a.spv --to ir --nonsense", "unexpected argument '--nonsense'");
    folder.fails("a.spv --to ir --spirv-version 1.3", "--spirv-version is for spirv, and the output is ir");
    folder.fails("a.spv --to wgsl --version 450", "--version is for glsl, and the output is wgsl");
    folder.fails("a.spv -V --version 300", "Vulkan takes GLSL 1.40, GLSL ES 3.10 and later");
    folder.fails("a.spv --es --version 450", "450 is not a version of GLSL ES");
    folder.fails("a.spv --to glsl --es", "ask for different languages");
    folder.fails("a.spv --version 310 --pls-in rgb8 colour", "is not a format of pixel local storage");
    folder.fails("a.spv --version 450 --extension a;b", "is not an identifier");
    assert!(folder.succeeds("a.spv --es --version 310").starts_with("#version 310 es\n"));
    assert!(folder.succeeds("a.spv --vulkan-semantics --version 450").starts_with("#version 450\n"));
    folder.fails("a.spv --to ir -V", "--vulkan-semantics is for glsl");
}

#[test]
fn a_file_of_another_kind_is_named() {
    let folder = Folder::new();
    let binary = folder.read("a.spv");
    let files: [(&[u8], _); 5] = [
        (b"", "the input is empty"),
        (b"; SPIR-V\n  OpCapability Shader\n", "assemble it with spirv-as"),
        (b"\xef\xbb\xbf#version 450\r\n", "its name does not give its stage"),
        (b"\x89PNG\r\n\x1a\n", "this is not a SPIR-V binary"),
        (&binary[..binary.len() - 1], "the SPIR-V is cut short"),
    ];
    for (contents, message) in files {
        folder.write("other.spv", contents);
        folder.fails("other.spv --check", message);
    }
}

const VERTEX: &str =
    "attribute vec4 place; varying lowp float shade; void main() { shade = 1.0; gl_Position = place; }";
const FRAGMENT: &str = "varying lowp float shade; uniform lowp vec4 tint; void main() { gl_FragColor = tint * shade; }";

fn with_glsl() -> Folder {
    let folder = Folder::new();
    folder.write("a.vert", VERTEX);
    folder.write("a.frag", FRAGMENT);
    folder
}

#[test]
fn glsl_takes_its_stage_from_its_name_or_the_option() {
    let folder = with_glsl();
    folder.write("b.frag.glsl", FRAGMENT);
    folder.write("c.txt", FRAGMENT);
    let expected = folder.succeeds("a.frag --to wgsl");
    assert!(expected.contains("@fragment"));
    assert_eq!(folder.succeeds("b.frag.glsl --to wgsl"), expected);
    assert_eq!(folder.succeeds("c.txt --stage frag --to wgsl"), expected);
    assert_eq!(folder.run("- --stage frag --to wgsl", FRAGMENT.as_bytes()).stdout, expected.as_bytes());
    folder.succeeds("a.vert a.frag --to spirv --out-dir out");
    folder.succeeds("out/a.vert.spv out/a.frag.spv --check");
    folder.fails("a.frag --stage vert --check", "a.frag:1:65");
}

#[test]
fn glsl_is_held_to_the_spec_and_the_limits() {
    let folder = with_glsl();
    folder.write("loop.vert", "void main() { while (false) {} }");
    folder.succeeds("loop.vert --check --spec gles");
    folder.fails("loop.vert --check --spec webgl", "loop.vert:1:15");
    folder.write("two.frag", "#extension GL_EXT_draw_buffers : require\nvoid main() { gl_FragData[1] = vec4(0); }");
    folder.succeeds("two.frag --check --spec webgl --limit MaxDrawBuffers=2");
    folder.fails("two.frag --check --spec webgl --limit MaxDrawBuffers=1", "two.frag:2:");
    folder.fails("two.frag --check --spec webgl --limit EXT_draw_buffers=0", "two.frag:1:");
    folder.fails("two.frag --check --limit MaxDrawBuffer=1", "\"MaxDrawBuffer\" is neither a limit");
    folder.fails("a.spv --check --spec webgl", "it is not GLSL");
    folder.fails("a.frag --check --points", "the linking options need --link");
}

#[test]
fn warnings_are_printed_and_do_not_fail() {
    let folder = Folder::new();
    folder.write("w.vert", "#extension GL_EXT_nothing : enable\nvoid main() {}");
    let output = folder.run("w.vert --check", b"");
    assert!(output.status.success() && output.stderr.starts_with(b"warning"), "{output:?}");
}

#[test]
fn includes_come_from_beside_the_file_and_then_from_the_folders() {
    let folder = Folder::new();
    ["src", "lib"].iter().for_each(|name| fs::create_dir(folder.0.path().join(name)).unwrap());
    let text =
        "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"near.h\"\n#include <far.h>\n";
    folder.write("src/a.comp", format!("{text}layout(local_size_x = NEAR + FAR + GIVEN) in; void main() {{}}"));
    folder.write("src/near.h", "#define NEAR 1\n");
    folder.write("lib/near.h", "#error the wrong one\n");
    folder.write("lib/far.h", "#define FAR 20\n");
    assert!(folder.succeeds("src/a.comp -I lib -D GIVEN=300 --to ir").contains("workgroup_size(321u, 1u, 1u)"));
    folder.fails("src/a.comp --check", "name its folder with -I");
}

#[test]
fn pass_flags_rewrite_glsl_and_other_input() {
    let folder = with_glsl();
    assert!(folder.succeeds("a.frag --to ir --emulate-precision --gather-uniforms").contains("webgl_round_low"));
    assert!(folder.succeeds("a.frag --to glsl --version 330 --gather-uniforms").contains("uniforms.tint"));
    folder.write("b.vert", "#version 120\nuniform float gain = 2.0; void main() { gl_Position = vec4(gain); }");
    folder.fails("b.vert --to glsl --gather-uniforms", "gathering `gain` would lose its initializer");
    folder.succeeds("a.spv --to spirv --hash-names --output b.spv --binding-map b.json");
    let map: serde_json::Value = serde_json::from_slice(&folder.read("b.json")).unwrap();
    assert_eq!(map["hashed_names"]["filter"], map["resources"][0]["name"]);
    assert!(map["hashed_names"]["filter"].as_str().unwrap().starts_with("webgl_"));
}

#[test]
fn link_writes_the_modules_and_the_map_or_nothing() {
    let folder = with_glsl();
    folder.succeeds("a.frag a.vert --link --out-dir out --bind-attribute place=2");
    folder.succeeds("out/a.vert.spv out/a.frag.spv --check");
    let before = folder.read("out/binding-map.json");
    let map: serde_json::Value = serde_json::from_slice(&before).unwrap();
    assert_eq!(map["modules"][1]["file"], "a.frag.spv");
    assert_eq!(map["program"]["attributes"][0]["location"], 2);
    assert_eq!(map["program"]["default_blocks"][0]["slot"], serde_json::json!({"set": 0, "binding": 1}));

    folder.fails("a.vert a.frag --link --out-dir out --binding-map a.vert", "would overwrite an input");
    folder.fails("a.vert a.frag --link", "needs --out-dir or --check");
    folder.fails("a.vert a.spv --link --check", "a.spv: error: --link takes only GLSL");
    folder.write("a.frag", FRAGMENT.replace("shade", "other"));
    folder.fails(
        "a.vert a.frag --link --out-dir out",
        "error: the vertex shader has no output for the fragment shader's input `other`",
    );
    assert_eq!((folder.read("out/binding-map.json"), folder.read("a.vert")), (before, VERTEX.into()));
}

#[test]
fn only_spirv_crosss_own_command_line_matches_varyings_by_name() {
    let folder = Folder::new();
    folder.write("a.vert", "#version 450\nlayout(location = 3) out vec4 tint; void main() { tint = vec4(1.0); }");
    folder.succeeds("a.vert --to spirv --output a.spv");
    for by_location in ["a.vert", "a.spv --to essl", "a.spv --match-varyings location"] {
        assert!(folder.succeeds(&format!("{by_location} --version 300")).contains("\nout vec4 varying_3;"));
    }
    assert!(folder.succeeds("a.spv --version 300 --match-varyings name").contains("\nout vec4 tint;"));
    assert!(folder.succeeds("a.spv --version 310").contains("(location = 3) out vec4 tint;"));
    let Output { status, stdout, stderr } = folder.run("a.spv --es --version 300", b"");
    assert!(status.success() && String::from_utf8(stdout).unwrap().contains("\nout vec4 tint;"));
    assert!(String::from_utf8(stderr).unwrap().contains("warning: a.spv: this version has no locations for varyings"));
}

#[test]
fn wgsl_polls_volatile_memory_atomically_or_refuses() {
    let folder = Folder::new();
    let write = |main: &str| {
        let start = "#version 450\nlayout(local_size_x = 8) in;
            layout(binding = 0) volatile buffer Data { uint flag; uint message; vec2 pair; };";
        folder.write("a.comp", format!("{start} void main() {{ {main} }}"));
    };
    write("while (flag == 0u) {}");
    assert!(folder.succeeds("a.comp --to wgsl").contains("atomicLoad(&data.flag)"));
    write("message = flag; pair = pair.yx;");
    assert!(!folder.succeeds("a.comp --to wgsl").contains("atomic"));
    write("while (pair == vec2(0.0)) {}");
    folder.fails("a.comp --to wgsl", "a volatile read in a loop");
    write("message = 7u; memoryBarrierBuffer(); flag = 1u;");
    folder.fails("a.comp --to wgsl", "orders volatile accesses");
}

#[test]
fn the_passes_on_colours_refuse_what_they_cannot_do() {
    let folder = Folder::new();
    folder.fails("a.ir --to spirv --alpha-test less:1", "choose it with --entry");
    folder.fails("a.ir --alpha-test smaller:1", "the function is not never, less");
    folder.fails("a.ir --alpha-test less:nan", "the reference is not a number");
    folder.fails("a.ir --two-sided-color=3", "expected two locations");
    folder.write("a.frag", "#version 130\nout vec4 a, b; void main() { a = b = gl_Color; }");
    folder.fails("a.frag --alpha-test less:1", "which output is at location 0");
    folder.fails("a.frag --two-sided-color", "enable GL_VERTEX_PROGRAM_TWO_SIDE");
    assert!(folder.succeeds("a.frag --two-sided-color --to vulkan-glsl").contains("gl_FrontFacing ?"));
    let inputs = "layout(location = 0) in vec4 a; layout(location = 1) in mat2 b;";
    folder.write("b.frag", format!("#version 450\n{inputs} out vec4 c; void main() {{ c = a * b[0][0]; }}"));
    folder.fails("b.frag --two-sided-color=0:2", "already has an input at location 2");
    folder.fails("b.frag --two-sided-color=1:5", "not a scalar or a vector");
}

#[test]
fn completions_list_the_options_and_their_values() {
    let script = Folder::new().succeeds("--completions fish");
    assert!(script.contains("-l out-dir") && script.contains("vulkan-glsl"), "{script}");
}
