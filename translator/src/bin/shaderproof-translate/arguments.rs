//! The options as they are typed. Those that spirv-cross also has keep its spellings and meanings.

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser};
use shaderproof_translator::ir::Stage;

use crate::glsl_input::GlslArguments;
use crate::rare::{Rare, TGSI, parse_briefly};
use crate::target::TargetArguments;
use crate::tgsi_input::TgsiArguments;

/// Translates shaders, or describes them. It takes spirv-cross's command line.
#[derive(Parser)]
#[command(name = "shaderproof-translate", version, disable_version_flag = true)]
#[command(args_override_self = true, arg_required_else_help = true)]
pub struct Arguments {
    /// SPIR-V binaries, GLSL in `.vert`, `.frag`, `.comp`, `.geom`, `.tesc` or `.tese` files, TGSI in `.tgsi` files, or IR text in `.ir` files; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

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

    /// Also list entry points, resources and constants on standard error, as spirv-cross does
    #[arg(long, conflicts_with = "link")]
    pub dump_resources: bool,

    /// Keep only the entry point of this name [default: the first for a shading language, and else all]
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// The stage of GLSL input. Of other input, keep only the first entry point of this stage
    #[arg(long, value_parser = stage_parser())]
    pub stage: Option<Stage>,
    /// Repeat the whole translation, parsing included, to time it
    #[arg(long, value_name = "N", default_value = "1")]
    pub iterations: NonZeroU32,
    /// Print this program's version
    #[arg(long, action = ArgAction::Version)]
    revision: (),
    /// Print the script that completes these options in a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
    #[command(flatten)]
    pub target: TargetArguments,
    #[command(flatten)]
    pub glsl_input: GlslArguments,
    #[command(flatten)]
    pub tgsi_input: Rare<TgsiArguments, TGSI>,
    #[arg(skip)]
    pub given: Vec<Given>,
}

/// An option that is on the command line.
#[derive(Clone)]
pub struct Given {
    /// Its long name, without the dashes.
    pub name: String,
    /// What `--help` lists it under.
    pub heading: String,
}

pub fn stage_parser() -> impl TypedValueParser<Value = Stage> {
    PossibleValuesParser::new(Stage::ALL.iter().map(|stage| stage.extension()))
        .try_map(|name| Stage::from_extension(&name).ok_or("no such stage"))
}

/// spirv-cross's options, of which those that reach this list are missing. One that ends with `-` stands for all that
/// start so.
const OPTIONS_OF_SPIRV_CROSS: &str = "\
    --glsl- --hlsl- --msl- --vulkan-glsl- \
    --disable-storage-image-qualifier-deduction --flatten-multidimensional-arrays \
    --force-recompile-max-debug-iterations";

impl Arguments {
    /// The process's arguments, or what to print instead of running: help, the version or an error.
    pub fn read() -> Result<Self, clap::Error> {
        let mut words: Vec<_> = std::env::args_os().collect();
        // spirv-cross's --reflect may name its one format, and clap would take an input for that.
        words.dedup_by(|word, previous| word == "json" && previous == "--reflect");
        parse_briefly(&words, || Self::parse_words(&words)).map_err(name_missing_option)
    }

    fn parse_words(words: &[OsString]) -> Result<Self, clap::Error> {
        // Freeing this would take as long as translating a small shader.
        let mut command = ManuallyDrop::new(Self::command());
        let mut matches = command.try_get_matches_from_mut(words)?;
        let is_given = |option: &&Arg| matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
        let describe = |option: &Arg| {
            Some(Given { name: option.get_long()?.into(), heading: option.get_help_heading().unwrap_or("").into() })
        };
        let given = command.get_arguments().filter(is_given).filter_map(describe).collect();
        Ok(Self { given, ..Self::from_arg_matches_mut(&mut matches)? })
    }

    /// What an option asks to have printed in place of any translation.
    pub fn text_asked_for(&self) -> Option<Vec<u8>> {
        #[cfg(feature = "cpp")]
        if self.target.cpp.parsed().is_some_and(|cpp| cpp.cpp_print_header) {
            return Some(shaderproof_translator::back::cpp::HEADER.into());
        }
        let mut script = Vec::new();
        clap_complete::generate(self.completions?, &mut Self::command(), env!("CARGO_BIN_NAME"), &mut script);
        Some(script)
    }
}

/// Says so if the mistake was to ask for something real that this program lacks.
fn name_missing_option(error: clap::Error) -> clap::Error {
    let option = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let fits = |known: &str| known == option || known.ends_with('-') && option.starts_with(known);
    if error.kind() == ErrorKind::UnknownArgument && OPTIONS_OF_SPIRV_CROSS.split(' ').any(fits) {
        return clap::Error::raw(error.kind(), format!("not implemented: the option {option}\n"));
    }
    error
}
