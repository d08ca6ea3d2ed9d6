//! Takes every invocation of a workgroup through every barrier, where WGSL cannot see that they all get there.
//!
//! The code between barriers becomes numbered segments in a row. An invocation notes which one it runs next, and passes
//! over the others. A loop with a barrier goes on while any invocation wants it to.
//!
//! ```text
//! if (c) {              if (segment == 0) { segment = 2; if (c) { segment = 1; } }
//!     a();              if (segment == 1) { segment = 3; a(); }
//!     barrier();    →   barrier();
//!     b();              if (segment == 3) { segment = 2; b(); }
//! }
//! ```
//!
//! Each invocation does what it did before, in the same order, and only meets more barriers. So nothing is assumed about
//! `c`: it may differ between invocations, as long as the source is right to let it.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::barriers::is_workgroup_barrier;
use crate::Result;
use crate::ir::{
    Block, Builder, Decorations, FunctionId, Immediate, Module, Op, Scalar, Space, Table, Type, Value, Values,
};
use crate::limits::Limit;
use crate::passes::exits::{Reach, lower_exits};

/// The segment of an invocation that has returned, or that takes no part in the call.
const NONE: u32 = u32::MAX;

impl Lowering<'_> {
    pub(super) fn keep_lockstep(&mut self, module: &mut Module) -> Result<()> {
        if !self.has_workgroup_barriers || self.options.keep_barriers || self.has_uniform_barriers(module) {
            return Ok(());
        }
        let mut waits = Table::with_length(module.value_count());
        let mut has_barrier = Table::<FunctionId, bool>::default();
        let functions = module.reachable_functions();
        let vote = self.add_vote(module);
        for function in functions {
            has_barrier[function] = mark(module, module[function].body, &mut waits, &has_barrier);
            if has_barrier[function] {
                Segments::write(module, function, function == self.entry, &waits, vote)?;
            }
        }
        lower_exits(module, Reach::Innermost)
    }

    /// A function that tells all invocations whether any of them passed it `true`.
    fn add_vote(&mut self, module: &mut Module) -> FunctionId {
        let cell = self.stored_types.cell(module, Scalar::U32).ty;
        let votes = module.add_global(cell, Space::Workgroup, Decorations::default());
        module.set_name(votes, "votes");
        let (function, [wants]) = module.add_named_function("workgroup_any", Type::BOOL, [("wants", Type::BOOL)]);
        let b = &mut Builder::at_end(module, function);
        let set = |b: &mut Builder, number| {
            let number = b.u32(number);
            b.intrinsic(Op::WritingIntrinsic, "atomicStore", Type::VOID, &[votes, number]);
        };
        b.if_then(wants, |b| set(b, 1));
        let found = b.intrinsic(Op::WritingIntrinsic, "workgroupUniformLoad", Type::U32, &[votes]);
        set(b, 0);
        b.intrinsic(Op::WritingIntrinsic, "workgroupBarrier", Type::VOID, &[]);
        let result = b.apply_number(Op::INotEqual, found, 0.0);
        b.return_with(Some(result));
        function
    }
}

/// Adds to `waits` the barriers, and the calls and constructs that hold one. Tells whether `block` has any.
fn mark(module: &Module, block: Block, waits: &mut Table<Value, bool>, has_barrier: &Table<FunctionId, bool>) -> bool {
    let mut found = false;
    for value in module.instructions(block) {
        for child in module.children(value) {
            let inside = mark(module, child, waits, has_barrier);
            waits[value] |= inside;
        }
        waits[value] |= matches!(module[value].immediate, Immediate::Function(callee) if has_barrier[callee]);
        waits[value] |= is_workgroup_barrier(module, value);
        found |= waits[value];
    }
    found
}

