//! A new user's first commands: `init` and `completions`.

use std::process::Command;

use crate::fixture::{Scratch, expect};

#[test]
fn the_starter_suite_passes_and_its_reference_counts() {
    let scratch = Scratch::with(&[]);
    scratch.expect(0, "init new/suite").says("shaderproof run new/suite");
    scratch.expect(0, "run new/suite --target native,spirv,wgsl,glsl,reference");
    assert_eq!(scratch.summary(), ["Pass"; 15].join(" "));
    let reference = "new/suite/reference-images/compute/squares.amber/squares.txt";
    scratch.write(reference, scratch.read(reference).replace("144", "145"));
    scratch.expect(1, "run new/suite --target reference").says("145");
}

#[test]
fn init_overwrites_nothing() {
    let scratch = Scratch::with(&[("graphics/quarters.amber", "mine")]);
    scratch.expect(1, "init").says("quarters.amber exists");
    assert_eq!(scratch.read("graphics/quarters.amber"), "mine");
    assert!(!scratch.path("suite.toml").exists() && !scratch.path("compute").exists());
}

#[test]
fn bash_completes_a_commands_options() {
    let scratch = Scratch::with(&[]);
    let typed = "COMP_WORDS=(shaderproof run --basel) COMP_CWORD=2; _shaderproof shaderproof --basel run";
    let script = format!("{}\n{typed}; echo \"<${{COMPREPLY[*]}}>\"", scratch.expect(0, "completions bash").0);
    scratch.write("complete.sh", script);
    expect(0, Command::new("bash").arg(scratch.path("complete.sh"))).says("<--baseline>");
    scratch.expect(1, "completions dos").says("zsh");
}
