//! Bringing baseline files up to date with a run. Only the lines of results that surprise them change.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::Subject;
use super::baseline::{Baseline, Entry};
use super::conditions::{ConditionKind, Conditions, Version};
use crate::error::{AtPath, Error, read_text, replace_file};
use crate::run::results::{Outcome, Record};
use crate::run::status::Status;
use crate::run::store::StoredRun;

/// The most characters of a reason that a new line quotes.
const MESSAGE_LENGTH: usize = 80;

/// What an update did.
#[derive(Debug, Default)]
pub struct Changes {
    /// The lines that went.
    pub removed: Vec<String>,
    /// The lines that came.
    pub added: Vec<String>,
    /// The new flakes, which no baseline can describe.
    pub flakes: Vec<String>,
}

/// Makes `paths` expect what `run` gave. New failures go at the end of the first, which is created if need be, with
/// the `wanted` conditions.
pub fn update_baseline(run: &StoredRun, paths: &[PathBuf], wanted: &[ConditionKind]) -> Result<Changes, Error> {
    let read =
        |(index, path): (usize, &PathBuf)| if index > 0 || path.exists() { read_text(path) } else { Ok(String::new()) };
    let texts = paths.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
    let mut update = Update {
        baseline: Baseline::parse(paths, &texts)?,
        wanted,
        replaced: vec![BTreeMap::new(); paths.len()],
        appended: Vec::new(),
        changes: Changes::default(),
    };
    let versions = run.header.versions();
    run.for_each(|record| {
        if !run.header.suspects.contains(&record.name) {
            update.add(&record, Subject { name: &record.name, version: versions.get(&record.driver) });
        }
        Ok(())
    })?;

    let Update { replaced, mut appended, mut changes, .. } = update;
    appended.sort();
    for ((path, text), mut replaced) in paths.iter().zip(&texts).zip(replaced) {
        if replaced.is_empty() && appended.is_empty() && path.exists() {
            continue;
        }
        let mut lines = Vec::new();
        for (index, line) in text.lines().enumerate() {
            match replaced.remove(&index) {
                None => lines.push(line.to_owned()),
                Some(new) => {
                    changes.removed.push(line.into());
                    changes.added.extend_from_slice(&new);
                    lines.extend(new);
                }
            }
        }
        // Without a gap, new lines would seem to belong under the last comment.
        if !appended.is_empty()
            && lines.iter().rev().take_while(|line| !line.is_empty()).any(|line| line.starts_with('#'))
        {
            lines.push(String::new());
        }
        changes.added.extend_from_slice(&appended);
        lines.append(&mut appended);
        save(path, &lines)?;
    }
    Ok(changes)
}

struct Update<'a> {
    baseline: Baseline,
    wanted: &'a [ConditionKind],
    /// For each file, the lines that take the place of some of its own.
    replaced: Vec<BTreeMap<usize, Vec<String>>>,
    appended: Vec<String>,
    changes: Changes,
}

impl Update<'_> {
    fn add(&mut self, record: &Record, subject: Subject<'_>) {
        let Record { name, outcome, .. } = record;
        if record.status == Status::Flake {
            self.changes.flakes.push(name.clone());
        }
        if record.status.is_flake() || record.is_listed() || !self.baseline.status(subject, outcome).is_surprise() {
            return;
        }
        let stale: Vec<_> = self.baseline.in_force(subject).collect();
        let successor = outcome.verdict.is_failure().then(|| {
            let had = |kind| stale.iter().any(|(_, entry)| entry.conditions.has(kind));
            let conditions = conditions_for(subject, outcome, |kind| had(kind) || self.wanted.contains(&kind));
            let notes = stale.first().map(|(_, entry)| entry.notes.clone()).unwrap_or_default();
            Entry { expectation: outcome.verdict.into(), conditions, notes }
        });
        let line = |entry: Entry| format!("{name},{entry}");
        if stale.is_empty() {
            // If the run was not surprised, one of its other baselines has the line.
            self.appended.extend(successor.filter(|_| record.status.is_regression()).map(line));
            return;
        }
        let mut successor = successor;
        for (place, entry) in stale {
            // The run says nothing about the other versions in a range.
            let rest = subject.version.filter(|version| entry.conditions.reach_beyond(version)).map(|version| {
                let mut rest = entry.clone();
                rest.conditions.bound("!=", version);
                rest
            });
            self.replaced[place.file].insert(place.line, rest.into_iter().chain(successor.take()).map(line).collect());
        }
    }
}

fn conditions_for(subject: Subject<'_>, outcome: &Outcome, wants: impl Fn(ConditionKind) -> bool) -> Conditions {
    let mut conditions = Conditions::default();
    subject
        .version
        .iter()
        .filter(|_| wants(ConditionKind::Version))
        .for_each(|own: &&Version| conditions.bound("=", own));
    conditions.step = outcome.step.filter(|_| wants(ConditionKind::Step));
    conditions.message = gist(&outcome.reason).filter(|_| wants(ConditionKind::Message));
    conditions
}

/// The start of a reason, without the `FILE:LINE: ` that differs from one checkout to the next.
fn gist(reason: &str) -> Option<String> {
    let first = reason.split(char::is_control).next()?;
    let is_place = |end: &usize| first[..*end].rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let start = first.match_indices(": ").map(|(end, _)| end).find(is_place).map_or(0, |end| end + 2);
    let gist: String = first[start..].chars().take(MESSAGE_LENGTH).collect();
    Some(gist.trim_matches([' ', '"']).to_owned()).filter(|gist| !gist.is_empty())
}

/// Keeps the line endings that the file had.
fn save(path: &Path, lines: &[String]) -> Result<(), Error> {
    let is_crlf = fs::read(path).is_ok_and(|old| old.contains(&b'\r'));
    let text: String = lines.iter().flat_map(|line| [line.as_str(), if is_crlf { "\r\n" } else { "\n" }]).collect();
    replace_file(path, text.as_bytes()).at(path)
}
