//! How `run` and `merge` end: the totals, what to do next, and the exit status.

use std::process::ExitCode;

use crate::error::Error;
use crate::report;
use crate::report::terminal::{self, say};
use crate::run::{Finished, Status, StoredRun};

pub(super) const EXIT_STATUSES: &str = "Exit status: 0 if all is as expected, 2 if the only surprises are \
    improvements, and 1 for a regression, an error, or a run that judged nothing.";

/// `ran` is the error that cut the run short, if one did.
pub(super) fn conclude(finished: Finished, ran: Result<(), Error>) -> Result<ExitCode, Error> {
    let Finished { mut folder, header, totals } = finished;
    let reported = StoredRun::open(folder.root()).and_then(|run| report::write(&mut folder, &run, None));
    reported.iter().for_each(|scorecard| scorecard.print_emitters());
    terminal::totals(&totals, header.seconds, folder.root());
    if let (Err(_), Some(recipe)) = (&ran, &header.recipe) {
        let (done, all) = (totals.all(), recipe.results);
        say(&format!("The run stopped with {done} of {all} results. The same command with --resume finishes it."));
    }
    if totals.count(Status::is_surprise) > 0 && reported.is_ok() {
        say(&format!("The report is {}.", folder.root().join(report::PAGE).display()));
    }
    ran.and(reported)?;
    // A shard can be empty by chance, and then the others have every case.
    if !totals.has_a_judgement() && (totals.all() > 0 || header.shard().count == 1) {
        return Err(Error::Usage("nothing was judged: every case was skipped".into()));
    }
    if totals.count(|status| status.is_regression() || (header.fail_on_flake && status == Status::Flake)) > 0 {
        Ok(ExitCode::FAILURE)
    } else if totals.count(Status::is_surprise) > 0 {
        Ok(ExitCode::from(2))
    } else {
        say(&format!("All as expected. The results are in {}.", folder.root().display()));
        Ok(ExitCode::SUCCESS)
    }
}
