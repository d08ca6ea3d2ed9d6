//! Makes a case of a bare shader.
//!
//! A [`Rig`](rig::Rig) gives the shader all that it asks of a pipeline. The interpreter then tries sets of inputs, as
//! many devices might run them, and what all those runs agree on becomes the case's expectations.

mod case;
mod envelope;
pub(crate) mod files;
mod finding;
mod fit;
mod rig;
mod search;
mod subject;
pub(crate) mod summary;
mod values;

use std::path::Path;

pub use finding::{Evidence, Finding, ShaderVerdict};
use serde::{Deserialize, Serialize};
pub(crate) use subject::{SHADER_FILES, is_shader_file};

use crate::route::Router;

/// What came of studying one entry point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Study {
    /// Its name, if the file has several.
    pub entry_point: Option<String>,
    /// What the interpreter alone can say. [`ShaderVerdict::Agrees`] is yet to be put to the targets.
    pub finding: Finding,
    /// An AmberScript, unless the shader is not safe or not possible to run.
    pub case: Option<String>,
}

/// Studies each entry point of the shader in the file at `path`. The same `seed` gives the same cases.
pub fn study(path: &Path, seed: u64, router: &mut Router) -> Vec<Study> {
    let subjects = match subject::read(path, router) {
        Ok(subjects) => subjects,
        Err(finding) => return vec![Study { entry_point: None, finding: *finding, case: None }],
    };
    let has_several = subjects.len() > 1;
    let study = |subject: subject::Subject| {
        let entry_point = has_several.then(|| format!("{}.{}", subject.entry_point, subject.stage.extension()));
        let note = subject.note;
        let (finding, case) = search::search(subject, seed, router).unwrap_or_else(|finding| (*finding, None));
        Study { entry_point, finding: Finding { note: note.map(str::to_owned), ..finding }, case }
    };
    subjects.into_iter().map(study).collect()
}
