//! An invocation on a stack of its own, so that it can wait for the others in the middle of native code.

use std::cell::RefCell;
use std::io;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::engine::cpu::{Event, Vector};

/// Only the pages that are touched take memory. A shader that needs more meets a guard page, and crashes.
const STACK_SIZE: usize = 4 << 20;

thread_local! {
    /// Mapping a stack costs more than most invocations do.
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// What a fiber waits with.
pub type Waiter = Yielder<Vector, Event>;

/// It holds nothing once its code has returned.
#[derive(Default)]
pub struct Fiber(Option<Coroutine<Vector, Event, ()>>);

impl Fiber {
    /// Prepares `run`, which must keep nothing on its stack that has to be dropped while it waits.
    pub fn new(run: impl FnOnce(&Waiter) + 'static) -> io::Result<Self> {
        let stack = SPARE_STACKS.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(STACK_SIZE), Ok)?;
        Ok(Self(Some(Coroutine::with_stack(stack, |waiter, _| run(waiter)))))
    }

    /// Runs it up to its next event, or to its end.
    pub fn resume(&mut self, answer: Vector) -> Option<Event> {
        if let CoroutineResult::Yield(event) = self.0.as_mut()?.resume(answer) {
            return Some(event);
        }
        let stack = self.0.take()?.into_stack();
        SPARE_STACKS.with_borrow_mut(|stacks| stacks.push(stack));
        None
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        if let Some(coroutine) = &mut self.0 {
            // SAFETY: its frames own nothing, and could not be unwound in any case.
            unsafe { coroutine.force_reset() };
        }
    }
}
