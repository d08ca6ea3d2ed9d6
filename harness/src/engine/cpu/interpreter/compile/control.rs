//! Functions, branches, loops and switches.

use std::collections::HashSet;

use shaderproof_translator::ir::{Block, Effect, EntryPoint, FunctionId, Immediate, Op, Value};

use super::pointers::Pointer;
use super::{Compiled, Compiler, run};
use crate::engine::cpu::interpreter::code::{Action, Control, Label, Register, Registers};

/// A function that is compiled. None recurses, so each has registers of its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Callee {
    start: usize,
    end: Label,
    parameters: Register,
    result: Register,
}

/// The control steps whose `idle` is the next join of the construct that they are in.
type Idle = Vec<usize>;

impl Compiler<'_> {
    fn label(&mut self) -> Label {
        self.code.labels += 1;
        Label(self.code.labels - 1)
    }

    fn control(&mut self, control: Control, idle: &mut Idle) {
        idle.push(self.code.steps.len());
        self.push(Action::Control { control, idle: usize::MAX });
    }

    /// Sends the steps of `idle` to the next one.
    fn settle(&mut self, idle: &mut Idle) {
        let next = self.code.steps.len();
        for step in idle.drain(..) {
            if let Action::Control { idle, .. } = &mut self.code.steps[step].action {
                *idle = next;
            }
        }
    }

    fn join(&mut self, label: Label, idle: &mut Idle) {
        self.settle(idle);
        self.control(Control::Join(label), idle);
    }

    pub(super) fn entry_point(&mut self, entry: &EntryPoint) -> Compiled {
        let mut idle = Idle::new();
        self.code.start = self.code.steps.len();
        self.start_globals(entry)?;
        self.instruction = 0;
        self.call(entry.function, &[], &mut idle)?;
        self.settle(&mut idle);
        Ok(())
    }

    pub(super) fn function(&mut self, id: FunctionId) -> Compiled {
        let (module, function) = (self.module, &self.module[id]);
        let parameters = self.allocate(0);
        for parameter in module.instructions(function.parameters) {
            let count = self.check_size(module.type_of(parameter))?;
            let first = self.allocate(count);
            self.values[parameter] = run(first, count);
            if module.space(parameter).is_some() {
                self.pointers[parameter] = Some(Pointer { laid: self.laid(parameter, 0), base: first, bound: None });
            }
        }
        let count = self.check_size(function.result)?;
        let callee =
            Callee { start: self.code.steps.len(), end: self.label(), parameters, result: self.allocate(count) };
        (self.function, self.callees[id]) = (id, Some(callee));
        let mut is_used = HashSet::new();
        module.walk(function.body, &mut |value| {
            is_used.extend(module.operands(value).iter().copied().filter(|&operand| module[operand].op == Op::Local));
        });
        for local in module.instructions(function.locals).filter(|local| is_used.contains(local)) {
            let (pointer, first) = self.in_registers(local)?;
            self.pointers[local] = Some(pointer);
            self.enter(local);
            self.push(Action::Forget { first, count: self.count(pointer.laid.ty) });
        }
        let mut idle = Idle::new();
        self.block(function.body, &mut idle)?;
        self.join(callee.end, &mut idle);
        self.settle(&mut idle);
        // Where it goes when idle is the call's to say.
        self.control(Control::Return, &mut idle);
        Ok(())
    }

    fn callee(&self, function: FunctionId) -> Callee {
        self.callees[function].expect("a function is compiled before those that call it")
    }

    fn call(&mut self, function: FunctionId, arguments: &[Value], idle: &mut Idle) -> Compiled<Registers> {
        let (callee, mut registers) = (self.callee(function), Registers::new());
        for &argument in arguments {
            if self.module.space(argument).is_some() {
                let Pointer { laid, base, .. } = self.pointer(argument)?;
                self.note_write(argument, laid);
                registers.push(self.address(base, laid.offset));
            } else {
                registers.extend(self.value(argument)?);
            }
        }
        for (index, from) in registers.into_iter().enumerate() {
            self.push(Action::Copy { to: callee.parameters.plus(index), from });
        }
        self.control(Control::Call(callee.start), idle);
        let count = self.check_size(self.module[function].result)?;
        let result = self.allocate(count);
        (0..count)
            .for_each(|index| self.push(Action::Copy { to: result.plus(index), from: callee.result.plus(index) }));
        Ok(run(result, count))
    }

    fn block(&mut self, block: Block, idle: &mut Idle) -> Compiled {
        for value in self.module.instructions(block) {
            self.enter(value);
            let instruction = &self.module[value];
            match (instruction.op.effect(), instruction.immediate) {
                (Effect::Nests, _) => self.construct(value, idle)?,
                (Effect::Terminates, _) => self.terminator(value, idle)?,
                (_, Immediate::Function(id)) => {
                    self.values[value] = self.call(id, self.module.operands(value), idle)?
                }
                _ => self.values[value] = self.operation(value)?,
            }
        }
        Ok(())
    }

    fn construct(&mut self, value: Value, outer: &mut Idle) -> Compiled {
        let (module, idle, [end, middle]) = (self.module, &mut Idle::new(), [self.label(), self.label()]);
        let [operand] = self.padded(module.operands(value))?;
        let own = self.instruction;
        self.exits.push((value, [end, middle]));
        match (module[value].op, module[value].immediate) {
            (Op::If, Immediate::Blocks(then, otherwise)) => {
                let has_else = module.first(otherwise).is_some();
                self.control(
                    Control::Branch { condition: operand, when: false, to: if has_else { middle } else { end } },
                    idle,
                );
                self.block(then, idle)?;
                if has_else {
                    self.control(Control::Jump(end), idle);
                    self.join(middle, idle);
                    self.block(otherwise, idle)?;
                }
            }
            (_, Immediate::Blocks(body, continuing)) => {
                let (start, counter) = (self.code.steps.len(), self.label());
                self.block(body, idle)?;
                self.join(middle, idle);
                self.block(continuing, idle)?;
                self.instruction = own;
                self.control(Control::Repeat { start, counter }, idle);
                self.settle(idle);
                self.control(Control::Leave { counter }, idle);
            }
            _ => self.switch(value, operand, end, idle)?,
        }
        self.exits.pop();
        self.join(end, idle);
        outer.append(idle);
        Ok(())
    }

    fn switch(&mut self, value: Value, selector: Register, end: Label, idle: &mut Idle) -> Compiled {
        let module = self.module;
        let arms: Vec<_> = module.cases(value).iter().map(|case| (case, self.label())).collect();
        let cases = arms
            .iter()
            .flat_map(|&(case, label)| case.values.iter().filter_map(move |&it| Some((module.as_bits(it)?, label))));
        self.control(Control::Switch { selector, cases: cases.collect() }, idle);
        self.control(Control::Jump(arms.iter().find(|arm| arm.0.is_default).map_or(end, |arm| arm.1)), idle);
        for (case, label) in arms {
            self.join(label, idle);
            self.block(case.block, idle)?;
            if !case.falls_through {
                self.control(Control::Jump(end), idle);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, value: Value, idle: &mut Idle) -> Compiled {
        let (instruction, operands) = (self.module[value], self.joined(self.module.operands(value))?);
        let is_meant = |open: Value| match instruction.immediate {
            Immediate::Target(target) => open == target,
            _ => self.module[open].op == Op::Loop,
        };
        let exits = self.exits.iter().rfind(|open| is_meant(open.0)).map(|open| open.1);
        let control = match (instruction.op, exits) {
            (Op::Break, Some([end, _])) => Control::Jump(end),
            (Op::Continue, Some([_, continuing])) => Control::Jump(continuing),
            (Op::BreakIf, Some([end, _])) => Control::Branch { condition: operands[0], when: true, to: end },
            (Op::Return, _) => {
                let Callee { result, end, .. } = self.callee(self.function);
                self.assign(result, &operands, true);
                Control::Jump(end)
            }
            (Op::Discard | Op::Terminate, _) => Control::Discard,
            _ => Control::Unreachable,
        };
        self.control(control, idle);
        Ok(())
    }
}
