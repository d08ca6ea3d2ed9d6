//! What a Metal pipeline needs to know about a translated shader.

use super::Version;
use crate::back::Class;
use crate::ir::{Image, Scalar};
use crate::passes::locations::Varying;

/// Everything that a shader asks of its pipeline, beside the indices in its [`BindingMap`](crate::back::BindingMap).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    /// The version to compile it as. Any later one will do.
    pub version: Version,
    /// What is declared at each binding of the map, in the map's order.
    pub resources: Vec<Resource>,
    /// The inputs that have locations.
    pub inputs: Vec<Varying>,
    /// The outputs that have locations.
    pub outputs: Vec<Varying>,
    /// The specialization constants that are function constants, by ID.
    pub function_constants: Vec<(u32, Scalar)>,
    /// The threads per threadgroup to dispatch, once specialized as the options say.
    pub workgroup_size: Option<[u32; 3]>,
    /// Whether the source demands exact arithmetic, so that it must be compiled without fast math.
    pub needs_safe_math: bool,
}

/// One argument of the entry point that the application binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// A buffer in the `constant` address space.
    Constant {
        /// The size of its type, with trailing padding.
        size: u64,
    },
    /// A buffer in the `device` address space.
    Device {
        /// The size of its type, with trailing padding and one element of a runtime array.
        size: u64,
        /// Whether the shader writes to it.
        is_written: bool,
    },
    /// A texture.
    Texture {
        /// Its type. A 1D image or a texel buffer may have become two-dimensional, and `depth` tells whether it compares.
        image: Image,
        /// What the shader may do with it.
        access: Access,
    },
    /// A sampler.
    Sampler {
        /// Whether some operation compares depth with it.
        compares: bool,
    },
}

impl Resource {
    /// The argument table that it is bound in.
    pub const fn class(self) -> Class {
        match self {
            Self::Constant { .. } | Self::Device { .. } => Class::Buffer,
            Self::Texture { .. } => Class::Texture,
            Self::Sampler { .. } => Class::Sampler,
        }
    }
}

/// A texture's `access` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Access {
    Sample,
    Read,
    Write,
    ReadWrite,
}
