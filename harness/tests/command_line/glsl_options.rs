//! Each option of GLSL output changes the text, and the text still draws the right thing.
//!
//! The translations go to OpenGL as they are, in a script that sets them up as an application would.

use shaderproof_translator::back::glsl::{self, Matching, Options, Remap};
use shaderproof_translator::front::glsl::{Source, Spec};
use shaderproof_translator::ir::Stage;
use shaderproof_translator::passes::Custom;
use shaderproof_translator::{Target, compiler};

use crate::fixture::Scratch;

#[path = "../../../translator/examples/mark_divisions.rs"]
#[expect(dead_code, reason = "its `main` is for the command line")]
mod example;

const CORNERS: &str = "layout(location = 0) in vec4 piglit_vertex; void main() { gl_Position = piglit_vertex; }";

/// Needs a loop, a switch, integers and a whole array, and gives green.
const BUSY: &str = "
    layout(location = 0) out vec4 colour;
    layout(location = 1) in float unused;
    layout(push_constant) uniform Given { int count; } given;
    float last(float values[2]) { return values[1]; }
    void main() {
        float sums[2] = float[2](0.0, 0.0);
        for (int i = 0; i < given.count; i++) {
            float step = round(float(i) * 0.5);
            switch (i % 3) {
                case 0: continue;
                case 1: sums[0] += step;
                default: sums[1] += step + 1.0;
            }
        }
        colour = vec4(sums[0] - 2.0, last(sums) / 6.0, 0.0, 1.0);
    }";
const BUSY_TEST: &str = "uniform int given.count 5\ndraw rect -1 -1 2 2\nprobe all rgba 0 1 0 1";
const GREEN: &str = "draw rect -1 -1 2 2\nprobe all rgba 0 1 0 1";

fn translate(stage: Stage, body: &str, options: &Options) -> String {
    let target = Target::Glsl(Box::new(options.clone()));
    let compiler =
        compiler::Compiler::new(compiler::Options { spec: Some(Spec::Vulkan), ..compiler::Options::new(target) });
    let text = format!("#version 450\n{body}");
    let compiled = compiler.compile(stage, &[Source { name: "source", text: text.as_bytes() }]).unwrap();
    String::from_utf8(compiled.output.unwrap().code.as_bytes().to_vec()).unwrap()
}

fn version(number: u16) -> Options {
    Options { version: Some(number), ..Options::default() }
}

#[track_caller]
fn execute(number: u16, shaders: [String; 2], commands: &str) {
    let [vertex, fragment] = shaders;
    let language = match number {
        100 => "GL ES >= 2.0\nGLSL ES >= 1.00",
        300 => "GL ES >= 3.0\nGLSL ES >= 3.00",
        110 => "GLSL >= 1.10",
        _ => "GLSL >= 3.30",
    };
    let script = format!(
        "[require]\n{language}\n\n[vertex shader]\n{vertex}\n[fragment shader]\n{fragment}\n[test]\n{commands}\n"
    );
    let scratch = Scratch::with(&[("case.shader_test", &script)]);
    scratch.expect(0, "run . --target native --driver llvmpipe").says("Pass: 1");
}

#[track_caller]
fn check(options: Options, vertex: &str, fragment: &str, commands: &str) {
    let both =
        |options: &Options| [translate(Stage::Vertex, vertex, options), translate(Stage::Fragment, fragment, options)];
    let (shaders, number) = (both(&options), options.version.unwrap());
    assert_ne!(
        shaders,
        both(&version(if options == version(number) { 450 } else { number })),
        "the option changed nothing"
    );
    execute(number, shaders, commands);
}

#[test]
fn versions_and_languages() {
    for number in [100, 110, 300, 330] {
        check(version(number), CORNERS, &BUSY.replace("layout(location = 1) in float unused;", ""), BUSY_TEST);
    }
}

#[test]
fn plainer_code() {
    check(Options { force_temporaries: true, ..version(330) }, CORNERS, BUSY, BUSY_TEST);
    check(Options { declare_locals_first: true, ..version(330) }, CORNERS, BUSY, BUSY_TEST);
    check(Options { remove_unused_variables: true, ..version(330) }, CORNERS, BUSY, BUSY_TEST);
}

#[test]
fn flattened_blocks() {
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(binding = 0) uniform Table { float scale; layout(row_major) mat2 turn; vec2 pairs[2]; } table;
        layout(push_constant) uniform Given { int unused, index; } given;
        void main() { colour = vec4(table.turn * table.pairs[given.index] * table.scale, 0.0, 1.0); }";
    let commands = format!(
        "uniform vec4 Table[0] 0.125 9 9 9\nuniform vec4 Table[1] 3 -1 9 9\nuniform vec4 Table[2] 2 2 9 9\n\
         uniform vec4 Table[3] 9 9 9 9\nuniform vec4 Table[4] 1 3 9 9\nuniform ivec4 Given[0] 0 1 0 0\n{GREEN}"
    );
    for number in [100, 330] {
        check(Options { flatten_uniform_blocks: true, ..version(number) }, CORNERS, fragment, &commands);
    }
}

