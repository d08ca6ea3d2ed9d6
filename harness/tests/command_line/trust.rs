//! Required devices, dead GPUs, interrupted runs, and the options that choose and order cases.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::fixture::{DIE, FAULTY, STALL, Scratch, compute, failing, is_running, passing, wait_until, workers};

/// `count` cases that pass, with names that sort as their numbers do.
fn suite(count: usize) -> Scratch {
    let scratch = Scratch::with(&[("pids", "")]).with_faulty_driver();
    (0..count).for_each(|number| scratch.write(&format!("{number:02}.amber"), passing()));
    scratch
}

fn signal(name: &str, process: impl ToString) {
    Command::new("bash").args(["-c", "kill -s $0 $1", name, &process.to_string()]).output().unwrap();
}

fn start(scratch: &Scratch, options: &str) -> Child {
    scratch.command(&format!("{FAULTY} {options}")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_run_can_require_its_device() {
    let scratch = suite(1);
    scratch.run_faulty(1, "--require-hardware").says("--require-hardware is not met: the device of f is llvmpipe");
    scratch.run_faulty(1, "--require-device radeon").says("--require-device radeon is not met");
    scratch.expect(1, "run . --target glsl --driver llvmpipe --require-hardware").says("is not met");
    assert!(!scratch.path("results").exists());
    scratch.run_faulty(0, "--require-device radeon --require-device LAVAPIPE");
    scratch.run_faulty(0, "--require-hardware --driver-env f:FAULTY_HARDWARE=1");
}

#[test]
fn a_dead_gpu_ends_the_run_and_resume_finishes_it() {
    let scratch = suite(5);
    scratch.write("01.amber", compute(DIE, Some(7)));
    let printed = scratch.run_faulty(1, "");
    printed.says("the driver f no longer works").says("after a crash, at 01.amber@native/f, it fails its health check");
    printed.says("stopped with 2 of 5 results");
    assert_eq!(scratch.summary(), "Pass Crash");

    fs::remove_file(scratch.path("dead")).unwrap();
    scratch.write("skips.txt", "^01");
    scratch.run_faulty(0, "--resume --skips skips.txt").says("Resuming, with 1 of 5");
    assert_eq!(scratch.summary(), "Pass Skip Pass Pass Pass");
    assert!(!scratch.path("results/artifacts").exists());
}

#[test]
fn a_gpu_that_only_gives_wrong_results_is_found_out_and_wrong_cases_are_not_blamed_on_it() {
    let scratch = suite(20);
    scratch.write("dead", "");
    scratch.run_faulty(1, "").says("after 8 failures in a row");
    assert_eq!(scratch.summary(), "Fail Fail Fail Fail");
    scratch.expect(0, "baseline results known.txt").says("added: 0");

    fs::remove_file(scratch.path("dead")).unwrap();
    scratch.run_faulty(0, "--resume").says("Pass: 20");
    (0..20).for_each(|number| scratch.write(&format!("{number:02}.amber"), failing()));
    for target in ["--target native --driver lavapipe", "--target glsl --driver llvmpipe"] {
        scratch.expect(1, &format!("run . {target}")).says("Fail: 20");
        assert!(scratch.json()["error"].is_null());
    }
}

#[test]
fn a_signal_leaves_results_that_resume_completes() {
    let scratch = suite(4);
    scratch.write("00.amber", failing());
    scratch.write("02.amber", compute(STALL, Some(7)));
    scratch.run_faulty(1, "--output whole");
    for name in ["INT", "TERM", "KILL"] {
        ["stalled", "pids"].iter().for_each(|file| scratch.write(file, ""));
        let runner = start(&scratch, "--jobs 1");
        assert!(wait_until(|| scratch.read("pids").contains("hanging")));
        signal(name, runner.id());
        let output = runner.wait_with_output().unwrap();
        assert!(wait_until(|| !workers(&scratch).iter().any(|worker| is_running(worker))));
        assert_eq!(scratch.summary(), "Fail Pass");
        if name == "KILL" {
            // As a power cut leaves it.
            scratch.write("results/results.journal", scratch.read("results/results.journal") + "{\"name\":\"02.am");
        } else {
            assert_eq!((output.status.code(), &scratch.json()["error"]), (Some(1), &"the run was interrupted".into()));
        }
        scratch.expect(0, &format!("baseline results {name}.txt")).says("added: 1").says("The run is incomplete");
        scratch.expect(1, "merge results --output merged").says("results is incomplete");

        ["stalled", "work"].iter().for_each(|file| fs::remove_file(scratch.path(file)).unwrap());
        scratch.run_faulty(1, "--resume").says("Resuming, with 2 of 4").says("Pass: 3, Fail: 1");
        assert_eq!(scratch.read("work").matches("faulty").count(), 2);
        assert_eq!(scratch.timeless("results"), scratch.timeless("whole"));
        assert!(scratch.path("results/artifacts/00.amber/native/f/out.actual.txt").exists());
        assert!(scratch.json()["error"].is_null() && !scratch.path("results/results.journal").exists());
    }
}

#[test]
fn resume_refuses_another_run_and_leaves_its_results() {
    let scratch = suite(2);
    scratch.run(0, "--resume");
    scratch.run(0, "--resume").says("Resuming, with 2 of 2");
    let results = scratch.read("results/results.json");
    scratch.run(1, "--resume --target spirv").says("the list of targets is native in the first");
    scratch.run(1, "--resume --exclude 01").says("different paths, targets or filters");
    scratch.write("01.amber", failing());
    scratch.run(1, "--resume").says("a case or a reference differs");
    assert_eq!(scratch.read("results/results.json"), results);
}

#[test]
fn killing_workers_at_random_loses_and_doubles_nothing() {
    let scratch = suite(60);
    scratch.write("30.amber", failing());
    let mut runner = start(&scratch, "--jobs 2 --reruns 9");
    assert!(wait_until(|| scratch.path("work").exists()));
    for _ in 0..8 {
        std::thread::sleep(Duration::from_millis(fastrand::u64(..120)));
        // Only while the runner lives are these numbers sure to be its workers'.
        let living = Vec::from_iter(workers(&scratch).into_iter().filter(|worker| is_running(worker)));
        fastrand::choice(living)
            .filter(|_| runner.try_wait().unwrap().is_none())
            .into_iter()
            .for_each(|worker| signal("KILL", worker));
    }
    let output = runner.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.is_empty(), "{output:?}");
    let wanted =
        (0..60).map(|number| format!("{number:02}.amber@native/f,{}", if number == 30 { "Fail" } else { "Pass" }));
    assert!(scratch.statuses().iter().map(|line| line.replace("Flake", "Pass")).eq(wanted), "{:?}", scratch.statuses());
    assert!(workers(&scratch).len() > 2);
}

#[test]
fn filters_choose_results_by_name() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("ab.amber", &passing()), ("c.amber", &failing())]);
    scratch.run(0, "--target spirv --include ^a -t c.amber@none --exclude b.amber@native");
    let names = ["a.amber@native", "a.amber@spirv", "ab.amber@spirv"];
    assert_eq!(scratch.statuses(), names.map(|name| format!("{name}/lavapipe,Pass")));
    scratch.run(1, "--include-tests nothing").says("the filters leave nothing to run");
}

#[test]
fn a_seed_gives_its_order_again_and_max_fails_stops_a_run() {
    let scratch = Scratch::with(&[]);
    (0..7).for_each(|number| scratch.write(&format!("{number}.amber"), "#!amber\nNONSENSE"));
    let order = |options: &str| {
        let printed = scratch.run(1, &format!("--jobs 1 {options}")).0;
        let order: String = printed.lines().filter_map(|line| line.strip_prefix("Fail ")?.chars().next()).collect();
        (order, printed)
    };
    assert_eq!(order("").0, "0123456");
    let (first, second) = (order("--shuffle 1").0, order("--shuffle 2").0);
    assert!(first != second && first != "0123456" && first.len() == 7);
    assert_eq!(order("--shuffle 1 --exclude ^3").0, first.replace('3', ""));
    let chosen = order("--shuffle").0;
    assert_eq!(order(&format!("--shuffle {}", scratch.json()["plan"]["shuffle"])).0, chosen);

    let (stopped, printed) = order("--max-fails 3");
    assert!(stopped == "012" && printed.contains("reached --max-fails 3"), "{printed}");
    assert_eq!(order("--max-fails 4 --resume").0, "3456");
    assert!(scratch.statuses().len() == 7 && scratch.json()["error"].is_null());
}
