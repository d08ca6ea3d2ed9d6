//! AmberScript, against Amber's manual and, where that is silent, its behaviour.

use std::fs;

use crate::format::{Format, Number};
use crate::script::testing::{assert_refused, parse, script, try_script, values};
use crate::script::*;

/// Shaders for the pipelines of a test.
const PRELUDE: &str = "#!amber
SHADER vertex vs PASSTHROUGH
SHADER fragment fs GLSL
void main() {}
END
SHADER compute cs GLSL
void main() {}
END
";

#[track_caller]
fn amber(text: &str) -> Script {
    script(&format!("{PRELUDE}{text}"))
}

/// A script with `before`, a graphics pipeline `p` that also holds `inside`, and `after`.
fn graphics(before: &str, inside: &str, after: &str) -> String {
    format!("{PRELUDE}{before}\nPIPELINE graphics p\nATTACH vs\nATTACH fs\n{inside}\nEND\n{after}\n")
}

fn compute(before: &str, inside: &str) -> String {
    format!("{PRELUDE}{before}\nPIPELINE compute p\nATTACH cs\n{inside}\nEND\nRUN p 1 1 1\n")
}

const RECTANGLE: &str = "RUN p DRAW_RECT POS 0 0 SIZE 1 1";

/// The first contents of `BUFFER b DATA_TYPE {declaration}`.
#[track_caller]
fn contents<T: bytemuck::Pod>(declaration: &str) -> Vec<T> {
    let Buffer { mut data, size, .. } = amber(&format!("BUFFER b DATA_TYPE {declaration}")).named("b").clone();
    data.resize(size, 0);
    values(&data)
}

#[test]
fn listed_values_are_stored_in_their_type() {
    assert_eq!(contents::<i8>("int8 DATA -128 127 0x7f END"), [-128, 127, 127]);
    assert_eq!(contents::<u32>("uint32 DATA\n-1 # wraps\n\n0xdeadbeef\nEND"), [u32::MAX, 0xdead_beef]);
    assert_eq!(contents::<u64>("uint64 DATA 18446744073709551615 END"), [u64::MAX]);
    assert_eq!(contents::<f64>("double DATA 0.1 -.5 2 END"), [0.1, -0.5, 2.0]);
    assert_eq!(contents::<f32>("float DATA 0x10 END"), [16.0], "hexadecimal gives the value, not the bits");
    assert!(contents::<f32>("float DATA NaN END")[0].is_nan());
}

#[test]
fn a_half_is_rounded_towards_zero() {
    assert_eq!(contents::<u16>("float16 DATA 1.0 1.0009 -1.0009 END"), [0x3c00, 0x3c00, 0xbc00]);
}

#[test]
fn vectors_matrices_and_arrays_are_padded_by_their_packing() {
    assert_eq!(contents::<u32>("vec3<uint32> DATA 1 2 3 4 5 6 END"), [1, 2, 3, 0, 4, 5, 6, 0]);
    assert_eq!(contents::<u32>("mat2x2<uint32> DATA 1 2 3 4 END"), [1, 2, 3, 4]);
    assert_eq!(contents::<u32>("mat2x2<uint32> STD140 DATA 1 2 3 4 END"), [1, 2, 0, 0, 3, 4, 0, 0]);
    assert_eq!(contents::<u32>("mat2x3<uint32> STD430 DATA 1 2 3 4 5 6 END"), [1, 2, 3, 0, 4, 5, 6, 0]);
    assert_eq!(contents::<u32>("uint32 STD140 DATA 1 2 END"), [1, 2]);
    assert_eq!(contents::<u32>("uint32[] STD140 DATA 1 2 END"), [1, 0, 0, 0, 2, 0, 0, 0]);
}

