//! Function bodies, statements and control flow.

use super::{Dialect, Expressions, Form, Precedence, Reach, Text};
use crate::ir::{Block, FunctionId, Immediate, Op, Type, Value};

/// A Boolean that keeps a loop going.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// The Boolean.
    pub value: Value,
    /// Whether the loop goes on while it is false.
    pub is_negated: bool,
}

/// The simplest statement that a loop can be. Each block is given by its first statement.
#[derive(Clone, Copy, Debug)]
pub enum LoopShape {
    /// `for (start; condition; steps) body`. The steps are stores and calls.
    For {
        /// The declaration just before the loop, of a variable that nothing after the loop uses.
        start: Option<Value>,
        /// The test at the top of the body.
        condition: Option<Condition>,
        /// The continuing part.
        steps: Option<Value>,
        /// The rest of the body.
        body: Option<Value>,
    },
    /// `do body while (condition)`.
    DoWhile {
        /// The body.
        body: Option<Value>,
        /// The whole continuing part.
        condition: Condition,
    },
    /// A loop whose continuing part needs statements of its own.
    General {
        /// The body.
        body: Option<Value>,
        /// The continuing part, which may end with a [`Op::BreakIf`].
        continuing: Option<Value>,
        /// Whether a continue reaches it.
        is_continued: bool,
    },
}

impl Text<'_> {
    /// The first instruction from `start` on that is printed as a statement.
    #[inline]
    pub fn statement_from(&self, start: Option<Value>) -> Option<Value> {
        std::iter::successors(start, |&value| self.module.next(value))
            .find(|&value| self.plan.form(value) > Form::Inline)
    }

    /// A block's first statement.
    #[inline]
    pub fn first_statement(&self, block: Block) -> Option<Value> {
        self.statement_from(self.module.first(block))
    }

    /// The statement after `value` in its block.
    #[inline]
    pub fn next_statement(&self, value: Value) -> Option<Value> {
        self.statement_from(self.module.next(value))
    }

    /// The test of an `if` that does nothing but break.
    fn loop_test(&self, value: Value) -> Option<Condition> {
        let (Op::If, Immediate::Blocks(accept, reject)) = (self.module[value].op, self.module[value].immediate) else {
            return None;
        };
        match [accept, reject].map(|block| self.first_statement(block).map(|first| self.module[first].op)) {
            ops @ ([Some(Op::Break), None] | [None, Some(Op::Break)]) => {
                Some(Condition { value: self.module.operands(value)[0], is_negated: ops[0].is_some() })
            }
            _ => None,
        }
    }

    fn loop_shape(&self, value: Value, body: Block, continuing: Block) -> LoopShape {
        let (module, body, continuing) = (self.module, self.first_statement(body), self.first_statement(continuing));
        let is_step =
            |step: Value| self.plan.form(step) == Form::Statement && matches!(module[step].op, Op::Store | Op::Call);
        if std::iter::successors(continuing, |&step| self.next_statement(step)).all(is_step) {
            let condition = body.and_then(|first| self.loop_test(first));
            let body = if condition.is_some() { body.and_then(|test| self.next_statement(test)) } else { body };
            return LoopShape::For { start: None, condition, steps: continuing, body };
        }
        match continuing.filter(|&only| module[only].op == Op::BreakIf) {
            Some(test) => {
                LoopShape::DoWhile { body, condition: Condition { value: module.operands(test)[0], is_negated: true } }
            }
            None => LoopShape::General { body, continuing, is_continued: self.plan.is_continued(value) },
        }
    }

    /// The loop that follows a declaration, if the declaration can go into its header.
    fn loop_started_by(&self, declaration: Value) -> Option<(Value, LoopShape)> {
        let next = self.next_statement(declaration).filter(|&next| self.module[next].op == Op::Loop)?;
        let Immediate::Blocks(body, continuing) = self.module[next].immediate else { return None };
        match self.loop_shape(next, body, continuing) {
            LoopShape::For { condition, steps: steps @ Some(_), body, .. }
                if self.plan.ends_with(self.module.operands(declaration)[0], next) =>
            {
                Some((next, LoopShape::For { start: Some(declaration), condition, steps, body }))
            }
            _ => None,
        }
    }

    /// The operator and the right side, if a store can be written like `x += y`.
    fn update(&self, pointer: Value, stored: Value) -> Option<(&'static str, Value)> {
        let module = self.module;
        let &[left, right] = module.operands(stored) else { return None };
        let operator = match module[stored].op {
            Op::IAdd | Op::FAdd => " += ",
            Op::ISub | Op::FSub => " -= ",
            Op::IMul | Op::FMul | Op::VectorTimesScalar => " *= ",
            _ => return None,
        };
        let is_inline = |value| self.plan.form(value) == Form::Inline;
        let is_own = module[left].op == Op::Load && module.operands(left) == [pointer];
        (is_own && is_inline(left) && is_inline(stored)).then_some((operator, right))
    }
}

