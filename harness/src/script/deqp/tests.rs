use std::fs;
use std::path::Path;

use super::Library;
use crate::script::files::Files;
use crate::script::opengl::{
    Action, Attribute, Author, Case, Component, Expected, Input, Limit, Primitive, Profile, Requirement, Shape, Uniform,
};
use crate::script::{ParseError, Stage};

const SHADERS: &str = r#"vertex "" "" fragment "" """#;

fn library(text: &str) -> Result<Library, ParseError> {
    Library::parse(
        text.as_bytes(),
        Files {
            script: Path::new("a.test"),
            suite_root: Path::new(""),
            version: &Default::default(),
            named_bytes: &Default::default(),
        },
    )
}

/// The last of the cases that one with this body gives, which for `both` is the vertex shader's.
fn case(body: &str) -> Case {
    let library = library(&format!("case a\n{body}\nend")).unwrap();
    library.case(library.names().last().unwrap()).unwrap().unwrap()
}

fn text(case: &Case, index: usize) -> String {
    String::from_utf8(case.programs[0].shaders[index].source(|name| name != "GL_absent")).unwrap()
}

/// Asserts that `text`, or a case of it, is refused at its line that ends with `#!`, with a message that holds `cause`.
#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let line = 1 + text.lines().position(|line| line.ends_with("#!")).expect("a marked line");
    let built = library(text).and_then(|all| all.names().try_for_each(|name| all.case(name).unwrap().map(drop)));
    let message = built.expect_err(text).to_string();
    assert!(message.starts_with(&format!("a.test:{line}: ")) && message.contains(cause), "{text}\ngave {message}");
}

#[test]
fn cases_are_named_by_their_groups_and_both_gives_two() {
    let text = format!(
        "group uniform 'x' # end\n group 2d \"it's \\\"\" case end {SHADERS} end end case a-b both \"\" \"\" end end"
    );
    let names = ["uniform.2d.end", "uniform.a-b_fragment", "uniform.a-b_vertex"];
    assert_eq!(Vec::from_iter(library(&text).unwrap().names()), names);
}

#[test]
fn a_shader_loses_its_indentation_and_its_escapes() {
    let case = case("vertex \"\"  \n\t\t#version 300 es\n          a \\\\\n  b\\tc \\\"\"\n\t\"\" fragment \"\"x\"\"");
    assert_eq!(text(&case, 0), "#version 300 es\n  a \\\nb\tc \"\"\n");
    assert_eq!(text(&case, 1), "x");
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_case() {
    let clean = "# comment\ncase a\n  vertex \"\"\n    one\n    two\n  \"\"\n  fragment \"\" \"\"\nend\n";
    let read = |bytes: &[u8]| {
        Library::parse(
            bytes,
            Files {
                script: Path::new("a.test"),
                suite_root: Path::new(""),
                version: &Default::default(),
                named_bytes: &Default::default(),
            },
        )
        .unwrap()
        .case("a")
    };
    let latin_1 = [b"#\xe9".as_slice(), clean.as_bytes()].concat();
    for variant in [format!("\u{feff}{}", clean.replace('\n', "\r\n")).as_bytes(), &latin_1, clean.trim().as_bytes()] {
        assert_eq!(read(variant), read(clean.as_bytes()));
    }
}

#[test]
fn the_first_extension_that_exists_is_required_after_the_directives() {
    let case = case(
        r##"version 310 es
        require extension { "GL_absent" | "GL_a" | "GL_b" } in { fragment }
        require extension { "GL_c" }
        require limit "GL_MAX_VERTEX_ATOMIC_COUNTERS" > 1
        vertex ""x"" fragment ""#version 310 es\n #define A\ny\n#undef A\n"""##,
    );
    assert_eq!(text(&case, 0), "#extension GL_c : require\nx");
    let extensions = "#extension GL_a : require\n#extension GL_c : require\n";
    assert_eq!(text(&case, 1), format!("#version 310 es\n #define A\n{extensions}y\n#undef A\n"));
    assert_eq!(case.requirements[0], Requirement::Above(Limit::VertexAtomicCounters, 1));
    assert_eq!(case.requirements[2], Requirement::Extension(vec!["GL_c".into()]));
}

#[test]
fn each_row_of_values_is_drawn_and_probed() {
    let case = case(&format!(
        "values {{ input ivec2 a = [ ivec2(1, -2) | ivec2(3, 4) ]; uniform uint \"u[1]\" = 4294967295;
        output float b = [ -1.5e+1 | 2. ]; }} {SHADERS}"
    ));
    let actions = Vec::from_iter(case.commands.iter().map(|command| &command.action));
    let [_, _, _, _, _, Action::Uniform(name, b), Action::Uniform(_, u), Action::Clear { .. }, Action::Draw(draw), _] =
        actions[..]
    else {
        panic!("{actions:#?}")
    };
    assert_eq!((name, &b.components[..]), (&Uniform::named("ref_b"), &[Component::Float(2.0)][..]));
    assert_eq!(u.components, [Component::Uint(u32::MAX)]);
    let shape = Shape { columns: 1, rows: 2 };
    assert_eq!(draw.attributes[1], Attribute::floats(Input::Named("a_a".into()), shape, &[3.0, 4.0].repeat(4)));
    let meaning = "the program does not give b = -15.0 for a = ivec2(1, -2), u[1] = 4294967295";
    assert_eq!(case.meanings().next(), Some(meaning));
}

