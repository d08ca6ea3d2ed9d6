//! VkScript, against Amber's manual and, where that is silent, its behaviour.

use crate::format::{Format, Number};
use crate::script::testing::{self, assert_refused, script, values};
use crate::script::*;

const SHADERS: &str = "[vertex shader passthrough]
[fragment shader]
void main() {}
[compute shader]
void main() {}
";

fn with_test(sections: &str, test: &str) -> String {
    format!("{SHADERS}{sections}\n[test]\n{test}\n")
}

#[track_caller]
fn test(commands: &str) -> Script {
    script(&with_test("", commands))
}

fn graphics(script: &Script, draw: usize) -> &Graphics {
    script[script.draws()[draw].pipeline].graphics.as_ref().unwrap()
}

#[test]
fn shader_sections_keep_their_form_text_and_line() {
    let script = script(
        "# A comment.
[comment]
anything
[tessellation control shader spirv]
OpNop
[geometry shader spirv hex]
03 02 23 07
[fragment shader]
#version 450
[[unroll]] for (;;) {}
",
    );
    let found: Vec<_> = script.shaders.iter().map(|shader| (shader.source.clone(), shader.first_line)).collect();
    let expected = [
        (Source::SpirvAssembly("OpNop\n".into()), 5),
        (Source::Spirv(vec![0x0723_0203]), 7),
        (Source::Glsl("#version 450\n[[unroll]] for (;;) {}\n".into()), 9),
    ];
    assert_eq!(found, expected);
    assert_eq!(script.programs[0].stages.len(), 3, "shaders that nothing runs are still compiled");
}

#[test]
fn require_sets_the_framebuffer_and_the_devices_needs() {
    let require = "[require]\nframebuffer R32_SFLOAT\ndepthstencil D24_UNORM_S8_UINT\nfbsize 4 2\nfence_timeout 9
        logicOp\nVK_KHR_variable_pointers\nVK_KHR_get_physical_device_properties2";
    let script = script(&with_test(require, "clear color 1 0.5 0 1\nclear depth 0.25\nclear stencil 7\nclear"));
    let (color, depth) = (script.named("framebuffer"), script.named("depth_buffer"));
    assert_eq!((color.format, color.image), (Some(Format::R32_SFLOAT), Some(ImageShape::flat(4, 2))));
    assert_eq!((depth.format, depth.usage), (Some(Format::D24_UNORM_S8_UINT), Usage::DEPTH_STENCIL_ATTACHMENT));
    let needs = Requirements {
        features: Vec::from_iter(Feature::from_name("logicOp")),
        device_extensions: vec!["VK_KHR_variable_pointers".into()],
        instance_extensions: vec!["VK_KHR_get_physical_device_properties2".into()],
    };
    assert_eq!(script.requirements, needs);
    let clear = Clear { framebuffer: FramebufferId(0), color: [1.0, 0.5, 0.0, 1.0], depth: 0.25, stencil: 7 };
    assert_eq!(script.actions().collect::<Vec<_>>(), [&Action::Clear(clear)]);
}

#[test]
fn vertex_data_has_a_buffer_for_each_column() {
    let sections = "[vertex data]
        0/R32G32_SFLOAT 2/ubyte/vec3 1/A8B8G8R8_UNORM_PACK32
        -1 0.5          1 2 3        0xff0000ff # red
        # another row
        1 2             4 5 6        0x00ff0000
        [indices]\n1 0\n0"
        .replace("        [", "[");
    let script = script(&with_test(&sections, "draw arrays indexed instanced GL_TRIANGLES 1 3 2"));
    let inputs = &graphics(&script, 0).vertex_inputs;
    let found: Vec<_> = inputs.iter().map(|input| (input.location, input.format, input.stride)).collect();
    let expected = [(0, Format::R32G32_SFLOAT, 8), (2, Format::R8G8B8_UINT, 4), (1, Format::A8B8G8R8_UNORM_PACK32, 4)];
    assert_eq!(found, expected);
    assert_eq!(values::<f32>(&script[inputs[0].buffer].data), [-1.0, 0.5, 1.0, 2.0]);
    assert_eq!(script[inputs[1].buffer].data, [1, 2, 3, 0, 4, 5, 6, 0]);
    assert_eq!(values::<u32>(&script[inputs[2].buffer].data), [0xff00_00ff, 0x00ff_0000]);

    let draw = script.draws()[0];
    assert_eq!((draw.indices.unwrap().vertex_offset, &draw.vertices, &draw.instances), (1, &(0..3), &(0..2)));
    assert_eq!(values::<u32>(&script.named("indices").data), [1, 0, 0]);
}

