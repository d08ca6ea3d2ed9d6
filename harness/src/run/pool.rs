//! The workers of a run: finding each driver, and starting workers for it.

use std::env;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::Duration;

use tempfile::TempDir;

use super::Host;
use super::device::{Device, DeviceKind};
use super::driver::{DriverChoice, DriverVariable, Label};
use super::lease::Gpu;
use super::protocol::{Open, Opened, Order, Purpose};
use super::results::Tool;
use super::supervise::{Loss, OPEN_LIMIT, Starting, Worker};
use crate::error::{AtPath, Error};
use crate::route::prefix::ValidationLayers;
use crate::route::{Api, HLSL_COMPILER, Route, Target};
use crate::suite::Case;

/// What to run on, and how.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The drivers. Empty means the best device of each API.
    pub drivers: Vec<DriverChoice>,
    /// Environment variables for some of them.
    pub variables: Vec<DriverVariable>,
    /// The targets. Each driver must have those of its API. Empty means whichever it has.
    pub targets: Vec<Target>,
    /// The APIs that the cases were written for, on which the control runs them.
    pub control_apis: Vec<Api>,
    /// Whether validation errors fail a case.
    pub validate: bool,
    /// The limit for one case on one target.
    pub timeout: Duration,
    /// How many cases run at once.
    pub jobs: NonZeroUsize,
}

impl Settings {
    /// The limit for one case that the command line has by default.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// The APIs that the run has a use for, and those of them that a target which was asked for cannot do without.
    fn apis(&self, host: Host) -> (Vec<Api>, Vec<Api>) {
        let needed: Vec<_> =
            Api::ALL.into_iter().filter(|&api| self.targets.iter().any(|target| target.api() == Some(api))).collect();
        let has_control = |api| self.targets.contains(&Target::Native) && self.control_apis.contains(api);
        let is_offered =
            |&api: &Api| host.emitter().is_none_or(|own| own.targets.iter().any(|it| it.api() == Some(api)));
        let is_wanted = |api| self.targets.is_empty() && is_offered(api) || needed.contains(api) || has_control(api);
        (Api::ALL.iter().filter(|&api| is_wanted(api)).copied().collect(), needed.clone())
    }

    /// The targets to run on a driver. One that nobody named does not run `wgsl` a second time, on OpenGL.
    fn targets_of(&self, choice: &DriverChoice, host: Host) -> Vec<Target> {
        let is_offered = |target: &Target| host.emitter().is_none_or(|own| own.targets.contains(&target.language()));
        let is_asked = |target: &Target| match target {
            _ if self.targets.is_empty() && !is_offered(target) => false,
            Target::SpirvOnWgpu | Target::HlslOnWgpu => self.targets.contains(target),
            Target::WgslOnGl if choice.argument.is_none() => self.targets.contains(target),
            _ => self.targets.is_empty() || self.targets.iter().any(|asked| asked.on(choice.api()) == Some(*target)),
        };
        Target::ALL.iter().copied().filter(|target| target.on(choice.api()) == Some(*target)).filter(is_asked).collect()
    }
}

/// A driver that has been found and works.
#[derive(Debug)]
pub struct Driver {
    /// Its name in results.
    pub label: Label,
    /// The device that its workers use.
    pub device: Device,
    /// The targets to run on it.
    pub targets: Vec<Target>,
    /// The targets that nobody asked for and it cannot run, each with the reason.
    pub missing_targets: Vec<(Target, String)>,
    /// The outside compilers that its workers find.
    pub tools: Vec<Tool>,
    pub(super) choice: DriverChoice,
    /// The place in the API's list of each device that is just like its own, which is the first.
    pub(super) identical: Vec<usize>,
}

/// One case on one target and driver.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    /// The case.
    pub case: &'a Case,
    /// The target, and the way to it.
    pub route: Route,
    /// An index into [`Pool::drivers`].
    pub driver: usize,
    /// What to do with the outputs that have references.
    pub purpose: Purpose,
}