#[test]
fn a_both_shader_gets_its_other_stage_from_the_harness() {
    let case = case("values { output bool b = true; } both \"\"${DECLARATIONS:single-line}|${OUTPUT}${NONE:opt}\"\"");
    assert_eq!(
        text(&case, 0),
        "attribute highp vec4 dEQP_Position; varying float v_b; bool b; |gl_Position = dEQP_Position;\nv_b = float(b);\n"
    );
    let other = &case.programs[0].shaders[1];
    assert_eq!((other.stage, other.author), (Stage::Fragment, Author::Harness));
    assert!(text(&case, 1).starts_with("#version 100\nprecision mediump float;"));
}

#[test]
fn a_verdict_draws_nothing() {
    for (word, expected) in [
        ("build_successful", Expected::Builds),
        ("compile_fail", Expected::CompileError),
        ("link_fail", Expected::LinkError),
        ("compile_or_link_fail", Expected::CompileOrLinkError),
        ("validation_fail", Expected::ValidationError),
    ] {
        let case = case(&format!("expect {word} version 330 {SHADERS}"));
        assert_eq!((case.expected, case.profile, case.commands.len()), (expected, Profile::Core, 0));
    }
}

#[test]
fn pipeline_programs_are_separable_and_tessellation_draws_patches() {
    let case = case(
        r#"pipeline_program active_stages { vertex, fragment } vertex "" "" fragment "" "" end
        pipeline_program active_stages { tessellation_evaluation } tessellation_evaluation "" "" end"#,
    );
    assert_eq!(Vec::from_iter(case.programs.iter().map(|it| (it.shaders.len(), it.separable))), [(2, true), (1, true)]);
    assert!(matches!(&case.commands[1].action, Action::Draw(draw) if draw.primitive == Primitive::Patches));
}

#[test]
fn imports_join_the_group_with_its_options_and_keep_their_own_places() {
    let folder = tempfile::tempdir().unwrap();
    let (root, script) = (folder.path(), &folder.path().join("a.test"));
    let read = |text: &str| {
        Library::parse(
            text.as_bytes(),
            Files { script, suite_root: root, version: &Default::default(), named_bytes: &Default::default() },
        )
    };
    fs::write(root.join("b.test"), format!("\ncase c options '--two' {SHADERS} end")).unwrap();
    let case = read("group g '' options '--one 1' import 'b.test' end").unwrap().case("g.c").unwrap().unwrap();
    assert_eq!((case.path, case.line), (root.join("b.test"), 2));
    assert_eq!(case.options, ["--one", "1", "--two"]);

    fs::write(root.join("b.test"), "\n\nimport 'b.test'").unwrap();
    assert!(read("import 'b.test'").unwrap_err().to_string().ends_with("b.test:3: `b.test` imports itself"));
    assert!(read("import '..'").unwrap_err().to_string().contains("lies outside the suite"));
}

#[test]
fn a_malformed_file_gives_its_line_and_cause() {
    assert_refused("#!", "expected `group`, `case` or `import`, found the end of the file");
    assert_refused("\ngroup a 'b' #!\n\n", "the group a has no `end`");
    assert_refused("\nend #!", "found `end`");
    assert_refused("group a\ncase #!", "the group's description");
    assert_refused("case a\nboth \"\" #!\n\nend", "the shader has no closing \"\"");
    assert_refused("case a\nboth \"\"\n\"\"\ncase b #!", "expected a part of a case, or `end`, found `case`");
    assert_refused("case a\nexpect success #!", "one of pass, build_successful");
    assert_refused("case a\nversion 300 #!\nend", "unknown GLSL version 300");
    assert_refused("case a\nrequire luck #!", "a requirement");
    assert_refused("case a end\ncase a end #!", "a is already a case, at a.test:1");
    assert_refused("case a values {\ninput vec2 a = vec2(1.0); #!", "a vec2 has 2 components, not 1");
    assert_refused("case a values {\ninput vec2 a = vec3( #!", "expected `vec2`");
    assert_refused("case a values {\ninput int a = 4294967296; #!", "a 32-bit integer");
    assert_refused("case a values {\ninput float a = 1,5; #!", "expected `;`, found `,`");
    assert_refused("case a pipeline_program\nvertex \"\" \"\" end #!", "`active_stages`");
    assert_refused(&format!("{}#!", "group a 'b' ".repeat(40)), "past the limit of 32");
}

#[test]
fn a_case_that_makes_no_sense_fails_by_itself() {
    let refused = |body: &str, cause| assert_refused(&format!("\ncase a #!\n{body}\nend"), cause);
    refused("vertex \"\" \"\"", "no fragment shader");
    refused(&format!("both \"\" \"\" {SHADERS}"), "no other shader");
    refused("both \"\"${VERTEX_OUTPUT}\"\"", "`${VERTEX_OUTPUT}` means nothing in this shader");
    refused("both \"\"${OUTPUT\n}\"\"", "has no `}`");
    let uneven = "values { input int a = [1 | 2]; output int b = [1 | 2 | 3]; } both \"\" \"\"";
    refused(uneven, "`a` has 2 values, but `b` has 3");
}
