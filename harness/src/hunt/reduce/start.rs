//! Learning how the original fails and who can judge it, and finding the first draft that fails in the same way.

use std::time::Duration;

use super::Request;
use super::draft::Draft;
use super::failure::Failure;
use super::screen::Screen;
use super::trial::{Accepted, Referee, Tally, Trial};
use super::witness::Strictness;
use crate::error::Error;
use crate::hunt::station::Station;
use crate::outcome::{Cause, Step, Stop};
use crate::report::terminal::{indented, say};
use crate::route::Target;
use crate::run::{Outcome, Purpose, Settings, Verdict};
use crate::script::Test;

/// How often the original runs, to tell whether its failure is flaky, and how often if it has yet to fail or is.
const RUNS: usize = 4;
const MOST_RUNS: usize = 20;
/// The share of failing candidates that a flaky failure may be missed in, and the most tries that are spent on that.
const MISSES: f64 = 0.1;
const MOST_TRIES: f64 = 20.0;
/// Unless the user gives a timeout, a candidate gets so many times as long as the original, and at least so long.
const SLACK: u32 = 10;
const LEAST_TIMEOUT: Duration = Duration::from_secs(5);

/// Why a person should read a reduced case before believing it.
#[derive(Clone, Copy)]
pub(super) enum Caveat {
    Unvouched,
    Unsteady,
    Unconfirmed,
}

impl Caveat {
    pub fn text(self) -> &'static str {
        match self {
            Self::Unvouched => "The interpreter could not vouch for it: check that it relies on nothing undefined.",
            Self::Unsteady => {
                "Rounding, subgroups or the order of invocations may decide the wrong value: check that it is ruled out."
            }
            Self::Unconfirmed => {
                "No driver confirms the expectation: check that it rests on no choice that Vulkan or OpenGL leaves open."
            }
        }
    }
}

/// What the original does on the target and on the controls.
pub(super) struct Survey {
    pub target: Station,
    failure: Failure,
    /// The first that showed it.
    outcome: Outcome,
    tries: usize,
    /// The runs of `native` that do not have it.
    controls: Vec<Station>,
    reference: Outcome,
}

impl Survey {
    pub fn take(request: &Request<'_>) -> Result<Self, Error> {
        let Request { host, case, settings, route, .. } = request;
        let mut target = Station::start(*host, settings, *route, case.api())?;
        let (failure, outcome, tries) = reproduce(request, &target)?;
        say(&format!("{}@{target}: {:?}\n{}", case.name, outcome.verdict, indented(&outcome.explanation())));
        if failure.step == Some(Step::Parse) {
            return Err(Error::Usage("a case that cannot be read cannot be reduced".into()));
        }

        let elsewhere = |drivers| Settings { drivers, variables: Vec::new(), ..settings.clone() };
        let start = |settings: &Settings, target: Target| Station::start(*host, settings, target.into(), case.api());
        let mut natives = Vec::new();
        if route.target != Target::Native {
            let is_same_api = target.driver().api() == case.api();
            match start(&if is_same_api { settings.clone() } else { elsewhere(Vec::new()) }, Target::Native) {
                Ok(station) => natives.push(station),
                Err(error) => say(&format!("native is no control: {}", first_line(&error.to_string()))),
            }
        }
        for control in &request.controls {
            natives.push(start(&elsewhere(vec![control.clone()]), Target::Native)?);
        }
        let (mut controls, mut slowest) = (Vec::new(), outcome.duration);
        for station in natives {
            let own = station.run(case, Purpose::Judge)?;
            if is_free_of(&own, &outcome) {
                slowest = slowest.max(own.duration);
                controls.push(station);
            } else {
                say(&format!("{station} is no control: {:?}, {}", own.verdict, first_line(&own.explanation())));
            }
        }
        if !request.has_timeout && failure.verdict != Verdict::Timeout {
            let limit = (slowest * SLACK).clamp(LEAST_TIMEOUT, settings.timeout);
            controls.iter_mut().chain([&mut target]).for_each(|station| station.pool.set_timeout(limit));
        }
        let alone = Settings { jobs: std::num::NonZeroUsize::MIN, validate: false, ..elsewhere(Vec::new()) };
        let reference = start(&alone, Target::Reference)?.run(case, Purpose::Judge)?;
        Ok(Self { target, failure, outcome, tries, controls, reference })
    }

