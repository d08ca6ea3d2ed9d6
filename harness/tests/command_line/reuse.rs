//! `--reuse`.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::fixture::{CRASH, FAULTY, PICTURE, Scratch, change_one_pixel, compute, expect, failing, passing};

/// The first letter of each case that was reused.
fn reused(scratch: &Scratch) -> String {
    let results = scratch.json()["results"].take();
    let reused = results.as_array().unwrap().iter().filter(|result| result["reused"] == true);
    reused.map(|result| &result["case"].as_str().unwrap()[..1]).collect()
}

#[test]
fn unchanged_results_are_reused_with_their_files_and_judged_anew() {
    let cases = [("a.amber", &*passing()), ("b.amber", &failing()), ("c.amber", &compute(CRASH, None))];
    let scratch = Scratch::with(&cases).with_faulty_driver();
    scratch.write("known.txt", "c.amber@native/f,Crash");
    scratch.run_faulty(1, "--baseline known.txt --reuse results").says("There is no run to reuse in results");
    let first = scratch.timeless("results");
    scratch.write("work", "");
    scratch
        .run_faulty(1, "--baseline known.txt --reuse results --blame surprises")
        .says("Reused from an earlier run, and not executed again: 2");
    assert_eq!((reused(&scratch), scratch.timeless("results")[0].clone()), ("ab".into(), first[0].clone()));
    // The crash, and the health check after it.
    assert_eq!(scratch.read("work").matches("faulty").count(), 2);
    assert_eq!(scratch.json()["results"][1]["artifacts"], first[1]["artifacts"]);
    assert!(scratch.read("results/artifacts/b.amber/native/f/out.actual.txt").ends_with("\n7\n"));

    scratch.write("known.txt", "b.amber@native/f,Fail");
    scratch.run_faulty(0, "--baseline known.txt --reuse results --exclude ^c");
    assert_eq!([reused(&scratch), scratch.summary()], ["ab", "Pass ExpectedFail"]);
    scratch.run_faulty(0, "--include ^a");
    assert_eq!(reused(&scratch), "");
}

#[test]
fn a_change_to_the_driver_or_its_settings_ends_reuse() {
    let scratch = Scratch::with(&[("a.amber", &passing())]).with_faulty_driver();
    scratch.run_faulty(0, "--output first");
    scratch.run_faulty(1, "--reuse first --driver-env f:FAULTY_IDLE=1");
    expect(0, scratch.command(&format!("{FAULTY} --reuse first")).env("LP_NUM_THREADS", "3"));
    assert_eq!(reused(&scratch), "");
    scratch.run_faulty(0, "--reuse first");
    assert_eq!(reused(&scratch), "a");
    File::open(scratch.path("faulty.so")).unwrap().set_modified(SystemTime::now()).unwrap();
    scratch.run_faulty(0, "--reuse first");
    assert_eq!(reused(&scratch), "");
}

#[test]
fn a_change_to_anything_that_a_case_reads_ends_its_reuse() {
    let from_file = passing().replace("DATA 0 END", "SIZE 2 FILE TEXT data.txt") + "EXPECT out IDX 4 EQ 5";
    let piglit = "[require]\nGLSL >= 1.10\n[vertex shader passthrough]\n[fragment shader]\nuniform vec4 color;\n\
                  void main() { gl_FragColor = color; }\n[test]\nuniform vec4 color 0 1 0 1\ndraw rect -1 -1 2 2\nprobe all rgba 0 1 0 1\n";
    let rule = "[[reference]]\ncases = 'p.amber'\noutputs = 'framebuffer'\n";
    let scratch = Scratch::with(&[
        ("a.amber", &passing()),
        ("f.amber", &from_file),
        ("data.txt", "0 5"),
        ("g.shader_test", piglit),
        ("p.amber", PICTURE),
        ("suite.toml", rule),
    ]);
    scratch.expect(0, "bless . --force --driver lavapipe");
    let run = |status| {
        scratch.expect(status, "run . --target spirv,glsl --driver lavapipe --driver llvmpipe --reuse results");
        reused(&scratch)
    };
    assert_eq!([run(0), run(0)], ["", "aaffggpp"]);
    let versions =
        || scratch.timeless("results").iter().map(|result| result["case-version"].clone()).collect::<Vec<_>>();
    let before = versions();

    scratch.write("data.txt", "0 6");
    scratch.write("g.shader_test", piglit.replace("color 0 1", "color 1 1"));
    change_one_pixel(&scratch.path("reference-images/p.amber/framebuffer.png"), 2);
    assert_eq!([run(1), scratch.summary()], ["aa", "Pass Pass Fail Fail Fail Fail Fail Fail"]);
    assert_eq!(before.iter().zip(versions()).filter(|(old, new)| *old == new).count(), 2);

    scratch.write("suite.toml", format!("{rule}tolerance = {{ absolute = 0.1 }}"));
    fs::remove_dir_all(scratch.path("results/artifacts/f.amber")).unwrap();
    assert_eq!([run(1), scratch.summary()], ["aagg", "Pass Pass Fail Fail Fail Fail Pass Pass"]);
}

/// spirv-opt stands in for an emitter that has changed: the case, the harness and every version stay the same.
#[test]
fn a_change_to_the_emitted_code_ends_reuse() {
    let optimized = passing().replace("  BIND", "  SHADER_OPTIMIZATION main\n    --strip-debug\n  END\n  BIND");
    let scratch = Scratch::with(&[("a.amber", &passing()), ("b.amber", &optimized)]);
    let path = std::env::var("PATH").unwrap();
    let run = |replacement: &str| {
        scratch.write(
            "bin/spirv-opt",
            format!("#!/bin/bash\nPATH='{path}' exec spirv-opt \"${{@/--strip-debug/{replacement}}}\"\n"),
        );
        fs::set_permissions(scratch.path("bin/spirv-opt"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
        let mut command = scratch.command("run . --target spirv --driver lavapipe --reuse results");
        expect(
            0,
            command.env_remove("SHADERPROOF_TOOLS").env("PATH", format!("{}:{path}", scratch.path("bin").display())),
        );
        reused(&scratch)
    };
    assert_eq!([run("--strip-debug"), run("--strip-debug"), run("--compact-ids")], ["", "ab", "a"]);
}
