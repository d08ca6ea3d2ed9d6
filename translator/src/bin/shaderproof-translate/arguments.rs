//! The options as they are typed. Those that spirv-cross also has keep its spellings and meanings.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Args, Parser, ValueEnum};
use shaderproof_translator::ir::{SpirvVersion, Stage};

use crate::glsl_input::GlslArguments;
use crate::glsl_output::GlslOutputArguments;

/// Translates SPIR-V or GLSL to SPIR-V, GLSL, GLSL ES or WGSL, or describes it.
#[derive(Parser)]
#[command(name = "shaderproof-translate", version, disable_version_flag = true)]
#[command(args_override_self = true, arg_required_else_help = true)]
pub struct Arguments {
    /// SPIR-V binaries, GLSL in `.vert`, `.frag`, `.comp`, `.geom`, `.tesc` or `.tese` files, or IR text in `.ir` files; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// What to write [default: GLSL or GLSL ES, as the source was]
    #[arg(long, value_name = "TARGET")]
    pub to: Option<To>,
    /// Write GLSL for Vulkan
    #[arg(short = 'V', long)]
    pub vulkan_semantics: bool,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir")]
    pub output: Option<PathBuf>,
    /// Translate the inputs in parallel, each to a file in this folder with the target's extension
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// Write nothing: verify the inputs and, given a target, that they translate
    #[arg(long, conflicts_with_all = ["output", "out_dir", "binding_map"])]
    pub check: bool,
    /// Also write where each resource is bound in the output, as JSON
    #[arg(long, value_name = "FILE")]
    pub binding_map: Option<PathBuf>,

    /// Keep only the entry point of this name [default: the first for GLSL and WGSL, and else all]
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// The stage of GLSL input. Of other input, keep only the first entry point of this stage
    #[arg(long, value_parser = stage_parser())]
    pub stage: Option<Stage>,
    /// Negate the position's y, in GLSL or WGSL
    #[arg(long)]
    pub flip_vert_y: bool,
    /// The version of SPIR-V to write, 1.0 to 1.6 [default: the input's, or a later one if the module needs that]
    #[arg(long, value_name = "VERSION", value_parser = |name: &str| SpirvVersion::from_name(name).ok_or("it is not 1.0 to 1.6"))]
    pub spirv_version: Option<SpirvVersion>,
    /// Repeat the whole translation, parsing included, to time it
    #[arg(long, value_name = "N", default_value = "1")]
    pub iterations: NonZeroU32,
    /// Print this program's version
    #[arg(long, action = ArgAction::Version)]
    revision: (),
    #[command(flatten)]
    pub glsl_output: GlslOutputArguments,
    #[command(flatten)]
    pub wgsl: WgslArguments,
    #[command(flatten)]
    pub glsl_input: GlslArguments,
}

#[derive(Args, Default, PartialEq, Eq)]
#[command(next_help_heading = "Options of --to wgsl")]
pub struct WgslArguments {
    /// Accept `precise` and float controls, which WGSL does not honour
    #[arg(long)]
    pub wgsl_drop_precise: bool,
    /// Accept a point size other than 1, which WebGPU does not draw
    #[arg(long)]
    pub wgsl_drop_point_size: bool,
    /// Write `enable subgroups;`, which browsers require and naga rejects
    #[arg(long)]
    pub wgsl_enable_subgroups: bool,
}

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
    /// The translator's IR, as text
    Ir,
    /// Entry points, resources and layouts, as JSON
    Reflection,
}

fn stage_parser() -> impl TypedValueParser<Value = Stage> {
    PossibleValuesParser::new(Stage::ALL.iter().map(|stage| stage.extension()))
        .try_map(|name| Stage::from_extension(&name).ok_or("no such stage"))
}

/// The targets that have a name and no emitter.
const MISSING_TARGETS: &str = "hlsl msl cpp tgsi";

/// spirv-cross's other options. One that ends with `-` stands for all that start so.
const MISSING_OPTIONS: &str = "\
    --hlsl --msl --metal --cpp --reflect --dump-resources --glsl- --hlsl- --msl- --set-hlsl- --vulkan-glsl- \
    --mask-stage-output- --combined-samplers-inherit-bindings --cpp-interface-name \
    --disable-storage-image-qualifier-deduction --emit-line-directives \
    --flatten-multidimensional-arrays --force-recompile-max-debug-iterations \
    --force-zero-initialized-variables --no-420pack-extension \
    --no-support-nonzero-baseinstance --relax-nan-checks \
    --rename-entry-point --rename-interface-variable --separate-shader-objects \
    --shader-model";

impl Arguments {
    /// The process's arguments, or what to print instead of running: help, the version or an error.
    pub fn read() -> Result<Self, clap::Error> {
        Self::try_parse().map_err(|error| match missing_feature(&error) {
            Some(feature) => clap::Error::raw(error.kind(), format!("not implemented: {feature}\n")),
            None => error,
        })
    }
}

/// What was asked for, if the mistake was to ask for something real that this program lacks.
fn missing_feature(error: &clap::Error) -> Option<String> {
    let argument = error.get(ContextKind::InvalidArg)?.to_string();
    if error.kind() == ErrorKind::UnknownArgument {
        let fits = |known: &str| known == argument || known.ends_with('-') && argument.starts_with(known);
        return MISSING_OPTIONS.split(' ').any(fits).then(|| format!("the option {argument}"));
    }
    let value = error.get(ContextKind::InvalidValue)?.to_string();
    let is_target = argument.starts_with("--to ") && MISSING_TARGETS.split(' ').any(|known| known == value);
    is_target.then(|| format!("the target {value}"))
}
