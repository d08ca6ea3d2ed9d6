//! Whether a candidate still shows the failure, and is still a fair case.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::draft::{Draft, parse};
use super::failure::Failure;
use super::screen::Screen;
use super::witness::{Lens, Strictness, Witness};
use crate::digest::Digest;
use crate::error::Error;
use crate::hunt::station::Station;
use crate::outcome::Step;
use crate::route::Interpretation;
use crate::run::{Observation, Outcome, Purpose, Verdict};
use crate::script::Test;
use crate::suite::Case;

/// What the interpreter is asked about each candidate.
#[derive(Clone, Copy)]
pub(super) struct Referee {
    pub how: Interpretation,
    /// Whether its values are right for the original. If not, it only says that they are defined.
    pub is_control: bool,
    /// Whether it must give the same with the invocations in the opposite order.
    pub looks_for_races: bool,
}

pub(super) struct Trial<'a> {
    pub target: &'a Station,
    /// The runs of `native` that each candidate must pass.
    pub controls: Vec<&'a Station>,
    pub referee: Option<Referee>,
    /// Whether each must translate to SPIR-V, and whether its assembly must be valid for Vulkan, as the original is.
    pub translates: bool,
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
    /// The hashes of the scripts and SPIR-V of those that were then rejected. Many texts compile to the same.
    in_vain: Mutex<HashSet<Digest>>,
}

/// A draft that passed its trial.
#[derive(Clone)]
pub(super) struct Accepted {
    pub draft: Draft,
    /// Present if the draft has a subject.
    pub witness: Option<Witness>,
}

impl Trial<'_> {
    /// `case` is the text of `draft`.
    pub fn judge(&self, draft: Draft, case: &Case, screen: &mut Screen) -> Result<Option<Accepted>, Error> {
        self.tally.candidates.fetch_add(1, Ordering::Relaxed);
        let lens = draft.lens();
        let Some((test, seen)) =
            parse(case).and_then(|it| self.screen(&it, lens.is_some(), screen).map(|seen| (it, seen)))
        else {
            return Ok(None);
        };
        let meaning = match self.translates.then(|| screen.translate(&test)) {
            Some(Ok(code)) => Some(code.and_value(&commands(&draft))),
            Some(Err(_)) => return Ok(None),
            None => None,
        };
        let in_vain = || self.tally.in_vain.lock().unwrap_or_else(PoisonError::into_inner);
        if meaning.is_some_and(|meaning| in_vain().contains(&meaning)) {
            return Ok(None);
        }
        self.tally.run.fetch_add(1, Ordering::Relaxed);
        let accepted = match lens {
            Some(lens) => self.witness(case, &lens, seen)?.map(|witness| Accepted { draft, witness: Some(witness) }),
            None => (self.fails(case)?.is_some() && self.passes_controls(case)?)
                .then_some(Accepted { draft, witness: None }),
        };
        // A compiler's refusal or crash may depend on how the text is spelt.
        if accepted.is_none() && self.failure.step >= Some(Step::Pipeline) {
            in_vain().extend(meaning);
        }
        Ok(accepted)
    }

    /// What the interpreter saw as a control, or nothing if the candidate is no fair case.
    fn screen(&self, test: &Test, observes: bool, screen: &mut Screen) -> Option<Vec<Observation>> {
        let mut seen = Vec::new();
        if let Some(Referee { how, is_control, looks_for_races }) = self.referee {
            let observation = match screen.interpret(test, how, observes) {
                Ok(observation) => observation,
                Err(stop) => (stop.step == Step::Compare && !is_control).then_some(None)?,
            };
            let reversed = Interpretation { is_reversed: true, ..how };
            if looks_for_races && screen.interpret(test, reversed, observes).ok()? != observation {
                return None;
            }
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

    /// A control that has a driver runs only once the target differs from those before it.
    fn witness(&self, case: &Case, lens: &Lens, mut seen: Vec<Observation>) -> Result<Option<Witness>, Error> {
        let observe = |station: &Station| {
            let mut outcome = station.run(case, Purpose::Observe)?;
            Ok::<_, Error>(Observation::take(&mut outcome).filter(|_| outcome.verdict == Verdict::Pass))
        };
        let mut controls = self.controls.iter();
        for _ in 0..self.tries {
            let Some(actual) = observe(self.target)? else { return Ok(None) };
            loop {
                let witness = self.strictness.find(lens, &actual, &seen, self.controls.is_empty());
                if witness.is_none() && !seen.is_empty() {
                    break;
                }
                let Some(control) = controls.next() else { return Ok(witness) };
                let Some(more) = observe(control)? else { return Ok(None) };
                seen.push(more);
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
