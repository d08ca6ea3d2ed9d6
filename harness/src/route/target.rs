//! The targets: the ways in which a case's shaders can reach a device.

use std::fmt;
use std::str::FromStr;

use shaderproof_translator::back::hlsl::ShaderModel;

use crate::registry::Name;

/// The API of a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Api {
    /// Vulkan.
    Vulkan,
    /// OpenGL and OpenGL ES, through EGL.
    OpenGl,
    /// None: Shaderproof's own CPU engine.
    Cpu,
    /// Metal, through wgpu.
    Metal,
}

impl Api {
    /// All that this system can have.
    #[cfg(not(target_os = "macos"))]
    pub const ALL: [Self; 3] = [Self::Vulkan, Self::OpenGl, Self::Cpu];
    /// All that this system can have.
    #[cfg(target_os = "macos")]
    pub const ALL: [Self; 4] = [Self::Vulkan, Self::OpenGl, Self::Cpu, Self::Metal];
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vulkan => "Vulkan",
            Self::OpenGl => "OpenGL",
            Self::Cpu => "the CPU engine",
            Self::Metal => "Metal",
        })
    }
}

/// What a case's shaders are turned into before they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// The control: the shaders as the case's own tool would give them to the driver, without our translator.
    Native,
    /// Our SPIR-V.
    Spirv,
    /// Our SPIR-V, through wgpu's passthrough. It runs only when it is asked for.
    #[serde(rename = "spirv+wgpu")]
    SpirvOnWgpu,
    /// Our Vulkan GLSL, compiled by glslang.
    VulkanGlsl,
    /// Our GLSL, on OpenGL.
    Glsl,
    /// Our GLSL ES, on OpenGL ES.
    Essl,
    /// Our WGSL.
    Wgsl,
    /// Our WGSL, on wgpu's OpenGL backend.
    #[serde(rename = "wgsl+gl")]
    WgslOnGl,
    /// Our HLSL, compiled by DXC or glslang.
    Hlsl,
    /// Our HLSL, on Direct3D 12 through wgpu's passthrough. It runs only when it is asked for.
    #[serde(rename = "hlsl+wgpu")]
    HlslOnWgpu,
    /// Our MSL, in an emulation: compiled by clang with a stand-in for Metal's library, on the CPU engine.
    Msl,
    /// Our MSL on Metal, which is what asking for `msl` means on macOS.
    #[serde(rename = "msl+metal")]
    MslOnMetal,
    /// Our C++, compiled by the system's compiler, on the CPU engine.
    Cpp,
    /// The IR, interpreted on the CPU engine.
    Reference,
}

impl Target {
    /// Every target, the control first.
    pub const ALL: &[Self] = &[
        Self::Native,
        Self::Spirv,
        Self::SpirvOnWgpu,
        Self::VulkanGlsl,
        Self::Glsl,
        Self::Essl,
        Self::Wgsl,
        Self::WgslOnGl,
        Self::Hlsl,
        Self::HlslOnWgpu,
        Self::Msl,
        Self::MslOnMetal,
        Self::Cpp,
        Self::Reference,
    ];

