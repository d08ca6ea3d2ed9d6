//! Writes a lowered module.

mod blocks;
mod constants;
mod expressions;
mod header;
mod predeclared;
mod qualifiers;
mod specialization;
mod spelling;
mod stage;
mod subgroups;
mod synchronization;
mod types;
mod variables;

use super::extensions::Extension;
use super::lower::Lowered;
use super::{Interface, dialect, gates, inexpressible, reserved};
use crate::back::text::{
    Dialect, Expressions, Identifier, Namer, Plan, Precedence, Statements, Style, Text, derefs_to_text,
};
use crate::ir::{CompositeTable, Flags, FunctionId, Module, Name, Op, OpSet, ScalarSet, Space, Table, Type, Value};
use crate::passes::array_values::holds_array;
use crate::{Feature, Result};

pub(super) fn print(module: &Module, lowered: Lowered) -> Result<(String, Interface)> {
    let (functions, options) = (module.reachable_functions(), lowered.options);
    let style = Style { names_results: options.force_temporaries, declares_first: options.declare_locals_first };
    let plan = Plan::with_style(module, &functions, is_precise, style);
    // An OpenGL application asks for things by their names, so a word that only later versions reserve is kept.
    let (source, dialect) = (&module.source, lowered.needs.dialect);
    let keeps_names = source.is_opengl
        && source.is_es == dialect.is_es
        && source.glsl_version >= Some(dialect.version.into())
        && !dialect.is_vulkan;
    let members = if keeps_names { &reserved::NOTHING } else { &reserved::KEYWORDS };
    let namer = Namer::new(&reserved::NAMES, members, &reserved::PREFIXES);
    let mut printer = Printer {
        text: Text::new(module, plan, namer),
        lowered,
        interface: Interface::default(),
        scalars: ScalarSet::default(),
        ops: OpSet::default(),
        structs: Table::default(),
        named_structs: Table::default(),
        blocks: Table::default(),
        variable_constants: Table::default(),
        spirv_instructions: Vec::new(),
        is_non_uniform: false,
        uses_base_instance: false,
        keeps_names,
    };
    printer.set_function_name(module.entry_points[0].function, "main");
    printer.specialization_constants();
    printer.variables();
    functions.iter().for_each(|&function| printer.function(function));
    let header = printer.header();
    let Printer { text, lowered: Lowered { needs, resources, .. }, interface, .. } = printer;
    needs.check()?;
    let (version, is_es, is_compatibility) = (needs.dialect.version, needs.dialect.is_es, needs.is_compatibility);
    Ok((text.finish(header)?, Interface { version, is_es, is_compatibility, resources, ..interface }))
}

fn is_precise(module: &Module, value: Value) -> bool {
    module[value].flags.contains(Flags::NO_CONTRACTION) && module.type_of(value).is_float()
}

struct Printer<'m> {
    text: Text<'m>,
    lowered: Lowered<'m>,
    interface: Interface,
    /// The operations that were written by the table of spellings or on their own.
    ops: OpSet,
    /// The first struct that was declared with each name.
    named_structs: Table<Name, Option<Type>>,
    /// The first block of each name that was declared for OpenGL, and a bit for each space that has one.
    blocks: Table<Name, (Option<Identifier>, u16)>,
    uses_base_instance: bool,
    /// Whether every name of the source is allowed in this dialect.
    keeps_names: bool,
    /// The scalars that were named or computed.
    scalars: ScalarSet,
    /// The structs that are declared.
    structs: CompositeTable<Option<Identifier>>,
    /// The module-scope values that GLSL does not count as constant.
    variable_constants: Table<Value, bool>,
    /// The operations and result types for which a `spirv_instruction` is declared.
    spirv_instructions: Vec<(Op, Type)>,
    /// Whether the descriptor that is being written differs between invocations.
    is_non_uniform: bool,
}

derefs_to_text!(Printer);

impl<'m> Dialect<'m> for Printer<'m> {
    fn expression(&mut self, value: Value, context: Precedence) {
        self.operation(value, context);
    }

    fn variable(&mut self, local: Value) {
        self.precision(self.module[local].flags, self.module.pointee(local));
        self.declaration(self.module.pointee(local), |printer| printer.name(local));
    }

    fn temporary(&mut self, value: Value) {
        if is_precise(self.module, value) {
            self.lowered.needs.feature(&gates::PRECISE);
            self.push("precise ");
        }
        self.precision(self.module[value].flags, self.module.type_of(value));
        self.declaration(self.module.type_of(value), |printer| printer.name(value));
    }

    /// Only glslang takes a path there. OpenGL's drivers take a number, so they get the path as a comment.
    fn line_directive(&mut self, file: &str, line: u32) {
        let takes_path = self.dialect().is_vulkan;
        self.require(takes_path.then_some(Extension::GOOGLE_cpp_style_line_directive));
        // Before GLSL 3.30 the number is that of the directive's own line.
        let line = line - u32::from(!self.dialect().since(100, 330));
        self.push("#line ");
        self.integer(line);
        self.push(if takes_path { " " } else { " // " });
        self.quoted_path(file);
        self.push("\n");
    }

    fn effect(&mut self, value: Value) {
        if self.module[value].op == Op::BreakIf {
            self.c_break_if(value)
        } else {
            self.operation(value, Precedence::Any)
        }
    }
}

impl Printer<'_> {
    #[inline]
    fn require(&mut self, extension: impl Into<Option<Extension>>) {
        self.lowered.needs.require(extension);
    }

    #[inline]
    fn dialect(&self) -> dialect::Dialect {
        self.lowered.needs.dialect
    }

    #[cold]
    fn refuse(&mut self, feature: Feature) {
        self.fail(inexpressible(feature));
    }

    fn function(&mut self, function: FunctionId) {
        let (module, name) = (self.module, self.function_name(function));
        let result = module[function].result;
        self.begin_function();
        self.push("\n");
        if !self.dialect().has(&gates::ARRAY_VALUES) && holds_array(module, result) {
            self.lowered.needs.feature(&gates::ARRAY_VALUES);
        }
        self.precision(module[function].flags, result);
        self.whole_type(result);
        self.push(" ");
        self.identifier(name);
        self.push("(");
        for (index, parameter) in module.instructions(module[function].parameters).enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            let (ty, space) = module.type_of(parameter).as_pointer().unzip();
            if space == Some(Space::Function) && self.plan.is_written(parameter) {
                self.push("inout ");
            }
            let ty = ty.unwrap_or(module.type_of(parameter));
            self.precision(module[parameter].flags, ty);
            self.declaration(ty, |printer| printer.name(parameter));
        }
        self.push(")");
        if function == module.entry_points[0].function {
            self.entry_attributes();
            self.open();
            self.computed_workgroup_size();
        } else {
            self.open();
        }
        self.function_body(function);
        if function == module.entry_points[0].function {
            self.broadcast_color();
        }
        self.last_return(function, |this| this.zero(result, Precedence::Any));
        self.close();
        self.push("\n");
    }

    /// Writes a call of one of the module's functions.
    fn function_call(&mut self, function: FunctionId, arguments: &[Value]) {
        let name = self.function_name(function);
        self.identifier(name);
        self.arguments(arguments);
    }
}
