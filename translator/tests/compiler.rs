//! The compiler's API, its reflection, and what the linker promises a host. `cases/linking` executes linked programs.

use serde_json::{Value, json};
use shaderproof_translator::back::{Slot, glsl};
use shaderproof_translator::compiler::{Compiler, Failure, Linked, Options};
use shaderproof_translator::front::glsl::{Resource, Source, Spec};
use shaderproof_translator::ir::{Module, Scalar, Stage, Type};
use shaderproof_translator::link::{self, DriverUniform};
use shaderproof_translator::passes::NameHash;
use shaderproof_translator::reflect::ResourceKind;
use shaderproof_translator::reflect::packing::Packer;
use shaderproof_translator::{Code, Target};

fn source(text: &str) -> [Source<'_>; 1] {
    [Source { name: "shader", text: text.as_bytes() }]
}

fn reflection(options: Options, stage: Stage, text: &str) -> Value {
    let compiled = Compiler::new(Options { reflects: true, ..options }).compile(stage, &source(text)).unwrap();
    serde_json::to_value(compiled.reflection.unwrap().shader).unwrap()
}

/// Links to the IR's text, after checking that the program also becomes SPIR-V and Vulkan GLSL.
fn link_with(flags: &str, shaders: &[(Stage, &str)]) -> Result<Linked, Failure> {
    let link = link::Options::from_flags(flags.split_whitespace()).unwrap();
    let sources: Vec<_> = shaders.iter().map(|&(stage, text)| (stage, source(text))).collect();
    let sources: Vec<_> = sources.iter().map(|(stage, source)| (*stage, &source[..])).collect();
    let to = |target| Compiler::new(Options { link: link.clone(), ..Options::new(target) }).link(&sources);
    to(Target::Spirv(Default::default()))?;
    to(Target::Glsl(Box::new(glsl::Options::vulkan())))?;
    to(Target::Ir)
}

fn program(flags: &str, vertex: &str, fragment: &str) -> Linked {
    link_with(flags, &[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]).unwrap_or_else(|error| panic!("{error}"))
}

fn text(linked: &Linked, index: usize) -> &str {
    let Code::Text(text) = &linked.outputs[index].1.code else { panic!("it is not text") };
    text
}

#[test]
fn one_compiler_serves_several_threads_and_recovers_from_errors() {
    let compiler = Compiler::new(Options::new(Target::Spirv(Default::default())));
    let parts = ["#version 300 es\nin vec4 p;\n", "void main() { gl_Position = p; }"];
    let compile = || {
        assert!(matches!(compiler.compile(Stage::Vertex, &source("void main() { x; }")), Err(Failure::Rejected(_))));
        let sources = parts.map(|text| Source { name: "part", text: text.as_bytes() });
        compiler.compile(Stage::Vertex, &sources).unwrap().output.unwrap().code
    };
    let elsewhere = std::thread::scope(|scope| scope.spawn(compile).join().unwrap());
    assert_eq!(compile(), elsewhere);
}

#[test]
fn glsl_for_either_api_keeps_its_bindings_unless_it_is_called_opengls() {
    let text =
        "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 3) buffer B { int b; };\nvoid main() { b = 1; }";
    let slot = |spec| {
        let compiler = Compiler::new(Options { spec, ..Options::new(Target::Spirv(Default::default())) });
        compiler.compile(Stage::Compute, &source(text)).unwrap().output.unwrap().bindings.resources[0].target
    };
    assert_eq!(slot(None), Slot { set: 0, binding: 3 });
    assert_eq!(slot(Some(Spec::Gl)), Slot { set: 2, binding: 0 });
}

