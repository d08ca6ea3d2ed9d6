//! `check`: each verdict, each kind of input, and the cases that it leaves.

use serde_json::Value;

use crate::fixture::Scratch;

const CHECK: &str = "check . --target spirv --driver lavapipe --jobs 1";

fn compute(declarations: &str, body: &str) -> String {
    format!("#version 450\nlayout(local_size_x = 4) in;\n{declarations}\nvoid main() {{\n    {body}\n}}\n")
}

fn on_buffer(body: &str) -> String {
    compute("layout(binding = 0) buffer Data { int count; float values[]; };", body)
}

fn doubling() -> String {
    on_buffer("if (gl_WorkGroupID == uvec3(0)) values[gl_LocalInvocationIndex] *= 2.0;")
}

fn shaders(scratch: &Scratch) -> Vec<Value> {
    serde_json::from_str::<Value>(&scratch.read("results/check.json")).unwrap()["shaders"].as_array().unwrap().clone()
}

/// `NAME VERDICT` for each shader.
fn verdicts(scratch: &Scratch) -> Vec<String> {
    let line =
        |shader: &Value| format!("{} {}", shader["shader"].as_str().unwrap(), shader["verdict"].as_str().unwrap());
    shaders(scratch).iter().map(line).collect()
}

#[test]
fn what_has_no_one_result_is_told_from_a_mismatch() {
    let own = "values[gl_LocalInvocationIndex]";
    let scratch = Scratch::with(&[
        ("doubles.comp", &doubling()),
        ("endless.comp", &on_buffer("while (count == count) {}")),
        ("hash.comp", &on_buffer(&format!("{own} = fract(sin(float(gl_LocalInvocationIndex) + 1.0) * 43758.5453);"))),
        ("idle.comp", &on_buffer("float unused = values[0];")),
        ("last.comp", &on_buffer("count = int(gl_LocalInvocationIndex);")),
        (
            "tickets.comp",
            &compute(
                "layout(binding = 0) buffer Data { int tickets[4]; }; shared int next;",
                "if (gl_LocalInvocationIndex == 0) next = 0;\n    barrier();\n    tickets[gl_LocalInvocationIndex] = atomicAdd(next, 1);",
            ),
        ),
        ("unset.comp", &on_buffer(&format!("float never;\n    {own} = never;"))),
        ("wide.geom", "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;\nvoid main() {}\n"),
    ]);
    scratch.expect(0, CHECK).says("unset.comp:6: undefined behaviour: an uninitialised value");
    let expected = [
        "doubles.comp agrees",
        "endless.comp endless",
        "hash.comp unstable",
        "idle.comp no-output",
        "last.comp order-dependent",
        "tickets.comp order-dependent",
        "unset.comp undefined",
        "wide.geom not-checked",
    ];
    assert_eq!(verdicts(&scratch), expected);
    scratch.expect(1, &CHECK.replace('.', "idle.comp unset.comp")).says("nothing was compared");
    scratch.expect(1, &CHECK.replace('.', "unset.comp")).says("nothing was compared");
    assert_eq!(scratch.read("results/results.csv"), "");
}

#[test]
fn the_values_that_are_defined_are_compared_and_the_saved_case_passes() {
    let text = "#version 450\nlayout(location = 0) in float x;\nlayout(location = 0) out vec4 color;\n\
        void main() { color.rg = vec2(sqrt(x), x); }\n";
    let scratch = Scratch::with(&[("half.frag", text)]);
    scratch.expect(0, &format!("{CHECK} --save kept --seed 7")).says("Left out");
    let case = scratch.read("kept/half.frag.amber");
    assert_eq!(case, scratch.read("results/generated/half.frag.amber"));
    let run = "run kept --target native,spirv,reference --driver lavapipe --output again";
    scratch.expect(0, run).says("Pass: 3");
    scratch.expect(0, &format!("{CHECK} --save kept --seed 8"));
    assert_ne!(case, scratch.read("kept/half.frag.amber"));
    scratch.expect(0, &format!("{CHECK} --save kept --seed 7"));
    assert_eq!(case, scratch.read("kept/half.frag.amber"));

    let edited = case.replace("sqrt(x), x)", "sqrt(x), x * 1.001)");
    scratch.write("kept/half.frag.amber", &edited);
    scratch.expect(1, run).says("Fail: 3");
    scratch.expect(1, &format!("{CHECK} --save kept")).says("move it away");
    assert_eq!(edited, scratch.read("kept/half.frag.amber"));
}

