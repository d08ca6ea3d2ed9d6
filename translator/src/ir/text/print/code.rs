//! Prints functions and instructions.

use super::{Printer, flag_names};
use crate::ir::text::access_words;
use crate::ir::{Block, FunctionId, ImageArguments, Immediate, MemoryAccess, Op, Scope, Semantics, Type, Value};

/// Deeper code is indented no further, so that the text's size stays in proportion to the module's.
const DEEPEST_INDENT: usize = 32;

impl Printer<'_> {
    fn indent(&mut self, depth: usize) {
        put!(self, "{:1$}", "", depth.min(DEEPEST_INDENT) * 4);
    }

    pub(super) fn function(&mut self, id: FunctionId) {
        let (module, function) = (self.module, &self.module[id]);
        self.paragraph();
        self.out.push_str("function ");
        self.label('@', self.labels.functions[id]);
        self.out.push('(');
        self.list(module.instructions(function.parameters), |printer, value| printer.variable(value, module[value].ty));
        self.out.push(')');
        if function.result != Type::VOID {
            self.out.push_str(" -> ");
            self.ty(function.result);
        }
        self.flags(function.flags);
        self.out.push_str(" {\n");
        for local in module.instructions(function.locals) {
            self.out.push_str("    local ");
            self.variable(local, module.pointee(local));
            self.out.push('\n');
        }
        self.statements(function.body, 1);
        self.out.push_str("}\n");
    }

    fn variable(&mut self, value: Value, ty: Type) {
        self.operand(value);
        self.out.push_str(": ");
        self.ty(ty);
        self.flags(self.module[value].flags);
    }

    fn statements(&mut self, block: Block, depth: usize) {
        for value in self.module.instructions(block) {
            self.origin(value, depth);
            self.indent(depth);
            self.instruction(value);
            match self.module[value].immediate {
                Immediate::Blocks(first, second) => {
                    self.block(first, depth);
                    if self.module.first(second).is_some() {
                        self.out.push_str(if self.module[value].op == Op::If { " else" } else { " continuing" });
                        self.block(second, depth);
                    }
                }
                Immediate::Cases(_) => self.cases(value, depth),
                _ => {}
            }
            self.out.push('\n');
        }
    }

    fn origin(&mut self, value: Value, depth: usize) {
        let line = self.module.source_line(value);
        if std::mem::replace(&mut self.source_line, line) != line {
            self.indent(depth);
            match line {
                Some((file, line)) => put!(self, "line {file:?} {line}\n"),
                None => put!(self, "line\n"),
            }
        }
    }

    fn block(&mut self, block: Block, depth: usize) {
        self.out.push_str(" {");
        if self.module.first(block).is_some() {
            self.out.push('\n');
            self.statements(block, depth + 1);
            self.indent(depth);
        }
        self.out.push('}');
    }

    fn cases(&mut self, switch: Value, depth: usize) {
        self.out.push_str(" {\n");
        for case in self.module.cases(switch) {
            self.indent(depth + 1);
            self.out.push_str("case ");
            let labels = case.values.iter().copied().map(Some).chain(case.is_default.then_some(None));
            self.list(labels, |printer, label| match label {
                Some(value) => printer.operand(value),
                None => printer.out.push_str("default"),
            });
            self.block(case.block, depth + 1);
            self.out.push_str(if case.falls_through { " fallthrough\n" } else { "\n" });
        }
        self.indent(depth);
        self.out.push('}');
    }

    /// An instruction without its blocks.
    pub(super) fn instruction(&mut self, value: Value) {
        let instruction = &self.module[value];
        if self.labels.values[value].is_some() {
            self.operand(value);
            if instruction.ty != Type::VOID {
                self.out.push_str(": ");
                self.ty(instruction.ty);
            }
            self.out.push_str(" = ");
        }
        put!(self, "{}", instruction.op);
        if let Immediate::Function(callee) = instruction.immediate {
            self.out.push(' ');
            self.label('@', self.labels.functions[callee]);
        }
        let (mut operands, image) = (self.module.operands(value), self.module.image_arguments(value));
        if image.is_some() {
            operands = &operands[..2];
        }
        self.out.push_str(if operands.is_empty() { "" } else { " " });
        self.list(operands, |printer, &operand| printer.operand(operand));
        match image {
            Some(arguments) => self.image_arguments(arguments),
            None => self.immediate(instruction.immediate),
        }
        self.flags(instruction.flags);
        self.attribute("source_id", self.module.source.ids[value]);
    }

    fn image_arguments(&mut self, mut arguments: ImageArguments) {
        for (name, value) in ImageArguments::OPTIONAL.iter().zip(arguments.optional()) {
            self.values_attribute(name, value.as_slice());
        }
        self.flags(arguments.flags);
        self.access(arguments.access);
    }

    fn immediate(&mut self, immediate: Immediate) {
        match immediate {
            Immediate::Index(index) => put!(self, " index({index})"),
            Immediate::SpecializationId(id) => put!(self, " id({id})"),
            Immediate::Name(name) => put!(self, " name({:?})", &self.module.names[name]),
            Immediate::Group(group) => put!(self, " group({group})"),
            Immediate::Memory(access) => self.access(access),
            Immediate::Swizzle(swizzle) => {
                self.out.push_str(" swizzle(");
                self.list(swizzle.components(), |printer, component| put!(printer, "{component}"));
                self.out.push(')');
            }
            Immediate::Synchronization(synchronization) => {
                self.attribute("execution", Some(synchronization.execution).filter(|&it| it != Scope::Invocation));
                self.attribute("memory", Some(synchronization.memory));
                self.semantics("semantics", synchronization.semantics);
                self.semantics("unequal", synchronization.unequal);
            }
            Immediate::Target(target) => {
                self.out.push(' ');
                self.operand(target);
            }
            Immediate::None
            | Immediate::Bits(_)
            | Immediate::Image(_)
            | Immediate::Global(_)
            | Immediate::Function(_)
            | Immediate::Blocks(..)
            | Immediate::Cases(_) => {}
        }
    }

    fn semantics(&mut self, name: &str, semantics: Semantics) {
        self.attribute(name, (!semantics.is_empty()).then(|| flag_names(semantics).collect::<Vec<_>>().join(", ")));
    }

    fn access(&mut self, mut access: MemoryAccess) {
        access_words(&mut access).into_iter().filter(|(_, holds)| **holds).for_each(|(word, _)| put!(self, " {word}"));
        self.attribute("coherence", access.coherence);
    }
}
