//! Where C++ and MSL differ, the emulation must follow MSL: in what it refuses, and in what it computes.

use std::env;
use std::process::Command;

use shaderproof::route::msl::emulation::{TOOLCHAIN, check_linkage};
use shaderproof_translator::back::msl::Version;

use crate::{build, run, script};

const HEADER: &str = "#include <metal_stdlib>\nusing namespace metal;\n";

/// A kernel with the ten integers `n`, which start as -7, 2, 0, the largest, and zeros.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{HEADER}{declarations}\nkernel void k(device int* n [[buffer(0)]], uint i [[thread_position_in_grid]]) {{ {body} }}"
    )
}

/// Runs a kernel on two threads, and expects the integers from the fifth on.
fn computes(body: &str, expected: &str) -> Result<(), String> {
    let text = format!(
        "#!amber
        SHADER compute s GLSL\n#version 450\nvoid main() {{}}\nEND
        BUFFER n DATA_TYPE int32 DATA -7 2 0 2147483647 0 0 0 0 0 0 END
        PIPELINE compute p\nATTACH s\nBIND BUFFER n AS storage DESCRIPTOR_SET 0 BINDING 0\nEND
        RUN p 1 1 1
        EXPECT n IDX 16 EQ {expected}"
    );
    run(&script(&text), &kernel("", body), [2, 1, 1], &TOOLCHAIN)
}

#[track_caller]
fn refuses(code: &str, reason: &str) {
    let Err(message) = build(code, Version::V2_0) else { panic!("it accepts:\n{code}") };
    assert!(message.contains(reason), "{reason:?} is not in:\n{message}");
}

#[test]
fn a_vector_is_clamped_between_scalars() {
    computes("int2 v = int2(clamp(float2(n[0], n[1]), -3.0, 1.0)); n[4] = v.x; n[5] = v.y;", "-3 1").unwrap();
}

#[test]
fn results_are_msls_where_cpp_would_differ() {
    let body = "
        threadgroup int shared[2];
        shared[i] = 10 + i;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (i == 1) return;
        n[4] = int(float4(int4(n[0])).z);
        n[5] = int2(int2(n[0], n[1]) < int2(0)).x;
        n[6] = sizeof(1.0) + 10 * sizeof(1.0h) + 100 * sizeof(float3) + 10000 * sizeof(packed_float3);
        n[7] = shared[1];
        n[8] = n[1] / n[2] * 0 + (uint2(1) << uint2(33)).y;
        n[9] = isnan(mix(0.0, 1.0, float(n[1])));";
    computes(body, "-7 1 121624 11 2 1").unwrap();
    assert!(computes(body, "-7 -1").is_err());
}

#[test]
fn names_may_be_qualified_in_place_of_a_using_directive() {
    let code = "#include <metal_stdlib>\nusing metal::uint;
        kernel void k(device metal::float4* n [[buffer(0)]], metal::uint3 i [[thread_position_in_grid]]) {
            n[i.x] = metal::abs(n[0]);
        }";
    build(code, Version::V2_0).unwrap();
    refuses(&code.replace("metal::abs", "metal::abs(metal::float4x4()[0]) + float4x4()[0] + metal::abs"), "float4x4");
}

/// Undefined behaviour ends the process, so each case runs in one of its own.
#[test]
fn undefined_results_end_the_run() {
    const BODY: &str = "SHADERPROOF_TEST_KERNEL";
    if let Ok(body) = env::var(BODY) {
        return computes(&body, "0").unwrap();
    }
    for (body, reason) in [("n[9] = n[3] + n[1];", "signed integer overflow"), ("n[9] = n[0] % n[1];", "the remainder")]
    {
        let arguments = ["--exact", "strictness::undefined_results_end_the_run"];
        let output = Command::new(env::current_exe().unwrap()).args(arguments).env(BODY, body).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && printed.contains(&format!("undefined in MSL: {reason}")), "{printed}");
    }
}

