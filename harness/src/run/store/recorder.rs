//! Writing results as they arrive, and sorting them when the run ends. None of them stays in memory.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::header::{Header, same};
use super::output::{Lines, OutputFolder};
use super::stored::StoredRun;
use super::totals::Totals;
use super::{FAILURES_CSV, JOURNAL, NEEDED, RESULTS_CSV, RESULTS_JSON, artifacts};
use crate::error::{AtPath, Error};
use crate::run::results::{Attachment, Record, Role, seconds};
use crate::run::status::Status;

/// The error in a journal's header, which is all that a run that is killed gets to say.
const UNFINISHED: &str = "the run was killed, or is still going";

/// The output folder of a run in progress.
pub struct Recorder {
    folder: OutputFolder,
    header: Header,
    began: Instant,
    journal: Lines,
    results: Lines,
    failures: Lines,
    totals: Totals,
}

/// A run whose result files are whole. Its folder is still locked.
pub struct Finished {
    /// The folder, for further files.
    pub folder: OutputFolder,
    /// What `results.json` says of the run.
    pub header: Header,
    /// The counts of its results.
    pub totals: Totals,
}

impl Recorder {
    /// Clears the folder `output` of any earlier run, and starts another there.
    pub fn start(output: &Path, header: Header) -> Result<Self, Error> {
        Self::afresh(OutputFolder::open(output, NEEDED)?, header)
    }

    /// Goes on with the run in `output`, which must be the same run, from those of its results that `keep` accepts.
    pub fn resume(output: &Path, mut header: Header, mut keep: impl FnMut(&Record) -> bool) -> Result<Self, Error> {
        let mut folder = OutputFolder::open(output, NEEDED)?;
        let Some(earlier) = StoredRun::find(output)? else { return Self::afresh(folder, header) };
        let check =
            earlier.header.check_work(&header).and_then(|()| same("--shard", earlier.header.shard(), header.shard()));
        check.map_err(|difference| {
            let advice = "Leave out --resume to start again.";
            Error::Usage(format!("the run in {} is not the same as this one: {difference}\n{advice}", output.display()))
        })?;
        (header.started, header.seconds) = (earlier.header.started, earlier.header.seconds);

        let mut kept = BTreeSet::from([PathBuf::from(JOURNAL)]);
        folder.write(Path::new(JOURNAL), |file| {
            file.write_all(first_line(&header)?.as_bytes())?;
            let copied = earlier.for_each(|record| {
                if !earlier.header.suspects.contains(&record.name) && keep(&record) {
                    line(&record).and_then(|line| file.write_all(line.as_bytes())).at(output)?;
                    kept.extend(record.artifacts);
                }
                Ok(())
            });
            copied.map_err(io::Error::other)
        })?;
        folder.clear(|file| kept.contains(file))?;
        let mut recorder = Self::new(folder, header)?;
        StoredRun::open(output)?.for_each(|record| recorder.list(&record))?;
        Ok(recorder)
    }

    fn afresh(mut folder: OutputFolder, header: Header) -> Result<Self, Error> {
        // These go first, so that a kill cannot leave results without the files that they name.
        [JOURNAL, RESULTS_JSON].iter().try_for_each(|name| folder.remove(Path::new(name)))?;
        folder.clear(|_| false)?;
        folder.write(Path::new(JOURNAL), |file| file.write_all(first_line(&header)?.as_bytes()))?;
        Self::new(folder, header)
    }

    fn new(mut folder: OutputFolder, header: Header) -> Result<Self, Error> {
        Ok(Self {
            journal: folder.lines(Path::new(JOURNAL))?,
            results: folder.lines(Path::new(RESULTS_CSV))?,
            failures: folder.lines(Path::new(FAILURES_CSV))?,
            folder,
            header,
            began: Instant::now(),
            totals: Totals::default(),
        })
    }

    /// The counts so far.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// Records a result. Its kept outputs, and all its files if it went wrong, are saved and become its artifacts.
    pub fn add(&mut self, record: &mut Record) -> Result<(), Error> {
        let files = std::mem::take(&mut record.outcome.files);
        let has_failed = record.outcome.verdict.is_failure();
        for Attachment { name, role, bytes } in files.into_iter().filter(|file| has_failed || file.role == Role::Output)
        {
            let path = artifacts::path(record, &name);
            if !record.artifacts.contains(&path) {
                self.folder.create(&path, &bytes)?;
                record.artifacts.push(path);
                record.roles.push(role);
            }
        }
        self.append(record)
    }

