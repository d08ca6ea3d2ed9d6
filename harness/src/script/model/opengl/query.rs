//! Questions about a program or a draw. Each has an integer for its answer.

use std::fmt;

use super::GlEnum;

/// A question.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Query {
    /// `glGetProgramiv`.
    Program(GlEnum),
    /// `glGetActiveUniformsiv`, of the active uniform with exactly this name.
    Uniform { name: String, parameter: GlEnum },
    /// `glGetProgramInterfaceiv`.
    Interface { interface: GlEnum, parameter: GlEnum },
    /// `glGetProgramResourceiv`, of the first resource that fits the key.
    Resource { interface: GlEnum, key: ResourceKey, property: GlEnum },
    /// 1 if `glGetProgramResourceName` gives this name, and 0 otherwise.
    HasName { interface: GlEnum, key: ResourceKey, name: String },
    /// `glGetProgramResourceIndex`, with -1 for `GL_INVALID_INDEX`.
    Index { interface: GlEnum, name: String },
    /// `glGetProgramResourceLocation`.
    Location { interface: GlEnum, name: String },
    /// `glGetProgramResourceLocationIndex`.
    LocationIndex { interface: GlEnum, name: String },
    /// The query object of this target, which counted the last captured draw.
    Primitives(GlEnum),
}

/// What tells one resource of an interface from the others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ResourceKey {
    /// Exactly this name.
    Name(String),
    /// A block or buffer with this `GL_BUFFER_BINDING`.
    Binding(u32),
    /// A uniform, an input or an output with this `GL_LOCATION`, and where it has one this component.
    Location { location: u32, component: u32 },
    /// A member of a block, or a captured varying, at this offset of the block or buffer with this binding.
    Member { binding: u32, offset: u32 },
    /// An atomic counter at this offset of the buffer with this binding.
    Counter { binding: u32, offset: u32 },
}

impl fmt::Display for ResourceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Binding(binding) => write!(f, "at binding {binding}"),
            Self::Location { location, component } => write!(f, "at location {location}, component {component}"),
            Self::Member { binding, offset } | Self::Counter { binding, offset } => {
                write!(f, "at offset {offset} of binding {binding}")
            }
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(parameter) | Self::Primitives(parameter) => write!(f, "{parameter}"),
            Self::Uniform { name, parameter } => write!(f, "{parameter} of `{name}`"),
            Self::Interface { interface, parameter } => write!(f, "{parameter} of {interface}"),
            Self::Resource { interface, key, property } => write!(f, "{property} of the {interface} {key}"),
            Self::HasName { interface, key, name } => write!(f, "whether the {interface} {key} is named `{name}`"),
            Self::Index { interface, name } => write!(f, "the index of the {interface} `{name}`"),
            Self::Location { interface, name } => write!(f, "the location of the {interface} `{name}`"),
            Self::LocationIndex { interface, name } => write!(f, "the location index of the {interface} `{name}`"),
        }
    }
}
