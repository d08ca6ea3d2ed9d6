//! Times the translator beside its peers, on the inputs that both sides accept.

mod generated;
mod inputs;
mod library;
mod ours;
mod processes;
mod shapes;
mod with_glslang;
mod with_naga;
mod with_spirv_cross;

use std::borrow::Borrow;
use std::path::PathBuf;
use std::{env, fs, io, process};

use clap::Parser;
use shaderproof_peers::{Contest, Input, Peer, Rules, print_heading, run};

use self::inputs::Inputs;

/// Times the translator beside naga, SPIRV-Cross and glslang.
#[derive(Parser)]
struct Arguments {
    /// Folders of SPIR-V binaries, Vulkan GLSL shaders and TGSI shaders
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// The folder that keeps the generated inputs
    #[arg(long)]
    generated: PathBuf,
    /// Run only the contests whose name, such as small/spirv-glsl/naga, contains this. Given again, it adds contests
    #[arg(long, default_value = "")]
    only: Vec<String>,
    /// Leave out the peers, which take most of the time on large inputs
    #[arg(long)]
    alone: bool,
    /// How many times each side translates each input, at most. The fastest counts
    #[arg(long, default_value = "5", value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// How many of the inputs with the lowest ratios to list for each contest
    #[arg(long, default_value = "0")]
    worst: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Size {
    /// The shaders of the folders.
    Small,
    /// The generated ones.
    Large,
}

/// Runs contests on inputs of one size.
struct Bench<'a> {
    arguments: &'a Arguments,
    size: Size,
    count: usize,
}

impl Bench<'_> {
    fn is_picked<T>(&self, contest: &Contest<T>) -> Option<String> {
        let name = format!("{}/{}", if self.size == Size::Small { "small" } else { "large" }, contest.name);
        self.arguments.only.iter().any(|part| name.contains(part)).then_some(name)
    }

    fn run<T>(&mut self, contests: Vec<Contest<T>>, inputs: &[Input<impl Borrow<T>>], has_growth: bool) {
        let Arguments { repeats, worst, .. } = *self.arguments;
        for contest in contests {
            let Some(name) = self.is_picked(&contest) else { continue };
            let peer = if self.arguments.alone { Peer::None } else { contest.peer };
            let costs = run(&Contest { name, ours: contest.ours, peer }, inputs, Rules { repeats, worst });
            if has_growth {
                costs.print_growth();
            }
            self.count += 1;
        }
    }

    /// A process is slow to start, so it gets an even sample of the small inputs, and the largest of each shape.
    fn sample<'i, T>(&self, inputs: &'i [Input<T>], count: usize) -> Vec<Input<&'i T>> {
        let (skipped, step) = if self.size == Size::Small { (0, inputs.len().div_ceil(count).max(1)) } else { (1, 2) };
        let borrow = |it: &'i Input<T>| Input { name: it.name.clone(), bytes: it.bytes, content: &it.content };
        inputs.iter().skip(skipped).step_by(step).map(borrow).collect()
    }

    fn run_all(&mut self, Inputs { modules, shaders, tgsi, programs }: &Inputs) -> io::Result<()> {
        let has_growth = self.size == Size::Large;
        self.run(library::from_spirv(), modules, has_growth);
        self.run(library::from_glsl(), shaders, has_growth);
        self.run(library::from_tgsi(), tgsi, has_growth);
        self.run(library::linking(), programs, has_growth);
        self.run(processes::from_spirv(), &self.sample(modules, 100), false);
        self.run(processes::from_glsl(), &self.sample(shaders, 16), false);
        self.run(processes::from_tgsi(), &self.sample(tgsi, 50), false);
        self.run(processes::linking(), &self.sample(programs, 5), false);
        let scratch = env::temp_dir().join(format!("shaderproof-bench.{}", process::id()));
        let cores = processes::cores(&scratch);
        if self.is_picked(&cores).is_some() {
            fs::create_dir(&scratch)?;
            self.run(vec![cores], &[processes::batch(modules)], false);
            fs::remove_dir_all(&scratch)?;
        }
        Ok(())
    }
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    with_glslang::load().map_err(io::Error::other)?;
    fs::create_dir_all(&arguments.generated)?;
    let mut small = Inputs::default();
    arguments.folders.iter().try_for_each(|folder| small.add_folder(folder))?;
    generated::add_small_programs(&mut small, &arguments.generated)?;
    print_heading();
    let mut bench = Bench { arguments: &arguments, size: Size::Small, count: 0 };
    bench.run_all(&small)?;
    // Compiling the large inputs takes a minute, the first time.
    if !arguments.only.iter().all(|part| part.starts_with("small")) {
        bench.size = Size::Large;
        bench.run_all(&generated::large(&arguments.generated)?)?;
    }
    if bench.count == 0 { Err(io::Error::other("--only matches no contest")) } else { Ok(()) }
}
