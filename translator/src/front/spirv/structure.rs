//! Turns a function's graph of blocks into nested constructs.
//!
//! While a construct is open, the labels that bound it have a [`Role`], which says what a branch to them means. A
//! branch to any other label simply carries on there.

use rspirv::spirv::Op as Core;
use smallvec::SmallVec;

use super::function::Merge;
use super::{Joins, Meaning, Reader};
use crate::Result;
use crate::ir::{Block, Case, Immediate, Op, Span, Type, Value};
use crate::limits::Limit;

/// What a branch to a label means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It leaves this loop or switch.
    Break(Value),
    /// It continues this loop, as running off the end of the frame does.
    Continue(Value, FrameIndex),
    /// It goes where running off the end of the frame does: to a selection's merge block, or into the next case.
    End(FrameIndex),
    /// It repeats the loop whose continuing part is being read.
    BackEdge,
}

/// A region that control can run off the end of.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// The label that its end turned out to lead to.
    target: Option<usize>,
    /// The scope to wrap it in and its block, once something jumps to its end from inside a nested construct.
    scope: Option<(Value, Block)>,
}

type FrameIndex = u32;

/// The frame whose end the current block's end is, if any.
type Tail = Option<FrameIndex>;

impl Reader<'_> {
    pub(super) fn body(&mut self) -> Result<()> {
        self.follow(Some(0), None)?;
        // A void function returns by running off its end.
        if let Some(last) = self.b.last(self.b.block)
            && self.b[last].op == Op::Return
            && self.b.operands(last).is_empty()
            && self.b.function.is_some_and(|function| self.b[function].result == Type::VOID)
        {
            self.b.remove(last);
        }
        Ok(())
    }

    /// Reads from a label on, until control leaves the current block.
    fn follow(&mut self, mut next: Option<usize>, tail: Tail) -> Result<()> {
        while let Some(label) = next {
            next = match (self.graph.labels[label].role, self.graph.labels[label].merge) {
                (Some(role), _) => return self.leave(label, role, tail),
                (None, Some(merge @ Merge { continuing: Some(continuing), .. })) => {
                    self.repeat(label, merge, continuing)?
                }
                (None, _) => self.block(label, tail)?,
            };
        }
        Ok(())
    }

    fn leave(&mut self, label: usize, role: Role, tail: Tail) -> Result<()> {
        self.graph.labels[label].is_reached = true;
        match role {
            Role::Break(target) => _ = self.b.jump(Op::Break, target),
            Role::Continue(target, frame) if tail != Some(frame) => _ = self.b.jump(Op::Continue, target),
            Role::End(index) => {
                let frame = &mut self.graph.frames[index as usize];
                if frame.target.replace(label).is_some_and(|other| other != label) {
                    return Err(self.found_join());
                }
                if tail != Some(index) {
                    let (scope, _) = *frame.scope.get_or_insert_with(|| self.b.create_scope());
                    self.b.jump(Op::Break, scope);
                }
            }
            Role::BackEdge if self.b.block != self.graph.continuing => return Err(self.found_join()),
            Role::Continue(..) | Role::BackEdge => {}
        }
        Ok(())
    }

    #[cold]
    fn found_join(&mut self) -> crate::Error {
        if self.joins == Joins::Declared {
            self.joins = Joins::Found;
        }
        self.error("the control flow is not structured")
    }

    /// Runs `read` with the builder at the end of `block`, whose results are visible meanwhile.
    fn inside(&mut self, block: Block, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.graph.depth += 1;
        Limit::ControlNesting.check(self.graph.depth)?;
        let outer = std::mem::replace(&mut self.b.block, block);
        self.open[block] = true;
        read(self)?;
        self.open[block] = false;
        self.b.block = outer;
        self.graph.depth -= 1;
        Ok(())
    }

    /// Runs `read` while `label` has `role`, and tells whether anything branched to it.
    fn with_role(
        &mut self,
        label: usize,
        role: Option<Role>,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let entry = &mut self.graph.labels[label];
        let saved = (std::mem::replace(&mut entry.role, role), std::mem::take(&mut entry.is_reached));
        read(self)?;
        let entry = &mut self.graph.labels[label];
        entry.role = saved.0;
        Ok(std::mem::replace(&mut entry.is_reached, saved.1))
    }

    /// Runs `read` while branches to `merge` have `role`, and gives where to go on.
    fn construct(
        &mut self,
        merge: usize,
        role: Role,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Option<usize>> {
        if self.with_role(merge, Some(role), read)? {
            return Ok(Some(merge));
        }
        self.b.emit(Op::Unreachable, Type::VOID, &[]);
        Ok(None)
    }

    fn push_frame(&mut self) -> FrameIndex {
        self.graph.frames.push(Frame::default());
        self.graph.frames.len() as FrameIndex - 1
    }

    /// Ends a frame whose instructions are those from `first` to the end of the current block.
    fn close_frame(&mut self, frame: Frame, first: Option<Value>) {
        if let Some((scope, block)) = frame.scope {
            self.b.move_tail(first, block, None);
            self.b.place(scope);
        }
    }

    fn repeat(&mut self, header: usize, merge: Merge, continuing: u32) -> Result<Option<usize>> {
        self.b.span = Span(self.graph.labels[header].end);
        let (exit, target) = (self.label(merge.block)?, self.label(continuing)?);
        let (value, body, continuing) = self.b.nest(Op::Loop, &[]);
        self.b.add_flags(value, merge.hints);
        self.construct(exit, Role::Break(value), |reader| {
            let frame = reader.push_frame();
            let continues = reader.with_role(target, Some(Role::Continue(value, frame)), |reader| {
                reader.inside(body, |reader| {
                    let next = reader.block(header, Some(frame))?;
                    reader.follow(next, Some(frame))
                })
            })?;
            reader.graph.frames.pop();
            if continues && target != header {
                let outer = std::mem::replace(&mut reader.graph.continuing, continuing);
                reader.with_role(header, Some(Role::BackEdge), |reader| {
                    reader.inside(continuing, |reader| reader.follow(Some(target), None))
                })?;
                reader.graph.continuing = outer;
            }
            Ok(())
        })
    }

    /// Reads one block and any selection that it heads, and gives where to go on.
    fn block(&mut self, label: usize, tail: Tail) -> Result<Option<usize>> {
        if std::mem::replace(&mut self.graph.labels[label].is_read, true) {
            return Err(self.found_join());
        }
        self.instructions(label)?;
        match self.graph.joins.get_mut(label).map(std::mem::take) {
            Some(joins) => self.before_joins(label, &joins, tail),
            None => self.terminator(label, tail),
        }
    }

    #[inline(never)]
    fn instructions(&mut self, label: usize) -> Result<()> {
        let (mut at, end) = (self.graph.labels[label].start as usize, self.graph.labels[label].end as usize);
        while at < end {
            let instruction = self.decode(at)?;
            self.first_new = self.b.value_count();
            self.operation(instruction)?;
            at = instruction.end();
        }
        Ok(())
    }

    /// Opens a scope for each undeclared join, so that a branch to it is a break.
    fn before_joins(&mut self, label: usize, joins: &[usize], tail: Tail) -> Result<Option<usize>> {
        let Some((&last, earlier)) = joins.split_last() else { return self.terminator(label, tail) };
        let (scope, block) = self.b.create_scope();
        self.b.place(scope);
        self.construct(last, Role::Break(scope), |reader| {
            reader.inside(block, |reader| {
                let next = reader.before_joins(label, earlier, None)?;
                reader.follow(next, None)
            })
        })
    }

    fn terminator(&mut self, label: usize, tail: Tail) -> Result<Option<usize>> {
        let terminator = self.graph.labels[label].terminator;
        let merge = self.graph.labels[label].merge.filter(|merge| merge.continuing.is_none());
        self.b.span = Span(terminator.at);
        let op = match terminator.opcode {
            Core::Branch => return self.branch(label, self.label(self.first::<1>(terminator.operands)?[0])?),
            Core::BranchConditional => {
                let [condition, accept, reject] = self.first(terminator.operands)?;
                let (condition, targets) = (self.value(condition)?, [self.label(accept)?, self.label(reject)?]);
                return match merge {
                    Some(merge) => self.selection(label, condition, targets, merge),
                    None => self.conditional_exit(label, condition, targets, tail),
                };
            }
            Core::Switch => return self.switch(label, merge),
            Core::Return | Core::ReturnValue => Op::Return,
            opcode => Op::from_core(opcode).unwrap_or(Op::Unreachable),
        };
        let operands = self.values(terminator.operands)?;
        self.b.emit(op, Type::VOID, &operands);
        Ok(None)
    }

    fn branch(&mut self, from: usize, to: usize) -> Result<Option<usize>> {
        let copies = self.phi_copies(from, to)?;
        self.write(copies);
        Ok(Some(to))
    }

    /// Reads the edge to `to` and what follows it into `block`.
    fn arm(&mut self, block: Block, from: usize, to: usize, tail: Tail) -> Result<()> {
        self.inside(block, |reader| {
            let next = reader.branch(from, to)?;
            reader.follow(next, tail)
        })
    }

    fn selection(&mut self, from: usize, condition: Value, targets: [usize; 2], merge: Merge) -> Result<Option<usize>> {
        let condition = if targets[0] == targets[1] { self.b.bool(true) } else { condition };
        let (value, accept, reject) = self.b.nest(Op::If, &[condition]);
        self.b.add_flags(value, merge.hints);
        let frame = self.push_frame();
        self.construct(self.label(merge.block)?, Role::End(frame), |reader| {
            reader.arm(accept, from, targets[0], Some(frame))?;
            if targets[0] == targets[1] {
                reader.b.at(reject, None, |b| b.emit(Op::Unreachable, Type::VOID, &[]));
            } else {
                reader.arm(reject, from, targets[1], Some(frame))?;
            }
            let frame = reader.graph.frames.pop().unwrap_or_default();
            reader.close_frame(frame, Some(value));
            Ok(())
        })
    }

    /// A conditional branch without a merge block. At least one side normally leaves a construct.
    fn conditional_exit(
        &mut self,
        from: usize,
        condition: Value,
        targets: [usize; 2],
        tail: Tail,
    ) -> Result<Option<usize>> {
        if targets[0] == targets[1] {
            return self.branch(from, targets[0]);
        }
        let roles = targets.map(|target| self.graph.labels[target].role);
        if let Some(side) = roles.iter().position(|&role| role == Some(Role::BackEdge)) {
            let leaves = if side == 0 { self.b.not(condition) } else { condition };
            return self.conditional_back_edge(from, leaves, targets[side], targets[1 - side]);
        }
        let jumps = |side: usize| match roles[side] {
            // A real `continue` keeps the rest of the body from nesting ever deeper.
            Some(Role::Continue(_, frame)) => tail != Some(frame) || roles[1 - side].is_none(),
            Some(Role::End(frame)) => tail != Some(frame),
            role => role.is_some(),
        };
        let (_, accept, reject) = self.b.nest(Op::If, &[condition]);
        if let Some(side) = (0..2).find(|&side| jumps(side)) {
            self.arm([accept, reject][side], from, targets[side], None)?;
            return self.branch(from, targets[1 - side]);
        }
        self.arm(accept, from, targets[0], tail)?;
        self.arm(reject, from, targets[1], tail)?;
        if tail.is_none() {
            self.b.emit(Op::Unreachable, Type::VOID, &[]);
        }
        Ok(None)
    }

    #[inline(never)]
    fn conditional_back_edge(
        &mut self,
        from: usize,
        leaves: Value,
        header: usize,
        exit: usize,
    ) -> Result<Option<usize>> {
        let is_own_merge =
            self.graph.labels[header].merge.is_some_and(|merge| merge.block == self.graph.labels[exit].id);
        if !is_own_merge || self.b.block != self.graph.continuing {
            return Err(self.found_join());
        }
        let copies = [self.phi_copies(from, exit)?, self.phi_copies(from, header)?];
        // The header's variables are written even when the loop ends, so later uses get the values from before that.
        self.each_phi(header, |reader, _, id, _| {
            reader.ids[id as usize].meaning = Meaning::Value(reader.value(id)?);
            Ok(())
        })?;
        copies.into_iter().for_each(|copies| self.write(copies));
        self.graph.labels[exit].is_reached = true;
        self.b.emit(Op::BreakIf, Type::VOID, &[leaves]);
        Ok(None)
    }

    fn switch(&mut self, from: usize, merge: Option<Merge>) -> Result<Option<usize>> {
        let merge = merge.ok_or_else(|| self.error("it has no OpSelectionMerge"))?;
        let exit = self.label(merge.block)?;
        let (selector, mut arms) = self.switch_arms(from, exit)?;
        let value = self.b.emit(Op::Switch, Type::VOID, &[selector]);
        self.b.add_flags(value, merge.hints);
        self.construct(exit, Role::Break(value), |reader| {
            let frame = reader.push_frame();
            let own = arms.iter().filter(|arm| arm.is_own);
            own.for_each(|arm| reader.graph.labels[arm.label].role = Some(Role::End(frame)));
            arms.iter_mut().try_for_each(|arm| reader.case(from, value, arm, frame))?;
            let own = arms.iter().filter(|arm| arm.is_own);
            own.for_each(|arm| reader.graph.labels[arm.label].role = None);
            reader.graph.frames.pop();
            let cases = in_fallthrough_order(arms).ok_or_else(|| reader.found_join())?;
            reader.b[value].immediate = reader.b.add_cases(cases);
            Ok(())
        })
    }

    /// The selector, and an empty arm for each target. The phis of the switch's own cases are written here.
    #[inline(never)]
    fn switch_arms(&mut self, from: usize, exit: usize) -> Result<(Value, Vec<Arm>)> {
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
        Ok((selector, arms))
    }

    fn case(&mut self, from: usize, switch: Value, arm: &mut Arm, frame: FrameIndex) -> Result<()> {
        let (block, label) = (arm.case.block, arm.label);
        if arm.is_own {
            self.with_role(label, None, |reader| {
                reader.inside(block, |reader| {
                    reader.follow(Some(label), Some(frame))?;
                    let frame = std::mem::take(&mut reader.graph.frames[frame as usize]);
                    reader.close_frame(frame, reader.b.first(block));
                    (arm.next, arm.case.falls_through) = (frame.target, frame.target.is_some());
                    Ok(())
                })
            })?;
        } else {
            self.arm(block, from, label, None)?;
        }
        if let Some(last) = self.b.last(block)
            && (self.b[last].op, self.b[last].immediate) == (Op::Break, Immediate::Target(switch))
            && !arm.case.falls_through
        {
            self.b.remove(last);
        }
        Ok(())
    }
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