/// One function on its way into segments.
struct Segments<'w> {
    waits: &'w Table<Value, bool>,
    vote: FunctionId,
    /// The variable that holds the number of the invocation's next segment.
    next: Value,
    /// The variable that holds what the function will return.
    result: Option<Value>,
    last_number: u32,
    /// Where each `Break` and `Continue` of a construct with a barrier leads.
    targets: FxHashMap<(Op, Value), u32>,
    /// The segment that each result is confined to.
    homes: FxHashMap<Value, Block>,
    /// The variable that carries a result out of its segment.
    carriers: FxHashMap<Value, Value>,
}

impl<'w> Segments<'w> {
    fn write(
        module: &mut Module,
        function: FunctionId,
        is_entry: bool,
        waits: &'w Table<Value, bool>,
        vote: FunctionId,
    ) -> Result<()> {
        let (old, result_type) = (module[function].body, module[function].result);
        module[function].body = module.add_block();
        let b = &mut Builder::at_end(module, function);
        let mut first = b.u32(0);
        if !is_entry {
            let takes_part = b.add_parameter(function, Type::BOOL);
            b.set_name(takes_part, "takes_part");
            let none = b.u32(NONE);
            first = b.select(takes_part, first, none);
        }
        let next = b.local_with(first);
        b.set_name(next, "segment");
        let result = (result_type != Type::VOID).then(|| b.local(result_type));
        let (targets, homes, carriers) = Default::default();
        let mut segments = Self { waits, vote, next, result, last_number: 0, targets, homes, carriers };
        segments.block(b, old, 0, NONE);
        if let Some(result) = result {
            b.set_name(result, "result");
            let result = b.load(result);
            b.return_with(Some(result));
        }
        segments.carry_results(b, b.block, None);
        Limit::Instructions.check(b.value_count())
    }

    fn number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn go_to(&self, b: &mut Builder, number: u32) {
        let number = b.u32(number);
        b.store(self.next, number);
    }

    fn is_at(&self, b: &mut Builder, number: u32) -> Value {
        let (next, number) = (b.load(self.next), b.u32(number));
        b.apply(Op::IEqual, &[next, number])
    }

    /// Moves the code of `source` here, for the invocations at the segment `at`. Those that finish it go to `end`.
    fn block(&mut self, b: &mut Builder, source: Block, mut at: u32, end: u32) {
        let mut run = b.add_block();
        while let Some(value) = b.first(source) {
            b.remove(value);
            if !self.waits[value] {
                b.insert(run, None, value);
                continue;
            }
            let is_construct = b.child(value, 0).is_some();
            let after = if is_construct || b.first(run).is_some() { self.number() } else { at };
            self.targets.insert((Op::Break, value), after);
            match b[value].op {
                Op::Loop => self.repeat(b, value, run, at, after),
                Op::If | Op::Switch => self.branch(b, value, run, at, after),
                op => {
                    self.segment(b, run, at, after);
                    if op == Op::Call {
                        let mut arguments = Values::from_slice(b.operands(value));
                        arguments.push(self.is_at(b, after));
                        b.set_operands(value, &arguments);
                    }
                    let block = b.block;
                    b.insert(block, None, value);
                }
            }
            (run, at) = (b.add_block(), after);
        }
        self.segment(b, run, at, end);
    }

    /// The construct stays at the end of `run`. Each arm with a barrier moves out, and leaves the way to it.
    fn branch(&mut self, b: &mut Builder, construct: Value, run: Block, at: u32, after: u32) {
        let mut moved = Vec::new();
        for arm in b.children(construct).collect::<Vec<_>>() {
            if b.instructions(arm).any(|value| self.waits[value]) {
                let (code, first, number) = (b.add_block(), b.first(arm), self.number());
                b.move_tail(first, code, None);
                b.at(arm, None, |b| self.go_to(b, number));
                moved.push((code, number));
            }
        }
        b.insert(run, None, construct);
        self.segment(b, run, at, after);
        moved.into_iter().for_each(|(code, number)| self.block(b, code, number, after));
    }

