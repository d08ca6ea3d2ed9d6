//! What a run prints: its drivers, each surprise as it comes, a progress bar, and what to do next.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use crate::run::{Driver, Record, Status, Verdict};

/// How many surprises are printed. The result files have them all.
const SURPRISES_SHOWN: usize = 25;
/// How many lines of one explanation are printed.
const LINES_SHOWN: usize = 20;
/// How many reasons for skipping are printed.
const SKIP_REASONS_SHOWN: usize = 5;

/// Prints a line. A closed pipe does not end the run, whose results are in its files.
pub fn say(text: &str) {
    let _ = writeln!(io::stdout(), "{}", inert(text));
}

/// Prints what ended a command.
pub fn error(error: &impl Display) {
    let _ = writeln!(io::stderr(), "error: {}", inert(&error.to_string()));
}

/// Cases and drivers choose some of what is printed, and must not be able to command the terminal.
fn inert(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|character: char| character.is_control() && !"\n\t".contains(character), "\u{FFFD}")
}

/// `text` indented, without the middle of it if it is long.
pub fn indented(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    if lines.len() > LINES_SHOWN {
        lines.splice(LINES_SHOWN / 2..lines.len() - LINES_SHOWN / 2, ["..."]);
    }
    format!("    {}", lines.join("\n    "))
}

/// Prints what each label stands for.
pub fn drivers(drivers: &[Driver]) {
    for Driver { label, device, targets, missing_targets, .. } in drivers {
        let targets: Vec<_> = targets.iter().map(|target| target.name()).collect();
        say(&format!("{label}: {}, {}; {}", device.name, device.driver_version, targets.join(", ")));
        for (target, reason) in missing_targets {
            say(&format!("    {target} is left out: {reason}"));
        }
    }
}

/// The display of a run in progress.
pub struct Progress<'a> {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    output: &'a Path,
    started: Instant,
    surprises: usize,
}

impl<'a> Progress<'a> {
    /// Announces a run of `jobs` results.
    pub fn start(found: &[Driver], jobs: usize, output: &'a Path) -> Self {
        drivers(found);
        let mut bar = ProgressBar::new(jobs as u64);
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg} about {eta} left") {
            bar = bar.with_style(style);
        }
        bar.tick();
        Self { bar, output, started: Instant::now(), surprises: 0 }
    }

    /// Counts a result, and prints it if it is a surprise.
    pub fn add(&mut self, record: &Record) {
        self.bar.inc(1);
        if !record.status.is_surprise() {
            return;
        }
        self.surprises += 1;
        self.bar.set_message(format!("({} unexpected)", self.surprises));
        if self.surprises <= SURPRISES_SHOWN {
            self.bar.suspend(|| self.print(record));
        }
    }

    fn print(&self, record: &Record) {
        say(&format!("\n{} {}", record.status, record.name));
        if record.outcome.verdict != Verdict::Pass {
            say(&indented(&record.outcome.explanation()));
        }
        if let Some(folder) = record.artifacts.first().and_then(|file| file.parent()) {
            say(&format!("    Files: {}", self.output.join(folder).display()));
        }
    }

    /// Prints the totals and, if the run `is_complete`, what to do next.
    pub fn finish(self, records: &[Record], is_complete: bool) {
        self.bar.finish_and_clear();
        if self.surprises > SURPRISES_SHOWN {
            say(&format!("\n... and {} more unexpected results.", self.surprises - SURPRISES_SHOWN));
        }
        print_skips(records);
        let outcomes = records.iter().map(|record| &record.outcome);
        let unchecked = outcomes.filter(|outcome| outcome.verdict == Verdict::Pass && outcome.checks == 0).count();
        if unchecked > 0 {
            say(&format!("\nPassed by running without an error, as they have no probe or reference: {unchecked}"));
        }
        let counts = tally(records.iter().map(|record| record.status));
        let counts: Vec<_> = counts.iter().map(|(status, count)| format!("{status}: {count}")).collect();
        say(&format!("\n{} ({:.2} s)", counts.join(", "), self.started.elapsed().as_secs_f64()));

        let [details, failures] = ["results.json", "failures.csv"].map(|name| self.output.join(name));
        let (details, failures) = (details.display(), failures.display());
        let regressions = records.iter().filter(|record| record.status.is_regression()).count();
        if regressions > 0 {
            say(&format!("Each reason is in {details}."));
            say(&format!("To accept known failures, copy their lines from {failures} to a file for --baseline."));
        }
        if self.surprises > regressions {
            say(&format!("Update your baseline for each UnexpectedImprovement in {failures}."));
        }
        if is_complete && self.surprises == 0 && counts_a_judgement(records) {
            say(&format!("All as expected. The results are in {}.", self.output.display()));
        }
    }
}

fn counts_a_judgement(records: &[Record]) -> bool {
    records.iter().any(|record| record.status != Status::Plain(Verdict::Skip))
}

fn print_skips(records: &[Record]) {
    let skips = records.iter().filter(|record| record.outcome.verdict == Verdict::Skip);
    let mut reasons = Vec::from_iter(tally(skips.map(|record| &record.outcome.reason)));
    if reasons.is_empty() {
        return;
    }
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    say("\nSkipped:");
    for (reason, count) in reasons.iter().take(SKIP_REASONS_SHOWN) {
        say(&format!("{count:7}  {reason}"));
    }
    let rest: usize = reasons.iter().skip(SKIP_REASONS_SHOWN).map(|(_, count)| count).sum();
    if rest > 0 {
        say(&format!("{rest:7}  for other reasons"));
    }
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