#[test]
fn address_spaces_are_checked() {
    for (declarations, body, reason) in [
        ("int count;", "", "must be in the constant address space"),
        ("void f(int& x) {}", "", "has an address space exactly if"),
        ("void f(thread int& x) {}", "f(n[0]);", "in another address space"),
        ("void f(device int& x) {}", "threadgroup int x; f(x);", "in another address space"),
        ("void f() { threadgroup int x; }", "", "only a kernel declares"),
        ("", "threadgroup int x = 0;", "without initializers"),
        ("", "int x; int& y = x;", "needs an address space"),
        ("", "*(uint*)&n[0] = 1;", "needs an address space"),
        ("", "*(threadgroup uint*)&n[0] = 1;", "device memory is cast"),
        ("constant int c = 1;", "c = 2;", "const-qualified"),
    ] {
        refuses(&kernel(declarations, body), reason);
    }
}

#[test]
fn the_language_and_its_library_are_no_wider_than_specified() {
    for (declarations, body, reason) in [
        ("", "double d;", "MSL has no `double`"),
        ("int f(int x) { return f(x); }", "", "cannot call itself"),
        ("", "long x = 0;", "needs Metal 2.2"),
        ("", "n[0] = simd_sum(1);", "needs Metal 2.1"),
        ("", "n[0] = dfdx(1.0);", "only a fragment function"),
        ("", "n[0] = __builtin_clz(1);", "is reserved"),
        ("#include <stdio.h>", "", "no header"),
        ("", "if constexpr (true) {}", "C++17"),
        ("", "float4 v = int4(1);", "no viable conversion"),
        ("", "float4 v = float4(float2(1), 1);", "every component once"),
        ("", "float2 v; v.xx = v;", "assigned twice"),
        ("", "float2 v; n[0] = v.z;", "no such component"),
        ("void f(thread float& x) {}", "float2 v; f(v.x);", "no matching function"),
        ("", "n[0] = min(n[0], 1u);", "no matching function"),
        ("", "n[0] = length(1.0);", "no matching function"),
        ("", "n[0] = as_type<int>(float2(1));", "keeps the size"),
        ("", "atomic_fetch_add_explicit(n, 1, memory_order_relaxed);", "no matching function"),
        ("constant int c [[function_constant(0)]];", "int a[c];", "variable length array"),
        ("void f(texture2d<float> t) { t.write(float4(0), uint2(0)); }", "", "cannot be written"),
        ("void f(texture2d<float> t) { t.read(int2(0)); }", "", "no matching member function"),
        ("void f(texturecube<float> t, sampler s) { t.sample(s, float3(0), int3(0)); }", "", "no such sample"),
    ] {
        refuses(&kernel(declarations, body), reason);
    }
}

#[test]
fn attributes_are_checked() {
    for (code, reason) in [
        ("kernel void k(int3 i [[thread_position_in_grid]]) {}", "the type of thread_position_in_grid"),
        ("kernel void k(uint i [[vertex_id]]) {}", "no attribute that the emulation knows"),
        ("kernel void k(device int* a [[buffer(0)]], device int* b [[buffer(0)]]) {}", "used twice"),
        ("kernel void k(device int* a [[buffer(31)]]) {}", "there are 31 buffers"),
        ("struct O { float4 c [[user(locn0)]]; }; vertex O v() { return {}; }", "needs a position"),
        ("struct I { float2x2 m [[user(locn0)]]; }; fragment void f(I i [[stage_in]]) {}", "only scalars and vectors"),
        (
            "struct O { float d [[depth(any)]]; }; [[early_fragment_tests]] fragment O f() { return {}; }",
            "gives no depth",
        ),
    ] {
        refuses(&format!("{HEADER}{code}"), reason);
    }
    let varying = |ty: &str| [("locn0".to_owned(), ty.to_owned())];
    assert!(check_linkage(&varying("float4"), &varying("float4")).is_ok());
    assert!(check_linkage(&varying("float4"), &varying("float2")).is_err());
}