/// The statements that all dialects write alike, and C's loops and switch.
pub trait Statements<'m>: Expressions<'m> {
    /// Frees the names of the previous function. This comes before the parameters are written.
    fn begin_function(&mut self) {
        self.namer.leave(Reach::Function);
    }

    /// Writes a function's variables and code, without its braces.
    fn function_body(&mut self, function: FunctionId) {
        let module = self.module;
        for local in module.instructions(module[function].locals) {
            if self.plan.is_declared_first(local) {
                self.indent();
                self.variable(local);
                self.push(";\n");
            }
        }
        self.statements(self.first_statement(module[function].body));
    }

    /// Ends a function that has a result with a return of `zero`: a compiler cannot see that the end is never reached.
    fn last_return(&mut self, function: FunctionId, zero: impl FnOnce(&mut Self)) {
        let (module, function) = (self.module, &self.module[function]);
        if function.result != Type::VOID && module.last(function.body).is_none_or(|last| module[last].op != Op::Return)
        {
            self.indent();
            self.push("return ");
            zero(self);
            self.push(";\n");
        }
    }

    /// Writes `first` and the statements after it in its block, each on its own lines.
    fn statements(&mut self, first: Option<Value>) {
        let (module, mut next) = (self.module, first);
        while let Some(mut value) = next {
            if module.source.shows_lines
                && let Some((file, line)) = self.position(value)
            {
                self.line_directive(file, line);
            }
            self.indent();
            match (module[value].op, module[value].immediate) {
                (Op::If, _) => self.branch(value),
                (Op::Switch, _) => self.switch(value),
                (Op::Loop, Immediate::Blocks(body, continuing)) => {
                    let shape = self.loop_shape(value, body, continuing);
                    self.repeat(value, shape);
                }
                _ => {
                    match (self.plan.form(value) == Form::Declaration).then(|| self.loop_started_by(value)).flatten() {
                        Some((repeat, shape)) => {
                            self.repeat(repeat, shape);
                            value = repeat;
                        }
                        None => {
                            self.simple_statement(value);
                            self.push(";");
                        }
                    }
                }
            }
            self.push("\n");
            next = self.next_statement(value);
        }
    }

    /// Writes statements in braces. The last line stays open.
    fn braced(&mut self, first: Option<Value>) {
        self.open();
        self.statements(first);
        self.close();
    }

    /// Writes a statement that holds no others, without its semicolon.
    #[inline(never)]
    fn simple_statement(&mut self, value: Value) {
        let operands = self.module.operands(value);
        match (self.plan.form(value), self.module[value].op) {
            (Form::Temporary, _) => {
                self.temporary(value);
                self.push(" = ");
                self.expression(value, Precedence::Any);
            }
            (Form::Declaration, _) => {
                self.variable(operands[0]);
                self.push(" = ");
                self.operand(operands[1], Precedence::Any);
            }
            (_, Op::Store) => self.store(operands[0], operands[1]),
            (_, Op::Break) => self.push("break"),
            (_, Op::Continue) => self.push("continue"),
            (_, Op::Return) => {
                self.push("return");
                for &result in operands {
                    self.push(" ");
                    self.operand(result, Precedence::Any);
                }
            }
            _ => self.effect(value),
        }
    }

