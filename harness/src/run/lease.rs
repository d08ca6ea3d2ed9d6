//! Running cases on a pool: sharing jobs out over threads and GPUs, and replacing workers that are lost.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, panic, thread};

use super::device::Selector;
use super::driver::DriverChoice;
use super::health::{self, Health};
use super::interrupt;
use super::pool::{Driver, Job, Pool, Spare};
use super::protocol::Task;
use super::results::Outcome;
use super::supervise::{Loss, Starting, Worker};
use crate::digest::Digest;
use crate::error::Error;
use crate::route::Target;

/// The seconds between tries at a device that does not answer. A GPU takes a few to reset.
const PAUSES: [u64; 2] = [1, 5];
/// How many workers in a row may be killed from outside before that counts against their device.
const KILLS: usize = 50;

/// One physical device of a driver.
pub(super) struct Gpu {
    /// Its number among identical ones, if the run names any.
    number: Option<usize>,
    choice: DriverChoice,
    spares: Mutex<Vec<Spare>>,
    leases: AtomicUsize,
    /// Locked during a check, so that no case starts on a device that is in doubt.
    health: Mutex<Health>,
}

impl Gpu {
    pub fn new(number: Option<usize>, choice: DriverChoice, spares: Vec<Spare>) -> Self {
        Self { number, choice, spares: Mutex::new(spares), leases: AtomicUsize::new(0), health: Mutex::default() }
    }
}

