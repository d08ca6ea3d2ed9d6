//! The control runs: what each is, where it runs, and what has been learnt already.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Circumstances;
use super::finding::{Finding, Kinship};
use crate::digest::Digest;
use crate::route::{Api, Route, Target};
use crate::run::{Job, Outcome, Place, Pool, Purpose};

/// How many findings are remembered. A case's failures on different targets are close together in a run.
const REMEMBERED: usize = 4096;

/// Another way to run a case that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Control {
    /// `native`, on the same device if the case is written for its API.
    Native,
    /// The same under the validation layers.
    NativeValidated,
    /// `native` on another driver than that.
    NativeElsewhere,
    /// The interpreter, on the SPIR-V that `native` gives a driver.
    NativeInterpreted,
    /// The interpreter, on the source.
    Reference,
    /// The route that failed, under the validation layers.
    Validated,
    /// The route that failed, on another driver.
    Elsewhere,
    /// The interpreter, on the SPIR-V that the route gave the driver.
    Interpreted,
    /// `spirv`, after the same front end and passes.
    Spirv,
    /// The interpreter, on that SPIR-V.
    SpirvInterpreted,
    /// Our own translation, in place of an outside emitter's.
    Ours,
}

/// The workers of one kind of control.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Setup {
    place: Place,
    target: Target,
    validate: bool,
}

/// Absent if the driver or the validation layers are.
type Workers = Arc<OnceLock<Option<Arc<Pool>>>>;

/// What the controls of all the failures of a run share.
pub(super) struct Bench<'a> {
    pub pool: &'a Pool,
    workers: Mutex<HashMap<Setup, Workers>>,
    findings: Mutex<HashMap<(Digest, Setup), Finding>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Bench<'a> {
    pub fn new(pool: &'a Pool) -> Self {
        Self { pool, workers: Mutex::default(), findings: Mutex::default() }
    }

    fn workers(&self, setup: Setup) -> Option<Arc<Pool>> {
        let workers = Arc::clone(lock(&self.workers).entry(setup).or_default());
        workers.get_or_init(|| self.pool.beside(setup.place, setup.target, setup.validate).ok().map(Arc::new)).clone()
    }

    fn remember(&self, key: (Digest, Setup), finding: &Finding) {
        let mut findings = lock(&self.findings);
        if findings.len() >= REMEMBERED {
            findings.clear();
        }
        findings.insert(key, finding.clone());
    }
}

/// The controls of one failure.
pub(super) struct Trial<'a> {
    bench: &'a Bench<'a>,
    job: &'a Job<'a>,
    circumstances: Circumstances<'a>,
    /// Where it failed.
    place: Place,
    /// The hash of the case's name and contents.
    case: Digest,
    own: Finding,
}

impl<'a> Trial<'a> {
    pub fn new(bench: &'a Bench<'a>, job: &'a Job<'a>, outcome: &Outcome, circumstances: Circumstances<'a>) -> Self {
        let name = format!("{}/{}", job.route, bench.pool.drivers()[job.driver].label);
        let trial = Self {
            bench,
            job,
            circumstances,
            place: Place::OfTheRun { driver: job.driver, gpu: outcome.gpu },
            case: Digest::default().and_value(&(&job.case.name, outcome.case_version)),
            own: Finding::new(name, Kinship::Same, outcome),
        };
        let setup = Setup { place: trial.place, target: job.route.target, validate: bench.pool.settings().validate };
        bench.remember(trial.key(setup, job.route, &job.purpose), &trial.own);
        trial
    }

    /// The failure itself.
    pub fn own(&self) -> &Finding {
        &self.own
    }