    /// Writes a store.
    fn assignment(&mut self, pointer: Value, stored: Value) {
        self.place(pointer);
        let (operator, right) = self.update(pointer, stored).unwrap_or((" = ", stored));
        let is_one =
            matches!(self.module.type_of(right), Type::I32 | Type::U32) && self.module.as_bits(right) == Some(1);
        match operator {
            " += " if is_one => self.push("++"),
            " -= " if is_one => self.push("--"),
            _ => {
                self.push(operator);
                self.operand(right, Precedence::Any);
            }
        }
    }

    /// Writes an `if`, with the `else if`s that follow from it.
    fn branch(&mut self, mut value: Value) {
        let module = self.module;
        while let Immediate::Blocks(accept, reject) = module[value].immediate {
            let (accept, reject) = (self.first_statement(accept), self.first_statement(reject));
            self.push("if (");
            self.condition(module.operands(value)[0], accept.is_none());
            self.push(")");
            self.braced(accept.or(reject));
            let Some(first) = accept.and(reject) else { return };
            self.push(" else");
            if module[first].op != Op::If || self.next_statement(first).is_some() {
                return self.braced(reject);
            }
            self.push(" ");
            value = first;
        }
    }

    /// Writes a loop as C does.
    fn c_loop(&mut self, shape: LoopShape) {
        match shape {
            LoopShape::For { start: None, condition: Some(condition), steps: None, body } => {
                self.push("while (");
                self.condition(condition.value, condition.is_negated);
                self.push(")");
                self.braced(body);
            }
            LoopShape::For { start, condition, mut steps, body } => {
                self.push("for (");
                start.into_iter().for_each(|start| self.simple_statement(start));
                self.push(if condition.is_some() { "; " } else { ";" });
                condition.into_iter().for_each(|condition| self.condition(condition.value, condition.is_negated));
                self.push(if steps.is_some() { "; " } else { ";" });
                while let Some(step) = steps {
                    self.simple_statement(step);
                    steps = self.next_statement(step);
                    self.push(if steps.is_some() { ", " } else { "" });
                }
                self.push(")");
                self.braced(body);
            }
            LoopShape::DoWhile { body, condition } => {
                self.push("do");
                self.braced(body);
                self.push(" while (");
                self.condition(condition.value, condition.is_negated);
                self.push(");");
            }
            LoopShape::General { body, continuing, is_continued: false } => {
                self.push("for (;;)");
                self.open();
                self.statements(body);
                self.statements(continuing);
                self.close();
            }
            LoopShape::General { body, continuing, is_continued: true } => {
                // The continuing part moves to the top, where a continue reaches it, and the first round skips it.
                let again = self.namer.fresh("again", Reach::Function);
                for text in ["for (bool ", " = false;; "] {
                    self.push(text);
                    self.identifier(again);
                }
                self.push(" = true)");
                self.open();
                self.indent();
                self.push("if (");
                self.identifier(again);
                self.push(")");
                self.braced(continuing);
                self.push("\n");
                self.statements(body);
                self.close();
            }
        }
    }

    /// Writes an [`Op::BreakIf`] as C does, without its semicolon.
    fn c_break_if(&mut self, value: Value) {
        self.push("if (");
        self.condition(self.module.operands(value)[0], false);
        self.push(") break");
    }

    /// Writes a switch as C does.
    fn c_switch(&mut self, value: Value) {
        let module = self.module;
        self.push("switch (");
        self.operand(module.operands(value)[0], Precedence::Any);
        self.push(")");
        self.open();
        for case in module.cases(value) {
            let labels = case.values.iter().copied().map(Some).chain(case.is_default.then_some(None));
            for (index, label) in labels.enumerate() {
                self.push(if index == 0 { "" } else { "\n" });
                self.indent();
                self.push(if label.is_some() { "case " } else { "default" });
                label.into_iter().for_each(|label| self.operand(label, Precedence::Any));
                self.push(":");
            }
            self.open();
            self.statements(self.first_statement(case.block));
            let jumps = module.is_terminated(case.block)
                && module.last(case.block).is_some_and(|last| module[last].op != Op::Unreachable);
            if !case.falls_through && !jumps {
                self.line("break;");
            }
            self.close();
            self.push("\n");
        }
        self.close();
    }
}

impl<'m, D: Dialect<'m>> Statements<'m> for D {}
