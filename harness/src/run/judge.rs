//! From a job to its record: skips files, reuse, repeats, and the reruns that tell a flake from a failure.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::expectations::{Expectations, Subject, Version};
use super::interrupt;
use super::pool::{Job, Pool};
use super::reproduce;
use super::results::{Outcome, Record};
use super::reuse::Earlier;
use super::status::{Status, Verdict};
use super::store::{Header, Recorder};
use crate::error::Error;
use crate::hunt::blame::{Circumstances, Controls};
use crate::outcome::SkipReason;

/// How often a case runs, and when a run gives up.
#[derive(Clone, Copy, Debug)]
pub struct Persistence {
    /// How often each case runs at least.
    pub repeat: NonZeroUsize,
    /// How often a case runs again while every attempt has been a surprise.
    pub reruns: usize,
    /// After how many regressions no further case starts.
    pub max_fails: Option<NonZeroUsize>,
}

/// Which failures get control runs, and so a blame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Blamed {
    /// Every one.
    #[default]
    All,
    /// Those that no baseline or flakes file lists.
    Surprises,
    /// None.
    None,
}

/// Runs jobs on a pool, and gives each a status.
pub struct Judge<'a> {
    pool: &'a Pool,
    expectations: &'a Expectations,
    persistence: Persistence,
    earlier: Option<Earlier>,
    /// That of each driver.
    versions: Vec<Option<Version>>,
    host: Option<String>,
    blamed: Blamed,
    controls: Controls<'a>,
}

impl<'a> Judge<'a> {
    /// With `earlier`, a case whose inputs have not changed is not executed again.
    pub fn new(
        pool: &'a Pool,
        expectations: &'a Expectations,
        persistence: Persistence,
        earlier: Option<Earlier>,
    ) -> Self {
        let versions = pool.drivers().iter().map(|driver| Version::of(&driver.device)).collect();
        let host = fs::read_to_string("/proc/sys/kernel/hostname").ok().map(|name| name.trim().into());
        Self {
            pool,
            expectations,
            persistence,
            earlier,
            versions,
            host,
            blamed: Blamed::All,
            controls: Controls::new(pool),
        }
    }

    /// Limits the control runs.
    pub fn blaming(self, blamed: Blamed) -> Self {
        Self { blamed, ..self }
    }

    /// Goes on with the run in `output`, and takes from `jobs` those that it has done. A result that the expectations
    /// now see differently is not among them.
    pub fn resume(&self, output: &Path, header: Header, jobs: &mut Vec<Job<'_>>) -> Result<Recorder, Error> {
        let name = |job: &Job<'_>| job.name(&self.pool.drivers()[job.driver]);
        let mut pending: HashSet<_> = jobs.iter().map(name).collect();
        let recorder =
            Recorder::resume(output, header, |record| self.still_holds(record) && pending.remove(&record.name))?;
        jobs.retain(|job| pending.contains(&name(job)));
        Ok(recorder)
    }

    fn still_holds(&self, record: &Record) -> bool {
        let driver = self.pool.drivers().iter().position(|driver| driver.label == record.driver);
        let subject = Subject { name: &record.name, version: driver.and_then(|driver| self.versions[driver].as_ref()) };
        let is_listed = self.expectations.skipped_by(subject).is_some();
        if is_listed || record.is_listed() {
            return is_listed && record.is_listed();
        }
        let status = self.expectations.status(subject, &record.outcome);
        status == record.status || (record.status == Status::Flake && status.is_surprise())
    }

