//! What the runner is told of a device, from what its API reports.

use ash::vk::DriverId;

use crate::engine::{gl, vulkan};
use crate::run::device::{Device, DeviceKind};
use crate::run::driver::Label;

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

pub(super) fn vulkan(info: &vulkan::DeviceInfo) -> Device {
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

/// The short name of the CPU engine, and its family.
pub(in crate::run) const CPU: &str = "cpu";

pub(super) fn cpu() -> Device {
    Device {
        name: "Shaderproof's CPU engine".into(),
        kind: DeviceKind::Software,
        driver: CPU.into(),
        driver_version: format!("Shaderproof {}", env!("CARGO_PKG_VERSION")),
        family: CPU.into(),
        api: "Vulkan's rules".into(),
    }
}

pub(super) fn metal(info: &wgpu::AdapterInfo) -> Device {
    let is_discrete = info.device_type == wgpu::DeviceType::DiscreteGpu;
    Device {
        name: info.name.clone(),
        kind: if is_discrete { DeviceKind::Discrete } else { DeviceKind::Integrated },
        driver: "metal".into(),
        driver_version: info.driver_info.clone(),
        family: "metal".into(),
        api: "Metal".into(),
    }
}

/// Whether only a Vulkan driver has this short name.
pub(in crate::run) fn is_vulkan_name(name: &str) -> bool {
    DRIVERS.iter().any(|&(_, short, family)| short.eq_ignore_ascii_case(name) && !["nvidia", "amd"].contains(&family))
}

/// Mesa's OpenGL drivers that need no GPU. One loader serves them all, so only the renderer tells which it is.
pub(in crate::run) const SOFTWARE_RENDERERS: [&str; 2] = ["llvmpipe", "softpipe"];

/// OpenGL does not say what a device is made of, so every GPU counts as discrete and EGL's order decides.
pub(super) fn opengl(info: &gl::DeviceInfo) -> Device {
    let software = SOFTWARE_RENDERERS.into_iter().find(|name| info.renderer.starts_with(name));
    let vendor = Label::from_reported(info.vendor.split(' ').next().unwrap_or_default());
    // Zink, virgl and ANGLE name what they run on.
    let renderer = info.renderer.to_lowercase();
    let is_software =
        SOFTWARE_RENDERERS.iter().chain(&["swiftshader", "basic render"]).any(|name| renderer.contains(name));
    let is_mesa = info.version.contains("Mesa");
    // A vendor's Vulkan driver has its bare name.
    let driver = software.map(str::to_owned).or(info.mesa_driver.clone()).unwrap_or_else(|| format!("{vendor}-gl"));
    Device {
        name: info.renderer.clone(),
        kind: if is_software { DeviceKind::Software } else { DeviceKind::Discrete },
        driver,
        driver_version: info.version[info.version.find("Mesa").unwrap_or(0)..].to_owned(),
        family: if is_mesa { MESA.into() } else { vendor.to_string() },
        api: info.api.clone(),
    }
}
