//! The wgpu engine: runs WGSL and finished shaders with the results that the same case has on Vulkan.
//!
//! What WebGPU lacks is emulated where the result is exactly the same, and is otherwise a skip that names it.

mod bindings;
mod depth;
mod formats;
mod geometry;
mod gpu;
mod memory;
mod numbering;
mod passthrough;
mod pipeline;
mod requirements;
mod sampler;
mod session;
mod stand_in;
mod state;

use shaderproof_translator::back::wgsl::Extensions;

use self::gpu::Gpu;
pub use self::gpu::metal_adapters;
pub use self::numbering::{Direct3d, Metal, Numbering, Register, RegisterClass};
use self::session::WgpuSession;
use super::{Engine, EngineError, RoutedProgram, RoutedShader, Session, ShaderCode, inexpressible, lacks};
use crate::route::Api;
use crate::script::Script;

/// One wgpu device, which runs many cases in turn.
pub struct WgpuEngine {
    gpu: Gpu,
    validate: bool,
    /// Whether the last case left state on the device that would change the next one's result.
    is_spent: bool,
}

impl WgpuEngine {
    /// Opens the `nth` adapter called `name`, counting from 0, on a driver of `api`.
    /// wgpu always validates; `validate` adds the backend's own validation layers.
    pub fn open(name: &str, nth: usize, api: Api, validate: bool) -> Result<Self, EngineError> {
        Gpu::open(name, nth, api, validate).map(|gpu| Self { gpu, validate, is_spent: false })
    }
}

impl Engine for WgpuEngine {
    fn check(&self, script: &Script) -> Result<(), EngineError> {
        requirements::check_script(&self.gpu, script)
    }

    fn begin<'a>(
        &'a mut self,
        script: &'a Script,
        programs: &'a [RoutedProgram],
    ) -> Result<Box<dyn Session + 'a>, EngineError> {
        if self.is_spent {
            self.gpu = Gpu::open(&self.gpu.adapter.get_info().name, 0, Api::OpenGl, self.validate)?;
        }
        // wgpu leaves OpenGL's blend factors set, and with a second source among them no draw may have two attachments.
        let blends_two_sources = |shader: &RoutedShader| matches!(&shader.code, ShaderCode::Wgpu(module) if module.interface.extensions.contains(Extensions::DUAL_SOURCE_BLENDING));
        self.is_spent =
            programs.iter().flat_map(|program| &program.shaders).any(blends_two_sources) && self.gpu.is_opengl();
        Ok(Box::new(WgpuSession::new(&self.gpu, script, programs)?))
    }
}