    fn repeat(&mut self, b: &mut Builder, construct: Value, run: Block, at: u32, after: u32) {
        let Immediate::Blocks(body, continuing) = b[construct].immediate else { return };
        let head = self.number();
        let step = if b.first(continuing).is_some() { self.number() } else { head };
        self.targets.insert((Op::Continue, construct), step);
        if let Some(exit) = b.last(continuing).filter(|&last| b[last].op == Op::BreakIf) {
            b.remove(exit);
            b.at(continuing, None, |b| b.if_then(b.operands(exit)[0], |b| self.go_to(b, after)));
        }
        self.segment(b, run, at, head);
        b.repeat(|b, shared| {
            self.block(b, body, head, step);
            self.block(b, continuing, step, head);
            let wants = self.is_at(b, head);
            let goes_on = b.call(self.vote, &[wants]);
            b.if_else(goes_on, |_| {}, |b| _ = b.jump(Op::Break, shared));
        });
    }

    /// Writes `code`, which holds no barrier, as the segment `number`.
    fn segment(&mut self, b: &mut Builder, code: Block, number: u32, following: u32) {
        if [number, NONE].contains(&following) && b.first(code).is_none() {
            return;
        }
        let mut jumps = Values::new();
        b.walk(code, &mut |value| jumps.extend(self.destination(b, value).map(|_| value)));
        let mut scope = None;
        for jump in jumps {
            let (Some(block), Some(destination)) = (b.block_of(jump), self.destination(b, jump)) else { continue };
            b.remove(jump);
            b.at(block, None, |b| {
                if let (Some(result), &[value]) = (self.result, b.operands(jump)) {
                    b.store(result, value);
                }
                self.go_to(b, destination);
                if block != code {
                    let (scope, _) = *scope.get_or_insert_with(|| b.create_scope());
                    b.jump(Op::Break, scope);
                }
            });
        }
        self.homes.extend(b.instructions(code).map(|value| (value, code)));
        let is_next = self.is_at(b, number);
        b.if_then(is_next, |b| {
            self.go_to(b, following);
            let block = scope.map_or(b.block, |(scope, block)| {
                b.place(scope);
                block
            });
            let first = b.first(code);
            b.move_tail(first, block, None);
        });
    }

    /// The segment that an instruction jumps to, if it leaves its own.
    fn destination(&self, module: &Module, value: Value) -> Option<u32> {
        match (module[value].op, module[value].immediate) {
            (Op::Return, _) => Some(NONE),
            (op, Immediate::Target(target)) => self.targets.get(&(op, target)).copied(),
            _ => None,
        }
    }

    /// Lets the code in `block`, which lies in the segment `home`, see the results of other segments.
    fn carry_results(&mut self, b: &mut Builder, block: Block, home: Option<Block>) {
        let mut next = b.first(block);
        while let Some(value) = next {
            let home = self.homes.get(&value).copied().or(home);
            for index in 0..b.operands(value).len() {
                let operand = b.operands(value)[index];
                b.operands_mut(value)[index] = b.at(block, Some(value), |b| self.visible(b, operand, home));
            }
            b.children(value).collect::<Vec<_>>().into_iter().for_each(|child| self.carry_results(b, child, home));
            next = b.next(value);
        }
    }

    fn visible(&mut self, b: &mut Builder, value: Value, home: Option<Block>) -> Value {
        let instruction = b[value];
        if self.homes.get(&value).is_none_or(|&own| Some(own) == home) {
            return value;
        } else if !b.types.is_data(instruction.ty) {
            // No variable can hold a pointer or a texture, so it is worked out again.
            let operands = Values::from_slice(b.operands(value));
            let operands: Values = operands.into_iter().map(|operand| self.visible(b, operand, home)).collect();
            return b.emit_with(instruction.op, instruction.ty, &operands, instruction.immediate);
        }
        let carrier = *self.carriers.entry(value).or_insert_with(|| {
            let carrier = b.after(value, |b| b.local_with(value));
            b[carrier].name = b[value].name.take();
            carrier
        });
        b.load(carrier)
    }
}
