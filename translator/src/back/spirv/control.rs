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
            match (module[value].op, module[value].immediate) {
                (Op::If, Immediate::Blocks(accept, reject)) => self.selection(value, [accept, reject])?,
                (Op::Loop, Immediate::Blocks(body, continuing)) => self.repeat(value, body, continuing)?,
                (Op::Switch, _) => self.switch(value)?,
                (op, _) if op.effect() == Effect::Terminates => {
                    self.terminator(value);
                    return Ok(false);
                }
                _ => self.operation(value)?,
            }
        }
        Ok(true)
    }

    /// Writes `block` at `label`, going on to `next`.
    fn labelled(&mut self, label: Id, block: Block, next: Id) -> Result<()> {
        self.code.add(Core::Label, &[label]);
        if self.block(block)? {
            self.code.add(Core::Branch, &[next]);
        }
        Ok(())
    }

    fn construct(&self, target: Value) -> Construct {
        self.constructs.iter().rfind(|construct| construct.value == Some(target)).copied().unwrap_or_default()
    }

    /// The selection or loop control mask. The two have the same bits for these hints.
    fn hints(&self, value: Value) -> u32 {
        let flags = self.module[value].flags;
        if flags.contains(Flags::UNROLL) { 1 } else { u32::from(flags.contains(Flags::DO_NOT_UNROLL)) << 1 }
    }

    fn selection(&mut self, value: Value, blocks: [Block; 2]) -> Result<()> {
        let module = self.module;
        let firsts = blocks.map(|block| module.first(block));
        if firsts == [None, None] {
            return Ok(());
        }
        let (condition, merge) = (self.id(module.operands(value)[0]), self.fresh());
        let loop_exit = |only: Value| match (module[only].op, module[only].immediate) {
            (Op::Break, Immediate::Target(target)) if module[target].op == Op::Loop => {
                Some(self.construct(target).merge)
            }
            _ => None,
        };
        // Drivers recognise a loop's condition in this form.
        if let [Some(only), None] | [None, Some(only)] = firsts
            && let Some(exit) = loop_exit(only)
        {
            let labels = firsts.map(|first| if first.is_some() { exit } else { merge });
            self.code.add_two(Core::BranchConditional, &[condition], &labels);
        } else {
            let labels = firsts.map(|first| if first.is_some() { self.fresh() } else { merge });
            self.code.add(Core::SelectionMerge, &[merge, self.hints(value)]);
            self.code.add_two(Core::BranchConditional, &[condition], &labels);
            for (label, block) in labels.into_iter().zip(blocks).filter(|&(label, _)| label != merge) {
                self.labelled(label, block, merge)?;
            }
        }
        self.code.add(Core::Label, &[merge]);
        Ok(())
    }

    fn repeat(&mut self, value: Value, body: Block, continuing_block: Block) -> Result<()> {
        let [header, start, continuing, merge] = [(); 4].map(|()| self.fresh());
        self.code.add(Core::Branch, &[header]);
        self.code.add(Core::Label, &[header]);
        self.code.add(Core::LoopMerge, &[merge, continuing, self.hints(value)]);
        self.code.add(Core::Branch, &[start]);
        self.constructs.push(Construct { value: Some(value), header, merge, continuing });
        self.labelled(start, body, continuing)?;
        self.labelled(continuing, continuing_block, header)?;
        self.constructs.pop();
        self.code.add(Core::Label, &[merge]);
        Ok(())
    }

    fn switch(&mut self, value: Value) -> Result<()> {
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
        for (case, label) in cases.iter().zip(first_label..) {
            self.labelled(label, case.block, if case.falls_through { label + 1 } else { merge })?;
        }
        self.constructs.pop();
        self.code.add(Core::Label, &[merge]);
        Ok(())
    }

    fn terminator(&mut self, value: Value) {
        let (instruction, operands) = (&self.module[value], self.ids(self.module.operands(value)));
        self.needs.ops.insert(instruction.op);
        match (instruction.op, instruction.immediate, instruction.op.encoding()) {
            (Op::Break, Immediate::Target(target), _) => self.code.add(Core::Branch, &[self.construct(target).merge]),
            (_, Immediate::Target(target), _) => self.code.add(Core::Branch, &[self.construct(target).continuing]),
            (Op::BreakIf, ..) => {
                let own = self.constructs.last().copied().unwrap_or_default();
                self.code.add_two(Core::BranchConditional, &operands, &[own.merge, own.header]);
            }
            (_, _, Encoding::Core(opcode)) => self.code.add(opcode, &[]),
            _ => self.code.add(if operands.is_empty() { Core::Return } else { Core::ReturnValue }, &operands),
        }
    }
}
