//! Each shader's verdict once the targets have run, in `check.json` and for the terminal.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::{Finding, ShaderVerdict};
use crate::outcome::Step;
use crate::route::Target;
use crate::run::{Blame, Record, Verdict};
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
    /// Whose fault the failure in `reason` is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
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
        let Entry { finding, results, blame, .. } = &mut self.shaders[index];
        results.insert(format!("{target}/{driver}"), outcome.verdict);
        let verdict = match outcome.step {
            _ if !outcome.verdict.is_failure() => return,
            Some(Step::Compare) if outcome.verdict == Verdict::Fail => ShaderVerdict::Mismatch,
            Some(Step::OutsideCompile) if target == Target::Native.name() && outcome.verdict == Verdict::Fail => {
                ShaderVerdict::Invalid
            }
            _ => ShaderVerdict::Fails,
        };
        // Of two failures, a translation's matters more than a driver's.
        let weight = |verdict, blame| {
            let failures = [ShaderVerdict::Fails, ShaderVerdict::Mismatch, ShaderVerdict::Invalid];
            (failures.iter().position(|&it| it == verdict), matches!(blame, Some(Blame::Translator | Blame::Emitter)))
        };
        if weight(verdict, outcome.blame) > weight(finding.verdict, *blame) {
            let reason = format!("{target}/{driver}: {}", outcome.reason.lines().next().unwrap_or_default());
            (finding.verdict, finding.reason, finding.undefined, *blame) = (verdict, reason, None, outcome.blame);
        }
    }

    /// An agreement needs a translation that passed, or if none was asked for, a driver that did.
    pub fn settle(&mut self) {
        let is_of = |name: &str, target: Target| name.split(['+', '/']).next() == Some(target.name());
        let is_control = |name: &str| is_of(name, Target::Native) || is_of(name, Target::Reference);
        let has_translations = self.shaders.iter().flat_map(|entry| entry.results.keys()).any(|name| !is_control(name));
        for Entry { finding, results, .. } in &mut self.shaders {
            let counts = |name: &str| if has_translations { !is_control(name) } else { is_of(name, Target::Native) };
            let has_passed = results.iter().any(|(name, &verdict)| verdict == Verdict::Pass && counts(name));
            if finding.verdict == ShaderVerdict::Agrees && !has_passed {
                let reason = if results.is_empty() { "no target was selected for it" } else { "every target skips it" };
                *finding = Finding::new(ShaderVerdict::NotChecked, reason);
            }
        }
    }

    /// Why the command fails even if each result is as expected.
    pub fn objection(&self) -> Option<String> {
        use ShaderVerdict::{Agrees, Fails, Invalid, Mismatch};
        let count = |is_counted: fn(&Entry) -> bool| self.shaders.iter().filter(|entry| is_counted(entry)).count();
        let invalid = count(|entry| entry.finding.verdict == Invalid);
        let crashed = count(|entry| entry.finding.verdict == Fails && entry.case.is_none());
        match (invalid, crashed, count(|entry| matches!(entry.finding.verdict, Agrees | Mismatch | Fails))) {
            (1.., ..) => Some(format!("shaders that are not valid: {invalid}")),
            (_, 1.., _) => Some(format!("shaders on which Shaderproof itself failed: {crashed}")),
            (.., 0) => Some("nothing was compared".into()),
            _ => None,
        }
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
        let caveats = [
            ("have values that are not compared", agreeing.clone().filter(|it| it.left_out > 0).count()),
            ("have code that no inputs reached", agreeing.clone().filter(|it| it.executed < it.instructions).count()),
            ("ran as one workgroup, pixel or triangle only", agreeing.clone().filter(|it| it.alone).count()),
            ("gave the same outputs for all inputs", agreeing.filter(|it| it.constant).count()),
        ];
        for (caveat, count) in caveats.into_iter().filter(|caveat| caveat.1 > 0) {
            _ = write!(text, "\nThose that agree but {caveat}: {count}.");
        }
        text
    }
}

impl Entry {
    pub fn new(shader: CaseName, finding: Finding, case: Option<PathBuf>) -> Self {
        Self { shader, finding, case, results: BTreeMap::new(), blame: None }
    }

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
                lines.extend(evidence.alone.then(|| "It ran as one workgroup, pixel or triangle only.".into()));
                lines.extend(
                    (evidence.left_out > 0).then(|| format!("Left out: {}, since {reason}", evidence.left_out)),
                );
            }
            None => lines.push(reason.clone()),
        }
        lines.extend(self.blame.map(|blame| format!("Blame: {blame}.")));
        if *verdict == ShaderVerdict::Undefined {
            lines.push("No inputs that were tried give a defined result. Yours may.".into());
        }
        for (heading, verdict) in [("Passed on", Verdict::Pass), ("Skipped on", Verdict::Skip)] {
            let names = Vec::from_iter(self.results.iter().filter(|it| *it.1 == verdict).map(|it| it.0.as_str()));
            let is_shown = !names.is_empty() && self.finding.verdict == ShaderVerdict::Agrees;
            lines.extend(is_shown.then(|| format!("{heading} {}.", names.join(", "))));
        }
        lines.extend(note.iter().map(|note| format!("Note: {note}")));
        _ = writeln!(text, "{}", crate::report::terminal::indented(&lines.join("\n")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_while_finding_inputs_fails_the_command_though_other_shaders_agree() {
        let entry = |name: &str, verdict, case: Option<&str>| {
            Entry::new(CaseName::new(name.as_ref()), Finding::new(verdict, ""), case.map(PathBuf::from))
        };
        let objection = |case| {
            let shaders =
                vec![entry("a", ShaderVerdict::Agrees, Some("a.amber")), entry("b", ShaderVerdict::Fails, case)];
            Summary::new(0, shaders).objection()
        };
        assert_eq!(objection(None).as_deref(), Some("shaders on which Shaderproof itself failed: 1"));
        // With a case, the failure is a result's, which a baseline may list.
        assert_eq!(objection(Some("b.amber")), None);
    }
}
