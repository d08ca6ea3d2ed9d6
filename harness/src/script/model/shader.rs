//! Shader sources, and the programs that they are attached to.

use std::path::PathBuf;

use super::ShaderId;

/// A programmable stage, in pipeline order. Its value is the `VkShaderStageFlagBits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Stage {
    Vertex = 1,
    TessellationControl = 2,
    TessellationEvaluation = 4,
    Geometry = 8,
    Fragment = 16,
    Compute = 32,
}

impl Stage {
    /// Every stage, in pipeline order.
    pub const ALL: [Self; 6] = [
        Self::Vertex,
        Self::TessellationControl,
        Self::TessellationEvaluation,
        Self::Geometry,
        Self::Fragment,
        Self::Compute,
    ];

    /// The extension of a GLSL file for it, without the dot.
    pub fn extension(self) -> &'static str {
        ["vert", "tesc", "tese", "geom", "frag", "comp"][(self as u32).ilog2() as usize]
    }
}

/// A shader as the script gives it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Vulkan GLSL.
    Glsl(String),
    /// HLSL.
    Hlsl(String),
    /// SPIR-V assembly.
    SpirvAssembly(String),
    /// A SPIR-V module.
    Spirv(Vec<u32>),
    /// Gallium's TGSI, as text.
    Tgsi(String),
    /// A stage of an OpenGL-style program, whose module the linker has.
    Linked,
}

/// The versions that a shader is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetEnvironment {
    /// The `x` of Vulkan 1.x.
    pub vulkan_minor: u8,
    /// The `x` of SPIR-V 1.x.
    pub spirv_minor: u8,
}

impl TargetEnvironment {
    /// SPIR-V 1.`spirv_minor`, with the first Vulkan whose core has it.
    pub const fn of_spirv(spirv_minor: u8) -> Self {
        let vulkan_minor = match spirv_minor {
            0 => 0,
            1..=3 => 1,
            4 | 5 => 2,
            _ => 3,
        };
        Self { vulkan_minor, spirv_minor }
    }
}

/// A named shader source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    /// Its name in the script.
    pub name: String,
    /// The code.
    pub source: Source,
    /// Absent if the script leaves it to whoever runs it.
    pub environment: Option<TargetEnvironment>,
    /// The file that holds the code.
    pub path: PathBuf,
    /// The line of that file on which the code starts, counting from 1.
    pub first_line: u32,
    /// The script's virtual files, by path, for `#include`.
    pub includes: Vec<(String, String)>,
}

/// Shaders that run together. A program is translated once, however many pipelines use it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// One shader for each stage, in pipeline order.
    pub stages: Vec<ProgramStage>,
}

/// A shader attached to a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProgramStage {
    /// The stage that it runs in.
    pub stage: Stage,
    /// The source.
    pub shader: ShaderId,
    /// The entry point's name in the source.
    pub entry_point: String,
    /// Values for specialization constants, sorted by ID.
    pub specialization: Vec<Specialization>,
    /// Flags of `spirv-opt`, each starting with `-`, to apply to the compiled source.
    pub optimizations: Vec<String>,
    /// The flags of our translator's passes, to run on it before it is translated.
    pub passes: Vec<String>,
    /// How the stage's subgroups are formed.
    pub subgroup: SubgroupControl,
}

impl ProgramStage {
    /// The IDs and bits of `specialization`, as the translator takes them.
    pub fn constants(&self) -> Vec<(u32, u64)> {
        self.specialization.iter().map(|given| (given.id, given.bits.into())).collect()
    }
}

/// The value of a 32-bit specialization constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Specialization {
    /// The constant's `SpecId`.
    pub id: u32,
    /// The bits of the integer or float.
    pub bits: u32,
}

/// The options of `VK_EXT_subgroup_size_control`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SubgroupControl {
    /// Every invocation of each subgroup is active.
    pub fully_populated: bool,
    /// The size may vary.
    pub varying_size: bool,
    /// The size that the stage must run with.
    pub required_size: Option<SubgroupSize>,
}

/// A required subgroup size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubgroupSize {
    /// The device's smallest.
    Minimum,
    /// The device's largest.
    Maximum,
    /// This power of two.
    Exactly(u32),
}
