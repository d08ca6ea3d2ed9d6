//! Loops: the body, the continuing part and the back edge.

use super::Reader;
use super::structure::{Next, Role};
use crate::Result;
use crate::ir::{Block, Op, Span, Type, Value};

/// A loop that has been placed, and is still empty.
struct Loop {
    value: Value,
    body: Block,
    continuing: Block,
    merge: usize,
    continue_target: usize,
}

impl Reader<'_> {
    /// Reads the loop that `header` starts.
    pub(super) fn repeat(&mut self, header: usize) -> Result<Next> {
        let new = self.open_loop(header)?;
        let (merge, frame) = (self.assign(new.merge, Some(Role::Break(new.value))), self.push_frame());
        let target = self.assign(new.continue_target, Some(Role::Continue(new.value, frame)));
        let outer = self.enter(new.body)?;
        let next = self.block(header, Some(frame))?;
        self.follow(next, Some(frame))?;
        self.exit(outer);
        self.graph.frames.pop();
        if self.restore(target).is_some_and(|target| target != header) {
            self.continuing_part(header, &new)?;
        }
        Ok(self.finish(merge))
    }

    #[inline(never)]
    fn open_loop(&mut self, header: usize) -> Result<Loop> {
        self.b.span = Span(self.graph.labels[header].end);
        let declared = self.graph.labels[header].merge.ok_or_else(|| self.error("it has no OpLoopMerge"))?;
        let (merge, continue_target) = (self.label(declared.block)?, self.label(declared.continuing.unwrap_or(0))?);
        let (value, body, continuing) = self.b.nest(Op::Loop, &[]);
        self.b.add_flags(value, declared.hints);
        self.graph.labels[header].loop_body = Some(body);
        Ok(Loop { value, body, continuing, merge, continue_target })
    }

    fn continuing_part(&mut self, header: usize, new: &Loop) -> Result<()> {
        let around = std::mem::replace(&mut self.graph.continuing, new.continuing);
        let (header, outer) = (self.assign(header, Some(Role::BackEdge)), self.enter(new.continuing)?);
        self.follow(Some(new.continue_target), None)?;
        self.exit(outer);
        self.restore(header);
        self.graph.continuing = around;
        Ok(())
    }

    /// Ends a continuing part with a branch that goes to `exit` if `leaves`, and else back to `header`.
    pub(super) fn conditional_back_edge(
        &mut self,
        from: usize,
        leaves: Value,
        header: usize,
        exit: usize,
    ) -> Result<()> {
        let (label, exit_id) = (&self.graph.labels[header], self.graph.labels[exit].id);
        let is_own_exit = label.merge.is_some_and(|merge| merge.block == exit_id);
        let Some(body) = label.loop_body.filter(|_| is_own_exit && self.b.block == self.graph.continuing) else {
            return Err(self.found_join());
        };
        let copies = [self.phi_copies(from, exit)?, self.phi_copies(from, header)?];
        self.overwrite_phis(header, body)?;
        copies.into_iter().for_each(|copies| self.write(copies));
        self.graph.labels[exit].is_reached = true;
        self.b.emit(Op::BreakIf, Type::VOID, &[leaves]);
        Ok(())
    }
}
