//! Walking a script's commands over an engine.

mod memory;
mod observe;
mod opengl;
#[cfg(test)]
mod tests;

use self::memory::Memory;
pub use self::observe::{observe, observe_on_opengl};
pub use self::opengl::execute_on_opengl;
use crate::compare::{self, Mismatch, Output};
use crate::engine::{Engine, RoutedProgram, Session};
use crate::outcome::{Step, Stop};
use crate::script::{Action, BufferId, Check, Command, PipelineId, Probe, Script, Usage};

/// Whether to hand back the final contents of what the case wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadOutputs {
    /// Read only what the script's checks need.
    No,
    /// Fill [`Execution::outputs`].
    Yes,
    /// Fill it with just this buffer, and leave the script's last command, which is a check, out.
    Unjudged(BufferId),
}

/// What came of running a script.
#[derive(Debug)]
pub struct Execution {
    /// Fine if every command ran and every check held.
    pub result: Result<(), Stop>,
    /// How many checks were judged, a failed one included.
    pub checks: usize,
    /// Each attachment and writable buffer or image, as it was at the end or at the failed check.
    pub outputs: Vec<Output>,
    /// The failed check's evidence.
    pub mismatch: Option<Mismatch>,
}

/// Runs `script` up to its first error or failed check. `programs` runs parallel to [`Script::programs`].
pub fn execute(script: &Script, programs: &[RoutedProgram], engine: &mut dyn Engine, read: ReadOutputs) -> Execution {
    let session = match engine.begin(script, programs) {
        Ok(session) => session,
        Err(error) => return Execution { result: Err(error.into()), checks: 0, outputs: Vec::new(), mismatch: None },
    };
    let is_output = |id: &BufferId| match read {
        ReadOutputs::No => false,
        ReadOutputs::Yes => script[*id].usage.intersects(Usage::WRITABLE) && !script[*id].is_multisampled(),
        ReadOutputs::Unjudged(only) => *id == only,
    };
    let count = script.commands.len().saturating_sub(matches!(read, ReadOutputs::Unjudged(_)).into());
    let wanted: Vec<_> = (0..script.buffers.len()).map(BufferId).filter(is_output).collect();
    let mut executor = Executor { script, session, memory: Memory::new(script), checks: 0, mismatch: None };
    let mut result = executor.run(&script.commands[..count], &wanted);
    let mut outputs = Vec::new();
    if result.is_ok() || executor.mismatch.is_some() {
        // An error of the device outranks the wrong result that it may have caused.
        match executor.finish(&wanted) {
            Ok(contents) => outputs = contents,
            Err(stop) => result = Err(stop),
        }
    }
    Execution { result, checks: executor.checks, outputs, mismatch: executor.mismatch }
}

struct Executor<'a> {
    script: &'a Script,
    session: Box<dyn Session + 'a>,
    memory: Memory<'a>,
    checks: usize,
    mismatch: Option<Mismatch>,
}

impl Executor<'_> {
    /// `wanted_after` is what will be read once these commands are done.
    fn run(&mut self, commands: &[Command], wanted_after: &[BufferId]) -> Result<(), Stop> {
        let is_check = |command: &Command| matches!(command.action, Action::Check(_));
        let mut groups = commands.chunk_by(|first, second| is_check(first) && is_check(second)).peekable();
        while let Some(group) = groups.next() {
            if is_check(&group[0]) {
                // One wait for the device serves a whole run of checks.
                let mut wanted: Vec<_> = group.iter().flat_map(judged_buffers).flatten().collect();
                if groups.peek().is_none() {
                    wanted.extend(wanted_after);
                }
                self.memory.fetch(&wanted, &mut *self.session)?;
            }
            group.iter().try_for_each(|command| self.command(command))?;
        }
        Ok(())
    }

    fn command(&mut self, command: &Command) -> Result<(), Stop> {
        self.memory.prepare(&self.script.uses(&command.action), &mut *self.session)?;
        match &command.action {
            Action::Write { buffer, offset, bytes } => {
                self.memory.write(*buffer, *offset, bytes, &mut *self.session)?
            }
            Action::Copy { from, to } => {
                self.memory.fetch(&[*from], &mut *self.session)?;
                let bytes = self.memory.host(*from).to_vec();
                self.memory.write(*to, 0, &bytes, &mut *self.session)?;
            }
            Action::Clear(clear) => self.session.clear(clear)?,
            Action::Draw(draw) => {
                let push_constants = self.push_constants(draw.pipeline)?;
                self.session.draw(draw, &push_constants)?;
            }
            Action::Dispatch(dispatch) => {
                let push_constants = self.push_constants(dispatch.pipeline)?;
                self.session.dispatch(dispatch, &push_constants)?;
            }
            Action::Check(check) => self.check(check, command.line)?,
            Action::Repeat { count, body } => (0..*count).try_for_each(|_| self.run(body, &[]))?,
        }
        Ok(())
    }

    fn push_constants(&mut self, pipeline: PipelineId) -> Result<Vec<u8>, Stop> {
        let Some(buffer) = self.script[pipeline].push_constants else { return Ok(Vec::new()) };
        self.memory.fetch(&[buffer], &mut *self.session)?;
        let mut bytes = self.memory.host(buffer).to_vec();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        Ok(bytes)
    }

    fn check(&mut self, check: &Check, line: u32) -> Result<(), Stop> {
        self.checks += 1;
        compare::judge(self.script, check, |id| self.memory.host(id)).map_err(|mismatch| {
            let stop = Stop::fail(Step::Compare, format_args!("{}:{line}: {mismatch}", self.script.path.display()));
            self.mismatch = Some(mismatch);
            stop
        })
    }

    fn finish(&mut self, wanted: &[BufferId]) -> Result<Vec<Output>, Stop> {
        self.memory.fetch(wanted, &mut *self.session)?;
        self.session.finish()?;
        Ok(wanted.iter().flat_map(|&id| Output::split(&self.script[id], self.memory.take(id))).collect())
    }
}

fn judged_buffers(command: &Command) -> [Option<BufferId>; 2] {
    match command.action {
        Action::Check(Check { buffer, probe: Probe::Buffer { other, .. } }) => [Some(buffer), Some(other)],
        Action::Check(Check { buffer, .. }) => [Some(buffer), None],
        _ => [None, None],
    }
}