    /// Records the result of each of `jobs` as it arrives, and then shows it to `observer`.
    pub fn run(
        &self,
        jobs: &[Job<'_>],
        recorder: &mut Recorder,
        observer: impl FnMut(&Record) + Send,
    ) -> Result<(), Error> {
        let (regressions, sink) = (AtomicUsize::new(0), Mutex::new((recorder, observer)));
        self.pool.share_out(jobs, |job| {
            interrupt::check()?;
            let is_reached = |limit: &NonZeroUsize| regressions.load(Ordering::Relaxed) >= limit.get();
            self.persistence.max_fails.filter(is_reached).map_or(Ok(()), |limit| Err(Error::TooManyFailures(limit)))?;
            let mut record = self.record(job)?;
            regressions.fetch_add(record.status.is_regression().into(), Ordering::Relaxed);
            let (recorder, observer) = &mut *sink.lock().unwrap_or_else(PoisonError::into_inner);
            recorder.add(&mut record).map(|()| observer(&record))
        })
    }

    fn record(&self, job: &Job<'_>) -> Result<Record, Error> {
        let driver = &self.pool.drivers()[job.driver];
        let name = job.name(driver);
        let subject = Subject { name: &name, version: self.versions[job.driver].as_ref() };
        let mut attempts = match self.expectations.skipped_by(subject) {
            // No baseline applies to what did not run.
            Some(file) => Attempts::new(Status::Plain(Verdict::Skip), listed(file)),
            None => self.attempts(job, subject)?,
        };
        let status = attempts.status();
        self.blame(job, subject, status, &mut attempts)?;
        let Attempts { outcome, mut verdicts, .. } = attempts;
        if verdicts.values().sum::<usize>() == 1 {
            verdicts.clear();
        }
        let has_failed = outcome.verdict.is_failure();
        Ok(Record {
            name,
            case: job.case.name.clone(),
            target: job.route.to_string(),
            driver: driver.label.clone(),
            emitter: job.route.active_emitter().map(String::from),
            emulation: job.route.target.is_emulation(),
            compiler: driver.compiler_of(job.route.target).map(String::from),
            status,
            outcome,
            attempts: verdicts,
            command: has_failed.then(|| reproduce::command(job, self.pool)),
            host: self.host.clone().filter(|_| has_failed),
            artifacts: Vec::new(),
            roles: Vec::new(),
        })
    }

    fn blame(&self, job: &Job<'_>, subject: Subject<'_>, status: Status, attempts: &mut Attempts) -> Result<(), Error> {
        let is_listed = !status.is_surprise() && status != Status::Flake;
        let is_wanted = self.blamed == Blamed::All || self.blamed == Blamed::Surprises && !is_listed;
        if !is_wanted || !attempts.outcome.evidence.is_empty() {
            return Ok(());
        }
        let is_forbidden = |name: &str| self.expectations.skipped_by(Subject { name, ..subject }).is_some();
        // A GPU is not reset, nor a hang waited for, once more for what is known.
        let is_costly = match attempts.outcome.verdict {
            Verdict::Crash => self.pool.drivers()[job.driver].is_hardware(),
            verdict => verdict == Verdict::Timeout,
        };
        let circumstances = Circumstances {
            is_flaky: attempts.verdicts.contains_key(&Verdict::Pass),
            spares_device: attempts.saw_death || is_listed && is_costly,
            is_forbidden: Some(&is_forbidden),
        };
        self.controls.blame(job, &mut attempts.outcome, circumstances)
    }

    fn attempts(&self, job: &Job<'_>, subject: Subject<'_>) -> Result<Attempts, Error> {
        let Persistence { repeat, reruns, .. } = self.persistence;
        let mut lease = self.pool.lease(job.driver);
        let earlier = self.earlier.as_ref().and_then(|earlier| earlier.find(subject.name));
        let mut outcome = lease.run(job, earlier.map(|earlier| earlier.inputs))?;
        if let Some(earlier) = earlier.filter(|_| outcome.reused) {
            outcome = earlier.outcome()?;
        }
        let mut attempts = Attempts::new(self.expectations.status(subject, &outcome), outcome);
        for done in 1.. {
            let is_unsettled = attempts.status().is_surprise() && done <= reruns;
            if attempts.outcome.reused || lease.saw_death || (done >= repeat.get() && !is_unsettled) {
                break;
            }
            let outcome = lease.run(job, None)?;
            attempts.add(self.expectations.status(subject, &outcome), outcome);
        }
        Ok(Attempts { saw_death: lease.saw_death, ..attempts })
    }
}

fn listed(file: &str) -> Outcome {
    let skip = SkipReason::Listed(file.into());
    Outcome { reason: skip.to_string(), skip: Some(skip), ..Outcome::new(Verdict::Skip) }
}

/// The attempts at one job, of which only the most telling is kept.
struct Attempts {
    status: Status,
    outcome: Outcome,
    verdicts: BTreeMap<Verdict, usize>,
    /// Whether the case ran and went as expected in any.
    went_well: bool,
    /// Whether the device was found dead after the last.
    saw_death: bool,
}

impl Attempts {
    fn new(status: Status, outcome: Outcome) -> Self {
        Self {
            verdicts: [(outcome.verdict, 1)].into(),
            went_well: went_well(status),
            saw_death: false,
            status,
            outcome,
        }
    }

