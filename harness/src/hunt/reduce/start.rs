//! Learning how the original fails and who can judge it, and finding the first draft that fails in the same way.

use std::time::Duration;

use super::Request;
use super::draft::{Draft, parse};
use super::failure::Failure;
use super::screen::Screen;
use super::trial::{Accepted, Referee, Tally, Trial};
use super::witness::Strictness;
use crate::error::Error;
use crate::hunt::station::Station;
use crate::outcome::{Cause, Step, Stop};
use crate::report::terminal::{indented, say};
use crate::route::{Interpretation, Target};
use crate::run::{Outcome, Purpose, Settings, Verdict};
use crate::script::{Stage, Test};

/// How often the original runs, to tell whether its failure is flaky, and how often if it has yet to fail or is.
const RUNS: usize = 4;
const MOST_RUNS: usize = 20;
/// The share of failing candidates that a flaky failure may be missed in, and the most tries that are spent on that.
const MISSES: f64 = 0.1;
const MOST_TRIES: f64 = 20.0;
/// Unless the user gives a timeout, a candidate gets so many times as long as the original, and at least so long.
const SLACK: u32 = 10;
const LEAST_TIMEOUT: Duration = Duration::from_secs(5);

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
    pub fn first(&self, request: &Request<'_>) -> Result<(Trial<'_>, Accepted), Error> {
        let mut screen = Screen::new();
        let whole = Draft::new(request.case, &screen.router).map_err(|cause| refusal(&cause))?;
        let mut drafts = Vec::new();
        if self.failure.takes_any_wrong_result()
            && let Some(case) = whole.case(None)
        {
            // The draft has no references, and its lines are its own.
            let runs = (0..self.tries).map(|_| self.target.run(&case, Purpose::Judge));
            let failed =
                runs.into_iter().find(|it| it.as_ref().is_ok_and(|it| it.verdict != Verdict::Pass) || it.is_err());
            drafts = whole.observing(failed.transpose()?.as_ref());
        } else if !self.failure.is_wrong_result() {
            drafts.extend(whole.without_checks());
        }
        drafts.push(whole);

        let mut last_doubt = None;
        for draft in drafts {
            let Some((case, test)) = draft.case(None).and_then(|case| parse(&case).map(|test| (case, test))) else {
                continue;
            };
            let observes = draft.lens().is_some();
            let (referee, doubt) = match self.referee(&test, observes, &mut screen) {
                Err(Stop { cause: Cause::Undefined(_), .. }) if self.target.route.target == Target::Reference => {
                    (None, None)
                }
                Err(stop @ Stop { cause: Cause::Undefined(_), .. }) if !request.allows_undefined => {
                    let cause =
                        self.reference.undefined.as_ref().map_or_else(|| stop.cause.to_string(), ToString::to_string);
                    return Err(refusal(&format!(
                        "the interpreter finds that its results are not defined, so that no target can be wrong about \
                         them.\n{}\nMend that, reduce that with --target reference, or go on with --allow-undefined.",
                        indented(&cause)
                    )));
                }
                Err(stop) => (None, Some(first_line(&stop.cause.to_string()).to_owned())),
                Ok(referee) => (Some(referee), None),
            };
            if self.failure.is_wrong_result() && self.controls.is_empty() && referee.is_none_or(|it| !it.is_control) {
                let reference = doubt.unwrap_or_else(|| self.reference.explanation());
                return Err(refusal(&format!(
                    "no control gets the result that it expects, so nothing could say what a smaller case should give. \
                     On reference:\n{}\nIf the expectation is right, name a driver that meets it with --control.",
                    indented(&reference)
                )));
            }
            let mut trial = Trial {
                target: &self.target,
                controls: self.controls.iter().collect(),
                referee,
                translates: self.is_safe_here() && screen.translate(&test).is_ok(),
                suits_vulkan: self.is_safe_here() && screen.suits_vulkan(&test),
                failure: self.failure.clone(),
                strictness: Strictness::LADDER[0],
                tries: self.tries,
                tally: Tally::default(),
            };
            for &strictness in &Strictness::LADDER[..if observes { Strictness::LADDER.len() } else { 1 }] {
                (trial.strictness, trial.tally) = (strictness, Tally::default());
                let Some(first) = trial.judge(draft.clone(), &case, &mut screen)? else { continue };
                let Some(checked) = draft.case(first.witness.as_ref()) else { continue };
                if !observes || trial.fails(&checked)?.is_some() && trial.passes_controls(&checked)? {
                    doubt.iter().for_each(|cause| say(&format!("The interpreter cannot vouch for this case: {cause}")));
                    return Ok((trial, first));
                }
            }
            last_doubt = Some(case);
        }
        let outcome = last_doubt.map(|case| self.target.run(&case, Purpose::Judge)).transpose()?;
        let outcome = outcome.map_or_else(String::new, |it| format!(" It gives {:?} {}", it.verdict, it.explanation()));
        Err(refusal(&format!(
            "once it stands alone, the controls and the target no longer differ as they did.{outcome}"
        )))
    }

    /// Whether our translator and interpreter neither crashed nor hung on the case in their worker.
    fn is_safe_here(&self) -> bool {
        !matches!(self.reference.verdict, Verdict::Crash | Verdict::Timeout)
    }

    fn referee(&self, test: &Test, observes: bool, screen: &mut Screen) -> Result<Referee, Stop> {
        if !self.is_safe_here() {
            return Err(Stop::fail(Step::Execute, &self.reference.reason));
        }
        let (how, seen) = screen.calibrate(test, observes);
        let is_control =
            seen.is_ok() && (!self.failure.is_wrong_result() || is_free_of(&self.reference, &self.outcome));
        let seen = seen.or_else(|stop| if stop.step == Step::Compare { Ok(None) } else { Err(stop) })?;
        let dispatches = match test {
            Test::Vulkan(script) => script.pipelines.iter().any(|pipeline| pipeline.graphics.is_none()),
            Test::OpenGl(case) => case.has_stage(Stage::Compute),
        };
        let looks_for_races = observes
            && dispatches
            && screen.interpret(test, Interpretation { is_reversed: true, ..how }, true) == Ok(seen);
        Ok(Referee { how, is_control, looks_for_races })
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
