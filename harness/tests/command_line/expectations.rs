//! Flakes, skips, conditions, and updating a baseline.

use crate::fixture::{FLAKE, Scratch, compute, failing, passing};

#[test]
fn a_surprise_runs_again_to_tell_a_flake_from_a_failure() {
    let cases = [("a.amber", &*compute(FLAKE, Some(7))), ("b.amber", &passing())];
    let scratch = Scratch::with(&cases).with_faulty_driver();
    scratch.run_faulty(0, "").says("Flake a.amber@native/f").says("Attempts: Pass: 1, Fail: 1");
    assert_eq!([scratch.summary(), scratch.read("results/failures.csv")], ["Flake Pass", ""]);
    assert!(scratch.read("results/artifacts/a.amber/native/f/out.actual.txt").ends_with("\n0\n"));
    assert_eq!(scratch.read("work").matches("faulty").count(), 3);
    scratch.expect(0, "baseline results known.txt").says("These flaked");
    assert_eq!(scratch.read("known.txt"), "");

    scratch.run_faulty(1, "--fail-on-flake");
    scratch.expect(1, "merge results --output merged");
    scratch.run_faulty(1, "--reruns 0 --blame none");
    assert_eq!(scratch.summary(), "Fail Pass");
    // Now the first attempt passes, so only a repeat finds the flake.
    scratch.run_faulty(0, "--repeat 5");
    assert_eq!(scratch.summary(), "Flake Pass");
    let results = scratch.json()["results"].take();
    assert_eq!([&results[0]["attempts"]["Fail"], &results[1]["attempts"]["Pass"]], [2, 5]);
}

#[test]
fn flakes_and_skips_follow_deqp_runner() {
    let scratch = Scratch::with(&[
        ("a.amber", &failing()),
        ("axamber.amber", &failing()),
        ("b.amber", &passing()),
        ("c11.amber", &failing()),
        ("d.amber", &passing()),
        ("known.txt", "c11.amber@native/lavapipe,Fail\nd.amber@native/lavapipe,Crash"),
        ("flakes.txt", "\u{FEFF}# A dot is a dot here.\r\n a.amber \r\n   \r\nlists/more.txt\r\n"),
        ("lists/more.txt", "^[bd]\\.\n../flakes.txt"),
        ("skips.txt", "^c1{1,2}\\."),
    ]);
    scratch.run(1, "--baseline known.txt --flakes flakes.txt --skips skips.txt").says("listed in skips.txt");
    assert_eq!(scratch.summary(), "KnownFlake Fail Pass Skip KnownFlake");
    assert_eq!(scratch.json()["results"][3]["skip"]["kind"], "listed");
    scratch.expect(0, "baseline results known.txt").says("Lines removed: 0, added: 1");

    scratch.write("skips.txt", "amber");
    scratch.run(1, "--skips skips.txt").says("nothing was judged");
    scratch.write("skips.txt", "a.amber@spirv+glslang/lavapipe");
    scratch.expect(0, "run a.amber b.amber --target spirv --via glslang --driver lavapipe --skips skips.txt");
}

#[test]
fn a_malformed_pattern_gives_its_line() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for (text, message) in [
        ("\na(", "list.txt:2: regex parse error"),
        ("a.amber@native/lavapipe,Fail", "list.txt:1: this file takes a pattern alone"),
        ("a,verison<3", "list.txt:1: expected a pattern, then conditions"),
        (",version<3", "list.txt:1: expected a pattern"),
        ("a,step=compare", "list.txt:1: a case that is not run has no step"),
        ("absent.txt", "list.txt:1: absent.txt: No such file"),
    ] {
        scratch.write("list.txt", text);
        scratch.run(1, "--skips list.txt").says(message);
    }
    scratch.run(1, "--include (").says("--include: regex parse error");
}

#[test]
fn a_condition_lets_a_different_failure_show() {
    let lines = [
        "Fail,version>=20,version<999,step=compare,message=0x00000007",
        "Fail,version<20",
        "Fail,step=pipeline",
        "Fail,message=something else, entirely",
        "Crash,step=pipeline",
        "Crash,version<20\nf.amber@native/lavapipe,Fail,version>=20",
    ];
    let scratch = Scratch::with(&[("flakes.txt", "^b,version<20\n^c,step=execute"), ("skips.txt", "^d,version<20")]);
    let known = ('a'..).zip(lines).map(|(name, line)| {
        scratch.write(&format!("{name}.amber"), failing());
        format!("{name}.amber@native/lavapipe,{line}\n")
    });
    scratch.write("known.txt", known.collect::<String>());
    let options = "--baseline known.txt --flakes flakes.txt --skips skips.txt";
    scratch.run(1, options);
    assert_eq!(scratch.summary(), "ExpectedFail Fail Fail Fail Fail ExpectedFail");

    scratch.write("flakes.txt", "^b,version>=20\n^c,step=compare");
    scratch.write("skips.txt", "^d,version>=20");
    ["a.amber", "e.amber"].iter().for_each(|name| scratch.write(name, passing()));
    scratch.run(2, options);
    let improved = "UnexpectedImprovement(Pass)";
    assert_eq!(scratch.summary(), format!("{improved} KnownFlake KnownFlake Skip {improved} ExpectedFail"));
}

#[test]
fn one_command_updates_baselines_and_keeps_their_comments() {
    let scratch = Scratch::with(&[]);
    for (name, case) in [("fixed", passing()), ("range", passing())]
        .into_iter()
        .chain(["milder", "moved", "new", "same"].map(|name| (name, failing())))
    {
        scratch.write(&format!("{name}.amber"), case);
    }
    let lines = |text: &str| text.replace('@', ".amber@native/lavapipe");
    let first = "# Driver bugs\nfixed@,Fail\n\n# A report, with a comma\nmilder@,Crash,see the tracker\n\
                 elsewhere@,Timeout\n# The end\n";
    scratch.write("first.txt", lines(first).replace('\n', "\r\n"));
    scratch.write("second.txt", lines("range@,Fail,version>=20\nmoved@,Fail,step=pipeline\n  same@ , Fail\n"));
    let options = "--baseline first.txt --baseline second.txt";
    scratch.run(1, options);
    let version = scratch.json()["drivers"][0]["device"]["driver-version"].take();
    let version = version.as_str().unwrap().split([' ', '-']).nth(1).unwrap();

    scratch.expect(0, "baseline results first.txt second.txt").says("- fixed.amber").says("+ new.amber");
    let first = "# Driver bugs\n\n# A report, with a comma\nmilder@,Fail,see the tracker\nelsewhere@,Timeout\n# The end\n\nnew@,Fail\n";
    assert_eq!(scratch.read("first.txt"), lines(first).replace('\n', "\r\n"));
    let second = format!("range@,Fail,version>=20,version!={version}\nmoved@,Fail,step=compare\n  same@ , Fail\n");
    assert_eq!(scratch.read("second.txt"), lines(&second));
    scratch.expect(0, "baseline results first.txt second.txt").says("Lines removed: 0, added: 0");
    scratch.run(0, options);
    scratch.expect(1, "baseline absent first.txt").says("absent is not the output folder of a run");
}
