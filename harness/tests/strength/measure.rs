//! Runs the suite against each seeded fault.
//!
//! A fault is caught when a case that passes without it gives a wrong result with it. An invalid module, a validation
//! error, a crash or a hang is no catch: the validators would have found that with any suite.

use std::collections::BTreeMap;
use std::process::ExitCode;

use shaderproof::Error;
use shaderproof::outcome::Step;
use shaderproof::route::{Route, Target};
use shaderproof::run::{Host, Verdict};
use shaderproof::suite::Case;

use super::Bench;
use super::shaders::{self, Shaders};
use crate::faults::{FAULTS, Fault};

/// The share of the faults that the suite must catch.
const LEAST_CAUGHT: f64 = 0.98;

#[derive(Default)]
struct Finding<'a> {
    /// The first case that gave a wrong result.
    catcher: Option<&'a Case>,
    /// How many cases ran with the fault before that one.
    tried: usize,
    /// The last of them that ended in any other way than a Pass or a Skip, with the cause.
    spoiled: Option<String>,
}

fn is_changed(shaders: &Shaders<'_>, fault: &Fault) -> bool {
    shaders.stages.iter().any(|(_, module)| fault.inject(&mut module.clone()).is_ok_and(|places| places > 0))
}

fn hunt<'a>(bench: &mut Bench<'a>, all: &[Shaders<'a>], fault: &Fault) -> Result<Finding<'a>, Error> {
    let route = Route { pass: fault.name.parse().ok(), ..Target::Spirv.into() };
    let rank =
        |it: &&Shaders<'_>| fault.area.folders.iter().position(|&folder| it.case.name.as_str().starts_with(folder));
    let mut ordered = Vec::from_iter(all);
    ordered.sort_by_cached_key(|it| rank(it).unwrap_or(usize::MAX));
    let mut finding = Finding::default();
    for &Shaders { case, .. } in ordered.into_iter().filter(|shaders| is_changed(shaders, fault)) {
        let outcome = bench.run(case, route)?;
        match (outcome.verdict, outcome.step) {
            (Verdict::Fail, Some(Step::Compare)) if bench.passes(case)? => {
                return Ok(Finding { catcher: Some(case), ..finding });
            }
            (Verdict::Pass | Verdict::Skip, _) => {}
            (verdict, _) => finding.spoiled = Some(format!("{}: {verdict} in {}", case.name, outcome.explanation())),
        }
        finding.tried += 1;
    }
    Ok(finding)
}

/// Prints what became of each fault whose name starts with one of `chosen`, or of all, and the totals.
pub fn measure(host: Host, cases: &[Case], chosen: &[String]) -> Result<ExitCode, Error> {
    let all = shaders::read(cases);
    let mut bench = Bench::start(host, cases, vec![Target::Spirv])?;
    let is_chosen = |fault: &&Fault| chosen.is_empty() || chosen.iter().any(|start| fault.name.starts_with(start));
    let mut results = Vec::new();
    for fault in FAULTS.iter().filter(is_chosen) {
        let Finding { catcher, tried, spoiled } = hunt(&mut bench, &all, fault)?;
        match catcher {
            Some(case) => println!("caught   {} by {} after {tried}", fault.name, case.name),
            None => {
                let note = spoiled.map(|it| format!("; {}", it.lines().next().unwrap_or_default())).unwrap_or_default();
                println!("SURVIVES {} in {tried} cases that it changes{note}", fault.name);
            }
        }
        results.push((fault, catcher.is_some()));
    }
    println!("\n| Area | Kinds | Faults | Caught |\n|---|---|---|---|");
    for area in results.chunk_by(|one, other| one.0.area.name == other.0.area.name) {
        print_row(area[0].0.area.name, area);
    }
    let caught = print_row("All", &results);
    Ok(if caught as f64 >= LEAST_CAUGHT * results.len() as f64 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_row(name: &str, results: &[(&Fault, bool)]) -> usize {
    let mut kinds = BTreeMap::new();
    results.iter().for_each(|(fault, is_caught)| *kinds.entry(fault.kind()).or_insert(true) &= is_caught);
    let caught = results.iter().filter(|result| result.1).count();
    println!("| {name} | {} | {} | {caught} |", kinds.len(), results.len());
    caught
}
