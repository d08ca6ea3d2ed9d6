//! The options that come from spirv-cross. The harness executes what they make of a shader.

use serde_json::{Value, json};

use super::Folder;

const RESOURCES: &str = r#"
%count = SpecializationConstant 3u id(7)
%more = IAdd %count, 2u
struct $Light {
    turn: f32x2x2 offset(0) row_major(16)
    f32 offset(32)
}
struct $Scene block {
    lights: [$Light; 2 stride(48)] offset(0)
    table: [f32; %more stride(16)] offset(96)
}
struct $Items block {
    values: [u32 stride(4)] offset(0) non_writable
}
struct $Count block {
    count: u32 offset(0)
}
struct $Given block {
    unused: f32 offset(0)
    gain: f32 offset(8)
}
global %scene: uniform $Scene set(0) binding(1)
global %counter: storage $Count set(2) binding(1)
global %items: storage $Items set(2) binding(0) counter_buffer(%counter)
global %given: push_constant $Given
global %"maps\n\"": uniform_constant [[sampled_image<D2, f32, depth>; 2]; 3] set(1) binding(0)
global %canvas: uniform_constant image<D2, f32, storage, Rgba8> set(1) binding(1)
global %uv: input f32x2 location(2)
global %colour: output f32 location(0)
global %id: input u32x3 built_in(GlobalInvocationId)

entry Compute "fill" @fill interface(%id) workgroup_size(%count, 2u, 1u)
entry Fragment "main" @shade interface(%uv, %colour) OriginUpperLeft

function @fill() {
    %image = Load %canvas
    ImageWrite %image, i32x2(0) texel(f32x4(1.0))
}

function @shade() {
    %place = Access %given, 1
    %gain = Load %place
    Store %colour, %gain
}
"#;

fn with_resources() -> Folder {
    let folder = Folder::new();
    folder.write("r.ir", RESOURCES);
    folder.succeeds("r.ir --to spirv --output r.spv");
    folder
}

#[test]
fn reflect_writes_the_schema_of_spirv_cross() {
    let folder = with_resources();
    let text = folder.succeeds("r.spv --reflect");
    for other in ["--reflect r.spv", "r.spv --reflect json", "r.ir --reflect"] {
        assert_eq!(folder.succeeds(other), text, "{other}");
    }
    let all: Value = serde_json::from_str(&text).unwrap();
    let fill = json!({
        "name": "fill", "mode": "comp",
        "workgroup_size": [7, 2, 1], "workgroup_size_is_spec_constant_id": [true, false, false],
    });
    assert_eq!(all["entryPoints"], json!([{ "name": "main", "mode": "frag" }, fill]));
    let maps = json!({
        "type": "sampler2DShadow", "name": "maps\n\"", "array": [2, 3], "array_size_is_literal": [true, true],
        "set": 1, "binding": 0,
    });
    assert_eq!(all["textures"], json!([maps]));
    assert_eq!(
        all["images"],
        json!([{ "type": "image2D", "name": "canvas", "set": 1, "binding": 1, "format": "rgba8" }])
    );
    assert_eq!((&all["ubos"][0]["name"], &all["ubos"][0]["block_size"]), (&json!("Scene"), &json!(96 + 5 * 16)));
    let of = |holder: &Value| &all["types"][holder["type"].as_str().unwrap()]["members"];
    let light = json!([
        { "name": "turn", "type": "mat2", "offset": 0, "matrix_stride": 16, "row_major": true },
        { "name": "_m1", "type": "float", "offset": 32 },
    ]);
    assert_eq!(of(&of(&all["ubos"][0])[0]), &light);
    assert_eq!(of(&all["ubos"][0])[1]["array_size_is_literal"], json!([false]));
    assert_eq!(all["specialization_constants"][0]["default_value"], 3);
    assert_eq!(all.get("inputs"), None);
    let second: Value = serde_json::from_str(&folder.succeeds("r.spv --reflect --entry main")).unwrap();
    assert_eq!(second["inputs"], json!([{ "type": "vec2", "name": "uv", "location": 2 }]));
}

#[test]
fn dump_resources_lists_beside_the_translation() {
    let folder = with_resources();
    let listed = |arguments: &str, expected: &[&str]| {
        let output = folder.run(&format!("{arguments} --dump-resources"), b"");
        assert!(output.status.success(), "{output:?}");
        assert_eq!(output.stdout, folder.succeeds(arguments).as_bytes());
        let text = String::from_utf8(output.stderr).unwrap();
        expected.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
        assert!(!text.contains(" : Count"), "a counter buffer is not listed apart:\n{text}");
    };
    let compute = [
        "Entry points:\n  fill (compute)\n  main (fragment)\n\nExecution modes:\n  LocalSize: (3, 2, 1)\n\n",
        " : maps\\n\"[3][2] (Set : 1) (Binding : 0) (comparison)\n",
        " : canvas (Set : 1) (Binding : 1) writeonly\n",
        " : Items (Set : 2) (Binding : 0) readonly (BlockSize : 0 bytes) (Unsized array stride: 4 bytes) (HLSL counter",
        " : Scene (Set : 0) (Binding : 1) (BlockSize : 176 bytes)\n",
        "Builtin builtin #28 (uint3) (active: no).\n",
        ", Spec ID: 7\n",
        "Capabilities\n============\nCapability: 1\n",
    ];
    listed("r.spv -V", &compute);
    listed("r.ir --check", &compute);
    let gain = "given\n==================\n\nMember #  1 (gain): Offset:    8, Range:    4\n===";
    listed(
        "r.spv -V --stage frag --rename-interface-variable in 2 at",
        &["  OriginUpperLeft\n", " : at (Location : 2)\n", gain],
    );
}

