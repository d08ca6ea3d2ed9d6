//! `.shader_test`, against the behaviour of `shader_runner`.

use std::path::Path;

use crate::format::{Format, Number};
use crate::script::opengl::*;
use crate::script::testing::values;
use crate::script::{CaseFile, Margin, ParseError, PixelProbe, Relation, Specialization, Stage, Test};

fn try_case(text: &str) -> Result<Case, ParseError> {
    match CaseFile::parse(text.as_bytes(), Path::new("a.shader_test"), Path::new(""))?.case(None)?.into_owned() {
        Test::OpenGl(case) => Ok(case),
        Test::Vulkan(_) => panic!("it was taken for VkRunner's:\n{text}"),
    }
}

#[track_caller]
fn case(text: &str) -> Case {
    try_case(text).unwrap()
}

fn with_test(commands: &str) -> String {
    format!("[require]\nGLSL >= 1.50\n[vertex data]\na/float/vec2\n1 2\n3 4\n[test]\n{commands}")
}

#[track_caller]
fn actions(commands: &str) -> Vec<Action> {
    case(&with_test(commands)).commands.into_iter().map(|command| command.action).collect()
}

#[track_caller]
fn last_probe(commands: &str) -> PixelProbe {
    match actions(commands).pop() {
        Some(Action::Probe { pixels, .. }) => pixels,
        other => panic!("{other:?}"),
    }
}

#[test]
fn requirements_choose_the_context() {
    let profile = |lines: &str| case(&format!("[require]\n{lines}")).profile;
    assert_eq!(profile("GLSL >= 1.30"), Profile::Compatibility);
    assert_eq!(profile("GLSL >= 1.40"), Profile::Core);
    assert_eq!(profile("GL >= 3.1\nGLSL >= 1.10"), Profile::Core);
    assert_eq!(profile("GL COMPAT >= 3.2\nGLSL >= 1.50"), Profile::Compatibility);
    assert_eq!(profile("GL ES >= 3.0\nGLSL ES >= 3.00"), Profile::Es);

    let case =
        case("[require]\n/* Two\nlines */\n; one\nGL < 3.0\n!GL_A\nINT GL_MAX_SAMPLES >= 4\nSIZE 8 4\ndepthbuffer");
    let [Requirement::Gl(Relation::Less, 30), Requirement::NoExtension(name), Requirement::Integer(limit, _, 4)] =
        &case.requirements[..]
    else {
        panic!("{:?}", case.requirements)
    };
    assert_eq!((&**name, limit.value, case.window, case.has_depth), ("GL_A", 0x8D57, [8, 4], true));
}

#[test]
fn a_shader_without_a_version_gets_the_required_one() {
    let case = case("[require]\nGL ES >= 3.0\nGLSL ES >= 3.00\n[fragment shader]\nx\n[vertex shader]\n#version 100\n");
    let texts: Vec<_> = case.programs[0].shaders.iter().map(|shader| shader.text.as_slice()).collect();
    assert_eq!(texts, [b"#version 100\n".as_slice(), b"#version 300 es\nx\n"]);
}

#[test]
fn spirv_replaces_glsl_only_where_it_is_required() {
    let shaders =
        "[compute shader]\nglsl\n[compute shader spirv]\n# note\nOpNop\n[compute shader specializations]\nfloat 3 1";
    let shader =
        |require: &str| case(&format!("[require]\nGLSL >= 4.50\n{require}\n{shaders}")).programs.remove(0).shaders;
    assert_eq!(shader("")[0].language, Language::Glsl);
    let [Shader { text, language, .. }] = &shader("SPIRV YES")[..] else { panic!() };
    let constants = vec![Specialization { id: 3, bits: 1f32.to_bits() }];
    assert_eq!((&text[..], language), (b"\nOpNop\n".as_slice(), &Language::SpirvAssembly(constants)));
}

