//! The results of a run, and their stored forms: `results.csv`, `failures.csv` and `results.json`.
//!
//! Later releases must read what this one writes: fields may be added, and none may change its meaning.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize, Serializer};

use super::baseline::Baseline;
use super::device::Device;
use super::driver::Label;
use super::output::OutputFolder;
use super::pool::{Job, Pool};
use super::status::{Status, Verdict};
use crate::error::Error;
use crate::outcome::{SkipReason, Step};
use crate::route::Target;
use crate::suite::CaseName;

const FORMAT: &str = "shaderproof-results";
const VERSION: u32 = 1;

const RESULTS_CSV: &str = "results.csv";
const FAILURES_CSV: &str = "failures.csv";
const RESULTS_JSON: &str = "results.json";

/// An outside compiler.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tool {
    /// Its name.
    pub name: String,
    /// Its version, or what to install.
    pub version: Result<String, String>,
}

/// Whose fault a result is known to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    /// Our own code panicked.
    Shaderproof,
}

/// What happened to one job.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// How it ended.
    pub verdict: Verdict,
    /// How long the worker took.
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub duration: Duration,
    /// The step that ended it, unless it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
    /// Why it did not pass, for people.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// Why it was skipped, for programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<SkipReason>,
    /// Whose fault it is, where that is certain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    /// The end of what a worker that was lost had printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub log: String,
    /// How many probes and references were judged.
    pub checks: usize,
    /// The hash of each buffer and image that the case wrote.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "hashes")]
    pub outputs: BTreeMap<String, u64>,
    /// The hash of each shader that our translator wrote.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "hashes")]
    pub shaders: BTreeMap<String, u64>,
    /// Emitted shaders and the evidence of a mismatch, or captured references, by file name.
    #[serde(skip)]
    pub files: Vec<(String, Vec<u8>)>,
}

impl Outcome {
    pub(super) fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            duration: Duration::ZERO,
            step: None,
            reason: String::new(),
            skip: None,
            blame: None,
            log: String::new(),
            checks: 0,
            outputs: BTreeMap::new(),
            shaders: BTreeMap::new(),
            files: Vec::new(),
        }
    }

    /// The step, the reason and the worker's last words.
    pub fn explanation(&self) -> String {
        let step = self.step.map_or_else(String::new, |step| format!("{step}: "));
        let log = if self.log.is_empty() { "" } else { "\nThe worker's last output:\n" };
        format!("{step}{}{log}{}", self.reason, self.log)
    }
}

/// One line of `results.csv`, with all that is known about it.
#[derive(Debug, Serialize)]
pub struct Record {
    /// `CASE@TARGET/DRIVER`.
    pub name: String,
    /// The case.
    pub case: CaseName,
    /// The target, with any choice that is not the default.
    pub target: String,
    /// The driver.
    pub driver: Label,
    /// The verdict in the light of the baseline.
    pub status: Status,
    /// What happened.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The files saved for it, as paths from the output folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub artifacts: Vec<PathBuf>,
}

/// The results of a run so far.
pub struct Results<'a> {
    pool: &'a Pool,
    baseline: Baseline,
    output: OutputFolder,
    started: SystemTime,
    records: Vec<Record>,
}

impl<'a> Results<'a> {
    /// Takes over the folder `output` for a run on `pool`.
    pub fn new(pool: &'a Pool, baseline: Baseline, output: &Path) -> Result<Self, Error> {
        let output = OutputFolder::claim(output, &[RESULTS_CSV, FAILURES_CSV, RESULTS_JSON])?;
        Ok(Self { pool, baseline, output, started: SystemTime::now(), records: Vec::new() })
    }

    /// Records an outcome, and saves its files if it went wrong.
    pub fn add(&mut self, job: &Job<'_>, mut outcome: Outcome) -> Result<&Record, Error> {
        let case = job.case.name.clone();
        let driver = self.pool.drivers()[job.driver].label.clone();
        let target = job.route.to_string();
        let files = std::mem::take(&mut outcome.files);
        let mut artifacts = Vec::new();
        if !matches!(outcome.verdict, Verdict::Pass | Verdict::Skip) {
            let folder = Path::new("artifacts").join(case.to_folder()).join(&target).join(driver.as_str());
            for (name, bytes) in files {
                let path = folder.join(name);
                self.output.write(&path, |file| file.write_all(&bytes))?;
                artifacts.push(path);
            }
        }
        let name = format!("{case}@{target}/{driver}");
        let status = self.baseline.status(&name, outcome.verdict);
        self.records.push(Record { name, case, target, driver, status, outcome, artifacts });
        Ok(&self.records[self.records.len() - 1])
    }

    /// Writes the result files, and returns the records sorted by name. `error` is what cut the run short.
    pub fn finish(mut self, error: Option<&Error>) -> Result<Vec<Record>, Error> {
        self.records.sort_by(|a, b| a.name.cmp(&b.name));
        let records = &self.records;
        self.output.write(Path::new(RESULTS_CSV), |file| {
            records.iter().try_for_each(|Record { name, status, outcome, .. }| {
                writeln!(file, "{name},{status},{:.6}", outcome.duration.as_secs_f64())
            })
        })?;
        self.output.write(Path::new(FAILURES_CSV), |file| {
            let mut surprises = records.iter().filter(|record| record.status.is_surprise());
            surprises.try_for_each(|record| writeln!(file, "{},{}", record.name, record.status))
        })?;
        let document = Document::new(self.pool, self.started, error, records);
        self.output.write(Path::new(RESULTS_JSON), |file| {
            serde_json::to_writer_pretty(&mut *file, &document).map_err(io::Error::from)?;
            writeln!(file)
        })?;
        Ok(self.records)
    }
}

/// The whole of `results.json`.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Document<'a> {
    format: &'static str,
    version: u32,
    shaderproof: &'static str,
    started: u64,
    #[serde(serialize_with = "seconds")]
    seconds: Duration,
    validate: bool,
    #[serde(serialize_with = "seconds")]
    timeout: Duration,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    drivers: Vec<StoredDriver<'a>>,
    results: &'a [Record],
}

#[derive(Serialize)]
struct StoredDriver<'a> {
    label: &'a Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    device: &'a Device,
    targets: &'a [Target],
    tools: BTreeMap<&'a str, &'a str>,
}

impl<'a> Document<'a> {
    fn new(pool: &'a Pool, started: SystemTime, error: Option<&Error>, results: &'a [Record]) -> Self {
        let drivers = pool.drivers().iter().map(|driver| StoredDriver {
            label: &driver.label,
            file: driver.choice.file.as_ref().map(|file| file.display().to_string()),
            device: &driver.device,
            targets: &driver.targets,
            tools: driver.tools.iter().filter_map(|tool| Some((&*tool.name, tool.version.as_deref().ok()?))).collect(),
        });
        Self {
            format: FORMAT,
            version: VERSION,
            shaderproof: env!("CARGO_PKG_VERSION"),
            started: started.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs(),
            seconds: started.elapsed().unwrap_or_default(),
            validate: pool.settings().validate,
            timeout: pool.settings().timeout,
            error: error.map(Error::to_string),
            drivers: drivers.collect(),
            results,
        }
    }
}

fn seconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_micros() as f64 / 1e6)
}

/// As text, since many readers of JSON round numbers to 53 bits.
fn hashes<S: Serializer>(hashes: &BTreeMap<String, u64>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(hashes.iter().map(|(name, hash)| (name, format!("{hash:016x}"))))
}
