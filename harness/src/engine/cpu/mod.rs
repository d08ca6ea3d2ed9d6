//! The CPU engine: Vulkan's compute and graphics pipelines in software, around a [`Shader`] that a target supplies.

mod batch;
mod collective;
pub mod compiled;
mod image;
mod invocations;
mod resources;
mod sampler;
mod shader;
mod texel;

pub use batch::{Batch, LANES, Mask, Row};
pub use collective::{Collective, Vector};
pub use image::ImageView;
pub use invocations::{Event, Invocations, Lockstep, Position};
pub use resources::{Bytes, Resource, Resources};
pub use sampler::{Gathered, Level, Lookup};
pub use shader::{At, BarrierSite, Executor, Interface, Interpolator, Progress, Shader, Slot, Varying};
