//! Turns a function's graph of blocks into nested constructs.
//!
//! While a construct is open, the labels that bound it have a [`Role`], which says what a branch to them means. A
//! branch to any other label simply carries on there.
//!
//! The functions that recurse leave all other work to helpers, so that the deepest nesting fits a small stack.

use rspirv::spirv::Op as Core;

use super::function::Merge;
use super::{Joins, Reader};
use crate::Result;
use crate::ir::{Block, Flags, Op, Span, Type, Value};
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
    pub target: Option<usize>,
    /// The scope to wrap it in and its block, once something jumps to its end from inside a nested construct.
    scope: Option<(Value, Block)>,
}

pub(super) type FrameIndex = u32;

/// The frame whose end the current block's end is, if any.
pub(super) type Tail = Option<FrameIndex>;

/// Where to go on reading, or nothing once control has left the current block.
pub(super) type Next = Option<usize>;

/// What a label meant before [`Reader::assign`].
#[must_use]
pub(super) struct Assignment {
    label: usize,
    role: Option<Role>,
    is_reached: bool,
}

/// What a block's terminator leaves to be read.
enum Ending {
    /// Nothing nested.
    Plain(Next),
    /// The arms of a new `if`, which meet at a merge block.
    Selection(Fork, usize),
    /// The arms of a new `if` without a merge block.
    Apart(Fork),
    Switch,
}

