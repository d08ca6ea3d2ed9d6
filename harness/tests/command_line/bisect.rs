//! `shaderproof bisect`, over a list and under git.

use std::process::Command;

use crate::fixture::{CRASH, DIE, Scratch, compute, expect, failing, passing, skipped};

/// Options for builds `b0`, `b1` and so on of the faulty driver, each with any variable that follows `FAULTY_`.
fn builds(faults: &[&str]) -> String {
    let (mut list, mut variables) =
        (String::from(if faults.len() > 1 { "--builds" } else { "--driver" }), String::new());
    for (place, &fault) in faults.iter().enumerate() {
        list += &format!(" b{place}={}.json", if fault == "missing" { fault } else { "faulty" });
        variables.extend(fault.contains('=').then(|| format!(" --driver-env b{place}:FAULTY_{fault}")));
    }
    list + &variables
}

const IDLE: &str = "IDLE=1";
const UNLOADABLE: &str = "BROKEN=faulty.c";

#[test]
fn each_case_gets_its_own_build() {
    let is_fixed = passing().replace("EQ 7", "EQ 0");
    let files = [("a.amber", &*passing()), ("b.amber", &is_fixed), ("c.amber", &failing()), ("d.amber", &skipped())];
    let scratch = Scratch::with(&files).with_faulty_driver();
    let list = builds(&["missing", "", "", "", UNLOADABLE, "", IDLE, IDLE]);
    let printed = scratch.expect(0, &format!("bisect . --repeat 1 {list}"));
    printed
        .says("b0 does not load:\n    missing.json: No such file")
        .says("b4 does not load:")
        .says("The same on b1 and b7: Fail in compare: wrong values in a buffer\n    c.amber@native\n")
        .says("The change is in b6, which follows b5:\n")
        .says("  Pass -> Fail in compare: wrong values in a buffer\n    a.amber@native\n")
        .says("  Fail in compare: wrong values in a buffer -> Pass\n    b.amber@native\n");
    assert!(!printed.0.contains("b2:"), "{}", printed.0);

    let list = builds(&["", UNLOADABLE, IDLE]);
    scratch
        .expect(125, &format!("bisect a.amber {list}"))
        .says("after b0: in b2, or in one that cannot be tested (b1)");
    scratch.expect(1, &format!("bisect a.amber --find fix {list}")).says("The ends differ, but not as --find asks");
    scratch.expect(125, &format!("bisect a.amber --message other {list}")).says("Only one build can be tested");
    scratch.expect(1, "bisect a.amber --builds faulty.json lavapipe").says("nothing to bisect").says("one version");
}

#[test]
fn a_flaky_failure_gets_more_attempts() {
    let scratch = Scratch::with(&[("a.amber", &passing())]).with_faulty_driver();
    // The five attempts at the last build show that it is flaky. Five would miss the fault in the two before it.
    let list = builds(&["", "", "EVERY=9", "EVERY=9", "EVERY=4"]);
    scratch.expect(0, &format!("bisect . {list}")).says("The change is in b2,").says("(flaky: 1 of 9 attempts)");
    scratch.expect(1, &format!("bisect . --repeat 3 {list}")).says("may need a higher --repeat");
    scratch.expect(0, &format!("bisect . {}", builds(&["EVERY=9"])));
    scratch.expect(1, &format!("bisect . --repeat 9 {}", builds(&["EVERY=9"])));
}

#[test]
fn drifts_are_followed() {
    let scratch = Scratch::with(&[("a.amber", &compute(1, None))]).with_faulty_driver();
    let list = builds(&["", IDLE, IDLE]);
    scratch.expect(1, &format!("bisect . {list}")).says("with other outputs, which --find drift follows");
    scratch.expect(0, &format!("bisect . --find drift {list}")).says("in b1, which follows b0:\n  Pass, with other");
    scratch.run(0, "");
    for (status, fault) in [(0, ""), (1, IDLE), (125, "EVERY=2")] {
        scratch.expect(status, &format!("bisect . --find drift --since results {}", builds(&[fault])));
    }
}

#[test]
fn opengl_builds_are_bisected() {
    let case = "[require]\nGL >= 4.2\nGLSL >= 1.10\n[vertex shader passthrough]\n[fragment shader]\n\
        void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }\n[test]\ndraw rect -1 -1 2 2\nprobe all rgba 0 1 0 1\n";
    let scratch = Scratch::with(&[("a.shader_test", case)]);
    let versions = ["4.5", "4.3", "4.1", "3.3"];
    let manifests = versions.map(|version| format!(" {version}=/usr/share/glvnd/egl_vendor.d/50_mesa.json"));
    let variables = versions.map(|version| format!(" --driver-env {version}:MESA_GL_VERSION_OVERRIDE={version}"));
    let list = format!("--builds{}{}", manifests.concat(), variables.concat());
    scratch.expect(0, &format!("bisect . --repeat 1 {list}")).says("in 4.1, which follows 4.3:\n  Pass -> Skip: ");
}

