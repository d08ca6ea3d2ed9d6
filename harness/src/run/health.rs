//! Telling a case that fails from a device that has died.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::protocol::{Purpose, Task};
use super::results::Outcome;
use super::status::Verdict;
use crate::error::Error;
use crate::outcome::Step;
use crate::route::{Api, Target};

/// How many failures in a row on a device lead to its first check. Each check that it passes quadruples that.
const SUSPICIOUS_STREAK: usize = 8;
/// The least and the most time that a check gets, whatever the limit for a case is.
const LIMITS: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(30)];

/// For each API whose devices can die, the name and text of a case that any working one passes.
const CHECKS: [(Api, &str, &str); 2] = [
    (Api::Vulkan, "health-check.amber", include_str!("health/check.amber")),
    (Api::OpenGl, "health-check.shader_test", include_str!("health/check.shader_test")),
];

/// The check for a device of `api`. It runs on the control, so that a fault of our translator cannot fail it.
pub(super) fn task(api: Api) -> Option<Task> {
    let &(_, name, text) = CHECKS.iter().find(|(own, ..)| *own == api)?;
    Some(Task {
        path: name.into(),
        text: Some(text.into()),
        suite_root: Default::default(),
        member: None,
        route: Target::Native.into(),
        reference_folder: Default::default(),
        references: BTreeMap::new(),
        purpose: Purpose::Judge,
        driver_settings: Default::default(),
        known_inputs: None,
    })
}

pub(super) fn limit(timeout: Duration) -> Duration {
    timeout.clamp(LIMITS[0], LIMITS[1])
}

/// What is known of one device.
pub(super) struct Health {
    streak: usize,
    tolerated: usize,
    /// The results that have failed since it was last seen to work.
    suspects: BTreeSet<String>,
    /// The message that ends the run.
    death: Option<String>,
}

impl Default for Health {
    fn default() -> Self {
        Self { streak: 0, tolerated: SUSPICIOUS_STREAK, suspects: BTreeSet::new(), death: None }
    }
}

impl Health {
    /// Fails if the device has been found dead.
    pub fn check(&self) -> Result<(), Error> {
        let error = |message| Error::DeadDevice { message, suspects: self.suspects.iter().cloned().collect() };
        self.death.clone().map(error).map_or(Ok(()), Err)
    }

    /// Takes note of an outcome of the result `name`, and says what makes a check necessary, if anything does.
    pub fn doubt(&mut self, name: impl Fn() -> String, outcome: &Outcome) -> Option<String> {
        let is_on_device = outcome.step >= Some(Step::Pipeline);
        match outcome.verdict {
            _ if outcome.reused || outcome.step == Some(Step::Emit) || outcome.blame.is_some() => {}
            Verdict::Crash => return Some("a crash".into()),
            Verdict::Timeout => return Some("a time-out".into()),
            Verdict::Pass if outcome.inputs.is_some() => {
                self.streak = 0;
                self.vindicate();
            }
            Verdict::Fail if is_on_device => {
                self.streak += 1;
                self.suspects.insert(name());
            }
            _ => {}
        }
        (self.streak >= self.tolerated).then(|| {
            self.tolerated = self.tolerated.saturating_mul(4);
            format!("{} failures in a row", self.streak)
        })
    }

    /// The device works, so what has failed on it did so by itself.
    pub fn vindicate(&mut self) {
        self.suspects.clear();
    }

    pub fn declare_dead(&mut self, message: String) {
        self.death.get_or_insert(message);
    }
}
