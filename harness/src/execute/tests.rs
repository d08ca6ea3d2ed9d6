//! The executor, on an engine that keeps its memory on the host and logs each call.

use super::*;
use crate::engine::{EngineError, Place, Readback};
use crate::outcome::Cause;
use crate::script::testing::script;
use crate::script::{Clear, Dispatch, Draw};

/// A dispatch or draw adds one to every byte that it may write, and a clear sets them to its stencil value.
#[derive(Default)]
struct Counter {
    log: Vec<String>,
    error_at_finish: Option<EngineError>,
}

struct Counting<'a> {
    engine: &'a mut Counter,
    script: &'a Script,
    memory: Vec<(Place, Vec<u8>)>,
}

impl Engine for Counter {
    fn check(&self, _: &Script) -> Result<(), EngineError> {
        Ok(())
    }

    fn begin<'a>(&'a mut self, script: &'a Script, _: &[RoutedProgram]) -> Result<Box<dyn Session + 'a>, EngineError> {
        let mut memory = Vec::new();
        for (id, buffer) in (0..).map(BufferId).zip(&script.buffers) {
            memory.push((Place::Buffer(id), vec![0; buffer.size]));
            memory.extend(buffer.planes().into_iter().map(|(plane, at)| (Place::Image(id, plane), vec![0; at.len()])));
        }
        Ok(Box::new(Counting { engine: self, script, memory }))
    }
}

impl Counting<'_> {
    fn bytes(&mut self, place: Place) -> &mut [u8] {
        &mut self.memory.iter_mut().find(|held| held.0 == place).unwrap().1
    }

    fn name(&self, place: Place) -> String {
        match place {
            Place::Buffer(id) => self.script[id].name.clone(),
            Place::Image(id, plane) => format!("{}[{}]", self.script[id].name, plane.level),
        }
    }

    fn run(&mut self, entry: String, action: &Action, change: impl Fn(&mut u8)) -> Result<(), EngineError> {
        self.engine.log.push(entry);
        for (written, usage) in self.script.uses(action).into_iter().filter(|used| used.1.intersects(Usage::WRITABLE)) {
            for (place, bytes) in &mut self.memory {
                let (Place::Buffer(id) | Place::Image(id, _)) = *place;
                if id == written && matches!(place, Place::Buffer(_)) == usage.intersects(Usage::LINEAR) {
                    bytes.iter_mut().for_each(&change);
                }
            }
        }
        Ok(())
    }
}

