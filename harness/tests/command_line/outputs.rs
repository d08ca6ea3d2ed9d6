//! Result names, the result files, and the output folder.

use std::os::unix::fs::symlink;

use std::process::Command;

use crate::fixture::{Scratch, expect, failing, passing};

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
        let shaders: Vec<_> = saved.filter(|path| path.contains("/main.") && !path.contains(".source.")).collect();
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
    assert!(scratch.read("results/artifacts/a.amber/native/lavapipe/out.expected.txt").ends_with("\n8\n"));
    assert!(scratch.read("results/artifacts/a.amber/native/lavapipe/main.source.glsl").contains("value = 7u"));

    scratch.write("results/artifacts/a.amber/notes.txt", "mine too");
    scratch.write("a.amber", passing());
    scratch.write("results/failures.csv", "# Edited");
    scratch.run(0, "").says("results/failures.csv has changed since a run wrote it");
    assert_eq!(scratch.read("results/failures.csv.edited-1"), "# Edited");
    assert!(!scratch.run(0, "").0.contains("has changed"));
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

#[test]
fn a_foreign_file_where_an_artifact_would_go_survives_every_run() {
    let mine = "results/artifacts/a.amber/native/lavapipe/out.actual.txt";
    let scratch = Scratch::with(&[("a.amber", &failing()), (mine, "mine"), ("results/res", "mine")]);
    scratch.write("results/.shaderproof-files", "res");
    for options in ["", "--resume", ""] {
        scratch.run(1, options).says("out.actual.txt was not written by a run");
        assert_eq!([scratch.read(mine), scratch.read("results/res")], ["mine"; 2]);
    }
}

#[test]
fn hostile_names_stay_text_and_their_command_reproduces_them() {
    let long = format!("{}.amber", ",".repeat(120));
    let names = ["=1+1,\"<b>&'$(touch owned)\u{1b}[31m\n.amber", "-x `y` *.amber", &long];
    let case = failing().replace("main GLSL", "<i>\u{7}&.. GLSL").replace("ATTACH main", "ATTACH <i>\u{7}&..");
    let scratch = Scratch::with(&names.map(|name| (name, &*case)));
    let printed = scratch.expect(1, "run . --target spirv --driver lavapipe");
    assert!(!printed.0.contains(['\u{1b}', '\u{7}']), "{}", printed.0);

    let csv = scratch.read("results/results.csv");
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 3);
    for (row, result) in rows.iter().zip(scratch.json()["results"].as_array().unwrap()) {
        assert_eq!([&result["name"], &result["status"], &result["step"]], [&row[0], &row[1], "compare"]);
        assert!(row.len() == 3 && row[0].starts_with('%'));
        assert_eq!(result["roles"].as_array().unwrap()[..3], ["source", "emitted", "actual"]);
        for path in result["artifacts"].as_array().unwrap().iter().map(|path| path.as_str().unwrap()) {
            assert!(
                !path.contains(['"', '<', '>', '*', '\n']) && scratch.path("results").join(path).is_file(),
                "{path}"
            );
        }
        let script = format!("shaderproof() {{ \"$0\" \"$@\"; }}; {}", result["command"].as_str().unwrap());
        let arguments = ["-c", &script, env!("CARGO_BIN_EXE_shaderproof")];
        expect(1, Command::new("bash").args(arguments).current_dir(scratch.path("")));
        assert_eq!(scratch.read("results-alone/failures.csv"), format!("{},Fail\n", &row[0]));
    }
    assert!(!scratch.path("owned").exists());
    scratch.expect(0, "baseline results known.txt --limit-to message");
    scratch.expect(0, "run . --target spirv --driver lavapipe --baseline known.txt");
}

/// A limit on the size of files stands in for the disk: each write past it fails.
#[test]
fn a_write_that_fails_is_an_error_and_the_run_can_be_resumed() {
    let scratch = Scratch::with(&[]);
    (0..12).for_each(|number| scratch.write(&format!("{number}.amber"), passing()));
    let run = "run . --target native --driver lavapipe --jobs 1 --driver-env lavapipe:MESA_SHADER_CACHE_DISABLE=true";
    scratch.expect(0, run);
    let (whole, size) = (scratch.timeless("results"), scratch.read("results/results.json").len());
    // In the journal's header, among its results, and in results.json after the last case.
    for limit in [200, size / 2, size - 100] {
        let script = format!("trap '' XFSZ; exec prlimit --fsize={limit} \"$0\" {run}");
        let mut command = Command::new("bash");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_shaderproof")]);
        let printed = expect(1, command.current_dir(scratch.path("")));
        assert!(!printed.says("File too large").0.contains("All as expected"));
        scratch.expect(1, "merge results --output merged");
        scratch.expect(0, &format!("{run} --resume"));
        assert_eq!(scratch.timeless("results"), whole);
    }
}

#[test]
fn the_first_results_ever_written_still_open() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("old/results.json", include_str!("first-results.json"))]);
    scratch.expect(0, "baseline old known.txt --limit-to version,step");
    assert_eq!(scratch.read("known.txt"), "b.amber@spirv/lavapipe,Fail,version=22.3.6,step=compare\n");
    scratch.expect(1, "merge old --output merged").says("main.spv: No such file");
    for name in ["main.spv", "out.actual.txt"] {
        scratch.write(&format!("old/artifacts/b.amber/spirv/lavapipe/{name}"), "");
    }
    scratch.expect(1, "merge old --output merged").says("Pass: 1, Fail: 1, Skip: 1");
    assert_eq!(scratch.json_in("merged")["results"], scratch.json_in("old")["results"]);
    scratch.run(0, "--reuse old");
}
