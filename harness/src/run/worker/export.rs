//! Writing the script of `shaderproof export`, at each point where a case's shaders are about to reach the driver.

use std::fs;
use std::path::Path;

use super::engines::Engines;
use super::link::Link;
use super::references;
use crate::compare::{Output, Tolerance};
use crate::engine::gl::{Compiler, ProgramSource};
use crate::hunt::export::{Prepared, Reference, attachment, for_opengl, for_vulkan, script_for_opengl};
use crate::route::{Routed, Router, Target};
use crate::run::protocol::{Purpose, Task};
use crate::run::results::Role;
use crate::script::write::Unwritable;
use crate::script::{Script, files, opengl};

/// It does nothing for a task of another purpose.
pub(super) struct Exporter<'a> {
    task: Option<&'a Task>,
    link: &'a Link,
    prepared: Option<Result<Prepared, Unwritable>>,
}

impl<'a> Exporter<'a> {
    pub fn new(task: &'a Task, link: &'a Link) -> Self {
        Self { task: Some(task).filter(|task| task.purpose == Purpose::Export), link, prepared: None }
    }

    pub fn script(&mut self, script: &Script, routed: &Routed, router: &mut Router) {
        // An OpenGL-style case whose shaders were refused leaves an empty script.
        let Some(task) = self.task.filter(|_| *script != Script::default()) else { return };
        let (extension, text) = file(task);
        self.prepared = match (task.route.target, &routed.programs) {
            (Target::Glsl | Target::Essl, Ok(programs)) => {
                Some(script_for_opengl(script, programs, router).map(Prepared::Sections))
            }
            (Target::Glsl | Target::Essl, Err(_)) => None,
            _ => Some(for_vulkan(script, routed, task.route, router, (&extension, &text))),
        };
        self.send(&[]);
    }

    pub fn case(&mut self, case: &opengl::Case, programs: &[ProgramSource], compiler: Compiler) {
        let Some(task) = self.task else { return };
        let (extension, text) = file(task);
        self.prepared = Some(for_opengl(case, programs, compiler, (&extension, &text)).map(Prepared::Sections));
        self.send(&[]);
    }

    /// Asks an OpenGL driver what it makes use of. That comes after the case has run, so that a crash is the case's.
    pub fn consult(&mut self, router: &Router, engines: &mut Engines) {
        if let Some(Ok(Prepared::Sections(sections))) = &mut self.prepared
            && let Some(driver) = sections.profile().and_then(|profile| engines.opengl(profile).ok())
        {
            sections.drop_inactive(router, driver);
            self.send(&[]);
        }
    }

    pub fn references(&self, wanted: &[(&Output, Tolerance)]) {
        let Some(task) = self.task else { return };
        let read = |&(actual, tolerance): &(&'_ Output, Tolerance)| {
            let expected =
                references::read(&Path::new(&task.reference_folder).join(actual.file_name()), actual).ok()?;
            Some((expected, tolerance))
        };
        let with_actual = |((expected, tolerance), actual)| Reference { actual, expected, tolerance };
        self.send(&Vec::from_iter(wanted.iter().filter_map(|it| read(it).zip(Some(it.0))).map(with_actual)));
    }

    fn send(&self, references: &[Reference<'_>]) {
        if let Some((name, text)) = self.prepared.as_ref().map(|prepared| attachment(prepared, references)) {
            self.link.send_file(name, Role::Source, text.as_bytes());
        }
    }
}

/// The extension and the text of the case's file, which has been parsed already.
fn file(task: &Task) -> (String, String) {
    let path = Path::new(&task.path);
    let bytes = task.text.clone().map_or_else(|| fs::read(path).unwrap_or_default(), String::into_bytes);
    let text = files::shader_text(&bytes).unwrap_or_default();
    (path.extension().unwrap_or_default().to_string_lossy().to_lowercase(), text)
}
