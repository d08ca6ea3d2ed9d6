//! Runs batches of a shader that is written for one invocation, which suspends itself where it needs the others.

use smallvec::SmallVec;

use super::batch::each;
use super::{At, Batch, Collective, Executor, Interpolator, LANES, Mask, Progress, Vector};
use crate::engine::EngineError;

/// A shader whose invocations run one at a time. Values are as [`Varying`](super::Varying) describes them.
///
/// An `id` is below the size of the workgroup rounded up to [`LANES`], or below [`LANES`] in other stages. It is used
/// again once its invocation has ended.
pub trait Invocations {
    /// A new workgroup starts. Its memory is the shader's to keep.
    fn begin_workgroup(&mut self) {}

    /// Runs an invocation up to its first event. A helper must write to no buffer or image.
    fn start(&mut self, id: usize, inputs: &[u64], is_helper: bool) -> Result<Event, EngineError>;

    /// Gives an invocation the answer to its last event, and runs it up to the next.
    fn resume(&mut self, id: usize, answer: Vector) -> Result<Event, EngineError>;

    /// The outputs of the invocation whose event was just [`Event::Finished`].
    fn outputs(&mut self, id: usize, outputs: &mut [u64]);
}

/// Where an invocation is. Those at the same position are active together, and the least position goes first.
///
/// So that invocations meet again after a branch, numbers must rise in the order of the source. The position is exact
/// if it has, from the outside in, the number of each call and loop around the operation, each loop's iteration after
/// the loop's number, and last the operation's own number.
pub type Position = SmallVec<[u32; 6]>;

/// Why an invocation has stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// It has ended.
    Finished,
    /// It has ended without outputs: by a discard, or as the helper that it was demoted to.
    Discarded,
    /// It waits for its whole workgroup.
    Barrier,
    /// It waits for the result of a subgroup operation or a derivative. An undefined result is zero.
    Collective {
        /// Where it is.
        position: Position,
        /// What to do.
        operation: Collective,
        /// The first operand, with zeros after its last component.
        value: Vector,
        /// The second operand, if it is a lane, a mask, a distance, a direction or a bit's index.
        argument: u32,
    },
    /// It waits for inputs at another place in its pixel.
    Interpolate {
        /// The index of the first in [`Interface::inputs`](super::Interface::inputs).
        first: usize,
        /// How many follow one another there: at most 4.
        count: usize,
        /// The place.
        at: At,
    },
}

/// The [`Executor`] of a shader whose invocations run one at a time.
pub struct Lockstep<T> {
    invocations: T,
    /// What each lane of the running batch waits for.
    events: Vec<Event>,
    /// For each batch of the workgroup, the lanes at a barrier.
    at_barrier: Vec<Mask>,
    values: Vec<u64>,
}

impl<T: Invocations> Lockstep<T> {
    /// One that runs `invocations`.
    pub fn new(invocations: T) -> Self {
        Self { invocations, events: vec![Event::Finished; LANES], at_barrier: Vec::new(), values: Vec::new() }
    }

    /// Deals with what one lane can do alone, and returns the lane as a set if it then waits for its subgroup.
    fn settle(
        &mut self,
        batch: &mut Batch,
        lane: usize,
        mut event: Event,
        interpolator: Option<&dyn Interpolator>,
    ) -> Result<Mask, EngineError> {
        let id = batch.index * LANES + lane;
        loop {
            match event {
                Event::Finished => {
                    self.values.resize(batch.outputs.len(), 0);
                    self.invocations.outputs(id, &mut self.values);
                    batch.outputs.iter_mut().zip(&self.values).for_each(|(row, &bits)| row.set(lane, bits));
                }
                Event::Discarded => batch.helpers |= 1 << lane,
                Event::Barrier => self.at_barrier[batch.index] |= 1 << lane,
                Event::Collective { .. } => {
                    self.events[lane] = event;
                    return Ok(1 << lane);
                }
                Event::Interpolate { first, count, at } => {
                    let one = |index| {
                        interpolator.filter(|_| index < count).map(|it| it.interpolate(first + index, lane, at))
                    };
                    event = self.invocations.resume(id, std::array::from_fn(|index| one(index).unwrap_or(0)))?;
                    continue;
                }
            }
            return Ok(0);
        }
    }

    /// Answers the lanes that wait for their subgroup, until none does.
    fn converge(
        &mut self,
        batch: &mut Batch,
        mut waiting: Mask,
        interpolator: Option<&dyn Interpolator>,
    ) -> Result<Progress, EngineError> {
        while waiting != 0 {
            let request = |lane: usize| match &self.events[lane] {
                Event::Collective { position, operation, value, argument } => {
                    ((position, *operation), *value, *argument)
                }
                _ => unreachable!("only a collective operation makes a lane wait"),
            };
            let Some(first) = each(waiting).map(|lane| request(lane).0).min_by_key(|first| first.0) else { break };
            let active = each(waiting).filter(|&lane| request(lane).0 == first).fold(0, |set, lane| set | 1 << lane);
            let mut answers = [[0; 4]; LANES];
            let (value, argument) = (|lane| request(lane).1, |lane| request(lane).2);
            first.1.run(active, batch.subgroup_size, value, argument, |lane, result| {
                answers[lane] = result.map_or([0; 4], |(answer, _)| answer);
            });
            waiting &= !active;
            for lane in each(active) {
                let event = self.invocations.resume(batch.index * LANES + lane, answers[lane])?;
                waiting |= self.settle(batch, lane, event, interpolator)?;
            }
        }
        Ok(if self.at_barrier[batch.index] == 0 { Progress::Finished } else { Progress::Barrier(None) })
    }
}

impl<T: Invocations> Executor for Lockstep<T> {
    fn begin_workgroup(&mut self) {
        self.invocations.begin_workgroup();
    }

    fn start(&mut self, batch: &mut Batch, interpolator: Option<&dyn Interpolator>) -> Result<Progress, EngineError> {
        self.at_barrier.resize(self.at_barrier.len().max(batch.index + 1), 0);
        let mut waiting = 0;
        for lane in each(batch.lanes) {
            self.values.clear();
            self.values.extend(batch.inputs.iter().map(|row| row.value(lane).unwrap_or(0)));
            let is_helper = batch.helpers & 1 << lane != 0;
            let event = self.invocations.start(batch.index * LANES + lane, &self.values, is_helper)?;
            waiting |= self.settle(batch, lane, event, interpolator)?;
        }
        self.converge(batch, waiting, interpolator)
    }

    fn resume(&mut self, batch: &mut Batch) -> Result<Progress, EngineError> {
        let mut waiting = 0;
        for lane in each(std::mem::take(&mut self.at_barrier[batch.index])) {
            let event = self.invocations.resume(batch.index * LANES + lane, [0; 4])?;
            waiting |= self.settle(batch, lane, event, None)?;
        }
        self.converge(batch, waiting, None)
    }
}
