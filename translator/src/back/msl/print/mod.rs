//! Writes a lowered module as MSL.

mod constants;
mod declarations;
mod expressions;
mod reserved;
mod types;

use super::lower::Lowering;
use crate::Result;
use crate::back::text::{Dialect, Identifier, Namer, Plan, Precedence, Reach, Statements, Text, derefs_to_text};
use crate::ir::{CompositeTable, Module, Op, Table, Value};

struct Printer<'m> {
    text: Text<'m>,
    lowering: &'m Lowering<'m>,
    /// The structs that have been declared.
    structs: CompositeTable<Option<Identifier>>,
    /// Whether the template for arrays that are values has been declared.
    has_array_template: bool,
}

/// The text, and what its entry point is called.
pub fn print(module: &Module, lowering: &Lowering) -> Result<(String, String)> {
    let plan = Plan::with_style(module, &lowering.functions, |_, _| false, lowering.options.style);
    let mut text = Text::new(module, plan, Namer::new(&reserved::NAMES, &reserved::KEYWORDS, &reserved::PREFIXES));
    text.namer.follows_c = true;
    // The entry point chooses first, since the application asks for it by name.
    let entry_point = text.namer.fresh(&module.names[module.entry_points[0].name], Reach::Module);
    let entry_point = text.namer[entry_point].to_owned();
    text.set_function_name(lowering.entry, &entry_point);

    let mut printer = Printer { text, lowering, structs: Table::default(), has_array_template: false };
    printer.function_constants();
    lowering.functions.iter().for_each(|&function| printer.function(function));
    let header = printer.header();
    Ok((printer.text.finish(header)?, entry_point))
}

derefs_to_text!(Printer);

impl<'m> Dialect<'m> for Printer<'m> {
    fn expression(&mut self, value: Value, context: Precedence) {
        self.compute(value, context);
    }

    fn variable(&mut self, local: Value) {
        self.declare(local, self.module.pointee(local));
    }

    fn temporary(&mut self, value: Value) {
        self.declare(value, self.module.type_of(value));
    }

    fn place(&mut self, pointer: Value) {
        self.written_place(pointer);
    }

    fn effect(&mut self, value: Value) {
        if self.module[value].op == Op::BreakIf { self.c_break_if(value) } else { self.compute(value, Precedence::Any) }
    }
}
