//! Runs one job, done by us and by a peer, side by side, and prints the result as a row of a table.

mod heap;
mod measure;

use std::borrow::Borrow;
use std::hint::black_box;

use self::measure::{Cost, Outcome};

/// A peer's time, in microseconds, above which it should not be the faster on any input.
const NOTICEABLE: f64 = 50.0;
/// The most that ten times the input should multiply time or memory by.
const GROWTH: f64 = 12.0;

/// A shader as each side of a contest reads it.
pub struct Input<T> {
    pub name: String,
    pub bytes: usize,
    pub content: T,
}

/// Makes an output, and drops it. `None` is a refusal.
pub type Translator<'a, T> = Box<dyn Fn(&T) -> Option<()> + 'a>;

/// Who else does a job.
pub enum Peer<'a, T: ?Sized> {
    /// Nobody.
    None,
    /// A Rust library, whose heap can be weighed.
    Rust(Translator<'a, T>),
    /// Another library, or a program.
    Other(Translator<'a, T>),
}

/// One job, done by us and by a peer.
pub struct Contest<'a, T: ?Sized> {
    pub name: String,
    pub ours: Translator<'a, T>,
    pub peer: Peer<'a, T>,
}

/// How a contest is run.
#[derive(Clone, Copy)]
pub struct Rules {
    /// How many times each side translates each input, or as many as fit a tenth of a second. The fastest counts.
    pub repeats: u32,
    /// How many of the inputs with the lowest ratios to list for each contest, besides those that miss a goal.
    pub worst: usize,
}

pub fn used<T>(output: Option<T>) -> Option<()> {
    black_box(output).map(drop)
}

/// Prints the head of the table that [`run`] adds rows to.
pub fn print_heading() {
    println!(
        "| Contest | Inputs | Median, ours | Median, peer | Geometric mean | Total time | Lost | Heap | Our rate |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn duration(microseconds: f64) -> String {
    if microseconds < 1e3 { format!("{microseconds:.1} µs") } else { format!("{:.2} ms", microseconds / 1e3) }
}

/// An input that both sides accept.
struct Pair<'i> {
    name: &'i str,
    ours: Cost,
    peer: Cost,
}

impl Pair<'_> {
    fn ratio(&self) -> f64 {
        self.peer.time / self.ours.time
    }

    fn is_lost(&self) -> bool {
        self.peer.time > NOTICEABLE && self.ratio() < 1.0
    }

    /// Our peak over the peer's.
    fn heap_ratio(&self) -> f64 {
        self.ours.heap as f64 / self.peer.heap as f64
    }
}

/// Our side of a contest that was run.
pub struct Costs<'i>(Vec<(&'i str, Option<Cost>)>);

/// Prints a contest's row, and under it the inputs that miss a goal.
///
/// "Lost" counts the inputs on which a peer that takes a noticeable time is the faster. "Heap" is our peak over the
/// peer's: the geometric mean, and the highest.
pub fn run<'i, T: ?Sized>(contest: &Contest<T>, inputs: &'i [Input<impl Borrow<T>>], rules: Rules) -> Costs<'i> {
    let contents: Vec<&T> = inputs.iter().map(|input| input.content.borrow()).collect();
    let outcomes = measure::all(contest, &contents, rules.repeats);
    let each = || inputs.iter().zip(&outcomes).map(|(input, [ours, peer])| (input, ours.cost(), peer.cost()));
    let mut pairs: Vec<_> =
        each().filter_map(|(input, ours, peer)| Some(Pair { name: &input.name, ours: ours?, peer: peer? })).collect();
    let own: Vec<_> = each().filter_map(|(input, ours, _)| Some((input.bytes as f64, ours?.time))).collect();
    let rate = own.iter().map(|it| it.0).sum::<f64>() / own.iter().map(|it| it.1).sum::<f64>();
    let (name, is_weighed) = (&contest.name, matches!(contest.peer, Peer::Rust(_)));
    if own.is_empty() {
        println!("| {name} | 0 | | | | | | | |");
    } else if pairs.is_empty() {
        let ours = duration(median(own.iter().map(|it| it.1)));
        println!("| {name} | {} | {ours} | | | | | | {rate:.0} MB/s |", own.len());
    } else {
        let (ours, peer) = (pairs.iter().map(|it| it.ours.time), pairs.iter().map(|it| it.peer.time));
        let total = peer.clone().sum::<f64>() / ours.clone().sum::<f64>();
        let (ours, peer) = (duration(median(ours)), duration(median(peer)));
        let mean = geometric_mean(pairs.iter().map(Pair::ratio));
        let lost = pairs.iter().filter(|pair| pair.is_lost()).count();
        let heaps = pairs.iter().map(Pair::heap_ratio);
        let heap = format!("{:.2}, {:.2}", geometric_mean(heaps.clone()), heaps.fold(0.0, f64::max));
        let (count, heap) = (pairs.len(), if is_weighed { &heap[..] } else { "" });
        println!(
            "| {name} | {count} | {ours} | {peer} | {mean:.2}x | {total:.2}x | {lost} | {heap} | {rate:.0} MB/s |"
        );
    }
    pairs.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    for (_, pair) in pairs.iter().enumerate().filter(|&(rank, pair)| rank < rules.worst || pair.is_lost()) {
        let (ours, peer) = (duration(pair.ours.time), duration(pair.peer.time));
        println!("    time {:.2}x, {ours} against {peer}: {}", pair.ratio(), pair.name);
    }
    pairs.retain(|pair| is_weighed && pair.ours.heap > pair.peer.heap);
    if let Some(Pair { name, ours, peer }) = pairs.iter().max_by(|a, b| a.heap_ratio().total_cmp(&b.heap_ratio())) {
        println!("    more heap on {}, at worst {} bytes against {}: {name}", pairs.len(), ours.heap, peer.heap);
    }
    for (input, _) in inputs.iter().zip(&outcomes).filter(|(_, [ours, _])| matches!(ours, Outcome::Died)) {
        println!("    we crashed or ran out of time: {}", input.name);
    }
    Costs(each().map(|(input, ours, _)| (&input.name[..], ours)).collect())
}

impl Costs<'_> {
    /// Prints how our costs grow, where the inputs come in twos and the second is ten times the first.
    pub fn print_growth(&self) {
        let measures: [(&str, fn(Cost) -> f64); 2] = [("time", |cost| cost.time), ("heap", |cost| cost.heap as f64)];
        let mut parts = Vec::new();
        for (what, measure) in measures {
            let growth = |&[(_, small), (name, large)]: &[_; 2]| Some((name, measure(large?) / measure(small?)));
            let all: Vec<(&str, f64)> = self.0.as_chunks().0.iter().filter_map(growth).collect();
            if !all.is_empty() {
                let steep =
                    all.iter().filter(|it| it.1 > GROWTH).map(|(name, growth)| format!(", {name} {growth:.1}x"));
                let mean = geometric_mean(all.iter().map(|it| it.1));
                parts.push(format!("{what} {mean:.1}x{}", steep.collect::<String>()));
            }
        }
        println!("    growth: {}", parts.join("; "));
    }
}
