//! The HLSL that is written for Direct3D does the right thing when it is fed as Direct3D would feed it, and target
//! `hlsl` uses the compiler that it should.
//!
//! The translations go to Vulkan as they are, in a script that sets them up as an application would.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use shaderproof_translator::back::Slot;
use shaderproof_translator::back::hlsl::{HeapSampler, Options, ShaderModel};
use shaderproof_translator::front::glsl::{Source, Spec};
use shaderproof_translator::ir::Stage;
use shaderproof_translator::{Target, compiler};

use crate::fixture::{Scratch, expect, passing};

const CORNERS: &str =
    "void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1); }";

fn model(number: u16) -> Options {
    Options { shader_model: ShaderModel::new(number).unwrap(), ..Options::default() }
}

fn translate(stage: Stage, body: &str, options: &Options) -> String {
    let target = Target::Hlsl(Box::new(options.clone()));
    let compiler =
        compiler::Compiler::new(compiler::Options { spec: Some(Spec::Vulkan), ..compiler::Options::new(target) });
    let text = format!("#version 460\n{body}");
    let compiled = compiler.compile(stage, &[Source { name: "source", text: text.as_bytes() }]).unwrap();
    String::from_utf8(compiled.output.unwrap().code.as_bytes().to_vec()).unwrap()
}

/// Draws one triangle over a frame of 2 by 2 pixels. Each shader is its format and its text.
#[track_caller]
fn draw([vertex, fragment]: [(&str, String); 2], declarations: &str, bindings: &str, expectations: &str) {
    let script = format!(
        "#!amber\nSHADER vertex vs {}\n{}END\nSHADER fragment fs {}\n{}END\n{declarations}\n\
         BUFFER frame FORMAT R8G8B8A8_UNORM\nPIPELINE graphics pipe\nATTACH vs\nATTACH fs\nFRAMEBUFFER_SIZE 2 2\n\
         BIND BUFFER frame AS color LOCATION 0\n{bindings}\nEND\nCLEAR pipe\n\
         RUN pipe DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 3\n{expectations}\n",
        vertex.0, vertex.1, fragment.0, fragment.1
    );
    Scratch::with(&[("case.amber", &script)]).run(0, "").says("Pass: 1");
}

