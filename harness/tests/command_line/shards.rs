//! Shards, `merge`, and several GPUs.

use std::fs;
use std::process::Stdio;

use crate::fixture::{FAULTY, HANG, Scratch, compute, failing, passing, skipped, wait_until};

fn suite() -> Scratch {
    let scratch = Scratch::with(&[("known.txt", "3.amber@native/lavapipe,Fail")]);
    let cases = [passing(), passing(), passing(), failing(), passing(), skipped(), passing(), failing()];
    (0..16).for_each(|number| scratch.write(&format!("{number}.amber"), &cases[number % cases.len()]));
    scratch
}

/// Runs one shard into a folder, whatever its exit status.
fn shard(scratch: &Scratch, shard: &str, folder: &str, options: &str) {
    let arguments = format!("run . --target native --driver lavapipe --shard {shard} --output {folder} {options}");
    scratch.command(&arguments).output().unwrap();
}

#[test]
fn four_shards_merged_equal_one_whole_run() {
    let scratch = suite();
    scratch.run(1, "--baseline known.txt --output whole");
    (1..=4).for_each(|number| shard(&scratch, &format!("{number}/4"), &format!("s{number}"), "--baseline known.txt"));
    scratch.expect(1, "merge s3 s1 s4 s2 --output results").says("Pass: 10, Fail: 3, Skip: 2, ExpectedFail: 1");
    assert_eq!(scratch.timeless("results"), scratch.timeless("whole"));
    for field in ["plan", "drivers"] {
        assert_eq!(scratch.json()[field], scratch.json_in("whole")[field]);
    }
    for file in ["failures.csv", "artifacts/7.amber/native/lavapipe/out.actual.txt"] {
        assert_eq!(scratch.read(&format!("results/{file}")), scratch.read(&format!("whole/{file}")));
    }

    // A case stays in its shard when others come and go.
    let before = scratch.timeless("s2");
    scratch.write("00.amber", passing());
    shard(&scratch, "2/4", "s2", "--baseline known.txt");
    assert!(!before.is_empty() && before.iter().all(|result| scratch.timeless("s2").contains(result)));
}

#[test]
fn merge_refuses_missing_doubled_and_mismatched_shards() {
    let scratch = suite();
    shard(&scratch, "1/2", "s1", "");
    scratch.expect(1, "merge s1 --output results").says("missing 1 of the 2 shards on lavapipe: 2/2");
    scratch.expect(1, "merge s1 ./s1 --output results").says("shard 1/2 is given twice");
    scratch.expect(1, "merge s1 s2 --output results").says("s2 is not the output folder of a run");
    for (part, options, message) in [
        ("2/3", "", "the number of shards is 2 in the first and 3 in the second"),
        ("2/2", "--target spirv", "the list of targets"),
        ("2/2", "--exclude ^4", "different paths, targets or filters"),
        ("2/2", "--baseline known.txt", "their baseline, flakes or skips files differ"),
        ("2/2", "--timeout 7", "--timeout is 60 in the first and 7"),
        ("2/2", "--driver other=lavapipe", "the list of drivers"),
    ] {
        shard(&scratch, part, "s2", options);
        scratch.expect(1, "merge s1 s2 --output results").says("s1 and s2 do not match").says(message);
    }

    shard(&scratch, "2/2", "s2", "");
    let json = scratch.read("s2/results.json");
    let first_result = json.lines().find(|line| line.contains("@native")).unwrap();
    for (text, message) in [
        (json.replace("Mesa ", "Mesa 1"), "the driver lavapipe is"),
        (json.replace("\"build\": \"", "\"build\": \"0"), "Shaderproof is"),
        (json.replace(first_result, ""), "and its shard has"),
        (json.replace("\"version\": 1", "\"version\": 2"), "this release reads"),
        (json[..json.len() / 2].into(), "not the results of a run"),
    ] {
        scratch.write("s2/results.json", text);
        scratch.expect(1, "merge s1 s2 --output results").says(message);
    }
    scratch.write("0.amber", passing() + "\n");
    shard(&scratch, "2/2", "s2", "");
    scratch.expect(1, "merge s1 s2 --output results").says("a case or a reference differs");
    scratch.expect(1, "merge s1 s2 --output ./s2").says("is both a shard and the --output");
    assert!(!scratch.path("results").exists() && scratch.path("s2/results.json").exists());
}