#[test]
fn reflection_has_types_precisions_layouts_use_and_mapped_names() {
    let mut options = Options::default();
    options.link.rewrites.hash_names = Some(NameHash::new(|name| name.len() as u64));
    let shader = reflection(
        options,
        Stage::Fragment,
        "#version 300 es
        precision mediump float;
        uniform struct Light { lowp vec3 tint; bool on; } lights[2];
        uniform sampler2D unused;
        layout(std140) uniform Block { bool flag; layout(row_major) highp mat2 turns[3]; } instance;
        flat in int level;
        layout(location = 1) out vec4 colour;
        void main() { colour = vec4(lights[1].tint, instance.turns[level][0].x); }",
    );
    assert_eq!(shader["version"], json!({"number": 300, "profile": "es"}));
    let lights = json!({
        "name": "lights", "mapped_name": "webgl_6", "type": "Light", "array": [2], "is_used": true, "is_built_in": false,
        "fields": [
            {"name": "tint", "mapped_name": "webgl_4", "type": "vec3", "precision": "lowp", "is_used": true, "is_built_in": false},
            {"name": "on", "mapped_name": "webgl_2", "type": "bool", "is_used": true, "is_built_in": false},
        ],
    });
    assert_eq!(shader["uniforms"][0], lights);
    assert_eq!(
        [&shader["uniforms"][1]["type"], &shader["uniforms"][1]["is_used"]],
        [&json!("sampler2D"), &json!(false)]
    );
    let block = &shader["uniform_blocks"][0];
    assert_eq!(json!([block["instance_name"], block["packing"], block["size"]]), json!(["instance", "std140", 112]));
    assert_eq!(json!([block["fields"][0]["type"], block["fields"][0]["is_used"]]), json!(["bool", false]));
    let turns = &block["fields"][1];
    assert_eq!(
        json!([turns["offset"], turns["array_strides"], turns["matrix"], turns["precision"], turns["is_used"]]),
        json!([16, [32], {"stride": 16, "row_major": true}, "highp", true])
    );
    assert_eq!(shader["input_varyings"][0]["qualifiers"], json!(["flat"]));
    assert_eq!(shader["outputs"][0]["location"], 1);
}

#[test]
fn reflection_has_each_stages_layout() {
    let of = |stage, text| reflection(Options::default(), stage, text);
    let geometry =
        "#version 320 es\nlayout(lines, invocations = 2) in;\nlayout(points, max_vertices = 5) out;\nvoid main() {}";
    let shader = of(Stage::Geometry, geometry);
    assert_eq!(
        json!([shader["input_primitive"], shader["output_primitive"], shader["invocations"], shader["max_vertices"]]),
        json!(["InputLines", "OutputPoints", 2, 5])
    );
    let compute = "#version 310 es\nlayout(local_size_y = 4) in;\nvoid main() {}";
    assert_eq!(of(Stage::Compute, compute)["local_size"], json!([1, 4, 1]));
    let views = "#version 300 es\n#extension GL_OVR_multiview : require\nlayout(num_views = 2) in;\nvoid main() {}";
    assert_eq!(of(Stage::Vertex, views)["views"], 2);
}

#[test]
fn reflection_packs_only_the_uniforms_that_are_used() {
    let fits = |body: &str| {
        let mut options = Options::default();
        options.resources[Resource::MaxVertexUniformVectors] = 3;
        let text = format!("uniform highp mat2 a; uniform vec3 b, c; void main() {{ a; b; {body} }}");
        reflection(options, Stage::Vertex, &text)["fits_packing_limits"]["uniforms"].clone()
    };
    assert_eq!([fits(""), fits("c;")], [true, false]);
}

#[test]
fn packing_keeps_arrays_whole_and_never_turns_a_vector() {
    let fewest = |variables: &[(u32, u32)]| {
        let (mut module, mut packer) = (Module::default(), Packer::default());
        for &(width, length) in variables {
            let ty = module.types.fixed_array(Type::vector(Scalar::F32, width), length);
            packer.add(&module, ty);
        }
        (0..).find(|&vectors| packer.fits(vectors)).unwrap()
    };
    assert_eq!(fewest(&[(3, 4), (1, 4)]), 4);
    assert_eq!(fewest(&[(3, 1), (3, 1), (2, 1)]), 3);
    assert_eq!(fewest(&[(2, 3), (2, 2), (2, 2)]), 4);
    assert_eq!(fewest(&[(1, 5)]), 5);
    assert_eq!(fewest(&[(4, 1), (3, 3), (2, 3), (2, 2), (2, 1), (1, 3), (1, 2), (1, 1)]), 8);
}

