//! Runs steps on the batches of a draw or a dispatch.

mod arithmetic;
mod control;
mod disturb;
mod images;
mod memory;
mod shared;

use shaderproof_translator::ir::BuiltIn;

use self::shared::SharedMemory;
use super::code::{Action, BindingKind, Code, DESCRIPTOR, Register};
use crate::engine::EngineError;
use crate::engine::cpu::batch::each;
use crate::engine::cpu::undefined::{Origin, Site};
use crate::engine::cpu::{
    Batch, Consequence, Executor, Interpolator, LANES, Mask, Progress, Resource, Resources, Row, Slot, UndefinedKind,
};

/// The state of one batch.
struct Thread {
    rows: Vec<Row>,
    /// The lanes that wait at each label, or the iterations of a loop.
    labels: Vec<Mask>,
    /// The step that made each call, and the lanes that did.
    calls: Vec<(usize, Mask)>,
    next: usize,
    active: Mask,
    /// The lanes that have not been discarded.
    live: Mask,
    steps: u64,
    /// The barriers that it has passed.
    barriers: u32,
}

pub(super) struct Machine<'a> {
    code: &'a Code,
    resources: &'a Resources<'a>,
    /// Every descriptor that the shader can reach.
    descriptors: Vec<Resource<'a>>,
    /// Whether a [`DisturbedEngine`](crate::engine::cpu::DisturbedEngine) must see each access to each of them.
    watched: Vec<bool>,
    /// The registers that tell where a binding's descriptors are.
    bound: Vec<(Register, Result<u64, Origin>)>,
    threads: Vec<Thread>,
    shared: SharedMemory,
    step_limit: u64,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, resources: &'a Resources<'a>, step_limit: u64) -> Result<Self, EngineError> {
        let (mut descriptors, mut watched, mut bound) = (Vec::new(), Vec::new(), Vec::new());
        // Variables at one binding get the same addresses.
        let mut firsts = Vec::new();
        let pushed = [Resource::Buffer(resources.push_constants)];
        for binding in &code.bindings {
            let elements = binding.place.map_or(&pushed[..], |(set, binding)| resources.get(set, binding));
            let fits = |element: &Resource<'_>| match binding.kind {
                BindingKind::Buffer => matches!(element, Resource::Buffer(_)),
                BindingKind::Image => matches!(element, Resource::Image(..)),
                BindingKind::Sampler => matches!(element, Resource::Sampler(_) | Resource::Image(_, Some(_))),
                // A texel buffer has no sampler, though GLSL's type for it says so.
                BindingKind::SampledImage => matches!(element, Resource::Image(..)),
            };
            if let Some((set, number)) =
                binding.place.filter(|_| elements.len() < binding.least || !elements.iter().all(fits))
            {
                let fault =
                    if elements.iter().all(fits) { "too few descriptors" } else { "another kind of descriptor" };
                let name = &binding.name;
                return Err(EngineError::Pipeline(format!("set {set}, binding {number} has {fault} for `{name}`")));
            }
            let known = firsts.iter().find(|&&(place, _)| place == binding.place).map(|&(_, first)| first);
            bound.push((binding.address, Ok(known.unwrap_or(descriptors.len()) as u64 * DESCRIPTOR)));
            bound.push((binding.count, Ok(elements.len() as u64)));
            if known.is_none() {
                firsts.push((binding.place, descriptors.len()));
                descriptors.extend_from_slice(elements);
                watched.resize(descriptors.len(), binding.is_storage_buffer && resources.disturbance.is_some());
            }
        }
        if let Some(engine) = resources.disturbance.filter(|engine| engine.stage == code.stage) {
            let mut executed = engine.executed.borrow_mut();
            executed.resize(code.instructions.len(), None);
            for step in code.steps.iter().filter(|step| !matches!(step.action, Action::Control { .. })) {
                executed[step.instruction as usize].get_or_insert(false);
            }
        }
        Ok(Self {
            code,
            resources,
            descriptors,
            watched,
            bound,
            threads: Vec::new(),
            shared: SharedMemory::new(code),
            step_limit: resources.disturbance.map_or(step_limit, |engine| engine.step_limit),
        })
    }

    fn run(&mut self, batch: &mut Batch, interpolator: Option<&dyn Interpolator>) -> Result<Progress, EngineError> {
        let Self { code, resources, descriptors, watched, threads, shared, step_limit, .. } = self;
        let (thread, step_limit) = (&mut threads[batch.index], *step_limit);
        let mut running = Running {
            code,
            resources,
            descriptors,
            watched,
            shared,
            step_limit,
            thread,
            batch,
            interpolator,
            instruction: 0,
        };
        if let Some(engine) = resources.disturbance.filter(|_| running.thread.steps == 0) {
            running.disturb_inputs(engine);
        }
        running.run()
    }
}

