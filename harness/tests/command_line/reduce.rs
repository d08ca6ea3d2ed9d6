//! `reduce` on faults of a driver, and what it refuses. The test program `cases` has it on faults of the translator.

use crate::fixture::{CRASH, FLAKE, HANG, Scratch, compute, failing, passing, wait_until};

const FAULTY: &str = "--target native --driver f=faulty.json --jobs 1";

/// A case of `compute` with more in it.
fn padded(groups: u32) -> String {
    compute(groups, Some(7)).replace("{ value = 7u; }", "{ uint padding = 3u; padding += 4u; value = padding; }")
}

#[test]
fn a_crash_needs_only_what_crashes() {
    let scratch = Scratch::with(&[("a.amber", &padded(CRASH)), ("a.reduced.amber", "mine")]).with_faulty_driver();
    scratch.expect(0, &format!("reduce a.amber {FAULTY}")).says("a.reduced-2.amber@native/f: Crash");
    let text = scratch.read("a.reduced-2.amber");
    assert!(
        text.contains("void main() {}") && text.contains("RUN pipeline 101 1 1") && !text.contains("BUFFER"),
        "{text}"
    );
    assert_eq!((scratch.read("a.amber"), scratch.read("a.reduced.amber")), (padded(CRASH), "mine".into()));
}

#[test]
fn a_flaky_wrong_result_gets_several_tries_and_fresh_expectations() {
    let scratch = Scratch::with(&[("a.amber", &padded(FLAKE))]).with_faulty_driver();
    scratch.expect(0, &format!("reduce a.amber {FAULTY} --control lavapipe")).says("in 10 of 20 runs");
    let text = scratch.read("a.reduced.amber");
    assert!(
        text.contains("value = 1") && text.contains("EXPECT out IDX 0 EQ 1") && !text.contains("padding"),
        "{text}"
    );
    assert!(text.contains("It passes on reference and native/lavapipe."), "{text}");
    scratch.expect(0, "run a.reduced.amber --target native,reference --driver lavapipe");
}

#[test]
fn an_interrupt_leaves_a_case_that_fails() {
    let scratch = Scratch::with(&[("a.amber", &padded(HANG))]).with_faulty_driver();
    let mut child = scratch
        .command(&format!("reduce a.amber {FAULTY} --timeout 1"))
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    assert!(wait_until(|| scratch.path("a.reduced.amber").exists()));
    assert!(std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(scratch.read("a.reduced.amber").contains("RUN pipeline 102 1 1"));
}

#[test]
fn undefined_behaviour_is_refused_or_is_itself_reduced() {
    let text = passing()
        .replace("{ value = 7u; }", "{ uint unset, padding = 2u; value = unset * 0u + unset + padding + 100u; }");
    let scratch = Scratch::with(&[("a.amber", &text)]);
    scratch.expect(1, "reduce a.amber --target native --driver lavapipe").says("not defined").says("--allow-undefined");
    scratch.expect(0, "reduce a.amber --target reference").says("undefined behaviour");
    assert!(!scratch.read("a.reduced.amber").contains("padding"));
}

#[test]
fn what_cannot_be_reduced_is_refused() {
    let scratch =
        Scratch::with(&[("pass.amber", &passing()), ("wrong.amber", &failing()), ("bad.amber", "#!amber\nRUN")]);
    let refused = |arguments: &str, cause| {
        _ = scratch.expect(1, &format!("reduce {arguments} --target spirv --driver lavapipe")).says(cause)
    };
    refused("pass.amber --repeat 1", "nothing to reduce");
    refused("wrong.amber", "no control gets the result that it expects");
    refused("bad.amber", "cannot be read");
    refused(".", "name one case");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 3);
}
