//! What is kept from the Vulkan driver, and what the translator's refusals become.

use crate::fixture::{PICTURE, Scratch, passing};

/// Runs `case` on `target` beside one that passes, and checks its status, its step and a part of its reason.
#[track_caller]
fn assert_stops(case: &str, target: &str, [status, step, reason]: [&str; 3]) {
    let scratch = Scratch::with(&[("a.amber", case), ("b.amber", &passing())]);
    scratch.expect(i32::from(status == "Fail"), &format!("run . --target {target} --driver lavapipe"));
    let results = &scratch.json()["results"];
    assert_eq!([&results[0]["status"], &results[0]["step"], &results[1]["status"]], [status, step, "Pass"]);
    assert!(results[0]["reason"].as_str().unwrap().contains(reason), "{}", results[0]);
}

#[test]
fn a_shader_that_does_not_match_its_pipeline_fails() {
    for (old, new, reason) in [
        ("BINDING 0", "BINDING 1", "set 0, binding 0, but nothing is bound there"),
        ("AS storage", "AS uniform", "but a UniformBuffer is bound there"),
        ("ATTACH main", "ATTACH main ENTRY_POINT other", "no Compute entry point named other"),
        ("value; };\nvoid main() { ", "value; } a[2];\nvoid main() { a[1].", "only 1 of its 2 elements are bound"),
        ("void main() { value = 7u", "layout(push_constant) uniform P { uint p; };\nvoid main() { value = p", "push"),
    ] {
        assert_stops(&passing().replace(old, new), "native", ["Fail", "pipeline", reason]);
    }
}

#[test]
fn a_draw_past_its_vertex_data_fails() {
    let case = PICTURE
        .replace("PIPELINE", "BUFFER corner DATA_TYPE vec2<float> DATA 0 0 END\nPIPELINE")
        .replace("  FRAMEBUFFER_SIZE", "VERTEX_DATA corner LOCATION 0 RATE instance\nFRAMEBUFFER_SIZE")
        .replace("DRAW_RECT POS 0 0 SIZE 8 8", "DRAW_ARRAY AS LINE_LIST INSTANCE_COUNT 2");
    assert_stops(&case, "native", ["Fail", "pipeline", "a.amber:17: the draw reads past the end of the vertex buffer"]);
}

#[test]
fn what_the_device_lacks_is_a_skip_that_names_it() {
    let samples = PICTURE.replace("B8G8R8A8_UNORM", "B8G8R8A8_UNORM SAMPLES 64");
    assert_stops(&samples, "native", ["Skip", "pipeline", "B8G8R8A8_UNORM with 64 samples"]);
    let sets = passing().replace("DESCRIPTOR_SET 0", "DESCRIPTOR_SET 63");
    assert_stops(&sets, "native", ["Skip", "pipeline", "maxBoundDescriptorSets"]);
}

#[test]
fn what_the_translator_leaves_out_is_a_skip_that_names_it() {
    let pointers = "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Far { uint far; };
        layout(binding = 0) buffer Out { uint value; Far pointer; };";
    let case = passing().replace("layout(binding = 0) buffer Out { uint value; };", pointers);
    let target = "spirv --via glslang";
    assert_stops(&case.replace("7u", "pointer.far"), target, ["Skip", "translate", "buffer device addresses"]);
}

#[test]
fn a_translation_error_fails_with_the_shaders_place() {
    let case = passing().replace("ATTACH main", "ATTACH main ENTRY_POINT other");
    assert_stops(&case, "spirv --via glslang", ["Fail", "translate", "a.amber:3: shader main: there is no"]);
}

#[test]
fn subgroup_operations_in_a_stage_without_them_are_a_skip() {
    let vertex = "GLSL TARGET_ENV spv1.3\n#version 450\n#extension GL_KHR_shader_subgroup_vote : require
        layout(location = 0) in vec4 at; void main() { gl_Position = subgroupAny(at.x < 2.0) ? at : -at; }\nEND";
    assert_stops(
        &PICTURE.replace("PASSTHROUGH", vertex),
        "native",
        ["Skip", "pipeline", "subgroup operations in the Vertex"],
    );
}
