//! Runs the suite against each seeded fault.
//!
//! A fault is caught when a case that passes without it gives a wrong result with it. An invalid module, a validation
//! error, a crash or a hang is no catch: the validators would have found that with any suite.

use std::collections::BTreeMap;
use std::process::ExitCode;

use libtest_mimic::Failed;
use shaderproof::Error;
use shaderproof::hunt::blame::{Circumstances, Controls};
use shaderproof::outcome::Step;
use shaderproof::route::{Route, Target};
use shaderproof::run::{Blame, Host, Job, Outcome, Verdict};
use shaderproof::suite::Case;

use super::Bench;
use super::shaders::{self, Shaders};
use crate::faults::{FAULTS, Fault};

/// The share of the faults that the suite must catch.
const LEAST_CAUGHT: f64 = 0.98;
/// The share of those for which blame must name the translator.
const LEAST_BLAMED: f64 = 0.95;

pub(super) enum Finding<'a> {
    /// The first job that gave a wrong result, and what it gave.
    Caught(Box<(Job<'a>, Outcome)>),
    Survives {
        /// How many cases ran with the fault.
        tried: usize,
        /// The last of them that ended in any other way than a Pass or a Skip, with the cause.
        spoiled: Option<String>,
    },
}

fn is_changed(shaders: &Shaders<'_>, fault: &Fault) -> bool {
    shaders.stages.iter().any(|(_, module)| fault.inject(&mut module.clone()).is_ok_and(|places| places > 0))
}

/// Runs the cases that `fault` changes on the first driver, up to a catch. A driver may do the right thing whatever its
/// shader says, so the area's own cases then run on each of the others.
pub(super) fn hunt<'a>(bench: &Bench, all: &[Shaders<'a>], fault: &Fault) -> Result<Finding<'a>, Error> {
    let folders = fault.area.folders;
    let rank = |case: &Case| folders.iter().take_while(|&folder| !case.name.as_str().starts_with(folder)).count();
    let mut ordered = Vec::from_iter(all);
    ordered.sort_by_cached_key(|shaders| rank(shaders.case));
    let (mut tried, mut spoiled, mut valid) = (0, None, Vec::new());
    let job = |case, driver: usize| {
        let target = bench.pool.drivers()[driver].targets[0];
        Job { driver, ..crate::job(case, Route { pass: fault.name.parse().ok(), ..target.into() }) }
    };
    let is_catch = |job: &Job<'_>, outcome: &Outcome| {
        let is_wrong = (outcome.verdict, outcome.step) == (Verdict::Fail, Some(Step::Compare));
        Ok::<_, Error>(is_wrong && bench.passes(&Job { route: job.route.target.into(), ..job.clone() })?)
    };
    for job in ordered.into_iter().filter(|shaders| is_changed(shaders, fault)).map(|shaders| job(shaders.case, 0)) {
        let outcome = bench.pool.run(&job)?;
        match outcome.verdict {
            _ if is_catch(&job, &outcome)? => return Ok(Finding::Caught((job, outcome).into())),
            Verdict::Pass => valid.push(job.case),
            Verdict::Skip => {}
            verdict => spoiled = Some(format!("{}: {verdict} in {}", job.case.name, outcome.explanation())),
        }
        tried += 1;
    }
    valid.retain(|case| rank(case) < folders.len());
    for job in (1..bench.pool.drivers().len()).flat_map(|driver| valid.iter().map(move |case| job(case, driver))) {
        let outcome = bench.pool.run(&job)?;
        if is_catch(&job, &outcome)? {
            return Ok(Finding::Caught((job, outcome).into()));
        }
    }
    Ok(Finding::Survives { tried, spoiled })
}

/// A fault, and who was blamed if it was caught.
type Row<'a> = (&'a Fault, Option<Blame>);

/// Prints what became of each fault, and the totals. An argument is `--driver=D`, or the start of some faults' names.
pub fn measure(host: Host, cases: &[Case], arguments: &[String]) -> Result<ExitCode, Error> {
    let drivers = Vec::from_iter(arguments.iter().filter_map(|argument| argument.strip_prefix("--driver=")));
    let chosen = Vec::from_iter(arguments.iter().filter(|argument| !argument.starts_with("--driver=")));
    let all = shaders::read(cases);
    let bench = Bench::start(host, cases, &drivers, vec![Target::Spirv, Target::Cpp])?;
    let controls = Controls::new(&bench.pool);
    let is_chosen = |fault: &&Fault| chosen.is_empty() || chosen.iter().any(|start| fault.name.starts_with(*start));
    let mut rows = Vec::<Row<'_>>::new();
    for fault in FAULTS.iter().filter(is_chosen) {
        match hunt(&bench, &all, fault)? {
            Finding::Caught(caught) => {
                let (job, mut outcome) = *caught;
                controls.blame(&job, &mut outcome, Circumstances::default())?;
                let blame = outcome.blame.unwrap_or(Blame::Undecided);
                let note = if blame == Blame::Translator {
                    String::new()
                } else {
                    format!(", BLAMED ON {blame:?}: {}", outcome.evidence)
                };
                println!("caught   {}{note}", job.name(&bench.pool.drivers()[job.driver]));
                rows.push((fault, Some(blame)));
            }
            Finding::Survives { tried, spoiled } => {
                let note = spoiled.map(|it| format!("; {}", it.lines().next().unwrap_or_default())).unwrap_or_default();
                println!("SURVIVES {} in the {tried} cases that it changes{note}", fault.name);
                rows.push((fault, None));
            }
        }
    }
    println!(
        "\n| Area | Kinds | Kinds wholly caught | Faults | Caught | Blamed on the translator |\n|---|---|---|---|---|---|"
    );
    for area in rows.chunk_by(|one, other| one.0.area.name == other.0.area.name) {
        print_totals(area[0].0.area.name, area);
    }
    let [faults, caught, blamed] = print_totals("All", &rows).map(|count| count as f64);
    let is_strong = faults > 0.0 && caught >= LEAST_CAUGHT * faults && blamed >= LEAST_BLAMED * caught;
    Ok(if is_strong { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The first fault of each area is caught on the tests' driver, and blamed on the translator.
pub fn check_some_faults(host: Host, cases: &[Case]) -> Result<(), Failed> {
    let all = shaders::read(cases);
    let bench = Bench::start(host, cases, &[], vec![Target::Spirv])?;
    let controls = Controls::new(&bench.pool);
    for fault in FAULTS.chunk_by(|one, other| one.area == other.area).map(|area| &area[0]) {
        let Finding::Caught(caught) = hunt(&bench, &all, fault)? else {
            return Err(format!("no case catches {}", fault.name).into());
        };
        let (job, mut outcome) = *caught;
        controls.blame(&job, &mut outcome, Circumstances::default())?;
        if outcome.blame != Some(Blame::Translator) {
            return Err(format!("{} in {}: {:?}", fault.name, job.case.name, outcome.attribution()).into());
        }
    }
    Ok(())
}

fn print_totals(name: &str, rows: &[Row<'_>]) -> [usize; 3] {
    let mut kinds = BTreeMap::new();
    rows.iter().for_each(|(fault, blame)| *kinds.entry(fault.kind()).or_insert(true) &= blame.is_some());
    let wholly = kinds.values().filter(|&&is_caught| is_caught).count();
    let caught = rows.iter().filter(|row| row.1.is_some()).count();
    let blamed = rows.iter().filter(|row| row.1 == Some(Blame::Translator)).count();
    println!("| {name} | {} | {wholly} | {} | {caught} | {blamed} |", kinds.len(), rows.len());
    [rows.len(), caught, blamed]
}
