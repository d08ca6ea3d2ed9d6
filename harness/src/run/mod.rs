//! Running cases: drivers, the worker processes that load them, baselines and results.

mod baseline;
mod bless;
mod device;
mod driver;
mod output;
mod pool;
mod process;
mod protocol;
mod results;
mod status;
mod supervise;
mod survey;
mod worker;

use std::env;
use std::process::ExitCode;

pub use baseline::Baseline;
pub use bless::{Approval, Blessing, bless};
pub use device::{Device, DeviceKind, Selector};
pub use driver::{DriverChoice, DriverVariable, INSTALL_A_DRIVER, Label};
pub use output::OutputFolder;
pub use pool::{Driver, Job, Pool, Settings};
pub use protocol::Purpose;
pub use results::{Blame, Outcome, Record, Results, Tool};
pub use status::{Expectation, Status, Verdict};
pub use survey::{Found, Survey, survey};

/// Proof that this program went through [`enter`], so that it can start itself as a worker.
#[derive(Clone, Copy, Debug)]
pub struct Host(());

/// The entry point of every program that runs cases: it serves as a worker if it was started as one, and calls
/// `runner` if not. Call it first thing in `main`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     shaderproof::enter(shaderproof::command_line)
/// }
/// ```
pub fn enter(runner: impl FnOnce(Host) -> ExitCode) -> ExitCode {
    match env::args_os().nth(1) {
        Some(argument) if argument == protocol::WORKER_ARGUMENT => worker::serve(),
        _ => runner(Host(())),
    }
}
