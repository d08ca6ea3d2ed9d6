//! Writes a lowered module.

mod constants;
mod entry_point;
mod expressions;
mod reserved;
mod resources;
mod types;

use rustc_hash::FxHashMap;

use super::lower::Lowered;
use crate::back::text::{Dialect, Identifier, Namer, Plan, Precedence, Reach, Statements, Text, derefs_to_text};
use crate::ir::{CompositeTable, Flags, FunctionId, Module, Op, Table, Type, Value};
use crate::{Feature, Result};

/// The text, and the name of its entry point.
pub(super) fn print(module: &Module, lowered: &Lowered) -> Result<(String, String)> {
    let (options, entry) = (lowered.options, &module.entry_points[0]);
    let plan = Plan::with_style(module, &lowered.functions, needs_name, options.style);
    let namer = Namer::new(&reserved::NAMES, &reserved::KEYWORDS, &reserved::PREFIXES);
    let mut printer = Printer {
        text: Text::new(module, plan, namer),
        lowered,
        structs: Table::default(),
        members: FxHashMap::default(),
        array_results: Vec::new(),
        heaps: Vec::new(),
    };
    let name = &module.names[entry.name];
    let name = if options.keep_entry_name && name != "main" {
        printer.namer.fresh(name, Reach::Module)
    } else {
        printer.namer.verbatim("main")
    };
    let name = printer.namer[name].to_owned();
    printer.set_function_name(entry.function, &name);
    printer.specialization_constants();
    printer.variables();
    lowered.functions.iter().for_each(|&function| printer.function(function));
    let mut text = printer.text.finish(String::new())?;
    if text.starts_with('\n') {
        text.remove(0);
    }
    Ok((text, name))
}

fn is_precise(module: &Module, value: Value) -> bool {
    let ty = module.type_of(value);
    module[value].flags.contains(Flags::NO_CONTRACTION) && (ty.is_float() || ty.component() == Type::BOOL)
}

fn needs_name(module: &Module, value: Value) -> bool {
    module[value].flags.contains(Flags::NAMED) || is_precise(module, value)
}

struct Printer<'m> {
    text: Text<'m>,
    lowered: &'m Lowered<'m>,
    /// The structs that are declared.
    structs: CompositeTable<Option<Identifier>>,
    /// The variables that the members of each `cbuffer` are.
    members: FxHashMap<Value, Vec<Identifier>>,
    /// The names of the array types that functions return.
    array_results: Vec<(Type, Identifier)>,
    /// The heaps of samplers, and the buffers of indices into them.
    heaps: Vec<(super::Register, Identifier)>,
}

derefs_to_text!(Printer);

impl<'m> Dialect<'m> for Printer<'m> {
    fn expression(&mut self, value: Value, context: Precedence) {
        self.operation(value, context);
    }

    fn variable(&mut self, local: Value) {
        self.declaration(self.module.pointee(local), |this| this.name(local));
    }

    fn temporary(&mut self, value: Value) {
        if is_precise(self.module, value) {
            self.push("precise ");
        }
        self.declaration(self.module.type_of(value), |this| this.name(value));
    }

    fn effect(&mut self, value: Value) {
        match self.module[value].op {
            Op::BreakIf => self.c_break_if(value),
            Op::Discard | Op::Terminate | Op::Demote => self.push("discard"),
            _ => self.operation(value, Precedence::Any),
        }
    }
}

impl Printer<'_> {
    #[cold]
    fn refuse(&mut self, feature: Feature) {
        let error = self.lowered.model.lacks(feature);
        self.fail(error);
    }

    fn check(&mut self, verdict: Result<()>) {
        verdict.unwrap_or_else(|error| self.fail(error));
    }

    fn function(&mut self, function: FunctionId) {
        let (module, name) = (self.module, self.function_name(function));
        let result = module[function].result;
        self.begin_function();
        self.push("\n");
        if function == module.entry_points[0].function {
            self.entry_attributes();
        }
        self.result_type(result);
        self.push(" ");
        self.identifier(name);
        self.push("(");
        for (index, parameter) in module.instructions(module[function].parameters).enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            self.parameter(parameter);
        }
        self.push(")");
        self.open();
        self.function_body(function);
        self.last_return(function, |this| this.zero(result, Precedence::Any));
        self.close();
        self.push("\n");
    }
}