#[test]
fn each_stage_of_a_pipeline_is_a_program() {
    let case = case("[require]\nGLSL >= 1.50\nSSO ENABLED\n[fragment shader]\n[vertex shader]\n[fragment shader]\n");
    let programs: Vec<_> =
        case.programs.iter().map(|it| (it.separable, it.shaders[0].stage, it.shaders.len())).collect();
    assert_eq!(programs, [(true, Stage::Vertex, 1), (true, Stage::Fragment, 2)]);
}

#[test]
fn numbers_are_read_as_c_reads_them() {
    let value = |line: &str| match actions(line).pop() {
        Some(Action::Uniform(_, value)) => value.components,
        other => panic!("{other:?}"),
    };
    assert_eq!(value("uniform vec3 a 0x3f800000 2.5f -inf;"), [1.0, 2.5, f32::NEG_INFINITY].map(Component::Float));
    assert_eq!(value("uniform ivec3 a 0xffffffff 010 -0x10 # note"), [-1, 8, -16].map(Component::Int));
    assert_eq!(value("uniform double a 0x3ff0000000000001"), [Component::Double(1.0 + f64::EPSILON)]);
    assert_eq!(value("uniform uint64_t 3 18446744073709551615"), [Component::Uint64(u64::MAX)]);
}

#[test]
fn a_clear_touches_only_what_has_a_value() {
    let found = actions("clear\nclear color 1 0 0 1\nclear");
    assert_eq!(found, [None, Some([1.0, 0.0, 0.0, 1.0])].map(|color| Action::Clear { color, depth: None }));
}

#[test]
fn a_rectangle_is_one_patch_whatever_the_patch_size() {
    let found = actions("patch parameter vertices 2\ndraw rect patch 0 0 1 1");
    let size = |count| Action::Set(State::PatchVertices(count));
    assert_eq!([&found[1], &found[3]], [&size(4), &size(2)]);
}

#[test]
fn probes_become_pixels_of_what_is_read_from() {
    let area = |commands| (last_probe(commands).origin, last_probe(commands).size);
    assert_eq!(area("relative probe rgb (1.0, 0.5) (0, 0, 0)"), ([249, 125], [1, 1]));
    assert_eq!(area("relative probe rect rgba (0.5, 0, 0.25, 1) (0, 0, 0, 0);"), ([125, 0], [62, 250]));
    assert_eq!(area("texture rgbw 2 (8, 4)\nfb tex 2d 2\nprobe all rgb 0 0 0"), ([0, 0], [8, 4]));
    assert_eq!(area("texture rgbw 2 (8, 4)\nfb draw tex 2d 2\nprobe all rgb 0 0 0"), ([0, 0], [250, 250]));
    let margins = last_probe("tolerance 0 0.5\nprobe rgb 1 1 0 0 0 1").margins;
    assert!(matches!(
        margins,
        [Margin::Absolute(0.0), Margin::Absolute(0.5..0.501), Margin::Absolute(0.009..0.011), _]
    ));
}

#[test]
fn buffer_offsets_have_the_unit_of_their_command() {
    let commands = "atomic counters 4\nxfb buffer object 1 32\nprobe atomic counter 2 == 7
        probe atomic counter buffer 0 4 != 7\nprobe xfb buffer double 1 3 7";
    let offset = |action: &Action| match action {
        Action::ProbeBuffer(_, probe) if probe.expected[0].to_f64() == Number::Integer(7).to_f64() => {
            Some(probe.offset)
        }
        _ => None,
    };
    assert_eq!(Vec::from_iter(actions(commands).iter().filter_map(offset)), [8, 4, 24]);
}

