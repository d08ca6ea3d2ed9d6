//! Which lanes are active. Those that leave a branch, a loop or a function meet the others again at its end.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Running;
use crate::engine::EngineError;
use crate::engine::cpu::interpreter::code::{Action, Control, Label, Register};
use crate::engine::cpu::{BarrierSite, Consequence, Mask, Progress, UndefinedKind};

impl Running<'_, '_> {
    /// The active lanes in which a register that decides control flow holds `bits`.
    ///
    /// A helper's inputs lie outside its primitive, so it may meet undefined values that no pixel does. It then ends,
    /// which matters only if a derivative needs it.
    #[inline]
    fn holding(&mut self, register: Register, bits: u64) -> Result<Mask, EngineError> {
        let lost = self.row(register).undefined & self.thread.active & self.batch.helpers;
        self.thread.active &= !lost;
        self.thread.live &= !lost;
        let (row, active) = (self.row(register), self.thread.active);
        row.check(active).map_err(|origin| self.matters(origin, Consequence::ControlFlow))?;
        Ok(match row.is_uniform {
            true => active * u64::from(row.bits[0] == bits),
            false => active & row.bits.iter().rfold(0, |lanes, &own| lanes << 1 | u64::from(own == bits)),
        })
    }

    #[inline]
    fn park(&mut self, lanes: Mask, label: Label) {
        self.thread.labels[label.0] |= lanes;
        self.thread.active &= !lanes;
    }

    #[inline]
    pub(super) fn control(&mut self, control: &Control, mut idle: usize) -> Result<(), EngineError> {
        match *control {
            Control::Branch { condition, when, to } => {
                let lanes = self.holding(condition, when.into())?;
                self.park(lanes, to);
            }
            Control::Switch { selector, ref cases } => {
                for &(bits, label) in cases {
                    let lanes = self.holding(selector, bits)?;
                    self.park(lanes, label);
                }
            }
            Control::Jump(label) => self.park(self.thread.active, label),
            Control::Join(label) => self.thread.active |= std::mem::take(&mut self.thread.labels[label.0]),
            Control::Repeat { start, counter } => {
                self.check_steps()?;
                self.thread.labels[counter.0] += 1;
                self.thread.next = start;
            }
            Control::Leave { counter } => self.thread.labels[counter.0] = 0,
            Control::Call(start) => {
                self.check_steps()?;
                self.thread.calls.push((self.thread.next - 1, self.thread.active));
                self.thread.next = start;
            }
            Control::Return => {
                let (call, _) = self.thread.calls.pop().expect("a function is entered by a call");
                self.thread.next = call + 1;
                if let Action::Control { idle: after_call, .. } = self.code.steps[call].action {
                    idle = after_call;
                }
            }
            Control::Discard => {
                self.batch.helpers |= self.thread.active;
                self.thread.live &= !std::mem::take(&mut self.thread.active);
            }
            Control::Unreachable => {
                return Err(self.matters(self.origin(UndefinedKind::Unreachable), Consequence::Itself));
            }
        }
        if self.thread.active == 0 {
            self.thread.next = idle;
        }
        Ok(())
    }

    /// Only a loop or a call can make a shader long.
    #[inline]
    fn check_steps(&self) -> Result<(), EngineError> {
        if self.thread.steps <= self.step_limit {
            return Ok(());
        }
        let (place, limit) = (self.resources.locate(self.site()), self.step_limit);
        Err(EngineError::StepLimit(format!("{place}: the shader is still running here after {limit} steps")))
    }

    pub(super) fn barrier(&mut self) -> Result<Progress, EngineError> {
        if self.thread.active != self.batch.lanes {
            return Err(self.matters(self.origin(UndefinedKind::DivergentBarrier), Consequence::Itself));
        }
        // No lane waits at a label, so the labels hold nothing but the iterations of the open loops.
        let mut path = DefaultHasher::new();
        self.thread.labels.hash(&mut path);
        self.thread.calls.iter().for_each(|(step, _)| step.hash(&mut path));
        Ok(Progress::Barrier(Some(BarrierSite { instruction: self.instruction, path: path.finish() })))
    }
}
