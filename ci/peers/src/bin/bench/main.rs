//! Times the translator beside its peers: in one process, on one thread, on the modules that both sides accept.

mod compilers;
mod inputs;
mod tgsi;
mod translators;

use std::borrow::Borrow;
use std::path::PathBuf;
use std::{io, panic};

use clap::Parser;
use shaderproof_peers::{Contest, Input, run, used};

/// Times the translator beside naga, SPIRV-Cross and glslang.
#[derive(Parser)]
struct Arguments {
    /// Folders of SPIR-V binaries
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// A folder of Vulkan GLSL shaders
    #[arg(long)]
    glsl: PathBuf,
    /// A folder of TGSI shaders
    #[arg(long)]
    tgsi: PathBuf,
    /// Run only the contests whose name, such as glsl/naga, contains this
    #[arg(long, default_value = "")]
    only: String,
    /// How many times each side translates each module. The fastest counts
    #[arg(long, default_value = "5", value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// How many of the modules with the lowest ratios to list for each contest
    #[arg(long, default_value = "5")]
    worst: usize,
}

/// Runs the contests that `--only` picks, and gives their number.
fn run_all<T: ?Sized>(contests: &[Contest<T>], inputs: &[Input<impl Borrow<T>>], arguments: &Arguments) -> usize {
    let picked: Vec<_> = contests.iter().filter(|contest| contest.name.contains(&arguments.only)).collect();
    picked.iter().for_each(|contest| run(contest, inputs, arguments.repeats, arguments.worst));
    picked.len()
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    let (modules, shaders) = (inputs::modules(&arguments.folders)?, inputs::shaders(&arguments.glsl)?);
    // A process of glslang's takes a tenth of a second, so these are an even sample.
    let few: Vec<_> =
        inputs::shaders(&arguments.glsl)?.into_iter().step_by(shaders.len().div_ceil(24).max(1)).collect();
    let small: Vec<_> = inputs::small_modules(&arguments.folders[0])?.into_iter().step_by(4).collect();
    compilers::load_glslang().map_err(io::Error::other)?;
    // A panic counts as a refusal.
    panic::set_hook(Box::new(|_| {}));
    let (texts, rows) =
        (inputs::tgsi(&arguments.tgsi)?, tgsi::ROWS.iter().filter(|row| row.0.contains(&arguments.only)));
    rows.clone().for_each(|row| tgsi::run(row, &texts, &shaders, arguments.repeats));
    let count = rows.count()
        + run_all(translators::CONTESTS, &modules, &arguments)
        + run_all(compilers::WARM, &shaders, &arguments)
        + run_all(compilers::COLD, &few, &arguments)
        + run_all(compilers::COLD_MODULES, &small, &arguments);
    if count == 0 { Err(io::Error::other("--only matches no contest")) } else { Ok(()) }
}
