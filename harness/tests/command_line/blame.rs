//! Whose fault each failure is said to be.

use std::os::unix::fs::PermissionsExt;

use crate::fixture::{CRASH, FLAKE, HANG, Scratch, compute, expect, failing, passing};

/// The party and the sentence of each result.
fn blames(scratch: &Scratch) -> Vec<String> {
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let results = scratch.json()["results"].as_array().unwrap().clone();
    results.iter().map(|result| format!("{}: {}", text(&result["blame"]), text(&result["evidence"]))).collect()
}

#[track_caller]
fn assert_blames(scratch: &Scratch, starts: &[&str]) {
    let blames = blames(scratch);
    let is_right = blames.len() == starts.len() && blames.iter().zip(starts).all(|(all, start)| all.starts_with(start));
    assert!(is_right, "{blames:#?}");
}

#[test]
fn a_wrong_case_is_blamed_on_every_target() {
    let undefined = passing().replace("value = 7u;", "value = 1u / value + 9u;");
    let scratch = Scratch::with(&[
        ("a-expects-too-much.amber", &failing()),
        ("b-invalid.amber", &passing().replace("7u", "seven")),
        ("c-passes.amber", &passing()),
        ("d-undefined.amber", &undefined),
        ("e-unreadable.amber", "#!amber\nNO_SUCH_COMMAND\n"),
    ]);
    scratch
        .expect(1, "run . --target native,reference,spirv,wgsl --driver lavapipe")
        .says("Blame: the case. native/lavapipe and reference/cpu, which share no compiler, fail in the same way.")
        .says("Blame for the failures: the case: 16");
    let starts =
        ["case: native/", "case: native/lavapipe ", ": ", "case: The interpreter finds", "case: The case cannot"];
    assert_blames(&scratch, &starts.map(|start| [start; 4]).concat());
    let controls = &scratch.json()["results"][2]["controls"];
    assert_eq!((&controls["native/lavapipe"], &controls["reference/cpu"]), (&"Fail".into(), &"Fail".into()));
}

#[test]
fn a_driver_that_drops_work_or_crashes_is_blamed_with_or_without_a_translator() {
    let scratch = Scratch::with(&[("case.amber", &passing())]).with_faulty_driver();
    scratch.expect(1, "run . --target native,spirv --driver f=faulty.json --driver-env f:FAULTY_IDLE=1");
    assert_blames(
        &scratch,
        &["driver: native/f fails with no translator in the way, and it passes on reference/cpu"; 2],
    );

    scratch.write("case.amber", compute(CRASH, Some(7)));
    scratch.run_faulty(1, "");
    assert_blames(&scratch, &["driver: "]);
}

#[test]
fn a_flake_is_undecided() {
    let scratch = Scratch::with(&[("case.amber", &compute(FLAKE, Some(7)))]).with_faulty_driver();
    scratch.run_faulty(0, "");
    assert_blames(&scratch, &["undecided: It passed in another attempt"]);
}

#[test]
fn a_compiler_that_crashes_is_blamed() {
    let dxc = "#!/bin/sh\n[ \"$1\" != --version ] || exec echo mock\nkill -SEGV $$\n";
    let scratch = Scratch::with(&[("case.amber", &passing()), ("dxc", dxc)]);
    std::fs::set_permissions(scratch.path("dxc"), PermissionsExt::from_mode(0o755)).unwrap();
    expect(1, scratch.command("run . --target hlsl --driver lavapipe").env("SHADERPROOF_HLSL_COMPILER", "./dxc"));
    assert_blames(&scratch, &["outside-compiler: The compiler crashed"]);
}

#[test]
fn no_control_runs_what_is_skipped_or_known_to_hang() {
    let scratch = Scratch::with(&[
        ("case.amber", &compute(HANG, Some(7))),
        ("baseline", "case.amber@spirv/f,Timeout\n"),
        ("skips", "@native/f\n"),
    ])
    .with_faulty_driver();
    let run = "run . --target spirv --driver f=faulty.json --driver-env f:FAULTY_PIDS=pids --timeout 3 --reruns 0";
    for (status, options) in [(0, "--baseline baseline"), (1, "--skips skips")] {
        scratch.write("pids", "");
        scratch.expect(status, &format!("{run} {options}"));
        assert_eq!(scratch.read("pids").matches("hanging").count(), 1, "{options}");
    }
}

#[test]
fn control_runs_can_be_limited() {
    let scratch =
        Scratch::with(&[("a.amber", &failing()), ("b.amber", &failing()), ("known", "a.amber@native/lavapipe,Fail")]);
    for (which, starts) in [("all", ["case: "; 2]), ("surprises", [": ", "case: "]), ("none", [": "; 2])] {
        scratch.run(1, &format!("--baseline known --blame {which}"));
        assert_blames(&scratch, &starts);
    }
}
