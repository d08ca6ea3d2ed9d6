//! Approving references: one driver's outputs on `native`, once a driver of another family agrees with them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::pool::{Job, Pool};
use super::protocol::Purpose;
use super::results::{Attachment, Outcome, Role};
use super::status::Verdict;
use crate::error::{AtPath, Error, replace_file};
use crate::route::Target;
use crate::suite::Case;

/// What a reference needs before it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    /// A second driver family must agree.
    Agreement,
    /// One driver's word is enough.
    Forced,
}

/// What became of one case's references.
#[derive(Debug)]
pub struct Blessing<'a> {
    /// The case.
    pub case: &'a Case,
    /// Whether its references were approved.
    pub approved: bool,
    /// The files that were new or different.
    pub written: Vec<PathBuf>,
    /// Each driver's reason for not running the case or not agreeing.
    pub objections: Vec<String>,
}

/// Writes the references of `cases`, each from the first driver of `pool` whose outputs are approved.
pub fn bless<'a>(pool: &Pool, cases: &'a [Case], approval: Approval) -> Result<Vec<Blessing<'a>>, Error> {
    let drivers = pool.drivers();
    let others = |source: usize| {
        (source + 1..drivers.len()).filter(move |&other| drivers[other].device.family != drivers[source].device.family)
    };
    if approval == Approval::Agreement && others(0).next().is_none() {
        return Err(Error::Unavailable(format!(
            "references need two independent driver families to agree, and only {} is here.\n\
             Add another with --driver (on Debian, chromium-common has SwiftShader), or trust this one with --force.",
            drivers[0].device.family
        )));
    }

    let blank = |case| Blessing { case, approved: false, written: Vec::new(), objections: Vec::new() };
    let mut blessings: Vec<_> = cases.iter().map(blank).collect();
    for source in (0..drivers.len()).filter(|&source| approval == Approval::Forced || others(source).next().is_some()) {
        let mut candidates = capture(pool, source, &mut blessings)?;
        if approval == Approval::Agreement {
            others(source).try_for_each(|witness| confirm(pool, source, witness, &mut candidates))?;
        }
        candidates.into_iter().filter(|one| one.confirmed || approval == Approval::Forced).try_for_each(approve)?;
    }
    Ok(blessings)
}

/// One driver's references for a case, in a folder of their own until they are approved.
struct Candidate<'a, 'b> {
    blessing: &'b mut Blessing<'a>,
    folder: TempDir,
    names: Vec<String>,
    confirmed: bool,
}

fn capture<'a, 'b>(
    pool: &Pool,
    source: usize,
    blessings: &'b mut [Blessing<'a>],
) -> Result<Vec<Candidate<'a, 'b>>, Error> {
    let pending: Vec<_> = blessings.iter_mut().filter(|blessing| !blessing.approved).collect();
    let outcomes = run(pool, source, pending.iter().map(|blessing| (blessing.case, Purpose::Capture)))?;
    let mut candidates = Vec::new();
    for (blessing, outcome) in pending.into_iter().zip(outcomes) {
        if outcome.verdict != Verdict::Pass {
            blessing.objections.push(format!("on {}: {}", pool.drivers()[source].label, outcome.explanation()));
            continue;
        }
        let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
        let outputs: Vec<_> = outcome.files.into_iter().filter(|file| file.role == Role::Actual).collect();
        for Attachment { name, bytes, .. } in &outputs {
            fs::write(folder.path().join(name), bytes).at(folder.path())?;
        }
        let names = outputs.into_iter().map(|file| file.name).collect();
        candidates.push(Candidate { blessing, folder, names, confirmed: false });
    }
    Ok(candidates)
}

fn confirm(pool: &Pool, source: usize, witness: usize, candidates: &mut [Candidate<'_, '_>]) -> Result<(), Error> {
    let jobs = candidates.iter().map(|one| (one.blessing.case, Purpose::Confirm(one.folder.path().into())));
    let outcomes = run(pool, witness, jobs)?;
    let [source, witness] = [source, witness].map(|driver| &pool.drivers()[driver].label);
    for (candidate, outcome) in candidates.iter_mut().zip(outcomes) {
        if outcome.verdict == Verdict::Pass {
            candidate.confirmed = true;
        } else {
            candidate.blessing.objections.push(format!("on {witness}, against {source}: {}", outcome.explanation()));
        }
    }
    Ok(())
}

/// The outcomes of `cases`, in the same order.
fn run<'a>(
    pool: &Pool,
    driver: usize,
    cases: impl Iterator<Item = (&'a Case, Purpose)>,
) -> Result<Vec<Outcome>, Error> {
    let jobs: Vec<_> =
        cases.map(|(case, purpose)| Job { case, route: Target::Native.into(), driver, purpose }).collect();
    let mut outcomes = BTreeMap::new();
    pool.run_all(&jobs, |job, outcome| {
        outcomes.insert(&job.case.name, outcome);
        Ok(())
    })?;
    Ok(jobs.iter().filter_map(|job| outcomes.remove(&job.case.name)).collect())
}

fn approve(Candidate { blessing, folder, names, .. }: Candidate<'_, '_>) -> Result<(), Error> {
    let references = blessing.case.reference_folder();
    for name in names {
        let bytes = fs::read(folder.path().join(&name)).at(folder.path())?;
        let path = references.join(name);
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            replace_file(&path, &bytes).at(&path)?;
            blessing.written.push(path);
        }
    }
    blessing.approved = true;
    Ok(())
}
