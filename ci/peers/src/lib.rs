//! Times one job, done by us and by a peer, side by side.

use std::borrow::Borrow;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

/// A shader as each side of a contest reads it.
pub struct Input<T> {
    pub name: String,
    pub content: T,
}

/// Makes an output, and drops it. `None` is a refusal.
pub type Translator<T> = fn(&T) -> Option<()>;

/// One job, done by us and by a peer.
pub struct Contest<T: ?Sized> {
    pub name: &'static str,
    pub ours: Translator<T>,
    pub peer: Translator<T>,
}

pub fn used<T>(output: Option<T>) -> Option<()> {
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

/// It asks in a child process, because SPIRV-Cross aborts on some modules, and never finishes others.
fn accepts<T: ?Sized>(translator: Translator<T>, input: &T) -> bool {
    let mut status = 0;
    // SAFETY: the benchmarks have one thread, and the child ends without running any of the parent's clean-up.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(5);
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| translator(input)));
            libc::_exit(i32::from(!outcome.is_ok_and(|outcome| outcome.is_some())));
        }
        assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child, "there is no child process");
    }
    status == 0
}

/// The fastest of `repeats` runs, in microseconds.
pub fn best_time<T: ?Sized>(translator: Translator<T>, input: &T, repeats: u32) -> f64 {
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

/// Prints the ratios by the fastest of `repeats` times, and the `worst` inputs.
pub fn run<T: ?Sized>(contest: &Contest<T>, inputs: &[Input<impl Borrow<T>>], repeats: u32, worst: usize) {
    let (mut timings, mut accepted) = (Vec::new(), [0, 0]);
    for Input { name, content } in inputs {
        let sides = [contest.ours, contest.peer];
        let verdicts = sides.map(|side| accepts(side, content.borrow()));
        accepted = [0, 1].map(|side| accepted[side] + usize::from(verdicts[side]));
        if verdicts == [true, true] {
            let [ours, peer] = sides.map(|side| best_time(side, content.borrow(), repeats));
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
    for timing @ Timing { name, ours, peer } in timings.iter().take(worst) {
        println!("  worst           {:6.2}x  {ours:.1} µs against {peer:.1} µs: {name}", timing.ratio());
    }
}
