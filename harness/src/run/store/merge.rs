//! Joining the shards of a run, and the runs of different drivers.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::header::{Header, Recipe, Shard};
use super::recorder::{Finished, Recorder};
use super::stored::StoredRun;
use crate::error::Error;
use crate::run::results::Record;

/// How many missing shards a message names.
const MISSING_SHOWN: usize = 10;

/// Writes the results of `folders` to `output` as one run, and shows each to `observer`. Nothing is written unless
/// they are, for each set of drivers, all the shards of one run, each whole and given once.
pub fn merge(folders: &[PathBuf], output: &Path, mut observer: impl FnMut(&Record)) -> Result<Finished, Error> {
    let resolved = fs::canonicalize(output).ok();
    if let Some(folder) = folders.iter().find(|folder| resolved.is_some() && fs::canonicalize(folder).ok() == resolved)
    {
        return Err(Error::Usage(format!("{} is both a shard and the --output", folder.display())));
    }
    let runs = folders.iter().map(|folder| StoredRun::open(folder)).collect::<Result<Vec<_>, _>>()?;
    runs.iter().try_for_each(check_whole)?;
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    runs.iter().for_each(|run| groups.entry(run.header.labels()).or_default().push(run));
    let groups: Vec<_> = groups.into_values().collect();
    for (index, group) in groups.iter().enumerate() {
        groups[..index].iter().try_for_each(|other| check_apart(other[0], group[0]))?;
    }
    groups.iter().try_for_each(|group| check_shards(group))?;

    let header = joined(&runs, &groups).ok_or_else(|| Error::Usage("there is nothing to merge".into()))?;
    let mut recorder = Recorder::start(output, header)?;
    for run in &runs {
        run.for_each(|record| recorder.adopt(run, &record).map(|()| observer(&record)))?;
    }
    recorder.finish(None)
}

fn check_whole(run: &StoredRun) -> Result<(), Error> {
    let folder = run.folder().display();
    if let Some(error) = &run.header.error {
        return Err(Error::Usage(format!("{folder} is incomplete: {error}\nIts command with --resume finishes it.")));
    }
    let mut count = 0;
    run.for_each(|_| {
        count += 1;
        Ok(())
    })?;
    match &run.header.recipe {
        Some(Recipe { results, .. }) if *results != count => {
            Err(Error::Usage(format!("{folder} has {count} results, and its shard has {results}")))
        }
        _ => Ok(()),
    }
}

fn mismatch(first: &StoredRun, second: &StoredRun, difference: &str) -> Error {
    Error::Usage(format!("{} and {} do not match: {difference}", first.folder().display(), second.folder().display()))
}

/// Runs with different sets of drivers must share none.
fn check_apart(first: &StoredRun, second: &StoredRun) -> Result<(), Error> {
    let (ours, theirs) = (&first.header, &second.header);
    let overlap = ours.drivers.iter().any(|own| theirs.drivers.iter().any(|other| other.label == own.label));
    let check = if overlap { ours.check_work(theirs) } else { ours.check_settings(theirs) };
    check.map_err(|difference| mismatch(first, second, &difference))
}

fn check_shards(runs: &[&StoredRun]) -> Result<(), Error> {
    let first = runs[0];
    let expectations = |run: &StoredRun| run.header.recipe.as_ref().map(|recipe| recipe.expectations);
    let mut seen = BTreeMap::from([(first.header.shard().number, first)]);
    for &run in &runs[1..] {
        first.header.check_work(&run.header).map_err(|difference| mismatch(first, run, &difference))?;
        if expectations(first) != expectations(run) {
            return Err(mismatch(first, run, "their baseline, flakes or skips files differ"));
        }
        let shard = run.header.shard();
        if let Some(twin) = seen.insert(shard.number, run) {
            let (twin, run) = (twin.folder().display(), run.folder().display());
            return Err(Error::Usage(format!("shard {shard} is given twice: {twin} and {run}")));
        }
    }
    let count = first.header.shard().count;
    let missing = (1..=count).filter(|number| !seen.contains_key(number)).map(|number| Shard { number, count });
    let missing: Vec<_> = missing.take(MISSING_SHOWN).map(String::from).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let (absent, labels) = (count as usize - seen.len(), first.header.labels());
    let more = if absent > missing.len() { ", ..." } else { "" };
    Err(Error::Usage(format!("missing {absent} of the {count} shards on {labels}: {}{more}", missing.join(", "))))
}

fn joined(runs: &[StoredRun], groups: &[Vec<&StoredRun>]) -> Option<Header> {
    let headers = || runs.iter().map(|run| &run.header);
    let mut header = headers().next()?.clone();
    header.started = headers().map(|header| header.started).min()?;
    let end = |own: &Header| Duration::from_secs(own.started - header.started).saturating_add(own.seconds);
    header.seconds = headers().map(end).max()?;
    header.drivers = groups.iter().flat_map(|group| group[0].header.drivers.clone()).collect();
    let results = headers().flat_map(|header| &header.recipe).map(|recipe| recipe.results).sum();
    let recipe = header.recipe.take().filter(|_| groups.len() == 1);
    header.recipe = recipe.map(|recipe| Recipe { shard: Shard::WHOLE, results, ..recipe });
    Some(header)
}
