//! The engines of a worker, all on one device.

use super::describe;
use crate::engine::cpu::CpuEngine;
use crate::engine::vulkan::{self, Vulkan};
use crate::engine::wgpu::{WgpuEngine, metal_adapters};
use crate::engine::{Engine, EngineError, gl};
use crate::outcome::SkipReason;
use crate::route::{Api, Route, Target};
use crate::run::device::Device;
use crate::run::protocol::{Open, Opened};
use crate::script::opengl::Profile;

/// The engines that the targets need. Each is opened once.
#[derive(Default)]
pub(super) struct Engines {
    vulkan: Option<Result<Vulkan, EngineError>>,
    wgpu: Option<Result<WgpuEngine, EngineError>>,
    opengl: Option<gl::Device>,
    cpu: CpuEngine,
}

impl Engines {
    /// Selects a device, and opens it for each target.
    pub fn open(open: &Open) -> (Self, Opened) {
        let mut opengl_devices = Vec::new();
        let listed: Result<Vec<_>, _> = match open.api {
            Api::Vulkan => vulkan::devices()
                .map(|found| found.iter().map(describe::vulkan).collect())
                .map_err(|error| error.to_string()),
            Api::Cpu => Ok(vec![describe::cpu()]),
            Api::Metal => Ok(metal_adapters().iter().map(describe::metal).collect()),
            Api::OpenGl => gl::devices().map(|found| {
                let descriptions: Vec<_>;
                (opengl_devices, descriptions) = found.into_iter().unzip();
                descriptions.iter().map(describe::opengl).collect()
            }),
        };
        let devices = listed.clone().unwrap_or_default();
        let index = listed.and_then(|_| open.selector.select(&devices, open.api));
        let (mut engines, mut missing_targets) = (Self::default(), Vec::new());
        if let Ok(index) = index {
            engines.opengl = opengl_devices.into_iter().nth(index);
            for &target in &open.targets {
                let opened = engines.prepare(open, target, index, &devices);
                missing_targets.extend(opened.err().map(|error| (target, error.to_string())));
            }
        }
        let selected = index.map(|index| devices[index].clone());
        (engines, Opened { devices, selected, missing_targets, tools: Vec::new() })
    }

    fn prepare(&mut self, open: &Open, target: Target, index: usize, devices: &[Device]) -> Result<(), EngineError> {
        let vulkan = || Vulkan::open(index, open.validate).map_err(|error| EngineError::Pipeline(error.to_string()));
        let wgpu = || {
            // wgpu goes on in silence where the validation layers are missing.
            if open.validate && open.api == Api::Vulkan {
                vulkan()?;
            }
            // wgpu's OpenGL backend has only one adapter.
            let name = &devices[index].name;
            let namesakes = devices[..index].iter().filter(|other| other.name == *name && open.api == Api::Vulkan);
            WgpuEngine::open(name, namesakes.count(), open.api, open.validate)
        };
        match (target, open.api) {
            (Target::Native, Api::OpenGl) | (_, Api::Cpu) => return Ok(()),
            (Target::Glsl | Target::Essl, _) => {}
            (Target::Wgsl | Target::WgslOnGl | Target::SpirvOnWgpu | Target::HlslOnWgpu | Target::MslOnMetal, _) => {
                _ = self.wgpu.get_or_insert_with(wgpu)
            }
            _ => _ = self.vulkan.get_or_insert_with(vulkan),
        }
        self.of(target.into()).map(drop)
    }

    /// The engine that runs a script on `route`.
    pub fn of(&mut self, route: Route) -> Result<&mut dyn Engine, EngineError> {
        fn opened<T>(engine: &mut Option<Result<T, EngineError>>) -> Result<&mut T, EngineError> {
            engine.as_mut().ok_or_else(|| lacks(Api::Vulkan))?.as_mut().map_err(|error| error.clone())
        }
        Ok(match route.target {
            Target::Native | Target::Spirv | Target::VulkanGlsl | Target::Hlsl => opened(&mut self.vulkan)?,
            Target::Wgsl | Target::WgslOnGl | Target::SpirvOnWgpu | Target::HlslOnWgpu | Target::MslOnMetal => {
                opened(&mut self.wgpu)?
            }
            Target::Glsl | Target::Essl => self.for_glsl(route)?,
            Target::Msl | Target::Cpp | Target::Reference => &mut self.cpu,
        })
    }

    /// The OpenGL or OpenGL ES that `glsl` or `essl` writes for.
    pub fn for_glsl(&mut self, route: Route) -> Result<&mut gl::Implementation, EngineError> {
        let profile = match route.target {
            Target::Essl => Profile::Es,
            _ if route.version.is_none_or(|version| version >= gl::FIRST_CORE_VERSION)
                && self.opengl(Profile::Core).is_ok() =>
            {
                Profile::Core
            }
            _ => Profile::Compatibility,
        };
        self.opengl(profile)
    }

    /// The one that takes these translations of a case that was written for `profile`.
    pub fn for_translations(
        &mut self,
        profile: Profile,
        programs: &[gl::ProgramSource],
    ) -> Result<&mut gl::Implementation, EngineError> {
        self.opengl(gl::ProgramSource::profile_for(programs, profile))
    }

    pub fn opengl(&mut self, profile: Profile) -> Result<&mut gl::Implementation, EngineError> {
        self.opengl.as_mut().ok_or_else(|| lacks(Api::OpenGl))?.implementation(profile)
    }
}

fn lacks(api: Api) -> EngineError {
    SkipReason::DeviceLacks(format!("{api}, which the case was written for")).into()
}
