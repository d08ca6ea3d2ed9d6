//! `shaderproof compare`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::error::{AtPath, Error, replace_file};
use crate::hunt::compare::{Change, Comparison, Difference, Factors, Pair};
use crate::report::terminal::say;
use crate::report::{self, PAGE, changes};
use crate::run::{OutputFolder, StoredRun};

pub(super) const EXIT_STATUSES: &str = "Exit status: 0 if no result has changed, 1 for a change that --fail-on names or \
    an error, and 2 if there are only other changes.";

#[derive(Args)]
pub(super) struct Options {
    /// The output folder of the earlier run
    #[arg(value_name = "OLD_DIR")]
    old: PathBuf,
    /// The output folder of the later run, whose reports get the changes
    #[arg(value_name = "NEW_DIR")]
    new: PathBuf,
    /// Compare only these drivers, by their labels; repeatable. Both may be in one folder
    #[arg(long, value_name = "OLD=NEW")]
    pair: Vec<Pair>,
    /// The changes that are regressions
    #[arg(long, value_name = "CHANGE[,CHANGE...]", value_enum, value_delimiter = ',', default_values_t = Change::REGRESSIONS)]
    fail_on: Vec<Change>,
    /// List every result that has changed
    #[arg(long)]
    all: bool,
    /// Also write each change to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Leave NEW_DIR as it is
    #[arg(long)]
    no_report: bool,
}

pub(super) fn compare(options: &Options) -> Result<ExitCode, Error> {
    let (old, new) = (StoredRun::open(&options.old)?, StoredRun::open(&options.new)?);
    let mut comparison = Comparison::new(&old, &new, &options.pair)?;
    if options.no_report {
        new.for_each(|record| {
            comparison.add(&record);
            Ok(())
        })?;
        comparison.finish();
    } else {
        let mut folder = OutputFolder::open(&options.new, &report::FILES).map_err(|error| {
            Error::Usage(format!("cannot write the report: {error}\n--no-report compares the runs without it."))
        })?;
        report::write(&mut folder, &new, Some(&mut comparison))?;
    }
    changes::print(&comparison, options.all);
    if let Some(path) = &options.csv {
        changes::csv(&comparison).and_then(|rows| replace_file(path, &rows)).at(path)?;
    }
    let differences = &comparison.differences;
    let is_regression = |difference: &Difference| options.fail_on.contains(&difference.shift.change);
    let is_drivers =
        |factors: Factors| factors.contains(Factors::DRIVER) && !factors.intersects(Factors::CASE | Factors::SHADERS);
    if differences
        .iter()
        .flat_map(|difference| &difference.drifts)
        .any(|it| it.distance.is_none() && it.files.is_none())
    {
        say("Give both runs --keep-outputs to learn how far every output has moved.");
    }
    if differences
        .iter()
        .any(|difference| is_regression(difference) && difference.shift.factors.is_some_and(is_drivers))
    {
        say("`shaderproof bisect` finds the build of the driver in which a result changed.");
    }
    if !options.no_report && !differences.is_empty() {
        say(&format!("The report is {}.", options.new.join(PAGE).display()));
    }

    if let Some(error) = &new.header.error {
        Err(Error::Usage(format!("{} is incomplete: {error}", options.new.display())))
    } else if comparison.paired == 0 {
        let advice = "Results pair by case and target, and --pair says which drivers do.";
        Err(Error::Usage(format!("the runs have no result in common. {advice}")))
    } else if differences.iter().any(is_regression) {
        Ok(ExitCode::FAILURE)
    } else if !differences.is_empty() {
        Ok(ExitCode::from(2))
    } else if comparison.judged == 0 {
        Err(Error::Usage("nothing was judged: every case was skipped".into()))
    } else {
        Ok(ExitCode::SUCCESS)
    }
}