#[test]
fn two_names_with_one_hash_are_refused() {
    let mut options = Options::new(Target::Ir);
    options.link.rewrites.hash_names = Some(NameHash::new(|_| 1));
    let failure = Compiler::new(options).compile(Stage::Vertex, &source("uniform float a, b; void main() {}"));
    assert_eq!(failure.unwrap_err().to_string(), "the names `a` and `b` have the same hash");
}

#[test]
fn default_blocks_are_in_set_0_and_textures_count_their_elements_in_set_1() {
    let map = program(
        "",
        "#version 310 es\nuniform sampler2D maps[3]; uniform float gain, unused;
        void main() { gl_Position = textureLod(maps[1], vec2(0), 0.0) * gain; }",
        "#version 310 es\nprecision highp float;
        struct S { bool on; sampler2D map; }; uniform S s[2]; uniform float gain; layout(binding = 4) uniform sampler2D maps[3];
        layout(binding = 2) uniform Block { vec4 tint; } blocks[2]; out vec4 colour;
        void main() { colour = texture(s[1].map, vec2(gain)) + texture(maps[0], vec2(s[0].on)) + blocks[1].tint; }",
    )
    .map;
    let block = |it: &link::DefaultBlock| {
        json!([
            it.slot.set,
            it.slot.binding,
            it.fields.iter().map(|field| json!([field.name, field.offset])).collect::<Value>()
        ])
    };
    assert_eq!(
        map.default_blocks.iter().map(block).collect::<Value>(),
        json!([[0, 0, [["gain", 0]]], [0, 1, [["s[0].on", 0], ["s[1].on", 16], ["gain", 32]]]])
    );
    let descriptor = |it: &link::Descriptor| {
        let last = it.elements.last().unwrap();
        json!([it.name, it.slot.set, it.slot.binding, it.stages.len(), last.name, last.unit])
    };
    assert_eq!(
        map.descriptors.iter().map(descriptor).collect::<Value>(),
        json!([["maps", 1, 0, 2, "maps[2]", 6], ["Block", 2, 0, 1, "Block[1]", 3], ["s_map", 1, 3, 1, "s[1].map", 0]])
    );
}

#[test]
fn locations_go_around_those_that_are_declared_or_bound() {
    let map = program(
        "--bind-attribute bound=1 --bind-attribute declared=7 --bind-output second=0",
        "#version 430\nlayout(location = 3) in vec4 declared; in vec4 bound, free, unused; in dvec4 wide; in mat2 pair;
        layout(location = 1) uniform float fixed_place; uniform float two[2]; out float a; out vec3 b; flat out int c;
        void main() { a = fixed_place + two[1]; b = vec3(wide); c = 1; gl_Position = declared + bound + free + pair[0].x; }",
        "#version 430\nin float a; in vec3 b; flat in int c; out vec4 first, second;
        void main() { first = vec4(b, a); second = vec4(c); }",
    )
    .map;
    let places =
        |list: &[link::Located]| list.iter().map(|it| json!([it.name, it.gl_location, it.location])).collect::<Value>();
    assert_eq!(
        places(&map.attributes),
        json!([["declared", 3, 4], ["bound", 1, 2], ["free", 2, 3], ["wide", 0, 0], ["pair", 4, 5]])
    );
    assert_eq!(places(&map.outputs), json!([["first", 1, 1], ["second", 0, 0]]));
    let varyings: Value = map.varyings.iter().map(|it| json!([it.name, it.location, it.component])).collect();
    assert_eq!(varyings, json!([["b", 0, 0], ["a", 0, 3], ["c", 1, 0]]));
    assert_eq!(map.uniforms.iter().map(|it| it.location).collect::<Vec<_>>(), [Some(1), Some(2)]);
}

