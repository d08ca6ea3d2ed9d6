//! The options that choose the output, and which outputs heed each of them.
//!
//! An emitter's options live in a file of their own, under a help heading of their own. Here it has a field, a row in
//! [`HEEDED_BY`] and an arm in [`TargetArguments::target`].

use clap::{Args, ValueEnum};
use shaderproof_translator::Target;
use shaderproof_translator::back::spirv;
use shaderproof_translator::back::text::Style;
use shaderproof_translator::ir::SpirvVersion;

use crate::arguments::Given;
#[cfg(feature = "cpp")]
use crate::cpp_output::{self, CppArguments};
use crate::failure::Failure;
#[cfg(feature = "glsl")]
use crate::glsl_output::{self, GlslOutputArguments};
#[cfg(feature = "hlsl")]
use crate::hlsl_output::{self, HlslArguments};
#[cfg(feature = "msl")]
use crate::msl_output::{self, MslArguments};
use crate::rare::{self, Rare};
#[cfg(feature = "wgsl")]
use crate::wgsl_output::{self, WgslArguments};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum To {
    /// A SPIR-V binary
    Spirv,
    /// GLSL for Vulkan
    VulkanGlsl,
    /// Desktop GLSL for OpenGL
    Glsl,
    /// GLSL ES
    Essl,
    /// WGSL
    Wgsl,
    /// HLSL
    Hlsl,
    /// The Metal Shading Language
    Msl,
    /// C++
    Cpp,
    /// TGSI as Mesa prints it, of TGSI input
    Tgsi,
    /// The translator's IR, as text
    Ir,
    /// Entry points, resources and layouts, as JSON
    Reflection,
    /// The same in spirv-cross's schema
    SpirvCrossReflection,
}

/// The outputs that heed an option, by its name or else by its help heading. `Glsl` stands for all three dialects.
///
/// Any other output refuses it. An option that is not here serves them all.
const HEEDED_BY: &[(&str, &[To])] = &[
    ("spirv-version", &[To::Spirv]),
    ("vulkan-semantics", &[To::Glsl]),
    ("flip-vert-y", &[To::Glsl, To::Hlsl, To::Msl, To::Wgsl]),
    ("fixup-clipspace", &[To::Glsl, To::Hlsl, To::Msl]),
    ("flatten-ubo", &[To::Glsl, To::Hlsl]),
    ("force-temporary", &[To::Glsl, To::Hlsl, To::Msl]),
    ("no-cfg-analysis", &[To::Glsl, To::Hlsl, To::Msl]),
    ("emit-line-directives", &[To::Glsl, To::Wgsl, To::Hlsl, To::Msl, To::Cpp]),
    #[cfg(feature = "glsl")]
    (glsl_output::HEADING, &[To::Glsl]),
    #[cfg(feature = "hlsl")]
    (hlsl_output::HEADING, &[To::Hlsl]),
    #[cfg(feature = "msl")]
    (msl_output::HEADING, &[To::Msl]),
    #[cfg(feature = "wgsl")]
    (wgsl_output::HEADING, &[To::Wgsl]),
    #[cfg(feature = "cpp")]
    (cpp_output::HEADING, &[To::Cpp]),
];

#[derive(Args)]
#[command(next_help_heading = "What to write")]
pub struct TargetArguments {
    /// The language [default: GLSL or GLSL ES, as the source was]
    #[arg(long, value_name = "TARGET", group = "language")]
    to: Option<To>,
    /// Write GLSL for Vulkan
    #[arg(short = 'V', long)]
    vulkan_semantics: bool,
    /// The same as --to hlsl
    #[arg(long, group = "language")]
    hlsl: bool,
    /// The same as --to msl
    #[arg(long, alias = "metal", group = "language")]
    msl: bool,
    /// The same as --to cpp
    #[arg(long = "cpp", group = "language")]
    is_cpp: bool,
    /// The same as --to spirv-cross-reflection. The word `json` may follow
    #[arg(long, group = "language")]
    reflect: bool,
    /// The version of SPIR-V to write, 1.0 to 1.6 [default: the input's, or a later one if the module needs that]
    #[arg(long, value_name = "VERSION", value_parser = |name: &str| SpirvVersion::from_name(name).ok_or("it is not 1.0 to 1.6"))]
    spirv_version: Option<SpirvVersion>,
    #[command(flatten)]
    shared: SharedArguments,
    #[cfg(feature = "glsl")]
    #[command(flatten)]
    glsl: GlslOutputArguments,
    #[cfg(feature = "wgsl")]
    #[command(flatten)]
    wgsl: Rare<WgslArguments, { rare::WGSL }>,
    #[cfg(feature = "hlsl")]
    #[command(flatten)]
    hlsl_output: Rare<HlslArguments, { rare::HLSL }>,
    #[cfg(feature = "msl")]
    #[command(flatten)]
    msl_output: Rare<MslArguments, { rare::MSL }>,
    #[cfg(feature = "cpp")]
    #[command(flatten)]
    pub cpp: Rare<CppArguments, { rare::CPP }>,
}

