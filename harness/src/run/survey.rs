//! Looking for every device and outside compiler on the machine, from worker processes.

use std::iter;
use std::path::PathBuf;

use super::Host;
use super::device::{Device, Selector};
use super::driver::DriverChoice;
use super::protocol::{Open, Opened};
use super::results::Tool;
use super::supervise::{OPEN_LIMIT, Starting};
use crate::error::Error;
use crate::route::{Api, Target};

/// What the machine has.
#[derive(Debug, Default)]
pub struct Survey {
    /// The devices, the default first.
    pub devices: Vec<Found>,
    /// The outside compilers.
    pub tools: Vec<Tool>,
    /// Why each driver that gave no device gave none.
    pub problems: Vec<String>,
}

/// A device and what it can run.
#[derive(Debug)]
pub struct Found {
    /// The device.
    pub device: Device,
    /// Whether a run without `--driver` uses it.
    pub is_default: bool,
    /// The targets that it can run.
    pub targets: Vec<Target>,
    /// The other targets of its API, each with the reason.
    pub missing_targets: Vec<(Target, String)>,
    /// Selects it for a run.
    pub choice: DriverChoice,
}

impl Found {
    /// The `--driver` that led to it.
    pub fn argument(&self) -> Option<&String> {
        self.choice.argument.as_ref()
    }

    /// The driver's manifest, if it is not one that the loader finds by itself.
    pub fn file(&self) -> Option<&PathBuf> {
        self.choice.file.as_ref()
    }
}

/// Opens each device of `choices`, or else of every driver that can be found.
pub fn survey(_: Host, mut choices: Vec<DriverChoice>) -> Result<Survey, Error> {
    if choices.is_empty() {
        choices.extend(iter::once(DriverChoice::default()).chain(DriverChoice::unlisted()));
    }
    let mut survey = Survey::default();
    for choice in choices.iter().flat_map(|choice| choice.for_each_api(&Api::ALL, &[])) {
        let devices = survey.open(choice.clone())?;
        if choice.selector == Selector::Best {
            let best = choice.selector.select(&devices, choice.api()).ok();
            for index in (0..devices.len()).filter(|&index| Some(index) != best) {
                survey.open(DriverChoice { selector: Selector::Index(index), ..choice.clone() })?;
            }
        }
    }
    Ok(survey)
}

impl Survey {
    /// Adds the device that `choice` selects, and returns all that its worker sees.
    fn open(&mut self, choice: DriverChoice) -> Result<Vec<Device>, Error> {
        let api = choice.api();
        let targets: Vec<_> = Target::ALL.iter().copied().filter(|target| target.on(api) == Some(*target)).collect();
        let open =
            Open { api, selector: choice.selector.clone(), targets: targets.clone(), validate: false, emitter: None };
        let place = choice.argument.as_ref().map_or_else(String::new, |argument| format!("{argument}: "));
        let (worker, opened) = match Starting::new(choice.environment(), open)?.wait(OPEN_LIMIT) {
            Ok(answer) => answer,
            Err(loss) => {
                self.problems.push(place + &loss.reason);
                return Ok(Vec::new());
            }
        };
        let Opened { devices, selected, missing_targets, tools } = opened;
        match selected {
            Ok(device) => {
                let is_default = choice.argument.is_none() && choice.selector == Selector::Best;
                let runs = |target: &Target| missing_targets.iter().all(|(missing, _)| missing != target);
                let targets = targets.into_iter().filter(runs).collect();
                self.devices.push(Found { device, is_default, targets, missing_targets, choice });
            }
            Err(reason) => match choice.fallback() {
                Some(elsewhere) => return self.open(elsewhere),
                None => self.problems.push(place + &worker.dismiss(reason).reason),
            },
        }
        self.tools = tools;
        Ok(devices)
    }
}