impl Executor for Machine<'_> {
    fn begin_workgroup(&mut self) {
        self.shared.begin_workgroup(self.code);
        self.resources.disturbance.iter().for_each(|engine| engine.group.set(engine.group.get() + 1));
    }

    fn start(&mut self, batch: &mut Batch, interpolator: Option<&dyn Interpolator>) -> Result<Progress, EngineError> {
        let code = self.code;
        if self.threads.len() <= batch.index {
            let (mut rows, labels) = (vec![Row::ZERO; code.registers], vec![0; code.labels]);
            code.constants
                .iter()
                .chain(&self.bound)
                .for_each(|&(register, value)| rows[register.index()].fill_value(value));
            self.threads.push(Thread {
                rows,
                labels,
                calls: Vec::new(),
                next: 0,
                active: 0,
                live: 0,
                steps: 0,
                barriers: 0,
            });
        }
        let thread = &mut self.threads[batch.index];
        (thread.next, thread.active, thread.live, thread.steps, thread.barriers) =
            (code.start, batch.lanes, batch.lanes, 0, 0);
        for (&(register, instruction), given) in code.inputs.iter().zip(&batch.inputs) {
            let row = &mut thread.rows[register.index()];
            match given.value(0) {
                Err(Origin::UNSUPPLIED) => row.fill_value(Err(Origin::new(
                    UndefinedKind::Uninitialised,
                    Site { stage: code.stage, instruction },
                ))),
                _ => row.copy(given),
            }
        }
        self.run(batch, interpolator)
    }

    fn resume(&mut self, batch: &mut Batch) -> Result<Progress, EngineError> {
        self.threads[batch.index].barriers += 1;
        self.run(batch, None)
    }
}

/// A batch while it runs.
struct Running<'r, 'a> {
    code: &'a Code,
    resources: &'a Resources<'a>,
    descriptors: &'r [Resource<'a>],
    watched: &'r [bool],
    shared: &'r mut SharedMemory,
    step_limit: u64,
    thread: &'r mut Thread,
    batch: &'r mut Batch,
    interpolator: Option<&'r dyn Interpolator>,
    /// That of the current step.
    instruction: u32,
}

