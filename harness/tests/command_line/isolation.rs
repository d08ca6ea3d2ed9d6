//! A driver's crash, hang or chatter costs at most one result, and leaves no process behind.

use std::process::Stdio;

use crate::fixture::{CHATTER, CRASH, HANG, LOSE_DEVICE, Scratch, compute, is_running, passing, wait_until, workers};

const RUN: &str = "run . --jobs 1 --driver f=faulty.json --driver-env f:FAULTY_PIDS=pids";

/// Runs a case that provokes `fault` between two that pass, and returns its record.
fn provoke(fault: u32, exit_status: i32, options: &str) -> (Scratch, serde_json::Value) {
    let cases = [("a.amber", &*passing()), ("b.amber", &compute(fault, Some(7))), ("c.amber", &passing())];
    let scratch = Scratch::with(&cases).with_faulty_driver();
    scratch.expect(exit_status, &format!("{RUN} {options}"));
    let mut results = scratch.json()["results"].take();
    assert_eq!([&results[0]["status"], &results[2]["status"]], ["Pass", "Pass"], "{results:#}");
    assert_eq!(workers(&scratch).into_iter().find(|worker| is_running(worker)), None);
    (scratch, results[1].take())
}

#[test]
fn a_crash_is_one_result_with_the_last_output() {
    let (scratch, result) = provoke(CRASH, 1, "--target native --blame none");
    assert_eq!([&result["status"], &result["step"], &result["log"]], ["Crash", "execute", "the driver's last words"]);
    assert!(result["reason"].as_str().unwrap().contains("SIGSEGV"));
    assert_eq!(result["attempts"]["Crash"], 2);
    // Each of the two attempts costs a worker, and another that checks the device's health.
    assert_eq!(workers(&scratch).len(), 5);

    scratch.write("known.txt", "b.amber@native/f,Crash");
    scratch.expect(0, &format!("{RUN} --target native --baseline known.txt"));
}

#[test]
fn a_hang_is_one_timeout() {
    let (_, result) = provoke(HANG, 1, "--target native --timeout 5 --reruns 0");
    assert_eq!([&result["status"], &result["step"]], ["Timeout", "execute"]);
}

#[test]
fn a_lost_device_is_one_crash() {
    let (_, result) = provoke(LOSE_DEVICE, 1, "--target native");
    assert_eq!(result["status"], "Crash", "{result:#}");
    assert!(result["reason"].as_str().unwrap().contains("device lost"), "{result:#}");
}

#[test]
fn one_worker_runs_every_case_whatever_the_driver_prints_or_reads() {
    let (scratch, _) = provoke(CHATTER, 0, "--target native");
    assert_eq!(workers(&scratch).len(), 1);
}

#[test]
fn a_driver_that_stays_dead_ends_the_run_and_keeps_its_results() {
    let scratch = Scratch::with(&[("a.amber", &compute(CRASH, None)), ("b.amber", &passing())]).with_faulty_driver();
    scratch.write("known.txt", "a.amber@native/f,Crash");
    let run = format!("{RUN} --target native --driver-env f:FAULTY_BROKEN=broken --baseline known.txt");
    scratch.expect(1, &run).says("the driver f no longer works");
    assert_eq!(scratch.statuses(), ["a.amber@native/f,ExpectedFail"]);
    assert!(scratch.json()["error"].is_string());
    scratch.expect(1, &run).says("the worker died while loading the driver");
}

#[test]
fn a_hung_worker_dies_with_the_runner() {
    let scratch = Scratch::with(&[("a.amber", &compute(HANG, None)), ("pids", "")]).with_faulty_driver();
    let mut runner = scratch.command(&format!("{RUN} --target native")).stdout(Stdio::null()).spawn().unwrap();
    let hung = wait_until(|| scratch.read("pids").contains("hanging"));
    let second = scratch.command("run . --target native").output().unwrap();
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert!(hung);
    assert!(wait_until(|| !workers(&scratch).iter().any(|worker| is_running(worker))));
    assert!(String::from_utf8_lossy(&second.stderr).contains("another run is writing to results"));
}