#[test]
fn fill_and_series_generate_elements() {
    assert_eq!(contents::<i16>("vec2<int16> SIZE 2 FILL -3"), [-3; 4]);
    assert_eq!(contents::<u32>("vec3<uint32> SIZE 1 FILL 0"), [0; 4]);
    assert_eq!(contents::<u8>("uint8 SIZE 3 SERIES_FROM 254 INC_BY 1"), [254, 255, 0]);
    assert_eq!(contents::<i32>("int32 SIZE 3 SERIES_FROM 1 INC_BY -2"), [1, -1, -3]);
    assert_eq!(contents::<f32>("float WIDTH 2 HEIGHT 2 SERIES_FROM 0.5 INC_BY 0.25"), [0.5, 0.75, 1.0, 1.25]);
}

#[test]
fn struct_members_follow_their_offsets_and_strides() {
    let stored = |members: &str, data: &str| {
        values::<u32>(&amber(&format!("STRUCT s{members}\nEND\nBUFFER b DATA_TYPE s {data} END")).named("b").data)
    };
    assert_eq!(stored("\nvec3<uint32> v\nuint32 w", "DATA 1 2 3 4"), [1, 2, 3, 4]);
    assert_eq!(stored("\nuint32 a\nvec2<uint32> v", "DATA 1 2 3"), [1, 0, 2, 3]);
    assert_eq!(stored("\nuint32 a", "STD140 DATA 1 2"), [1, 0, 0, 0, 2, 0, 0, 0]);
    assert_eq!(stored(" STRIDE 20\nuint32 a OFFSET 4\nuint32 b OFFSET 12", "DATA 1 2"), [0, 1, 0, 2, 0]);
    assert_eq!(stored("\nmat2x2<uint32> m MATRIX_STRIDE 12", "DATA 1 2 3 4"), [1, 2, 0, 3, 4, 0]);
}

#[test]
fn an_image_has_its_shape_and_tightly_packed_texels() {
    let script = amber(
        "IMAGE volume FORMAT R8G8B8A8_UNORM MIP_LEVELS 2 DIM_3D WIDTH 4 HEIGHT 2 DEPTH 2
         IMAGE row DATA_TYPE vec3<uint8> DIM_1D WIDTH 2 DATA 1 2 3 4 5 6 END
         IMAGE packed FORMAT R5G6B5_UNORM_PACK16 DIM_2D WIDTH 1 HEIGHT 1 DATA 0xf800 END",
    );
    let shape = ImageShape { dimension: Dimension::Three, depth: 2, mip_levels: 2, ..ImageShape::flat(4, 2) };
    assert_eq!((script.named("volume").image, script.named("volume").size), (Some(shape), 64 + 8));
    assert_eq!(script.named("row").format, Some(Format::R8G8B8_UINT));
    assert_eq!(script.named("row").data, [1, 2, 3, 4, 5, 6]);
    assert_eq!(script.named("packed").data, [0, 0xf8]);
}

#[test]
fn a_shader_keeps_its_text_and_first_line() {
    let script = script(
        "#!amber
SHADER compute a GLSL TARGET_ENV vulkan1.1spv1.4
#version 450
int BLEND; // THE END
  END  # a
SHADER compute b GLSL
void main() {} END
VIRTUAL_FILE \"some dir/c.hlsl\"
code
END
SHADER compute c HLSL VIRTUAL_FILE \"./some dir/c.hlsl\"
SHADER multi d SPIRV-HEX
0x03 0x02 0x23 0x07 # magic
END",
    );
    let found: Vec<_> = script.shaders.iter().map(|shader| (shader.source.clone(), shader.first_line)).collect();
    let expected = [
        (Source::Glsl("#version 450\nint BLEND; // THE END\n".into()), 3),
        (Source::Glsl("void main() {}".into()), 7),
        (Source::Hlsl("code\n".into()), 9),
        (Source::Spirv(vec![0x0723_0203]), 13),
    ];
    assert_eq!(found, expected);
    assert_eq!(script.shaders[0].environment, Some(TargetEnvironment { vulkan_minor: 1, spirv_minor: 4 }));
    assert_eq!(script.shaders[2].includes, [("some dir/c.hlsl".into(), "code\n".into())]);
}