#[test]
fn a_rectangle_is_in_clip_space_unless_it_is_ortho() {
    let script = test("draw rect -1 0 1 0.5\ndraw rect patch ortho 0 125 125 62.5");
    let [plain, ortho] = [0, 1].map(|index| values::<[f32; 2]>(script.writes()[index].1));
    assert_eq!(plain, [[-1.0, 0.5], [-1.0, 0.0], [0.0, 0.5], [0.0, 0.0]]);
    assert_eq!(ortho, plain);
    assert_eq!([0, 1].map(|draw| graphics(&script, draw).topology), [Topology::TriangleStrip, Topology::PatchList]);
}

#[test]
fn each_draw_takes_the_state_and_entry_points_before_it() {
    let script = test(
        "draw rect -1 -1 2 2
         draw rect 0 0 1 1
         cullMode VK_CULL_MODE_FRONT_BIT | VK_CULL_MODE_BACK_BIT
         colorWriteMask VK_COLOR_COMPONENT_R_BIT|VK_COLOR_COMPONENT_A_BIT
         depthTestEnable TRUE
         srcAlphaBlendFactor VK_BLEND_FACTOR_DST_ALPHA
         back.failOp VK_STENCIL_OP_ZERO
         patch parameter vertices 4
         fragment entrypoint other
         draw rect -1 -1 2 2",
    );
    let mut expected = GraphicsState {
        cull_mode: CullMode::FrontAndBack,
        color_write_mask: 9,
        depth_test: true,
        patch_control_points: 4,
        ..GraphicsState::default()
    };
    (expected.alpha_blend.source, expected.stencil_back.fail_op) = (BlendFactor::DstAlpha, StencilOp::Zero);
    assert_eq!([0, 2].map(|draw| graphics(&script, draw).state), [GraphicsState::default(), expected]);
    let entry_point = |pipeline: &Pipeline| script[pipeline.program].stages[1].entry_point.clone();
    assert_eq!(script.pipelines.iter().map(entry_point).collect::<Vec<_>>(), ["main", "other"]);
}

#[test]
fn a_buffer_is_as_large_as_any_command_makes_it() {
    let script = test(
        "ssbo 0 subdata int 0 1
         ssbo 1:2 3
         ssbo 3 5
         compute 1 1 1
         ssbo 0 subdata int 12 2 3
         probe ssbo vec2 1:2 16 == 0 0",
    );
    assert_eq!(["ssbo-0-0", "ssbo-1-2", "ssbo-0-3"].map(|name| script.named(name).size), [20, 24, 5]);
    let slots: Vec<_> = script.pipelines[0].bindings.iter().map(|binding| (binding.set, binding.binding)).collect();
    assert_eq!(slots, [(0, 0), (0, 3), (1, 2)]);
}

#[test]
fn a_uniform_block_is_std140_and_the_others_are_std430() {
    let script =
        test("uniform ubo 0 mat2 0 1 2 3 4\nssbo 1 subdata mat2x2 0 1 2 3 4\nuniform vec3 16 1 2 3\ncompute 1 1 1");
    let found: Vec<_> = script.writes().into_iter().map(|(offset, bytes)| (offset, values::<f32>(bytes))).collect();
    let expected = [
        (0, vec![1.0, 2.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0]),
        (0, vec![1.0, 2.0, 3.0, 4.0]),
        (16, vec![1.0, 2.0, 3.0, 0.0]),
    ];
    assert_eq!(found, expected);
    assert_eq!(script[script.pipelines[0].push_constants.unwrap()].size, 32);
}

#[test]
fn a_pixel_probe_covers_a_point_a_rectangle_or_everything() {
    let script = test(
        "probe all rgb 1 0 0
         probe rgba (3, 4) (1, 0, 0, 0.5)
         tolerance 1%, 2 3% 4
         relative probe rect rgb (0.5, 0.0, 0.25, 1.0) (1.0, 0.0, 0.0)",
    );
    let red = |origin, size, alpha, margins| {
        Probe::Pixels(PixelProbe { origin, size, color: [1.0, 0.0, 0.0], alpha, margins })
    };
    let usual = [Margin::Absolute(0.002); 4];
    let set = [Margin::Percent(1.0), Margin::Absolute(2.0), Margin::Percent(3.0), Margin::Absolute(4.0)];
    let expected = [
        &red([0, 0], [250, 250], None, usual),
        &red([3, 4], [1, 1], Some(0.5), usual),
        &red([125, 0], [62, 250], None, set),
    ];
    assert_eq!(script.probes(), expected);
}

#[test]
fn a_tolerance_loosens_only_the_fuzzy_comparison() {
    let script =
        test("ssbo 0 1\ntolerance 0.5\nprobe ssbo int 0 0 ~= 1\nprobe ssbo int 0 0 == 1\nprobe ssbo int 0 0 <= 1");
    let relation = |probe: &Probe| match probe {
        Probe::Values(probe) if probe.expected == [Number::Integer(1)] => probe.relation,
        other => panic!("{other:?}"),
    };
    let found: Vec<_> = script.probes().into_iter().map(relation).collect();
    assert_eq!(found, [Relation::Near(Margin::Absolute(0.5)), Relation::Equal, Relation::LessOrEqual]);
}

