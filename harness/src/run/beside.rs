//! Further workers beside those of a run, for control runs.

use std::num::NonZeroUsize;

use super::device::Selector;
use super::driver::DriverChoice;
use super::pool::{Pool, Settings};
use crate::error::Error;
use crate::route::{Api, Target};

/// The software drivers that a machine may have beside those of a run.
const SOFTWARE: [(Api, &str); 4] =
    [(Api::Vulkan, "lavapipe"), (Api::Vulkan, "swiftshader"), (Api::OpenGl, "llvmpipe"), (Api::OpenGl, "softpipe")];

/// A device for a control run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// One of [`Pool::drivers`].
    OfTheRun {
        /// Its index.
        driver: usize,
        /// Which of its identical GPUs, if the run names any.
        gpu: Option<usize>,
    },
    /// The installed driver of this API and short name.
    Installed(Api, &'static str),
    /// The CPU engine.
    Cpu,
}

impl Pool {
    /// Where a case can run on `api` without putting a GPU at risk. Not all of them need be installed.
    pub fn software_places(&self, api: Api) -> Vec<Place> {
        let own = self.drivers.iter().enumerate().filter(|(_, driver)| driver.api() == api && !driver.is_hardware());
        let installed = SOFTWARE.into_iter().filter(|software| software.0 == api);
        let own = own.map(|(driver, _)| Place::OfTheRun { driver, gpu: None });
        own.chain(installed.map(|(api, name)| Place::Installed(api, name))).collect()
    }

    /// A pool with one driver and one target, and otherwise the settings of this one.
    pub fn beside(&self, place: Place, target: Target, validate: bool) -> Result<Self, Error> {
        let choice = match place {
            Place::OfTheRun { driver, gpu } => {
                let driver = &self.drivers[driver];
                let selector = gpu.map(|gpu| Selector::Index(driver.identical[gpu]));
                DriverChoice { selector: selector.unwrap_or(driver.choice.selector.clone()), ..driver.choice.clone() }
            }
            Place::Installed(api, name) => DriverChoice { api: Some(api), ..DriverChoice::parse(name, &[])? },
            Place::Cpu => DriverChoice::cpu(),
        };
        let mut settings =
            Settings { targets: vec![target], validate, jobs: NonZeroUsize::MIN, ..self.settings().clone() };
        settings.variables.clear();
        (settings.control_apis, settings.drivers) = (vec![choice.api()], vec![choice]);
        Self::start(self.host, settings)
    }
}
