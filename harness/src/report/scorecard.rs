//! How a translator did on each feature: what passed, what it refused, what did not compile and what came out wrong.

use std::collections::BTreeMap;
use std::iter;

use serde_json::json;

use super::markdown::{cell, row, section};
use super::terminal::say;
use super::text::{shortened, visible};
use crate::outcome::Step;
use crate::route::Target;
use crate::run::{Blame, Record, Verdict};

/// How many features a table has at most. Those without a fault are the first to share a row.
const FEATURES_SHOWN: usize = 60;
const LONGEST_FEATURE: usize = 48;

/// What a result says of its translator. Expectations play no part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Score {
    Passed,
    Refused,
    DidNotCompile,
    WrongResult,
    Crashed,
    NotJudged,
}

impl Score {
    const TITLES: [&str; 6] = ["Passed", "Refused", "Did not compile", "Wrong result", "Crashed or hung", "Not judged"];
    const IS_FAULT: [bool; 6] = [false, false, true, true, true, false];

    fn of(Record { outcome, emitter, .. }: &Record) -> Self {
        let own_step = if emitter.is_some() { Step::Emit } else { Step::Translate };
        let is_own = outcome.step == Some(own_step);
        let is_anothers =
            matches!(outcome.blame, Some(Blame::Case | Blame::OutsideCompiler | Blame::Driver | Blame::Shaderproof));
        match (outcome.verdict, outcome.step) {
            (Verdict::Pass, _) => Self::Passed,
            (Verdict::Skip | Verdict::Fail, _) if is_own => Self::Refused,
            // The device or the harness cannot run the case, or somebody else is at fault.
            (Verdict::Skip, _) => Self::NotJudged,
            _ if !is_own && outcome.shaders.is_empty() || is_anothers => Self::NotJudged,
            (Verdict::Crash | Verdict::Timeout, _) => Self::Crashed,
            (Verdict::Fail, Some(Step::Execute | Step::Compare)) => Self::WrongResult,
            (Verdict::Fail, _) => Self::DidNotCompile,
        }
    }
}

type Counts = [usize; Score::TITLES.len()];

fn sum<'a>(all: impl IntoIterator<Item = &'a Counts>) -> Counts {
    all.into_iter().fold(Counts::default(), |sum, counts| std::array::from_fn(|at| sum[at] + counts[at]))
}

/// The results of one target on one driver.
#[derive(Debug, Default)]
struct Column {
    is_outside: bool,
    /// By the folder or the shader library that holds their cases.
    places: BTreeMap<String, Counts>,
}

/// A table for each translated target and driver.
#[derive(Debug, Default)]
pub struct Scorecard(BTreeMap<String, Column>);

impl Scorecard {
    /// Counts a result, unless it is a control's.
    pub fn add(&mut self, record: &Record) {
        if record.target.split('+').next().and_then(|name| name.parse().ok()).is_some_and(Target::is_control) {
            return;
        }
        let column = self.0.entry(format!("{}/{}", record.target, record.driver)).or_default();
        column.is_outside = record.emitter.is_some();
        let case = record.case.as_str();
        let end = case.find(".test:").map(|at| at + ".test".len()).or_else(|| case.rfind('/'));
        column.places.entry(case[..end.unwrap_or(0)].to_owned()).or_default()[Score::of(record) as usize] += 1;
    }

    /// Prints the tables of outside emitters.
    pub fn print_emitters(&self) {
        self.0.iter().filter(|(_, column)| column.is_outside).for_each(|(title, column)| say(&column.text(title)));
    }

    /// Prints every table.
    pub fn print(&self) {
        self.0.iter().for_each(|(title, column)| say(&column.text(title)));
    }

    pub(super) fn markdown(&self) -> String {
        let table = |(title, column): (&String, &Column)| {
            let head = row(iter::once("Feature").chain(Score::TITLES).map(str::to_owned));
            let rule = row(iter::once("---").chain(Score::TITLES.map(|_| "--:")).map(str::to_owned));
            let line = |(feature, counts): (String, Counts)| row(iter::once(cell(&feature)).chain(counts.map(shown)));
            let lines: String = column.rows().into_iter().map(line).collect();
            section(&format!("Scorecard of {}", cell(title)), &(head + &rule + &lines))
        };
        self.0.iter().filter(|(_, column)| column.is_outside).map(table).collect()
    }

