//! The registers that the library reports for an OpenGL shader are those that its HLSL declares.

use shaderproof_translator::back::hlsl::{self, Interface, Options, ShaderModel};
use shaderproof_translator::front::glsl::Source;
use shaderproof_translator::ir::{Stage, text};
use shaderproof_translator::{Target, compiler};

fn compiler(model: u16) -> compiler::Compiler {
    let options = Options { shader_model: ShaderModel::new(model).unwrap(), ..Options::default() };
    compiler::Compiler::new(compiler::Options::new(Target::Hlsl(Box::new(options))))
}

fn compile(model: u16, text: &str) -> (String, Interface) {
    let compiled =
        compiler(model).compile(Stage::Fragment, &[Source { name: "source", text: text.as_bytes() }]).unwrap();
    (String::from_utf8(compiled.output.unwrap().code.as_bytes().to_vec()).unwrap(), compiled.registers.unwrap())
}

#[track_caller]
fn declares(code: &str, declaration: &str) {
    assert!(code.contains(declaration), "{declaration} is not in\n{code}");
}

#[test]
fn uniforms_and_blocks_by_name() {
    let (code, registers) = compile(
        50,
        "#version 310 es
        precision highp float;
        uniform mat3 turn;
        uniform vec2 shift;
        uniform float scale;
        uniform sampler2D map;
        layout(binding = 2) uniform Lights { vec4 sun; } lights;
        layout(binding = 0) buffer Sums { float sum; };
        layout(binding = 0, r32f) writeonly uniform highp image2D record;
        out vec4 colour;
        void main() {
            colour = texture(map, (turn * lights.sun.xyz).xy + shift) * scale;
            sum = colour.x;
            imageStore(record, ivec2(0), colour);
        }",
    );
    let of = |name| registers.uniform_register(name).unwrap();
    assert_eq!([of("turn"), of("shift"), of("scale")].map(|register| register.to_string()), ["c0", "c3", "c3"]);
    assert_eq!(registers.uniforms.iter().map(|uniform| uniform.component).collect::<Vec<_>>(), [0, 0, 2]);
    declares(&code, "float scale : packoffset(c3.z);");
    let buffer = &registers.resources[registers.uniforms[0].buffer.unwrap()];
    declares(&code, &format!("cbuffer DefaultUniforms : register({})", buffer.register.unwrap()));
    declares(&code, &format!("Texture2D<float4> map : register({});", of("map")));
    declares(&code, &format!("RWTexture2D<float> record : register({});", of("record")));
    declares(&code, &format!("cbuffer Lights : register({})", registers.uniform_block_register("Lights").unwrap()));
    declares(&code, &format!("Sums : register({});", registers.storage_block_register("Sums").unwrap()));
    assert_ne!(Some(of("record")), registers.storage_block_register("Sums"));
    assert_eq!((registers.uniform_register("Lights"), registers.storage_block_register("map")), (None, None));
}

#[test]
fn every_legacy_uniform_starts_a_register() {
    let (code, registers) = compile(
        30,
        "precision mediump float;
        uniform float weights[3];
        uniform mat2 turn;
        uniform vec2 shift;
        uniform sampler2D map;
        void main() { gl_FragColor = texture2D(map, turn * shift) * weights[2]; }",
    );
    for (name, declaration, index) in [("weights", "weights[3]", 0), ("turn", "turn", 3), ("shift", "shift", 5)] {
        assert_eq!(registers.uniform_register(name).unwrap().to_string(), format!("c{index}"));
        declares(&code, &format!("{declaration} : register(c{index});"));
    }
    declares(&code, &format!("sampler2D map : register({});", registers.uniform_register("map").unwrap()));
}

#[test]
fn linked_stages_have_one_signature() {
    let vertex = "#version 450
        layout(location = 0) out vec2 unread; layout(location = 1) out vec3 tint;
        void main() { unread = vec2(1.0); tint = vec3(1.0); gl_Position = vec4(gl_VertexIndex); }";
    let fragment = "#version 450
        layout(location = 0) in vec2 unread; layout(location = 1) flat in vec3 tint; layout(location = 0) out vec3 colour;
        void main() { colour = tint; }";
    let sources = [vertex, fragment].map(|text| [Source { name: "source", text: text.as_bytes() }]);
    let linked = compiler(51).link(&[(Stage::Vertex, &sources[0]), (Stage::Fragment, &sources[1])]).unwrap();
    let members = |stage: usize, name: &str| {
        let code = str::from_utf8(linked.outputs[stage].1.code.as_bytes()).unwrap();
        let lines = code.lines().skip_while(|line| *line != format!("struct {name} {{")).skip(1);
        lines.take_while(|line| *line != "};").map(|line| line.trim().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(members(0, "Output"), members(1, "Input"));
    assert!(members(0, "Output").contains(&"nointerpolation float3 tint : TEXCOORD1;".to_owned()));
    assert!(linked.registers[0].supplied().is_some() && linked.registers[1].supplied().is_none());
}

#[test]
fn a_linkage_for_other_constants_is_refused() {
    let stage = |stage: &str, space: &str| {
        let text = format!(
            r#"%count = SpecializationConstant 2 id(0)
               global %list: {space} [f32; %count] location(0)
               entry {stage} "main" @main interface(%list)
               function @main() {{}}"#
        );
        text::parse(&text).unwrap()
    };
    let (stages, shader_model) =
        ([stage("Vertex", "output"), stage("Fragment", "input")], ShaderModel::new(50).unwrap());
    let linkage = hlsl::link(&stages, None, shader_model).unwrap().remove(0);
    let emit = |count| {
        let (linkage, specialization) = (linkage.clone(), vec![(0, count)]);
        hlsl::emit(stages[0].clone(), &Options { shader_model, linkage, specialization, ..Options::default() })
    };
    declares(&emit(2).unwrap().0.code, "TEXCOORD1");
    assert!(emit(3).unwrap_err().to_string().contains("for other constants"));
}
