//! The options by which a run says what devices it must have.

use std::collections::BTreeSet;
use std::str::FromStr;

use clap::Args;

use crate::error::Error;
use crate::run::{Driver, Pool};

#[derive(Args)]
#[command(next_help_heading = "Devices")]
pub(super) struct Requirements {
    /// Refuse to run on a software renderer
    #[arg(long)]
    require_hardware: bool,
    /// Refuse to run on a device without this text in its name or its driver's; repeatable, for alternatives
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    require_device: Vec<String>,
    /// Spread each driver's workers over its identical GPUs: all, or those with these numbers, counting from 0
    #[arg(long, value_name = "all|N[,N...]")]
    gpus: Option<Gpus>,
}

#[derive(Clone)]
enum Gpus {
    All,
    These(Vec<usize>),
}

impl FromStr for Gpus {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "all" {
            return Ok(Self::All);
        }
        let numbers: Result<BTreeSet<_>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        numbers.map(Vec::from_iter).map(Self::These).map_err(|_| "expected `all`, or numbers such as 0,1")
    }
}

impl Requirements {
    /// Fails unless every driver of a GPU's API meets them, and then spreads the workers.
    pub fn apply(&self, pool: &mut Pool) -> Result<(), Error> {
        let mut drivers = pool.drivers().iter().filter(|driver| driver.has_a_gpu_api()).peekable();
        if drivers.peek().is_none() && (self.require_hardware || !self.require_device.is_empty()) {
            return Err(Error::Usage("a device is required, and none of the targets runs on one".into()));
        }
        drivers.try_for_each(|driver| self.check(driver))?;
        match &self.gpus {
            None => Ok(()),
            Some(Gpus::All) => pool.spread(None),
            Some(Gpus::These(numbers)) => pool.spread(Some(numbers)),
        }
    }

    fn check(&self, driver: &Driver) -> Result<(), Error> {
        let Driver { label, device, .. } = driver;
        let names = format!("{}\n{}", device.name, device.driver).to_lowercase();
        let is_named = |text: &String| names.contains(&text.to_lowercase());
        let unmet = if self.require_hardware && !driver.is_hardware() {
            "--require-hardware".into()
        } else if !self.require_device.is_empty() && !self.require_device.iter().any(is_named) {
            format!("--require-device {}", self.require_device.join(" or "))
        } else {
            return Ok(());
        };
        let advice = "Check the GPU's driver and this user's access to it. `shaderproof devices` lists what works.";
        Err(Error::Unavailable(format!("{unmet} is not met: the device of {label} is {}\n{advice}", device.name)))
    }
}