    /// The trial that candidates get, and the first draft to pass it.
    pub fn first(&self, request: &Request<'_>) -> Result<(Trial<'_>, Accepted, Option<Caveat>), Error> {
        let (mut screen, mut unsteady, mut last) = (Screen::new(), None, None);
        for draft in self.drafts(request, &screen)? {
            let Some((test, case)) = draft.case(None).and_then(|case| case.parse_text().zip(Some(case))) else {
                continue;
            };
            let observes = draft.lens().is_some();
            // The case's own checks would not keep such a difference from turning into a harmless one.
            if unsteady.is_some() && !observes {
                break;
            }
            let mut trial = Trial {
                target: &self.target,
                controls: self.controls.iter().collect(),
                referee: self.referee_or_refusal(request, &test, observes, &mut screen)?,
                gaps: self.is_safe_here().then(|| screen.translate(&test).ok()).flatten().map(|found| found.1),
                suits_vulkan: self.is_safe_here() && screen.suits_vulkan(&test),
                failure: self.failure.clone(),
                strictness: Strictness::LADDER[0],
                tries: self.tries,
                tally: Tally::default(),
            };
            if let Some(first) = trial.begin(&draft, &case, &mut screen)? {
                let caveat = match trial.referee {
                    None => (self.target.route.target != Target::Reference).then_some(Caveat::Unvouched),
                    Some(_) if self.failure.is_wrong_result() && self.controls.is_empty() => Some(Caveat::Unconfirmed),
                    Some(_) => None,
                };
                return Ok((trial, first, caveat));
            }
            if let (true, Some(referee)) = (observes, &mut trial.referee) {
                referee.wants_steady = false;
                let first = trial.begin(&draft, &case, &mut screen)?;
                unsteady = unsteady.or(first.map(|first| (trial, first, Some(Caveat::Unsteady))));
            }
            last = Some(case);
        }
        if let Some(start) = unsteady {
            let cause = "rounding, subgroups or the order of invocations may decide each of its wrong values, so that a \
                         smaller case could differ for that reason alone. Go on with --allow-undefined, and read the result.";
            return request.allows_undefined.then_some(start).ok_or_else(|| refusal(cause));
        }
        let outcome = last.map(|case| self.target.run(&case, Purpose::Judge)).transpose()?;
        let outcome = outcome.map_or_else(String::new, |it| format!(" It gives {:?} {}", it.verdict, it.explanation()));
        Err(refusal(&format!(
            "once it stands alone, the controls and the target no longer differ as they did.{outcome}"
        )))
    }

    /// The forms that the case could start in, with the freest first and the whole case last.
    fn drafts(&self, request: &Request<'_>, screen: &Screen) -> Result<Vec<Draft>, Error> {
        let whole = Draft::new(request.case, &screen.router).map_err(|cause| refusal(&cause))?;
        let mut drafts = Vec::new();
        if self.failure.takes_any_wrong_result()
            && let Some(case) = whole.case(None)
        {
            // The draft has no references, and its lines are its own.
            let mut runs = (0..self.tries).map(|_| self.target.run(&case, Purpose::Judge));
            let failed = runs.find(|run| !run.as_ref().is_ok_and(|it| it.verdict == Verdict::Pass));
            drafts = whole.observing(failed.transpose()?.as_ref());
        } else if !self.failure.is_wrong_result() {
            drafts.extend(whole.without_checks());
        }
        drafts.push(whole);
        Ok(drafts)
    }

