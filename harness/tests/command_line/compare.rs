//! `shaderproof compare`.

use std::fs;

use crate::fixture::{FLAKE, PICTURE, Scratch, change_one_pixel, compute, failing, passing, skipped};

const RUN: &str = "run . --target native --blame none";

/// The name, the change and what else differs, of each row of `changes.csv`.
fn changes(scratch: &Scratch) -> Vec<String> {
    let rows = csv::Reader::from_path(scratch.path("changes.csv")).unwrap().into_records().map(Result::unwrap);
    rows.map(|row| format!("{} {} {}", row[0].split('.').next().unwrap(), &row[1], &row[4]).trim().into()).collect()
}

#[test]
fn a_changed_case_is_not_taken_for_a_change_of_the_driver() {
    let (pass, fail, skip) = (passing(), failing(), skipped());
    let before = [("a", &pass), ("b", &fail), ("c", &pass), ("d", &skip), ("e", &fail), ("f", &pass), ("same", &fail)];
    let scratch = Scratch::with(&[]);
    before.iter().for_each(|(name, text)| scratch.write(&format!("{name}.amber"), text));
    scratch.expect(1, &format!("{RUN} --driver lavapipe --output old"));
    scratch.expect(0, "compare old old").says("No result has changed (both runs have 7 results)");

    let after = [("a", &fail), ("b", &pass), ("c", &skip), ("d", &pass), ("e", &skip), ("g", &pass), ("h", &fail)];
    after.iter().for_each(|(name, text)| scratch.write(&format!("{name}.amber"), text));
    fs::remove_file(scratch.path("f.amber")).unwrap();
    // Neither a baseline nor another label is a change.
    scratch.write("known.txt", "same.amber@native/renamed,Fail\n");
    scratch.expect(1, &format!("{RUN} --driver renamed=lavapipe --baseline known.txt"));
    let summary = scratch.read("results/summary.md");
    let printed = scratch.expect(1, "compare old results --csv changes.csv --no-report");
    printed
        .says("Began to fail: 1\n      1  Pass -> Fail in compare: wrong values in a buffer\n")
        .says("What else differs: only the case.\n           a.amber@native/renamed\n")
        .says("The case or its references, in 5 of 6 results");
    assert!(!printed.0.contains("bisect") && !printed.0.contains("driver"), "{}", printed.0);
    let wanted = "a broken case,b fixed case,c skipped case,d unskipped case,e hidden case,g new,h new-failure,f gone";
    assert_eq!(changes(&scratch).join(","), wanted);
    assert_eq!(scratch.read("results/summary.md"), summary);

    scratch.expect(2, "compare old results --fail-on drifted,worse").says("The report is results/report/index.html");
    assert!(scratch.read("results/summary.md").contains("- **1** Is gone: `Pass`\n  - `f.amber@native/lavapipe`\n"));
    scratch.expect(1, "compare old results --fail-on nothing").says("possible values: broken, ");
}

#[test]
fn drivers_pair_by_label_only_where_a_run_has_several() {
    let scratch = Scratch::with(&[("a.amber", &passing())]).with_faulty_driver();
    let (good, idle) = ("--driver good=faulty.json", "--driver idle=faulty.json --driver-env idle:FAULTY_IDLE=1");
    scratch.expect(0, &format!("run . --target native,reference {good} --output old"));
    scratch.expect(1, &format!("run . --target native,reference {idle} --output new"));
    scratch
        .expect(1, "compare old new --csv changes.csv")
        .says("FAULTY_IDLE of good=idle: none -> 1")
        .says("`shaderproof bisect` finds")
        .says("broken: 1 (both runs have 2 results)");
    assert_eq!(changes(&scratch), ["a broken driver"]);
    scratch.expect(2, "compare new old").says("fixed: 1");

    scratch.expect(1, &format!("{RUN} {good} {idle} --output both"));
    scratch.expect(1, "compare old both").says("new-failure: 1, gone: 1").says("Only the new run has the driver idle");
    scratch.expect(1, "compare both both --pair good=idle").says("\nbroken: 1 (both runs have 1 results)");
    scratch.expect(0, "compare new both --pair idle=idle");
    scratch
        .expect(1, "compare old both --pair bad=idle")
        .says("--pair names bad, but the drivers in old are cpu, good");
}

