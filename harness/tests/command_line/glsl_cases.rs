//! dEQP's shader libraries and piglit's compiler tests: their names, and that each kind of case can fail.

use crate::fixture::Scratch;

const RUN: &str = "run --target spirv --driver lavapipe";
const DRAWS_WHITE: &str = "gl_FragColor = vec4(1.0);";

/// A case whose vertex shader is sound, and whose fragment shader has these declarations and this body.
fn case(name: &str, heading: &str, declarations: &str, body: &str) -> String {
    format!(
        "case {name} {heading}
        vertex \"\"${{VERTEX_DECLARATIONS}} void main() {{ ${{VERTEX_OUTPUT}} }}\"\"
        fragment \"\"{declarations} void main() {{ {body} }}\"\" end\n"
    )
}

/// `CASE,Status` for each result.
fn verdicts(scratch: &Scratch) -> Vec<String> {
    scratch.statuses().iter().map(|line| line.replace("@spirv/lavapipe", "")).collect()
}

#[test]
fn a_wrong_value_in_any_row_fails_in_both_stages_and_is_named() {
    let doubling = |name, outputs| {
        format!(
            "case {name} values {{ input int a = [1 | 2 | 3]; output int b = [{outputs}]; }}
            both \"\"precision highp float; ${{DECLARATIONS}} void main() {{ ${{SETUP}} b = 2 * a; ${{OUTPUT}} }}\"\" end\n"
        )
    };
    let scratch = Scratch::with(&[("a.test", &(doubling("right", "2 | 4 | 6") + &doubling("wrong", "2 | 5 | 6")))]);
    scratch.expect(1, &format!("{RUN} .")).says("a.test:3: ").says("does not give b = 5 for a = 2");
    let expected = ["right_fragment,Pass", "right_vertex,Pass", "wrong_fragment,Fail", "wrong_vertex,Fail"];
    assert_eq!(verdicts(&scratch), expected.map(|result| format!("a.test:{result}")));
    assert!(scratch.read("results/artifacts/a.test%3Awrong_vertex/spirv/lavapipe/source-1.vert").contains("int(a_a)"));
}

#[test]
fn an_expected_error_passes_only_at_its_own_step() {
    let nested = format!("{}{}", "{".repeat(100_000), "}".repeat(100_000));
    let shaders = [
        ("sound", "", DRAWS_WHITE),
        ("syntax", "", "gl_FragColor = ;"),
        ("unmatched", "varying mediump vec4 v;", "gl_FragColor = v;"),
        ("past_our_limit", "", &nested),
        ("silent", "", "discard;"),
    ];
    let expectations =
        ["pass", "build_successful", "compile_fail", "link_fail", "compile_or_link_fail", "validation_fail"];
    let mut library = String::new();
    for (name, declarations, body) in shaders {
        for expectation in expectations {
            library += &case(&format!("{name}.{expectation}"), &format!("expect {expectation}"), declarations, body);
        }
    }
    let scratch = Scratch::with(&[("a.test", &library)]);
    scratch.expect(1, &format!("{RUN} ."));
    let results = verdicts(&scratch);
    let passes: Vec<_> =
        results.iter().filter_map(|line| line.strip_prefix("a.test:")?.strip_suffix(",Pass")).collect();
    let expected = [
        "silent.build_successful",
        "sound.build_successful",
        "sound.pass",
        "syntax.compile_fail",
        "syntax.compile_or_link_fail",
        "unmatched.compile_or_link_fail",
        "unmatched.link_fail",
    ];
    assert_eq!(passes, expected);
    assert_eq!(results.iter().filter(|line| line.ends_with(",Fail")).count(), 30 - expected.len());
}

#[test]
fn what_we_lack_is_a_skip_even_if_an_error_is_expected() {
    let config =
        |extra| format!("// [config]\n// expect_result: fail\n// glsl_version: 4.50\n{extra}// [end config]\n");
    let scratch = Scratch::with(&[
        ("a.test", &case("a", "expect compile_fail require extension { \"GL_NONE_such\" }", "", "error")),
        ("b.vert", &(config("// require_extensions: GL_NONE_such\n") + "error")),
        ("c.vert", &(config("") + "#version 450\nerror")),
        ("d.vert", &(config("") + "#version 450\nvoid main() {}")),
        ("not-a-case.vert", "error"),
    ]);
    scratch.expect(1, &format!("{RUN} .")).says("not implemented: the extension GL_NONE_such");
    assert_eq!(verdicts(&scratch), ["a.test:a,Skip", "b.vert,Skip", "c.vert,Pass", "d.vert,Fail"]);
    scratch.expect(1, &format!("{RUN} not-a-case.vert")).says("[config]");
    scratch.expect(1, &format!("{RUN} c.vert --via glslang")).says("every case was skipped");
}

#[test]
fn a_name_after_the_file_picks_cases() {
    let cases = ["a", "ab", "b"].map(|name| case(name, "expect build_successful", "", DRAWS_WHITE)).concat();
    let scratch = Scratch::with(&[("a.test", &format!("group g '' {cases} end {cases}")), ("broken.test", "\ncase")]);
    let picked = |arguments| {
        scratch.expect(0, &format!("{RUN} {arguments}"));
        verdicts(&scratch).concat().replace("a.test:", "").replace(",Pass", " ")
    };
    assert_eq!(picked("a.test:a a.test:g.b"), "a g.b ");
    assert_eq!(picked("a.test:g"), "g.a g.ab g.b ");
    scratch.expect(1, &format!("{RUN} a.test:c")).says("no case or group is named c");
    scratch.expect(1, &format!("{RUN} broken.test")).says("broken.test:2: expected the case's name");
    assert_eq!(verdicts(&scratch), ["broken.test,Fail"]);
}

#[test]
fn an_error_in_an_amber_shader_has_its_line_in_the_case_on_either_route() {
    let scratch = Scratch::with(&[("a.amber", &crate::fixture::passing().replace("value = 7u", "valve = 7u"))]);
    for (options, step) in [("", "translate"), ("--via glslang", "outside-compile")] {
        scratch.expect(1, &format!("{RUN} . {options}")).says("a.amber:5:").says("valve");
        assert_eq!(scratch.json()["results"][0]["step"], step);
    }
}
