//! The CPU engine: Vulkan's compute and graphics pipelines in software, around a [`Shader`] that a target supplies.

mod batch;
mod collective;
pub mod compiled;
mod compute;
mod contention;
mod disturbed;
mod draw;
mod image;
mod interpreter;
mod invocations;
mod memory;
mod requirements;
mod resources;
mod sampler;
mod session;
mod shader;
mod subgroups;
mod texel;
mod undefined;

pub use batch::{Batch, LANES, Mask, Row};
pub use collective::{Collective, Vector};
pub use disturbed::DisturbedEngine;
pub use image::ImageView;
pub use interpreter::{Interpreter, InterpreterOptions, SourceLines};
pub use invocations::{Event, Invocations, Lockstep, Position};
pub use resources::{Bytes, Resource, Resources};
pub use sampler::{Gathered, Level, Lookup};
pub use session::CpuEngine;
pub use shader::{At, BarrierSite, Executor, Interface, Interpolator, Progress, Shader, Slot, Varying};
pub use undefined::{Consequence, SourcePlace, UndefinedBehaviour, UndefinedKind};
