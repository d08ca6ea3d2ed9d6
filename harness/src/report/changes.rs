//! A comparison of two runs, for the terminal and as CSV.

use std::io;

use clap::ValueEnum;

use super::terminal::say;
use super::text::visible;
use crate::hunt::compare::{Change, Comparison, Difference, Factors, Shift};

/// How many groups of one change, results of one group and outputs of one result are shown.
pub(super) const GROUPS_SHOWN: usize = 10;
const NAMES_SHOWN: usize = 5;
const DRIFTS_SHOWN: usize = 3;

/// What a result was and is, as `Pass -> Crash in execute: ...`.
pub(super) fn transition(comparison: &Comparison, shift: Shift) -> String {
    match comparison.summaries(shift) {
        [Some(old), Some(new)] if old != new => format!("{old} -> {new}"),
        [old, new] => new.or(old).unwrap_or_default().into(),
    }
}

/// Prints the changes, the most urgent last so that they stay on the screen. Unless `is_full`, long lists are cut.
pub fn print(comparison: &Comparison, is_full: bool) {
    let most = |shown| if is_full { usize::MAX } else { shown };
    let mut counts = Vec::new();
    for &change in Change::value_variants().iter().rev() {
        let groups = comparison.groups(change);
        let count = |from: usize| groups.iter().skip(from).map(|(_, members)| members.len()).sum::<usize>();
        if groups.is_empty() {
            continue;
        }
        counts.insert(0, format!("{}: {}", change.key(), count(0)));
        say(&format!("{}: {}", change.title(), count(0)));
        for (shift, members) in groups.iter().take(most(GROUPS_SHOWN)) {
            say(&format!("{:7}  {}", members.len(), transition(comparison, *shift)));
            shift.factors.iter().for_each(|factors| say(&format!("{:9}{}", "", factors.sentence())));
            for Difference { name, drifts, .. } in members.iter().take(most(NAMES_SHOWN)) {
                say(&format!("{:11}{name}", ""));
                drifts.iter().take(most(DRIFTS_SHOWN)).for_each(|drift| say(&format!("{:13}{drift}", "")));
                say_rest(13, drifts.len(), most(DRIFTS_SHOWN));
            }
            say_rest(11, members.len(), most(NAMES_SHOWN));
        }
        if groups.len() > most(GROUPS_SHOWN) {
            say(&format!("{:7}  in other ways, which --all lists", count(GROUPS_SHOWN)));
        }
        say("");
    }
    let circumstances = comparison.circumstances();
    if !circumstances.is_empty() {
        say(&format!("What else differs between the runs:\n    {}\n", circumstances.join("\n    ")));
    }
    let counts = if counts.is_empty() { "No result has changed".into() } else { counts.join(", ") };
    say(&format!("{counts} (both runs have {} results)", comparison.paired));
}

fn say_rest(indent: usize, count: usize, shown: usize) {
    if count > shown {
        say(&format!("{:indent$}and {} more", "", count - shown));
    }
}

/// A row for each difference, under a header.
pub fn csv(comparison: &Comparison) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["name", "change", "before", "now", "also-differs", "drift"])?;
    for Difference { name, shift, drifts } in &comparison.differences {
        let [before, now] = comparison.summaries(*shift).map(Option::unwrap_or_default);
        let factors = shift.factors.map(Factors::keys).unwrap_or_default();
        let drifts = Vec::from_iter(drifts.iter().map(ToString::to_string)).join(". ");
        writer.write_record([&**name, &shift.change.key(), before, now, &factors, &visible(&drifts)])?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
