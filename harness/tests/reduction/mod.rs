//! `reduce` and `export` on a seeded fault, in each format and language.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Failed, Trial};

/// Each case has `a - b` somewhere among other code. With it is the file that it is reduced to, and the most lines
/// of shaders that may be left.
const CASES: [(&str, &str, usize); 9] = [
    ("compute.amber", "compute.reduced.amber", 10),
    ("assembly.amber", "assembly.reduced.amber", 32),
    ("images.amber", "images.reduced.amber", 9),
    ("rounding.amber", "rounding.reduced.amber", 8),
    ("tgsi.amber", "tgsi.reduced.amber", 14),
    ("draw.vkscript", "draw.reduced.vkscript", 10),
    ("buffer.vk_shader_test", "buffer.reduced.vk_shader_test", 10),
    ("uniforms.shader_test", "uniforms.reduced.shader_test", 8),
    ("library.test:sum_fragment", "sum_fragment.reduced.shader_test", 18),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    CASES
        .into_iter()
        .map(|(case, reduced, most)| Trial::test(format!("reduce::{case}"), move || check(case, reduced, most)))
}

fn check(case: &str, reduced: &str, most: usize) -> Result<(), Failed> {
    let (folder, file) = (tempfile::tempdir()?, case.split(':').next().unwrap_or(case));
    let original = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reduction").join(file))?;
    fs::write(folder.path().join(file), &original)?;
    let call = |status: i32, arguments: String| -> Result<String, Failed> {
        let mut command = Command::new(env::current_exe()?);
        let output = command.env(crate::WITH_FAULTS, "1").args(arguments.split(' ')).current_dir(&folder).output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        if output.status.code() == Some(status) { Ok(printed) } else { Err(format!("{arguments}\n{printed}").into()) }
    };
    // A negation and a sum stand for a difference in TGSI.
    let fault = if file == "tgsi.amber" { "swapped-operands.UDiv" } else { "swapped-operands.ISub" };
    let faulty = format!("--target spirv --driver lavapipe --pass {fault}");

    // A square root need not be exact.
    let leave = if file == "rounding.amber" { " --allow-undefined" } else { "" };
    if !leave.is_empty() {
        assert!(call(1, format!("reduce {case} {faulty}"))?.contains("rounding, subgroups or the order"));
    }
    let printed = call(0, format!("reduce {case} {faulty}{leave}"))?;
    let text = fs::read_to_string(folder.path().join(reduced))?;
    let lines = printed.split(" lines of shaders in").next().and_then(|before| before.rsplit(' ').next()?.parse().ok());
    assert!(lines.is_some_and(|lines: usize| lines <= most), "{printed}\n{text}");
    assert!(text.contains("It passes on reference") && !text.contains("noise"), "{text}");
    assert_eq!(text.contains("Rounding, subgroups"), !leave.is_empty(), "{text}");
    assert!(!text.contains("allow-undefined-outputs") && !text.contains("LAYERS 2"), "{text}");
    assert_eq!(fs::read_to_string(folder.path().join(file))?, original);

    let failed = call(1, format!("run {reduced} {faulty} --blame none --reruns 0"))?;
    assert!(failed.contains("compare: "), "{failed}");
    call(0, format!("run {reduced} --target reference"))?;
    // The fault is in the exported shader, so that it fails with no translator.
    let exported = call(0, format!("export {reduced} {faulty} --output report.amber"))?;
    assert!(exported.contains("Fail") && exported.contains("It gives the same on native/lavapipe"), "{exported}");
    Ok(())
}
