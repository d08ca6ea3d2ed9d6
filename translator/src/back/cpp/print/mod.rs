//! Writes a lowered module as C++: one struct whose members are the variables and whose methods are the functions.

mod collectives;
mod declarations;
mod description;
mod expressions;
mod images;
mod memory;
mod reserved;
mod spelling;
mod types;

use rustc_hash::FxHashMap;

use super::lower::Lowering;
use super::{HEADER, Header, Options};
use crate::Result;
use crate::back::text::{Dialect, Identifier, Namer, Plan, Precedence, Statements, Text, derefs_to_text};
use crate::ir::{CompositeTable, Module, Op, Swizzle, Table, Value};

/// Standard C++ lets a compiler fuse a product and a sum, and has no way to forbid it.
const NO_CONTRACTION: &str = "\
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize(\"fp-contract=off\")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

";

struct Printer<'m> {
    text: Text<'m>,
    lowering: &'m Lowering,
    /// The structs that have been declared.
    structs: CompositeTable<Option<Identifier>>,
    /// The functions that have been declared to pick components.
    swizzles: FxHashMap<Swizzle, Identifier>,
    /// Whether the function being written counts its positions from a parameter.
    has_position: bool,
}

/// Whether a function at file scope can have this name.
pub fn is_free_identifier(name: &str) -> bool {
    Namer::keeps(name, &reserved::NAMES, &reserved::PREFIXES) && name != "main"
}

pub fn print(module: &Module, lowering: &Lowering, options: &Options) -> Result<String> {
    let mut namer = Namer::new(&reserved::NAMES, &reserved::NAMES, &reserved::PREFIXES);
    namer.follows_c = true;
    let text = Text::new(module, Plan::new(module, &lowering.functions, |_, _| false), namer);
    let mut printer =
        Printer { text, lowering, structs: Table::default(), swizzles: FxHashMap::default(), has_position: false };
    // Every shader's struct and description take about this much more than other languages' text.
    printer.out = String::with_capacity(printer.out.capacity() + 512);
    printer.constants();
    printer.shader();
    printer.description(&options.interface_name);

    let pragmas = if lowering.survey.is_precise { NO_CONTRACTION } else { "" };
    let header = match &options.header {
        Header::Embedded => [HEADER, "\n", ""],
        Header::Included(file) => ["#include \"", file, "\"\n\n"],
        Header::Omitted => [""; 3],
    };
    let scope = ["namespace sp::shader_", &options.interface_name, " {\nnamespace {\n\n"];
    // The header is longer than most shaders, so it is copied just once.
    let pieces = [pragmas].into_iter().chain(header).chain(scope);
    let length = pieces.clone().map(str::len).sum::<usize>() + printer.declarations.len() + printer.out.len();
    let mut start = String::with_capacity(length);
    start.extend(pieces);
    printer.text.finish(start)
}

derefs_to_text!(Printer);

impl<'m> Dialect<'m> for Printer<'m> {
    fn expression(&mut self, value: Value, context: Precedence) {
        self.compute(value, context);
    }

    /// Reading a variable that was never written is undefined in C++, so each starts at zero.
    fn variable(&mut self, local: Value) {
        self.typed_name(local, self.module.pointee(local));
        if self.plan.is_declared_first(local) {
            self.push("{}");
        }
    }

    fn temporary(&mut self, value: Value) {
        self.typed_name(value, self.module.type_of(value));
    }

    fn place(&mut self, pointer: Value) {
        self.reference(pointer);
    }

    fn store(&mut self, pointer: Value, stored: Value) {
        self.write(pointer, stored);
    }

    fn effect(&mut self, value: Value) {
        match self.module[value].op {
            Op::BreakIf => self.c_break_if(value),
            _ => self.compute(value, Precedence::Any),
        }
    }
}