impl Running<'_, '_> {
    fn run(&mut self) -> Result<Progress, EngineError> {
        let (code, disturbance) = (self.code, self.resources.disturbance);
        while let Some(step) = code.steps.get(self.thread.next) {
            self.thread.next += 1;
            self.thread.steps += 1;
            self.instruction = step.instruction;
            match step.action {
                Action::Compute { ref operation, result, operands } => self.compute(operation, result, operands),
                Action::Select { result, operands } => self.select(result, operands),
                Action::Whole { op, ty, result, ref operands } => self.whole(op, ty, result, operands),
                Action::Index { result, base, index, stride, length } => {
                    self.index(result, [base, index.0, length], index.1, stride)
                }
                Action::Copy { to, from } => self.copy(to, from),
                Action::Read { result, variable } => self.read(result, variable),
                Action::Assign { variable, value, is_local } => self.assign(variable, value, is_local),
                Action::Forget { first, count } => self.forget(first, count),
                Action::Load { ref place, result } => self.load(place, result),
                Action::Store { ref place, ref values } => self.store(place, values)?,
                Action::Atomic(ref atomic) => self.atomic(atomic)?,
                Action::ArrayLength { result, address, stride } => self.array_length(result, address, stride),
                Action::Collective(ref step) => self.collective(step),
                Action::Image(ref step) => self.image(step)?,
                Action::Interpolate { op, result, address, argument } => {
                    self.interpolate(op, result, address, argument)
                }
                Action::Clock { result } => {
                    self.thread.rows[result.index()].fill(self.thread.steps & u64::from(u32::MAX))
                }
                Action::IsHelper { result } => self.set_to_helpers(result),
                Action::Demote => self.demote(),
                Action::Fence { semantics, is_subgroup_barrier } => {
                    each(self.thread.active)
                        .for_each(|lane| self.shared.fence(self.accessor(lane), semantics, is_subgroup_barrier));
                }
                Action::WorkgroupBarrier => return self.barrier(),
                Action::Control { ref control, idle } => self.control(control, idle)?,
            }
            if let Some(engine) = disturbance {
                self.disturb(engine, step);
            }
        }
        for (row, (register, _)) in self.batch.outputs.iter_mut().zip(&code.outputs) {
            row.copy(&self.thread.rows[register.index()]);
        }
        if self.resources.spills {
            self.disturb_outputs()?;
        }
        Ok(Progress::Finished)
    }

    #[inline]
    fn row(&self, register: Register) -> &Row {
        &self.thread.rows[register.index()]
    }

    fn site(&self) -> Site {
        Site { stage: self.code.stage, instruction: self.instruction }
    }

    /// What the current step gives when it does something undefined.
    fn origin(&self, kind: UndefinedKind) -> Origin {
        Origin::new(kind, self.site())
    }

    /// The error for an undefined value that matters in the current step.
    fn matters(&self, origin: Origin, consequence: Consequence) -> EngineError {
        self.resources.report(origin, consequence, (consequence != Consequence::Itself).then(|| self.site()))
    }

    /// The active lanes that may write to buffers and images.
    fn writers(&self) -> Mask {
        self.thread.active & !self.batch.helpers
    }

    fn set_to_helpers(&mut self, register: Register) {
        self.thread.rows[register.index()].fill_with(LANES, |lane| self.batch.helpers >> lane & 1);
    }

    fn demote(&mut self) {
        self.batch.helpers |= self.thread.active;
        let mut inputs = self.code.interface.inputs.iter().zip(&self.code.inputs);
        if let Some((_, &(register, _))) =
            inputs.find(|(input, _)| input.slot == Slot::BuiltIn(BuiltIn::HelperInvocation, 0))
        {
            self.set_to_helpers(register);
        }
    }

    /// Sets `count` results for each active lane, from what `compute` makes of the lane. It is called once if all of
    /// `operands` and any others that it reads are uniform, and not for a lane in which one of `operands` is undefined.
    #[inline]
    fn map_lanes<T: AsRef<[u64]>>(
        &mut self,
        operands: impl Iterator<Item = Register> + Clone,
        others_agree: bool,
        (result, count): (Register, usize),
        compute: impl Fn(&Self, usize) -> Result<T, Origin>,
    ) {
        let active = self.thread.active;
        let is_uniform =
            active.is_power_of_two() || others_agree && operands.clone().all(|operand| self.row(operand).is_uniform);
        let undefined = operands.clone().fold(0, |lanes, operand| lanes | self.row(operand).undefined);
        for lane in each(active).take(if is_uniform { 1 } else { usize::MAX }) {
            let defined = match undefined >> lane & 1 {
                0 => Ok(()),
                _ => operands.clone().try_for_each(|operand| self.row(operand).value(lane).map(drop)),
            };
            let values = defined.and_then(|()| compute(self, lane));
            for (index, row) in self.thread.rows[result.index()..][..count].iter_mut().enumerate() {
                let value = values.as_ref().map(|values| values.as_ref()[index]).map_err(|&origin| origin);
                if is_uniform { row.fill_value(value) } else { row.overwrite(lane, value) }
            }
        }
    }
}
