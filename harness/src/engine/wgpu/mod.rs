//! The wgpu engine: runs WGSL with the results that the same case has on Vulkan.
//!
//! What WebGPU lacks is emulated where the result is exactly the same, and is otherwise a skip that names it.

mod bindings;
mod depth;
mod formats;
mod geometry;
mod gpu;
mod memory;
mod pipeline;
mod requirements;
mod sampler;
mod session;
mod stand_in;
mod state;

use self::gpu::Gpu;
use self::session::WgpuSession;
use super::{Engine, EngineError, RoutedProgram, Session, inexpressible, lacks};
use crate::route::Api;
use crate::script::Script;

/// One wgpu device, which runs many cases in turn.
pub struct WgpuEngine {
    gpu: Gpu,
}

impl WgpuEngine {
    /// Opens the adapter called `name` on a driver of `api`. wgpu always validates; `validate` adds the backend's own validation layers.
    pub fn open(name: &str, api: Api, validate: bool) -> Result<Self, EngineError> {
        Gpu::open(name, api, validate).map(|gpu| Self { gpu })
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
        Ok(Box::new(WgpuSession::new(&self.gpu, script, programs)?))
    }
}