#[test]
fn every_language_is_read() {
    let assembly = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "start" %in %position
OpDecorate %in Location 0
OpDecorate %position BuiltIn Position
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%input = OpTypePointer Input %vec4
%output = OpTypePointer Output %vec4
%in = OpVariable %input Input
%position = OpVariable %output Output
%main = OpFunction %void None %signature
%first = OpLabel
%value = OpLoad %vec4 %in
%squared = OpFMul %vec4 %value %value
OpStore %position %squared
OpReturn
OpFunctionEnd
"#;
    let including = "\u{feff}#version 450\r\n#extension GL_GOOGLE_include_directive : require\r\n#include \"lib/tint.h\"\r\n\
        layout(location = 0) out vec4 color;\r\nvoid main() { color = tint; }\r\n";
    let scratch = Scratch::with(&[
        ("a.spvasm", assembly),
        ("b.tgsi", "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\nDCL CONST[0]\nMUL OUT[0], IN[0], CONST[0]\nEND\n"),
        (
            "c.frag",
            "uniform mediump vec4 tint;\nvarying mediump vec4 shade;\nvoid main() { gl_FragColor = tint * shade; }\n",
        ),
        ("d.frag.glsl", including),
        ("lib/tint.h", "#include \"block.h\"\n"),
        ("lib/block.h", "layout(binding = 0) uniform Block { vec4 tint; };\n"),
    ]);
    scratch.expect(0, &format!("{CHECK} --keep-outputs")).says("GLSL for OpenGL").says("Shaders: Agrees: 4.");
    let hex = scratch.read("results/generated/c.frag.amber");
    let hex = hex.split("SPIRV-HEX").nth(1).unwrap().split("END").next().unwrap();
    let binary: Vec<_> = hex.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
    scratch.write("e.spv", &binary);
    scratch.expect(0, &CHECK.replace('.', "e.spv")).says("Shaders: Agrees: 1.");
    scratch.write("e.spv", &binary[..binary.len() - 6]);
    scratch.expect(1, &CHECK.replace('.', "e.spv")).says("Invalid: e.spv");
}

#[test]
fn a_wrong_shader_costs_only_itself() {
    let scratch =
        Scratch::with(&[("good.comp", &doubling()), ("typo.comp", &on_buffer("valeus[0] = 1.0;")), ("notes.txt", "")]);
    scratch.expect(1, CHECK).says("typo.comp:5").says("shaders that are not valid: 1");
    assert_eq!(verdicts(&scratch), ["good.comp agrees", "typo.comp invalid"]);
    scratch.expect(1, "check notes.txt").says("not a shader");
}

#[test]
fn layered_and_multisampled_textures_reach_each_api() {
    let text = "#version 450\nlayout(location = 0) in vec4 at;\nlayout(location = 0) out vec4 colors[4];\n\
        layout(binding = 0) uniform samplerCube cube;\nlayout(binding = 1) uniform sampler2DArrayShadow shadows;\n\
        layout(binding = 2) uniform sampler2DMS samples;\nlayout(binding = 3) uniform isampler1DArray rows;\n\
        void main() {\n    colors[0] = textureLod(cube, at.xyz, 1.0);\n    colors[1] = vec4(texture(shadows, at));\n\
        colors[2] = texelFetch(samples, ivec2(gl_FragCoord.xy), 2);\n    colors[3] = vec4(texture(rows, at.xy));\n}\n";
    let scratch = Scratch::with(&[("images.frag", text)]);
    scratch.expect(0, "check . --target glsl,essl,spirv --driver lavapipe --driver llvmpipe").says("Pass: 5");
}

#[test]
fn input_attachments_and_points_reach_each_api() {
    let attachments = "#version 450\nlayout(location = 0) out vec4 color;\n\
        layout(input_attachment_index = 1, binding = 0) uniform subpassInput plain[2];\n\
        layout(input_attachment_index = 0, binding = 1) uniform usubpassInputMS samples;\n\
        void main() { color = subpassLoad(plain[1]) - subpassLoad(plain[0]) * vec4(subpassLoad(samples, 3)); }\n";
    let sprite = "#version 450\nlayout(location = 0) in vec2 tint;\nlayout(location = 0) out vec2 color;\n\
        void main() { color = tint * gl_PointCoord; }\n";
    let scratch = Scratch::with(&[("attachments.frag", attachments), ("sprite.frag", sprite)]);
    scratch.expect(0, "check . --target glsl,spirv --driver lavapipe --driver llvmpipe").says("Pass: 8");
    assert!(shaders(&scratch).iter().all(|shader| shader["evidence"]["constant"] == false));
}