impl Session for Counting<'_> {
    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), EngineError> {
        self.engine.log.push(format!("write {}", self.name(place)));
        self.bytes(place).copy_from_slice(bytes);
        Ok(())
    }

    fn clear(&mut self, clear: &Clear) -> Result<(), EngineError> {
        self.run("clear".into(), &Action::Clear(*clear), |byte| *byte = clear.stencil as u8)
    }

    fn draw(&mut self, draw: &Draw, _: &[u8]) -> Result<(), EngineError> {
        self.run("draw".into(), &Action::Draw(draw.clone()), |byte| *byte += 1)
    }

    fn dispatch(&mut self, dispatch: &Dispatch, pushed: &[u8]) -> Result<(), EngineError> {
        let entry = if pushed.is_empty() { "dispatch".into() } else { format!("dispatch {pushed:?}") };
        self.run(entry, &Action::Dispatch(*dispatch), |byte| *byte += 1)
    }

    fn read(&mut self, requests: &mut [Readback<'_>]) -> Result<(), EngineError> {
        let names: Vec<_> = requests.iter().map(|request| self.name(request.place)).collect();
        self.engine.log.push(format!("read {}", names.join(" ")));
        for request in requests {
            request.bytes.copy_from_slice(self.bytes(request.place));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        self.engine.error_at_finish.take().map_or(Ok(()), Err)
    }
}

/// `both` writes `five` and `zero`. The others use `image` as an attachment, as an image and as plain memory.
const DECLARATIONS: &str = "#!amber
SHADER vertex vs PASSTHROUGH
SHADER compute cs GLSL
unused
END
BUFFER five DATA_TYPE uint8 SIZE 2 FILL 5
BUFFER zero DATA_TYPE uint8 SIZE 2 FILL 0
BUFFER spare DATA_TYPE uint8 SIZE 2 FILL 0
IMAGE image FORMAT R8_UINT DIM_2D WIDTH 2 HEIGHT 1
IMAGE levels FORMAT R8_UINT MIP_LEVELS 2 DIM_2D WIDTH 2 HEIGHT 1 FILL 3
PIPELINE compute base
  ATTACH cs
END
DERIVE_PIPELINE both FROM base
  BIND BUFFER_ARRAY five zero AS storage DESCRIPTOR_SET 0 BINDING 0
END
DERIVE_PIPELINE reader FROM base
  BIND BUFFER five AS uniform DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER zero AS push_constant
END
DERIVE_PIPELINE as_memory FROM base
  BIND BUFFER image AS storage DESCRIPTOR_SET 0 BINDING 0
END
DERIVE_PIPELINE mipmapped FROM base
  BIND BUFFER levels AS storage_image DESCRIPTOR_SET 0 BINDING 0
END
PIPELINE graphics drawer
  ATTACH vs
  VERTEX_DATA spare LOCATION 0
  BIND BUFFER image AS color LOCATION 0
  FRAMEBUFFER_SIZE 2 1
END
";

fn run_on(engine: &mut Counter, commands: &str, read: ReadOutputs) -> Execution {
    execute(&script(&format!("{DECLARATIONS}{commands}")), &[], engine, read)
}

/// The engine's calls in a run that must pass.
#[track_caller]
fn calls(commands: &str) -> Vec<String> {
    let mut engine = Counter::default();
    assert_eq!(run_on(&mut engine, commands, ReadOutputs::No).result, Ok(()));
    engine.log
}

#[test]
fn data_goes_to_the_device_once_and_zeros_never() {
    assert_eq!(calls("RUN both 1 1 1\nRUN both 1 1 1"), ["write five", "dispatch", "dispatch"]);
}

#[test]
fn a_run_of_checks_shares_one_read() {
    let log = calls("RUN both 1 1 1\nEXPECT five IDX 0 EQ 6\nEXPECT zero IDX 0 EQ 1 1\nEXPECT five IDX 1 EQ 6");
    assert_eq!(log, ["write five", "dispatch", "read five zero"]);
}

#[test]
fn what_the_device_cannot_have_changed_is_not_read() {
    assert_eq!(calls("RUN reader 1 1 1\nEXPECT five IDX 0 EQ 5 5"), ["write five", "dispatch [0, 0, 0, 0]"]);
}

#[test]
fn push_constants_come_from_the_latest_contents() {
    assert_eq!(calls("RUN both 1 1 1\nRUN reader 1 1 1")[2..], ["read zero", "dispatch [1, 1, 0, 0]"]);
}

#[test]
fn a_copy_is_a_snapshot_that_reaches_the_device() {
    let log =
        calls("RUN both 1 1 1\nCOPY five TO zero\nRUN both 1 1 1\nEXPECT zero EQ_BUFFER five\nEXPECT zero IDX 0 EQ 7");
    assert!(log.contains(&"write zero".to_owned()), "{log:?}");
    calls("RUN both 1 1 1\nCOPY five TO spare\nRUN both 1 1 1\nEXPECT spare IDX 0 EQ 6 6\nEXPECT five IDX 0 EQ 7 7");
}

#[test]
fn contents_follow_a_buffer_between_image_and_memory() {
    let log = calls(
        "CLEAR_STENCIL drawer 8
         CLEAR drawer
         RUN as_memory 1 1 1
         RUN drawer DRAW_ARRAY AS POINT_LIST
         EXPECT image IDX 0 EQ 10 10",
    );
    let expected =
        ["clear", "read image[0]", "write image", "dispatch", "read image", "write image[0]", "draw", "read image[0]"];
    assert_eq!(log, expected);
}

#[test]
fn mip_levels_lie_one_after_another() {
    let log = calls("RUN mipmapped 1 1 1\nEXPECT levels IDX 0 EQ 4 4 1");
    assert_eq!(log, ["write levels[0]", "write levels[1]", "dispatch", "read levels[0] levels[1]"]);
}

#[test]
fn a_repeat_runs_and_checks_every_round() {
    let commands = "REPEAT 4\nRUN both 1 1 1\nEXPECT zero IDX 0 LT 9\nEND\nEXPECT zero IDX 0 EQ 4";
    let execution = run_on(&mut Counter::default(), commands, ReadOutputs::No);
    assert_eq!((execution.result, execution.checks), (Ok(()), 5));
    let execution = run_on(&mut Counter::default(), &commands.replace("LT 9", "LT 3"), ReadOutputs::No);
    assert_eq!((execution.result.unwrap_err().step, execution.checks), (Step::Compare, 3));
}

#[test]
fn a_failed_check_ends_the_case_with_its_line_and_the_outputs_so_far() {
    let execution =
        run_on(&mut Counter::default(), "RUN both 1 1 1\nEXPECT five IDX 1 EQ 5\nRUN both 1 1 1", ReadOutputs::Yes);
    let message = execution.result.unwrap_err().to_string();
    let line = DECLARATIONS.lines().count() + 2;
    assert!(message.starts_with(&format!("compare: case:{line}: `five` at byte 1 is 6 (0x06)")), "{message}");
    assert!(execution.mismatch.is_some());
    assert_eq!(execution.outputs.iter().map(|output| &output.bytes[..]).collect::<Vec<_>>(), [[6, 6], [1, 1]]);
}

#[test]
fn an_error_of_the_device_outranks_passed_and_failed_checks() {
    for expected in [6, 0] {
        let mut engine =
            Counter { error_at_finish: Some(EngineError::Validation("hazard".into())), ..Counter::default() };
        let execution =
            run_on(&mut engine, &format!("RUN both 1 1 1\nEXPECT five IDX 0 EQ {expected}"), ReadOutputs::No);
        assert_eq!(execution.result.unwrap_err().cause, Cause::Validation("hazard".into()));
    }
}
