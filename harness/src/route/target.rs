//! The targets: the ways in which a case's shaders can reach a device.

use std::fmt;
use std::str::FromStr;

/// The API that runs a target's shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Api {
    /// Vulkan, through ash.
    Vulkan,
    /// WebGPU, through wgpu.
    Wgpu,
}

/// What a case's shaders are turned into before they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// The control: the shaders as Amber would give them to the driver, without our translator.
    Native,
    /// Our SPIR-V.
    Spirv,
    /// Our Vulkan GLSL, compiled by glslang.
    VulkanGlsl,
    /// Our WGSL.
    Wgsl,
}

impl Target {
    /// Every target, the control first.
    pub const ALL: &[Self] = &[Self::Native, Self::Spirv, Self::VulkanGlsl, Self::Wgsl];

    /// The spelling in `--target` and in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Spirv => "spirv",
            Self::VulkanGlsl => "vulkan-glsl",
            Self::Wgsl => "wgsl",
        }
    }

    /// The API that runs it.
    pub fn api(self) -> Api {
        match self {
            Self::Native | Self::Spirv | Self::VulkanGlsl => Api::Vulkan,
            Self::Wgsl => Api::Wgpu,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An outside front end that GLSL goes through on its way to our translator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Via {
    /// Compile GLSL with glslang, and translate its SPIR-V.
    Glslang,
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Glslang => "glslang",
        })
    }
}

/// A target, with the choices on the way to it. It prints as results spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Route {
    /// The target.
    pub target: Target,
    /// What takes the place of our GLSL front end. The control has no use for either.
    pub via: Option<Via>,
}

impl From<Target> for Route {
    fn from(target: Target) -> Self {
        Self { target, via: None }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.via.filter(|_| self.target != Target::Native) {
            Some(via) => write!(f, "{}+{via}", self.target),
            None => self.target.fmt(f),
        }
    }
}

/// A name that is not a target's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown target `{0}`; the targets are {names}", names = Target::ALL.iter().map(|target| target.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownTarget(String);

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        Self::ALL.iter().copied().find(|target| target.name() == name).ok_or_else(|| UnknownTarget(name.to_owned()))
    }
}