#[test]
fn transform_feedback_records_the_position_before_it_is_adjusted() {
    let linked = program(
        "--capture parts[1] --capture gl_SkipComponents2 --capture whole --capture gl_NextBuffer --capture gl_Position",
        "#version 330\nout float parts[2]; out vec2 whole;
        void main() { parts[1] = 1.0; whole = vec2(2.0); gl_Position = vec4(3.0); }",
        "#version 330\nvoid main() {}",
    );
    let buffer = |it: &link::FeedbackBuffer| {
        json!([
            it.buffer,
            it.stride,
            it.fields.iter().map(|field| json!([field.name, field.offset])).collect::<Value>()
        ])
    };
    assert_eq!(
        linked.map.feedback_buffers.iter().map(buffer).collect::<Value>(),
        json!([[0, 20, [["parts[1]", 0], ["whole", 12]]], [1, 16, [["gl_Position", 0]]]])
    );
    let vertex = text(&linked, 0);
    assert!(vertex.find("Store %gl_Captured1_0").unwrap() < vertex.find("FAdd").unwrap(), "{vertex}");
}

#[test]
fn atomic_counters_share_a_storage_buffer_for_each_binding() {
    let linked = program(
        "",
        "#version 420\nlayout(binding = 1, offset = 12) uniform atomic_uint late;
        uint bump(atomic_uint counter) { return atomicCounterIncrement(counter); } void main() { bump(late); }",
        "#version 420\nlayout(binding = 1, offset = 4) uniform atomic_uint early[2]; void main() { atomicCounterDecrement(early[1]); }",
    );
    let [buffer] = &linked.map.descriptors[..] else { panic!("{:?}", linked.map.descriptors) };
    assert_eq!((buffer.kind, buffer.size, buffer.elements[0].unit), (ResourceKind::AtomicCounter, Some(16), 1));
    assert!(text(&linked, 0).contains(", 0, 3\n") && text(&linked, 1).contains(", 0, 2\n"), "{linked:?}");
}

#[test]
fn state_becomes_code_and_driver_uniforms() {
    let linked = program(
        "--points --two-sided --clip-planes 5 --draw-buffers 2 --first-row top",
        "void main() { gl_ClipVertex = gl_Vertex; gl_Position = gl_Vertex; gl_BackColor = gl_Color; }",
        "uniform sampler2DRect map; void main() { gl_FragColor = gl_Color + texture2DRect(map, gl_FragCoord.xy); }",
    );
    let fields = linked.map.default_blocks.iter().flat_map(|block| &block.fields);
    let drivers: Vec<_> = fields.map(|field| field.driver).collect();
    assert_eq!(drivers, [None, Some(DriverUniform::PointSize), Some(DriverUniform::FramebufferHeight)]);
    assert_eq!(linked.map.default_blocks[0].initial_contents()[128..132], 1.0_f32.to_le_bytes());
    assert_eq!(linked.map.outputs[0].shape.length, Some(2));
    assert!(text(&linked, 0).contains("output [f32; 3] built_in(ClipDistance)"), "{}", text(&linked, 0));
    assert!(
        text(&linked, 1).contains("FrontFacing") && !text(&linked, 1).contains("Rectangle"),
        "{}",
        text(&linked, 1)
    );
}

#[test]
fn framebuffer_fetch_reads_an_input_attachment() {
    let fragment = "#version 300 es\n#extension GL_EXT_shader_framebuffer_fetch : require
        layout(location = 2) inout lowp vec3 colour; void main() { colour *= 0.5; }";
    let map = program("--zero-outputs", "#version 300 es\nvoid main() {}", fragment).map;
    assert_eq!((map.descriptors[0].kind, map.descriptors[0].elements[0].unit), (ResourceKind::InputAttachment, 2));
}

#[test]
fn linking_for_opengl_changes_no_uniform_or_convention() {
    let vertex = "uniform float z; varying float a; void main() { a = z; gl_Position = vec4(z); }";
    let linked = program("--link-for gl", vertex, "varying float a; void main() { gl_FragColor = vec4(a); }");
    let vertex = text(&linked, 0);
    assert!(
        vertex.contains("%z: uniform_constant f32\n") && !vertex.contains("location(") && !vertex.contains("FAdd"),
        "{vertex}"
    );
    assert!(linked.map.default_blocks.is_empty());
}

