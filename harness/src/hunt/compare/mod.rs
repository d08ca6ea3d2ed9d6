//! What has changed from one run to another. The old run is held in a few words for each result, and the new one streams by.

mod change;
mod drift;
mod setting;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

pub use self::change::Change;
use self::change::{Standing, has_varied};
pub use self::drift::Drift;
use self::drift::Written;
use self::setting::Settings;
pub use self::setting::{Factors, Pair};
use crate::digest::Digest;
use crate::error::Error;
use crate::report::{List, cause};
use crate::run::{Label, Outcome, Record, Status, StoredRun, Verdict};

/// A result of the old run.
struct Earlier {
    standing: Standing,
    case_version: Option<Digest>,
    shaders: Option<Digest>,
    outputs: Box<[Written]>,
}

/// What some differences have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shift {
    pub change: Change,
    /// What else differs, if both runs have the result.
    pub factors: Option<Factors>,
    /// The numbers of the old and the new [summary](Comparison::summaries).
    summaries: [Option<u32>; 2],
}

/// A result that has changed, come or gone.
pub struct Difference {
    /// As the new run spells it, unless it is gone.
    pub name: Box<str>,
    pub shift: Shift,
    pub drifts: Vec<Drift>,
}

/// Two runs. Give it each result of the new one, and then finish it.
pub struct Comparison<'a> {
    pub old: &'a StoredRun,
    pub new: &'a StoredRun,
    pub differences: Vec<Difference>,
    /// How many results both runs have.
    pub paired: usize,
    /// How many of those both runs judged.
    pub judged: usize,
    settings: Settings,
    /// Whether the drivers that have no partner are left out.
    is_narrowed: bool,
    /// The old results that have not been met yet, by name.
    earlier: HashMap<Box<str>, Earlier>,
    summaries: List<String>,
    /// How many pairs differ in their case, and in their emitted shaders.
    changed_inputs: [usize; 2],
}

impl<'a> Comparison<'a> {
    /// Reads the old run. With `pairs`, only those drivers are compared.
    pub fn new(old: &'a StoredRun, new: &'a StoredRun, pairs: &[Pair]) -> Result<Self, Error> {
        let (settings, is_narrowed) = (Settings::new(old, new, pairs)?, !pairs.is_empty());
        let (mut earlier, mut summaries) = (HashMap::new(), List::new());
        old.for_each(|record| {
            if !is_narrowed || settings.partners.values().any(|(label, _)| *label == record.driver) {
                let standing = Standing::of(&record, &old.header, summaries.position(summary(&record)));
                let (case_version, shaders) = (record.outcome.case_version, shaders(&record.outcome));
                let outputs = Written::all(&record);
                earlier.insert(
                    name_on(&record.driver, &record).into(),
                    Earlier { standing, case_version, shaders, outputs },
                );
            }
            Ok(())
        })?;
        let (differences, changed_inputs) = (Vec::new(), [0; 2]);
        Ok(Self {
            old,
            new,
            differences,
            paired: 0,
            judged: 0,
            settings,
            is_narrowed,
            earlier,
            summaries,
            changed_inputs,
        })
    }

