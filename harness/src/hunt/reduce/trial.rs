//! Whether a candidate still shows the failure, and is still a fair case.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::draft::Draft;
use super::failure::Failure;
use super::gaps::{Gap, Gaps};
use super::screen::Screen;
use super::witness::{Evidence, Lens, Strictness, Witness};
use crate::digest::Digest;
use crate::error::Error;
use crate::hunt::station::Station;
use crate::outcome::Step;
use crate::run::{Observation, Outcome, Purpose, Verdict};
use crate::script::Test;
use crate::suite::Case;

/// What the interpreter is asked about each candidate.
#[derive(Clone, Copy)]
pub(super) struct Referee {
    pub step_limit: u64,
    /// Whether its values are right for the original. If not, it only says that they are defined.
    pub is_control: bool,
    /// Whether a witness must stay as it is under other rounding, other subgroups and any order of invocations.
    pub wants_steady: bool,
}

pub(super) struct Trial<'a> {
    pub target: &'a Station,
    /// The runs of `native` that each candidate must pass.
    pub controls: Vec<&'a Station>,
    pub referee: Option<Referee>,
    /// Those of the original. If it translates to SPIR-V, each candidate must too, and have no others.
    pub gaps: Option<Gaps>,
    /// Whether each one's assembly must be valid for Vulkan, as the original's is.
    pub suits_vulkan: bool,
    pub failure: Failure,
    pub strictness: Strictness,
    /// How often the target runs a candidate before that counts as not failing.
    pub tries: usize,
    pub tally: Tally,
}

#[derive(Default)]
pub(super) struct Tally {
    pub candidates: AtomicUsize,
    /// Those that got as far as a worker.
    pub run: AtomicUsize,
    /// For the hash of the script and the SPIR-V of each of those, whether any held. Many texts compile to the same.
    has_held: Mutex<HashMap<Digest, bool>>,
}

/// A draft that passed its trial.
#[derive(Clone)]
pub(super) struct Accepted {
    pub draft: Draft,
    /// Present if the draft has a subject.
    pub witness: Option<Witness>,
}

impl Trial<'_> {
    /// Takes the first strictness under which `draft` holds, and holds again with its witness as an ordinary check.
    pub fn begin(&mut self, draft: &Draft, case: &Case, screen: &mut Screen) -> Result<Option<Accepted>, Error> {
        if draft.lens().is_none() {
            return self.judge(draft.clone(), case, screen);
        }
        for strictness in Strictness::LADDER {
            (self.strictness, self.tally) = (strictness, Tally::default());
            if let Some(first) = self.judge(draft.clone(), case, screen)?
                && let Some(checked) = draft.case(first.witness.as_ref())
                && self.fails(&checked)?.is_some()
                && self.passes_controls(&checked)?
            {
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    /// `case` is the text of `draft`.
    pub fn judge(&self, draft: Draft, case: &Case, screen: &mut Screen) -> Result<Option<Accepted>, Error> {
        self.tally.candidates.fetch_add(1, Ordering::Relaxed);
        let Some(test) = case.parse_text() else { return Ok(None) };
        let is_harmless = |gap: &Gap| gap.is_of_values() && !self.failure.is_wrong_result();
        let meaning = match self.gaps.as_ref().map(|known| (known, screen.translate(&test))) {
            Some((known, Ok((code, gaps)))) if gaps.difference(known).all(is_harmless) => {
                Some(code.and_value(&commands(&draft)))
            }
            Some(_) => return Ok(None),
            None => None,
        };
        let has_held = || self.tally.has_held.lock().unwrap_or_else(PoisonError::into_inner);
        if meaning.is_some_and(|meaning| has_held().get(&meaning) == Some(&false)) {
            return Ok(None);
        }
        let lens = draft.lens();
        let Some(seen) = self.screen(&test, lens.is_some(), screen) else { return Ok(None) };
        self.tally.run.fetch_add(1, Ordering::Relaxed);
        let accepted = match lens {
            Some(lens) => {
                let witness = self.witness((case, &test), &lens, seen, screen)?;
                witness.map(|witness| Accepted { draft, witness: Some(witness) })
            }
            None => (self.fails(case)?.is_some() && self.passes_controls(case)?)
                .then_some(Accepted { draft, witness: None }),
        };
        // A compiler's refusal or crash may depend on how the text is spelt.
        if let Some(meaning) = meaning.filter(|_| self.failure.step >= Some(Step::Pipeline)) {
            *has_held().entry(meaning).or_default() |= accepted.is_some();
        }
        Ok(accepted)
    }

    /// What the interpreter saw as a control, or nothing if the candidate is no fair case.
    fn screen(&self, test: &Test, observes: bool, screen: &mut Screen) -> Option<Vec<Observation>> {
        let mut seen = Vec::new();
        if let Some(Referee { step_limit, is_control, .. }) = self.referee {
            let observation = match screen.interpret(test, step_limit, observes) {
                Ok(observation) => observation,
                Err(stop) => (stop.step == Step::Compare && !is_control).then_some(None)?,
            };
            seen.extend(observation.filter(|_| is_control));
        }
        (!self.suits_vulkan || screen.suits_vulkan(test)).then_some(seen)
    }

    /// The outcome of the first try that shows the failure.
    pub fn fails(&self, case: &Case) -> Result<Option<Outcome>, Error> {
        for _ in 0..self.tries {
            let outcome = self.target.run(case, Purpose::Judge)?;
            if self.failure.is_shown_by(&outcome, &case.path) {
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }

    pub fn passes_controls(&self, case: &Case) -> Result<bool, Error> {
        for control in &self.controls {
            if control.run(case, Purpose::Judge)?.verdict != Verdict::Pass {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The disturbed runs, and then each control that has a driver, come only while the target still differs.
    fn witness(
        &self,
        (case, test): (&Case, &Test),
        lens: &Lens,
        seen: Vec<Observation>,
        screen: &mut Screen,
    ) -> Result<Option<Witness>, Error> {
        let observe = |station: &Station| {
            let mut outcome = station.run(case, Purpose::Observe)?;
            Ok::<_, Error>(Observation::take(&mut outcome).filter(|_| outcome.verdict == Verdict::Pass))
        };
        let mut evidence = Evidence { controls: seen, disturbed: Vec::new(), edges_differ: self.controls.is_empty() };
        let (mut controls, mut referee) = (self.controls.iter(), self.referee.filter(|it| it.wants_steady));
        for _ in 0..self.tries {
            let Some(actual) = observe(self.target)? else { return Ok(None) };
            loop {
                let witness = self.strictness.find(lens, &actual, &evidence);
                if witness.is_none() && !evidence.controls.is_empty() {
                    break;
                }
                if let Some(referee) = referee.take() {
                    let Ok(disturbed) = screen.disturb(test, referee.step_limit) else { return Ok(None) };
                    evidence.disturbed = disturbed;
                    continue;
                }
                let Some(control) = controls.next() else { return Ok(witness) };
                let Some(more) = observe(control)? else { return Ok(None) };
                evidence.controls.push(more);
            }
        }
        Ok(None)
    }
}

/// All of a draft but the code of its shaders.
fn commands(draft: &Draft) -> Option<String> {
    let numbers = draft.shaders().into_iter().map(|shader| shader.0);
    numbers.fold(draft.clone(), |bare, number| bare.with_shader(number, ".".to_owned())).text(None, &[])
}
