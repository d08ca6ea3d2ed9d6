//! One case inside a worker: parse, route, execute, and compare with the references.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt::Debug;
use std::path::Path;

use super::engines::Engines;
use super::export::Exporter;
use super::link::Link;
use super::memory::MemoryLimit;
use super::{inputs, references};
use crate::compare::Output;
use crate::digest::Digest;
use crate::engine::gl::{Compiler, ProgramSource};
use crate::engine::{Engine, EngineError, RoutedProgram, Session};
use crate::execute::{Execution, ReadOutputs, execute, execute_on_opengl, observe, observe_on_opengl};
use crate::outcome::{Step, Stop};
use crate::route::{EmittedShader, Route, Routed, RoutedCase, Router, Target, Translated, interpret};
use crate::run::Observation;
use crate::run::protocol::{Findings, Purpose, Reply, Task};
use crate::run::results::Role;
use crate::script::{CaseFile, ParseError, Script, Source, Test, opengl};
use crate::suite::{file_stem, references_version};

/// `setting` is the hash of all that is the same for each case of this worker.
pub(super) fn run(
    task: &Task,
    setting: Digest,
    file: &mut LastFile,
    router: &mut Router,
    engines: &mut Engines,
    link: &Link,
) -> Findings {
    let inputs =
        setting.and_digest(task.driver_settings).and_value(&(&task.member, task.route, task.purpose == Purpose::Keep));
    let (findings, exporter) = (Findings::default(), Exporter::new(task, link));
    let mut attempt = Attempt { task, link, router, engines, findings, inputs, sent: BTreeSet::new(), exporter };
    let stop = attempt.run(file).err();
    Findings { stop, ..attempt.findings }
}

/// The file of a worker's last case. Cases come in order, so that this is enough to parse each file once.
#[derive(Default)]
pub(super) struct LastFile(Option<(OsString, Result<CaseFile, ParseError>)>);

impl LastFile {
    fn load(&mut self, Task { path, text, suite_root, .. }: &Task) -> Result<&CaseFile, ParseError> {
        self.0.take_if(|(last, _)| last != path || text.is_some());
        let load = || match text {
            // No file has that name, so the next case is read anew.
            Some(text) => (OsString::new(), CaseFile::parse(text.as_bytes(), Path::new(path), Path::new(suite_root))),
            None => (path.clone(), CaseFile::load(Path::new(path), Path::new(suite_root))),
        };
        self.0.get_or_insert_with(load).1.as_ref().map_err(ParseError::clone)
    }
}

struct Attempt<'a> {
    task: &'a Task,
    link: &'a Link,
    router: &'a mut Router,
    engines: &'a mut Engines,
    findings: Findings,
    /// The hash of all that has a say in the result so far.
    inputs: Digest,
    /// The names of the shaders that the runner has been sent.
    sent: BTreeSet<String>,
    exporter: Exporter<'a>,
}