#[test]
fn awkward_resources_and_loops_still_get_a_verdict() {
    let sized = "layout(constant_id = 0) const int half_count = 2;\n\
        layout(binding = 0) buffer Data { int values[2 * half_count]; };";
    let shared = "layout(set = 1, binding = 0) buffer Floats { float floats[]; };\n\
        layout(set = 1, binding = 0) buffer Pairs { uvec2 pairs[]; };";
    let alone = |text: String| text.replace("x = 4", "x = 1");
    let scratch = Scratch::with(&[
        ("shared.comp", &alone(compute(shared, "pairs[0] = uvec2(floats[5]);"))),
        ("sized.comp", &compute(sized, "if (gl_WorkGroupID == uvec3(0)) values[gl_LocalInvocationIndex] += 7;")),
        (
            "waits.comp",
            &alone(compute(
                "layout(binding = 0) buffer Data { int flags[16]; float sum; };",
                "\
            for (int i = 0; i < 16; i += int(flags[i] == 0)) sum += 1.0;",
            )),
        ),
    ]);
    scratch.expect(0, CHECK).says("Shaders: Agrees: 3.");
}

#[test]
fn a_layer_is_compared_as_a_value() {
    let emitter = "name = 'next'\ninput = 'glsl'\n[output.vulkan-glsl]\ncommand = ['cat', '{input}']\n\
        edits = [{ find = 'Index & 1', replace = 'Index & 3' }]\n";
    let text = "#version 450\n#extension GL_ARB_shader_viewport_layer_array : require\n\
        void main() { gl_Position = vec4(1.0); gl_Layer = gl_VertexIndex & 1; gl_ViewportIndex = gl_InstanceIndex; }\n";
    let scratch = Scratch::with(&[("layers.vert", text), ("wrong.toml", emitter)]);
    scratch.expect(0, CHECK).says("Shaders: Agrees: 1.");
    scratch.expect(1, "check . --driver lavapipe --jobs 1 --emitter wrong.toml").says("Shaders: Mismatch: 1.");
}

#[test]
fn garbage_stays_undefined_when_it_is_read_back() {
    let body = "float never;\n    values[0] = never;\n    values[1] = values[0] == 0.123 ? 1.0 : 2.0;";
    let scratch = Scratch::with(&[("back.comp", &on_buffer(body).replace("x = 4", "x = 1"))]);
    scratch.expect(1, CHECK).says("nothing was compared");
    assert_eq!(verdicts(&scratch), ["back.comp undefined"]);
}

#[test]
fn a_denormal_may_be_zero() {
    let body = "values[0] = intBitsToFloat(count & 7) > 0.0 ? 3.0 : 4.0;";
    let scratch = Scratch::with(&[("tiny.comp", &on_buffer(body).replace("x = 4", "x = 1"))]);
    scratch.expect(0, CHECK).says("Shaders: Agrees: 1.");
}

#[test]
fn an_emitter_is_checked_and_earlier_results_are_no_input() {
    let emitter = "name = 'copy'\ninput = 'glsl'\n[output.vulkan-glsl]\ncommand = ['cat', '{input}']\n";
    // Only inputs with many digits show this.
    let halved = "= unpackHalf2x16(packHalf2x16(vec2(values[gl_LocalInvocationIndex]))).x * 2.0";
    let wrong = format!("{emitter}edits = [{{ find = '[*]= 2.0', replace = '{halved}' }}]\n");
    let scratch = Scratch::with(&[("doubles.comp", &doubling()), ("right.toml", emitter), ("wrong.toml", &wrong)]);
    let check = "check . --driver lavapipe --jobs 1 --emitter";
    scratch.expect(1, &format!("{check} wrong.toml")).says("Shaders: Mismatch: 1.");
    assert_eq!(shaders(&scratch)[0]["blame"], "emitter");
    scratch.expect(0, &format!("{check} right.toml")).says("Passed on vulkan-glsl+copy");
    assert_eq!(verdicts(&scratch), ["doubles.comp agrees"]);
    scratch.expect(1, "run .").says("no cases");
}

