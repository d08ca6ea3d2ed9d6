//! Running cases: drivers, the worker processes that load them, expectations and results.

mod beside;
mod bless;
mod device;
mod driver;
mod expectations;
mod health;
mod interrupt;
mod judge;
mod lease;
mod observation;
mod plan;
mod pool;
mod process;
mod protocol;
pub(crate) mod reproduce;
mod results;
mod reuse;
mod status;
mod store;
mod supervise;
mod survey;
mod worker;

use std::env;
use std::ffi::OsStr;
use std::process::ExitCode;

pub use beside::Place;
pub use bless::{Approval, Blessing, bless};
pub use device::{Device, DeviceKind, Selector};
pub use driver::{DriverChoice, DriverVariable, INSTALL_A_DRIVER, Label};
pub use expectations::{Baseline, Changes, ConditionKind, Expectations, Patterns, Subject, Version, update_baseline};
pub use interrupt::{catch_interrupts, check as check_interrupt};
pub use judge::{Blamed, Judge, Persistence};
pub use observation::Observation;
pub use plan::{Plan, Selection};
pub use pool::{Driver, Job, Pool, Settings};
pub use protocol::Purpose;
pub use results::{Attachment, Blame, Outcome, Record, Role, Symptom, Tool};
pub use reuse::Earlier;
pub use status::{Expectation, Status, Verdict};
pub use store::{Finished, Header, OutputFolder, Recipe, Recorder, Shard, StoredDriver, StoredRun, Totals, merge};
pub use survey::{Found, Survey, survey};

use crate::error::Error;
use crate::registry::{Choice, Registry};

/// Proof that this program went through [`enter`], so that it can start itself as a worker.
#[derive(Clone, Copy, Debug)]
pub struct Host {
    registry: &'static Registry,
    emitter: Option<&'static Choice>,
}

impl Host {
    /// What the program has registered.
    pub fn registry(self) -> &'static Registry {
        self.registry
    }

    /// One whose pools can run the emitter that `--emitter` would take `argument` for. A pool that is given no targets
    /// then runs those that the emitter writes.
    pub fn with_emitter(self, argument: impl AsRef<OsStr>) -> Result<Self, Error> {
        let choice = Choice::find(argument.as_ref(), self.registry)?;
        Ok(Self { emitter: Some(Box::leak(Box::new(choice))), ..self })
    }

    /// That emitter.
    pub fn emitter(self) -> Option<&'static Choice> {
        self.emitter
    }
}

/// The entry point of every program that runs cases: it serves as a worker if it was started as one, and calls
/// `runner` if not. Call it first thing in `main`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     shaderproof::enter(shaderproof::command_line)
/// }
/// ```
pub fn enter(runner: impl FnOnce(Host) -> ExitCode) -> ExitCode {
    enter_with(Registry::new(), runner)
}

/// As [`enter`], for a program with passes or emitters of its own.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     let registry = shaderproof::Registry::new().pass("nothing", |_module| Ok(()));
///     shaderproof::enter_with(registry, shaderproof::command_line)
/// }
/// ```
pub fn enter_with(registry: Registry, runner: impl FnOnce(Host) -> ExitCode) -> ExitCode {
    let registry = Box::leak(Box::new(registry));
    match env::args_os().nth(1) {
        Some(argument) if argument == protocol::WORKER_ARGUMENT => worker::serve(registry),
        _ => runner(Host { registry, emitter: None }),
    }
}
