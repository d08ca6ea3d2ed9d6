//! Devices as the runner knows them, whatever their API, and how one is chosen.

use serde::{Deserialize, Serialize};

use crate::route::Api;

/// One device of a driver. This is stored in `results.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Device {
    /// The name that the device reports.
    pub name: String,
    /// What it is made of.
    pub kind: DeviceKind,
    /// The driver's short name, without a version.
    pub driver: String,
    /// The version that the driver reports.
    pub driver_version: String,
    /// Drivers of one family share a shader compiler, so their agreement proves little.
    pub family: String,
    /// The API and its version.
    pub api: String,
}

/// What a device is made of, the most preferred first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeviceKind {
    /// A GPU of its own.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A GPU seen from a virtual machine.
    Virtual,
    /// The CPU.
    Software,
    /// The driver does not say.
    Other,
}

/// Which of the devices that a worker sees it is to use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selector {
    /// Hardware, then lavapipe, then the rest.
    Best,
    /// The best of those whose name, or whose driver's short name, holds this text in any case.
    Named(String),
    /// The one at this place in the API's list.
    Index(usize),
}

impl Selector {
    /// The index of the chosen device, or why there is none.
    pub(super) fn select(&self, devices: &[Device], api: Api) -> Result<usize, String> {
        let holds = |text: &str, part: &str| text.to_lowercase().contains(&part.to_lowercase());
        let candidates = devices.iter().enumerate().filter(|&(index, device)| match self {
            Self::Best => true,
            Self::Named(part) => holds(&device.name, part) || holds(&device.driver, part),
            Self::Index(wanted) => index == *wanted,
        });
        let best = candidates.min_by_key(|(_, device)| (device.kind, device.driver != "lavapipe"));
        best.map(|(index, _)| index).ok_or_else(|| {
            let names: Vec<_> = devices.iter().map(|device| format!("{} [{}]", device.name, device.driver)).collect();
            if names.is_empty() {
                format!("no {api} device was found")
            } else {
                format!("no such device among {}", names.join(", "))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(name: &str, driver: &str, kind: DeviceKind) -> Device {
        let (name, driver) = (name.into(), driver.into());
        Device { name, kind, driver, driver_version: String::new(), family: String::new(), api: String::new() }
    }

    #[test]
    fn hardware_comes_before_lavapipe_and_lavapipe_before_the_rest() {
        let devices = [
            device("SwiftShader Device", "swiftshader", DeviceKind::Software),
            device("llvmpipe", "lavapipe", DeviceKind::Software),
            device("Intel Graphics", "anv", DeviceKind::Integrated),
            device("AMD Radeon", "radv", DeviceKind::Discrete),
        ];
        for count in 1..=devices.len() {
            assert_eq!(Selector::Best.select(&devices[..count], Api::Vulkan), Ok(count - 1));
        }
        assert_eq!(Selector::Named("INTEL".into()).select(&devices, Api::Vulkan), Ok(2));
        assert_eq!(Selector::Named("lavapipe".into()).select(&devices, Api::Vulkan), Ok(1));
        assert!(Selector::Named("nvidia".into()).select(&devices, Api::Vulkan).is_err());
    }
}
