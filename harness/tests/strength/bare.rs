//! Measures how many seeded faults `check` catches. It gets the bare shaders of the case that catches each, so every fault
//! is known to change what its shader does for some inputs.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use shaderproof::check::{ShaderVerdict, Study, study};
use shaderproof::outcome::Step;
use shaderproof::route::{Router, Target};
use shaderproof::run::{Host, Job, Verdict};
use shaderproof::script::{ProgramStage, Source, Stage};
use shaderproof::suite::Case;

use super::Bench;
use super::measure::{Finding, hunt};
use super::shaders::{self, Shaders};
use crate::faults::FAULTS;

/// Of a fault's shaders, the one with the last of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// It is in an OpenGL-style case, in TGSI or in a stage that `check` does not take.
    OutOfReach,
    /// `check` claims no agreement for the shader.
    NoClaim,
    /// It agrees, and tells of values or code that it left out.
    MissedWithCaveat,
    Missed,
    Caught,
}

fn studies(shaders: &Shaders<'_>, stage: &ProgramStage, folder: &Path) -> Result<Vec<Study>, Box<dyn Error>> {
    let (extension, text) = match (&shaders.script[stage.shader].source, stage.stage) {
        (_, Stage::Geometry | Stage::TessellationControl | Stage::TessellationEvaluation) => return Ok(Vec::new()),
        (Source::Glsl(text), stage) => (stage.extension(), text),
        (Source::SpirvAssembly(text), _) => ("spvasm", text),
        _ => return Ok(Vec::new()),
    };
    let path = folder.join("shader").with_extension(extension);
    fs::write(&path, text)?;
    Ok(study(&path, 0, &mut Router::new(false)))
}

/// Prints each fault that is not caught, and the totals. An argument is `--driver=D`, or the start of some faults' names.
pub fn measure_check(host: Host, cases: &[Case], arguments: &[String]) -> Result<ExitCode, Box<dyn Error>> {
    let (drivers, chosen): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.starts_with("--driver="));
    let drivers = Vec::from_iter(drivers.iter().filter_map(|argument| argument.strip_prefix("--driver=")));
    let (all, folder) = (shaders::read(cases), tempfile::tempdir()?);
    let bench = Bench::start(host, cases, &drivers, vec![Target::Spirv])?;
    let (mut known, mut totals) = (HashMap::new(), BTreeMap::<Fate, usize>::new());
    for fault in FAULTS.iter().filter(|it| chosen.is_empty() || chosen.iter().any(|start| it.name.starts_with(*start)))
    {
        let Finding::Caught(caught) = hunt(&bench, &all, fault)? else { continue };
        let (job, mut fate) = (caught.0, Fate::OutOfReach);
        let Some(shaders) = all.iter().find(|shaders| shaders.case.name == job.case.name) else { continue };
        for (stage, module) in &shaders.stages {
            if !fault.inject(&mut module.clone()).is_ok_and(|places| places > 0) {
                continue;
            }
            let name = format!("{}-{}", job.case.name, stage.shader.0).replace('/', "-");
            if !known.contains_key(&name) {
                known.insert(name.clone(), studies(shaders, stage, folder.path())?);
            }
            for (index, Study { finding, case, .. }) in known[&name].iter().enumerate() {
                fate = fate.max(Fate::NoClaim);
                let Some(text) = case.clone().filter(|_| finding.verdict == ShaderVerdict::Agrees) else { continue };
                let case = Case::with_text(Path::new(&format!("{name}-{index}.amber")), text);
                let faulty = Job { case: &case, ..job.clone() };
                if !bench.passes(&Job { route: Target::Spirv.into(), ..faulty.clone() })? {
                    println!("fails without a fault: {name}");
                    continue;
                }
                let outcome = bench.pool.run(&faulty)?;
                let has_caveat =
                    finding.evidence.is_some_and(|it| it.left_out > 0 || it.alone || it.executed < it.instructions);
                fate = fate.max(match outcome.verdict {
                    Verdict::Fail if outcome.step == Some(Step::Compare) => Fate::Caught,
                    Verdict::Pass if has_caveat => Fate::MissedWithCaveat,
                    Verdict::Pass => Fate::Missed,
                    _ => Fate::NoClaim,
                });
            }
        }
        if fate != Fate::Caught {
            println!("{fate:?}: {} in {}", fault.name, job.case.name);
        }
        *totals.entry(fate).or_default() += 1;
    }
    println!("\n{totals:?}");
    Ok(ExitCode::SUCCESS)
}