/// An `if`, with the label that each arm branches to. An arm that cannot run has none.
#[derive(Clone, Copy)]
struct Fork {
    value: Value,
    arms: [(Block, Option<u32>); 2],
}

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
    pub(super) fn follow(&mut self, mut next: Next, tail: Tail) -> Result<()> {
        while let Some(label) = next {
            let entry = &self.graph.labels[label];
            next = match (entry.role, entry.merge) {
                (Some(role), _) => return self.leave(label, role, tail),
                (None, Some(Merge { continuing: Some(_), .. })) => self.repeat(label),
                (None, _) => self.block(label, tail),
            }?;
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
    pub(super) fn found_join(&mut self) -> crate::Error {
        if self.joins == Joins::Declared {
            self.joins = Joins::Found;
        }
        self.error("the control flow is not structured")
    }

    /// Moves the builder to the end of `block`, whose results become visible, and gives the block that it was in.
    pub(super) fn enter(&mut self, block: Block) -> Result<Block> {
        self.graph.depth += 1;
        Limit::ControlNesting.check(self.graph.depth)?;
        self.open[block] = true;
        Ok(std::mem::replace(&mut self.b.block, block))
    }

    /// Undoes [`Self::enter`].
    pub(super) fn exit(&mut self, outer: Block) {
        self.open[std::mem::replace(&mut self.b.block, outer)] = false;
        self.graph.depth -= 1;
    }

    /// Gives a label a role for a while.
    pub(super) fn assign(&mut self, label: usize, role: Option<Role>) -> Assignment {
        let entry = &mut self.graph.labels[label];
        let (role, is_reached) = (std::mem::replace(&mut entry.role, role), std::mem::take(&mut entry.is_reached));
        Assignment { label, role, is_reached }
    }

    /// Undoes [`Self::assign`], and gives the label if anything branched to it meanwhile.
    pub(super) fn restore(&mut self, Assignment { label, role, is_reached }: Assignment) -> Next {
        let entry = &mut self.graph.labels[label];
        entry.role = role;
        std::mem::replace(&mut entry.is_reached, is_reached).then_some(label)
    }

    /// Ends the construct whose merge block was assigned.
    pub(super) fn finish(&mut self, merge: Assignment) -> Next {
        let next = self.restore(merge);
        if next.is_none() {
            self.unreachable();
        }
        next
    }

    /// Ends a block whose end control cannot reach. A continuing part holds no terminator, so there it just ends.
    fn unreachable(&mut self) {
        if self.graph.continuing == Block::MODULE {
            self.b.emit(Op::Unreachable, Type::VOID, &[]);
        }
    }

    pub(super) fn push_frame(&mut self) -> FrameIndex {
        self.graph.frames.push(Frame::default());
        self.graph.frames.len() as FrameIndex - 1
    }

    /// Ends a frame whose instructions are those from `first` to the end of the current block.
    pub(super) fn close_frame(&mut self, frame: Frame, first: Option<Value>) {
        if let Some((scope, block)) = frame.scope {
            self.b.move_tail(first, block, None);
            self.b.place(scope);
        }
    }

    /// Reads one block and any selection that it heads.
    pub(super) fn block(&mut self, label: usize, tail: Tail) -> Result<Next> {
        let joins = self.instructions(label)?;
        self.terminator(label, &joins, tail)
    }

    /// Reads a block up to its merge instruction or terminator, and gives the undeclared joins that follow it.
    #[inline(never)]
    fn instructions(&mut self, label: usize) -> Result<Vec<usize>> {
        if std::mem::replace(&mut self.graph.labels[label].is_read, true) {
            return Err(self.found_join());
        }
        let (mut at, end) = (self.graph.labels[label].start as usize, self.graph.labels[label].end as usize);
        while at < end {
            let instruction = self.decode(at)?;
            self.first_new = self.b.value_count();
            self.operation(instruction)?;
            at = instruction.end();
        }
        Limit::Instructions.check(self.b.value_count())?;
        Ok(self.graph.joins.get_mut(label).map(std::mem::take).unwrap_or_default())
    }

    fn terminator(&mut self, label: usize, joins: &[usize], tail: Tail) -> Result<Next> {
        if let [earlier @ .., last] = joins {
            return self.before_join(label, earlier, *last);
        }
        match self.ending(label, tail)? {
            Ending::Plain(next) => Ok(next),
            Ending::Selection(fork, merge) => self.selection(label, &fork, merge),
            Ending::Apart(fork) => self.apart(label, &fork, tail),
            Ending::Switch => self.switch(label),
        }
    }

    /// Reads a terminator inside a scope that ends at an undeclared join, so that a branch to the join is a break.
    fn before_join(&mut self, label: usize, earlier: &[usize], join: usize) -> Result<Next> {
        let (scope, block) = self.b.create_scope();
        self.b.place(scope);
        let (join, outer) = (self.assign(join, Some(Role::Break(scope))), self.enter(block)?);
        let next = self.terminator(label, earlier, None)?;
        self.follow(next, None)?;
        self.exit(outer);
        Ok(self.finish(join))
    }

    #[inline(never)]
    fn ending(&mut self, label: usize, tail: Tail) -> Result<Ending> {
        let terminator = self.graph.labels[label].terminator;
        self.b.span = Span(terminator.at);
        let op = match terminator.opcode {
            Core::Branch => {
                return self.branch(label, self.label(self.first::<1>(terminator.operands)?[0])?).map(Ending::Plain);
            }
            Core::BranchConditional => {
                let &[condition, accept, reject] = self.first(terminator.operands)?;
                let (condition, targets) = (self.value(condition)?, [self.label(accept)?, self.label(reject)?]);
                return match self.graph.labels[label].merge.filter(|merge| merge.continuing.is_none()) {
                    Some(merge) => {
                        Ok(Ending::Selection(self.fork(condition, targets, merge.hints), self.label(merge.block)?))
                    }
                    None => self.conditional_exit(label, condition, targets, tail),
                };
            }
            Core::Switch => return Ok(Ending::Switch),
            Core::Return | Core::ReturnValue => Op::Return,
            Core::Kill => Op::Discard,
            Core::TerminateInvocation => Op::Terminate,
            _ => {
                self.unreachable();
                return Ok(Ending::Plain(None));
            }
        };
        let result = terminator.operands.first().map(|&id| self.value(id)).transpose()?;
        self.b.emit(op, Type::VOID, result.as_slice());
        Ok(Ending::Plain(None))
    }

    /// Takes an edge.
    pub(super) fn branch(&mut self, from: usize, to: usize) -> Result<Next> {
        if self.graph.labels[to].has_phis() {
            let copies = self.phi_copies(from, to)?;
            self.write(copies);
        }
        Ok(Some(to))
    }

    /// Reads the edge to `to` and what follows it into `block`.
    pub(super) fn arm(&mut self, block: Block, from: usize, to: usize, tail: Tail) -> Result<()> {
        let outer = self.enter(block)?;
        let next = self.branch(from, to)?;
        self.follow(next, tail).map(|()| self.exit(outer))
    }

    fn fork(&mut self, condition: Value, [first, second]: [usize; 2], hints: Flags) -> Fork {
        let condition = if first == second { self.b.bool(true) } else { condition };
        let (value, accept, reject) = self.b.nest(Op::If, &[condition]);
        self.b.add_flags(value, hints);
        if first == second {
            let outer = std::mem::replace(&mut self.b.block, reject);
            self.unreachable();
            self.b.block = outer;
        }
        Fork { value, arms: [(accept, Some(first as u32)), (reject, (first != second).then_some(second as u32))] }
    }

    fn arms(&mut self, from: usize, fork: &Fork, tail: Tail) -> Result<()> {
        for &(block, to) in &fork.arms {
            if let Some(to) = to {
                self.arm(block, from, to as usize, tail)?;
            }
        }
        Ok(())
    }

    fn selection(&mut self, from: usize, fork: &Fork, merge: usize) -> Result<Next> {
        let frame = self.push_frame();
        let merge = self.assign(merge, Some(Role::End(frame)));
        self.arms(from, fork, Some(frame))?;
        let frame = self.graph.frames.pop().unwrap_or_default();
        self.close_frame(frame, Some(fork.value));
        Ok(self.finish(merge))
    }

    fn apart(&mut self, from: usize, fork: &Fork, tail: Tail) -> Result<Next> {
        self.arms(from, fork, tail)?;
        if tail.is_none() {
            self.unreachable();
        }
        Ok(None)
    }

    /// A conditional branch without a merge block. At least one side normally leaves a construct.
    fn conditional_exit(&mut self, from: usize, condition: Value, targets: [usize; 2], tail: Tail) -> Result<Ending> {
        if targets[0] == targets[1] {
            return self.branch(from, targets[0]).map(Ending::Plain);
        }
        let roles = targets.map(|target| self.graph.labels[target].role);
        if let Some(side) = roles.iter().position(|&role| role == Some(Role::BackEdge)) {
            let leaves = if side == 0 { self.b.not(condition) } else { condition };
            self.conditional_back_edge(from, leaves, targets[side], targets[1 - side])?;
            return Ok(Ending::Plain(None));
        }
        let jumps = |side: usize| match roles[side] {
            // A real `continue` keeps the rest of the body from nesting ever deeper.
            Some(Role::Continue(_, frame)) => tail != Some(frame) || roles[1 - side].is_none(),
            Some(Role::End(frame)) => tail != Some(frame),
            role => role.is_some(),
        };
        let fork = self.fork(condition, targets, Flags::empty());
        let Some(side) = (0..2).find(|&side| jumps(side)) else { return Ok(Ending::Apart(fork)) };
        self.arm(fork.arms[side].0, from, targets[side], None)?;
        self.branch(from, targets[1 - side]).map(Ending::Plain)
    }
}