/// What spirv-cross offers in more than one language.
#[derive(Args)]
#[command(next_help_heading = "Options of several languages")]
pub struct SharedArguments {
    /// Negate the position's y
    #[arg(long)]
    pub flip_vert_y: bool,
    /// Map clip-space depth: for GLSL from 0..w to -w..w, and for other languages back
    #[arg(long)]
    pub fixup_clipspace: bool,
    /// Declare each uniform block and the push constants as one array of vectors
    #[arg(long)]
    pub flatten_ubo: bool,
    /// Give every computed number a variable
    #[arg(long)]
    pub force_temporary: bool,
    /// Declare every variable at the start of its function
    #[arg(long)]
    pub no_cfg_analysis: bool,
}

impl SharedArguments {
    pub fn style(&self) -> Style {
        Style { names_results: self.force_temporary, declares_first: self.no_cfg_analysis }
    }
}

impl TargetArguments {
    /// The language that an option names.
    pub fn named(&self) -> Option<To> {
        let flags = [
            (self.hlsl, To::Hlsl),
            (self.msl, To::Msl),
            (self.is_cpp, To::Cpp),
            (self.reflect, To::SpirvCrossReflection),
        ];
        self.to.or(flags.into_iter().find(|flag| flag.0).map(|flag| flag.1))
    }

    /// The target, with its options. `default` is for a command line that says nothing of a language.
    pub fn target(&self, given: &[Given], default: Unasked) -> Result<Option<Target>, Failure> {
        let implies_glsl = given.iter().filter_map(heeded_by).any(|outputs| outputs == [To::Glsl]);
        let to = match (self.named(), default) {
            (None, Unasked::Spirv) if !implies_glsl => Some(To::Spirv),
            (None, Unasked::Nothing) if !given.iter().any(|option| heeded_by(option).is_some()) => return Ok(None),
            (named, _) => named,
        };
        refuse_unheeded(given, to)?;
        let shared = &self.shared;
        Ok(Some(match to {
            Some(To::Ir) => Target::Ir,
            Some(To::Tgsi) => crate::tgsi_input::target(given)?,
            Some(To::SpirvCrossReflection) => Target::SpirvCrossReflection,
            Some(To::Reflection) => Target::Reflection,
            #[cfg(feature = "hlsl")]
            Some(To::Hlsl) => Target::Hlsl(Box::new(self.hlsl_output.options(shared, given)?)),
            Some(To::Spirv) => Target::Spirv(spirv::Options { version: self.spirv_version }),
            #[cfg(feature = "msl")]
            Some(To::Msl) => Target::Msl(self.msl_output.options(shared)),
            #[cfg(feature = "wgsl")]
            Some(To::Wgsl) => Target::Wgsl(self.wgsl.options(shared)),
            #[cfg(feature = "cpp")]
            Some(To::Cpp) => Target::Cpp(self.cpp.options()?),
            #[cfg(feature = "glsl")]
            None | Some(To::VulkanGlsl | To::Glsl | To::Essl) => {
                Target::Glsl(Box::new(self.glsl.options(to, self.vulkan_semantics, shared, given)?))
            }
            #[allow(unreachable_patterns, reason = "a build may lack any emitter")]
            _ => {
                return Err(Failure::usage(format!(
                    "this program was built without the feature `{}`",
                    name(&emitter(to))
                )));
            }
        }))
    }
}

/// What to write when no option asks for a language.
#[derive(Clone, Copy)]
pub enum Unasked {
    Glsl,
    Spirv,
    Nothing,
}

fn heeded_by(option: &Given) -> Option<&'static [To]> {
    let row = |key: &str| HEEDED_BY.iter().find(|row| row.0 == key);
    row(&option.name).or_else(|| row(&option.heading)).map(|row| row.1)
}

/// One emitter writes all of GLSL's dialects, and is the default.
fn emitter(to: Option<To>) -> To {
    to.filter(|to| !matches!(to, To::VulkanGlsl | To::Essl)).unwrap_or(To::Glsl)
}

fn name(to: &To) -> String {
    to.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn refuse_unheeded(given: &[Given], to: Option<To>) -> Result<(), Failure> {
    let to = emitter(to);
    for option in given {
        if let Some(outputs) = heeded_by(option).filter(|outputs| !outputs.contains(&to)) {
            let outputs = outputs.iter().map(name).collect::<Vec<_>>().join(", ");
            return Err(Failure::usage(format!("--{} is for {outputs}, and the output is {}", option.name, name(&to))));
        }
    }
    Ok(())
}
