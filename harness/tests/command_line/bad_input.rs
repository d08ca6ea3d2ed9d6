//! Wrong options and malformed files.

use crate::fixture::{Scratch, compute, passing, skipped};

#[test]
fn wrong_options_exit_with_1() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for options in ["--nonsense", "--target hlsl9", "--jobs 0", "--timeout 0", "--timeout nan", "--driver-env X=1"] {
        scratch.expect(1, &format!("run . {options}")).says(options.split(' ').next().unwrap());
    }
    scratch.expect(1, "run").says("PATH");
    scratch.expect(1, "").says("Usage");
    scratch.expect(0, "run --help").says("Exit status");
    assert!(!scratch.path("results").exists());
}

#[test]
fn a_run_that_judges_nothing_is_an_error() {
    let scratch = Scratch::with(&[("notes.txt", "")]);
    scratch.run(1, "").says("no cases");
    scratch.expect(1, "run notes.txt").says("notes.txt: not a case file");
    scratch.expect(1, "run absent").says("absent: No such file");
    scratch.write("a.amber", skipped());
    scratch.run(1, "").says("nothing was judged").says("VK_NONE_such_extension");
    assert_eq!(scratch.statuses(), ["a.amber@native/lavapipe,Skip"]);
    assert_eq!(scratch.json()["results"][0]["skip"]["kind"], "device-lacks");
}

#[test]
fn a_malformed_case_gives_its_line_and_the_others_run() {
    let scratch = Scratch::with(&[
        ("good.amber", &passing()),
        ("script.amber", &passing().replace("RUN pipeline", "RUN elsewhere")),
        ("shader.amber", &passing().replace("value = 7u", "undeclared = 7u")),
    ]);
    scratch.write("binary.amber", [0xFF, 0xFE, 0, 1]);
    scratch.run(1, "").says("script.amber:12:").says("elsewhere").says("shader.amber:5:").says("undeclared");
    let results = scratch.json()["results"].take();
    let steps: Vec<_> = results.as_array().unwrap().iter().map(|result| result["step"].as_str()).collect();
    assert_eq!(steps, [Some("parse"), None, Some("parse"), Some("outside-compile")]);
    assert_eq!(results[1]["status"], "Pass");
}

#[test]
fn an_empty_case_fails_and_one_without_checks_is_pointed_out() {
    let scratch = Scratch::with(&[("a.amber", ""), ("b.amber", "#!amber\n"), ("c.amber", &compute(1, None))]);
    scratch.run(1, "").says("b.amber:1: the case has nothing to run").says("no probe or reference: 1");
    assert_eq!(scratch.read("results/failures.csv"), "a.amber@native/lavapipe,Fail\nb.amber@native/lavapipe,Fail\n");
}

#[test]
fn a_malformed_image_gives_the_line_that_names_it() {
    let texture = "\nBUFFER texture FORMAT R8G8B8A8_UNORM FILE PNG texture.png\n";
    let scratch = Scratch::with(&[("a.amber", &passing().replacen('\n', texture, 1)), ("b.amber", &passing())]);
    scratch.write("texture.png", b"\x89PNG\r\n\x1a\n");
    scratch.run(1, "").says("a.amber:2: ").says("texture.png");
    assert_eq!(scratch.statuses(), ["a.amber@native/lavapipe,Fail", "b.amber@native/lavapipe,Pass"]);
}

#[test]
fn a_malformed_suite_file_gives_its_line() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for (text, message) in [
        ("\nrefrences = 'x'", "suite.toml:2: unknown field `refrences`"),
        ("version = 2\nnew = 1", "suite.toml:1: this release reads suite files of version 1, not 2"),
        ("[[reference]]\ncases = '['\noutputs = 'out'", "suite.toml:2: error parsing glob"),
        ("[[reference]]\ncases = '*'\noutputs = 'out'\ntolerance = { ulps = 1 }", "suite.toml:4: unknown field `ulps`"),
        ("[[reference]]\ncases = '*'\noutputs = []", "suite.toml:3: the list is empty"),
        ("[[reference]]\ncases = ['*', 'b/**']\noutputs = 'out'", "suite.toml:2: `b/**` matches no case"),
        ("[drivers.'a,b']", "is not a driver label"),
    ] {
        scratch.write("suite.toml", text);
        scratch.run(1, "").says(message);
    }
    scratch.write("suite.toml", "\u{FEFF}version = 1\r\n");
    scratch.run(0, "");
}
