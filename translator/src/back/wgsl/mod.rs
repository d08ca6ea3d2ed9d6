//! The WGSL back end.

mod interface;

pub use interface::{
    Access, BufferUsage, Count, Extensions, Interface, Interpolation, Resource, ResourceKind, SampleType, Sampling,
    Varying, ViewDimension,
};