#[test]
fn a_derived_pipeline_changes_only_what_it_names() {
    let script = amber(
        "BUFFER a DATA_TYPE int32 SIZE 1 FILL 0
         BUFFER b DATA_TYPE int32 SIZE 1 FILL 0
         PIPELINE compute p
           ATTACH cs ENTRY_POINT go SPECIALIZE 7 AS float 1.5 SPECIALIZE 2 AS int32 -1
           SHADER_OPTIMIZATION cs
             --merge-return eliminate-dead-branches -O
           END
           BIND BUFFER a AS storage DESCRIPTOR_SET 1 BINDING 0
           BIND BUFFER a AS uniform DESCRIPTOR_SET 0 BINDING 3
         END
         DERIVE_PIPELINE q FROM p
           ATTACH cs SPECIALIZE 7 AS uint32 4
           BIND BUFFER b AS storage DESCRIPTOR_SET 1 BINDING 0
         END
         RUN p 1 2 3
         RUN TIMED_EXECUTION q 1 1 1",
    );
    let [parent, derived] = [0, 1].map(|index| &script[script.pipelines[index].program].stages[0]);
    let constant = |id, bits| Specialization { id, bits };
    assert_eq!(parent.specialization, [constant(2, u32::MAX), constant(7, 1.5f32.to_bits())]);
    assert_eq!(derived.specialization, [constant(2, u32::MAX), constant(7, 4)]);
    assert_eq!(derived.entry_point, "go");
    assert_eq!(derived.optimizations, ["--merge-return", "--eliminate-dead-branches", "-O"]);

    let bound = |binding: &Binding| (binding.set, binding.binding, binding.elements[0].buffer().unwrap().0);
    assert_eq!(script.pipelines[1].bindings.iter().map(bound).collect::<Vec<_>>(), [(0, 3, 0), (1, 0, 1)]);
    assert_eq!(script.named("a").usage, Usage::UNIFORM | Usage::STORAGE);
    assert_eq!(
        script.commands[0].action,
        Action::Dispatch(Dispatch { pipeline: PipelineId(0), workgroups: [1, 2, 3] })
    );
}

#[test]
fn a_descriptor_array_takes_a_list_for_each_option() {
    let script = script(&compute(
        "BUFFER a DATA_TYPE uint8 SIZE 1024 FILL 0",
        "BIND BUFFER_ARRAY a a AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 0 256 \\
           DESCRIPTOR_OFFSET 256 512 DESCRIPTOR_RANGE 16 -1",
    ));
    let element =
        |offset, size, dynamic_offset| Descriptor::Buffer { buffer: BufferId(0), offset, size, dynamic_offset };
    assert_eq!(script.pipelines[0].bindings[0].elements, [element(256, 16, 0), element(512, 256, 256)]);
}

#[test]
fn samplers_are_bound_alone_or_combined() {
    let script = script(&compute(
        "SAMPLER plain
         SAMPLER other MAG_FILTER linear ADDRESS_MODE_V mirrored_clamp_to_edge BORDER_COLOR int_opaque_white \\
           MAX_LOD 4.0 UNNORMALIZED_COORDS COMPARE on COMPARE_OP less
         IMAGE i FORMAT R8_UNORM MIP_LEVELS 2 DIM_2D WIDTH 2 HEIGHT 2",
        "BIND SAMPLER_ARRAY other plain DESCRIPTOR_SET 0 BINDING 0
         BIND BUFFER i AS combined_image_sampler SAMPLER other DESCRIPTOR_SET 0 BINDING 1 BASE_MIP_LEVEL 1",
    ));
    let other = Sampler {
        mag_filter: Filter::Linear,
        address_modes: [AddressMode::Repeat, AddressMode::MirrorClampToEdge, AddressMode::Repeat],
        border_color: BorderColor::IntOpaqueWhite,
        max_lod: 0.0,
        normalized_coordinates: false,
        compare: Some(CompareOp::Less),
        ..Sampler::default()
    };
    assert_eq!(script.samplers, [Sampler::default(), other]);
    let bindings = &script.pipelines[0].bindings;
    assert_eq!(bindings[0].elements, [1, 0].map(|index| Descriptor::Sampler(SamplerId(index))));
    let combined = Descriptor::Image { image: BufferId(0), base_mip_level: 1, sampler: Some(SamplerId(1)) };
    assert_eq!(bindings[1].elements, [combined]);
}

