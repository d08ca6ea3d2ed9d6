//! The interface to whatever runs shaders. Engines execute and read back; they never judge.

pub mod cpu;
pub mod gl;
pub mod vulkan;
pub mod wgpu;

use std::rc::Rc;

use shaderproof_translator::back::{BindingMap, glsl, wgsl};

use crate::outcome::{Cause, SkipReason, Step, Stop};
use crate::script::{BufferId, Clear, Dispatch, Draw, Plane, Script, Stage};

/// A shader in the form that an engine loads.
#[derive(Clone, Debug)]
pub enum ShaderCode {
    /// A shader that the CPU engine calls.
    Cpu(Rc<dyn cpu::Shader>),
    /// A SPIR-V module.
    Spirv(Vec<u32>),
    /// A SPIR-V module that reads a uniform buffer at this binding of set 0, which the script does not bind. It holds a
    /// dispatch's three counts of workgroups, or a draw's base vertex, base instance and index.
    SuppliedSpirv(Vec<u32>, u32),
    /// GLSL or GLSL ES for OpenGL.
    Glsl(Box<GlslModule>),
    /// A module for wgpu.
    Wgpu(Box<WgpuModule>),
}

/// GLSL with what the translator says of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GlslModule {
    /// The text.
    pub code: String,
    /// What it declares, and where each of the script's descriptors goes.
    pub interface: glsl::Interface,
}

/// WGSL, which wgpu compiles, or a finished shader that it passes to the one backend that takes its language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum WgpuCode {
    Wgsl(String),
    Spirv(Vec<u32>),
    Hlsl(String),
    Msl(String),
}

/// A shader for wgpu, with all that its pipeline's layout is made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WgpuModule {
    /// The shader.
    pub code: WgpuCode,
    /// Where each of the script's descriptors goes.
    pub bindings: BindingMap,
    /// What the pipeline must provide.
    pub interface: wgsl::Interface,
}

/// One stage of a program, after translation and outside compilers.
#[derive(Clone, Debug)]
pub struct RoutedShader {
    /// The stage that it runs in.
    pub stage: Stage,
    /// The module.
    pub code: ShaderCode,
    /// The entry point's name in `code`, which may differ from its name in the script.
    pub entry_point: String,
}

/// What became of a [`Program`](crate::script::Program): a shader for each of its stages, in the same order.
#[derive(Clone, Debug, Default)]
pub struct RoutedProgram {
    /// The stages.
    pub shaders: Vec<RoutedShader>,
}

/// Why an engine could not do as it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    /// The case needs something that this device or API does not have.
    #[error(transparent)]
    Skip(#[from] SkipReason),
    /// The API's own shader compiler rejected a shader.
    #[error("{0}")]
    Compile(String),
    /// A shader, resource or pipeline was refused.
    #[error("{0}")]
    Pipeline(String),
    /// Recording, submitting or reading back failed.
    #[error("{0}")]
    Execute(String),
    /// The API's validation reported an error.
    #[error("validation error: {0}")]
    Validation(String),
    /// The device is gone, and the engine must not be used again.
    #[error("device lost: {0}")]
    DeviceLost(String),
    /// The interpreter found that a shader's results are not defined.
    #[error("{0}")]
    Undefined(Box<cpu::UndefinedBehaviour>),
    /// The interpreter gave up on a shader that ran too long.
    #[error("{0}")]
    StepLimit(String),
}

impl EngineError {
    /// Says which pipeline was refused.
    fn in_pipeline(self, script: &Script, name: &str) -> Self {
        match self {
            Self::Pipeline(message) => Self::Pipeline(format!("{}: pipeline {name}: {message}", script.path.display())),
            other => other,
        }
    }
}

/// The skip for something that no device of an engine's API can do.
fn inexpressible(feature: impl Into<String>) -> EngineError {
    SkipReason::TargetCannotExpress(feature.into()).into()
}

/// The skip for something that another device might do.
fn lacks(feature: impl Into<String>) -> EngineError {
    SkipReason::DeviceLacks(feature.into()).into()
}

impl From<EngineError> for Stop {
    fn from(error: EngineError) -> Self {
        let (step, cause) = match error {
            EngineError::Skip(reason) => (Step::Pipeline, Cause::Skip(reason)),
            EngineError::Compile(message) => (Step::OutsideCompile, Cause::Fail(message)),
            EngineError::Pipeline(message) => (Step::Pipeline, Cause::Fail(message)),
            EngineError::Execute(message) => (Step::Execute, Cause::Fail(message)),
            EngineError::Validation(message) => (Step::Execute, Cause::Validation(message)),
            EngineError::DeviceLost(message) => (Step::Execute, Cause::DeviceLost(message)),
            EngineError::Undefined(behaviour) => (Step::Execute, Cause::Undefined(behaviour)),
            EngineError::StepLimit(message) => (Step::Execute, Cause::StepLimit(message)),
        };
        Self { step, cause }
    }
}

/// Device memory that the host can fill or read as a whole.
///
/// A script may use one [`Buffer`](crate::script::Buffer) both as plain memory and as an image. To an engine those are
/// two unrelated objects: the executor copies between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// All [`size`](crate::script::Buffer::size) bytes of a buffer whose usage is [linear](crate::script::Usage::LINEAR).
    Buffer(BufferId),
    /// One plane of a single-sampled image, tightly packed as `vkCmdCopyImageToBuffer` leaves it, top row first.
    Image(BufferId, Plane),
}

/// A request to copy a place to the host.
#[derive(Debug)]
pub struct Readback<'a> {
    /// What to read.
    pub place: Place,
    /// Where to put it: exactly as long as the place.
    pub bytes: &'a mut [u8],
}

/// One device, which runs many cases in turn.
pub trait Engine {
    /// Tells whether the device has what `script` requires. It is called before any shader is compiled.
    fn check(&self, script: &Script) -> Result<(), EngineError>;

    /// Starts a case. `programs` runs parallel to [`Script::programs`].
    fn begin<'a>(
        &'a mut self,
        script: &'a Script,
        programs: &'a [RoutedProgram],
    ) -> Result<Box<dyn Session + 'a>, EngineError>;
}

/// One case on a device. Dropping it frees the case's resources, even after an error.
///
/// Every buffer and image holds zeros until it is written, and stays on the device between calls. Calls take effect in
/// order, each seeing all that earlier ones wrote, but only [`read`](Self::read) and [`finish`](Self::finish) need to
/// submit or wait.
pub trait Session {
    /// Replaces the contents of `place`.
    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), EngineError>;

    /// Clears every attachment of a framebuffer, and resolves those that have a resolve target.
    fn clear(&mut self, clear: &Clear) -> Result<(), EngineError>;

    /// Draws over what the attachments hold. `push_constants` is a multiple of four bytes long.
    fn draw(&mut self, draw: &Draw, push_constants: &[u8]) -> Result<(), EngineError>;

    /// Runs a compute pipeline. `push_constants` is a multiple of four bytes long.
    fn dispatch(&mut self, dispatch: &Dispatch, push_constants: &[u8]) -> Result<(), EngineError>;

    /// Waits for earlier work and fills each request.
    fn read(&mut self, requests: &mut [Readback<'_>]) -> Result<(), EngineError>;

    /// Waits for any work left, and reports errors that have not been reported yet.
    fn finish(&mut self) -> Result<(), EngineError>;
}