#[test]
fn textures_have_their_first_row_at_the_bottom() {
    let commands = "texture rgbw 0 (2, 2)\ntexture shadow1D 0 (3)\ntexture integer 0 (2, 2) (10, 1) GL_R32I
        texture checkerboard 0 1 (2, 2) (0, 0, 0, 0) (1, 1, 1, 1)\ntexture storage 0 2DArray GL_RG16F (2 4 4 3)";
    let [rgbw, depth, integers, board, storage] = &case(&with_test(commands)).textures[..] else { panic!() };
    assert_eq!(values::<u32>(&rgbw.levels[0]), [0xff0000ff, 0xff00ff00, 0xffff0000, 0xffffffff]);
    assert_eq!(values::<u16>(&depth.levels[0]), [0, 0x8000, 0xffff]);
    assert_eq!(values::<i32>(&integers.levels[0]), [1, 2, 11, 12]);
    assert_eq!((board.first_level, values::<i32>(&board.levels[0])), (1, vec![0, -1, -1, 0]));
    assert_eq!((storage.format, storage.extent(1), storage.levels[1].len()), (Format::R16G16_SFLOAT, [2, 2, 3], 48));
}

#[test]
fn a_parameter_applies_to_the_last_unit() {
    let found = actions("texture miptree 0\ntexture miptree 3\ntexparameter 2D base_level 2").pop();
    assert!(matches!(found, Some(Action::BindTexture { unit: 3, sampling: Sampling { base_level: 2, .. }, .. })));
}

#[test]
fn vertex_data_takes_the_type_that_the_shader_reads() {
    let case = case(
        "[require]\nGL >= 3.0\n[vertex data]\na/ubyte/vec2 3/short/1 m/float/mat2/1\n1 2 -3 4 5\n[test]\ndraw arrays GL_POINTS 0 1",
    );
    let Action::Draw(Draw { attributes, .. }) = &case.commands[0].action else { panic!() };
    assert_eq!(attributes[0].data, [1.0, 2.0].map(Component::Float));
    assert_eq!((&attributes[1].input, &attributes[1].data[..]), (&Input::Location(3), &[Component::Int(-3)][..]));
    assert_eq!((attributes[2].first_column, attributes[2].shape.rows), (1, 2));
}

#[test]
fn a_link_error_leaves_nothing_to_run() {
    let case = case(&with_test("link error\ndraw rect -1 -1 2 2"));
    assert_eq!((case.expected, case.commands.len()), (Expected::LinkError, 0));
}

#[test]
fn what_is_left_out_is_named() {
    let left_out =
        |text: &str, what: &str| assert_eq!(try_case(text), Err(ParseError::NotImplemented(what.to_owned())));
    left_out("[require]\nARB_vertex_program\n[vertex program]\n!!ARBvp1.0", "ARB assembly programs");
    left_out(&with_test("newlist GL_COMPILE"), "display lists");
}

#[test]
fn a_mistake_is_reported_on_its_line() {
    let mistakes = [
        ("frobnicate 1 2", "expected a command, found `frobnicate`"),
        ("draw rect -1 -1 2 2 twice", "expected the end of the line, found `twice`"),
        ("draw arrays GL_POINTS 1 2", "the draw needs 3 rows of vertex data, but there are 2"),
        ("uniform vec2 a", "expected a number, found the end of the line"),
        ("uniform int a 4294967296", "`4294967296` does not fit in 32 bits"),
        ("enable GL_FROG", "expected an enumerant such as GL_CLIP_DISTANCE0, found `GL_FROG`"),
        ("probe rgb 250 0 0 0 0", "the 1x1 rectangle at (250, 0) reaches outside the framebuffer, which is 250x250"),
        ("probe ssbo int 1 0 == 0", "there is no storage buffer 1"),
        ("image texture 2 GL_R32F", "no texture has been made on unit 2"),
        ("texture junk 2DArray 0 (16384, 16384, 16384)", "past the limit of 1024 MiB"),
        ("[fragment shadow]", "unknown section `[fragment shadow]`"),
    ];
    for (line, cause) in mistakes {
        let message = try_case(&with_test(&format!("clear\n{line}\nclear"))).unwrap_err().to_string();
        assert!(message.starts_with("a.shader_test:9: ") && message.ends_with(cause), "{message}");
    }
    let message = try_case("[require]\nGL >= 2.0\nSZE 1 1").unwrap_err().to_string();
    assert_eq!(message, "a.shader_test:3: expected a requirement, found `SZE`");
}