    fn add(&mut self, status: Status, outcome: Outcome) {
        *self.verdicts.entry(outcome.verdict).or_default() += 1;
        self.went_well |= went_well(status);
        // A wrong result tells more than a crash, which may be somebody's `kill`.
        let weight = |status: Status, outcome: &Outcome| {
            let is_telling = status.is_surprise() || status.is_flake();
            (
                is_telling && outcome.blame.is_some(),
                status.is_regression(),
                status.is_surprise(),
                is_telling,
                outcome.verdict == Verdict::Fail,
            )
        };
        if weight(status, &outcome) > weight(self.status, &self.outcome) {
            (self.status, self.outcome) = (status, outcome);
        }
    }

    /// A case that never went as expected is no flake, however its failures differ. Nor is a panic of our own.
    fn status(&self) -> Status {
        let is_flake = self.status.is_surprise() && self.went_well && self.outcome.blame.is_none();
        if is_flake { Status::Flake } else { self.status }
    }
}

fn went_well(status: Status) -> bool {
    !status.is_surprise() && !status.is_flake()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Blame, Expectation};

    fn settle(expectation: Expectation, verdicts: &[Verdict]) -> (Status, Verdict) {
        let mut attempts = Attempts::new(Status::new(verdicts[0], expectation), Outcome::new(verdicts[0]));
        verdicts[1..]
            .iter()
            .for_each(|&verdict| attempts.add(Status::new(verdict, expectation), Outcome::new(verdict)));
        (attempts.status(), attempts.outcome.verdict)
    }

    #[test]
    fn only_what_once_went_as_expected_is_a_flake() {
        use Verdict::{Crash, Fail, Pass, Timeout};
        assert_eq!(settle(Expectation::Success, &[Fail, Pass]), (Status::Flake, Fail));
        assert_eq!(settle(Expectation::Success, &[Pass, Pass, Timeout]), (Status::Flake, Timeout));
        assert_eq!(settle(Expectation::Success, &[Crash, Fail]), (Status::Plain(Fail), Fail));
        assert_eq!(settle(Expectation::Success, &[Fail, Crash]), (Status::Plain(Fail), Fail));
        assert_eq!(settle(Expectation::Fail, &[Pass, Fail]), (Status::Flake, Pass));
        assert_eq!(settle(Expectation::Fail, &[Pass, Crash]), (Status::Plain(Crash), Crash));
        assert_eq!(settle(Expectation::Fail, &[Pass, Pass]), (Status::UnexpectedImprovement(Pass), Pass));
    }

    #[test]
    fn our_own_panic_is_never_a_flake() {
        let panic = Outcome { blame: Some(Blame::Shaderproof), ..Outcome::new(Verdict::Crash) };
        let mut attempts = Attempts::new(Status::Plain(Verdict::Crash), panic);
        attempts.add(Status::Plain(Verdict::Pass), Outcome::new(Verdict::Pass));
        assert_eq!(attempts.status(), Status::Plain(Verdict::Crash));
    }
}
