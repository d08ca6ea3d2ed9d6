//! OpenGL drivers, and the targets that run on them.

use crate::fixture::{Scratch, passing};

/// Draws with a fragment shader's `color` after `commands`, and expects `wanted` everywhere.
fn shader_test(color: &str, commands: &str, wanted: &str) -> String {
    format!(
        "[require]\nGLSL >= 1.30\n[vertex shader passthrough]\n[fragment shader]\nuniform sampler2D picture;\n\
         void main() {{ gl_FragColor = {color}; }}\n[test]\n{commands}\ndraw rect -1 -1 2 2\nprobe all rgba {wanted}\n"
    )
}

fn green() -> String {
    shader_test("vec4(0, 1, 0, 1)", "", "0 1 0 1")
}

#[test]
fn a_version_shows_in_the_name_and_in_the_shader() {
    let scratch = Scratch::with(&[("a.shader_test", &shader_test("vec4(1)", "", "0 1 0 1"))]);
    scratch.expect(1, "run . --target glsl,glsl+330,essl+300 --driver llvmpipe");
    let results = ["essl+300", "glsl+330", "glsl"].map(|target| format!("a.shader_test@{target}/llvmpipe,Fail"));
    assert_eq!(scratch.statuses(), results);
    for (target, first_line) in
        [("glsl", "#version 130\n"), ("glsl+330", "#version 330"), ("essl+300", "#version 300 es\n")]
    {
        let shader = scratch.path(&format!("results/artifacts/a.shader_test/{target}/llvmpipe/frag.glsl"));
        assert!(std::fs::read_to_string(shader).unwrap().starts_with(first_line), "{target}");
    }
    scratch.expect(1, "run . --target essl+330").says("not one of essl's versions");
}

#[test]
fn each_target_and_case_goes_to_a_driver_of_its_api() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("b.shader_test", &green())]);
    scratch.expect(0, "run . --target native,glsl --driver lavapipe --driver llvmpipe");
    let results = [
        "a.amber@glsl/llvmpipe",
        "a.amber@native/lavapipe",
        "b.shader_test@glsl/llvmpipe",
        "b.shader_test@native/llvmpipe",
    ];
    assert_eq!(scratch.statuses(), results.map(|name| format!("{name},Pass")));
    scratch.expect(0, "run . --target native --driver llvmpipe");
    assert_eq!(scratch.statuses(), ["a.amber@native/llvmpipe,Skip", "b.shader_test@native/llvmpipe,Pass"]);
    scratch.expect(0, "run a.amber --target wgsl --driver llvmpipe=/usr/share/glvnd/egl_vendor.d/50_mesa.json");
    assert_eq!(scratch.statuses(), ["a.amber@wgsl+gl/llvmpipe,Pass"]);
    scratch.expect(1, "run . --target glsl --driver lavapipe").says("the target glsl runs on OpenGL");
}

#[test]
fn softpipe_is_found_by_name_or_by_its_variable() {
    let scratch = Scratch::with(&[("a.shader_test", &green())]);
    scratch.expect(0, "run . --target native --driver softpipe").says("softpipe: softpipe");
    let mesa = "--driver soft=/usr/share/glvnd/egl_vendor.d/50_mesa.json --driver-env soft:GALLIUM_DRIVER=softpipe";
    scratch.expect(0, &format!("run . --target glsl {mesa}")).says("soft: softpipe");
}

#[test]
fn a_case_leaves_nothing_to_the_next() {
    let untidy = shader_test("vec4(0, 1, 0, 1)", "texture rgbw 0 (8, 8)", "0 1 0 1")
        + "clip plane 0 0 0 0 -1\nenable GL_CLIP_PLANE0\n";
    let unbound = shader_test("texture(picture, vec2(0.1))", "", "0 0 0 1");
    let scratch = Scratch::with(&[("a.shader_test", &untidy), ("b.shader_test", &unbound)]);
    scratch.expect(0, "run . --target native,glsl --driver llvmpipe --jobs 1").says("Pass: 4");
}

