//! Tries sets of inputs on the interpreter, and keeps the few that show the most.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::case::{self, Round, SUBJECT};
use super::envelope::envelope;
use super::finding::{Evidence, Finding, ShaderVerdict, Studied, not_checked};
use super::rig::{Extent, Rig, Room};
use super::subject::Subject;
use super::values::{Inputs, KINDS};
use crate::engine::RoutedProgram;
use crate::engine::cpu::{DisturbedEngine, UndefinedKind};
use crate::execute::{ReadOutputs, execute};
use crate::route::{Router, Target};
use crate::script::{CaseFile, Script, Stage, Test};

/// How many rounds a case gets at least if there are so many, and how many at most if further ones reach more code.
const ROUNDS: [usize; 2] = [3, 12];
/// How many sets of inputs are tried in search of more code, and in search of anything to compare.
const ATTEMPTS: [usize; 2] = [15, 30];
/// The most numbers in all the sets that are tried, and so in any one.
const MOST_NUMBERS: usize = 1 << 20;
/// The runs of a round after the undisturbed one: those that may show it to be of no use, and all.
const DISTURBED_RUNS: [usize; 2] = [2, 12];
/// The steps that a batch may take with tame inputs, and with wild ones. Some drivers end a loop after 65,535 rounds.
const STEP_LIMITS: [u64; 2] = [1 << 19, 1 << 15];
/// How often the first of those may be reached.
const TIMEOUTS: usize = 3;

const IN_ANY_ORDER: &str = "invocations share a buffer, an image or an atomic variable, in an order that nothing fixes";
const UNSTABLE: &str = "results move too far with a device's rounding, filtering or subgroups, or are not finite";

/// A round that ran.
struct Trial {
    round: Round,
    attempt: usize,
    coverage: Vec<bool>,
    compared: usize,
    /// A store and a cell, for each.
    left_out: Vec<(usize, usize)>,
    /// Why values are left out, if any are.
    doubt: Option<Finding>,
}

impl Trial {
    /// Whether nothing in it is undefined, and it has something to compare.
    fn is_sound(&self) -> bool {
        self.compared > 0 && self.doubt.as_ref().is_none_or(|doubt| doubt.verdict == ShaderVerdict::Unstable)
    }
}

struct Search<'a> {
    subject: &'a Subject,
    rig: Rig,
    inputs: &'a Inputs,
    router: &'a mut Router,
    /// Without specialization, and with it.
    programs: [Option<Vec<RoutedProgram>>; 2],
    trials: Vec<Trial>,
    /// Why, for each set of inputs that ran and left nothing to compare.
    doubts: Vec<Finding>,
    /// Why each other set of inputs is of no use.
    failures: Vec<Finding>,
    timeouts: usize,
}

/// What the interpreter finds, and the case for the targets.
pub(super) fn search(subject: Subject, seed: u64, router: &mut Router) -> Studied<(Finding, Option<String>)> {
    let inputs = Inputs::new(&subject.module, seed);
    let mut search = Search::run(&subject, Room::Usual, &inputs, router)?;
    let is_outside = |it: &Finding| it.undefined.as_ref().is_some_and(|it| it.kind == UndefinedKind::OutOfBounds);
    if search.trials.is_empty() && search.doubts.is_empty() && search.failures.iter().any(is_outside) {
        let failures = search.failures;
        match Search::run(&subject, Room::Ample, &inputs, search.router) {
            Ok(ample) => search = ample,
            Err(_) => return Ok((most_telling(failures).ok_or_else(|| not_checked("no inputs ran"))?, None)),
        }
    }
    search.conclude()
}

impl<'a> Search<'a> {
    fn run(subject: &'a Subject, room: Room, inputs: &'a Inputs, router: &'a mut Router) -> Studied<Self> {
        let (rig, programs) = (Rig::new(subject, room)?, [None, None]);
        let mut search = Self {
            subject,
            rig,
            inputs,
            router,
            programs,
            trials: Vec::new(),
            doubts: Vec::new(),
            failures: Vec::new(),
            timeouts: 0,
        };
        let has_outputs = search.rig.stores.iter().any(|store| store.is_output());
        let has_inputs = search.rig.stores.iter().any(|store| store.varies);
        let affordable = MOST_NUMBERS / search.rig.stores.iter().map(|store| store.cells.len()).sum::<usize>().max(1);
        if affordable == 0 {
            return Err(not_checked(format_args!("its resources hold more than {MOST_NUMBERS} numbers")));
        }
        for attempt in 0..if has_inputs { ATTEMPTS[usize::from(room == Room::Usual)].min(affordable) } else { 1 } {
            search.attempt(attempt, false)?;
            let is_covered = covered(&search.trials).iter().all(|&has_run| has_run);
            let sound = search.trials.iter().filter(|trial| trial.is_sound()).count();
            if !has_outputs && !search.trials.is_empty()
                || attempt + 1 >= KINDS && sound >= ROUNDS[0] && is_covered
                || attempt + 1 >= ATTEMPTS[0] && search.trials.iter().any(|trial| trial.compared > 0)
                || search.timeouts >= TIMEOUTS
            {
                break;
            }
        }
        if search.trials.is_empty() && search.timeouts >= TIMEOUTS {
            // A loop that waits for a flag or a count to be zero ends with these alone.
            search.attempt(inputs.attempt_with_zeros(), false)?;
        }
        for attempt in 0..if search.rig.specialization.is_empty() || search.trials.is_empty() { 0 } else { KINDS } {
            search.attempt(attempt, true)?;
            if search.trials.last().is_some_and(|trial| trial.round.is_specialized) {
                break;
            }
        }
        Ok(search)
    }

