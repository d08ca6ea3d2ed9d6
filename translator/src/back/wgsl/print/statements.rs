//! Loops and switches, where WGSL differs from C.

use super::Printer;
use crate::back::text::{Expressions, LoopShape, Precedence, Statements};
use crate::ir::{Immediate, Value};

impl Printer<'_> {
    pub(super) fn loop_statement(&mut self, value: Value, shape: LoopShape) {
        if let LoopShape::For { start, condition, steps, .. } = shape {
            // WGSL's `for` has room for one step.
            if steps.map_or(condition.is_some(), |step| self.next_statement(step).is_none()) {
                return self.c_loop(shape);
            } else if let Some(start) = start {
                self.simple_statement(start);
                self.push(";\n");
                self.indent();
            }
        }
        let Immediate::Blocks(body, continuing) = self.module[value].immediate else { return };
        self.push("loop");
        self.open();
        self.statements(self.first_statement(body));
        if let first @ Some(_) = self.first_statement(continuing) {
            self.indent();
            self.push("continuing");
            self.braced(first);
            self.push("\n");
        }
        self.close();
    }

    pub(super) fn switch_statement(&mut self, value: Value) {
        let module = self.module;
        self.push("switch (");
        self.operand(module.operands(value)[0], Precedence::Any);
        self.push(")");
        self.open();
        for case in module.cases(value) {
            self.indent();
            // The default stands for the values that share its arm.
            self.push(if case.is_default { "default" } else { "case " });
            for (index, &label) in case.values.iter().enumerate().filter(|_| !case.is_default) {
                self.push(if index == 0 { "" } else { ", " });
                self.operand(label, Precedence::Any);
            }
            self.push(":");
            self.braced(self.first_statement(case.block));
            self.push("\n");
        }
        self.close();
    }
}
