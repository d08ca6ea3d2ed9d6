//! The CPU engine as one of the many devices that the specifications allow. Running a script on it again and again shows
//! which results every device must agree on, and how closely.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use shaderproof_translator::ir::Scalar;

use super::contention::Contention;
use super::undefined::Origin;
use super::{UndefinedBehaviour, requirements, session};
use crate::engine::{Engine, EngineError, RoutedProgram, Session};
use crate::script::{Script, Stage};

/// The sizes of subgroups in turn, from the second run on.
const SUBGROUP_SIZES: [usize; 5] = [4, 64, 8, 16, 32];

/// Runs one script many times with interpreted shaders.
///
/// The first run rounds as [`CpuEngine`](super::CpuEngine) does. Each later one errs in its own way by as much as Vulkan
/// lets a device, has another size of subgroups, and treats what the first found invocations to contend for as undefined.
/// In every run, an undefined value that only reaches an output leaves garbage there.
#[derive(Debug)]
pub struct DisturbedEngine {
    pub(super) step_limit: u64,
    /// The stage whose instructions are counted.
    pub(super) stage: Stage,
    runs: u64,
    /// Counts workgroups, and the batches of other stages.
    pub(super) group: Cell<u32>,
    garbage: Cell<u64>,
    pub(super) has_latitude: Cell<bool>,
    pub(super) undefined: RefCell<Option<UndefinedBehaviour>>,
    /// For each instruction that takes a step, whether it has run.
    pub(super) executed: RefCell<Vec<Option<bool>>>,
    pub(super) contention: RefCell<Contention>,
    /// The addresses in buffers that hold garbage from this command, with the cause.
    pub(super) spoiled: RefCell<BTreeMap<u64, Origin>>,
}

impl DisturbedEngine {
    /// One that watches the shader of `stage`, and gives up on a batch after `step_limit` steps.
    pub fn new(stage: Stage, step_limit: u64) -> Self {
        Self {
            step_limit,
            stage,
            runs: 0,
            group: Cell::default(),
            garbage: Cell::default(),
            has_latitude: Cell::default(),
            undefined: RefCell::default(),
            executed: RefCell::default(),
            contention: RefCell::default(),
            spoiled: RefCell::default(),
        }
    }

    /// Whether a run has met anything that another might do differently.
    pub fn has_latitude(&self) -> bool {
        self.has_latitude.get() || self.is_contended()
    }

    /// Whether invocations used the same memory in an order that nothing fixes.
    pub fn is_contended(&self) -> bool {
        self.contention.borrow().is_contended()
    }

    /// The first undefined value that left garbage in an output.
    pub fn undefined(&self) -> Option<UndefinedBehaviour> {
        self.undefined.borrow().clone()
    }

    /// Whether each of the watched shader's instructions ran in the first run.
    pub fn coverage(&self) -> Vec<bool> {
        self.executed.borrow().iter().flatten().copied().collect()
    }

    /// Starts a draw or a dispatch, in which an address may be another buffer's than before.
    pub(super) fn enter(&self, command: u32) {
        self.contention.borrow_mut().enter(command);
        self.spoiled.borrow_mut().clear();
    }

    pub(super) fn is_first_run(&self) -> bool {
        self.runs == 1
    }

    pub(super) fn subgroup_size(&self) -> Option<usize> {
        self.runs.checked_sub(2).map(|run| SUBGROUP_SIZES[run as usize % SUBGROUP_SIZES.len()])
    }

    /// Random bits, which are the same for the same `key` throughout a run, so that invocations that agree still do.
    pub(super) fn random(&self, key: u64) -> u64 {
        fastrand::Rng::with_seed(fastrand::Rng::with_seed(key).u64(..) ^ self.runs << 32).u64(..)
    }

    /// 1 or -1, by [`Self::random`].
    pub(super) fn sign(&self, key: u64) -> f64 {
        if self.random(key) & 1 == 0 { 1.0 } else { -1.0 }
    }

    /// A value that is unlike any other run's. Half the floats stay near the range that images clamp to, and the others
    /// are too large for a sum to swallow.
    pub(super) fn garbage(&self, scalar: Scalar) -> u64 {
        self.has_latitude.set(true);
        let bits = self.random(self.garbage.replace(self.garbage.get() + 1));
        match scalar {
            Scalar::Bool => bits & 1,
            _ if scalar.is_float() => {
                let large = if scalar.bits() > 16 { 1e30 } else { 3e4 };
                scalar.encode(((bits % 3001) as f64 / 1000.0 - 1.0) * if bits >> 63 == 0 { 1.0 } else { large })
            }
            // Narrow formats saturate.
            _ => bits.unbounded_shr(bits as u32 % 4 * 60) & scalar.mask() ^ bits >> 32 & 3,
        }
    }
}

impl Engine for DisturbedEngine {
    fn check(&self, script: &Script) -> Result<(), EngineError> {
        requirements::check(script)
    }

    fn begin<'a>(
        &'a mut self,
        script: &'a Script,
        programs: &'a [RoutedProgram],
    ) -> Result<Box<dyn Session + 'a>, EngineError> {
        self.runs += 1;
        self.group.set(0);
        Ok(session::begin(script, programs, Some(self)))
    }
}
