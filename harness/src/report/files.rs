//! Writes `junit.xml`, `summary.md` and `report/` in one pass over a run's results, of which it keeps only a few bytes each.

use std::io::Write;
use std::path::Path;

use super::html::Details;
use super::junit::Junit;
use super::overview::Overview;
use super::{Scorecard, html, markdown};
use crate::error::{AtPath, Error};
use crate::hunt::compare::Comparison;
use crate::run::{OutputFolder, StoredRun};

const JUNIT: &str = "junit.xml";
const SUMMARY: &str = "summary.md";
/// The page to open.
pub const PAGE: &str = "report/index.html";
/// The names that a run must find free before it starts.
pub const FILES: [&str; 3] = [JUNIT, SUMMARY, PAGE];

/// Each file says this near its start. CI systems drop a folder's hidden list of files, and it is then known by this.
pub const SIGNATURE: &str = "Written by shaderproof report.";

/// Describes the run in `folder`, and what has changed in it. That finishes the `comparison`.
pub fn write(
    folder: &mut OutputFolder,
    run: &StoredRun,
    mut comparison: Option<&mut Comparison<'_>>,
) -> Result<Scorecard, Error> {
    let root = folder.root().to_owned();
    let (mut overview, mut details) = (Overview::new(&run.header), Details::default());
    let mut junit = Junit::new(&root).at(&root)?;
    run.for_each(|record| {
        junit.add(&record, &run.header).at(&root.join(JUNIT))?;
        let difference = comparison.as_mut().and_then(|comparison| comparison.add(&record));
        let change = comparison.as_deref().zip(difference).map(|(all, index)| (all, &all.differences[index]));
        overview.add(&record, change, details.add(folder, run, &record, change)?);
        Ok(())
    })?;
    details.flush(folder)?;
    comparison.iter_mut().for_each(|comparison| comparison.finish());
    overview.comparison = comparison.as_deref();
    folder.write(Path::new(JUNIT), |file| junit.finish(file, &overview))?;
    folder.write(Path::new(SUMMARY), |file| file.write_all(markdown::summary(&overview).as_bytes()))?;
    folder.write(Path::new(PAGE), |file| html::page(file, &overview))?;
    Ok(overview.scorecard)
}