#[test]
fn an_emitters_vertex_shader_links_on_opengl_es() {
    let text = "#version 450\nlayout(location = 0) in vec4 at;\nvoid main() { gl_Position = 2.0 * at; }\n";
    let scratch = Scratch::with(&[("scale.vert", text)]);
    let check = "check . --emitter spirv-cross --target essl --driver lavapipe --driver llvmpipe";
    scratch.expect(0, check).says("Shaders: Agrees: 1.");
}

#[test]
fn the_control_knows_decoration_groups_and_skips_what_the_device_lacks() {
    let grouped = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %group BufferBlock
%group = OpDecorationGroup
OpGroupDecorate %group %Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %block DescriptorSet 0
OpDecorate %block Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%Block = OpTypeStruct %uint
%pointer = OpTypePointer Uniform %Block
%block = OpVariable %pointer Uniform
%nine = OpConstant %uint 9
%value = OpConstantComposite %Block %nine
%main = OpFunction %void None %signature
%first = OpLabel
OpStore %block %value
OpReturn
OpFunctionEnd
"#;
    let middle =
        on_buffer("count = mid3(9, 20, 5);").replacen('\n', "\n#extension GL_AMD_shader_trinary_minmax : require\n", 1);
    let masked = "#version 450\nlayout(location = 0) out vec4 color;\n\
        void main() { color = gl_FragCoord; gl_SampleMask[0] = int(gl_FragCoord.x); }\n";
    let scratch = Scratch::with(&[("grouped.spvasm", grouped), ("masked.frag", masked), ("middle.comp", &middle)]);
    scratch.expect(0, "check . --target spirv,glsl --driver lavapipe --driver llvmpipe").says("Shaders: Agrees: 3.");
    assert_eq!(shaders(&scratch)[1]["results"]["glsl/llvmpipe"], "Skip");
}

#[test]
fn hlsl_skips_what_glslang_or_its_bindings_cannot_take() {
    let cube = compute(
        "layout(binding = 0, r32f) uniform imageCube faces;",
        "imageStore(faces, ivec3(gl_GlobalInvocationID), vec4(3.0));",
    );
    let empty = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %color
OpExecutionMode %main OriginUpperLeft
OpDecorate %color Location 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%Empty = OpTypeStruct
%Holder = OpTypeStruct %Empty %float
%out_float = OpTypePointer Output %float
%maker = OpTypeFunction %Holder
%zero = OpConstantNull %Holder
%color = OpVariable %out_float Output
%make = OpFunction %Holder None %maker
%only = OpLabel
OpReturnValue %zero
OpFunctionEnd
%main = OpFunction %void None %signature
%start = OpLabel
%holder = OpFunctionCall %Holder %make
%value = OpCompositeExtract %float %holder 1
OpStore %color %value
OpReturn
OpFunctionEnd
"#;
    let scratch = Scratch::with(&[("cube.comp", &cube), ("empty.spvasm", empty)]);
    let output = scratch.expect(0, "check . --target hlsl,cpp --driver lavapipe --exclude empty.*@native");
    output.says("binding a storage cube").says("the zero of a struct that holds an empty one").says("Agrees: 2.");
}

#[test]
fn an_empty_struct_takes_no_location() {
    let scratch = Scratch::with(&[(
        "empty.spvasm",
        r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %corner %position %nothing %first
OpDecorate %corner Location 0
OpDecorate %position BuiltIn Position
OpDecorate %nothing Location 0
OpDecorate %first Location 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%Empty = OpTypeStruct
%in_vec4 = OpTypePointer Input %vec4
%out_vec4 = OpTypePointer Output %vec4
%out_float = OpTypePointer Output %float
%out_Empty = OpTypePointer Output %Empty
%fifth = OpConstant %float 0.2
%corner = OpVariable %in_vec4 Input
%position = OpVariable %out_vec4 Output
%nothing = OpVariable %out_Empty Output
%first = OpVariable %out_float Output
%main = OpFunction %void None %signature
%start = OpLabel
%place = OpLoad %vec4 %corner
OpStore %position %place
OpStore %first %fifth
OpReturn
OpFunctionEnd
"#,
    )]);
    scratch.expect(0, &CHECK.replace("spirv", "vulkan-glsl")).says("Shaders: Agrees: 1.");
}