#[test]
fn clip_space() {
    let vertex = "
        layout(location = 0) in vec4 piglit_vertex;
        void main() {
            gl_Position = vec4(piglit_vertex.xy, 0.25, 1.0) * 2.0;
            if (piglit_vertex.x < 0.0) return;
            gl_Position *= 2.0;
        }";
    let fragment =
        "layout(location = 0) out vec4 colour; void main() { colour = vec4(gl_FragCoord.z, 1.0, 0.0, 1.0); }";
    let upper_half = "clear color 0 0 0 0\nclear\ndraw rect -1 0 2 1";
    let depth = format!("{upper_half}\nrelative probe rgba (0.5, 0.75) (0.25, 1, 0, 1)");
    check(Options { fix_clip_space: true, ..version(330) }, vertex, fragment, &depth);
    let flipped = format!(
        "{upper_half}\nrelative probe rgba (0.5, 0.25) (0.625, 1, 0, 1)\nrelative probe rgba (0.5, 0.75) (0, 0, 0, 0)"
    );
    check(Options { flip_y: true, ..version(330) }, vertex, fragment, &flipped);
}

#[test]
fn remapped_variables() {
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(input_attachment_index = 0, binding = 0) uniform subpassInput position;
        void main() { colour = vec4(0.0, all(equal(subpassLoad(position), gl_FragCoord)), 0.0, 1.0); }";
    let remap = Remap { variable: "position".into(), replacement: "gl_FragCoord".into(), components: 4 };
    check(Options { remaps: vec![remap], ..version(330) }, CORNERS, fragment, GREEN);
}

/// A rectangle texture takes its coordinates in texels. Its depth grows from left to right.
#[test]
fn remapped_types_and_extensions() {
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(binding = 0) uniform sampler2DShadow picture;
        void main() {
            colour = vec4(texture(picture, vec3(6.5, 2.5, 0.5)), texture(picture, vec3(1.5, 2.5, 0.5)), 0.0, 1.0);
        }";
    let options = Options {
        variable_types: vec![("picture".into(), "sampler2DRectShadow".into())],
        extensions: vec!["GL_ARB_texture_rectangle".into()],
        ..version(330)
    };
    check(options, CORNERS, fragment, "texture shadowRect 0 (8, 8)\ndraw rect -1 -1 2 2\nprobe all rgba 0 1 0 1");
}

#[test]
fn combined_samplers() {
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(binding = 0) uniform texture2D first;
        layout(binding = 1) uniform texture2D second;
        layout(binding = 2) uniform sampler plain;
        vec4 look(texture2D picture, vec2 at) { return texture(sampler2D(picture, plain), at); }
        void main() { colour = look(first, vec2(0.75, 0.25)) * look(second, vec2(0.5)); }";
    let commands = format!(
        "texture rgbw 3 (8, 8)\ntexture checkerboard 1 0 (8, 8) (0, 1, 1, 1) (0, 1, 1, 1)\n\
         uniform int SPIRV_Cross_Combinedfirstplain 3\nuniform int SPIRV_Cross_Combinedsecondplain 1\n{GREEN}"
    );
    check(version(330), CORNERS, fragment, &commands);
}

#[test]
fn entry_points_by_name_and_stage() {
    let text = r#"
        global %colour: output f32x4 location(0)
        global %position: output f32x4 built_in(Position)
        entry Fragment "red" @red interface(%colour)
        entry Vertex "green" @nowhere interface(%position)
        entry Fragment "green" @green interface(%colour)
        function @red() { Store %colour, f32x4(1.0, 0.0, 0.0, 1.0) }
        function @nowhere() { Store %position, f32x4(0.0) }
        function @green() { Store %colour, f32x4(0.0, 1.0, 0.0, 1.0) }"#;
    let mut module = shaderproof_translator::ir::text::parse(text).unwrap();
    module.select_entry_point(Some("green"), Some(Stage::Fragment)).unwrap();
    let fragment = glsl::emit(module, &version(330)).unwrap().0.code;
    execute(330, [translate(Stage::Vertex, CORNERS, &version(330)), fragment], GREEN);
}

#[test]
fn stages_that_are_translated_apart_meet_by_location_unless_told_otherwise() {
    let vertex = "layout(location = 0) in vec4 piglit_vertex;
        layout(location = 0) out Pair { float a; float b; } pair;
        void main() { pair.a = 0.2; pair.b = 0.8; gl_Position = piglit_vertex; }";
    let fragment = "layout(location = 0) in float Pair_b; layout(location = 1) in float Pair_a;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(Pair_b, Pair_a, 0.0, 1.0); }";
    for number in [100, 110, 300, 330] {
        check(version(number), vertex, fragment, "draw rect -1 -1 2 2\nprobe all rgb 0.2 0.8 0");
    }
    let by_name = Options { matching: Matching::Name, ..version(300) };
    check(by_name, vertex, fragment, "draw rect -1 -1 2 2\nprobe all rgb 0.8 0.2 0");
}