    /// Takes a result of the new run, and gives its place among the differences if it has changed.
    pub fn add(&mut self, record: &Record) -> Option<usize> {
        let partner = self.settings.partners.get(&record.driver);
        if self.is_narrowed && partner.is_none() {
            return None;
        }
        let old = partner.and_then(|(label, shared)| Some((self.earlier.remove(&*name_on(label, record))?, *shared)));
        let new = Standing::of(record, &self.new.header, self.summaries.position(summary(record)));
        let (mut factors, mut drifts) = (None, Vec::new());
        if let Some((old, shared)) = &old {
            // A result that stopped early has no hash, which says nothing of what it would have been.
            let differ = |old: Option<Digest>, new: Option<Digest>| old.zip(new).is_some_and(|(old, new)| old != new);
            let is_new_case = differ(old.case_version, record.outcome.case_version);
            let has_new_shaders = differ(old.shaders, shaders(&record.outcome));
            let factors = factors.insert(*shared);
            factors.set(Factors::CASE, is_new_case);
            factors.set(Factors::SHADERS, has_new_shaders);
            self.changed_inputs[0] += usize::from(is_new_case);
            self.changed_inputs[1] += usize::from(has_new_shaders);
            let verdicts = [old.standing.verdict, new.verdict];
            self.paired += 1;
            self.judged += usize::from(!verdicts.contains(&Verdict::Skip));
            drifts =
                Drift::all(&old.outputs, record, [self.old, self.new], verdicts == [Verdict::Pass; 2] && !is_new_case);
        }
        let old = old.map(|(old, _)| old.standing);
        let change = Change::between(old, new, !drifts.is_empty())?;
        let shift = Shift { change, factors, summaries: [old.map(|old| old.summary), Some(new.summary)] };
        // Of a result that began or ceased to fail, it is no news that its outputs changed.
        drifts.retain(|_| matches!(change, Change::Drifted | Change::Different));
        drifts.sort_by(|a, b| b.size().total_cmp(&a.size()));
        self.differences.push(Difference { name: record.name.as_str().into(), shift, drifts });
        Some(self.differences.len() - 1)
    }

    /// Adds the results that only the old run has.
    pub fn finish(&mut self) {
        let start = self.differences.len();
        self.differences.extend(std::mem::take(&mut self.earlier).into_iter().map(|(name, old)| {
            let shift = Shift { change: Change::Gone, factors: None, summaries: [Some(old.standing.summary), None] };
            Difference { name, shift, drifts: Vec::new() }
        }));
        self.differences[start..].sort_unstable_by(|a, b| a.name.cmp(&b.name));
    }

    /// What differs between the runs besides their results, a line for each thing.
    pub fn circumstances(&self) -> Vec<String> {
        let inputs = ["The case or its references", "The emitted shaders"].into_iter().zip(self.changed_inputs);
        let inputs = inputs.filter(|(_, count)| *count > 0);
        let inputs = inputs.map(|(what, count)| format!("{what}, in {count} of {} results", self.paired));
        self.settings.lines.iter().cloned().chain(inputs).collect()
    }

    /// What the result was and what it is, in a few words each.
    pub fn summaries(&self, shift: Shift) -> [Option<&str>; 2] {
        shift.summaries.map(|number| number.map(|number| self.summaries.items[number as usize].as_str()))
    }

    /// The differences of one kind in groups that are alike, the largest group and the largest drift first.
    pub fn groups(&self, change: Change) -> Vec<(Shift, Vec<&Difference>)> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for difference in self.differences.iter().filter(|difference| difference.shift.change == change) {
            groups.entry(difference.shift).or_default().push(difference);
        }
        let size = |difference: &Difference| difference.drifts.first().map_or(-1.0, Drift::size);
        groups.values_mut().for_each(|members| members.sort_by(|a, b| size(b).total_cmp(&size(a))));
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, members)| Reverse(members.len()));
        groups
    }
}

fn name_on(driver: &Label, record: &Record) -> String {
    [record.case.as_str(), "@", &record.target, "/", driver.as_str()].concat()
}

fn shaders(outcome: &Outcome) -> Option<Digest> {
    (!outcome.shaders.is_empty()).then(|| outcome.shaders.iter().map(|(name, shader)| shader.and(name)).sum())
}

fn summary(record: &Record) -> String {
    let words = match record.outcome.verdict {
        Verdict::Pass => "Pass".into(),
        Verdict::Skip => format!("Skip: {}", cause(&record.outcome)),
        _ => cause(&record.outcome),
    };
    if has_varied(record) || record.status == Status::KnownFlake { format!("{words} (flaky)") } else { words }
}
