//! Functions and control flow.

use rspirv::spirv::{Decoration, Op as Core, StorageClass};

use super::{Id, Words, Writer};
use crate::Result;
use crate::ir::{Block, Effect, Encoding, Flags, FunctionId, Immediate, Op, Type, Value};

/// The labels that a jump can reach.
#[derive(Clone, Copy, Default)]
pub(super) struct Construct {
    value: Option<Value>,
    header: Id,
    merge: Id,
    continuing: Id,
    /// Whether a jump to `merge`, and one to `continuing`, has been written.
    is_left: bool,
    is_continued: bool,
    /// Whether its continuing part is being written.
    is_in_continuing: bool,
}

impl Writer<'_> {
    pub(super) fn function(&mut self, function: FunctionId) -> Result<()> {
        let (module, id) = (self.module, self.functions[function]);
        let function = &module[function];
        let mut signature = Words::from_slice(&[self.ty(function.result)]);
        signature.extend(module.instructions(function.parameters).map(|parameter| self.ty(module.type_of(parameter))));
        let ty = self.other_type(Core::TypeFunction, &signature);
        self.code.add(Core::Function, &[signature[0], id, 0, ty]);
        self.name(id, function.name);
        self.needs.arithmetic(module.types.scalars(function.result));
        if function.flags.intersects(Flags::PRECISION) {
            self.decorate((id, None), Decoration::RelaxedPrecision, &[]);
        }
        for parameter in module.instructions(function.parameters) {
            self.define(parameter, Core::FunctionParameter, &[]);
            self.needs.arithmetic(module.types.scalars(module.type_of(parameter)));
            self.needs.arithmetic(module.types.scalars(module.pointee(parameter)));
        }
        let entry = self.fresh();
        self.code.add(Core::Label, &[entry]);
        for local in module.instructions(function.locals) {
            self.define(local, Core::Variable, &[StorageClass::Function as u32]);
            self.needs.arithmetic(module.types.scalars(module.pointee(local)));
        }
        if self.block(function.body)? {
            self.code.add(if function.result == Type::VOID { Core::Return } else { Core::Unreachable }, &[]);
        }
        self.code.add(Core::FunctionEnd, &[]);
        Ok(())
    }

    /// Writes a block's instructions, and tells whether control can run off its end.
    fn block(&mut self, block: Block) -> Result<bool> {
        let module = self.module;
        for value in module.instructions(block) {
            let is_merged = match (module[value].op, module[value].immediate) {
                (Op::If, Immediate::Blocks(accept, reject)) => self.selection(value, [accept, reject])?,
                (Op::Loop, Immediate::Blocks(body, continuing)) => self.repeat(value, body, continuing)?,
                (Op::Switch, _) => self.switch(value)?,
                (op, _) if op.effect() == Effect::Terminates => {
                    self.terminator(value);
                    return Ok(false);
                }
                _ => {
                    self.operation(value)?;
                    continue;
                }
            };
            // spirv-opt refuses code in an unreachable merge block. A continuing part must keep its back edge.
            if !is_merged && !self.constructs.iter().any(|construct| construct.is_in_continuing) {
                self.code.add(Core::Unreachable, &[]);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Writes `block` at `label`, and tells whether it goes on to `next`.
    fn labelled(&mut self, label: Id, block: Block, next: Id) -> Result<bool> {
        self.code.add(Core::Label, &[label]);
        let goes_on = self.block(block)?;
        if goes_on {
            self.code.add(Core::Branch, &[next]);
        }
        Ok(goes_on)
    }

    fn construct(&mut self, target: Value) -> &mut Construct {
        let found = self.constructs.iter_mut().rfind(|construct| construct.value == Some(target));
        found.expect("a jump names a construct around it")
    }

    /// The label for a jump out of a construct.
    fn leave(&mut self, target: Value) -> Id {
        let construct = self.construct(target);
        construct.is_left = true;
        construct.merge
    }

    /// The selection or loop control mask. The two have the same bits for these hints.
    fn hints(&self, value: Value) -> u32 {
        let flags = self.module[value].flags;
        if flags.contains(Flags::UNROLL) { 1 } else { u32::from(flags.contains(Flags::DO_NOT_UNROLL)) << 1 }
    }

    /// This and the other constructs tell whether anything reaches their merge block, which they leave open.
    fn selection(&mut self, value: Value, blocks: [Block; 2]) -> Result<bool> {
        let module = self.module;
        let firsts = blocks.map(|block| module.first(block));
        if firsts == [None, None] {
            return Ok(true);
        }
        let (condition, merge) = (self.id(module.operands(value)[0]), self.fresh());
        let loop_exit = |only: Value| match (module[only].op, module[only].immediate) {
            (Op::Break, Immediate::Target(target)) if module[target].op == Op::Loop => Some(target),
            _ => None,
        };
        let mut is_merged = firsts.contains(&None);
        // Drivers recognise a loop's condition in this form.
        if let [Some(only), None] | [None, Some(only)] = firsts
            && let Some(exit) = loop_exit(only)
        {
            let exit = self.leave(exit);
            let labels = firsts.map(|first| if first.is_some() { exit } else { merge });
            self.code.add_two(Core::BranchConditional, &[condition], &labels);
        } else {
            let labels = firsts.map(|first| if first.is_some() { self.fresh() } else { merge });
            self.code.add(Core::SelectionMerge, &[merge, self.hints(value)]);
            self.code.add_two(Core::BranchConditional, &[condition], &labels);
            for (label, block) in labels.into_iter().zip(blocks).filter(|&(label, _)| label != merge) {
                is_merged |= self.labelled(label, block, merge)?;
            }
        }
        self.code.add(Core::Label, &[merge]);
        Ok(is_merged)
    }

    fn repeat(&mut self, value: Value, body: Block, continuing_block: Block) -> Result<bool> {
        let [header, start, continuing, merge] = [(); 4].map(|()| self.fresh());
        self.code.add(Core::Branch, &[header]);
        self.code.add(Core::Label, &[header]);
        self.code.add(Core::LoopMerge, &[merge, continuing, self.hints(value)]);
        self.code.add(Core::Branch, &[start]);
        self.constructs.push(Construct { value: Some(value), header, merge, continuing, ..Construct::default() });
        if self.labelled(start, body, continuing)? || self.construct(value).is_continued {
            self.construct(value).is_in_continuing = true;
            self.labelled(continuing, continuing_block, header)?;
        } else {
            self.code.add(Core::Label, &[continuing]);
            self.code.add(Core::Branch, &[header]);
        }
        self.code.add(Core::Label, &[merge]);
        Ok(self.constructs.pop().is_some_and(|own| own.is_left))
    }

    fn switch(&mut self, value: Value) -> Result<bool> {
        let (cases, merge) = (self.module.cases(value), self.fresh());
        let first_label = self.bound;
        self.bound += cases.len() as u32;
        let mut operands = Words::from_slice(&[self.id(self.module.operands(value)[0]), merge]);
        for (case, label) in cases.iter().zip(first_label..) {
            if case.is_default {
                operands[1] = label;
            }
            for &selected in &case.values {
                operands.extend(self.literal_words(selected).into_iter().chain([label]));
            }
        }
        self.code.add(Core::SelectionMerge, &[merge, self.hints(value)]);
        self.code.add(Core::Switch, &operands);
        self.constructs.push(Construct { value: Some(value), merge, ..Construct::default() });
        let mut is_merged = operands[1] == merge;
        for (case, label) in cases.iter().zip(first_label..) {
            let next = if case.falls_through { label + 1 } else { merge };
            is_merged |= self.labelled(label, case.block, next)? && !case.falls_through;
        }
        self.code.add(Core::Label, &[merge]);
        Ok(self.constructs.pop().is_some_and(|own| own.is_left) || is_merged)
    }

    fn terminator(&mut self, value: Value) {
        let (instruction, operands) = (&self.module[value], self.ids(self.module.operands(value)));
        self.needs.ops.insert(instruction.op);
        match (instruction.op, instruction.immediate, instruction.op.encoding()) {
            (Op::Break, Immediate::Target(target), _) => {
                let merge = self.leave(target);
                self.code.add(Core::Branch, &[merge]);
            }
            (_, Immediate::Target(target), _) => {
                let construct = self.construct(target);
                construct.is_continued = true;
                let continuing = construct.continuing;
                self.code.add(Core::Branch, &[continuing]);
            }
            (Op::BreakIf, ..) => {
                let own = self.constructs.last_mut().expect("it ends a continuing part");
                own.is_left = true;
                self.code.add_two(Core::BranchConditional, &operands, &[own.merge, own.header]);
            }
            (_, _, Encoding::Core(opcode)) => self.code.add(opcode, &[]),
            _ => self.code.add(if operands.is_empty() { Core::Return } else { Core::ReturnValue }, &operands),
        }
    }
}