#[test]
fn a_malformed_section_gives_its_line_and_cause() {
    for (text, cause) in [
        ("SHADER vertex v PASSTHROUGH #!", "expected `#!amber` on the first line"),
        ("[test]\n[tset] #!", "unknown section `[tset]"),
        ("[require]\n\nfbsize 0 1 #!", "from 1 to 16384, found `0`"),
        ("[require]\nframebuffer R8G8_UNROM #!", "expected a format"),
        ("[vertex data]\n0/R32_SFLOAT 0/R32_SFLOAT #!", "location 0 has two columns"),
        ("[vertex data]\n0/R32G32_SFLOAT\n1 2\n3 #!\n4 5", "expected a value for each column"),
        ("[test]\ncompute 1 1 1 #!", "there is no compute shader"),
    ] {
        assert_refused(text, cause);
    }
}

#[test]
fn a_malformed_command_gives_its_line_and_cause() {
    for (commands, cause) in [
        ("clear\npaint #!", "expected a command, found `paint`"),
        ("compute 1 1 #!", "expected a number of workgroups, found the end of the line"),
        ("draw arrays indexed POINT_LIST 0 1 #!", "needs an [indices] section"),
        ("ssbo 0 subdata vec2 0 1 2 3 #!", "3 values do not fill elements of 2"),
        ("ssbo 0 4\nuniform ubo 0 int 0 1 #!", "both as an ssbo and as a ubo"),
        ("probe ssbo int 7 0 == 1 #!", "no buffer is bound at 0:7"),
        ("ssbo 0 1\nprobe ssbo int 0 4 == 1 #!", "the values end at byte 8"),
        ("probe rect rgb (0, 0, 251, 1) (0, 0, 0) #!", "reaches outside `framebuffer`"),
        ("probe rgb (0, 0) (0, 0, 0, 0) #!", "expected `)`, found `0`"),
        ("tolerance 1 2 #!", "one or four tolerances"),
        ("frontFace VK_FRONT_FACE_LEFT #!", "expected one of counter_clockwise, clockwise"),
    ] {
        assert_refused(&with_test("", commands), cause);
    }
}

fn vkrunner(sections: &str, commands: &str) -> Result<Script, ParseError> {
    testing::parse(with_test(sections, commands).as_bytes(), "a.shader_test".as_ref(), "".as_ref())
}

#[test]
fn vkrunner_lays_values_out_by_the_current_rules() {
    let commands = "push layout std140\npush float 0 1 2\nssbo layout row_major\nssbo 0 subdata mat2x3 0 1 2 3 4 5 6
        ssbo layout std430\nssbo 0 subdata vec3 0 0x3f800000 2 3\nssbo 0 100\nubo 1 subdata vec2 0 1 2 3 4\ncompute 1 1 1";
    let script = vkrunner("", commands).unwrap();
    let written: Vec<Vec<f32>> = script.writes().iter().map(|write| values(write.1)).collect();
    let expected: [&[f32]; 4] =
        [&[1., 0., 0., 0., 2.], &[1., 4., 2., 5., 3., 6.], &[1., 2., 3.], &[1., 2., 0., 0., 3., 4.]];
    assert_eq!(written, expected);
    assert_eq!(script.named("ssbo-0-0").size, 100);
}

#[test]
fn vkrunner_has_a_tolerance_for_each_row_and_none_for_equality() {
    let commands = "ssbo 0 32\ntolerance 1 2% 3 4\nprobe ssbo vec2 0 4 ~= 5 6 7 8\nprobe ssbo double 0 8 == 1";
    let summary = |probe: &&Probe| match probe {
        Probe::Values(probe) => {
            (probe.offset + probe.layout.fields[0].bytes().start, probe.relation, probe.expected.len())
        }
        other => panic!("{other:?}"),
    };
    let near = [Margin::Absolute(1.0), Margin::Percent(2.0), Margin::Absolute(0.0)].map(Relation::Near);
    let found: Vec<_> = vkrunner("", commands).unwrap().probes().iter().map(summary).collect();
    assert_eq!(found, [(4, near[0], 2), (8, near[1], 2), (8, near[2], 1)]);
}

#[test]
fn vkrunner_has_its_own_rectangles_and_requirements() {
    let script = vkrunner("[require]\nshaderFloat16", "draw rect patch 0 0 1 2").unwrap();
    assert_eq!(values::<[f32; 2]>(script.writes()[0].1), [[0., 0.], [1., 0.], [0., 2.], [1., 2.]]);
    assert_eq!(graphics(&script, 0).state.patch_control_points, 4);
    assert_eq!(script.requirements.features[0].to_string(), "Float16Int8Features.shaderFloat16");
    let message = vkrunner("", "clear\nfrobnicate 1").unwrap_err().to_string();
    assert_eq!(message, "a.shader_test:9: expected a command, found `frobnicate`");
}