    /// Without the interpreter, the search goes on only where that cannot turn a failure into a harmless one, or at
    /// the user's word.
    fn referee_or_refusal(
        &self,
        request: &Request<'_>,
        test: &Test,
        observes: bool,
        screen: &mut Screen,
    ) -> Result<Option<Referee>, Error> {
        let referee = self.referee(test, observes, screen);
        let cause = referee.as_ref().err().map(|stop| stop.cause.to_string());
        let is_undefined = matches!(referee, Err(Stop { cause: Cause::Undefined(_), .. }));
        let is_confirmed = !self.controls.is_empty() || referee.as_ref().is_ok_and(|it| it.is_control);
        if is_undefined && self.target.route.target != Target::Reference && !request.allows_undefined {
            let cause = self.reference.undefined.as_ref().map(ToString::to_string).or(cause).unwrap_or_default();
            Err(refusal(&format!(
                "the interpreter finds that its results are not defined, so that no target can be wrong about them.\n{}\n\
                 Mend that, reduce that with --target reference, or go on with --allow-undefined.",
                indented(&cause)
            )))
        } else if self.failure.is_wrong_result() && !is_confirmed {
            Err(refusal(&format!(
                "no control gets the result that it expects, so nothing could say what a smaller case should give. On \
                 reference:\n{}\nIf the expectation is right, name a driver that meets it with --control.",
                indented(&cause.unwrap_or_else(|| self.reference.explanation()))
            )))
        } else if let Some(cause) = cause.filter(|_| self.failure.is_wrong_result() && !request.allows_undefined) {
            Err(refusal(&format!(
                "the interpreter cannot run it, so nothing would keep its results defined.\n{}\n\
                 Go on with --allow-undefined, and read the result.",
                indented(&cause)
            )))
        } else {
            Ok(referee.ok())
        }
    }

    /// Whether our translator and interpreter neither crashed nor hung on the case in their worker.
    fn is_safe_here(&self) -> bool {
        !matches!(self.reference.verdict, Verdict::Crash | Verdict::Timeout)
    }

    fn referee(&self, test: &Test, observes: bool, screen: &mut Screen) -> Result<Referee, Stop> {
        if !self.is_safe_here() {
            return Err(Stop::fail(Step::Execute, &self.reference.reason));
        }
        match screen.calibrate(test, observes) {
            (_, Err(stop)) if stop.step != Step::Compare => Err(stop),
            (step_limit, seen) => {
                let is_right = !self.failure.is_wrong_result() || is_free_of(&self.reference, &self.outcome);
                Ok(Referee { step_limit, is_control: seen.is_ok() && is_right, wants_steady: true })
            }
        }
    }
}

/// Whether a control that gave `own` got past the point at which the target gave `failed`.
fn is_free_of(own: &Outcome, failed: &Outcome) -> bool {
    let is_judged = own.step == Some(Step::Compare) || own.undefined.is_some();
    own.verdict == Verdict::Pass
        || is_judged && (own.checks > failed.checks || own.undefined.is_some() || failed.step != Some(Step::Compare))
}

/// The failure, the first outcome to show it, and how many tries a candidate needs.
fn reproduce(request: &Request<'_>, target: &Station) -> Result<(Failure, Outcome, usize), Error> {
    let (case, most) = (request.case, request.tries.map_or(MOST_RUNS, |tries| tries.get().max(RUNS)));
    let (mut first, mut last, mut runs, mut failures) = (None::<(Failure, Outcome)>, None, 0, 0);
    while runs < most && (runs < RUNS || failures < runs) {
        let outcome = target.run(case, Purpose::Judge)?;
        if first.is_none() {
            first = Failure::of(&outcome, &case.path, request.message).map(|failure| (failure, outcome.clone()));
        }
        runs += 1;
        failures += usize::from(first.as_ref().is_some_and(|first| first.0.is_shown_by(&outcome, &case.path)));
        // Another run would only take as long again, or say the same.
        let is_settled = outcome.verdict == Verdict::Skip || failures == runs && outcome.verdict == Verdict::Timeout;
        last = Some(outcome);
        if is_settled {
            break;
        }
    }
    let Some((failure, outcome)) = first else {
        let how = match last {
            Some(last) if last.verdict == Verdict::Skip => format!("it is skipped: {}", last.reason),
            Some(last) if last.verdict.is_failure() => {
                format!("its failure lacks that --message:\n{}", indented(&last.explanation()))
            }
            _ => format!("it passed {runs} times. A rarer failure needs a larger --repeat"),
        };
        return Err(Error::Usage(format!("{}@{target} has nothing to reduce: {how}", case.name)));
    };
    let needed = (MISSES.ln() / (1.0 - failures as f64 / runs as f64).ln()).ceil().clamp(1.0, MOST_TRIES) as usize;
    let tries = request.tries.map_or(needed, usize::from);
    if failures < runs {
        say(&format!(
            "The failure is flaky: it showed in {failures} of {runs} runs, so each candidate gets {tries} tries."
        ));
    }
    Ok((failure, outcome, tries))
}

fn refusal(cause: &str) -> Error {
    Error::Usage(format!("the case cannot be reduced: {cause}"))
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
