//! Baselines: deqp-runner's `name,Status` lists of results that are known not to pass.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use super::status::{Expectation, Status, Verdict};
use crate::error::{Error, read_text};

/// The lines of any number of baseline files.
#[derive(Debug, Default)]
pub struct Baseline(HashMap<String, Expectation>);

impl Baseline {
    /// Reads `paths`. A name may be listed only once in all of them.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut lines = HashMap::new();
        for path in paths {
            for (line, text) in (1..).zip(read_text(path)?.lines()) {
                let invalid = |message| Error::Invalid { path: path.clone(), line, message };
                let Some((name, expectation)) = parse_line(text).map_err(invalid)? else { continue };
                match lines.entry(name) {
                    Entry::Vacant(entry) => entry.insert((expectation, path, line)),
                    Entry::Occupied(entry) => {
                        let (name, (_, path, line)) = (entry.key(), entry.get());
                        return Err(invalid(format!("{name} is already listed at {}:{line}", path.display())));
                    }
                };
            }
        }
        Ok(Self(lines.into_iter().map(|(name, (expectation, ..))| (name, expectation)).collect()))
    }

    /// What to report for the result `name`.
    pub fn status(&self, name: &str, verdict: Verdict) -> Status {
        Status::new(verdict, self.0.get(name).copied().unwrap_or(Expectation::Success))
    }
}

/// Gives nothing for a blank line or a comment. Fields after the status, such as a duration, are ignored.
fn parse_line(line: &str) -> Result<Option<(String, Expectation)>, String> {
    // Names hold no commas and never start with a quote, so a quoted field is a spreadsheet's doing.
    let mut fields = line.split(',').map(str::trim).map(|field| match field.strip_prefix('"') {
        Some(quoted) => quoted.strip_suffix('"').unwrap_or(quoted).replace("\"\"", "\""),
        None => field.into(),
    });
    let (name, status) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
    if name.starts_with('#') || (name.is_empty() && status.is_empty()) {
        return Ok(None);
    }
    if status.is_empty() || !name.split_once('@').is_some_and(|(_, rest)| rest.contains('/')) {
        return Err(format!("expected CASE@TARGET/DRIVER,Status but found {:?}", line.trim()));
    }
    let expectation = Expectation::parse(&status)
        .ok_or_else(|| format!("unknown status {status:?}; expected Fail, Crash, Timeout, Pass or Skip"))?;
    Ok(Some((name, expectation)))
}
