//! `shaderproof bisect`: over a list of builds, or as one step of `git bisect run`.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, slice};

use clap::Args;
use clap::error::{ContextKind, ContextValue};

use super::CaseOptions;
use super::routes::RouteOptions;
use crate::digest::Digest;
use crate::engine::vulkan::ASSUME_FORMATS;
use crate::error::Error;
use crate::hunt::bisect::{Bench, Build, Finding, Rules, Searches, Side, Sought, Trial, outputs_of, usable};
use crate::report::bisection;
use crate::report::terminal::{self, indented, say};
use crate::route::Target;
use crate::run::{DriverChoice, DriverVariable, Host, Patterns, Selection, Shard, StoredRun, Verdict};
use crate::suite::Case;

/// `git bisect run` takes this for a commit to step round.
const UNTESTABLE: u8 = 125;
/// It takes any lower status for a verdict on the commit, and stops at this one.
pub(super) const ERROR: u8 = 128;

pub(super) const EXIT_STATUSES: &str = "Exit status with --builds: 0 if each change is narrowed down to one build, \
    125 if untestable builds prevent that, and 1 if no case changes between the ends.\nWithout it, for `git bisect \
    run`: 0 if it is good, 1 if it is bad, and 125 if it does not load or a case is skipped.\nAny error gives 128, which \
    stops git.";

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    cases: CaseOptions,
    /// Builds of a driver, the oldest first, each as for --driver. Without this, one build is judged for `git bisect run`
    #[arg(long, value_name = "D", num_args = 2.., conflicts_with = "driver")]
    builds: Vec<String>,
    #[command(flatten)]
    routes: RouteOptions,
    /// The change to look for [default: with --builds any but a drift, and without it a failure]
    #[arg(long, value_name = "CHANGE")]
    find: Option<Sought>,
    /// For --find drift without --builds: a run that has the old outputs
    #[arg(long, value_name = "OLD_DIR", requires = "find")]
    since: Option<PathBuf>,
    /// Count only failures with this text. A build that fails otherwise is untestable
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
    /// How often to try each case on each build. A build fails if any attempt does
    #[arg(long, value_name = "N", default_value = "5")]
    repeat: NonZeroUsize,
    /// Run only results whose CASE@TARGET/DRIVER matches; repeatable, for alternatives
    #[arg(long, short = 't', value_name = "REGEX")]
    include: Vec<String>,
    /// Leave out results whose name matches; repeatable
    #[arg(long, value_name = "REGEX")]
    exclude: Vec<String>,
    /// Use image formats that a Vulkan driver does not offer, as Amber does, instead of skipping the case
    #[arg(long)]
    assume_formats: bool,
}

/// Whether the arguments that clap refused were meant for this command, be its name misspelt.
pub(super) fn was_meant(refusal: &clap::Error) -> bool {
    let is_suggested = |names: &[String]| names.iter().any(|name| name == "bisect");
    env::args_os().nth(1).is_some_and(|word| word == "bisect")
        || matches!(refusal.get(ContextKind::SuggestedSubcommand), Some(ContextValue::Strings(names)) if is_suggested(names))
}

pub(super) fn bisect(host: Host, options: &Options) -> ExitCode {
    // The status of a panic would pass for a bad commit.
    let status = catch_unwind(AssertUnwindSafe(|| status(host, options).inspect_err(terminal::error).ok()));
    ExitCode::from(status.ok().flatten().unwrap_or(ERROR))
}

fn status(host: Host, options: &Options) -> Result<u8, Error> {
    let cases = options.cases.cases()?;
    let routes = options.routes.load(host, &[Target::Native])?;
    let mut builds = options.builds(&cases, &routes.targets)?;
    if options.since.is_some() != (options.find == Some(Sought::Drift) && builds.len() == 1) {
        return Err(Error::Usage("--find drift needs either --builds or --since, and --since needs it".into()));
    }
    let selection = Selection {
        include: Patterns::from_option("--include", &options.include)?,
        exclude: Patterns::from_option("--exclude", &options.exclude)?,
        shard: Shard::WHOLE,
        shuffle: None,
    };
    let message = options.message.as_deref();
    let bench = Bench { host: routes.host(), cases: &cases, selection, routes: &|driver| routes.of(driver), message };
    if options.assume_formats {
        say("With --assume-formats a case may break Vulkan's rules, and then no result of it is a driver's fault.");
    }
    match &mut builds[..] {
        [build] => step(&bench, build, options),
        builds => search(&bench, builds, Rules { sought: options.find, repeat: options.repeat.get() }),
    }
}

impl Options {
    /// There is always one: without a driver, the one that the environment selects.
    fn builds(&self, cases: &[Case], targets: &[Target]) -> Result<Vec<Build>, Error> {
        // Under git, the status of a search would pass for a verdict on the commit.
        if self.cases.driver.len() > 1 {
            return Err(Error::Usage("bisect takes one --driver; list the builds to search after --builds".into()));
        }
        let arguments = if self.builds.is_empty() { &self.cases.driver } else { &self.builds };
        if arguments.is_empty() {
            return Ok(vec![self.build(&[], self.cases.driver_env.clone(), cases, targets)?]);
        }
        // A variable goes to the build that has its label, or else to each that has none.
        let is_for = |variable: &DriverVariable, argument: &str| name(argument) == variable.label().as_str();
        let is_common = |variable: &DriverVariable| !arguments.iter().any(|argument| is_for(variable, argument));
        let is_unlabelled = |argument: &str| name(argument) == argument;
        let has_only_labels = !arguments.iter().any(|argument| is_unlabelled(argument));
        if let Some(stray) = self.cases.driver_env.iter().find(|variable| has_only_labels && is_common(variable)) {
            return Err(Error::Usage(format!("--driver-env names {}, and no build has that label", stray.label())));
        }
        let build = |argument: &String| {
            let applies = |it: &&DriverVariable| is_for(it, argument) || (is_unlabelled(argument) && is_common(it));
            let variables = self.cases.driver_env.iter().filter(applies).cloned().collect();
            self.build(slice::from_ref(argument), variables, cases, targets)
        };
        arguments.iter().map(build).collect()
    }