#[test]
fn blocks_as_plain_uniforms() {
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(binding = 0) uniform Table { float unused; vec2 pair; } table;
        void main() { colour = vec4(table.pair, 0.0, 1.0); }";
    let commands = format!("uniform vec2 table.pair 0 1\n{GREEN}");
    check(Options { blocks_as_uniforms: true, ..version(330) }, CORNERS, fragment, &commands);
}

#[test]
fn varyings_flattened_or_separable() {
    let vertex = "
        layout(location = 0) in vec4 piglit_vertex;
        layout(location = 0) out Shade { float red, green; } shade;
        void main() { shade.red = 0.0; shade.green = 1.0; gl_Position = piglit_vertex; }";
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(location = 0) in Shade { float red, green; } shade;
        void main() { colour = vec4(shade.red, shade.green, 0.0, 1.0); }";
    let flattened = Options { flatten_varyings: true, ..version(450) };
    let shaders = [translate(Stage::Vertex, vertex, &flattened), translate(Stage::Fragment, fragment, &flattened)];
    assert!(shaders[0].contains("out float Shade_green;"), "{}", shaders[0]);
    execute(450, shaders, GREEN);
    let separable = Options { separate_shader_objects: true, ..version(330) };
    assert!(translate(Stage::Vertex, vertex, &separable).contains("out gl_PerVertex"));
    check(separable, vertex, fragment, GREEN);
}

#[test]
fn bindings_left_out_or_inherited() {
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(binding = 2) uniform sampler2D picture;
        void main() { colour = texture(picture, vec2(0.5)); }";
    let on_unit = |unit: u32| format!("texture checkerboard {unit} 0 (8, 8) (0, 1, 0, 1) (0, 1, 0, 1)\n{GREEN}");
    check(Options { avoids_420pack: true, ..version(330) }, CORNERS, fragment, &on_unit(0));
    let separate = fragment
        .replace("sampler2D picture;", "texture2D picture; layout(binding = 1) uniform sampler plain;")
        .replace("(picture,", "(sampler2D(picture, plain),");
    check(Options { pairs_inherit_bindings: true, ..version(330) }, CORNERS, &separate, &on_unit(2));
}

#[test]
fn instances_from_zero() {
    let vertex = "
        layout(location = 0) in vec4 piglit_vertex;
        void main() { gl_Position = piglit_vertex + vec4(gl_InstanceIndex, 0, 0, 0); }";
    let fragment = "layout(location = 0) out vec4 colour; void main() { colour = vec4(0, 1, 0, 1); }";
    check(Options { zero_base_instance: true, ..version(330) }, vertex, fragment, GREEN);
}

#[test]
fn attachments_fetched_from_the_framebuffer() {
    let fragment = "
        layout(location = 0) out vec4 colour;
        layout(input_attachment_index = 1, binding = 0) uniform subpassInput earlier;
        void main() { colour = vec4(9.0); colour = subpassLoad(earlier).grba; }";
    let commands = format!("clear color 1 0 0 1\nclear\n{GREEN}");
    for number in [100, 300] {
        let options = Options { fetched_attachments: vec![(1, 0)], ..version(number) };
        execute(
            number,
            [(Stage::Vertex, CORNERS), (Stage::Fragment, fragment)].map(|it| translate(it.0, it.1, &options)),
            &commands,
        );
    }
}

#[test]
fn the_examples_pass_marks_the_fragments_that_divide_by_zero() {
    let mut options = compiler::Options::new(Target::Glsl(Box::new(version(330))));
    options.link.rewrites.custom.push(Custom::new("example", example::mark_divisions));
    let text = b"#version 330
        out vec4 colour;
        vec2 ratio(float x) { return 0.4 / vec2(x, 2.0); }
        void main() { colour = vec4(ratio(step(9.0, gl_FragCoord.x)), 0.0, 1.0); if (colour.a > 0.0) return; colour.b = 1.0; }";
    let compiled = compiler::Compiler::new(options).compile(Stage::Fragment, &[Source { name: "a", text }]).unwrap();
    let fragment = String::from_utf8(compiled.output.unwrap().code.as_bytes().to_vec()).unwrap();
    let commands = "draw rect -1 -1 2 2\nprobe rgb 8 0 1 0 1\nprobe rgb 9 0 0.4 0.2 0";
    execute(330, [translate(Stage::Vertex, CORNERS, &version(330)), fragment], commands);
}