#[test]
fn one_build_gives_gits_statuses() {
    let files = [("good.amber", &*passing()), ("bad.amber", &failing()), ("skip.amber", &skipped())];
    let scratch = Scratch::with(&files).with_faulty_driver();
    scratch.write("crash.amber", compute(CRASH, Some(7)));
    scratch.write("typo.amber", "#!amber\nNO_SUCH_COMMAND\n");
    for (status, arguments) in [
        (0, "good.amber"),
        (1, "good.amber bad.amber skip.amber"),
        (1, "crash.amber --driver faulty.json --message SIGSEGV"),
        (125, "bad.amber --message SIGSEGV"),
        (125, "good.amber skip.amber"),
        (125, "good.amber --driver missing.json"),
        (1, "good.amber --find fix"),
        (0, "bad.amber --find fix"),
        (1, "skip.amber --find skip"),
        (128, "bad.amber typo.amber"),
        (128, "missing.amber"),
        (128, "bad.amber --no-such-option"),
        (128, "bad.amber --find drift"),
        (128, "bad.amber --include nothing"),
        (128, "bad.amber --driver f=faulty.json --driver-env g:A=1"),
        (128, "bad.amber --driver lavapipe --driver faulty.json"),
        (128, ""),
        (0, "--help"),
    ] {
        scratch.expect(status, &format!("bisect {arguments}"));
    }
    scratch.expect(128, "bisct good.amber");
}

#[test]
fn a_build_in_which_nothing_works_is_stepped_round() {
    let scratch = Scratch::with(&[("a.amber", &passing()), ("b.amber", &passing())]).with_faulty_driver();
    scratch
        .expect(0, &format!("bisect . --repeat 1 {}", builds(&["", "", "CRASH=1", "", IDLE])))
        .says("      2  Broken: the build fails even the health check\n")
        .says("The change is in b4, which follows b3:");
}

#[test]
fn wrong_results_stand_though_the_health_check_fails_too() {
    let scratch = Scratch::with(&[]).with_faulty_driver();
    (0..10).for_each(|number| scratch.write(&format!("{number}.amber"), passing()));
    scratch.expect(0, &format!("bisect . --repeat 1 {}", builds(&["", IDLE]))).says("     10  Fail in compare");
}

#[test]
fn a_gpu_that_stays_dead_stops_the_search() {
    let scratch = Scratch::with(&[("a.amber", &compute(DIE, Some(7)))]).with_faulty_driver();
    scratch.expect(128, &format!("bisect . {}", builds(&["HARDWARE=1"]))).says("no longer works");
}

#[test]
fn git_finds_the_commit_that_broke_the_driver() {
    let scratch = Scratch::with(&[("a.amber", &passing())]).with_faulty_driver();
    let command = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(arguments);
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        git.current_dir(scratch.path(""));
        git
    };
    let git = |arguments: &[&str]| expect(0, &mut command(arguments));
    git(&["init"]);
    let sound = scratch.read("faulty.c");
    for number in 0..9 {
        let source = match number {
            0..4 | 5 => sound.clone(),
            4 => "This does not compile.".into(),
            _ => sound.replace(r#"!getenv("FAULTY_IDLE")"#, "0"),
        };
        scratch.write("faulty.c", format!("{source}// {number}\n"));
        git(&["add", "faulty.c"]);
        git(&["commit", "--message", &format!("Commit number {number}")]);
    }
    let script =
        r#"rm -f faulty.so; cc -shared -fPIC -o faulty.so faulty.c -ldl; exec "$0" bisect --driver faulty.json "$@""#;
    let run = ["bisect", "run", "sh", "-c", script, env!("CARGO_BIN_EXE_shaderproof"), "a.amber"];
    git(&["bisect", "start", "HEAD", "HEAD~8"]);
    git(&run).says("This build cannot be tested");
    git(&["log", "-1", "refs/bisect/bad"]).says("Commit number 6");

    // A mistake on the command line marks no commit.
    git(&["bisect", "reset"]);
    git(&["bisect", "start", "HEAD", "HEAD~8"]);
    let log = git(&["bisect", "log"]).0;
    let output = command(&run).arg("--taget").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("--taget"), "{output:?}");
    assert_eq!(git(&["bisect", "log"]).0, log);
}