#[test]
fn entry_points_are_renamed_before_one_is_chosen() {
    let folder = Folder::new();
    let renames = "a.spv --rename-entry-point first start comp --rename-entry-point second first frag";
    assert!(folder.succeeds(&format!("{renames} --to wgsl")).contains("fn start("));
    let text = folder.succeeds(&format!("{renames} --to wgsl --entry first"));
    assert!(text.contains("@fragment") && text.contains("fn first("), "{text}");
    folder
        .fails("a.spv --to ir --rename-entry-point first other vert", "there is no Vertex entry point named \"first\"");
    folder.fails(
        "a.spv --to ir --rename-entry-point first other mesh",
        "--rename-entry-point takes two names and one of",
    );
    folder.write("b.vert", "#version 450\nvoid main() { gl_Position = vec4(0); }");
    assert!(folder.succeeds("b.vert --to wgsl --rename-entry-point main vs vert --entry vs").contains("fn vs("));
    folder.succeeds("a.spv b.vert --to wgsl --rename-entry-point main vs vert --out-dir out");
    folder.write("two.ir", "entry Vertex \"a\" @f\nentry Vertex \"b\" @f\nfunction @f() {}");
    folder.fails("two.ir --to ir --rename-entry-point a b vert", "two Vertex entry points would be named \"b\"");
}

const VARYINGS: &str = "#version 450
layout(location = 0) in vec4 place;
layout(location = 1) in float spare;
layout(location = 0) out float shade;
layout(location = 1) out Extra { vec2 uv; } extra;
void main() {
    shade = place.x;
    extra.uv = vec2(shade);
    gl_PointSize = 2.0;
    gl_Position = place;
}";

#[test]
fn varyings_are_renamed_masked_and_removed() {
    let folder = Folder::new();
    folder.write("v.vert", VARYINGS);
    folder.succeeds("v.vert --to spirv --output v.spv");
    let glsl = |options: &str| folder.succeeds(&format!("v.spv --version 450 {options}"));
    let text = glsl("--rename-interface-variable out 0 lit --rename-interface-variable out 1 more");
    assert!(text.contains("out float lit;") && text.contains("in vec4 place;"), "{text}");
    assert!(
        text.contains("out SPIRV_Cross_Interface_Location1 {") && text.contains("more.InterfaceMember0 ="),
        "{text}"
    );
    let text = glsl("--mask-stage-output-location 0 0 --mask-stage-output-builtin PointSize");
    assert!(
        text.contains("\nfloat shade;") && !text.contains(" gl_PointSize") && text.contains(" gl_Position"),
        "{text}"
    );
    for target in ["--to glsl", "--to ir"] {
        assert!(folder.succeeds(&format!("v.spv {target}")).contains("spare"));
        assert!(!folder.succeeds(&format!("v.spv {target} --remove-unused-variables")).contains("spare"));
    }
    folder.fails("v.spv --rename-interface-variable inout 0 x", "--rename-interface-variable takes `in` or `out`");
    folder.fails("v.spv --mask-stage-output-builtin Layer", "takes Position, PointSize");
}

#[test]
fn line_directives_give_the_authors_lines() {
    let folder = Folder::new();
    let start =
        "#version 450\n#extension GL_GOOGLE_include_directive : require\nlayout(location = 0) out vec4 colour;\n";
    folder
        .write("l.frag", format!("{start}#include \"l.h\"\nvoid main() {{\n\n    colour = half_of(gl_FragCoord);\n}}"));
    folder.write("l.h", "vec4 half_of(vec4 x) {\n    return x * 0.5;\n}\n");
    let lines = |arguments: &str| {
        let text = folder.succeeds(&format!("{arguments} --emit-line-directives"));
        text.lines().filter(|line| line.contains("#line")).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(lines("l.frag -V").lines().next(), Some("#line 2 \"l.h\""));
    assert!(lines("l.frag -V").ends_with("#line 7 \"l.frag\""));
    assert!(lines("l.frag --version 330").ends_with("#line 7 // \"l.frag\""));
    assert!(lines("l.frag --version 150").ends_with("#line 6 // \"l.frag\""));
    assert!(lines("l.frag --to wgsl").contains("// #line 7 \"l.frag\""));
    assert!(!folder.succeeds("l.frag -V").contains("#line"));

    let code = "global %c: output f32 location(0)\nentry Fragment \"main\" @f interface(%c)\n";
    folder.write("p.ir", format!("{code}function @f() {{\nline \"C:\\\\a\\\"*/\\n.frag\" 9\nStore %c, 1.0\n}}"));
    assert_eq!(lines("p.ir -V"), "#line 9 \"C:/a%22%2A/%0A.frag\"");
    folder.fails("p.ir --to spirv --emit-line-directives", "--emit-line-directives is for glsl");
}

#[test]
fn nan_checks_are_relaxed_and_variables_zeroed() {
    let folder = Folder::new();
    let code = "local %x: f32\n%a = Load %x\n%b = NMin %a, 1.0\n%less = FUnordLessThan %a, %b";
    folder.write("n.ir", format!("entry Vertex \"main\" @f\nfunction @f() {{\n{code}\n}}"));
    let text = folder.succeeds("n.ir --to ir --relax-nan-checks --force-zero-initialized-variables");
    assert!(["Store %x, 0.0", "= FMin", "= FOrdLessThan"].iter().all(|part| text.contains(part)), "{text}");
}
