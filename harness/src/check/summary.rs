//! Each shader's verdict once the targets have run, in `check.json` and for the terminal.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::{Finding, ShaderVerdict};
use crate::outcome::Step;
use crate::route::Target;
use crate::run::{Record, Verdict};
use crate::suite::CaseName;

/// The file of verdicts in the output folder.
pub(crate) const FILE: &str = "check.json";
/// How many shaders are printed for one verdict, unless that is all of them.
const SHOWN: usize = 10;

/// One shader.
#[derive(Debug, Serialize)]
pub(crate) struct Entry {
    pub shader: CaseName,
    #[serde(flatten)]
    pub finding: Finding,
    /// Its case, as a path from the output folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<PathBuf>,
    /// How each `TARGET/DRIVER` ended, whatever a baseline says.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub results: BTreeMap<String, Verdict>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Summary {
    format: &'static str,
    version: u32,
    seed: u64,
    /// Sorted by name.
    shaders: Vec<Entry>,
}

impl Summary {
    pub fn new(seed: u64, mut shaders: Vec<Entry>) -> Self {
        shaders.sort_by(|a, b| a.shader.cmp(&b.shader));
        Self { format: "shaderproof-check", version: 1, seed, shaders }
    }

    pub fn add(&mut self, Record { case, target, driver, outcome, .. }: &Record) {
        let Ok(index) = self.shaders.binary_search_by(|entry| entry.shader.cmp(case)) else { return };
        let Entry { finding, results, .. } = &mut self.shaders[index];
        results.insert(format!("{target}/{driver}"), outcome.verdict);
        let verdict = match outcome.step {
            _ if !outcome.verdict.is_failure() => return,
            Some(Step::Compare) if outcome.verdict == Verdict::Fail => ShaderVerdict::Mismatch,
            Some(Step::OutsideCompile) if target == Target::Native.name() && outcome.verdict == Verdict::Fail => {
                ShaderVerdict::Invalid
            }
            _ => ShaderVerdict::Fails,
        };
        let weight = |verdict| {
            [ShaderVerdict::Fails, ShaderVerdict::Mismatch, ShaderVerdict::Invalid].iter().position(|&it| it == verdict)
        };
        if weight(verdict) > weight(finding.verdict) {
            let reason = format!("{target}/{driver}: {}", outcome.reason.lines().next().unwrap_or_default());
            (finding.verdict, finding.reason, finding.undefined) = (verdict, reason, None);
        }
    }

    /// An agreement needs a translation that passed, or if none was asked for, a driver that did.
    pub fn settle(&mut self) {
        let is_of = |name: &str, target: Target| name.split(['+', '/']).next() == Some(target.name());
        let is_control = |name: &str| is_of(name, Target::Native) || is_of(name, Target::Reference);
        for Entry { finding, results, .. } in &mut self.shaders {
            let has_translations = results.keys().any(|name| !is_control(name));
            let counts = |name: &str| if has_translations { !is_control(name) } else { is_of(name, Target::Native) };
            let has_passed = results.iter().any(|(name, &verdict)| verdict == Verdict::Pass && counts(name));
            if finding.verdict == ShaderVerdict::Agrees && !has_passed {
                let reason = if has_translations { "every target skips it" } else { "no target ran it" };
                *finding = Finding::new(ShaderVerdict::NotChecked, reason);
            }
        }
    }

    pub fn count(&self, verdict: ShaderVerdict) -> usize {
        self.shaders.iter().filter(|entry| entry.finding.verdict == verdict).count()
    }

    /// The shaders of each verdict, and the totals. Of many shaders, those that agree are only counted.
    pub fn text(&self) -> String {
        let mut by_verdict = BTreeMap::<_, Vec<_>>::new();
        self.shaders.iter().for_each(|entry| by_verdict.entry(entry.finding.verdict).or_default().push(entry));
        let mut text = String::new();
        for (&verdict, entries) in &by_verdict {
            if verdict != ShaderVerdict::Agrees || entries.len() <= SHOWN {
                entries.iter().take(SHOWN).for_each(|entry| entry.describe(&mut text));
            }
            if verdict != ShaderVerdict::Agrees && entries.len() > SHOWN {
                _ = writeln!(text, "... and {} more in {FILE}.", entries.len() - SHOWN);
            }
        }
        let totals: Vec<_> =
            by_verdict.iter().map(|(verdict, entries)| format!("{verdict}: {}", entries.len())).collect();
        _ = write!(text, "\nShaders: {}.", totals.join(", "));
        let agreeing =
            by_verdict.get(&ShaderVerdict::Agrees).into_iter().flatten().filter_map(|it| it.finding.evidence);
        if let constant @ 1.. = agreeing.filter(|evidence| evidence.constant).count() {
            _ = write!(text, " Of those that agree, {constant} gave the same outputs for all inputs.");
        }
        text
    }
}

impl Entry {
    fn describe(&self, text: &mut String) {
        let Finding { verdict, reason, evidence, note, .. } = &self.finding;
        _ = writeln!(text, "{verdict}: {}", self.shader);
        let mut lines = Vec::new();
        match evidence.filter(|_| *verdict == ShaderVerdict::Agrees) {
            Some(evidence) => {
                let (compared, rounds, share) =
                    (evidence.compared, evidence.rounds, 100 * evidence.executed / evidence.instructions.max(1));
                lines.push(format!(
                    "Values compared: {compared}. Sets of inputs: {rounds}. Instructions run: {share}%."
                ));
                lines.extend(
                    (evidence.left_out > 0).then(|| format!("Left out: {}, since {reason}", evidence.left_out)),
                );
            }
            None => lines.push(reason.clone()),
        }
        lines.extend(note.iter().map(|note| format!("Note: {note}")));
        _ = writeln!(text, "{}", crate::report::terminal::indented(&lines.join("\n")));
    }
}
