//! Finding, naming and configuring drivers.

use crate::fixture::{PICTURE, Scratch, expect, passing};

#[test]
fn without_a_driver_it_says_what_to_install() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for arguments in ["run .", "run . --target spirv,reference", "devices"] {
        let nowhere = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
            .map(|name| (name, scratch.path("absent.json")));
        expect(1, scratch.command(arguments).envs(nowhere)).says("mesa-vulkan-drivers").says("libegl-mesa0");
    }
}

#[test]
fn reference_needs_no_driver_and_no_outside_compiler() {
    let picture = format!("{PICTURE}EXPECT framebuffer IDX 1 2 SIZE 1 1 EQ_RGBA 16 32 0 255");
    let scratch = Scratch::with(&[("a.amber", &passing()), ("b.amber", &picture)]);
    let nowhere =
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES", "SHADERPROOF_TOOLS", "PATH"];
    expect(0, scratch.command("run . --target reference").envs(nowhere.map(|name| (name, scratch.path("absent")))));
    assert_eq!(scratch.statuses(), ["a.amber@reference/cpu,Pass", "b.amber@reference/cpu,Pass"]);
}

#[test]
fn the_cpu_engine_joins_the_drivers_that_are_named() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    scratch.expect(0, "run . --target native,reference --driver lavapipe");
    assert_eq!(scratch.statuses(), ["a.amber@native/lavapipe,Pass", "a.amber@reference/cpu,Pass"]);
    scratch.expect(1, "run . --target spirv --driver cpu").says("the target spirv runs on Vulkan");
}

#[test]
fn a_missing_driver_or_target_is_an_error() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("other.json", "{}")]);
    scratch.run(1, "--driver voodoo").says("--driver voodoo: no such device among");
    scratch.run(1, "--driver old=absent.json").says("absent.json: No such file");
    scratch.run(1, "--driver other.json").says("not a driver's JSON manifest");
    scratch.run(1, "--driver LLVM").says("two drivers are named lavapipe");
    scratch.run(1, "--driver-env other:A=1").says("--driver-env names other");
    scratch.run(1, "--driver-env lavapipe:SHADERPROOF_TOOLS=nowhere").says("the target native cannot run on lavapipe");
    assert!(!scratch.path("results").exists());
}

#[test]
fn devices_lists_drivers_targets_and_compilers() {
    Scratch::with(&[])
        .expect(0, "devices")
        .says("lavapipe")
        .says("native, spirv, spirv+wgpu, vulkan-glsl")
        .says("glslang")
        .says("llvmpipe (default)")
        .says("native, glsl, essl, wgsl+gl");
}

#[test]
fn each_driver_gets_its_own_environment() {
    let suite = "[drivers.idle]\nfile = '../faulty.json'\nenv = { FAULTY_IDLE = '1' }";
    let scratch = Scratch::with(&[("suite/a.amber", &passing()), ("suite/suite.toml", suite)]).with_faulty_driver();
    let drivers = "--driver idle --driver one=faulty.json --driver two=faulty.json --driver-env two:FAULTY_IDLE=1";
    scratch.expect(1, &format!("run suite --target native {drivers} --driver faulty.json"));
    assert_eq!(
        scratch.statuses(),
        [
            "a.amber@native/idle,Fail",
            "a.amber@native/lavapipe,Pass",
            "a.amber@native/one,Pass",
            "a.amber@native/two,Fail"
        ]
    );
}