    fn build(
        &self,
        driver: &[String],
        driver_env: Vec<DriverVariable>,
        cases: &[Case],
        targets: &[Target],
    ) -> Result<Build, Error> {
        let own = CaseOptions { driver: driver.into(), driver_env, ..self.cases.clone() };
        let mut settings = match own.settings(cases, targets.into()) {
            // A build that failed may have left no manifest.
            Err(missing @ Error::File { .. }) => Err(missing.to_string()),
            settings => Ok(settings?),
        };
        for settings in settings.iter_mut().filter(|_| self.assume_formats) {
            settings.drivers.resize_with(1, DriverChoice::default);
            settings.drivers[0].set_variable(ASSUME_FORMATS, "1");
        }
        Ok(Build {
            name: driver.first().map_or("The driver", |argument| name(argument)).into(),
            settings,
            version: None,
        })
    }
}

/// The label in a `--driver`, or else all of it.
fn name(argument: &str) -> &str {
    argument.split_once('=').filter(|_| !Path::new(argument).is_file()).map_or(argument, |(label, _)| label)
}

fn search(bench: &Bench<'_>, builds: &mut [Build], rules: Rules) -> Result<u8, Error> {
    builds.iter().filter(|build| build.settings.is_err()).for_each(|build| bisection::build(build, Vec::new()));
    let mut searches = Searches::new();
    let ran = bench.bisect(builds, &mut searches, rules, bisection::build);
    let usable = usable(builds);
    let findings =
        searches.iter().filter_map(|(name, search)| Some((name, search, search.conclude(&usable, rules).ok()?)));
    let findings = Vec::from_iter(findings);
    bisection::findings(builds, &findings, rules);
    ran?;
    if !searches.is_empty() && searches.values().all(|search| search.trials.values().any(|it| it.unreadable.is_some()))
    {
        return Err(Error::Usage("no case can be read".into()));
    }
    let changes = findings.iter().flat_map(|(.., it)| if let Finding::Changes(all) = it { &all[..] } else { &[] });
    if let Some(widest) = changes.map(|[before, after]| after - before).max() {
        return Ok(if widest > 1 { UNTESTABLE } else { 0 });
    }
    if !findings.iter().any(|(.., finding)| matches!(finding, Finding::Unchanged(_))) {
        say("\nThere is nothing to bisect: no case can be tested on two builds.");
        return Ok(UNTESTABLE);
    }
    say(
        "\nThere is nothing to bisect: no case shows the change between the ends. A flaky one may need a higher --repeat.",
    );
    let mut versions = builds.iter().filter_map(|build| build.version.as_ref());
    if versions.next().is_some_and(|first| versions.all(|other| other == first)) {
        say("The ends report one version. A manifest whose library_path has no folder loads the system's driver.");
    }
    Ok(1)
}

fn step(bench: &Bench<'_>, build: &mut Build, options: &Options) -> Result<u8, Error> {
    let sought = options.find.unwrap_or(Sought::Failure);
    let earlier = options.since.as_deref().map(earlier_outputs).transpose()?;
    let trials = bench.step(build, options.repeat.get())?;
    bisection::build(build, trials.values().collect());
    let mut sides = BTreeMap::<_, Vec<(&String, &Trial)>>::new();
    for (name, trial) in &trials {
        if let Some(reason) = &trial.unreadable {
            return Err(Error::Usage(reason.clone()));
        }
        let lacking = || Error::Usage(format!("the run of --since has no result {name} that passed"));
        let old = earlier.as_ref().map(|earlier| earlier.get(name).ok_or_else(lacking)).transpose()?;
        let is_old = |outputs| old.is_some_and(|old| old.contains(&outputs));
        let side = trial.state(Some(sought)).and_then(|state| sought.side(state, is_old));
        sides.entry(side).or_default().push((name, trial));
    }
    // A case that cannot be tested may be the one that would have shown the change.
    let (status, verdict, reasons) = match (sides.get(&Some(Side::New)), sides.get(&None)) {
        (Some(changed), _) => (1, "has the change (bad, or new)", &changed[..]),
        (None, Some(untestable)) => (UNTESTABLE, "cannot be tested (skip)", &untestable[..]),
        (None, None) if trials.is_empty() => (UNTESTABLE, "cannot be tested (skip)", &[][..]),
        (None, None) => (0, "does not have the change (good, or old)", &[][..]),
    };
    if let Some((name, trial)) = reasons.iter().find(|(_, trial)| trial.explanation().is_some()).or(reasons.first()) {
        let others = if reasons.len() > 1 { format!(", and {} more", reasons.len() - 1) } else { String::new() };
        say(&format!("{name}{others}\n{}", indented(trial.explanation().unwrap_or(&trial.to_string()))));
    }
    say(&format!("This build {verdict}."));
    Ok(status)
}

/// The outputs with which each `CASE@TARGET` passed in the run in `folder`, on any of its drivers.
fn earlier_outputs(folder: &Path) -> Result<HashMap<String, Vec<Digest>>, Error> {
    let mut outputs = HashMap::<_, Vec<_>>::new();
    StoredRun::open(folder)?.for_each(|record| {
        if record.outcome.verdict == Verdict::Pass {
            outputs.entry(format!("{}@{}", record.case, record.target)).or_default().push(outputs_of(&record.outcome));
        }
        Ok(())
    })?;
    Ok(outputs)
}
