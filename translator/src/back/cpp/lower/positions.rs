//! Numbers the places where invocations meet, so that a host that serves the least first makes them reconverge.
//!
//! A call takes as many numbers as its function has, so they rise along any path but a loop's way back. A loop that
//! holds such a place therefore starts each round by waiting at a number after all of its own.

use crate::back::cpp::Features;
use crate::ir::{Block, Builder, Effect, FunctionId, Immediate, Module, Op, Scope, Table, Type, Value, Values};

/// The numbers count from 1 in each function, which adds them to the position of its call.
#[derive(Default)]
pub struct Positions {
    /// For an operation or a call, its number, or 0 if it needs none.
    pub of: Table<Value, u64>,
    /// How many numbers each function takes.
    pub widths: Table<FunctionId, u64>,
}

impl Positions {
    /// `functions` has each after those that it calls.
    pub fn assign(module: &mut Module, functions: &[FunctionId], features: Features) -> Self {
        let mut this = Self::default();
        if features.intersects(Features::SUBGROUPS | Features::DERIVATIVES) {
            for &function in functions {
                let (body, mut last) = (module[function].body, 0);
                this.block(&mut Builder::at_end(module, function), body, &mut last);
                this.widths[function] = last;
            }
        }
        this
    }

    fn block(&mut self, b: &mut Builder, block: Block, last: &mut u64) {
        for value in b.instructions(block).collect::<Values>() {
            let before = *last;
            for child in b.children(value).collect::<Vec<_>>() {
                self.block(b, child, last);
            }
            match (b[value].op, b[value].immediate) {
                (Op::Loop, Immediate::Blocks(body, _)) if *last != before => {
                    let start = self.after_test(b, body, value);
                    let wait = b.at(body, start, |b| b.intrinsic(Op::WritingIntrinsic, "converge", Type::VOID, &[]));
                    self.number(wait, 0, last);
                }
                (_, Immediate::Function(callee)) if self.widths[callee] != 0 => {
                    self.number(value, self.widths[callee], last);
                }
                _ if meeting(b, value).is_some() => self.number(value, 0, last),
                _ => {}
            }
        }
    }

    fn number(&mut self, value: Value, width: u64, last: &mut u64) {
        self.of[value] = last.saturating_add(1);
        *last = self.of[value].saturating_add(width);
    }

    /// Where a round of a loop starts. That is after a plain test, so that the loop can still be a `for`.
    fn after_test(&self, module: &Module, body: Block, repeat: Value) -> Option<Value> {
        let only_leaves = |block| {
            let leaves =
                |value: Value| module[value].op == Op::Break && module[value].immediate == Immediate::Target(repeat);
            module.instructions(block).all(leaves)
        };
        let is_plain =
            |&value: &Value| self.of[value] == 0 && matches!(module[value].op.effect(), Effect::Pure | Effect::Reads);
        match module.instructions(body).find(|value| !is_plain(value)) {
            Some(test) if module[test].op == Op::If && module.children(test).all(only_leaves) => module.next(test),
            _ => module.first(body),
        }
    }
}

/// What an operation needs of the host, if it waits for its quad or its subgroup.
pub fn meeting(module: &Module, value: Value) -> Option<Features> {
    match (module[value].op, module[value].immediate) {
        (Op::ControlBarrier, Immediate::Synchronization(scopes)) if scopes.execution == Scope::Subgroup => {
            Some(Features::SUBGROUPS)
        }
        (op, _) if op.effect() != Effect::Convergent => None,
        (Op::ImageSample, _) => module.image_arguments(value)?.has_implicit_lod().then_some(Features::DERIVATIVES),
        (
            Op::SubgroupInverseBallot | Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset,
            _,
        ) => None,
        (op, _) if (Op::SubgroupElect..=Op::QuadAny).contains(&op) => Some(Features::SUBGROUPS),
        _ => Some(Features::DERIVATIVES),
    }
}
