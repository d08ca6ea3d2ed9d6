//! Which GLSL a shader is written in: the API's rules, the version, the stage and the enabled extensions.

use std::fmt;

use super::{Extension, Extensions};
use crate::ir::Stage;

/// The API whose rules a shader follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    /// WebGL 1: GLSL ES 1.00, held to its Appendix A.
    WebGl,
    /// WebGL 2: GLSL ES 1.00 and 3.00.
    WebGl2,
    /// OpenGL ES: GLSL ES 1.00 to 3.20.
    Gles,
    /// OpenGL: GLSL 1.10 to 4.60, and GLSL ES where `#version` asks for it.
    Gl,
    /// GL_KHR_vulkan_glsl: GLSL 1.40 or GLSL ES 3.10, and later.
    Vulkan,
}

spelled!(Spec { WebGl = "webgl", WebGl2 = "webgl2", Gles = "gles", Gl = "gl", Vulkan = "vulkan" });

impl Spec {
    /// Whether it is either version of WebGL.
    pub const fn is_webgl(self) -> bool {
        matches!(self, Self::WebGl | Self::WebGl2)
    }

    /// The version of a shader without `#version`.
    pub const fn default_version(self) -> Version {
        match self {
            Self::WebGl | Self::WebGl2 | Self::Gles => Version { number: 100, profile: Profile::Es },
            Self::Gl => Version { number: 110, profile: Profile::Compatibility },
            Self::Vulkan => Version { number: 450, profile: Profile::Core },
        }
    }

    /// Whether it takes shaders of this version.
    pub const fn accepts(self, version: Version) -> bool {
        match self {
            Self::WebGl => version.number == 100,
            Self::WebGl2 => version.is_es() && version.number <= 300,
            Self::Gles => version.is_es(),
            Self::Gl => true,
            Self::Vulkan => version.number >= if version.is_es() { 310 } else { 140 },
        }
    }
}

/// The word after a version's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    /// GLSL ES.
    Es,
    /// Desktop GLSL from 1.40 on, unless it asks for compatibility.
    Core,
    /// Desktop GLSL with all that 1.40 removed.
    Compatibility,
}

spelled!(Profile { Es = "es", Core = "core", Compatibility = "compatibility" });

/// A version of GLSL or GLSL ES.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Version {
    /// As `#version` writes it, such as 310.
    pub number: u16,
    /// Its profile.
    pub profile: Profile,
}

impl Version {
    /// Whether it is GLSL ES.
    pub const fn is_es(self) -> bool {
        matches!(self.profile, Profile::Es)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GLSL {}{}.{:02}", if self.is_es() { "ES " } else { "" }, self.number / 100, self.number % 100)
    }
}

/// In place of a version's number: no version has the feature.
pub const NEVER: u16 = u16::MAX;

/// When a feature exists: from a version of each language on, or with any of some extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    /// The first version of GLSL ES that has it, or [`NEVER`].
    pub es: u16,
    /// The first version of desktop GLSL that has it, or [`NEVER`].
    pub gl: u16,
    /// The extensions that add it.
    pub extensions: Extensions,
}

impl Gate {
    /// A feature of every version.
    pub const ALWAYS: Self = Self::new(0, 0, &[]);

    /// A feature of these versions and these extensions.
    pub const fn new(es: u16, gl: u16, extensions: &[Extension]) -> Self {
        Self { es, gl, extensions: Extensions::of(extensions) }
    }

    /// A feature that only extensions add.
    pub const fn only(extensions: &[Extension]) -> Self {
        Self::new(NEVER, NEVER, extensions)
    }
}

bitflags::bitflags! {
    /// The `#pragma` lines that change a shader's meaning.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Pragmas: u8 {
        /// `#pragma STDGL invariant(all)`.
        const INVARIANT_ALL = 1;
        /// `#pragma use_vulkan_memory_model`.
        const VULKAN_MEMORY_MODEL = 1 << 1;
        /// `#pragma use_storage_buffer`.
        const STORAGE_BUFFER = 1 << 2;
        /// `#pragma webgl_debug_shader_precision(off)`.
        const NO_PRECISION_EMULATION = 1 << 3;
    }
}

/// The language at one point of a shader. Only `#extension` and `#pragma` change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// The API's rules.
    pub spec: Spec,
    /// The version.
    pub version: Version,
    /// The stage.
    pub stage: Stage,
    /// The extensions that are on.
    pub extensions: Extensions,
    /// Those among them whose use gives a warning.
    pub warned: Extensions,
    /// The pragmas so far.
    pub pragmas: Pragmas,
}

impl Dialect {
    /// Whether it is GLSL ES.
    #[inline]
    pub const fn is_es(&self) -> bool {
        self.version.is_es()
    }

    /// Whether it is Vulkan GLSL.
    #[inline]
    pub const fn is_vulkan(&self) -> bool {
        matches!(self.spec, Spec::Vulkan)
    }

    /// Whether it has the desktop features that GLSL 1.40 removed.
    #[inline]
    pub fn is_compatibility(&self) -> bool {
        self.version.profile == Profile::Compatibility || self.enabled(Extension::ArbCompatibility)
    }

    /// Whether the version is at least `es` in GLSL ES, or `gl` on the desktop.
    #[inline]
    pub const fn since(&self, es: u16, gl: u16) -> bool {
        self.version.number >= if self.is_es() { es } else { gl }
    }

    /// Whether an extension is on.
    #[inline]
    pub const fn enabled(&self, extension: Extension) -> bool {
        self.extensions.contains(extension)
    }

    /// Whether a feature exists.
    #[inline]
    pub fn allows(&self, gate: &Gate) -> bool {
        self.since(gate.es, gate.gl) || self.extensions.intersects(&gate.extensions)
    }

    /// The extension to warn about, if a feature exists only through extensions that are set to `warn`.
    #[inline]
    pub fn warns(&self, gate: &Gate) -> Option<Extension> {
        if !self.warned.intersects(&gate.extensions) || self.since(gate.es, gate.gl) {
            return None;
        }
        let mut sources = gate.extensions.iter().filter(|&extension| self.enabled(extension));
        if sources.clone().all(|extension| self.warned.contains(extension)) { sources.next() } else { None }
    }

    /// What a shader lacks for a feature, as the end of a sentence: "needs GLSL ES 3.00 or GL_EXT_frag_depth".
    #[cold]
    pub fn needs(&self, gate: &Gate) -> String {
        let number = if self.is_es() { gate.es } else { gate.gl };
        let version = (number != NEVER).then(|| Version { number, ..self.version }.to_string());
        let extensions = gate.extensions.iter().filter(|extension| extension.exists_in(self.spec, self.version));
        let ways: Vec<_> = version.into_iter().chain(extensions.take(3).map(|name| name.to_string())).collect();
        if ways.is_empty() { format!("is not in {}", self.version) } else { format!("needs {}", ways.join(" or ")) }
    }
}
