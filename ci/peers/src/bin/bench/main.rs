//! Times the translator beside its peers: in one process, on one thread, on the modules that both sides accept.

mod translators;

use std::path::PathBuf;
use std::time::Instant;
use std::{fs, io, panic};

use clap::Parser;

use self::translators::{CONTESTS, Contest, Translator};

/// Times the translator beside naga and SPIRV-Cross.
#[derive(Parser)]
struct Arguments {
    /// Folders of SPIR-V binaries
    #[arg(required = true)]
    folders: Vec<PathBuf>,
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

struct Input {
    name: String,
    words: Vec<u32>,
}

/// One module's times, in microseconds.
struct Timing<'i> {
    input: &'i Input,
    ours: f64,
    peer: f64,
}

impl Timing<'_> {
    fn ratio(&self) -> f64 {
        self.peer / self.ours
    }
}

fn read_inputs(folders: &[PathBuf]) -> io::Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for folder in folders {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let words = fs::read(&path)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            let name = path.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(&path).display().to_string();
            inputs.push(Input { name, words });
        }
    }
    inputs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(inputs)
}

fn accepts(translator: Translator, input: &Input) -> bool {
    panic::catch_unwind(|| translator(&input.words)).is_ok_and(|outcome| outcome.is_some())
}

fn best_time(translator: Translator, input: &Input, repeats: u32) -> f64 {
    let time = |_| {
        let start = Instant::now();
        translator(&input.words);
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..repeats).map(time).fold(f64::INFINITY, f64::min)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn run(contest: &Contest, inputs: &[Input], arguments: &Arguments) {
    let (mut timings, mut accepted) = (Vec::new(), [0, 0]);
    for input in inputs {
        let sides = [contest.ours, contest.peer];
        let verdicts = sides.map(|side| accepts(side, input));
        accepted = [0, 1].map(|side| accepted[side] + usize::from(verdicts[side]));
        if verdicts == [true, true] {
            let [ours, peer] = sides.map(|side| best_time(side, input, arguments.repeats));
            timings.push(Timing { input, ours, peer });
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
    for timing @ Timing { input, ours, peer } in timings.iter().take(arguments.worst) {
        println!("  worst           {:6.2}x  {ours:.1} µs against {peer:.1} µs: {}", timing.ratio(), input.name);
    }
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    let inputs = read_inputs(&arguments.folders)?;
    let contests: Vec<_> = CONTESTS.iter().filter(|contest| contest.name.contains(&arguments.only)).collect();
    if contests.is_empty() {
        return Err(io::Error::other("--only matches no contest"));
    }
    // A panic counts as a refusal.
    panic::set_hook(Box::new(|_| {}));
    contests.into_iter().for_each(|contest| run(contest, &inputs, &arguments));
    Ok(())
}
