//! The engines of a worker, all on one device.

use std::collections::BTreeMap;

use ash::vk::DriverId;

use crate::engine::Engine;
use crate::engine::vulkan::{self, DeviceInfo, Vulkan};
use crate::engine::wgpu::WgpuEngine;
use crate::route::{Api, Target};
use crate::run::device::{Device, DeviceKind};
use crate::run::driver::Label;
use crate::run::protocol::{Open, Opened};

/// Every Mesa driver takes SPIR-V through the same front end and optimiser.
const MESA: &str = "mesa";

/// Each Vulkan driver's short name and family. Any other goes by the name that it reports.
const DRIVERS: &[(DriverId, &str, &str)] = &[
    (DriverId::MESA_LLVMPIPE, "lavapipe", MESA),
    (DriverId::GOOGLE_SWIFTSHADER, "swiftshader", "swiftshader"),
    (DriverId::MESA_RADV, "radv", MESA),
    (DriverId::INTEL_OPEN_SOURCE_MESA, "anv", MESA),
    (DriverId::MESA_NVK, "nvk", MESA),
    (DriverId::MESA_TURNIP, "turnip", MESA),
    (DriverId::MESA_PANVK, "panvk", MESA),
    (DriverId::MESA_DOZEN, "dozen", MESA),
    (DriverId::NVIDIA_PROPRIETARY, "nvidia", "nvidia"),
    (DriverId::AMD_PROPRIETARY, "amd", "amd"),
    (DriverId::AMD_OPEN_SOURCE, "amdvlk", "amd"),
    (DriverId::MOLTENVK, "moltenvk", "moltenvk"),
];

/// The engine for each API that was asked for, or why it could not be opened.
#[derive(Default)]
pub(super) struct Engines(BTreeMap<Api, Result<Box<dyn Engine>, String>>);

impl Engines {
    /// Selects a device, and opens it for each target.
    pub fn open(open: &Open) -> (Self, Opened) {
        let listed = vulkan::devices().map_err(|error| error.to_string());
        let devices: Vec<_> = listed.iter().flatten().map(describe).collect();
        let index = listed.and_then(|_| open.selector.select(&devices));
        let (mut engines, mut missing_targets) = (Self::default(), Vec::new());
        if let Ok(index) = index {
            for &target in &open.targets {
                let engine = || open_engine(target.api(), index, &devices[index], open.validate);
                if let Err(reason) = engines.0.entry(target.api()).or_insert_with(engine) {
                    missing_targets.push((target, reason.clone()));
                }
            }
        }
        let selected = index.map(|index| devices[index].clone());
        (engines, Opened { devices, selected, missing_targets, tools: Vec::new() })
    }

    pub fn of(&mut self, target: Target) -> Result<&mut dyn Engine, String> {
        match self.0.get_mut(&target.api()) {
            Some(Ok(engine)) => Ok(engine.as_mut()),
            Some(Err(reason)) => Err(reason.clone()),
            None => Err(format!("the workers were not started for {target}")),
        }
    }
}

fn open_engine(api: Api, index: usize, device: &Device, validate: bool) -> Result<Box<dyn Engine>, String> {
    let vulkan = || Vulkan::open(index, validate).map_err(|error| error.to_string());
    Ok(match api {
        Api::Vulkan => Box::new(vulkan()?),
        Api::Wgpu => {
            // wgpu goes on in silence where the validation layers are missing.
            if validate {
                vulkan()?;
            }
            Box::new(WgpuEngine::open(&device.name, validate).map_err(|error| error.to_string())?)
        }
    })
}

fn describe(info: &DeviceInfo) -> Device {
    let (driver, family) = match DRIVERS.iter().find(|(id, ..)| *id == info.driver_id) {
        Some(&(_, driver, family)) => (driver.into(), family.into()),
        None => {
            let driver = Label::from_reported(&info.driver_name).to_string();
            let family = if info.driver_version.contains("Mesa") { MESA.into() } else { driver.clone() };
            (driver, family)
        }
    };
    Device {
        name: info.name.clone(),
        kind: match info.kind {
            vulkan::DeviceKind::Discrete => DeviceKind::Discrete,
            vulkan::DeviceKind::Integrated => DeviceKind::Integrated,
            vulkan::DeviceKind::Virtual => DeviceKind::Virtual,
            vulkan::DeviceKind::Cpu => DeviceKind::Software,
            vulkan::DeviceKind::Other => DeviceKind::Other,
        },
        driver,
        driver_version: info.driver_version.clone(),
        family,
        api: format!("Vulkan {}", info.api_version),
    }
}
