//! What a run prints: its drivers, each surprise as it comes, a progress bar, and what to do next.

use std::cmp::Reverse;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::run::{Driver, Record, Status, Totals, Verdict};

/// How many surprises are printed. The result files have them all.
const SURPRISES_SHOWN: usize = 25;
/// How many lines of one explanation are printed.
const LINES_SHOWN: usize = 20;
/// How many reasons for skipping are printed.
const SKIP_REASONS_SHOWN: usize = 5;
/// How often a log that is no terminal is told how far the run has come.
const HEARTBEAT: Duration = Duration::from_secs(30);

/// Prints a line. A closed pipe does not end the run, whose results are in its files.
pub fn say(text: &str) {
    let _ = writeln!(io::stdout(), "{}", inert(text));
}

/// Prints what ended a command.
pub fn error(error: &impl Display) {
    let _ = writeln!(io::stderr(), "error: {}", inert(&error.to_string()));
}

/// Cases and drivers choose some of what is printed, and must not be able to command the terminal, or GitHub Actions,
/// which obeys `##[` anywhere and `::` at the start of a line.
fn inert(text: &str) -> String {
    let is_control = |character: char| character.is_control() && !"\n\t".contains(character);
    let text = text.replace("\r\n", "\n").replace(is_control, "\u{FFFD}").replace("##[", "## [");
    let line =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.into() };
    text.split_inclusive('\n').map(line).collect()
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
        let targets: Vec<_> = targets
            .iter()
            .map(|it| format!("{it}{}", if it.is_emulation() { " (an emulation)" } else { "" }))
            .collect();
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
    last_heartbeat: Instant,
    surprises: usize,
}

impl<'a> Progress<'a> {
    /// Starts a bar for `jobs` results.
    pub fn start(jobs: usize, output: &'a Path) -> Self {
        let mut bar = ProgressBar::new(jobs as u64);
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg} about {eta} left") {
            bar = bar.with_style(style);
        }
        bar.tick();
        Self { bar, ..Self::unmeasured(output) }
    }

    /// Shows only the surprises.
    pub fn unmeasured(output: &'a Path) -> Self {
        Self { bar: ProgressBar::hidden(), output, last_heartbeat: Instant::now(), surprises: 0 }
    }

    /// Counts a result, and prints it if it is a surprise or a new flake.
    pub fn add(&mut self, record: &Record) {
        self.bar.inc(1);
        if record.status.is_surprise() || record.status == Status::Flake {
            self.surprises += 1;
            self.bar.set_message(format!("({} unexpected)", self.surprises));
            if self.surprises <= SURPRISES_SHOWN {
                self.bar.suspend(|| self.print(record));
            }
        }
        if let Some(all) =
            self.bar.length().filter(|_| self.bar.is_hidden() && self.last_heartbeat.elapsed() > HEARTBEAT)
        {
            say(&format!("{} of {all} done, {} unexpected", self.bar.position(), self.surprises));
            self.last_heartbeat = Instant::now();
        }
    }

    fn print(&self, record: &Record) {
        say(&format!("\n{} {}", record.status, record.name));
        if record.attempts.len() > 1 {
            say(&format!("    Attempts: {}", counted(&record.attempts)));
        }
        if record.outcome.verdict != Verdict::Pass {
            say(&indented(&record.outcome.explanation()));
        }
        record.outcome.attribution().iter().for_each(|blame| say(&indented(blame)));
        if let Some(folder) = record.artifacts.first().and_then(|file| file.parent()) {
            say(&format!("    Files: {}", self.output.join(folder).display()));
        }
    }

    /// Takes the bar away.
    pub fn finish(self) {
        self.bar.finish_and_clear();
        if self.surprises > SURPRISES_SHOWN {
            say(&format!("\n... and {} more unexpected results.", self.surprises - SURPRISES_SHOWN));
        }
    }
}

/// Prints the counts of a run that took `duration`, and what to do about its surprises.
pub fn totals(totals: &Totals, duration: Duration, output: &Path) {
    print_skips(totals);
    if totals.unchecked > 0 {
        say(&format!("\nPassed by running without an error, as they have no probe or reference: {}", totals.unchecked));
    }
    if totals.reused > 0 {
        say(&format!("\nReused from an earlier run, and not executed again: {}", totals.reused));
    }
    if !totals.blamed.is_empty() {
        say(&format!("\nBlame for the failures: {}", counted(&totals.blamed)));
    }
    let counts = if totals.all() == 0 { "No results".into() } else { counted(&totals.statuses) };
    say(&format!("\n{counts} ({:.2} s)", duration.as_secs_f64()));

    let [details, failures] = ["results.json", "failures.csv"].map(|name| output.join(name));
    if totals.count(Status::is_regression) > 0 {
        say(&format!("Each reason is in {}, with the command that reproduces it.", details.display()));
        say(&format!(
            "To accept known failures, `shaderproof baseline {} FILE` writes a file for --baseline.",
            output.display()
        ));
    }
    if totals.count(|status| matches!(status, Status::UnexpectedImprovement(_))) > 0 {
        say(&format!(
            "Update your baseline for each UnexpectedImprovement in {}; `shaderproof baseline` does it.",
            failures.display()
        ));
    }
    if totals.count(|status| status == Status::Flake) > 0 {
        say(
            "Each Flake gave different results in different attempts. List those that you accept in a file for --flakes.",
        );
    }
}

fn counted<'a>(counts: impl IntoIterator<Item = (&'a (impl Display + 'a), &'a usize)>) -> String {
    counts.into_iter().map(|(what, count)| format!("{what}: {count}")).collect::<Vec<_>>().join(", ")
}

fn print_skips(totals: &Totals) {
    let mut reasons = Vec::from_iter(&totals.skips);
    if reasons.is_empty() {
        return;
    }
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    say("\nSkipped:");
    for (reason, count) in reasons.iter().take(SKIP_REASONS_SHOWN) {
        say(&format!("{count:7}  {reason}"));
    }
    let rest: usize = reasons.iter().skip(SKIP_REASONS_SHOWN).map(|(_, count)| *count).sum();
    if rest > 0 {
        say(&format!("{rest:7}  for other reasons"));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn printed_text_commands_nothing() {
        let text = "a::b \u{1b}[2J\r\n  ::add-mask::x ##[error]y\r";
        assert_eq!(super::inert(text), "a::b \u{FFFD}[2J\n  : :add-mask::x ## [error]y\u{FFFD}");
    }
}
