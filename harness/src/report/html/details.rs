//! The files of `report/details`, each of which holds all that is shown of a few failures.

use std::path::PathBuf;

use serde_json::json;

use super::evidence::Evidence;
use super::{SIGNATURE, embedded};
use crate::error::{AtPath, Error};
use crate::hunt::compare::{Comparison, Difference};
use crate::report::text::{shortened, visible};
use crate::run::{OutputFolder, Record, Status, StoredRun, Verdict};

/// A file is closed once it has this much.
const FILE_BYTES: usize = 256 << 10;
/// The most bytes of shaders and images that are copied, for surprises and again for expected failures and drifts. The
/// page has links to the rest.
const BUDGET: usize = 256 << 20;
const LONGEST_TEXT: usize = 64 << 10;

#[derive(Default)]
pub(in crate::report) struct Details {
    /// The number of the open file.
    file: u32,
    text: String,
    /// How many results have come.
    results: usize,
    copied: [usize; 2],
}

impl Details {
    /// Takes every result in turn, and gives the number of the file that has the details of one that went wrong or drifted.
    pub fn add(
        &mut self,
        folder: &mut OutputFolder,
        run: &StoredRun,
        record: &Record,
        change: Option<(&Comparison<'_>, &Difference)>,
    ) -> Result<Option<u32>, Error> {
        let (position, outcome) = (self.results, &record.outcome);
        self.results += 1;
        let drifts = change.map_or(&[][..], |(_, difference)| &difference.drifts);
        if !outcome.verdict.is_failure() && record.attempts.is_empty() && drifts.is_empty() {
            return Ok(None);
        }
        let copied = &mut self.copied
            [usize::from(record.status == Status::ExpectedFail || record.status == Status::Plain(Verdict::Pass))];
        let mut evidence = Evidence::of(run, record, *copied < BUDGET);
        let largest = drifts.iter().find_map(|drift| drift.files.as_ref()).filter(|_| !outcome.verdict.is_failure());
        if let Some(((comparison, _), files)) = change.zip(largest) {
            evidence.add_drift([comparison.old, run], files, *copied < BUDGET);
        }
        let drifts = Vec::from_iter(drifts.iter().map(|drift| visible(&drift.to_string()).into_owned()));
        let shown = |text| visible(&shortened(text, LONGEST_TEXT)).into_owned();
        let details = json!({
            "reason": shown(&outcome.reason), "log": shown(&outcome.log), "step": outcome.step.map(|step| step.to_string()),
            "blame": outcome.attribution().map(|blame| visible(&blame).into_owned()), "controls": outcome.controls,
            "attempts": record.attempts, "command": record.command, "host": record.host,
            "gpu": outcome.gpu, "drifts": drifts, "evidence": evidence,
        });
        let details = embedded(&details).at(folder.root())?;
        *copied += details.len();
        self.text += &format!("addDetails({position}, {details});\n");
        let file = self.file;
        if self.text.len() >= FILE_BYTES {
            self.flush(folder)?;
        }
        Ok(Some(file))
    }

    /// Closes the open file.
    pub fn flush(&mut self, folder: &mut OutputFolder) -> Result<(), Error> {
        if !self.text.is_empty() {
            let text = format!("// {SIGNATURE}\n{}", std::mem::take(&mut self.text));
            folder.create(&PathBuf::from(format!("report/details/{}.js", self.file)), text.as_bytes())?;
            self.file += 1;
        }
        Ok(())
    }
}