#[test]
fn errors_name_the_variable_and_the_difference() {
    use Stage::{Compute, Fragment, Geometry, Vertex};
    const EMPTY: &str = "#version 440\nvoid main() {}";
    let cases: &[(&[(Stage, &str)], &str)] = &[
        (
            &[
                (Vertex, "#version 440\nout B { vec2 m; }; void main() {}"),
                (Fragment, "#version 440\nin B { vec3 m; }; void main() {}"),
            ],
            "the vertex shader's output `B` does not match the fragment shader's input `B`: in the member `m`, one is `vec2` and the other `vec3`",
        ),
        (
            &[
                (Vertex, "#version 300 es\nuniform float u; void main() {}"),
                (Fragment, "#version 300 es\nuniform lowp float u; void main() {}"),
            ],
            "the vertex and fragment shaders declare `u` differently: one is `highp` and the other `lowp`",
        ),
        (
            &[
                (Vertex, "#version 440\nbuffer A { int m; }; void main() {}"),
                (Fragment, "#version 440\nbuffer B { int m; }; void main() {}"),
            ],
            "`m` is declared both in the block `A` and in the block `B`",
        ),
        (
            &[(Vertex, "#version 440\nconst int n = 3; void main() {}"), (Vertex, "#version 440\nconst int n = 4;")],
            "two vertex shaders give the constant `n` different values",
        ),
        (
            &[(Vertex, "#version 440\nfloat a[]; void main() { a[2] = 1.0; }"), (Vertex, "#version 440\nfloat a[2];")],
            "two vertex shaders declare `a` differently: one is `float[3]` and the other `float[2]`",
        ),
        (
            &[
                (Vertex, EMPTY),
                (Geometry, "#version 440\nlayout(lines) in; layout(points, max_vertices = 1) out; void main() {}"),
                (Geometry, "#version 440\nin float a[3];"),
            ],
            "`a` has 3 vertices, and the geometry shader's layout gives 2",
        ),
        (&[(Compute, EMPTY)], "the compute shader does not declare its local size"),
        (&[(Vertex, EMPTY), (Vertex, EMPTY)], "several vertex shaders define `main`"),
        (
            &[(Vertex, "#version 300 es\nvoid main() {}")],
            "a program with a vertex shader needs a fragment shader, unless it is separable",
        ),
    ];
    for (shaders, message) in cases {
        let failure = link_with("", shaders).unwrap_err();
        assert!(matches!(&failure, Failure::Link(errors) if errors == &[*message]), "{failure}\nis not\n{message}");
    }
}

#[test]
fn any_shader_of_a_compute_stage_can_declare_its_derivative_groups() {
    let head = "#version 450\n#extension GL_NV_compute_shader_derivatives : require\n";
    let main = format!("{head}buffer B {{ float x; }}; void main() {{ x = dFdx(float(gl_LocalInvocationID.x)); }}");
    for (groups, keeps) in [("derivative_group_quadsNV,", true), ("", false)] {
        let layout = format!("{head}layout({groups} local_size_x = 2, local_size_y = 2) in;");
        let compiler =
            Compiler::new(Options::new(Target::Glsl(Box::new(shaderproof_translator::back::glsl::Options::vulkan()))));
        let linked = compiler.link(&[(Stage::Compute, &source(&main)), (Stage::Compute, &source(&layout))]).unwrap();
        assert_eq!(text(&linked, 0).contains("dFdx("), keeps);
    }
}

#[test]
fn a_callers_pass_that_breaks_the_module_is_named() {
    use shaderproof_translator::ir::Type;
    use shaderproof_translator::passes::{Custom, at_entry};

    let mut options = Options::new(Target::Spirv(Default::default()));
    options.link.rewrites.custom.push(Custom::new("careless", |module| {
        let b = &mut at_entry(module);
        let (variable, truth) = (b.local(Type::F32), b.bool(true));
        b.store(variable, truth);
        Ok(())
    }));
    let source = Source { name: "a.frag", text: b"void main() { gl_FragColor = vec4(1.0); }" };
    let failure = Compiler::new(options).compile(Stage::Fragment, &[source]).unwrap_err().to_string();
    assert!(failure.contains("the pass `careless` left an invalid module"), "{failure}");
}