    /// The spelling in `--target` and in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Spirv => "spirv",
            Self::SpirvOnWgpu => "spirv+wgpu",
            Self::VulkanGlsl => "vulkan-glsl",
            Self::Glsl => "glsl",
            Self::Essl => "essl",
            Self::Wgsl => "wgsl",
            Self::WgslOnGl => "wgsl+gl",
            Self::Hlsl => "hlsl",
            Self::HlslOnWgpu => "hlsl+wgpu",
            Self::Msl => "msl",
            Self::MslOnMetal => "msl+metal",
            Self::Cpp => "cpp",
            Self::Reference => "reference",
        }
    }

    /// The API of the drivers that it is meant for. The control runs a case on the API that it was written for.
    pub fn api(self) -> Option<Api> {
        match self {
            Self::Native => None,
            Self::Spirv | Self::SpirvOnWgpu | Self::VulkanGlsl | Self::Wgsl | Self::Hlsl | Self::HlslOnWgpu => {
                Some(Api::Vulkan)
            }
            Self::Glsl | Self::Essl | Self::WgslOnGl => Some(Api::OpenGl),
            Self::MslOnMetal => Some(Api::Metal),
            Self::Msl if cfg!(target_os = "macos") => Some(Api::Metal),
            Self::Msl | Self::Cpp | Self::Reference => Some(Api::Cpu),
        }
    }

    /// What asking for it means on a driver of `api`, if anything.
    pub fn on(self, api: Api) -> Option<Self> {
        match (self, api) {
            (Self::Wgsl, Api::OpenGl) => Some(Self::WgslOnGl),
            (Self::Msl, Api::Metal) => Some(Self::MslOnMetal),
            (Self::Msl, Api::Cpu) => Some(self),
            (Self::Native, Api::Cpu | Api::Metal) => None,
            _ => self.api().is_none_or(|own| own == api).then_some(self),
        }
    }

    /// Whether it is `native` or `reference`, which judge the others and so take no pass and no emitter.
    pub fn is_control(self) -> bool {
        matches!(self, Self::Native | Self::Reference)
    }

    /// Whether the Vulkan engine runs it, on SPIR-V.
    pub fn gives_spirv(self) -> bool {
        matches!(self, Self::Native | Self::Spirv | Self::VulkanGlsl | Self::Hlsl)
    }

    /// The target that stands for its language, whatever runs that.
    pub(crate) fn language(self) -> Self {
        if self == Self::WgslOnGl { Self::Wgsl } else { self }
    }

    /// The extension of a file that holds a translation for it.
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Native | Self::Spirv | Self::SpirvOnWgpu => "spv",
            Self::VulkanGlsl | Self::Glsl | Self::Essl => "glsl",
            Self::Wgsl | Self::WgslOnGl => "wgsl",
            Self::Hlsl | Self::HlslOnWgpu => "hlsl",
            Self::Msl | Self::MslOnMetal => "metal",
            Self::Cpp => "cpp",
            Self::Reference => "ir",
        }
    }

    /// Whether a stand-in takes the place of its language's own compiler.
    pub fn is_emulation(self) -> bool {
        self == Self::Msl
    }

    /// The versions of its language that can be chosen.
    pub(crate) fn versions(self) -> &'static [u16] {
        match self {
            Self::Glsl => &[110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460],
            Self::Msl => &[12, 20, 21, 22, 23, 24, 30, 31, 32, 40],
            Self::Essl => &[100, 300, 310, 320],
            // Shader Model 3.0 has no constant buffers to bind.
            Self::Hlsl => &ShaderModel::NUMBERS[1..],
            _ => &[],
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
    /// The `#version` that `glsl` or `essl` writes, or the Shader Model of `hlsl`, if it is not left to the case and the driver.
    pub version: Option<u16>,
    /// What takes the place of our GLSL front end. The control has no use for either.
    pub via: Option<Via>,
    /// A [registered](crate::Registry::pass) pass to apply after the front end. A [control](Target::is_control) ignores it.
    pub pass: Option<Name>,
    /// The outside emitter that takes the place of our translator. A control ignores it.
    pub emitter: Option<Name>,
}

impl Route {
    /// The pass that is applied.
    pub fn active_pass(self) -> Option<Name> {
        self.pass.filter(|_| !self.target.is_control())
    }

    /// The outside emitter that is used.
    pub fn active_emitter(self) -> Option<Name> {
        self.emitter.filter(|_| !self.target.is_control())
    }
}

impl From<Target> for Route {
    fn from(target: Target) -> Self {
        Self { target, version: None, via: None, pass: None, emitter: None }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.target)?;
        self.version.iter().try_for_each(|version| write!(f, "+{version}"))?;
        self.via.iter().filter(|_| self.target != Target::Native).try_for_each(|via| write!(f, "+{via}"))?;
        [self.active_pass(), self.active_emitter()].iter().flatten().try_for_each(|name| write!(f, "+{name}"))
    }
}

/// Reads a target's name, with a version after a `+` if it takes one.
impl FromStr for Route {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let versioned = |(name, rest): (&str, _)| {
            Some((name.parse().ok().filter(|own: &Target| !own.versions().is_empty())?, rest))
        };
        let Some((target, version)) =
            text.split_once('+').and_then(versioned).filter(|_| text.parse::<Target>().is_err())
        else {
            return text.parse::<Target>().map(Self::from).map_err(|unknown| unknown.to_string());
        };
        let known = target.versions().iter().copied().find(|known| known.to_string() == version);
        let version =
            known.ok_or_else(|| format!("`{version}` is not one of {target}'s versions, {:?}", target.versions()))?;
        Ok(Self { version: Some(version), ..target.into() })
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
