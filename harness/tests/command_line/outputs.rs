//! Result names, the result files, and the output folder.

use std::os::unix::fs::symlink;

use crate::fixture::{Scratch, failing, passing};

#[test]
fn cases_are_named_from_the_nearest_suite_file() {
    let scratch = Scratch::with(&[
        ("loose/a,b@c%d é.AMBER", &passing()),
        ("suite/suite.toml", ""),
        ("suite/loops/break.amber", &passing()),
        ("suite/loops/._break.amber", "not a case"),
        ("suite/inner/suite.toml", ""),
        ("suite/inner/x.amber", &passing()),
    ]);
    symlink("..", scratch.path("suite/loops/up")).unwrap();
    scratch.expect(0, "run loose suite ./loose/../suite/loops/break.amber --target native --driver lavapipe");
    let names = ["loops/break.amber", "loose/a%2Cb%40c%25d é.AMBER", "x.amber"];
    assert_eq!(scratch.statuses(), names.map(|name| format!("{name}@native/lavapipe,Pass")));

    scratch.write("x.amber", passing());
    scratch.run(1, "").says("would both be named x.amber");
}

#[test]
fn via_glslang_is_part_of_each_translated_target() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for (options, target) in [("", "spirv"), ("--via glslang", "spirv+glslang")] {
        scratch.run(0, &format!("--target spirv {options}"));
        let results = scratch.json()["results"].take();
        assert_eq!(results[0]["name"], "a.amber@native/lavapipe");
        assert_eq!(results[1]["name"], format!("a.amber@{target}/lavapipe"));
    }
}

#[test]
fn results_json_has_versions_steps_and_hashes() {
    let other = passing().replace('7', "9");
    let scratch = Scratch::with(&[("a.amber", &passing()), ("b.amber", &failing()), ("c.amber", &other)]);
    scratch.run(1, "");
    let json = scratch.json();
    assert_eq!((&json["format"], &json["version"]), (&"shaderproof-results".into(), &1.into()));
    let driver = &json["drivers"][0];
    assert!(driver["device"]["driver-version"].as_str().unwrap().starts_with("Mesa"));
    assert!(driver["tools"]["glslang"].is_string());

    let [a, b, c] = [0, 1, 2].map(|index| &json["results"][index]);
    assert_eq!([&b["case"], &b["target"], &b["driver"], &b["step"]], ["b.amber", "native", "lavapipe", "compare"]);
    assert!(b["reason"].as_str().unwrap().contains("0x00000007"), "{b:#}");
    assert_eq!(a["outputs"]["out"].as_str().unwrap().len(), 16);
    assert_eq!(a["outputs"], b["outputs"]);
    assert_ne!(a["outputs"], c["outputs"]);
}

#[test]
fn each_translated_target_that_fails_leaves_its_shaders() {
    let scratch = Scratch::with(&[("a.amber", &failing())]);
    scratch.expect(1, "run . --driver lavapipe");
    for result in scratch.json()["results"].as_array().unwrap() {
        assert_ne!(result["status"], "Pass");
        let saved = result["artifacts"].as_array().into_iter().flatten().filter_map(|path| path.as_str());
        let shaders: Vec<_> = saved.filter(|path| path.contains("/main.")).collect();
        let is_translated = result["target"] != "native" && result["status"] == "Fail";
        assert_eq!(!shaders.is_empty(), is_translated, "{result:#}");
        assert!(shaders.iter().all(|path| scratch.path("results").join(path).metadata().unwrap().len() > 0));
    }
}

#[test]
fn a_run_replaces_its_own_files_and_no_others() {
    let scratch = Scratch::with(&[("a.amber", &failing()), ("results/notes.txt", "mine")]);
    scratch.run(1, "");
    assert!(scratch.read("results/artifacts/a.amber/native/lavapipe/out.actual.txt").ends_with("\n7\n"));

    scratch.write("results/artifacts/a.amber/notes.txt", "mine too");
    scratch.write("a.amber", passing());
    scratch.run(0, "");
    assert!(!scratch.path("results/artifacts/a.amber/native").exists());
    assert_eq!(scratch.read("results/notes.txt"), "mine");
    assert_eq!(scratch.read("results/artifacts/a.amber/notes.txt"), "mine too");
}

#[test]
fn other_files_survive_a_shared_name_or_a_damaged_ledger() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("data/results.csv", "mine")]);
    scratch.run(1, "--output data").says("data/results.csv was not written by a run");
    scratch.write("results/.shaderproof-files", "../data/results.csv\nlink/results.csv\n\n");
    symlink("../data", scratch.path("results/link")).unwrap();
    scratch.run(0, "");
    assert_eq!(scratch.read("data/results.csv"), "mine");
    scratch.run(1, "--output a.amber").says("a.amber: File exists");
}
