//! How strong `cases/` is: which operations it executes, and which seeded faults it catches.

mod bare;
mod measure;
mod operations;
mod shaders;

use std::cell::RefCell;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use shaderproof::Error;
use shaderproof::route::{Api, Target};
use shaderproof::run::{DriverChoice, Host, Job, Pool, Settings, Verdict};
use shaderproof::suite::Case;

pub use self::bare::measure_check;
pub use self::measure::{check_some_faults, measure};
pub use self::operations::check_operations;

/// Vulkan drivers under their validation layers, and the CPU engine if a target needs it.
struct Bench {
    pool: Pool,
    /// Whether each job that was asked about passes.
    passes: RefCell<HashMap<String, bool>>,
}

impl Bench {
    /// `drivers` are what `--driver` takes. None means the one that the tests use.
    fn start(host: Host, cases: &[Case], drivers: &[&str], targets: Vec<Target>) -> Result<Self, Error> {
        let mut settings =
            Settings { validate: true, ..crate::settings(cases, Api::Vulkan, targets, NonZeroUsize::MIN)? };
        if !drivers.is_empty() {
            settings.drivers = drivers.iter().map(|it| DriverChoice::parse(it, cases)).collect::<Result<_, _>>()?;
            // Some faults make a loop endless.
            settings.timeout = Duration::from_secs(15);
        }
        Ok(Self { pool: Pool::start(host, settings)?, passes: RefCell::default() })
    }

    fn passes(&self, job: &Job<'_>) -> Result<bool, Error> {
        let name = job.name(&self.pool.drivers()[job.driver]);
        if let Some(&known) = self.passes.borrow().get(&name) {
            return Ok(known);
        }
        let passes = self.pool.run(job)?.verdict == Verdict::Pass;
        self.passes.borrow_mut().insert(name, passes);
        Ok(passes)
    }
}
