//! `export`.

use crate::fixture::{CRASH, PICTURE, Scratch, change_one_pixel, compute, failing, passing};

#[test]
fn the_script_has_the_translation_and_gives_the_same() {
    let scratch = Scratch::with(&[("a.amber", &failing())]);
    for (target, file, code) in [
        ("spirv", "1.amber", "OpStore"),
        ("vulkan-glsl", "2.amber", "GLSL TARGET_ENV"),
        ("hlsl", "3.amber", "# [numthreads"),
    ] {
        let printed = scratch.expect(0, &format!("export a.amber --target {target} --driver lavapipe -o {file}"));
        printed.says("Fail").says("It gives the same on native/lavapipe");
        let text = scratch.read(file);
        assert!(
            text.contains(code) && text.contains("# Driver: lavapipe, Mesa") && text.contains("IDX 0 EQ 8"),
            "{text}"
        );
    }
    scratch.expect(0, "export a.amber --target glsl --driver llvmpipe").says("It gives the same on native/llvmpipe");
    assert!(scratch.read("a.exported.shader_test").contains("probe ssbo uint 0 0 == 8"));
}

#[test]
fn references_become_expectations() {
    let suite = "[[reference]]\ncases = \"a.amber\"\noutputs = \"framebuffer\"\ntolerance = { absolute = 0.01 }";
    let scratch = Scratch::with(&[("a.amber", PICTURE), ("suite.toml", suite)]);
    scratch.expect(0, "bless a.amber --force --driver lavapipe");
    for (levels, result) in [(2, ": Pass"), (20, ": Fail")] {
        change_one_pixel(&scratch.path("reference-images/a.amber/framebuffer.png"), levels);
        scratch.expect(0, "export a.amber --target spirv --driver lavapipe -o .out/a.amber").says(result);
        scratch.expect(0, "export a.amber --target essl --driver llvmpipe -o .out/a.shader_test").says(result);
    }
}

#[test]
fn a_crash_loses_nothing() {
    let scratch = Scratch::with(&[("a.amber", &compute(CRASH, Some(7)))]).with_faulty_driver();
    scratch.expect(0, "export a.amber --target spirv --driver f=faulty.json").says("It gives the same");
    assert!(scratch.read("a.exported.amber").contains("#     the driver's last words"));
}

#[test]
fn names_stay_text() {
    let text = passing().replace("value", "LEGEND").replace(" out ", " \"out # END\" ");
    let scratch = Scratch::with(&[("RUN\nEND.amber", &text)]);
    for target in ["native", "spirv", "vulkan-glsl"] {
        scratch.expect(0, &format!("export . --target {target} --driver lavapipe -o .out/a.amber"));
        let text = scratch.read(".out/a.amber");
        let code = text.split_once(" SPIRV-ASM").and_then(|(_, rest)| rest.split_once("END")).map(|parts| parts.0);
        assert!(code.is_some_and(|code| code.contains(r#""LEGE\ND""#) && code.ends_with("OpFunctionEnd\n")), "{text}");
    }
}

#[test]
fn a_script_that_amber_cannot_run_says_so() {
    let cube = "IMAGE sky FORMAT R8_UNORM DIM_CUBE WIDTH 1 HEIGHT 1 DATA 1 2 3 4 5 6 END\nEXPECT sky IDX 5 EQ 6\n";
    let scratch = Scratch::with(&[("a.amber", &format!("{}\n{cube}", passing()))]);
    scratch.expect(0, "export a.amber --target spirv --driver lavapipe").says("It gives the same");
    assert!(scratch.read("a.exported.amber").contains("# Amber lacks cube and array images"));
}

#[test]
fn a_probe_that_piglit_lacks_is_spelt_in_its_words() {
    let text = "[require]\nGLSL >= 1.10\n[vertex shader passthrough]\n[fragment shader]
        void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 0.7); }
[test]\ndraw rect -1 -1 2 2\nprobe rect rgb (0, 0, 2, 2) (0, 1, 0)\nprobe all rgba 0 1 0 0.5";
    let scratch = Scratch::with(&[("a.shader_test", text)]);
    scratch.expect(0, "export a.shader_test --target native --driver llvmpipe").says("Fail").says("It gives the same");
    assert!(scratch.read("a.exported.shader_test").contains("probe rect rgba (0, 0, 2, 2) (0, 1, 0, 0)"));
}

#[test]
fn what_cannot_be_exported_is_refused() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("b.amber", &passing().replace("7u", "seven"))]);
    scratch.expect(1, "export a.amber --target wgsl").says("neither Amber nor shader_runner");
    scratch.expect(1, "export b.amber --target spirv --driver lavapipe").says("no shader gets as far as a driver");
    scratch.expect(1, "export a.amber --target spirv --driver lavapipe -o ./a.amber").says("the case itself");
    scratch.expect(1, "export a.amber --target spirv --driver lavapipe -o a.txt").says("must end in .amber");
    assert_eq!(scratch.read("a.amber"), passing());
    scratch.write("c.shader_test", "[require]\nGLSL >= 1.10\n[vertex shader]\nvoid other() {}\n[test]\nlink error");
    scratch.expect(1, "export c.shader_test --target spirv --driver lavapipe").says("refused as it expects");
}
