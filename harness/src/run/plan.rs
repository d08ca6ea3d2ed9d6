//! Which results a run is to give, and in what order.

use std::fs;
use std::path::Path;

use super::expectations::Patterns;
use super::pool::{Driver, Job};
use super::protocol::Purpose;
use super::store::Shard;
use crate::digest::Digest;
use crate::error::Error;
use crate::route::{Route, Target};
use crate::suite::{Case, references_version};

/// What narrows a run down, and orders it.
#[derive(Debug)]
pub struct Selection {
    /// A result's name must match one of these, if there are any.
    pub include: Patterns,
    /// It must match none of these.
    pub exclude: Patterns,
    /// The part to run.
    pub shard: Shard,
    /// The seed of an order other than that of the names.
    pub shuffle: Option<u32>,
}

/// The jobs of one shard, and what identifies the run that it is a part of.
pub struct Plan<'a> {
    /// Sorted by driver.
    pub jobs: Vec<Job<'a>>,
    /// How many cases all the shards have.
    pub case_count: usize,
    /// The hash of the names of all their results.
    pub names: Digest,
    /// The hash of the files and references of all their cases.
    pub cases: Digest,
}

impl<'a> Plan<'a> {
    /// Takes each of `cases` along the `routes` of each of `drivers`. Fails if the filters leave nothing.
    pub fn new(
        cases: &'a [Case],
        drivers: &[Driver],
        routes: impl Fn(&Driver) -> Vec<Route>,
        Selection { include, exclude, shard, shuffle }: &Selection,
    ) -> Result<Self, Error> {
        let routes: Vec<_> = drivers.iter().map(routes).collect();
        let mut plan = Self { jobs: Vec::new(), case_count: 0, names: Digest::default(), cases: Digest::default() };
        let mut last_file = (Path::new(""), Digest::default());
        for case in cases {
            let mut is_chosen = false;
            for (index, driver) in drivers.iter().enumerate() {
                for &route in routes[index].iter().filter(|&&route| applies(case, route, driver, drivers)) {
                    let job = Job { case, route, driver: index, purpose: Purpose::Judge };
                    let name = job.name(driver);
                    if (include.is_empty() || include.matches(&name)) && !exclude.matches(&name) {
                        is_chosen = true;
                        plan.names = [plan.names, Digest::of(name)].into_iter().sum();
                        plan.jobs.extend(shard.holds(&case.name).then_some(job));
                    }
                }
            }
            if is_chosen {
                if last_file.0 != case.path {
                    last_file = (&case.path, file_version(&case.path));
                }
                let references = references_version(&case.reference_folder(), &case.references());
                plan.cases = plan.cases.and_digest(last_file.1).and_digest(references);
                plan.case_count += 1;
            }
        }
        if plan.case_count == 0 {
            return Err(Error::Usage("the filters leave nothing to run; they apply to CASE@TARGET/DRIVER".into()));
        }
        // Each job's place follows from its own name, so a filter or a shard keeps the order of what it leaves.
        let place = |job: &Job<'_>| shuffle.map(|seed| Digest(seed.into()).and(job.name(&drivers[job.driver])));
        plan.jobs.sort_by_cached_key(|job| (job.driver, place(job)));
        Ok(plan)
    }
}

/// The control runs a case only on the API that it was written for, unless the run has no such driver.
fn applies(case: &Case, route: Route, driver: &Driver, drivers: &[Driver]) -> bool {
    let has_other_api =
        || drivers.iter().any(|other| other.api() != driver.api() && other.targets.contains(&Target::Native));
    !(route.target == Target::Native && has_other_api() && case.api() != driver.api())
}

/// A file that cannot be read, or is past the limit for a case, fails as that case.
fn file_version(path: &Path) -> Digest {
    let is_readable =
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= crate::script::limits::FILE_BYTES);
    Digest::of(if is_readable { fs::read(path).unwrap_or_default() } else { Vec::new() })
}