impl Driver {
    /// The name and the version of the outside compiler, for a target that has a choice of them.
    pub fn compiler_of(&self, target: Target) -> Option<&str> {
        self.tools.iter().find(|tool| target == Target::Hlsl && tool.name == HLSL_COMPILER)?.version.as_deref().ok()
    }

    /// Its API.
    pub fn api(&self) -> Api {
        self.choice.api()
    }

    /// Whether it has a device at all, be that a software renderer.
    pub fn has_a_gpu_api(&self) -> bool {
        [Api::Vulkan, Api::OpenGl].contains(&self.api())
    }

    /// Whether its device is a GPU.
    pub fn is_hardware(&self) -> bool {
        self.device.kind < DeviceKind::Software
    }
}

impl Job<'_> {
    /// `CASE@TARGET/DRIVER`, where `driver` is its own.
    pub fn name(&self, driver: &Driver) -> String {
        format!("{}@{}/{}", self.case.name, self.route, driver.label)
    }
}

/// An idle worker.
pub(super) enum Spare {
    Starting(Starting),
    Ready(Worker),
}

/// Worker processes for some drivers. Dropping it ends them all.
pub struct Pool {
    pub(super) drivers: Vec<Driver>,
    /// The devices that each driver's workers use.
    pub(super) gpus: Vec<Vec<Gpu>>,
    /// Held while one of them is chosen for a job.
    pub(super) choosing: Mutex<()>,
    pub(super) launcher: Launcher,
    pub(super) host: Host,
}

impl Pool {
    /// Finds every driver, or says which driver or target is missing. The workers that look go on to run cases.
    pub fn start(host: Host, settings: Settings) -> Result<Self, Error> {
        let launcher = Launcher::new(host, settings)?;
        let mut choices = launcher.settings.drivers.clone();
        if choices.is_empty() {
            choices.push(DriverChoice::default());
        }
        let (wanted, needed) = launcher.settings.apis(host);
        let mut meanings = choices.iter().flat_map(|choice| choice.for_each_api(&wanted, &needed));
        if needed.contains(&Api::Cpu) && meanings.all(|choice| choice.api() != Api::Cpu) {
            choices.push(DriverChoice::cpu());
        }
        // `llvmpipe` stands for lavapipe too, unless it has work of its own and another --driver is for Vulkan.
        let names_vulkan =
            |choice: &DriverChoice| choice.for_each_api(&wanted, &[]).iter().all(|one| one.api() == Api::Vulkan);
        let is_settled = wanted.contains(&Api::OpenGl) && choices.iter().any(names_vulkan);
        let mut started = Vec::new();
        for asked in choices {
            let mut meanings = Vec::new();
            for mut choice in asked.for_each_api(&wanted, if is_settled { &[] } else { &needed }) {
                if let Some(label) = choice.label.clone() {
                    launcher.add_variables(&mut choice, &label);
                }
                // Jobs come in the order of the drivers, so only the first needs all its workers now.
                let count = if started.is_empty() && meanings.is_empty() { launcher.settings.jobs.get() } else { 1 };
                meanings.push((launcher.launch_many(&choice, count)?, choice));
            }
            started.push(meanings);
        }
        let found = started.into_iter().map(|meanings| launcher.find_any(meanings, &needed));
        let (drivers, spares): (Vec<_>, Vec<_>) = found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().unzip();
        check_targets(&drivers, &launcher.settings.targets)?;
        check_labels(&drivers, &launcher.settings.variables)?;
        let gpus =
            drivers.iter().zip(spares).map(|(driver, spares)| vec![Gpu::new(None, driver.choice.clone(), spares)]);
        Ok(Self { gpus: gpus.collect(), drivers, choosing: Mutex::default(), launcher, host })
    }

    /// The drivers, in the order that they were asked for.
    pub fn drivers(&self) -> &[Driver] {
        &self.drivers
    }

    /// Changes the limit for one case.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.launcher.settings.timeout = timeout;
    }

    /// The settings that it started with.
    pub fn settings(&self) -> &Settings {
        &self.launcher.settings
    }
}

