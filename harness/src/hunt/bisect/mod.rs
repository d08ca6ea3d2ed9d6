//! Finding the build of a driver in which a case changed. Each build is loaded by workers of its own.

mod search;
mod trial;

use std::collections::{BTreeMap, BTreeSet};

pub use self::search::{Finding, Rules, Search};
pub use self::trial::{Side, Sought, Trial, outputs_of};
use crate::error::Error;
use crate::route::Route;
use crate::run::{Driver, Host, Job, Plan, Pool, Selection, Settings, Verdict};
use crate::suite::Case;

/// One build of a driver.
pub struct Build {
    /// Its label, or else its argument.
    pub name: String,
    /// How to start it, or why it does not load.
    pub settings: Result<Settings, String>,
    /// What it says of itself, once it has loaded.
    pub version: Option<String>,
}

/// What runs on each build.
pub struct Bench<'a> {
    pub host: Host,
    pub cases: &'a [Case],
    pub selection: Selection,
    pub routes: &'a dyn Fn(&Driver) -> Vec<Route>,
    /// Only a failure with this text counts.
    pub message: Option<&'a str>,
}

/// The search for each `CASE@TARGET`.
pub type Searches = BTreeMap<String, Search>;

fn subject(job: &Job<'_>) -> String {
    format!("{}@{}", job.case.name, job.route)
}

impl Bench<'_> {
    /// Runs what each search needs until all have a finding. `observer` is told of each build that was tried, and for what.
    pub fn bisect(
        &self,
        builds: &mut [Build],
        searches: &mut Searches,
        rules: Rules,
        mut observer: impl FnMut(&Build, Vec<&Trial>),
    ) -> Result<(), Error> {
        loop {
            let usable = usable(builds);
            // The first build that loads tells which cases and targets there are.
            let start = usable.iter().position(|&is_usable| is_usable).filter(|_| searches.is_empty());
            let wanted = searches.values().filter_map(|search| search.conclude(&usable, rules).err());
            let wanted = BTreeSet::from_iter(wanted.chain(start));
            if wanted.is_empty() {
                return Ok(());
            }
            for place in wanted {
                let wants = |search: &Search| search.conclude(&usable, rules) == Err(place);
                let tried = self.test(&mut builds[place], place, searches, wants)?;
                observer(&builds[place], tried.iter().filter_map(|name| searches[name].trials.get(&place)).collect());
            }
        }
    }

    /// Tries every case on one build, up to `repeat` times or its first failure.
    pub fn step(&self, build: &mut Build, repeat: usize) -> Result<BTreeMap<String, Trial>, Error> {
        let mut searches = Searches::new();
        let wants = |search: &Search| !search.trials.get(&0).is_some_and(|trial| trial.is_settled(1, repeat));
        self.test(build, 0, &mut searches, wants)?;
        Ok(searches.into_iter().filter_map(|(name, mut search)| Some((name, search.trials.remove(&0)?))).collect())
    }

    /// Makes attempts on the build at `place` for as long as any search `wants` one, and tells which did.
    fn test(
        &self,
        build: &mut Build,
        place: usize,
        searches: &mut Searches,
        wants: impl Fn(&Search) -> bool,
    ) -> Result<BTreeSet<String>, Error> {
        let mut tried = BTreeSet::new();
        let obstacle = loop {
            let Ok(settings) = &build.settings else { return Ok(tried) };
            let pool = match Pool::start(self.host, settings.clone()) {
                Ok(pool) => pool,
                Err(Error::Unavailable(reason)) if build.version.is_none() => {
                    build.settings = Err(reason);
                    return Ok(tried);
                }
                Err(Error::Unavailable(_)) => break "the build no longer loads",
                Err(error) => return Err(error),
            };
            let versions = pool.drivers().iter().map(|it| format!("{}, {}", it.device.name, it.device.driver_version));
            build.version = Some(Vec::from_iter(versions).join("; "));
            let jobs = Plan::new(self.cases, pool.drivers(), self.routes, &self.selection)?.jobs;
            if searches.is_empty() {
                searches.extend(jobs.iter().map(|job| (subject(job), Search::default())));
            }
            let mut last = None;
            let record = |name: String, verdict| {
                last = Some((name.clone(), verdict));
                tried.insert(name);
            };
            match self.attempt(&pool, jobs, place, searches, &wants, record) {
                Ok(()) => break "the build has no such target",
                // A GPU that stays dead would make every later build look bad. A software driver ends with its worker.
                Err(Error::DeadDevice { .. }) if !pool.drivers().iter().any(Driver::is_hardware) => match last {
                    None => break "the build no longer works",
                    Some((culprit, Verdict::Crash | Verdict::Timeout)) => {
                        for (name, search) in searches.iter_mut().filter(|it| *it.0 == culprit || wants(it.1)) {
                            search.trials.entry(place).or_default().give_up(self.message.is_none());
                            tried.insert(name.clone());
                        }
                        return Ok(tried);
                    }
                    // Wrong results lead to a check only by their number, so they stand, and the other cases go on.
                    Some(_) => {
                        searches
                            .values_mut()
                            .filter_map(|it| it.trials.get_mut(&place))
                            .for_each(Trial::close_if_failed);
                    }
                },
                Err(error) => return Err(error),
            }
        };
        for (name, search) in searches.iter_mut().filter(|(_, search)| wants(search)) {
            search.trials.entry(place).or_default().obstruct(obstacle);
            tried.insert(name.clone());
        }
        Ok(tried)
    }

    /// Goes in rounds, so that every case has had an attempt before a broken build is given up.
    fn attempt(
        &self,
        pool: &Pool,
        mut jobs: Vec<Job<'_>>,
        place: usize,
        searches: &mut Searches,
        wants: impl Fn(&Search) -> bool,
        mut record: impl FnMut(String, Verdict) + Send,
    ) -> Result<(), Error> {
        let message = self.message;
        loop {
            jobs.retain(|job| searches.get(&subject(job)).is_some_and(&wants));
            if jobs.is_empty() {
                return Ok(());
            }
            pool.run_all(&jobs, |job, outcome| {
                searches.entry(subject(job)).or_default().trials.entry(place).or_default().add(&outcome, message);
                record(subject(job), outcome.verdict);
                Ok(())
            })?;
        }
    }
}

/// Whether each build may load.
pub fn usable(builds: &[Build]) -> Vec<bool> {
    builds.iter().map(|build| build.settings.is_ok()).collect()
}
