//! A case's outputs against its approved files.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::Path;
use std::{fs, io};

use super::link::Link;
use crate::compare::{Distance, Mismatch, Output, ReferenceError, Tolerance, compare};
use crate::outcome::{Step, Stop};
use crate::run::protocol::{Purpose, Task};
use crate::run::results::Role;
use crate::suite::approved_files;

/// The outputs that have references: those that the suite file names, and any other with an approved file.
pub(super) fn wanted<'a>(task: &Task, outputs: &'a [Output]) -> Result<Vec<(&'a Output, Tolerance)>, Stop> {
    if let Some(name) = task.references.keys().find(|name| outputs.iter().all(|output| output.name != **name)) {
        let names: Vec<_> = outputs.iter().map(|output| output.name.as_str()).collect();
        let message = format!("suite.toml wants a reference for `{name}`, but the case's outputs are {names:?}");
        return Err(Stop::fail(Step::Compare, message));
    }
    let folder = Path::new(&task.reference_folder);
    let files = approved_files(folder).map_err(|error| failure(folder, None, error))?;
    // Otherwise renaming a buffer, or changing its format, would drop its check.
    if matches!(task.purpose, Purpose::Judge | Purpose::Keep)
        && let Some(file) = files.iter().find(|file| outputs.iter().all(|output| **file != *output.file_name()))
    {
        let names: Vec<_> = outputs.iter().map(Output::file_name).collect();
        let advice = format!("no output of the case has this reference; delete it, or rename it to one of {names:?}");
        return Err(failure(&folder.join(file), None, advice));
    }
    let tolerance = |output: &Output| {
        let approved = || files.contains(OsStr::new(&output.file_name())).then(Tolerance::default);
        task.references.get(&output.name).copied().or_else(approved)
    };
    Ok(outputs.iter().filter_map(|output| Some((output, tolerance(output)?))).collect())
}

/// Compares each output with its file in `folder`, and sends the evidence of the first that breaks its tolerance.
/// Gives the distances of those that needed theirs.
pub(super) fn judge(
    wanted: &[(&Output, Tolerance)],
    folder: &Path,
    link: &Link,
) -> Result<BTreeMap<String, Distance>, Stop> {
    let mut distances = BTreeMap::new();
    for (actual, tolerance) in wanted {
        let path = folder.join(actual.file_name());
        let expected = read(&path, actual).inspect_err(|_| send_evidence(&Mismatch::alone(actual), link))?;
        compare(actual, &expected, tolerance).map_err(|mismatch| {
            send_evidence(&mismatch, link);
            Stop::fail(Step::Compare, mismatch)
        })?;
        let distance = (actual.bytes != expected.bytes).then(|| Distance::between(actual, &expected)).flatten();
        distances.extend(distance.filter(|it| it.differing > 0).map(|distance| (actual.name.clone(), distance)));
    }
    Ok(distances)
}

pub(super) fn read(path: &Path, like: &Output) -> Result<Output, Stop> {
    let file = fs::read(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => failure(path, None, "the reference is missing; `shaderproof bless` writes it"),
        _ => failure(path, None, error),
    })?;
    like.decode_like(&file).map_err(|error| match error {
        ReferenceError::Text { line, message } => failure(path, Some(line), message),
        error => failure(path, None, error),
    })
}

fn failure(path: &Path, line: Option<u32>, message: impl Display) -> Stop {
    let line = line.map_or_else(String::new, |line| format!(":{line}"));
    Stop::fail(Step::Compare, format_args!("{}{line}: {message}", path.display()))
}

/// Sends each output as its reference file.
pub(super) fn capture(wanted: &[(&Output, Tolerance)], link: &Link) -> Result<(), Stop> {
    for (output, _) in wanted {
        link.send_file(
            output.file_name(),
            Role::Actual,
            &output.encode().map_err(|error| Stop::fail(Step::Compare, error))?,
        );
    }
    Ok(())
}

/// Sends every output, in the order of their names.
pub(super) fn keep(outputs: &[Output], link: &Link) {
    let sorted = BTreeMap::from_iter(outputs.iter().map(|output| (&output.name, output)));
    for (name, bytes) in sorted.into_values().filter_map(|output| output.to_kept().ok()) {
        link.send_file(name, Role::Output, &bytes);
    }
}

pub(super) fn send_evidence(mismatch: &Mismatch, link: &Link) {
    for (name, bytes) in mismatch.artifacts() {
        let role = match name.rsplit('.').nth(1) {
            Some("actual") => Role::Actual,
            Some("expected") => Role::Expected,
            _ => Role::Difference,
        };
        link.send_file(name, role, &bytes);
    }
}
