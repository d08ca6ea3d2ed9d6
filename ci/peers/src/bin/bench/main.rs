//! Times the translator beside its peers: in one process, on one thread, on the modules that both sides accept.

mod compilers;
mod inputs;
mod translators;

use std::borrow::Borrow;
use std::hint::black_box;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::time::Instant;
use std::{io, panic};

use clap::Parser;

/// Times the translator beside naga, SPIRV-Cross and glslang.
#[derive(Parser)]
struct Arguments {
    /// Folders of SPIR-V binaries
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// A folder of Vulkan GLSL shaders
    #[arg(long)]
    glsl: PathBuf,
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

/// A shader as each side of a contest reads it.
struct Input<T> {
    name: String,
    content: T,
}

/// Makes an output, and drops it. `None` is a refusal.
type Translator<T> = fn(&T) -> Option<()>;

/// One job, done by us and by a peer.
struct Contest<T: ?Sized> {
    name: &'static str,
    ours: Translator<T>,
    peer: Translator<T>,
}

fn used<T>(output: Option<T>) -> Option<()> {
    black_box(output).map(drop)
}

/// One module's times, in microseconds.
struct Timing<'i> {
    name: &'i str,
    ours: f64,
    peer: f64,
}

impl Timing<'_> {
    fn ratio(&self) -> f64 {
        self.peer / self.ours
    }
}

fn accepts<T: ?Sized>(translator: Translator<T>, input: &T) -> bool {
    panic::catch_unwind(AssertUnwindSafe(|| translator(input))).is_ok_and(|outcome| outcome.is_some())
}

fn best_time<T: ?Sized>(translator: Translator<T>, input: &T, repeats: u32) -> f64 {
    let time = |_| {
        let start = Instant::now();
        translator(input);
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..repeats).map(time).fold(f64::INFINITY, f64::min)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn run<T: ?Sized>(contest: &Contest<T>, inputs: &[Input<impl Borrow<T>>], arguments: &Arguments) {
    let (mut timings, mut accepted) = (Vec::new(), [0, 0]);
    for Input { name, content } in inputs {
        let sides = [contest.ours, contest.peer];
        let verdicts = sides.map(|side| accepts(side, content.borrow()));
        accepted = [0, 1].map(|side| accepted[side] + usize::from(verdicts[side]));
        if verdicts == [true, true] {
            let [ours, peer] = sides.map(|side| best_time(side, content.borrow(), arguments.repeats));
            timings.push(Timing { name, ours, peer });
        }
    }
    let (name, count, [ours, peer]) = (contest.name, timings.len(), accepted);
    println!("{name}: of {} modules we accept {ours}, the peer {peer} and both {count}", inputs.len());
    if timings.is_empty() {
        return;
    }
    let (ours, peer) = (timings.iter().map(|timing| timing.ours), timings.iter().map(|timing| timing.peer));
    let mean = (timings.iter().map(|timing| timing.ratio().ln()).sum::<f64>() / count as f64).exp();
    let totals = [ours.clone().sum::<f64>() / 1e3, peer.clone().sum::<f64>() / 1e3];
    println!("  geometric mean  {mean:6.2}x");
    println!("  total           {:6.2}x  {:.1} ms against {:.1} ms", totals[1] / totals[0], totals[0], totals[1]);
    println!("  median module            {:.1} µs against {:.1} µs", median(ours), median(peer));
    timings.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    for timing @ Timing { name, ours, peer } in timings.iter().take(arguments.worst) {
        println!("  worst           {:6.2}x  {ours:.1} µs against {peer:.1} µs: {name}", timing.ratio());
    }
}

/// Runs the contests that `--only` picks, and gives their number.
fn run_all<T: ?Sized>(contests: &[Contest<T>], inputs: &[Input<impl Borrow<T>>], arguments: &Arguments) -> usize {
    let picked: Vec<_> = contests.iter().filter(|contest| contest.name.contains(&arguments.only)).collect();
    picked.iter().for_each(|contest| run(contest, inputs, arguments));
    picked.len()
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    let (modules, shaders) = (inputs::modules(&arguments.folders)?, inputs::shaders(&arguments.glsl)?);
    // A process of glslang's takes a tenth of a second, so these are an even sample.
    let few: Vec<_> =
        inputs::shaders(&arguments.glsl)?.into_iter().step_by(shaders.len().div_ceil(24).max(1)).collect();
    compilers::load_glslang().map_err(io::Error::other)?;
    // A panic counts as a refusal.
    panic::set_hook(Box::new(|_| {}));
    let count = run_all(translators::CONTESTS, &modules, &arguments)
        + run_all(compilers::WARM, &shaders, &arguments)
        + run_all(compilers::COLD, &few, &arguments);
    if count == 0 { Err(io::Error::other("--only matches no contest")) } else { Ok(()) }
}