#[test]
fn the_drivers_verdict_is_judged() {
    let expecting = |result| {
        format!(
            "// [config]\n// expect_result: {result}\n// glsl_version: 1.10\n// [end config]\nvoid main() {{ x; }}\n"
        )
    };
    let scratch = Scratch::with(&[("a.frag", &expecting("fail")), ("b.frag", &expecting("pass"))]);
    scratch.expect(1, "run . --target native --driver llvmpipe").says("a shader does not compile");
    assert_eq!(scratch.statuses(), ["a.frag@native/llvmpipe,Pass", "b.frag@native/llvmpipe,Fail"]);
}

#[test]
fn colours_varyings_and_precision_keep_their_meaning_in_every_version() {
    let scratch = Scratch::with(&[
        ("coarse.amber", include_str!("../../../cases/lowering/coarse-built-ins.amber")),
        ("es.shader_test", include_str!("../../../cases/opengl/color-to-every-buffer-es.shader_test")),
        ("swapped.shader_test", include_str!("../../../cases/opengl/swapped-varying-names.shader_test")),
    ]);
    let targets = "glsl+110,glsl+130,glsl+150,glsl+330,glsl+450,essl+100,essl+300";
    scratch.expect(0, &format!("run . --target {targets} --driver llvmpipe")).says("Pass: 21");
}

#[test]
fn extensions_serve_the_oldest_versions_that_they_are_for() {
    let case = include_str!("../../../cases/opengl/old-versions-by-extension.shader_test");
    Scratch::with(&[("a.shader_test", case)]).expect(0, "run . --target glsl --driver llvmpipe").says("Pass: 1");
}

#[test]
fn rlimit_stops_a_compiler_that_inlines_without_end() {
    let calls: String = (1..60).map(|n| format!("void f{n}() {{ f{0}(); f{0}(); }}\n", n - 1)).collect();
    let greedy = format!(
        "[require]\nGLSL >= 1.10\nrlimit 50000000\n[vertex shader passthrough]\n[fragment shader]\n\
         void f0() {{ gl_FragColor = exp(gl_FragColor); }}\n{calls}void main() {{ f59(); }}\n[test]\ndraw rect -1 -1 2 2\n"
    );
    let modest = green().replace("[require]", "[require]\nrlimit 268435456");
    let scratch = Scratch::with(&[("a.shader_test", &greedy), ("b.shader_test", &modest)]);
    scratch.expect(1, "run . --target native --driver llvmpipe --jobs 1 --timeout 20");
    assert_eq!(scratch.statuses(), ["a.shader_test@native/llvmpipe,Crash", "b.shader_test@native/llvmpipe,Pass"]);
}

#[test]
fn wgpus_blend_state_does_not_reach_the_next_case() {
    let scratch = Scratch::with(&[
        ("a.amber", include_str!("../../../cases/fixed-function/dual-source-blending.amber")),
        ("b.amber", include_str!("../../../cases/fixed-function/output-array.amber")),
    ]);
    let mesa = "llvmpipe=/usr/share/glvnd/egl_vendor.d/50_mesa.json";
    scratch.expect(0, &format!("run . --target wgsl --driver {mesa} --jobs 1")).says("Pass: 2");
}

#[test]
fn old_versions_do_without_instance_names_and_unsigned_uniforms() {
    let scratch = Scratch::with(&[
        ("a.amber", include_str!("../../../cases/interfaces/push-constants-in-two-stages.amber")),
        ("c.shader_test", include_str!("../../../cases/opengl/subroutines.shader_test")),
    ]);
    scratch.expect(0, "run a.amber --target glsl+130,glsl+140 --driver llvmpipe").says("Pass: 2");
    scratch.expect(0, "run c.shader_test --target glsl+120 --driver llvmpipe").says("Pass: 1");
}
