//! Outputs that are no longer the same, and how far they have moved.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use crate::compare::{Distance, Output};
use crate::digest::Digest;
use crate::run::{Record, Role, StoredRun};

/// What an earlier result knows of one of its outputs.
pub(super) struct Written {
    name: Digest,
    contents: Digest,
    /// Most outputs have neither.
    more: Option<Box<(Option<Distance>, Option<PathBuf>)>>,
}

impl Written {
    pub fn all(record: &Record) -> Box<[Self]> {
        let mut files = kept_files(record);
        let written = |(name, &contents): (&String, &Digest)| {
            let more = (record.outcome.distances.get(name).copied(), files.remove(name.as_str()).cloned());
            Self { name: Digest::of(name), contents, more: (more != (None, None)).then(|| more.into()) }
        };
        record.outcome.outputs.iter().map(written).collect()
    }
}

/// A run with `--keep-outputs` saves a file for each output, in the order of their names.
fn kept_files(record: &Record) -> BTreeMap<&str, &PathBuf> {
    let files = record.artifacts.iter().zip(&record.roles).filter(|(_, role)| **role == Role::Output);
    let is_whole = files.clone().count() == record.outcome.outputs.len();
    record.outcome.outputs.keys().zip(files).filter(|_| is_whole).map(|(name, (file, _))| (&**name, file)).collect()
}

/// An output that both results have, with other contents.
pub struct Drift {
    output: String,
    /// From the old contents to the new, if that can be known.
    pub distance: Option<Distance>,
    /// From the reference to the old contents and to the new, where both were judged by the same one.
    from_reference: [Option<Distance>; 2],
    /// The old and the new contents, as artifacts of their runs.
    pub files: Option<[PathBuf; 2]>,
}

impl Drift {
    /// `is_judged_alike` if both results passed the same version of their case.
    pub(super) fn all(old: &[Written], new: &Record, runs: [&StoredRun; 2], is_judged_alike: bool) -> Vec<Self> {
        let drift = |(name, contents): (&String, &Digest)| {
            let key = Digest::of(name);
            let before = old.iter().find(|written| written.name == key && written.contents != *contents)?;
            let (old_distance, old_file) = before.more.as_deref().cloned().unwrap_or_default();
            let from_reference =
                [old_distance, new.outcome.distances.get(name).copied()].map(|it| it.filter(|_| is_judged_alike));
            let files = old_file.and_then(|old| Some([old, kept_files(new).remove(name.as_str())?.clone()]));
            let distance = match from_reference {
                // The other one is the reference itself.
                [Some(distance), None] | [None, Some(distance)] => Some(distance),
                _ => files.as_ref().and_then(|files| measure(runs, files)),
            };
            Some(Self { output: name.clone(), distance, from_reference, files })
        };
        new.outcome.outputs.iter().filter_map(drift).collect()
    }

    /// What orders drifts from the smallest to the largest. One of unknown size comes first.
    pub fn size(&self) -> f64 {
        self.distance.map_or(-1.0, |distance| distance.absolute.unwrap_or(f64::INFINITY))
    }
}

/// A folder may have been passed on without its artifacts.
fn measure(runs: [&StoredRun; 2], files: &[PathBuf; 2]) -> Option<Distance> {
    let [old, new] = [0, 1].map(|side| Output::from_kept(&runs[side].artifact(&files[side]).ok()?).ok());
    Distance::between(&old?, &new?)
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` differs", self.output)?;
        self.distance.iter().try_for_each(|distance| write!(f, " in {distance}"))?;
        match self.from_reference {
            [None, None] => Ok(()),
            [None, Some(_)] => f.write_str("; it equalled its reference"),
            [Some(_), None] => f.write_str("; it now equals its reference"),
            [Some(old), Some(new)] => write!(f, "; from its reference it differed in {old}, and now in {new}"),
        }
    }
}