#[test]
fn merge_joins_drivers_and_copies_nothing_from_outside_a_shard() {
    let scratch = Scratch::with(&[("a.amber", &failing()), ("secret", "")]);
    scratch.expect(1, "run . --target native --driver one=lavapipe --output one");
    scratch.expect(1, "run . --target spirv --driver two=lavapipe --output two");
    scratch.expect(1, "merge one two --output results");
    assert_eq!(scratch.statuses(), ["a.amber@native/one,Fail", "a.amber@spirv/two,Fail"]);
    assert_eq!(scratch.json()["drivers"].as_array().unwrap().len(), 2);

    let artifact = "artifacts/a.amber/native/one/out.actual.txt";
    fs::remove_file(scratch.path("one").join(artifact)).unwrap();
    std::os::unix::fs::symlink(scratch.path("secret"), scratch.path("one").join(artifact)).unwrap();
    scratch.expect(1, "merge one --output results").says("is not a file of one");
    scratch.write("one/results.json", scratch.read("one/results.json").replace(artifact, "artifacts/../../secret"));
    scratch.expect(1, "merge one --output results").says("is not a file of one");
}

#[test]
fn different_gpus_run_side_by_side() {
    let scratch =
        Scratch::with(&[("a.amber", &compute(HANG, None)), ("b.amber", &compute(HANG, None))]).with_faulty_driver();
    let drivers = ["one", "two"].map(|label| {
        scratch.write(label, "");
        format!("--driver {label}=faulty.json --driver-env {label}:FAULTY_HARDWARE=1 --driver-env {label}:FAULTY_PIDS={label}")
    });
    let mut command = scratch.command(&format!("run . --target native --jobs 2 --timeout 600 {}", drivers.join(" ")));
    let mut runner = command.stdout(Stdio::null()).spawn().unwrap();
    let are_both_busy = wait_until(|| ["one", "two"].iter().all(|label| scratch.read(label).contains("hanging")));
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert!(are_both_busy);
}

#[test]
fn a_shard_may_be_empty_by_chance() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("b.amber", &passing()), ("c.amber", &passing())]);
    let empty = (1..=3).filter(|number| {
        scratch.run(0, &format!("--shard {number}/3 --output s{number}"));
        scratch.read(&format!("s{number}/results.csv")).is_empty()
    });
    assert!(empty.count() > 0);
    scratch.expect(0, "merge s1 s2 s3 --output results").says("Pass: 3");
    scratch.run(1, "--shard 1/1000").says("too few cases");
    scratch.run(1, "--shard 0/4").says("K from 1 to N");
}

/// Two copies of the faulty driver are two identical GPUs.
#[test]
fn workers_spread_over_identical_gpus() {
    let scratch = Scratch::with(&[]).with_faulty_driver();
    (0..12).for_each(|number| scratch.write(&format!("{number}.amber"), passing()));
    fs::copy(scratch.path("faulty.so"), scratch.path("twin.so")).unwrap();
    scratch.write("twin.json", scratch.read("faulty.json").replace("faulty.so", "twin.so"));
    let both =
        ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| format!("--driver-env f:{name}=./faulty.json:./twin.json"));
    let used = |status, options: &str| {
        scratch.write("work", "");
        let printed = scratch.expect(status, &format!("{FAULTY} {} --target wgsl --jobs 2 {options}", both.join(" ")));
        (["faulty", "twin"].map(|name| scratch.read("work").matches(name).count()), printed)
    };
    let [first, second] = [used(0, "--gpus 0").0, used(0, "--gpus 1").0];
    assert!(first.contains(&24) && first == [second[1], second[0]], "{first:?} {second:?}");
    assert_eq!(used(0, "").0, first);

    let spread = used(0, "--gpus all").0;
    let results = scratch.json()["results"].take();
    let on_first = results.as_array().unwrap().iter().filter(|result| result["gpu"] == 0).count();
    assert!(!spread.contains(&0) && spread[usize::from(first[0] == 0)] == on_first, "{spread:?} {on_first}");
    used(1, "--gpus 2").1.says("--gpus names GPU 2, counting from 0, and f has 2");
}