    pub(super) fn json(&self) -> serde_json::Value {
        let table = |(title, column): (&String, &Column)| json!({ "title": visible(title), "isOutside": column.is_outside, "rows": column.rows() });
        json!({ "scores": Score::TITLES, "faults": Score::IS_FAULT, "tables": Vec::from_iter(self.0.iter().map(table)) })
    }
}

fn shown(count: usize) -> String {
    if count == 0 { String::new() } else { count.to_string() }
}

impl Column {
    /// A feature is the first folder or shader library below those that hold all the cases. The last row is the total.
    fn rows(&self) -> Vec<(String, Counts)> {
        let paths = Vec::from_iter(self.places.keys().map(|place| Vec::from_iter(place.split('/'))));
        let is_shared =
            |&depth: &usize| paths.iter().all(|path| path.get(depth).is_some_and(|own| *own == paths[0][depth]));
        let depth = (0..paths.first().map_or(0, Vec::len)).take_while(is_shared).count();
        let mut features = BTreeMap::<&str, Counts>::new();
        for (path, counts) in paths.iter().zip(self.places.values()) {
            let feature = path.get(depth).or(path.last()).copied().filter(|name| !name.is_empty()).unwrap_or(".");
            let total = features.entry(feature).or_default();
            *total = sum([&*total, counts]);
        }
        let mut features = Vec::from_iter(features);
        let faults =
            |counts: &Counts| iter::zip(counts, Score::IS_FAULT).filter(|own| own.1).map(|own| own.0).sum::<usize>();
        features.sort_by_key(|(_, counts)| std::cmp::Reverse((faults(counts), counts[Score::Refused as usize])));
        let rest = features.split_off(features.len().min(FEATURES_SHOWN));
        features.sort_unstable();
        let name = |feature| visible(&shortened(feature, LONGEST_FEATURE)).into_owned();
        let mut rows = Vec::from_iter(features.into_iter().map(|(feature, counts)| (name(feature), counts)));
        rows.extend((!rest.is_empty()).then(|| (format!("{} others", rest.len()), sum(rest.iter().map(|own| &own.1)))));
        rows.push(("All".to_owned(), sum(self.places.values())));
        rows
    }

    fn text(&self, title: &str) -> String {
        let rows = self.rows();
        let width = rows.iter().map(|(feature, _)| feature.chars().count()).fold("Feature".len(), usize::max);
        let line = |feature: &str, cells: [String; 6]| {
            let cells = iter::zip(cells, Score::TITLES).map(|(cell, title)| format!("  {cell:>0$}", title.len()));
            format!("\n  {feature:width$}{}", String::from_iter(cells))
        };
        let lines = rows.iter().map(|(feature, counts)| line(feature, counts.map(|count| count.to_string())));
        format!(
            "\nScorecard of {title}:{}{}",
            line("Feature", Score::TITLES.map(str::to_owned)),
            String::from_iter(lines)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(results: &[(&str, &str, &str)]) -> Vec<(String, Counts)> {
        let mut scorecard = Scorecard::default();
        for (case, verdict, step) in results {
            let shaders = if *step == "parse" { json!({}) } else { json!({ "a.wgsl": "0" }) };
            let record = json!({
                "name": "", "case": case, "target": "wgsl+x", "emitter": "x", "driver": "d", "status": verdict,
                "verdict": verdict, "step": step, "seconds": 0, "checks": 0, "shaders": shaders,
            });
            scorecard.add(&serde_json::from_value(record).unwrap());
        }
        scorecard.0["wgsl+x/d"].rows()
    }

    #[test]
    fn a_feature_is_the_first_folder_or_library_that_differs() {
        let rows = rows(&[
            ("all/loops/a.amber", "Pass", "compare"),
            ("all/loops/deep/b.amber", "Fail", "compare"),
            ("all/x.test:a/b.c", "Skip", "emit"),
            ("all/x.test:d", "Fail", "outside-compile"),
            ("all/c.amber", "Timeout", "emit"),
            ("all/d.amber", "Skip", "translate"),
            ("all/e.amber", "Fail", "parse"),
        ]);
        let expected = [
            ("all", [0, 0, 0, 0, 1, 2]),
            ("loops", [1, 0, 0, 1, 0, 0]),
            ("x.test", [0, 1, 1, 0, 0, 0]),
            ("All", [1, 1, 1, 1, 1, 2]),
        ];
        assert_eq!(rows, expected.map(|(feature, counts)| (feature.to_owned(), counts)));
    }
}