#[test]
fn a_pipeline_without_attachments_draws_to_the_default_framebuffer() {
    let script = script(&graphics("", "", "CLEAR p\nEXPECT framebuffer IDX 249 249 SIZE 1 1 EQ_RGB 0 0 0"));
    let target = script.named("framebuffer");
    assert_eq!((target.format, target.image), (Some(Format::B8G8R8A8_UNORM), Some(ImageShape::flat(250, 250))));
}

#[test]
fn a_buffer_takes_its_size_from_a_later_pipeline_that_draws_to_it() {
    let script = script(&graphics(
        "BUFFER t FORMAT R8G8B8A8_UNORM MIP_LEVELS 2
         PIPELINE compute reader
           ATTACH cs
           BIND BUFFER t AS sampled_image DESCRIPTOR_SET 0 BINDING 0
         END",
        "BIND BUFFER t AS color LOCATION 0 BASE_MIP_LEVEL 1\nFRAMEBUFFER_SIZE 8 4",
        "CLEAR p\nRUN reader 1 1 1",
    ));
    assert_eq!(script.named("t").image, Some(ImageShape { mip_levels: 2, ..ImageShape::flat(16, 8) }));
    assert_eq!(script.named("t").usage, Usage::COLOR_ATTACHMENT | Usage::SAMPLED_IMAGE);
}

#[test]
fn resolve_targets_pair_with_colours_in_the_order_of_binding() {
    let script = script(&graphics(
        "BUFFER a FORMAT R8_UNORM SAMPLES 4\nBUFFER b FORMAT R8_UNORM SAMPLES 4\nBUFFER r FORMAT R8_UNORM",
        "BIND BUFFER a AS color LOCATION 2\nBIND BUFFER b AS color LOCATION 0\nBIND BUFFER r AS resolve",
        "CLEAR p",
    ));
    let Framebuffer { samples, colors, .. } = &script.framebuffers[0];
    let found: Vec<_> = colors.iter().map(|color| (color.location, color.resolve)).collect();
    assert_eq!((*samples, found), (4, vec![(0, None), (2, Some(BufferId(2)))]));
}

#[test]
fn a_pipeline_that_never_runs_leaves_no_framebuffer() {
    let script = script(&graphics(
        "BUFFER unused FORMAT R8_UNORM\nPIPELINE graphics idle\nATTACH vs\nBIND BUFFER unused AS color LOCATION 0\nEND",
        "",
        "REPEAT 2\nCLEAR p\nEND\nRUN p DRAW_RECT POS 0 0 SIZE 1 1",
    ));
    let [framebuffer] = &script.framebuffers[..] else { panic!("{:?}", script.framebuffers) };
    assert_eq!(script[framebuffer.colors[0].image].name, "framebuffer");
    assert_eq!(script.pipelines[0].graphics.as_ref().map(|it| it.framebuffer), Some(FramebufferId(0)));
    assert_eq!(script.named("unused").usage, Usage::empty());
}

#[test]
fn input_attachments_are_numbered_and_take_the_framebuffers_size() {
    let script = script(&graphics(
        "BUFFER a FORMAT R8_UNORM\nBUFFER b FORMAT R8_UNORM SAMPLES 4\nBUFFER c FORMAT D16_UNORM",
        "BIND BUFFER_ARRAY a b AS input_attachment INDEX 2 DESCRIPTOR_SET 0 BINDING 0
         BIND BUFFER c AS input_attachment INDEX 0 DESCRIPTOR_SET 0 BINDING 1\nFRAMEBUFFER_SIZE 8 4",
        "CLEAR p",
    ));
    assert_eq!(script.framebuffers[0].inputs, [(0, BufferId(2)), (2, BufferId(0)), (3, BufferId(1))]);
    assert_eq!(script.named("b").image, Some(ImageShape { samples: 4, ..ImageShape::flat(8, 4) }));
    assert_eq!(script.named("a").usage, Usage::INPUT_ATTACHMENT);
}