    /// Absent if this machine has nothing to run it on.
    pub fn run(&mut self, control: Control) -> Option<Finding> {
        let (route, native) = (self.job.route, Route::from(Target::Native));
        let spirv = Route { target: Target::Spirv, version: None, emitter: None, ..route };
        let (own_api, case_api) = (self.bench.pool.drivers()[self.job.driver].api(), self.job.case.api());
        let validate = self.bench.pool.settings().validate;
        let here = |route, api, validate| (api == own_api).then(|| self.on(self.place, route, validate)).flatten();
        let anywhere = |route, api| here(route, api, validate).or_else(|| self.elsewhere(route, api));
        match control {
            Control::Native => anywhere(native, case_api),
            Control::NativeValidated if case_api == Api::Vulkan => here(native, Api::Vulkan, true),
            Control::NativeElsewhere => self.elsewhere(native, case_api),
            Control::NativeInterpreted if case_api == Api::Vulkan => self.interpreted(native),
            Control::Reference if route == Target::Reference.into() => Some(self.own.clone()),
            Control::Reference => self.on(Place::Cpu, Target::Reference.into(), false),
            Control::Validated => here(route, Api::Vulkan, true),
            // wgpu's backends are drivers of one translation.
            Control::Elsewhere if route.target == Target::WgslOnGl => {
                self.elsewhere(Route { target: Target::Wgsl, ..route }, Api::Vulkan)
            }
            Control::Elsewhere => self.elsewhere(route, own_api),
            Control::Interpreted if route.target.gives_spirv() => self.interpreted(route),
            Control::Spirv => anywhere(spirv, Api::Vulkan),
            Control::SpirvInterpreted => self.interpreted(spirv),
            Control::Ours => here(Route { emitter: None, ..route }, own_api, validate),
            Control::NativeValidated | Control::NativeInterpreted | Control::Interpreted => None,
        }
    }

    /// On the first software driver that can run it, those of another family first.
    fn elsewhere(&self, route: Route, api: Api) -> Option<Finding> {
        let kinship = |place| {
            let workers = self.bench.workers(Setup { place, target: route.target, validate: false })?;
            Some((self.kinship(&workers), place)).filter(|(kinship, _)| *kinship != Kinship::Same)
        };
        let mut places: Vec<_> = self.bench.pool.software_places(api).into_iter().filter_map(kinship).collect();
        places.sort_by_key(|(kinship, _)| *kinship);
        places.into_iter().filter_map(|(_, place)| self.on(place, route, false)).find(Finding::has_run)
    }

    fn kinship(&self, workers: &Pool) -> Kinship {
        let (own, other) = (&self.bench.pool.drivers()[self.job.driver].device, &workers.drivers()[0].device);
        match (own == other, own.family == other.family) {
            (true, _) => Kinship::Same,
            (_, true) => Kinship::Related,
            _ => Kinship::Independent,
        }
    }

    fn on(&self, place: Place, route: Route, validate: bool) -> Option<Finding> {
        self.find(Setup { place, target: route.target, validate }, route, self.job.purpose.clone())
    }

    fn interpreted(&self, route: Route) -> Option<Finding> {
        let setup = Setup { place: Place::Cpu, target: Target::Reference, validate: false };
        (self.job.purpose == Purpose::Judge).then(|| self.find(setup, route, Purpose::Interpret)).flatten()
    }

    fn key(&self, setup: Setup, route: Route, purpose: &Purpose) -> (Digest, Setup) {
        (self.case.and_value(&(route, purpose)), setup)
    }

    fn find(&self, setup: Setup, route: Route, purpose: Purpose) -> Option<Finding> {
        let key = self.key(setup, route, &purpose);
        let known = lock(&self.bench.findings).get(&key).cloned();
        let Circumstances { spares_device, is_forbidden, .. } = self.circumstances;
        let is_own = setup.place == self.place;
        if is_own && known.is_some() {
            return known.map(|finding| Finding { kinship: Kinship::Same, ..finding });
        } else if is_own && spares_device {
            return None;
        }
        let workers = self.bench.workers(setup)?;
        let (job, driver) = (Job { case: self.job.case, route, driver: 0, purpose }, &workers.drivers()[0]);
        let kinship = self.kinship(&workers);
        if known.is_some() || is_own && is_forbidden.is_some_and(|is_forbidden| is_forbidden(&job.name(driver))) {
            return known.map(|finding| Finding { kinship, ..finding });
        }
        let name = match job.purpose {
            Purpose::Interpret => format!("{route}/interpreter"),
            _ if setup.validate && !self.bench.pool.settings().validate => {
                format!("{route}/{}+validation", driver.label)
            }
            _ => format!("{route}/{}", driver.label),
        };
        let finding = Finding::new(name, kinship, &workers.run(&job).ok()?);
        self.bench.remember(key, &finding);
        Some(finding)
    }
}