/// Each worker takes milliseconds to go, so all are killed before any is waited for.
impl Drop for Pool {
    fn drop(&mut self) {
        for gpu in self.gpus.iter().flatten() {
            for Spare::Starting(Starting(process)) | Spare::Ready(Worker(process)) in lock(&gpu.spares).iter() {
                process.signal();
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    /// Spreads the workers of each driver over the devices that are identical to its own: those with these `numbers`,
    /// counting from 0, or else all.
    pub fn spread(&mut self, numbers: Option<&[usize]>) -> Result<(), Error> {
        for (driver, gpus) in self.drivers.iter().zip(&mut self.gpus).filter(|(driver, _)| driver.has_a_gpu_api()) {
            let all = Vec::from_iter(0..driver.identical.len());
            let mut spread = Vec::new();
            for &number in numbers.unwrap_or(&all) {
                let &index = driver.identical.get(number).ok_or_else(|| {
                    let (Driver { label, device, .. }, count) = (driver, all.len());
                    Error::Unavailable(format!(
                        "--gpus names GPU {number}, counting from 0, and {label} has {count} of {}",
                        device.name
                    ))
                })?;
                // The workers that found the driver are on its first.
                let mut spares = if number == 0 { mem::take(&mut *lock(&gpus[0].spares)) } else { Vec::new() };
                let share = self.launcher.settings.jobs.get().div_ceil(numbers.unwrap_or(&all).len());
                spares.drain(..spares.len().saturating_sub(share));
                let choice = DriverChoice { selector: Selector::Index(index), ..driver.choice.clone() };
                spread.push(Gpu::new(Some(number), choice, spares));
            }
            *gpus = spread;
        }
        Ok(())
    }

    /// Runs one job on an idle worker or a new one. Fails only if the driver no longer works.
    pub fn run(&self, job: &Job<'_>) -> Result<Outcome, Error> {
        self.lease(job.driver).run(job, None)
    }

    /// Runs `jobs`, which should be sorted by driver, and hands each outcome to `sink` as it arrives.
    /// After an error no new job starts.
    pub fn run_all<'a>(
        &self,
        jobs: &[Job<'a>],
        sink: impl FnMut(&Job<'a>, Outcome) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let sink = Mutex::new(sink);
        self.share_out(jobs, |job| self.run(job).and_then(|outcome| lock(&sink)(job, outcome)))
    }

    /// Calls `work` for each of `jobs`, as many at once as the settings allow. Software drivers take turns, as they
    /// share the CPU, and GPUs start side by side.
    pub(super) fn share_out<'a>(
        &self,
        jobs: &[Job<'a>],
        work: impl Fn(&Job<'a>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let queues = Vec::from_iter(jobs.chunk_by(|a, b| a.driver == b.driver).map(|jobs| (jobs, AtomicUsize::new(0))));
        let on_hardware = |&queue: &usize| self.drivers[queues[queue].0[0].driver].is_hardware();
        let starts = Vec::from_iter((0..queues.len()).filter(on_hardware));
        let has_failed = AtomicBool::new(false);
        let serve = |thread: usize| {
            let start = thread.checked_rem(starts.len()).map_or(0, |index| starts[index]);
            for (turn, (jobs, next)) in queues[start..].iter().chain(&queues[..start]).enumerate() {
                while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                    if has_failed.load(Ordering::Relaxed) {
                        return Ok(());
                    }
                    work(job).inspect_err(|_| has_failed.store(true, Ordering::Relaxed))?;
                }
                // The jobs have moved past this driver, whose workers would only hold memory.
                if turn + 1 < queues.len() {
                    self.gpus[jobs[0].driver].iter().for_each(|gpu| drop(Vec::from_iter(lock(&gpu.spares).drain(..))));
                }
            }
            Ok(())
        };
        let served = thread::scope(|scope| {
            let count = self.settings().jobs.get().min(jobs.len());
            let threads = Vec::from_iter((0..count).map(|thread| scope.spawn(move || serve(thread))));
            threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
        });
        self.gpus.iter().flatten().try_for_each(|gpu| lock(&gpu.health).check()).and(served)
    }

    /// A place on whichever GPU of a driver is least busy.
    pub(super) fn lease(&self, driver: usize) -> Lease<'_> {
        let _choosing = lock(&self.choosing);
        let load = |gpu: &&Gpu| (gpu.leases.load(Ordering::Relaxed), lock(&gpu.spares).is_empty());
        let gpu = self.gpus[driver].iter().min_by_key(load).unwrap_or(&self.gpus[driver][0]);
        gpu.leases.fetch_add(1, Ordering::Relaxed);
        Lease { pool: self, driver: &self.drivers[driver], gpu, spare: lock(&gpu.spares).pop(), saw_death: false }
    }
}

/// A worker's place on one GPU, for all the attempts at one job: another GPU would hide a faulty one as a flake.
pub(super) struct Lease<'a> {
    pool: &'a Pool,
    driver: &'a Driver,
    gpu: &'a Gpu,
    /// Once it is lost, a new one is started. What cost one worker its device may have cost the idle ones theirs.
    spare: Option<Spare>,
    /// Whether the last outcome was the one after which the device was found dead.
    pub saw_death: bool,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        lock(&self.gpu.spares).extend(self.spare.take());
        self.gpu.leases.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Lease<'_> {
    /// Makes one attempt. If the job turns out to have the `known_inputs`, it is not executed, and is marked as reused.
    pub fn run(&mut self, job: &Job<'_>, known_inputs: Option<Digest>) -> Result<Outcome, Error> {
        lock(&self.gpu.health).check()?;
        let Self { pool: Pool { launcher, .. }, driver, gpu, .. } = *self;
        let task = self.task(job, known_inputs);
        let run = |worker: Worker| worker.run(task.clone(), launcher.settings.timeout);
        let on_spare = self.spare.take().and_then(|spare| match spare {
            Spare::Ready(worker) => run(worker).ok(),
            Spare::Starting(starting) => launcher.rejoin(starting, driver).and_then(run).ok(),
        });
        let attempt = match on_spare {
            Some(attempt) => Ok(attempt),
            None => persist(|| Ok(launcher.rejoin(launcher.launch(&gpu.choice)?, driver).and_then(run)))?,
        };
        // An interrupt kills workers, and that is not the case's doing.
        interrupt::check()?;
        let mut health = lock(&gpu.health);
        let attempt = attempt.inspect_err(|loss| health.declare_dead(self.obituary(&loss.reason)));
        // Nor does an outcome on a device that died meanwhile say anything of its case.
        health.check()?;
        let attempt = attempt.map_err(|loss| Error::Unavailable(loss.reason))?;
        self.spare = attempt.worker.map(Spare::Ready);

        if let Some(doubt) = (driver.has_a_gpu_api() && !attempt.was_killed)
            .then(|| health.doubt(|| job.name(driver), &attempt.outcome))
            .flatten()
        {
            self.spare = None;
            if let Err(Loss { reason, .. }) = self.check_health()? {
                let name = job.name(driver);
                health.declare_dead(
                    self.obituary(&format!("after {doubt}, at {name}, it fails its health check:\n{reason}")),
                );
                self.saw_death = true;
            } else {
                health.vindicate();
            }
        }
        Ok(Outcome { gpu: gpu.number, ..attempt.outcome })
    }

    fn task(&self, job: &Job<'_>, known_inputs: Option<Digest>) -> Task {
        Task {
            path: job.case.path.clone().into(),
            text: job.case.text.clone(),
            suite_root: job.case.suite.root().into(),
            member: job.case.member.clone(),
            route: job.route,
            reference_folder: job.case.reference_folder().into(),
            references: job.case.references(),
            purpose: job.purpose.clone(),
            driver_settings: Digest::default().and_value(&self.gpu.choice.variables),
            known_inputs,
        }
    }

    /// Has a new worker run a case that any working device passes.
    fn check_health(&self) -> Result<Result<(), Loss>, Error> {
        let Some(task) = health::task(self.driver.api()) else { return Ok(Ok(())) };
        let launcher = &self.pool.launcher;
        let judge = |worker: Worker| {
            let attempt = worker.run(task.clone(), health::limit(launcher.settings.timeout))?;
            let loss = Loss { reason: attempt.outcome.explanation(), was_killed: attempt.was_killed };
            if attempt.outcome.verdict.is_failure() { Err(loss) } else { Ok(()) }
        };
        persist(|| {
            Ok(launcher
                .rejoin(launcher.launch_for(&self.gpu.choice, vec![Target::Native])?, self.driver)
                .and_then(judge))
        })
    }

    fn obituary(&self, reason: &str) -> String {
        let Driver { label, device, .. } = self.driver;
        let number = self.gpu.number.map_or_else(String::new, |number| format!("GPU {number}, "));
        format!("the driver {label} no longer works ({number}{}): {reason}", device.name)
    }
}

/// Tries `attempt` until it succeeds or the device has had its chances.
fn persist<T>(attempt: impl Fn() -> Result<Result<T, Loss>, Error>) -> Result<Result<T, Loss>, Error> {
    let (mut pauses, mut kills) = (PAUSES.iter(), 0..KILLS);
    loop {
        interrupt::check()?;
        let loss = match attempt()? {
            Ok(done) => return Ok(Ok(done)),
            Err(loss) => loss,
        };
        interrupt::check()?;
        if !loss.was_killed || kills.next().is_none() {
            let Some(&seconds) = pauses.next() else { return Ok(Err(loss)) };
            thread::sleep(Duration::from_secs(seconds));
        }
    }
}