#[test]
fn an_input_attachment_that_no_api_allows_is_refused() {
    let buffers =
        "BUFFER a FORMAT R8_UNORM\nBUFFER b FORMAT R8_UNORM\nIMAGE small FORMAT R8_UNORM DIM_2D WIDTH 2 HEIGHT 2";
    let bind = |name, index, binding| {
        format!("BIND BUFFER {name} AS input_attachment INDEX {index} DESCRIPTOR_SET 0 BINDING {binding}\n")
    };
    for (inside, cause) in [
        (bind("small", 0, 0), "must be a 2D image of the FRAMEBUFFER_SIZE"),
        (bind("a", 0, 0) + "BIND BUFFER a AS color LOCATION 0", "draws to its input attachment `a`"),
        (bind("a", 0, 0) + &bind("b", 0, 1), "`b` cannot have 0"),
        (bind("a", 0, 0) + &bind("a", 1, 1), "`a` cannot have 1"),
    ] {
        let error = try_script(&graphics(buffers, &inside, "")).expect_err(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn state_blocks_set_the_fixed_function_state() {
    let inside = "VIEWPORT 1 2.5 SIZE 3 -4 MAX_DEPTH 0.5
        POLYGON_MODE line
        DEPTH
          TEST on
          COMPARE_OP greater
          BIAS constant 1.0 clamp 2.0 slope 3.0
        END
        STENCIL back
          TEST on
          PASS_OP invert
          REFERENCE 9
        END
        BLEND
          DST_COLOR_FACTOR src_alpha
          ALPHA_OP reverse_substract
        END";
    let mut expected = GraphicsState {
        viewport: Some(Viewport { x: 1.0, y: 2.5, width: 3.0, height: -4.0, min_depth: 0.0, max_depth: 0.5 }),
        polygon_mode: PolygonMode::Line,
        depth_test: true,
        depth_compare_op: CompareOp::Greater,
        depth_bias_enable: true,
        depth_bias: DepthBias { constant_factor: 1.0, clamp: 2.0, slope_factor: 3.0 },
        stencil_test: true,
        blend: true,
        ..GraphicsState::default()
    };
    (expected.stencil_back.pass_op, expected.stencil_back.reference) = (StencilOp::Invert, 9);
    (expected.color_blend.destination, expected.alpha_blend.op) = (BlendFactor::SrcAlpha, BlendOp::ReverseSubtract);
    assert_eq!(script(&graphics("", inside, RECTANGLE)).pipelines[0].graphics.as_ref().unwrap().state, expected);
}

#[test]
fn rectangles_and_grids_have_ambers_vertex_order() {
    let runs = "RUN p DRAW_RECT POS 2 0 SIZE 2 4\nRUN p DRAW_GRID POS 0 0 SIZE 8 8 CELLS 2 1";
    let script = script(&graphics("", "FRAMEBUFFER_SIZE 8 8", runs));
    let [strip, grid] = [0, 1].map(|index| values::<[f32; 2]>(script.writes()[index].1));
    assert_eq!(strip, [[-0.5, 0.0], [-0.5, -1.0], [0.0, 0.0], [0.0, -1.0]]);
    assert_eq!(grid[6..], [[1.0, 1.0], [0.0, 1.0], [0.0, -1.0], [1.0, 1.0], [0.0, -1.0], [1.0, -1.0]]);
    assert_eq!(script.draws()[1].vertices, 0..12);
}

#[test]
fn an_array_draw_defaults_to_the_rest_of_its_buffer() {
    let script = script(&graphics(
        "BUFFER v DATA_TYPE vec3<float> SIZE 8 FILL 0.0\nBUFFER i DATA_TYPE uint16 DATA 0 1 2 3 4 END",
        "VERTEX_DATA v LOCATION 0\nVERTEX_DATA v LOCATION 1 RATE instance FORMAT R16G16_SINT OFFSET 4\nINDEX_DATA i",
        "RUN p DRAW_ARRAY AS LINE_LIST START_IDX 2 START_INSTANCE 1 INSTANCE_COUNT 3
         RUN p DRAW_ARRAY AS TRIANGLE_FAN INDEXED START_IDX 1",
    ));
    let indices = Some(Indices { buffer: BufferId(1), kind: IndexKind::U16, vertex_offset: 1 });
    let plain = Draw { pipeline: PipelineId(0), indices: None, vertices: 2..8, instances: 1..4 };
    let indexed = Draw { pipeline: PipelineId(1), indices, vertices: 0..4, instances: 0..1 };
    assert_eq!(script.draws(), [&plain, &indexed]);
    let inputs = &script.pipelines[0].graphics.as_ref().unwrap().vertex_inputs;
    let found: Vec<_> = inputs.iter().map(|input| (input.format, input.offset, input.stride, input.rate)).collect();
    let expected =
        [(Format::R32G32B32_SFLOAT, 0, 16, InputRate::Vertex), (Format::R16G16_SINT, 4, 4, InputRate::Instance)];
    assert_eq!(found, expected);
}

#[test]
fn a_later_round_of_a_repeat_sees_the_clear_colour_of_the_one_before() {
    let script = script(&graphics("", "", "REPEAT 3\nCLEAR p\nCLEAR_COLOR p 255 0 0 51\nEND"));
    let [Action::Clear(first), Action::Repeat { count: 2, body }] = script.actions().collect::<Vec<_>>()[..] else {
        panic!("{:?}", script.commands);
    };
    assert_eq!((first.color, first.depth), ([0.0; 4], 1.0));
    assert_eq!(body[0].action, Action::Clear(Clear { color: [1.0, 0.0, 0.0, 0.2], ..*first }));
}

#[test]
fn a_copy_gives_its_destination_the_sources_size() {
    let script = script(&graphics(
        "BUFFER shot FORMAT B8G8R8A8_UNORM
         BUFFER a DATA_TYPE int32 SIZE 4 FILL 1
         BUFFER b DATA_TYPE int32 SIZE 1 FILL 0",
        "FRAMEBUFFER_SIZE 3 2",
        "COPY framebuffer TO shot\nCOPY a TO b",
    ));
    assert_eq!((script.named("shot").image, script.named("b").size), (Some(ImageShape::flat(3, 2)), 16));
}

#[test]
fn expectations_become_probes() {
    let script = script(&graphics(
        "BUFFER a DATA_TYPE vec2<float> SIZE 2 FILL 0.0",
        "",
        "EXPECT a IDX 8 TOLERANCE 5% 1 EQ 1.5 2
         EXPECT framebuffer IDX 1 2 SIZE 3 4 EQ_RGBA 255 0 0 255 TOLERANCE 0.5 1% 0 0.25
         EXPECT a RMSE_BUFFER a TOLERANCE 2",
    ));
    let values = ValueProbe {
        layout: script.named("a").layout.clone(),
        offset: 8,
        relation: Relation::Near(Margin::Percent(5.0)),
        expected: vec![Number::Float(1.5), Number::Float(2.0)],
    };
    let margins = [Margin::Absolute(0.5), Margin::Percent(1.0), Margin::Absolute(0.0), Margin::Absolute(0.25)];
    let pixels = PixelProbe { origin: [1, 2], size: [3, 4], color: [1.0, 0.0, 0.0], alpha: Some(1.0), margins };
    let whole = Probe::Buffer { other: BufferId(0), likeness: Likeness::RootMeanSquare(2.0) };
    assert_eq!(script.probes(), [&Probe::Values(values), &Probe::Pixels(pixels), &whole]);
}

#[test]
fn requirements_are_collected_once_each() {
    let script = script(&compute(
        "DEVICE_FEATURE shaderInt64\nDEVICE_FEATURE shaderInt64\nDEVICE_EXTENSION VK_A\nINSTANCE_EXTENSION VK_B
         DEVICE_PROPERTY FloatControlsProperties.shaderDenormPreserveFloat16\nSET ENGINE_DATA fence_timeout_ms 5",
        "SUBGROUP cs\nREQUIRED_SIZE MAX\nEND",
    ));
    let Requirements { features, device_extensions, instance_extensions } = &script.requirements;
    let members: Vec<_> = features.iter().map(|feature| feature.member()).collect();
    assert_eq!(members, ["shaderInt64", "shaderDenormPreserveFloat16", "subgroupSizeControl"]);
    assert_eq!([device_extensions, instance_extensions], [&["VK_A"], &["VK_B"]]);
    assert_eq!(script.programs[0].stages[0].subgroup.required_size, Some(SubgroupSize::Maximum));
}

#[test]
fn a_file_as_windows_saves_it_is_the_same_case() {
    let clean = graphics("BUFFER b DATA_TYPE int32 \\\n DATA 1\n2 END", "", "EXPECT b IDX 0 EQ 1 2");
    assert_eq!(script(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), script(&clean));
}

#[test]
fn named_files_are_read_from_beside_the_script_and_inside_the_suite() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("suite");
    fs::create_dir(&root).unwrap();
    fs::write(root.join("text"), "1 2\n# more\n3").unwrap();
    fs::write(root.join("wrong"), "1\nx").unwrap();
    fs::write(root.join("binary"), [1, 0, 2, 0]).unwrap();
    fs::write(folder.path().join("outside"), [1, 0]).unwrap();
    image::RgbImage::from_raw(1, 1, vec![1, 0, 2]).unwrap().save(root.join("one.png")).unwrap();
    let read = |declaration: &str| {
        let text = format!("#!amber\nBUFFER b {declaration}");
        let parsed = parse(text.as_bytes(), &root.join("case.amber"), &root);
        parsed.map(|script| script.buffers[0].data.clone()).map_err(|error| error.to_string())
    };
    assert_eq!(read("DATA_TYPE uint8 SIZE 3 FILE TEXT text").unwrap(), [1, 2, 3]);
    assert_eq!(read("DATA_TYPE uint16 SIZE 2 FILE BINARY binary").unwrap(), [1, 0, 2, 0]);
    assert_eq!(read("FORMAT R8G8B8A8_UNORM FILE PNG one.png").unwrap(), [1, 0, 2, 255]);
    for (file, cause) in [
        ("TEXT wrong", "wrong:2: expected an integer, found `x`"),
        ("BINARY ../outside", "lies outside the suite"),
        ("BINARY missing", "cannot read"),
    ] {
        let message = read(&format!("DATA_TYPE uint8 SIZE 2 FILE {file}")).unwrap_err();
        assert!(message.contains("case.amber:2: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn what_is_left_out_is_named() {
    for (text, feature) in [
        ("#!amber\nSHADER compute k OPENCL-C\nEND", "OpenCL kernels"),
        ("#!amber\nSHADER miss k GLSL\nEND", "ray tracing"),
        ("#!amber\nDEVICE_FEATURE RayQueryFeaturesKHR.rayQuery", "the device feature RayQueryFeaturesKHR.rayQuery"),
        (&graphics("", "BLEND\nCOLOR_OP multiply\nEND", ""), "the advanced blend operation multiply"),
    ] {
        assert_eq!(try_script(text), Err(ParseError::NotImplemented(feature.to_owned())));
    }
}

#[test]
fn a_malformed_declaration_gives_its_line_and_cause() {
    for (text, cause) in [
        ("BUFER b #!", "unknown command `BUFER`"),
        ("DEVICE_FEATURE shaderInt46 #!", "unknown device feature `shaderInt46`"),
        ("SHADER vertex vs PASSTHROUGH #!", "already a shader called `vs`"),
        ("SHADER vertex open GLSL #!\nvoid main() {}\n", "SHADER has no END"),
        ("BUFFER b DATA_TYPE int33 SIZE 1 FILL 0 #!", "unknown data type `int33`"),
        ("BUFFER b DATA_TYPE int32 DATA\n1\n2.5 #!\nEND", "expected an integer, found `2.5`"),
        ("BUFFER b DATA_TYPE vec2<int32> DATA 1 2 3 END #!", "3 values do not fill elements of 2"),
        ("BUFFER b DATA_TYPE int32 SIZE 1 FILL 0 0 #!", "expected the end of the line, found `0`"),
        ("BUFFER b DATA_TYPE double SIZE 99999999999 FILL 1 #!", "past the limit of 1024 MiB"),
        ("IMAGE i FORMAT R8_UNORM DIM_2D WIDTH 2 #!", "needs a HEIGHT"),
        ("IMAGE i FORMAT R8_UNORM DIM_1D WIDTH 2 DATA 1 END #!", "2 texels, but its data has 1"),
        ("IMAGE i FORMAT R8_UNORM MIP_LEVELS 3 DIM_1D WIDTH 2 #!", "too small for 3 mip levels"),
        ("PIPELINE graphics p #!\nATTACH fs\nEND", "needs a vertex shader"),
        ("PIPELINE compute p\nATTACH vs #!\nEND", "compute pipelines take compute shaders"),
    ] {
        assert_refused(&format!("{PRELUDE}{text}"), cause);
    }
}

#[test]
fn a_malformed_pipeline_or_command_gives_its_line_and_cause() {
    let buffers = "BUFFER b DATA_TYPE uint8 SIZE 4 FILL 0\nBUFFER d FORMAT D16_UNORM";
    for (inside, after, cause) in [
        ("BIND BUFFER c AS storage DESCRIPTOR_SET 0 BINDING 0 #!", "", "unknown buffer `c`"),
        ("BIND BUFFER d AS storage DESCRIPTOR_SET 0 BINDING 0 #!", "", "`d` has no size"),
        ("BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0 DESCRIPTOR_RANGE 8 #!", "", "cannot bind 8 bytes"),
        ("BIND BUFFER d AS color LOCATION 0 #!", "", "not a colour format"),
        ("SHADER_OPTIMIZATION fs\n-Oconfig=file #!\nEND", "", "not an optimization pass"),
        ("", "RUN p 1 1 1 #!", "expected DRAW_RECT, DRAW_GRID or DRAW_ARRAY"),
        ("VERTEX_DATA b LOCATION 0", "RUN p DRAW_GRID POS 0 0 SIZE 1 1 CELLS 1 1 #!", "cannot use a pipeline with"),
        ("VERTEX_DATA b LOCATION 0", "RUN p DRAW_ARRAY AS POINT_LIST COUNT 5 #!", "the buffer has 4 elements"),
        ("", "CLEAR_COLOR p 0 0 256 0 #!", "from 0 to 255, found `256`"),
        ("", "REPEAT 2\nBUFFER c FORMAT R8_UNORM #!\nEND", "unknown command in a REPEAT block `BUFFER`"),
        ("", "EXPECT b IDX 3 EQ 0 0 #!", "the values end at byte 5, but `b` has 4 bytes"),
        ("", "EXPECT b IDX 0 EQ 256 #!", "`256` does not fit in 8 bits"),
        ("", "EXPECT b IDX 0 EQ #!", "no values to compare with"),
        ("", "EXPECT framebuffer IDX 249 0 SIZE 2 1 EQ_RGB 0 0 0 #!", "reaches outside `framebuffer`"),
        ("", "EXPECT framebuffer EQ_BUFFER b #!", "different types"),
    ] {
        assert_refused(&graphics(buffers, inside, after), cause);
    }
}

#[test]
fn a_script_cut_short_anywhere_never_panics() {
    let text = graphics(
        "STRUCT s\nvec2<float> é\nEND\nBUFFER b DATA_TYPE s DATA 1 2 END\nVIRTUAL_FILE \"é\"\nEND",
        "VERTEX_DATA b LOCATION 0 FORMAT R32_SFLOAT \\\n STRIDE 4",
        "REPEAT 2\nRUN p DRAW_ARRAY AS POINT_LIST\nEXPECT b IDX 0 TOLERANCE 1% EQ 1 2\nEND",
    );
    assert_eq!(script(&text).draws().len(), 1);
    for (end, _) in text.char_indices() {
        if let Err(ParseError::Invalid { line, .. }) = try_script(&text[..end]) {
            assert!(line as usize <= text[..end].split('\n').count(), "{}", &text[..end]);
        }
    }
}
