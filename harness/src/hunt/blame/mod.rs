//! Whose fault a failure is, from control runs of the same case.

mod controls;
mod finding;
mod reasoning;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use self::controls::{Bench, Trial};
use self::finding::Finding;
use self::reasoning::Failure;
use crate::error::Error;
use crate::run::{Job, Outcome, Pool};

/// What a failure's own run has shown beside its outcome.
#[derive(Clone, Copy, Default)]
pub struct Circumstances<'a> {
    /// Whether another attempt passed.
    pub is_flaky: bool,
    /// Whether its device must not get the case again, because it is dead or is known not to survive it.
    pub spares_device: bool,
    /// Whether the result of a name must not run on that device.
    pub is_forbidden: Option<&'a dyn Fn(&str) -> bool>,
}

/// Runs the controls of the failures on a pool. It starts no worker until there is one.
pub struct Controls<'a>(Bench<'a>);

impl<'a> Controls<'a> {
    /// Controls for the jobs of `pool`.
    pub fn new(pool: &'a Pool) -> Self {
        Self(Bench::new(pool))
    }

    /// Gives a failure its [`blame`](Outcome::blame), with the evidence. Fails only if the run is interrupted.
    pub fn blame(&self, job: &Job<'_>, outcome: &mut Outcome, circumstances: Circumstances<'_>) -> Result<(), Error> {
        if !outcome.verdict.is_failure() {
            return Ok(());
        }
        let mut trial = Trial::new(&self.0, job, outcome, circumstances);
        let driver = &self.0.pool.drivers()[job.driver];
        let failure = Failure {
            finding: trial.own().clone(),
            route: job.route,
            api: driver.api(),
            is_hlsl_by_glslang: driver.compiler_of(job.route.target).is_some_and(|name| name.starts_with("glslang")),
            is_flaky: circumstances.is_flaky,
            is_generated: crate::check::files::is_generated(&job.case.path),
        };
        let mut asked = BTreeMap::new();
        let (blame, evidence) = reasoning::decide(&failure, &mut |control| {
            let finding = trial.run(control)?;
            asked.insert(finding.name.clone(), finding.verdict);
            Some(finding).filter(Finding::has_run)
        });
        asked.remove(&failure.finding.name);
        crate::run::check_interrupt()?;
        (outcome.blame, outcome.evidence, outcome.controls) = (Some(blame), evidence, asked);
        Ok(())
    }
}