#[test]
fn runs_that_prove_nothing_are_never_green() {
    let scratch = Scratch::with(&[("a.amber", &skipped()), ("b.amber", &failing()), ("c.amber", &failing())]);
    scratch.expect(1, "run a.amber --target native --driver lavapipe --output skips");
    scratch.expect(1, "compare skips skips").says("nothing was judged");
    scratch.expect(1, "run b.amber --target reference --output other");
    scratch.expect(1, "compare skips other").says("no result in common");
    scratch.expect(1, &format!("{RUN} --driver lavapipe --jobs 1 --max-fails 1"));
    scratch.expect(1, "compare results results").says("results is incomplete: the run reached --max-fails 1");
    scratch.expect(1, "compare nowhere results").says("nowhere is not the output folder of a run");
}

#[test]
fn a_flake_is_no_regression_unless_the_run_forbade_it() {
    let scratch = Scratch::with(&[("a.amber", &compute(FLAKE, Some(7)))]).with_faulty_driver();
    scratch.expect(0, &format!("{RUN} --driver lavapipe --output old"));
    scratch.expect(0, &format!("{RUN} --driver f=faulty.json"));
    scratch.expect(2, "compare old results").says("wrong values in a buffer (flaky)").says("flaky: 1 (");
    scratch.expect(1, &format!("{RUN} --driver f=faulty.json --fail-on-flake"));
    scratch.expect(1, "compare old results").says("broken: 1 (");
}

#[test]
fn kept_outputs_give_the_size_of_a_drift() {
    let loose = compute(1, Some(7)).replace("EQ 7", "LE 7");
    let scratch = Scratch::with(&[("a.amber", &loose), ("b.amber", PICTURE)]).with_faulty_driver();
    let (good, idle) = (format!("{RUN} --driver f=faulty.json"), "--driver-env f:FAULTY_IDLE=1");
    scratch.expect(0, &format!("{good} --output old"));
    scratch.expect(0, &format!("{good} {idle}"));
    scratch
        .expect(2, "compare old results")
        .says("a.amber@native/f\n             `out` differs\n")
        .says("--keep-outputs");

    // A result that was reused from a run without them, and then from one with them, has its files.
    for _ in 0..2 {
        scratch.expect(0, &format!("{good} --output old --reuse old --keep-outputs"));
    }
    scratch.write("b.amber", PICTURE.replace("0.0, 1.0)", "gl_FragCoord.x < 1.0 ? 2.0 / 255.0 : 0.0, 1.0)"));
    scratch.expect(0, &format!("{good} {idle} --output shard --keep-outputs"));
    scratch.expect(0, "merge shard --output results");
    scratch
        .expect(1, "compare old results --fail-on drifted")
        .says("`out` differs in 1 of 1 elements, by up to 7\n")
        .says("`framebuffer` differs in 8 of 64 pixels, by up to 7.84e-3 (2 ulp)\n");
    assert!(scratch.read("results/report/details/0.js").contains(r#""elements":[[0,"0","7"]]"#));
    fs::remove_dir_all(scratch.path("old/artifacts")).unwrap();
    scratch.expect(2, "compare old results").says("`out` differs\n");
}

#[test]
fn a_reference_gives_the_size_of_a_drift_without_kept_outputs() {
    let rule = "[[reference]]\ncases = 'a*'\noutputs = 'out'\ntolerance = { absolute = 7 }\n\
        [[reference]]\ncases = 'b*'\noutputs = 'framebuffer'\ntolerance = { ulp = 3 }\n";
    let files = [("a.amber", &*compute(1, None)), ("b.amber", PICTURE), ("suite.toml", rule)];
    let scratch = Scratch::with(&files).with_faulty_driver();
    scratch.expect(0, "bless . --driver lavapipe --force");
    change_one_pixel(&scratch.path("reference-images/b.amber/framebuffer.png"), 3);
    scratch.expect(0, &format!("{RUN} --driver f=faulty.json --output old"));
    let distance = &scratch.json_in("old")["results"][1]["distances"]["framebuffer"];
    assert_eq!([&distance["differing"], &distance["of"], &distance["ulp"]], [1, 64, 3]);
    scratch.expect(0, &format!("{RUN} --driver f=faulty.json --driver-env f:FAULTY_IDLE=1"));
    scratch.expect(2, "compare old results").says("1 of 1 elements, by up to 7; it equalled its reference");
    scratch.expect(2, "compare results old").says("by up to 7; it now equals its reference").says("drifted: 1 (");
}
