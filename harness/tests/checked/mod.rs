//! `check` on bare shaders, with the translator's seeded faults.

use std::env;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;

/// Each shader with faults that change what it does. Most are small, or show only for some inputs.
const FAULTS: [(&str, &[&str]); 3] = [
    (
        "mix.comp",
        &["wrong-signedness.SDiv", "row-major-ignored.matrix", "dropped-fallthrough", "specialization-default-lost"],
    ),
    (
        "shade.frag",
        &[
            "dropped-flat",
            "dropped-discard.Discard",
            "cube-upside-down",
            "written-depth-ignored",
            "layer-ignored.ImageSample",
        ],
    ),
    (
        "skin.vert",
        &[
            "factors-swapped.MatrixTimesVector",
            "dropped-transpose",
            "swapped-operands.FSub",
            "swapped-operands.FDiv",
            "distance-ignored.ClipDistance",
        ],
    ),
];

pub fn catches_wrong_translations() -> Result<(), Failed> {
    let output = tempfile::tempdir()?;
    let check = |shader: &str, fault: Option<&str>| -> Result<String, Failed> {
        let mut command = Command::new(env::current_exe()?);
        command
            .env(crate::WITH_FAULTS, "1")
            .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checked/shaders"));
        command.args([
            "check",
            shader,
            "--target=spirv",
            "--driver=lavapipe",
            "--jobs=1",
            "--reruns=0",
            "--blame=none",
        ]);
        let printed =
            command.args(fault.map(|it| format!("--pass={it}"))).arg("--output").arg(output.path()).output()?;
        Ok(String::from_utf8([printed.stdout, printed.stderr].concat())?)
    };
    let mut wrong = Vec::new();
    for (shader, faults) in FAULTS {
        for fault in [None].into_iter().chain(faults.iter().copied().map(Some)) {
            let printed = check(shader, fault)?;
            if !printed.contains(if fault.is_some() { "Shaders: Mismatch: 1." } else { "Shaders: Agrees: 1." }) {
                wrong.push(format!("{shader} with {fault:?}:\n{printed}"));
            }
        }
    }
    if wrong.is_empty() { Ok(()) } else { Err(wrong.join("\n").into()) }
}
