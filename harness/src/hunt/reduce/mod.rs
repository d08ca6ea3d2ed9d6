//! `reduce`: the smallest case that can be found with the same failure, and with results that are still defined.

mod code;
mod draft;
mod failure;
mod gaps;
mod offer;
mod screen;
mod search;
mod start;
mod trial;
mod witness;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use self::search::{Halt, search};
use self::start::{Caveat, Survey};
use self::trial::{Accepted, Trial};
use super::destination::Destination;
use crate::error::Error;
use crate::report::terminal::{indented, say};
use crate::route::Route;
use crate::run::{DriverChoice, Host, Settings};
use crate::suite::Case;

/// The least time between two lines of progress.
const PROGRESS: Duration = Duration::from_secs(2);

pub(crate) struct Request<'a> {
    pub host: Host,
    pub case: &'a Case,
    pub route: Route,
    /// For the target's driver.
    pub settings: Settings,
    /// Whether the timeout of those is the user's.
    pub has_timeout: bool,
    /// Further drivers on which `native` is a control.
    pub controls: Vec<DriverChoice>,
    /// Text that the failure's message must keep.
    pub message: Option<&'a str>,
    /// How often a candidate runs before it counts as passing, if that is not left to be measured.
    pub tries: Option<NonZeroUsize>,
    pub allows_undefined: bool,
    pub time_limit: Option<Duration>,
    pub output: Option<&'a Path>,
}

/// Reduces a case, and says how it goes. The smallest so far is always in the output file.
pub(crate) fn reduce(request: &Request<'_>) -> Result<(), Error> {
    let started = Instant::now();
    let survey = Survey::take(request)?;
    let (trial, mut best, caveat) = survey.first(request)?;
    let destination = Destination::choose(request.case, request.output, "reduced", best.draft.extension())?;
    let (path, first_lines) = (destination.path(), best.draft.shader_lines());

    let remarks = remarks(&trial, caveat);
    let notes = [origin(request, &trial), remarks.clone()].concat();
    let text = |best: &Accepted| best.draft.text(best.witness.as_ref(), &notes);
    let save = |best: &Accepted| text(best).map_or(Ok(()), |text| destination.write(&text));
    save(&best)?;
    say(&format!("Reducing {first_lines} lines of shaders. The smallest case so far is always in {}.", path.display()));

    let mut last_line = Instant::now();
    let listener = &mut |pass: &'static str, best: &Accepted| {
        if last_line.elapsed() >= PROGRESS {
            last_line = Instant::now();
            say(&format!("{:>6.1} s  {} lines ({pass})", started.elapsed().as_secs_f64(), best.draft.shader_lines()));
        }
        save(best)
    };
    let deadline = request.time_limit.map(|limit| started + limit);
    let ending = search(&trial, &mut best, request.settings.jobs.get(), deadline, listener);

    let [candidates, run] = [&trial.tally.candidates, &trial.tally.run].map(|count| count.load(Ordering::Relaxed));
    say(&format!(
        "Reduced from {first_lines} to {} lines of shaders in {:.1} s. Of {candidates} candidates, {run} reached a worker.",
        best.draft.shader_lines(),
        started.elapsed().as_secs_f64()
    ));
    match ending {
        Ok(()) => {}
        Err(Halt::OutOfTime) => say("The time limit ended the search. Reducing the result goes on from there."),
        Err(Halt::Error(error)) => {
            say(&format!("The smallest case so far is in {}.", path.display()));
            return Err(error);
        }
    }
    let case = best.draft.case_at(path, text(&best).unwrap_or_default());
    let Some(outcome) = trial.fails(&case)? else {
        return Err(Error::Unavailable(format!("{} did not fail again. A larger --repeat may help", path.display())));
    };
    if !trial.passes_controls(&case)? {
        return Err(Error::Unavailable(format!("a control did not pass {} again: it is flaky too", path.display())));
    }
    say(&format!("{}@{}: {:?}\n{}", path.display(), trial.target, outcome.verdict, indented(&outcome.explanation())));
    remarks.iter().for_each(|remark| say(remark));
    say(&format!("Run it with: {}", trial.target.command(&case)));
    Ok(())
}

/// The first comments of the reduced case.
fn origin(request: &Request<'_>, trial: &Trial<'_>) -> Vec<String> {
    let (device, failure) = (&trial.target.driver().device, &trial.failure);
    let step = failure.step.map_or_else(String::new, |step| format!(" at the step \"{step}\""));
    vec![
        format!("Reduced from {} by Shaderproof {}.", request.case.name, env!("CARGO_PKG_VERSION")),
        format!(
            "It gives {:?}{step} on {} ({}, {}).",
            failure.verdict, trial.target, device.name, device.driver_version
        ),
    ]
}

/// How far the reduced case can be trusted.
fn remarks(trial: &Trial<'_>, caveat: Option<Caveat>) -> Vec<String> {
    let reference = trial.referee.iter().filter(|referee| referee.is_control).map(|_| "reference".to_owned());
    let controls = Vec::from_iter(reference.chain(trial.controls.iter().map(ToString::to_string)));
    let passes = (!controls.is_empty()).then(|| format!("It passes on {}.", controls.join(" and ")));
    passes.into_iter().chain(caveat.map(|it| it.text().to_owned())).collect()
}
