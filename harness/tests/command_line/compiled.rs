//! Target `cpp`: its compiler, its cache, and shaders that crash or never end.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::fixture::{PICTURE, Scratch, compute, expect, passing};

const RUN: &str = "run . --target cpp";

/// A suite whose compiler logs each build, and says that its version is what `version` holds.
fn suite(cases: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(cases);
    let script = "#!/bin/sh
        cd \"$(dirname \"$0\")\"
        [ \"$1\" != --version ] || exec cat version
        echo >>builds
        exec c++ \"$@\"";
    [("compiler", script), ("version", "first"), ("builds", "")]
        .iter()
        .for_each(|(name, text)| scratch.write(name, text));
    // Another thread's child could hold a file that we wrote open, and it could then not be run.
    assert!(Command::new("cp").args([scratch.path("compiler"), scratch.path("c++")]).status().unwrap().success());
    fs::set_permissions(scratch.path("c++"), fs::Permissions::from_mode(0o755)).unwrap();
    scratch
}

fn command(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = scratch.command(arguments);
    command.env("SHADERPROOF_CXX", scratch.path("c++")).env("SHADERPROOF_CACHE", "the cache");
    command.env_remove("SHADERPROOF_CXXFLAGS");
    command
}

/// Runs the suite, and tells how often the compiler built something.
fn builds(scratch: &Scratch, options: &str) -> usize {
    scratch.write("builds", "");
    expect(0, &mut command(scratch, &format!("{RUN} {options}")));
    scratch.read("builds").len()
}

/// A case whose shader has this body.
fn running(body: &str) -> String {
    passing().replace("value = 7u;", body)
}

#[test]
fn only_a_new_shader_or_a_new_compiler_builds_anything() {
    let scratch = suite(&[("a.amber", &passing()), ("b.amber", &compute(2, Some(7))), ("c.amber", PICTURE)]);
    // The header, the one shader of two cases, and both stages of the third together.
    assert_eq!(builds(&scratch, "--jobs 1"), 3);
    assert_eq!(builds(&scratch, "--jobs 2"), 0);
    scratch.write("b.amber", running("value = value + 7u;"));
    assert_eq!(builds(&scratch, "--jobs 1"), 1);
    scratch.write("version", "second");
    assert_eq!(builds(&scratch, "--jobs 1"), 4);
}

#[test]
fn workers_share_an_empty_cache_and_replace_a_damaged_library() {
    let case = passing();
    let scratch = suite(&["a.amber", "b.amber", "c.amber", "d.amber"].map(|name| (name, &*case)));
    assert!(builds(&scratch, "--jobs 4") >= 2);
    let files = walkdir::WalkDir::new(scratch.path("the cache")).into_iter().map(|entry| entry.unwrap().into_path());
    let libraries: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == std::env::consts::DLL_EXTENSION)).collect();
    assert_eq!(libraries.len(), 1);
    let whole = fs::read(&libraries[0]).unwrap();
    fs::write(&libraries[0], &whole[..whole.len() / 4]).unwrap();
    assert_eq!(builds(&scratch, "--jobs 1"), 1);
}

#[test]
fn a_shader_that_crashes_or_never_ends_costs_one_result() {
    let overflow = running("uint cells[4000000]; cells[value] = 7u; barrier(); value = cells[value];");
    let endless = running("while (atomicOr(value, 0u) == 0u) {}");
    let scratch =
        suite(&[("a.amber", &overflow), ("b.amber", &passing()), ("c.amber", &endless), ("d.amber", &passing())]);
    expect(1, &mut command(&scratch, &format!("{RUN} --jobs 1 --timeout 5")));
    let statuses = ["a.amber@cpp/cpu,Crash", "b.amber@cpp/cpu,Pass", "c.amber@cpp/cpu,Timeout", "d.amber@cpp/cpu,Pass"];
    assert_eq!(scratch.statuses(), statuses);
}

#[test]
fn a_missing_compiler_names_its_package_and_spares_other_targets() {
    let scratch = suite(&[("a.amber", &passing())]);
    let without =
        |status, arguments| expect(status, command(&scratch, arguments).env_remove("SHADERPROOF_CXX").env("PATH", ""));
    without(1, RUN).says("c++ is missing: install the package g++");
    without(0, "run . --target reference");
    expect(1, command(&scratch, RUN).env("SHADERPROOF_CXX", "./none")).says("SHADERPROOF_CXX names \"./none\"");
}

#[test]
fn a_refused_build_and_an_unusable_cache_say_why() {
    let scratch = suite(&[("a.amber", &passing())]);
    let broken = expect(1, command(&scratch, RUN).env("SHADERPROOF_CXXFLAGS", "-Dmain=0"));
    broken.says("did not build the translation, where comp_0 is main").says("comp_0:");
    expect(1, command(&scratch, RUN).env("SHADERPROOF_CACHE", "version"))
        .says("set SHADERPROOF_CACHE to another folder");
}

#[test]
fn invocations_reconverge_as_they_do_in_the_interpreter() {
    let scratch = suite(&[("a.amber", include_str!("reconvergence.amber"))]);
    expect(0, &mut command(&scratch, "run . --target cpp,reference"));
    let results = &scratch.json()["results"];
    assert!(results[0]["outputs"]["out"].is_string(), "{results:#}");
    assert_eq!(results[0]["outputs"], results[1]["outputs"]);
}
