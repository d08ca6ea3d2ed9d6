//! Writes a lowered module as WGSL.

mod declarations;
mod expressions;
mod reserved;
mod statements;
mod types;

use super::lower::Lowering;
use crate::Result;
use crate::back::text::{
    Dialect, Expressions, Identifier, LoopShape, Namer, Plan, Precedence, Prefixes, Reach, Text, derefs_to_text,
};
use crate::ir::{CompositeTable, Module, Op, Table, Value};

struct Printer<'m> {
    text: Text<'m>,
    lowering: &'m Lowering<'m>,
    /// The structs that have been declared.
    structs: CompositeTable<Option<Identifier>>,
}

/// The text, and what its entry point is called.
pub fn print(module: &Module, lowering: &Lowering) -> Result<(String, String)> {
    let plan = Plan::new(module, &lowering.functions, |_, _| false);
    let mut text =
        Text::new(module, plan, Namer::new(&reserved::NAMES, &reserved::KEYWORDS, &const { Prefixes::new(&[]) }));
    // The entry point chooses first, since the application asks for it by name.
    let entry_point = text.namer.fresh(&module.names[module.entry_points[0].name], Reach::Module);
    let entry_point = text.namer[entry_point].to_owned();
    text.set_function_name(lowering.entry, &entry_point);

    let mut printer = Printer { text, lowering, structs: Table::default() };
    printer.module_scope();
    lowering.functions.iter().for_each(|&function| printer.function(function));
    let directives = printer.directives();
    Ok((printer.text.finish(directives)?, entry_point))
}

derefs_to_text!(Printer);

impl<'m> Dialect<'m> for Printer<'m> {
    fn expression(&mut self, value: Value, context: Precedence) {
        self.compute(value, context);
    }

    fn variable(&mut self, local: Value) {
        self.push("var ");
        self.typed_name(local, self.module.pointee(local));
    }

    /// WGSL has no directive for it.
    fn line_directive(&mut self, file: &str, line: u32) {
        self.push("// ");
        self.c_line_directive(file, line);
    }

    fn temporary(&mut self, value: Value) {
        self.push("let ");
        self.name(value);
    }

    fn place(&mut self, pointer: Value) {
        self.reference(pointer, Precedence::Postfix);
    }

    fn effect(&mut self, value: Value) {
        match self.module[value].op {
            Op::Demote => self.push("discard"),
            Op::BreakIf => {
                self.push("break if ");
                self.condition(self.module.operands(value)[0], false);
            }
            _ => self.compute(value, Precedence::Any),
        }
    }

    fn repeat(&mut self, value: Value, shape: LoopShape) {
        self.loop_statement(value, shape);
    }

    fn switch(&mut self, value: Value) {
        self.switch_statement(value);
    }
}
