//! What a target gives the engine: a shader, what it takes and gives, and a way to run it.

use std::fmt::Debug;

use shaderproof_translator::ir::{BuiltIn, Mode, Qualifiers, Scalar};

use super::{Batch, Resources, SourcePlace};
use crate::engine::EngineError;

/// A vertex, fragment or compute shader that is ready to run, with its specialization constants set.
pub trait Shader: Debug {
    /// What it takes and gives.
    fn interface(&self) -> &Interface;

    /// Prepares it for one draw or dispatch.
    fn bind<'a>(&'a self, resources: &'a Resources<'a>) -> Result<Box<dyn Executor + 'a>, EngineError>;

    /// Where an instruction is in the source. Only a shader that reports undefined behaviour is asked.
    fn locate(&self, _instruction: u32) -> SourcePlace {
        SourcePlace::default()
    }
}

/// Runs a shader's invocations, a batch at a time. [`Lockstep`](super::Lockstep) makes one of a shader that runs one
/// invocation at a time.
pub trait Executor {
    /// A new workgroup starts. Its memory is the executor's to keep.
    fn begin_workgroup(&mut self) {}

    /// Runs `batch` from the start of the shader. Only a fragment shader gets an `interpolator`.
    fn start(&mut self, batch: &mut Batch, interpolator: Option<&dyn Interpolator>) -> Result<Progress, EngineError>;

    /// Runs `batch` on from the barrier that it waits at. Every batch of the workgroup has reached it or finished.
    fn resume(&mut self, batch: &mut Batch) -> Result<Progress, EngineError>;
}

/// How far a batch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// To its end, and its outputs are set.
    Finished,
    /// To a workgroup barrier. If it says which, the engine checks that every other batch is there too.
    Barrier(Option<BarrierSite>),
}

/// One execution of a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BarrierSite {
    /// The shader's own number for the instruction.
    pub instruction: u32,
    /// A hash of the calls and loop iterations that led to it.
    pub path: u64,
}

/// Gives a fragment shader its inputs at other places in the pixel.
pub trait Interpolator {
    /// The bits of [`Interface::inputs`]`[input]` for one lane of the batch.
    fn interpolate(&self, input: usize, lane: usize, at: At) -> u64;
}

/// A place in a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum At {
    /// One that the primitive covers.
    Centroid,
    /// That of a sample.
    Sample(u32),
    /// This far from the centre.
    Offset([f32; 2]),
}

/// How a shader meets the pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    /// Each scalar that it reads, built-ins included, in any order. Values are passed in this order.
    pub inputs: Vec<Varying>,
    /// Each scalar that it writes.
    pub outputs: Vec<Varying>,
    /// The size of a compute shader's workgroups.
    pub workgroup_size: [u32; 3],
    /// The engine heeds `EarlyFragmentTests`, `PostDepthCoverage` and `DerivativeGroupQuads`.
    pub modes: Vec<Mode>,
}

/// One scalar of an input or an output. Its value is its bits, zero-extended to a `u64`; a Boolean is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varying {
    /// What it is connected to.
    pub slot: Slot,
    /// Its type.
    pub scalar: Scalar,
    /// The engine heeds [`Qualifiers::INTERPOLATION`] on a fragment shader's inputs.
    pub qualifiers: Qualifiers,
}

/// What a scalar is connected to. Built-ins have Vulkan's types and meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A vertex attribute, a value between stages, or a colour attachment.
    Location {
        /// The location.
        location: u32,
        /// From 0 to 3. A 64-bit scalar takes this one and the next.
        component: u32,
        /// 1 for the second source of a blend, and else 0.
        index: u32,
    },
    /// A built-in, and which component or element of it.
    BuiltIn(BuiltIn, u32),
}

impl Slot {
    /// The slot of the scalar that comes `count` scalars of type `scalar` after this one in a vector or a built-in.
    pub fn after(self, count: u32, scalar: Scalar) -> Self {
        match self {
            Self::BuiltIn(built_in, element) => Self::BuiltIn(built_in, element + count),
            Self::Location { location, component, index } => {
                let component = component + count * scalar.bits().div_ceil(32);
                Self::Location { location: location.saturating_add(component / 4), component: component % 4, index }
            }
        }
    }
}

impl Interface {
    /// The index of the output in `slot`.
    pub fn output(&self, slot: Slot) -> Option<usize> {
        self.outputs.iter().position(|output| output.slot == slot)
    }
}
