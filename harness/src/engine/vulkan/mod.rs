//! The Vulkan engine: one long-lived device, on which each case gets objects of its own.

mod adapter;
mod check;
mod descriptors;
mod device;
mod features;
mod feedback;
mod framebuffer;
mod graphics;
mod instance;
pub(crate) mod interface;
mod memory;
mod owned;
mod pipeline;
mod recorder;
mod resources;
mod session;

use std::sync::Arc;

pub use adapter::{DeviceInfo, DeviceKind};
use ash::vk;

use self::adapter::Adapter;
use self::device::{Device, Requested};
use self::instance::Instance;
use super::{Engine, EngineError, RoutedProgram, RoutedShader, Session, ShaderCode, lacks};
use crate::script::build::intern;
use crate::script::{Feature, Requirements, Script, Stage};

/// The newest Vulkan that the engine knows. Later features come as their extensions.
const API: u32 = vk::API_VERSION_1_3;

/// The variable that makes the engine use image formats that the device does not offer, to see what another tool saw.
pub const ASSUME_FORMATS: &str = "SHADERPROOF_ASSUME_FORMATS";

/// Why a device could not be listed or opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    /// The Vulkan loader is missing.
    #[error("cannot load Vulkan ({0}): install the packages libvulkan1 and mesa-vulkan-drivers")]
    NoLoader(String),
    /// The loader found no driver that works.
    #[error("no Vulkan driver was found: install the package mesa-vulkan-drivers, or the driver for your GPU")]
    NoDriver,
    /// Validation was asked for, but its layers are missing.
    #[error("the Vulkan validation layers were not found: install the package vulkan-validationlayers")]
    NoLayers,
    /// There are fewer devices than the index needs.
    #[error("there is no Vulkan device number {0}")]
    NoSuchDevice(usize),
    /// The device lacks something that every case needs.
    #[error("the device lacks {0}")]
    Unfit(&'static str),
    /// The driver or the layers refused.
    #[error("cannot open the Vulkan device: {0}")]
    Failed(String),
}

impl From<vk::Result> for OpenError {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDriver,
            vk::Result::ERROR_LAYER_NOT_PRESENT => Self::NoLayers,
            _ => Self::Failed(format!("VK_{result:?}")),
        }
    }
}

/// The devices that the loader offers this process, in the order that [`Vulkan::open`] counts them.
pub fn devices() -> Result<Vec<DeviceInfo>, OpenError> {
    let instance = Instance::new(false)?;
    Ok(instance.physical_devices()?.into_iter().map(|device| DeviceInfo::query(&instance, device)).collect())
}

/// Runs cases on one Vulkan device.
pub struct Vulkan {
    device: Device,
    adapter: Adapter,
}

impl Vulkan {
    /// Opens one of [`devices`]. With `validate`, any error from the Khronos layers fails its case.
    pub fn open(index: usize, validate: bool) -> Result<Self, OpenError> {
        let instance = Arc::new(Instance::new(validate)?);
        let raw = *instance.physical_devices()?.get(index).ok_or(OpenError::NoSuchDevice(index))?;
        let adapter = Adapter::new(instance, raw)?;
        Ok(Self { device: Device::new(&adapter, Requested::default())?, adapter })
    }

    /// What the device says of itself.
    pub fn info(&self) -> DeviceInfo {
        DeviceInfo::query(&self.adapter.instance, self.adapter.raw)
    }
}

impl Engine for Vulkan {
    fn check(&self, script: &Script) -> Result<(), EngineError> {
        check::script(&self.adapter, script)
    }

    fn begin<'a>(
        &'a mut self,
        script: &'a Script,
        programs: &'a [RoutedProgram],
    ) -> Result<Box<dyn Session + 'a>, EngineError> {
        // Whatever is left belongs to a case that has already failed.
        self.adapter.instance.take_messages();
        // The driver's safety rests on this check, so it does not rely on the caller's.
        check::script(&self.adapter, script)?;
        let unpromised = check::shaders(&self.adapter, script, programs)?;

        let requested = Requested::by(&script.requirements);
        if requested != self.device.requested {
            self.device =
                Device::new(&self.adapter, requested).map_err(|error| EngineError::Pipeline(error.to_string()))?;
        }
        match (session::Case::new(&self.adapter, &self.device, script, programs), unpromised) {
            (Err(EngineError::Pipeline(_) | EngineError::Validation(_)), Some(promise)) => Err(lacks(promise)),
            (case, _) => Ok(Box::new(case?)),
        }
    }
}

/// The error for a Vulkan call that returned `result`: a lost device, or else of the given `kind`.
fn failure(kind: fn(String) -> EngineError, doing: &str, result: vk::Result) -> EngineError {
    let message = format!("{doing} gave VK_{result:?}");
    if result == vk::Result::ERROR_DEVICE_LOST { EngineError::DeviceLost(message) } else { kind(message) }
}

fn spirv_of(shader: &RoutedShader) -> Result<&[u32], EngineError> {
    match &shader.code {
        ShaderCode::Spirv(words) | ShaderCode::SuppliedSpirv(words, _) => Ok(words),
        _ => Err(EngineError::Pipeline("Vulkan loads only SPIR-V".to_owned())),
    }
}

/// The binding in set 0 at which a shader reads the numbers of the draw or the dispatch.
fn supplied_binding(shader: &RoutedShader) -> Option<u32> {
    if let ShaderCode::SuppliedSpirv(_, binding) = shader.code { Some(binding) } else { None }
}

/// Adds the features and extensions that a module's capabilities need, as far as a script can name them.
pub fn requirements_of(module: &[u32], stage: Stage, entry_point: &str, requirements: &mut Requirements) {
    let capabilities = interface::Interface::of(module, stage, entry_point).map(|it| it.capabilities);
    for name in capabilities.into_iter().flatten().filter_map(|it| features::needed_for(it).first()) {
        if name.starts_with("VK_") {
            intern(&mut requirements.device_extensions, (*name).to_owned());
        } else if let Some(feature) = Feature::all().find(|it| features::bare_name(&it.to_string()) == *name) {
            intern(&mut requirements.features, feature);
        }
    }
}
