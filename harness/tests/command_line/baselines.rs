//! Statuses and exit statuses, with and without a baseline.

use crate::fixture::{Scratch, failing, passing, skipped};

#[test]
fn failures_csv_serves_as_a_baseline() {
    let scratch = Scratch::with(&[("bad.amber", &failing()), ("good.amber", &passing()), ("skip.amber", &skipped())]);
    scratch.run(1, "").says("Fail bad.amber@native/lavapipe").says("--baseline");
    let failures = scratch.read("results/failures.csv");
    assert_eq!(failures, "bad.amber@native/lavapipe,Fail\n");

    scratch.write("known.txt", failures);
    scratch.run(0, "--baseline known.txt").says("All as expected");
    assert_eq!(
        scratch.statuses(),
        [
            "bad.amber@native/lavapipe,ExpectedFail",
            "good.amber@native/lavapipe,Pass",
            "skip.amber@native/lavapipe,Skip"
        ]
    );
    assert_eq!(scratch.read("results/failures.csv"), "");
}

#[test]
fn improvements_alone_exit_with_2() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("known.txt", "a.amber@native/lavapipe,Fail")]);
    scratch.run(2, "--baseline known.txt").says("Update your baseline");
    assert_eq!(scratch.read("results/failures.csv"), "a.amber@native/lavapipe,UnexpectedImprovement(Pass)\n");
    scratch.write("b.amber", failing());
    scratch.run(1, "--baseline known.txt");
}

#[test]
fn baselines_are_read_as_users_save_them() {
    let scratch = Scratch::with(&[
        ("a.amber", &failing()),
        ("b é.amber", &failing()),
        ("first.txt", "\u{FEFF}# A comment, with a comma\r\n\r\n a.amber@native/lavapipe , Fail \r\n"),
        ("second.txt", ",,\n\"b é.amber@native/lavapipe\",\"Fail\",0.1"),
    ]);
    scratch.run(0, "--baseline first.txt --baseline second.txt").says("ExpectedFail: 2");
}

#[test]
fn a_malformed_baseline_gives_its_line() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for (text, message) in [
        ("# A comment\na.amber@native/lavapipe", "known.txt:2: expected CASE@TARGET/DRIVER,Status"),
        ("a.amber,Fail", "known.txt:1: expected CASE@TARGET/DRIVER,Status"),
        ("a.amber@native/lavapipe,Flail", "known.txt:1: unknown status \"Flail\""),
        ("a@b/c,Fail\na@b/c,Crash", "known.txt:2: a@b/c is already listed at known.txt:1"),
    ] {
        scratch.write("known.txt", text);
        scratch.run(1, "--baseline known.txt").says(message);
    }
    scratch.run(1, "--baseline absent.txt").says("absent.txt: No such file");
}
