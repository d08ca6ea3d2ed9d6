//! Switches: their cases, and the order in which those fall through.

use smallvec::SmallVec;

use super::structure::{Assignment, FrameIndex, Next, Role};
use super::{Meaning, Reader};
use crate::Result;
use crate::ir::{Case, Immediate, Op, Type, Value};

/// A switch's selector, its default, and each literal with its label.
type SwitchTargets<'a> = (u32, usize, Vec<(&'a [u32], usize)>);

/// A switch whose cases are being read.
struct Switch {
    value: Value,
    exit: Assignment,
    /// The frame that each case uses in turn.
    frame: FrameIndex,
    arms: Vec<Arm>,
}

/// One target of a switch.
struct Arm {
    label: usize,
    /// Whether the label starts a case. Otherwise it bounds this or an outer construct.
    is_own: bool,
    /// The label of the case that it falls into.
    next: Option<usize>,
    case: Case,
}

impl<'a> Reader<'a> {
    /// Reads the switch that ends the block `from`.
    pub(super) fn switch(&mut self, from: usize) -> Result<Next> {
        let mut switch = self.open_switch(from)?;
        for arm in &mut switch.arms {
            if arm.is_own { self.case(arm, switch.frame) } else { self.arm(arm.case.block, from, arm.label, None) }?;
        }
        self.close_switch(switch)
    }

    /// The operands of the `OpSwitch` that ends a block, whose literals are as wide as its selector.
    pub(super) fn switch_targets(&self, label: usize) -> Result<SwitchTargets<'a>> {
        let (&[selector, default], rest) = self.take(self.graph.labels[label].terminator.operands)?;
        let width = match self.meaning(selector) {
            Meaning::Value(value) => self.b.type_of(value).bits().div_ceil(32).max(1) as usize,
            Meaning::Phi(ty, _) => ty.bits().div_ceil(32).max(1) as usize,
            // Joins are sought before the selector is read, when only the labels can tell its width.
            _ if rest.len() % 2 == 0 && rest.iter().skip(1).step_by(2).all(|&id| self.label(id).is_ok()) => 1,
            _ => 2,
        };
        if rest.len() % (width + 1) != 0 {
            return Err(self.error("its literals and labels do not pair up"));
        }
        let listed = rest.chunks_exact(width + 1).map(|pair| Ok((&pair[..width], self.label(pair[width])?)));
        Ok((selector, self.label(default)?, listed.collect::<Result<_>>()?))
    }

    /// Places the switch, with an empty arm for each target. The phis of its own cases are written here.
    #[inline(never)]
    fn open_switch(&mut self, from: usize) -> Result<Switch> {
        let merge = self.graph.labels[from].merge.filter(|merge| merge.continuing.is_none());
        let merge = merge.ok_or_else(|| self.error("it has no OpSelectionMerge"))?;
        let exit = self.label(merge.block)?;
        let (selector, default, listed) = self.switch_targets(from)?;
        let selector = self.value(selector)?;
        let mut arms = Vec::<Arm>::new();
        let mut positions = rustc_hash::FxHashMap::default();
        let listed = listed.into_iter().map(|(literal, label)| (Some(literal), label));
        for (literal, label) in listed.chain([(None, default)]) {
            let position = *positions.entry(label).or_insert_with(|| {
                let case = Case {
                    values: SmallVec::new(),
                    is_default: false,
                    falls_through: false,
                    block: self.b.add_block(),
                };
                arms.push(Arm {
                    label,
                    is_own: label != exit && self.graph.labels[label].role.is_none(),
                    next: None,
                    case,
                });
                arms.len() - 1
            });
            match literal {
                Some(literal) => {
                    arms[position].case.values.push(self.scalar_constant(self.b.type_of(selector), literal)?)
                }
                None => arms[position].case.is_default = true,
            }
        }
        for arm in arms.iter().filter(|arm| arm.is_own) {
            self.branch(from, arm.label)?;
        }
        let value = self.b.emit(Op::Switch, Type::VOID, &[selector]);
        self.b.add_flags(value, merge.hints);
        let (exit, frame) = (self.assign(exit, Some(Role::Break(value))), self.push_frame());
        self.set_own_roles(&arms, Some(Role::End(frame)));
        Ok(Switch { value, exit, frame, arms })
    }

    fn set_own_roles(&mut self, arms: &[Arm], role: Option<Role>) {
        arms.iter().filter(|arm| arm.is_own).for_each(|arm| self.graph.labels[arm.label].role = role);
    }

    fn case(&mut self, arm: &mut Arm, frame: FrameIndex) -> Result<()> {
        let (start, outer) = (self.assign(arm.label, None), self.enter(arm.case.block)?);
        self.follow(Some(arm.label), Some(frame))?;
        let frame = std::mem::take(&mut self.graph.frames[frame as usize]);
        self.close_frame(frame, self.b.first(arm.case.block));
        (arm.next, arm.case.falls_through) = (frame.target, frame.target.is_some());
        self.exit(outer);
        self.restore(start);
        Ok(())
    }

    #[inline(never)]
    fn close_switch(&mut self, Switch { value, exit, arms, .. }: Switch) -> Result<Next> {
        self.set_own_roles(&arms, None);
        self.graph.frames.pop();
        for arm in arms.iter().filter(|arm| !arm.case.falls_through) {
            if let Some(last) = self.b.last(arm.case.block)
                && (self.b[last].op, self.b[last].immediate) == (Op::Break, Immediate::Target(value))
            {
                self.b.remove(last);
            }
        }
        let cases = in_fallthrough_order(arms).ok_or_else(|| self.found_join())?;
        self.b[value].immediate = self.b.add_cases(cases);
        Ok(self.finish(exit))
    }
}

/// The cases, with each just before the one that it falls into, or nothing if there is no such order.
fn in_fallthrough_order(arms: Vec<Arm>) -> Option<Vec<Case>> {
    if arms.iter().all(|arm| arm.next.is_none()) {
        return Some(arms.into_iter().map(|arm| arm.case).collect());
    }
    let fallen_into: rustc_hash::FxHashSet<_> = arms.iter().filter_map(|arm| arm.next).collect();
    let starts: Vec<_> = arms.iter().map(|arm| arm.label).filter(|label| !fallen_into.contains(label)).collect();
    let mut remaining: rustc_hash::FxHashMap<_, _> = arms.into_iter().map(|arm| (arm.label, arm)).collect();
    let mut cases = Vec::with_capacity(remaining.len());
    for start in starts {
        let mut next = Some(start);
        while let Some(label) = next {
            let arm = remaining.remove(&label)?;
            next = arm.next;
            cases.push(arm.case);
        }
    }
    remaining.is_empty().then_some(cases)
}
