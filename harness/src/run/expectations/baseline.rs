//! Baselines: deqp-runner's `name,Status` lists of results that are known not to pass.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use super::Subject;
use super::conditions::{Conditions, fields, quoted};
use crate::digest::Digest;
use crate::error::{Error, read_text};
use crate::run::results::Outcome;
use crate::run::status::{Expectation, Status};

/// The lines of any number of baseline files.
#[derive(Debug, Default)]
pub struct Baseline(BTreeMap<String, Vec<(Place, Entry)>>);

/// A line's file and number, both counting from 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub file: usize,
    pub line: usize,
}

/// What one line says of its result.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub expectation: Expectation,
    pub conditions: Conditions,
    /// The fields that mean nothing to a run.
    pub notes: Vec<String>,
}

impl Baseline {
    /// Reads `paths`. A name may be listed only once in all of them with the same conditions.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        Self::parse(paths, &paths.iter().map(|path| read_text(path)).collect::<Result<Vec<_>, _>>()?)
    }

    pub(super) fn parse(paths: &[PathBuf], texts: &[String]) -> Result<Self, Error> {
        let mut baseline = Self::default();
        for (file, (path, text)) in paths.iter().zip(texts).enumerate() {
            for (line, text) in text.lines().enumerate() {
                let invalid = |message| Error::Invalid { path: path.clone(), line: line + 1, message };
                let Some((name, entry)) = parse_line(text).map_err(invalid)? else { continue };
                let mut others = baseline.0.get(&name).into_iter().flatten();
                if let Some((Place { file, line }, _)) = others.find(|(_, other)| other.conditions == entry.conditions)
                {
                    return Err(invalid(format!(
                        "{name} is already listed at {}:{}",
                        paths[*file].display(),
                        line + 1
                    )));
                }
                baseline.0.entry(name).or_insert_with(|| Vec::with_capacity(1)).push((Place { file, line }, entry));
            }
        }
        Ok(baseline)
    }

    /// The lines for this result on this version of its driver.
    pub(super) fn in_force<'a>(&'a self, subject: Subject<'a>) -> impl Iterator<Item = &'a (Place, Entry)> {
        self.0.get(subject.name).into_iter().flatten().filter(move |(_, entry)| entry.conditions.are_in_force(subject))
    }

    /// What to report for an outcome. Of several lines, one that expects it decides, or else one that it improves on.
    pub fn status(&self, subject: Subject<'_>, outcome: &Outcome) -> Status {
        let lines = self.in_force(subject).filter(|(_, entry)| entry.conditions.describe(outcome));
        let statuses = lines.map(|(_, entry)| Status::new(outcome.verdict, entry.expectation));
        let decisive =
            statuses.min_by_key(|&status| (status != Status::ExpectedFail, matches!(status, Status::Plain(_))));
        decisive.unwrap_or(Status::Plain(outcome.verdict))
    }

    pub(super) fn digest(&self) -> Digest {
        let lines = self.0.iter().flat_map(|(name, entries)| entries.iter().map(move |(_, entry)| (name, entry)));
        lines.map(|(name, entry)| Digest::of(format!("{name},{}{}", entry.expectation, entry.conditions))).sum()
    }
}

/// The line, after its name and a comma.
impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // After a message, a note would be read as part of it.
        let notes: String = self.notes.iter().map(|note| format!(",{}", quoted(note))).collect();
        write!(formatter, "{}{notes}{}", self.expectation, self.conditions)
    }
}

/// Gives nothing for a blank line or a comment.
fn parse_line(line: &str) -> Result<Option<(String, Entry)>, String> {
    let fields = fields(line);
    let [name, status] = [0, 1].map(|index| fields.get(index).map_or("", |field| field.trim()));
    if name.starts_with('#') || (name.is_empty() && status.is_empty()) {
        return Ok(None);
    }
    if status.is_empty() || !name.split_once('@').is_some_and(|(_, rest)| rest.contains('/')) {
        return Err(format!("expected CASE@TARGET/DRIVER,Status but found {:?}", line.trim()));
    }
    let expectation = Expectation::parse(status)
        .ok_or_else(|| format!("unknown status {status:?}; expected Fail, Crash, Timeout, Pass or Skip"))?;
    let (conditions, notes) = Conditions::parse(&fields[2..])?;
    Ok(Some((name.into(), Entry { expectation, conditions, notes })))
}