    /// Records a result of another folder's `run`, with a copy of its artifacts.
    pub(super) fn adopt(&mut self, run: &StoredRun, record: &Record) -> Result<(), Error> {
        record.artifacts.iter().try_for_each(|path| self.folder.create(path, &run.artifact(path)?))?;
        self.append(record)
    }

    fn append(&mut self, record: &Record) -> Result<(), Error> {
        self.journal.add(&line(record).at(self.folder.root())?)?;
        self.list(record)
    }

    fn list(&mut self, record: &Record) -> Result<(), Error> {
        self.totals.add(record);
        let row = Row { name: record.name.as_str().into(), status: record.status, seconds: record.outcome.duration };
        self.results.add(&row.result())?;
        row.failure().map_or(Ok(()), |line| self.failures.add(&line))
    }

    /// Writes the sorted files. `error` is what cut the run short. If this fails, the journal still has every result.
    pub fn finish(self, error: Option<&Error>) -> Result<Finished, Error> {
        let Self { mut folder, mut header, totals, .. } = self;
        header.seconds += self.began.elapsed();
        header.error = error.map(Error::to_string);
        if let Some(Error::DeadDevice { suspects, .. }) = error {
            header.suspects.clone_from(suspects);
        }

        let path = folder.root().join(JOURNAL);
        let journal = File::open(&path).at(&path)?;
        let index = sorted_index(&journal, totals.all()).at(&path)?;
        let rows = || index.iter().map(|entry| &entry.row);
        folder
            .write(Path::new(RESULTS_CSV), |file| rows().try_for_each(|row| file.write_all(row.result().as_bytes())))?;
        folder.write(Path::new(FAILURES_CSV), |file| {
            rows().filter_map(Row::failure).try_for_each(|line| file.write_all(line.as_bytes()))
        })?;
        folder.write(Path::new(RESULTS_JSON), |file| {
            let fields = serde_json::to_string_pretty(&header)?;
            write!(file, "{},\n  \"results\": [", fields.strip_suffix("\n}").unwrap_or_default())?;
            let mut json = Vec::new();
            for (number, entry) in index.iter().enumerate() {
                json.resize(entry.length, 0);
                journal.read_exact_at(&mut json, entry.offset)?;
                file.write_all(if number == 0 { b"\n    " } else { b",\n    " })?;
                file.write_all(&json)?;
            }
            file.write_all(b"\n  ]\n}\n")
        })?;
        folder.remove(Path::new(JOURNAL))?;
        Ok(Finished { folder, header, totals })
    }
}

/// What the CSV files say of a result.
#[derive(Deserialize)]
struct Row {
    name: Box<str>,
    status: Status,
    #[serde(with = "seconds")]
    seconds: Duration,
}

impl Row {
    fn result(&self) -> String {
        format!("{},{},{:.6}\n", self.name, self.status, self.seconds.as_secs_f64())
    }

    fn failure(&self) -> Option<String> {
        self.status.is_surprise().then(|| format!("{},{}\n", self.name, self.status))
    }
}

/// A result's place in the journal.
struct Entry {
    row: Row,
    offset: u64,
    length: usize,
}

/// Fails unless the journal holds `count` results with different names.
fn sorted_index(journal: &File, count: usize) -> io::Result<Vec<Entry>> {
    let (mut index, mut offset) = (Vec::with_capacity(count), 0);
    for line in BufReader::new(journal).split(b'\n') {
        let line = line?;
        if offset > 0 {
            index.push(Entry { row: serde_json::from_slice(&line)?, offset, length: line.len() });
        }
        offset += line.len() as u64 + 1;
    }
    index.sort_unstable_by(|a, b| a.row.name.cmp(&b.row.name));
    if let Some(pair) = index.windows(2).find(|pair| pair[0].row.name == pair[1].row.name) {
        return Err(io::Error::other(format!("{} has two results", pair[0].row.name)));
    }
    if index.len() != count {
        return Err(io::Error::other(format!("{count} results were written, and {} are there", index.len())));
    }
    Ok(index)
}

fn first_line(header: &Header) -> io::Result<String> {
    line(&Header { error: Some(UNFINISHED.into()), ..header.clone() })
}

fn line(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}