fn check_targets(drivers: &[Driver], asked: &[Target]) -> Result<(), Error> {
    let runs =
        |driver: &Driver, target: Target| target.on(driver.api()).is_some_and(|own| driver.targets.contains(&own));
    let is_missing = |&target: &Target| !drivers.iter().any(|driver| runs(driver, target));
    if let Some((target, api)) =
        asked.iter().copied().filter(is_missing).find_map(|target| Some((target, target.api()?)))
    {
        return Err(Error::Usage(format!(
            "the target {target} runs on {api}, and no --driver names a driver for that"
        )));
    }
    match drivers.iter().find(|driver| driver.targets.is_empty()) {
        Some(idle) => Err(Error::Usage(format!(
            "{} is a driver for {}, which none of the targets runs on",
            idle.label,
            idle.api()
        ))),
        None => Ok(()),
    }
}

fn check_labels(drivers: &[Driver], variables: &[DriverVariable]) -> Result<(), Error> {
    let count = |label: &Label| drivers.iter().filter(|driver| driver.label == *label).count();
    if let Some(Driver { label, .. }) = drivers.iter().find(|driver| count(&driver.label) > 1) {
        return Err(Error::Usage(format!("two drivers are named {label}; tell them apart with --driver LABEL=FILE")));
    }
    match variables.iter().find(|variable| count(&variable.label) == 0) {
        None => Ok(()),
        Some(DriverVariable { label, .. }) => {
            let labels: Vec<_> = drivers.iter().map(|driver| driver.label.as_str()).collect();
            Err(Error::Usage(format!("--driver-env names {label}, but the drivers are {}", labels.join(", "))))
        }
    }
}

/// Starts workers as the settings ask.
pub(super) struct Launcher {
    pub settings: Settings,
    /// Selects the validation layers that go with the outside compilers.
    layers: Option<ValidationLayers>,
    host: Host,
    /// For the files of an outside emitter.
    scratch: Option<TempDir>,
}

impl Launcher {
    fn new(host: Host, settings: Settings) -> Result<Self, Error> {
        let layers = if settings.validate { ValidationLayers::find() } else { Ok(None) };
        let layers =
            layers.map_err(|error| Error::Unavailable(format!("cannot use the validation layers: {error}")))?;
        let scratch = host.emitter().map(|_| tempfile::tempdir().at(&env::temp_dir())).transpose()?;
        Ok(Self { settings, layers, host, scratch })
    }

    pub fn launch(&self, choice: &DriverChoice) -> Result<Starting, Error> {
        self.launch_for(choice, self.settings.targets_of(choice, self.host))
    }

    pub fn launch_for(&self, choice: &DriverChoice, targets: Vec<Target>) -> Result<Starting, Error> {
        let layers = self.layers.iter().flat_map(ValidationLayers::environment);
        let emitter = self.host.emitter().zip(self.scratch.as_ref()).map(|(choice, scratch)| Order {
            choice: choice.clone(),
            scratch: scratch.path().into(),
            // The worker must end a command that hangs before the runner ends the worker.
            limit: self.settings.timeout.mul_f64(0.75),
        });
        let open = Open {
            api: choice.api(),
            selector: choice.selector.clone(),
            targets,
            validate: self.settings.validate,
            emitter,
        };
        Starting::new(layers.chain(choice.environment()).collect(), open)
    }

    fn launch_many(&self, choice: &DriverChoice, count: usize) -> Result<Vec<Starting>, Error> {
        (0..count).map(|_| self.launch(choice)).collect()
    }

    fn wait(&self, starting: Starting) -> Result<(Worker, Device, Opened), Loss> {
        let (worker, opened) = starting.wait(self.settings.timeout.max(OPEN_LIMIT))?;
        match opened.selected.clone() {
            Ok(device) => Ok((worker, device, opened)),
            Err(reason) => Err(worker.dismiss(reason)),
        }
    }

