//! TGSI input, and the pipeline state that it leaves out.

use clap::{Args, ValueEnum};
use shaderproof_translator::back::Output;
use shaderproof_translator::compiler::Compiled;
use shaderproof_translator::front::tgsi::{Distances, Options, read};
use shaderproof_translator::ir::{Module, Scalar};
use shaderproof_translator::link::Api;
use shaderproof_translator::tgsi::{self, Semantic};
use shaderproof_translator::{Code, Error, Target};

use crate::arguments::Given;
use crate::failure::Failure;
use crate::plan::Plan;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Float,
    Int,
    Uint,
}

impl From<&Kind> for Scalar {
    fn from(kind: &Kind) -> Self {
        [Self::F32, Self::I32, Self::U32][*kind as usize]
    }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Options of TGSI input")]
pub struct TgsiArguments {
    /// The program's varyings in the order of their locations, such as `COLOR,GENERIC[9]` [default: fixed locations]
    #[arg(long, value_name = "SEMANTICS", value_delimiter = ',', value_parser = semantic)]
    tgsi_varyings: Option<Vec<Semantic>>,
    /// The type of each vertex attribute, from IN[0] on [default: the type that it is read as]
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    tgsi_attributes: Vec<Kind>,
    /// The type of each colour buffer [default: one of floats]
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    tgsi_color_buffers: Vec<Kind>,
    /// How many clip and cull distances the stage before writes [default: all are clip distances]
    #[arg(long, value_names = ["CLIP", "CULL"], num_args = 2, action = clap::ArgAction::Set, value_parser = clap::value_parser!(u32).range(..=8))]
    tgsi_input_distances: Vec<u32>,
    /// The framebuffer's rows, for FS_COORD_ORIGIN LOWER_LEFT [default: a push constant]
    #[arg(long, value_name = "ROWS")]
    tgsi_framebuffer_height: Option<u32>,
    /// The first instance of every draw, for INSTANCEID [default: a built-in, which WGSL lacks]
    #[arg(long, value_name = "N")]
    tgsi_first_instance: Option<u32>,
    /// The binding of each file's first register [default: 32 times a number for the stage]
    #[arg(long, value_name = "N")]
    tgsi_first_binding: Option<u16>,
    /// The most shared memory that a computed address may reach [default: 32768]
    #[arg(long, value_name = "BYTES")]
    tgsi_shared_memory: Option<u32>,
}

fn semantic(text: &str) -> Result<Semantic, String> {
    text.parse().map_err(|error| match error {
        Error::Invalid(diagnostic) => diagnostic.message,
        other => other.to_string(),
    })
}

impl TgsiArguments {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn translate(&self, text: &[u8], target: Option<&Target>) -> Result<Module, Failure> {
        let options = Options {
            is_for_opengl: target.and_then(Target::api) == Some(Api::OpenGl),
            varyings: self.tgsi_varyings.clone(),
            attribute_types: self.tgsi_attributes.iter().map(|kind| Some(kind.into())).collect(),
            color_types: self.tgsi_color_buffers.iter().map(Scalar::from).collect(),
            input_distances: self.tgsi_input_distances.first_chunk().map(|&[clip, cull]| Distances { clip, cull }),
            framebuffer_height: self.tgsi_framebuffer_height,
            first_instance: self.tgsi_first_instance,
            first_binding: self.tgsi_first_binding,
            shared_bytes: self.tgsi_shared_memory,
        };
        Ok(read(text, &options)?)
    }
}

/// Refuses the options that `--to tgsi` would ignore.
pub fn target(given: &[Given]) -> Result<Target, Failure> {
    const HEEDED: [&str; 7] = ["to", "output", "out-dir", "check", "iterations", "stage", "entry"];
    match given.iter().find(|option| !HEEDED.contains(&option.name.as_str())) {
        Some(option) => {
            Err(Failure::usage(format!("--to tgsi prints a shader as it is, so it takes no --{}", option.name)))
        }
        None => Ok(Target::Tgsi),
    }
}

/// The output of `--to tgsi`.
pub fn print(text: &[u8], plan: &Plan) -> Result<Compiled, Failure> {
    let shader = tgsi::parse(text)?;
    if plan.stage.is_some_and(|stage| stage != shader.stage) || plan.entry.as_ref().is_some_and(|it| it != "main") {
        return Err(Failure::usage(format!("the only entry point is \"main\" ({})", shader.stage)));
    }
    let output =
        Output { code: Code::Text(shader.to_string()), entry_point: "main".into(), bindings: Default::default() };
    Ok(Compiled { output: Some(output), ..Compiled::default() })
}