impl Attempt<'_> {
    fn run(&mut self, file: &mut LastFile) -> Result<(), Stop> {
        self.link.send(&Reply::Step(Step::Parse));
        if let Purpose::Study(seed) = self.task.purpose {
            let studies = crate::check::study(Path::new(&self.task.path), seed, self.router);
            let json = serde_json::to_vec(&studies).map_err(|error| Stop::fail(Step::Parse, error))?;
            self.link.send_file("studies.json".into(), Role::Actual, &json);
            return Ok(());
        }
        let file = file.load(self.task)?;
        let references = references_version(Path::new(&self.task.reference_folder), &self.task.references);
        let version = file.version().and_digest(references);
        self.link.send(&Reply::Read(version));
        self.inputs = self.inputs.and_digest(version);
        let outputs = match &*file.case(self.task.member.as_deref())? {
            Test::Vulkan(script) => self.vulkan_style(script),
            Test::OpenGl(case) => self.opengl_style(case),
        };
        self.exporter.consult(self.router, self.engines);
        let outputs = outputs?;
        if self.findings.reused { Ok(()) } else { self.references(&outputs) }
    }

    /// Adds the last of the inputs, which is what the engine would load, and tells whether the runner has their result.
    fn is_known(&mut self, programs: &impl Debug) -> bool {
        // It emits no code to compare.
        if self.task.route.target == Target::Reference {
            return false;
        }
        self.findings.inputs = Some(self.inputs.and_value(programs));
        self.findings.reused = self.findings.inputs == self.task.known_inputs;
        self.findings.reused
    }

    fn vulkan_style(&mut self, script: &Script) -> Result<Vec<Output>, Stop> {
        if script.shaders.is_empty() && script.commands.is_empty() {
            return Err(Stop::fail(Step::Parse, format!("{}:1: the case has nothing to run", script.path.display())));
        }
        self.engine()?.check(script)?;
        self.send_sources_of(script);
        let route = self.task.route;
        let opengl = is_glsl(route).then(|| self.engines.for_glsl(route)).transpose()?.map(|driver| &*driver);
        let routed = self.router.route(script, route, opengl, &mut |step| self.link.send(&Reply::Step(step)));
        let programs = self.programs(script, routed)?;
        self.execute(script, &programs)
    }

    fn opengl_style(&mut self, case: &opengl::Case) -> Result<Vec<Output>, Stop> {
        let _limit = case.memory_limit.and_then(MemoryLimit::new);
        let outputs = match self.task.route.target {
            Target::Native => self.as_written(case),
            Target::Glsl | Target::Essl if self.task.route.emitter.is_none() => self.as_glsl(case),
            _ => self.as_script(case),
        };
        outputs.map_err(|stop| match self.findings.checks.checked_sub(1).and_then(|probe| case.meanings().nth(probe)) {
            Some(meaning) if stop.step == Step::Compare && !meaning.is_empty() => {
                Stop::fail(stop.step, format!("{}\n{meaning}", stop.cause))
            }
            _ => stop,
        })
    }

    fn as_written(&mut self, case: &opengl::Case) -> Result<Vec<Output>, Stop> {
        let (programs, sources) = self.router.originals(case, self.engines.opengl(case.profile)?)?;
        send_sources(self.link, sources);
        self.execute_on_opengl(case, &programs, Compiler::Driver)
    }

    fn as_glsl(&mut self, case: &opengl::Case) -> Result<Vec<Output>, Stop> {
        let (link, route) = (self.link, self.task.route);
        link.send(&Reply::Step(Step::Translate));
        let Translated { programs, sources, emitted } =
            self.router.translations(case, route, self.engines.for_glsl(route)?);
        send_sources(link, sources);
        emitted.iter().for_each(|shader| self.send_shader(shader));
        let Some(programs) = programs? else {
            self.findings.checks = 1;
            return Ok(Vec::new());
        };
        self.execute_on_opengl(case, &programs, Compiler::Translator)
    }

    fn execute_on_opengl(
        &mut self,
        case: &opengl::Case,
        programs: &[ProgramSource],
        compiler: Compiler,
    ) -> Result<Vec<Output>, Stop> {
        if self.is_known(&programs) {
            return Ok(Vec::new());
        }
        self.exporter.case(case, programs, compiler);
        let driver = match compiler {
            Compiler::Driver => self.engines.opengl(case.profile)?,
            Compiler::Translator => self.engines.for_translations(case.profile, programs)?,
        };
        if self.task.purpose == Purpose::Observe {
            let on_step = &mut |step| self.link.send(&Reply::Step(step));
            return Ok(hand_back(self.link, observe_on_opengl(case, programs, compiler, driver, on_step)?));
        }
        let execution =
            execute_on_opengl(case, programs, compiler, driver, &mut |step| self.link.send(&Reply::Step(step)));
        self.record(execution)
    }

    fn as_script(&mut self, case: &opengl::Case) -> Result<Vec<Output>, Stop> {
        let RoutedCase { script, routed, sources } =
            self.router.route_opengl(case, self.task.route, &mut |step| self.link.send(&Reply::Step(step)));
        send_sources(self.link, sources);
        let programs = self.programs(&script, routed)?;
        if script.commands.is_empty() {
            self.findings.checks = 1;
            return Ok(Vec::new());
        }
        self.engine()?.check(&script)?;
        self.inputs = self.inputs.and_digest(inputs::of_script(&script));
        self.execute(&script, &programs)
    }

    fn engine(&mut self) -> Result<&mut dyn Engine, Stop> {
        let is_interpreted = self.task.purpose == Purpose::Interpret;
        Ok(self.engines.of(if is_interpreted { Target::Reference.into() } else { self.task.route })?)
    }

    fn programs(&mut self, script: &Script, routed: Routed) -> Result<Vec<RoutedProgram>, Stop> {
        self.exporter.script(script, &routed, self.router);
        // They go now, so that the runner has them if the driver crashes.
        for EmittedShader { name, extension, bytes } in &routed.inputs {
            self.send(name, extension, Role::Source, bytes);
        }
        routed.emitted.iter().for_each(|shader| self.send_shader(shader));
        self.inputs = self.inputs.and_digest(routed.convention);
        routed.programs
    }

    fn execute(&mut self, script: &Script, programs: &[RoutedProgram]) -> Result<Vec<Output>, Stop> {
        if self.is_known(&programs) {
            return Ok(Vec::new());
        }
        let interpreted = (self.task.purpose == Purpose::Interpret).then(|| interpret(script, programs)).transpose()?;
        let programs = interpreted.as_deref().unwrap_or(programs);
        let (link, is_observed) = (self.link, self.task.purpose == Purpose::Observe);
        let mut engine = Announcing { link, engine: self.engine()? };
        if is_observed {
            return Ok(hand_back(link, observe(script, programs, &mut engine)?));
        }
        let execution = execute(script, programs, &mut engine, ReadOutputs::Yes);
        self.record(execution)
    }

    fn record(&mut self, execution: Execution) -> Result<Vec<Output>, Stop> {
        self.findings.checks = execution.checks;
        self.findings.outputs =
            execution.outputs.iter().map(|output| (output.name.clone(), Digest(output.hash()))).collect();
        if self.task.purpose == Purpose::Keep {
            references::keep(&execution.outputs, self.link);
        }
        if let Some(mismatch) = &execution.mismatch {
            references::send_evidence(mismatch, self.link);
        }
        execution.result.map(|()| execution.outputs)
    }

    fn references(&mut self, outputs: &[Output]) -> Result<(), Stop> {
        self.link.send(&Reply::Step(Step::Compare));
        let wanted = references::wanted(self.task, outputs)?;
        self.findings.checks += wanted.len();
        self.exporter.references(&wanted);
        let folder = match &self.task.purpose {
            Purpose::Judge | Purpose::Keep | Purpose::Interpret | Purpose::Observe | Purpose::Export => {
                &self.task.reference_folder
            }
            Purpose::Confirm(folder) => folder,
            Purpose::Study(_) => return Ok(()),
            Purpose::Capture => return references::capture(&wanted, self.link),
        };
        self.findings.distances = references::judge(&wanted, Path::new(folder), self.link)?;
        Ok(())
    }

    fn send_shader(&mut self, EmittedShader { name, extension, bytes }: &EmittedShader) {
        self.inputs = self.inputs.and(bytes);
        self.send(name, extension, Role::Emitted, bytes);
    }

    fn send_sources_of(&mut self, script: &Script) {
        for shader in &script.shaders {
            let (extension, bytes) = match &shader.source {
                Source::Glsl(text) => ("source.glsl", text.as_bytes()),
                Source::Hlsl(text) => ("source.hlsl", text.as_bytes()),
                Source::SpirvAssembly(text) => ("source.spvasm", text.as_bytes()),
                Source::Spirv(words) => ("source.spv", bytemuck::cast_slice(words)),
                Source::Tgsi(text) => ("source.tgsi", text.as_bytes()),
                Source::Linked => continue,
            };
            self.send(&shader.name, extension, Role::Source, bytes);
        }
    }

    fn send(&mut self, shader: &str, extension: &str, role: Role, bytes: &[u8]) {
        let stem = file_stem(shader);
        let mut name = format!("{stem}.{extension}");
        // One source is translated again for each entry point or specialization.
        for copy in 2.. {
            if self.sent.insert(name.clone()) {
                break;
            }
            name = format!("{stem}.{copy}.{extension}");
        }
        self.link.send_file(name, role, bytes);
    }
}

/// Such a case has no outputs besides.
fn hand_back(link: &Link, observation: Option<Observation>) -> Vec<Output> {
    observation.iter().for_each(|seen| link.send_file(seen.file_name(), Role::Actual, &seen.bytes));
    Vec::new()
}

fn send_sources(link: &Link, sources: Vec<EmittedShader>) {
    for EmittedShader { name, extension, bytes } in sources {
        link.send_file(format!("{name}.{extension}"), Role::Source, &bytes);
    }
}

fn is_glsl(route: Route) -> bool {
    matches!(route.target, Target::Glsl | Target::Essl)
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