    /// Applies the `--driver-env` options for `label`, and tells whether that changed anything.
    fn add_variables(&self, choice: &mut DriverChoice, label: &Label) -> bool {
        let before = choice.variables.clone();
        let own = self.settings.variables.iter().filter(|variable| variable.label == *label);
        choice.variables.extend(own.map(|variable| (variable.name.clone(), variable.value.clone())));
        choice.variables != before
    }

    /// Finds what one `--driver` means in each API. A label can name only one driver, so it goes to the first.
    fn find_any(
        &self,
        meanings: Vec<(Vec<Starting>, DriverChoice)>,
        needed: &[Api],
    ) -> Result<Vec<(Driver, Vec<Spare>)>, Error> {
        let (mut found, mut absent) = (Vec::new(), Vec::new());
        for (workers, choice) in meanings {
            if choice.label.is_some() && !found.is_empty() {
                break;
            }
            match self.find(choice.clone(), workers) {
                Ok(driver) => found.push(driver),
                Err(error) if choice.argument.is_none() && needed.contains(&choice.api()) => return Err(error),
                Err(error) => absent.push((choice, error)),
            }
        }
        // A machine whose drivers are all broken must not pass on the CPU engine alone, unless that was asked for.
        if self.settings.targets.is_empty() && !absent.is_empty() && found.iter().all(|it| it.0.api() == Api::Cpu) {
            found.clear();
        }
        let Some((first, _)) = found.first_mut() else { return Err(absent.swap_remove(0).1) };
        for (choice, error) in absent.iter().filter(|(choice, _)| choice.argument.is_none()) {
            let reason = error.to_string().lines().next().unwrap_or_default().to_owned();
            let lost = self.settings.targets_of(choice, self.host).into_iter().filter(|target| target.api().is_some());
            first.missing_targets.extend(lost.map(|target| (target, reason.clone())));
        }
        Ok(found)
    }

    /// Learns what `choice` is from the first of its `workers`.
    fn find(&self, mut choice: DriverChoice, mut workers: Vec<Starting>) -> Result<(Driver, Vec<Spare>), Error> {
        let count = workers.len();
        let again = |choice: DriverChoice| self.find(choice.clone(), self.launch_many(&choice, count)?);
        let (worker, device, opened) = match self.wait(workers.remove(0)) {
            Ok(found) => found,
            Err(Loss { reason, .. }) => {
                return choice.fallback().map_or_else(|| Err(choice.unavailable(&reason)), again);
            }
        };
        let label = choice.label.get_or_insert_with(|| Label::from_reported(&device.driver)).clone();
        if self.add_variables(&mut choice, &label) {
            return again(choice);
        }

        let identical = opened.places_of(&device);
        let Opened { missing_targets, tools, .. } = opened;
        let mut targets = self.settings.targets_of(&choice, self.host);
        targets.retain(|target| missing_targets.iter().all(|(missing, _)| missing != target));
        if let Some((target, reason)) = missing_targets.first()
            && (targets.is_empty() || !self.settings.targets.is_empty())
        {
            return Err(Error::Unavailable(format!("the target {target} cannot run on {label}: {reason}")));
        }
        let spares = workers.into_iter().map(Spare::Starting).chain([Spare::Ready(worker)]).collect();
        Ok((Driver { label, device, targets, missing_targets, tools, choice, identical }, spares))
    }

    /// Waits for a further worker of `driver`. If a GPU has gone, the next best device must not take its name.
    pub fn rejoin(&self, starting: Starting, driver: &Driver) -> Result<Worker, Loss> {
        let (worker, device, opened) = self.wait(starting)?;
        if device != driver.device {
            let [new, old] =
                [&device, &driver.device].map(|device| format!("{} ({})", device.name, device.driver_version));
            return Err(worker.dismiss(format!("a new worker found {new} instead of {old}")));
        }
        let (new, old) = (opened.places_of(&device).len(), driver.identical.len());
        if new != old {
            return Err(worker.dismiss(format!("a new worker found {new} such devices instead of {old}")));
        }
        match opened.missing_targets.into_iter().find(|(target, _)| driver.targets.contains(target)) {
            Some((_, reason)) => Err(worker.dismiss(reason)),
            None => Ok(worker),
        }
    }
}
