//! One case inside a worker: parse, route, execute, and compare with the references.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::engines::Engines;
use super::link::Link;
use super::references;
use crate::engine::{Engine, EngineError, RoutedProgram, Session};
use crate::execute::{ReadOutputs, execute};
use crate::outcome::{Step, Stop};
use crate::route::{EmittedShader, Router};
use crate::run::protocol::{Findings, Purpose, Reply, Task};
use crate::script::{self, Script};
use crate::suite::file_stem;

pub(super) fn run(task: &Task, router: &mut Router, engines: &mut Engines, link: &Link) -> Findings {
    let mut attempt = Attempt { task, link, findings: Findings::default() };
    let stop = attempt.run(router, engines).err();
    Findings { stop, ..attempt.findings }
}

struct Attempt<'a> {
    task: &'a Task,
    link: &'a Link,
    findings: Findings,
}

impl Attempt<'_> {
    fn run(&mut self, router: &mut Router, engines: &mut Engines) -> Result<(), Stop> {
        self.link.send(&Reply::Step(Step::Parse));
        let scripts = script::load(Path::new(&self.task.path), Path::new(&self.task.suite_root))?;
        let [script] = scripts.as_slice() else {
            return Err(Stop::fail(Step::Parse, format!("expected one case in the file, not {}", scripts.len())));
        };
        if script.shaders.is_empty() && script.commands.is_empty() {
            return Err(Stop::fail(Step::Parse, format!("{}:1: the case has nothing to run", script.path.display())));
        }
        let engine = engines.of(self.task.target).map_err(|reason| Stop::fail(Step::Pipeline, reason))?;
        engine.check(script)?;

        let routed = router.route(script, self.task.target, &mut |step| self.link.send(&Reply::Step(step)));
        // They go now, so that the runner has them if the driver crashes.
        routed.emitted.iter().for_each(|shader| self.send_shader(shader));
        let programs = routed.programs?;

        let execution = execute(script, &programs, &mut Announcing { engine, link: self.link }, ReadOutputs::Yes);
        self.findings.checks = execution.checks;
        self.findings.outputs = execution.outputs.iter().map(|output| (output.name.clone(), output.hash())).collect();
        if let Some(mismatch) = &execution.mismatch {
            references::send_evidence(mismatch, self.link);
        }
        execution.result?;

        self.link.send(&Reply::Step(Step::Compare));
        let wanted = references::wanted(self.task, &execution.outputs)?;
        self.findings.checks += wanted.len();
        match &self.task.purpose {
            Purpose::Judge => references::judge(&wanted, Path::new(&self.task.reference_folder), self.link),
            Purpose::Confirm(folder) => references::judge(&wanted, Path::new(folder), self.link),
            Purpose::Capture => references::capture(&wanted, self.link),
        }
    }

    fn send_shader(&mut self, EmittedShader { name, extension, bytes }: &EmittedShader) {
        let stem = file_stem(name);
        let mut name = format!("{stem}.{extension}");
        // One source is translated again for each entry point or specialization.
        for copy in 2.. {
            if !self.findings.shaders.contains_key(&name) {
                break;
            }
            name = format!("{stem}.{copy}.{extension}");
        }
        self.findings.shaders.insert(name.clone(), xxh3_64(bytes));
        self.link.send_file(name, bytes);
    }
}

/// Tells the runner which of the engine's steps is under way.
struct Announcing<'a> {
    engine: &'a mut dyn Engine,
    link: &'a Link,
}

impl Engine for Announcing<'_> {
    fn check(&self, script: &Script) -> Result<(), EngineError> {
        self.engine.check(script)
    }

    fn begin<'a>(
        &'a mut self,
        script: &'a Script,
        programs: &'a [RoutedProgram],
    ) -> Result<Box<dyn Session + 'a>, EngineError> {
        self.link.send(&Reply::Step(Step::Pipeline));
        let session = self.engine.begin(script, programs)?;
        self.link.send(&Reply::Step(Step::Execute));
        Ok(session)
    }
}