fn both(options: &Options, vertex: &str, fragment: &str) -> [(&'static str, String); 2] {
    [(Stage::Vertex, vertex), (Stage::Fragment, fragment)]
        .map(|(stage, body)| ("HLSL", translate(stage, body, options)))
}

#[test]
fn indices_count_from_the_bases_that_the_host_supplies() {
    let vertex = "layout(location = 0) flat out ivec4 numbers;
        void main() {
            int corner = gl_VertexIndex - 12;
            gl_Position = vec4((corner & 1) * 4 - 1, (corner & 2) * 2 - 1, 0, 1);
            numbers = ivec4(gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance, gl_DrawID);
        }";
    let fragment = "layout(location = 0) flat in ivec4 numbers; layout(location = 0) out vec4 colour;
        void main() { colour = vec4(numbers) / 255.0; }";
    draw(
        both(&Options { supplied: Some(Slot { set: 1, binding: 3 }), ..model(51) }, vertex, fragment),
        "BUFFER bases DATA_TYPE int32 DATA 12 7 5 0 END",
        "BIND BUFFER bases AS uniform DESCRIPTOR_SET 1 BINDING 3",
        "EXPECT frame IDX 0 0 SIZE 2 2 EQ_RGBA 7 12 7 5",
    );
}

/// Vulkan gives `SV_Position` the reciprocal of w, so the reciprocal that is taken for Direct3D gives w back.
#[test]
fn the_fragment_coordinate_takes_the_reciprocal_of_w() {
    let vertex = CORNERS.replace("0, 1);", "0, 1) * 5.0;");
    let fragment = "layout(location = 0) out vec4 colour; void main() { colour = vec4(gl_FragCoord.w / 255.0); }";
    let options = Options { assume_zero_bases: true, ..model(50) };
    draw(both(&options, &vertex, fragment), "", "", "EXPECT frame IDX 0 0 SIZE 2 2 EQ_RGBA 5 5 5 5");
}

#[test]
fn clip_space_is_flipped_and_its_depth_mapped() {
    let vertex =
        "void main() { gl_Position = vec4((gl_VertexIndex & 1) * 8 - 4, -(gl_VertexIndex & 2) * 4, -0.6, 1); }";
    let fragment = "layout(location = 0) out vec4 colour; void main() { colour = vec4(gl_FragCoord.z); }";
    let options = Options { assume_zero_bases: true, flip_y: true, fix_clip_space: true, ..model(40) };
    let expectations =
        "EXPECT frame IDX 0 0 SIZE 2 1 EQ_RGBA 0 0 0 0\nEXPECT frame IDX 0 1 SIZE 2 1 EQ_RGBA 51 51 51 51";
    draw(both(&options, vertex, fragment), "", "", expectations);
}

#[test]
fn a_sampler_comes_from_its_place_in_the_heap() {
    let fragment = "layout(binding = 1) uniform texture2D map; layout(binding = 2) uniform sampler how;
        layout(location = 0) out vec4 colour; void main() { colour = texture(sampler2D(map, how), vec2(0.5)); }";
    let sampler =
        HeapSampler { source: Slot { set: 0, binding: 2 }, indices: Slot { set: 0, binding: 3 }, position: 1 };
    let code = translate(Stage::Fragment, fragment, &Options { heap_samplers: vec![sampler], ..model(60) });
    let expected = "SamplerState sampler_heap[2048] : register(s0);\nStructuredBuffer<uint> sampler_indices : register(t3);\n\
        static const SamplerState how = sampler_heap[sampler_indices[1]];";
    assert!(code.contains(expected), "{code}");
}

/// glslang reads Direct3D 9's functions only with an option that its library lacks.
fn legacy(stage: Stage, body: &str) -> (&'static str, String) {
    // It knows `POSITION` only on a parameter.
    let code = translate(stage, body, &model(30)).replace(" : POSITION;", " : SV_Position;");
    let scratch = Scratch::with(&[("shader.hlsl", &code)]);
    let options = format!("-D -V -Od --hlsl-dx9-compatible --hlsl-iomap -e main -S {} shader.hlsl", stage.extension());
    // The uniforms of each stage are one buffer, with each at its register.
    let binding = format!("--amb --shift-ubo-binding {}", 4 + u32::from(stage == Stage::Fragment));
    let mut glslang = Command::new("glslangValidator");
    expect(
        0,
        glslang
            .args(options.split(' ').chain(binding.split(' ')))
            .args(["-o", "shader.spv"])
            .current_dir(scratch.path("")),
    );
    let bytes = std::fs::read(scratch.path("shader.spv")).unwrap();
    ("SPIRV-HEX", bytes.iter().map(|byte| format!("{byte:#04x}\n")).collect())
}

#[test]
fn shader_model_3_reads_its_registers_and_textures() {
    let vertex = "layout(binding = 0) uniform View { mat2 turn; float gain; };
        layout(location = 0) in vec2 corner; layout(location = 0) out vec2 place;
        void main() { gl_Position = vec4(turn * corner, 0.0, 1.0); place = vec2(gain); }";
    let fragment =
        "layout(binding = 0) uniform Mix { int count; vec2 steps[2]; }; layout(binding = 1) uniform sampler2D map;
        layout(location = 0) in vec2 place; layout(location = 0) out vec4 colour;
        void main() {
            vec2 sum = vec2(0.0);
            for (int i = 0; i < count; i++) {
                switch (i) { case 1: continue; default: sum += steps[i / 2]; }
            }
            colour = vec4(sum, place.x, textureLod(map, place, 0.0).x);
        }";
    draw(
        [legacy(Stage::Vertex, vertex), legacy(Stage::Fragment, fragment)],
        "BUFFER corners DATA_TYPE vec2<float> DATA -1 1  3 1  -1 -3 END
         BUFFER view DATA_TYPE float DATA 0 1 0 0  -1 0 0 0  0.2 0 0 0  0 0 0 0 END
         BUFFER mix DATA_TYPE uint32 DATA 3 0 0 0  0x3e4ccccd 0 0 0  0x3e4ccccd 0x3f800000 0 0 END
         IMAGE map FORMAT R32_SFLOAT DIM_2D WIDTH 1 HEIGHT 1 FILL 0.6
         SAMPLER nearest",
        "VERTEX_DATA corners LOCATION 0
         BIND BUFFER view AS uniform DESCRIPTOR_SET 0 BINDING 4
         BIND BUFFER mix AS uniform DESCRIPTOR_SET 0 BINDING 5
         BIND BUFFER map AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 1",
        "EXPECT frame IDX 0 0 SIZE 2 2 EQ_RGBA 102 255 51 153",
    );
}

/// It stands in for DXC: it checks the command line, and has glslang do the work.
const DXC: &str = r#"#!/bin/sh
[ "$1" != --version ] || exec echo "libdxcompiler.so: 1.8(mock)"
bases="-fvk-support-nonzero-base-vertex -fvk-support-nonzero-base-instance"
[ "$*" = "-spirv -fspv-target-env=vulkan1.1 $bases -T cs_6_2 -Fo shader.spv -E main shader.hlsl" ] || { echo "wrong: $*" >&2; exit 3; }
exec glslangValidator -D -V --hlsl-iomap -S comp -e main shader.hlsl -o shader.spv
"#;

#[test]
fn dxc_is_used_where_it_is_installed_and_the_results_say_so() {
    let scratch = Scratch::with(&[("case.amber", &passing()), ("tools/dxc", DXC)]);
    std::fs::set_permissions(scratch.path("tools/dxc"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", scratch.path("tools").display(), std::env::var("PATH").unwrap());
    let run = |status, target: &str, compiler: &str| {
        let mut command = scratch.command(&format!("run case.amber --driver lavapipe --target {target}"));
        expect(status, command.env("PATH", &path).env("SHADERPROOF_HLSL_COMPILER", compiler))
    };
    run(0, "hlsl", "").says("Pass: 1");
    assert_eq!(scratch.json()["results"][0]["compiler"], "DXC libdxcompiler.so: 1.8(mock)");
    run(1, "hlsl+66", "").says("DXC refuses the translation").says("cs_6_6");
    run(0, "hlsl+66", "glslang").says("Pass: 1");
    assert!(scratch.json()["results"][0]["compiler"].as_str().unwrap().starts_with("glslang "));
    run(1, "hlsl", "no/such/dxc").says("SHADERPROOF_HLSL_COMPILER names no program");
}