    /// Tries one set of inputs with many invocations, and with one if those go wrong.
    fn attempt(&mut self, attempt: usize, is_specialized: bool) -> Studied<()> {
        let is_wild = self.inputs.style(attempt).is_wild();
        for extent in [Extent::Many, Extent::One] {
            let contents = self.inputs.contents(&self.rig.stores, attempt, extent);
            let round = Round { contents, extent, is_specialized, spills: false, expected: Vec::new() };
            let mut engine = DisturbedEngine::new(self.subject.stage, STEP_LIMITS[usize::from(is_wild)]);
            match self.trial(round, attempt, &mut engine) {
                Ok(trial) => {
                    let is_done = !engine.is_contended() || trial.as_ref().is_some_and(Trial::is_sound);
                    self.trials.extend(trial);
                    if is_done {
                        break;
                    }
                }
                Err(finding) if finding.verdict == ShaderVerdict::NotChecked && !is_specialized => return Err(finding),
                Err(finding) => {
                    let is_endless = finding.verdict == ShaderVerdict::Endless;
                    self.failures.push(*finding);
                    // Workgroups may keep each other's loops going. One pixel is no cure: its helpers never see a store.
                    if is_endless && (is_wild || extent == Extent::One || self.subject.stage != Stage::Compute) {
                        self.timeouts += usize::from(!is_wild);
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// The round as a script, whose shader counts its lines as its own file does.
    fn script(&self, round: &Round) -> Studied<Script> {
        let (text, path) = (case::write(self.subject, &self.rig, &[round]), Path::new("case.amber"));
        let unreadable = |error| not_checked(format_args!("the generated case cannot be read: {error}"));
        let file = CaseFile::parse(text.as_bytes(), path, Path::new("")).map_err(unreadable)?;
        let Test::Vulkan(mut script) = file.case(None).map_err(unreadable)?.into_owned() else {
            return Err(not_checked("the generated case is not for Vulkan"));
        };
        for shader in script.shaders.iter_mut().filter(|shader| shader.name == SUBJECT) {
            (shader.path, shader.first_line) = (self.subject.path.clone(), 1);
        }
        Ok(script)
    }

    /// Nothing, if its first runs show that it would add nothing to the trials so far.
    fn trial(&mut self, mut round: Round, attempt: usize, engine: &mut DisturbedEngine) -> Studied<Option<Trial>> {
        let script = self.script(&round)?;
        let programs = match &mut self.programs[usize::from(round.is_specialized)] {
            Some(programs) => programs,
            none => none.insert(self.router.route(&script, Target::Reference.into(), None, &mut |_| {}).programs?),
        };
        let run = |engine: &mut DisturbedEngine| {
            let execution = execute(&script, programs, engine, ReadOutputs::Yes);
            execution.result.map(|()| execution.outputs)
        };
        let mut runs = vec![run(engine)?];
        let (coverage, undefined) = (engine.coverage(), engine.undefined());
        round.spills = undefined.is_some();
        let is_clean = undefined.is_none() && !engine.is_contended();
        let rivals = self.trials.iter().filter(|it| if is_clean { it.is_sound() } else { it.compared > 0 });
        let is_spare = attempt >= KINDS && rivals.count() >= ROUNDS[0];
        if is_spare && !round.is_specialized && !adds(&coverage, &covered(&self.trials)) {
            return Ok(None);
        }
        // What goes wrong only in a disturbed run is the disturbance's doing.
        let doubt = |engine: &DisturbedEngine| match undefined.clone() {
            Some(behaviour) => Finding::undefined(behaviour),
            None if engine.is_contended() => Finding::new(ShaderVerdict::OrderDependent, IN_ANY_ORDER),
            None => Finding::new(ShaderVerdict::Unstable, UNSTABLE),
        };
        let (mut compared, mut left_out) = (0, Vec::new());
        for enough in DISTURBED_RUNS {
            let before = runs.len();
            while runs.len() == 1 || runs.len() <= enough && engine.has_latitude() {
                runs.push(run(engine).map_err(|_| doubt(engine))?);
            }
            if runs.len() == before {
                break;
            }
            (round.expected, left_out) = (Vec::new(), Vec::new());
            for (index, (store, before)) in self.rig.stores.iter().zip(&round.contents).enumerate() {
                let outputs = runs.iter().flatten().filter(|output| output.name == store.name);
                let (expected, unsettled) = envelope(store, before, &outputs.map(|it| &*it.bytes).collect::<Vec<_>>());
                left_out.extend(unsettled.into_iter().map(|cell| (index, cell)));
                round.expected.push(expected);
            }
            compared = round.expected.iter().flatten().filter(|expected| expected.is_written).count();
            if compared == 0 && !left_out.is_empty() {
                self.doubts.push(doubt(engine));
                return Ok(None);
            }
        }
        let doubt = (!left_out.is_empty()).then(|| doubt(engine));
        Ok(Some(Trial { round, attempt, coverage, compared, left_out, doubt }))
    }

    fn conclude(self) -> Studied<(Finding, Option<String>)> {
        let Self { subject, rig, trials, doubts, failures, .. } = self;
        let chosen = choose(trials);
        let case = || case::write(subject, &rig, &chosen.iter().map(|trial| &trial.round).collect::<Vec<_>>());
        let (coverage, never_compared) = (covered(&chosen), never_compared(&chosen));
        let evidence = Evidence {
            rounds: chosen.len(),
            compared: chosen.iter().map(|trial| trial.compared).sum(),
            left_out: never_compared.len(),
            executed: coverage.iter().filter(|&&has_run| has_run).count(),
            instructions: coverage.len(),
            constant: is_constant(&rig, &chosen),
            alone: chosen.iter().all(|trial| trial.round.extent == Extent::One),
        };
        if evidence.compared > 0 {
            let mut doubtful = chosen.iter().filter(|it| it.left_out.iter().any(|cell| never_compared.contains(cell)));
            let finding = doubtful.find_map(|it| it.doubt.clone()).unwrap_or(Finding::new(ShaderVerdict::Agrees, ""));
            return Ok((Finding { verdict: ShaderVerdict::Agrees, evidence: Some(evidence), ..finding }, Some(case())));
        }
        let failure = most_telling(failures).filter(|_| chosen.is_empty() || !coverage.iter().all(|&it| it));
        Ok(match doubts.into_iter().next().or(failure) {
            Some(finding) => (finding, None),
            None => {
                let reason = "it changes no buffer, image or attachment, so a wrong translation would not show";
                (Finding::new(ShaderVerdict::NoOutput, reason), Some(case()))
            }
        })
    }
}

/// The best trial of each kind of inputs and of each extent, and those that reach more code.
fn choose(mut trials: Vec<Trial>) -> Vec<Trial> {
    trials.sort_by_key(|trial| (!trial.is_sound(), trial.compared == 0));
    let mut chosen: Vec<Trial> = Vec::new();
    for trial in trials {
        let is_new = trial.attempt < KINDS
            && chosen.iter().all(|it| it.attempt != trial.attempt || it.round.is_specialized)
            || chosen.iter().all(|it| it.round.extent != trial.round.extent);
        let is_wanted = trial.compared > 0 && (is_new || chosen.len() < ROUNDS[0]) || trial.round.is_specialized;
        if chosen.is_empty() || is_wanted || chosen.len() < ROUNDS[1] && adds(&trial.coverage, &covered(&chosen)) {
            chosen.push(trial);
        }
    }
    chosen
}

/// The stores and cells that some trial leaves out, and in which none compares what the shader wrote.
fn never_compared(trials: &[Trial]) -> HashSet<(usize, usize)> {
    let mut cells = HashSet::from_iter(trials.iter().flat_map(|trial| trial.left_out.iter().copied()));
    for (store, expected) in trials.iter().flat_map(|trial| trial.round.expected.iter().enumerate()) {
        for expected in expected.iter().filter(|expected| expected.is_written) {
            cells.remove(&(store, expected.cell));
        }
    }
    cells
}

/// That of the inputs which got farthest.
fn most_telling(failures: Vec<Finding>) -> Option<Finding> {
    let rank = |it: &Finding| (it.verdict != ShaderVerdict::Endless, it.verdict != ShaderVerdict::Undefined);
    failures.into_iter().rev().max_by_key(rank)
}

/// Whether each instruction ran in any of `trials`.
fn covered(trials: &[Trial]) -> Vec<bool> {
    let mut all = vec![false; trials.first().map_or(0, |trial| trial.coverage.len())];
    trials.iter().for_each(|trial| all.iter_mut().zip(&trial.coverage).for_each(|(all, own)| *all |= own));
    all
}

fn adds(coverage: &[bool], covered: &[bool]) -> bool {
    coverage.iter().zip(covered).any(|(&own, &known)| own && !known)
}

fn is_constant(rig: &Rig, trials: &[Trial]) -> bool {
    let mut seen = HashMap::new();
    trials.iter().flat_map(|trial| trial.round.expected.iter().enumerate()).all(|(store, expected)| {
        expected.iter().filter(|expected| expected.is_written).all(|expected| {
            let series = (store, rig.stores[store].cells[expected.cell].series);
            *seen.entry(series).or_insert(expected.value) == expected.value
        })
    })
}
