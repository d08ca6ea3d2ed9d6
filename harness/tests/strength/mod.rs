//! How strong `cases/` is: which operations it executes, and which seeded faults it catches.

mod measure;
mod shaders;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use shaderproof::Error;
use shaderproof::route::{Api, Route, Target};
use shaderproof::run::{Host, Outcome, Pool, Settings, Verdict};
use shaderproof::suite::Case;

pub use self::measure::measure;

/// The Vulkan driver, under its validation layers.
struct Bench<'a> {
    pool: Pool,
    /// Whether each case that was tried passes on `spirv`.
    passes: HashMap<&'a str, bool>,
}

impl<'a> Bench<'a> {
    fn start(host: Host, cases: &[Case], targets: Vec<Target>) -> Result<Self, Error> {
        let usual = crate::settings(cases, Api::Vulkan, targets, NonZeroUsize::MIN)?;
        // Some faults make a loop endless.
        let settings = Settings { validate: true, timeout: Duration::from_secs(20), ..usual };
        Ok(Self { pool: Pool::start(host, settings)?, passes: HashMap::new() })
    }

    fn run(&self, case: &Case, route: Route) -> Result<Outcome, Error> {
        self.pool.run(&crate::job(case, route))
    }

    fn passes(&mut self, case: &'a Case) -> Result<bool, Error> {
        if let Some(&known) = self.passes.get(case.name.as_str()) {
            return Ok(known);
        }
        let passes = self.run(case, Target::Spirv.into())?.verdict == Verdict::Pass;
        self.passes.insert(case.name.as_str(), passes);
        Ok(passes)
    }
}
