//! Random well-defined programs, whose results on every target must be those of `reference`.
//!
//! `native` must agree too, since `reference` shares our front end. For a longer search, `SHADERPROOF_PROGRAMS` gives
//! the seeds as `FIRST..END` and `SHADERPROOF_RUN` further options of `run`, such as targets and drivers.

mod expressions;
mod program;
mod statements;
mod types;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use shaderproof::engine::cpu::CpuEngine;
use shaderproof::execute::{ReadOutputs, execute};
use shaderproof::route::{Router, Target};
use shaderproof::script::{CaseFile, Test};

use crate::fixture::Scratch;

fn seeds() -> Range<u64> {
    let Ok(text) = env::var("SHADERPROOF_PROGRAMS") else { return 0..6 };
    let (first, end) = text.split_once("..").expect("SHADERPROOF_PROGRAMS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// The probes that hold every word which `script` can write to what `reference` leaves there.
fn probes(script: &str) -> Result<String, String> {
    let file =
        CaseFile::parse(script.as_bytes(), Path::new("case.amber"), Path::new("")).map_err(|it| it.to_string())?;
    let Test::Vulkan(script) = &*file.case(None).unwrap() else { panic!("AmberScript is Vulkan-style") };
    let routed = Router::new(false).route(script, Target::Reference.into(), None, &mut |_| {});
    let execution = execute(script, &routed.programs.map_err(|it| it.to_string())?, &mut CpuEngine, ReadOutputs::Yes);
    execution.result.map_err(|it| it.to_string())?;
    let mut probes = String::new();
    for output in execution.outputs.iter().filter(|output| output.name.starts_with("out")) {
        for (row, bytes) in output.bytes.chunks(128).enumerate() {
            let words = bytes.chunks(4).map(|word| format!(" {}", bytemuck::pod_read_unaligned::<u32>(word)));
            probes += &format!("EXPECT {} IDX {} EQ{}\n", output.name, row * 128, String::from_iter(words));
        }
    }
    Ok(probes)
}

#[test]
fn every_target_agrees_with_reference_on_random_programs() {
    let (scratch, mut faults) = (Scratch::with(&[]), Vec::new());
    for seed in seeds() {
        // The optimiser turns variables into phis and inlines early returns, which our front end never would.
        let [plain, optimized] = program::scripts(seed);
        let name = format!("seed-{seed}.amber");
        let probes = probes(&plain).unwrap_or_else(|stop| {
            faults.push((name.clone(), format!("reference: {stop}")));
            String::new()
        });
        scratch.write(&name, if seed % 2 == 0 { plain } else { optimized } + &probes);
    }
    let options = env::var("SHADERPROOF_RUN").unwrap_or("--driver lavapipe --driver llvmpipe --driver cpu".into());
    // wgpu's OpenGL backend ignores the `@size` and `@align` that these layouts need.
    let printed = scratch.command(&format!("run . --reruns 0 --exclude @wgsl[+]gl/ {options}")).output().unwrap();
    assert!(scratch.path("results/results.json").exists(), "{}", String::from_utf8_lossy(&printed.stderr));

    let (results, mut passes) = (scratch.json(), BTreeMap::new());
    for result in results["results"].as_array().unwrap() {
        let [case, target, status, reason] = ["case", "target", "status", "reason"].map(|it| result[it].as_str());
        *passes.entry(target.unwrap()).or_insert(0) += usize::from(status == Some("Pass"));
        if status != Some("Pass") && result["skip"]["kind"] != "target-cannot-express" {
            faults.push((case.unwrap().into(), format!("{}: {}", result["name"], reason.unwrap_or_default())));
        } else if status != Some("Pass") {
            println!("{}: {}", result["name"], reason.unwrap_or_default());
        }
    }
    println!("Passes of {} programs: {passes:?}", seeds().count());
    let saved = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let describe = |(name, fault): &(String, String)| {
        fs::copy(scratch.path(name), saved.join(name)).unwrap();
        format!("{}\n    {fault}\n", saved.join(name).display())
    };
    assert!(
        faults.is_empty(),
        "Each case is saved under its seed:\n{}",
        String::from_iter(faults.iter().map(describe))
    );
    assert!(passes.values().all(|&count| 2 * count >= seeds().count()), "a target skips most programs: {passes:?}");
}
