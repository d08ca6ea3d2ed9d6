//! Reads functions and their blocks.

use super::{Parser, add_flag};
use crate::Result;
use crate::ir::{Block, Case, Flags, FunctionId, Immediate, Module, Op, SourceLine, Span, Type, Value};
use crate::limits::Limit;

impl Parser<'_> {
    pub(super) fn function(&mut self) -> Result<()> {
        let span = Span::of_byte(self.token.offset);
        let function = self.function_label()?;
        self.function = Some(function);
        self.arguments(|parser| parser.variable(function, Module::add_parameter))?;
        let result = if self.eat("->") { self.ty()? } else { Type::VOID };
        let flags = self.flags()?;
        let record = &mut self.module[function];
        (record.result, record.flags, record.span) = (result, flags, span);
        self.module.features.flags |= flags;
        self.block(function, self.module[function].body, 0)?;
        self.function = None;
        self.function_values = Default::default();
        Ok(())
    }

    fn flags(&mut self) -> Result<Flags> {
        let mut flags = Flags::empty();
        self.attributes(|_, word| Ok(add_flag(&mut flags, word))).map(|()| flags)
    }

    fn variable(&mut self, function: FunctionId, add: fn(&mut Module, FunctionId, Type) -> Value) -> Result<()> {
        let label = self.label('%')?;
        self.expect(":")?;
        let (ty, flags) = (self.ty()?, self.flags()?);
        let value = add(&mut self.module, function, ty);
        self.checked(self.module.type_of(value), label)?;
        self.module.add_flags(value, flags);
        self.define(label, value)
    }

    fn block(&mut self, function: FunctionId, block: Block, depth: usize) -> Result<()> {
        Limit::ControlNesting.check(depth)?;
        self.expect("{")?;
        while self.next_line()? {
            if let Some(value) = self.statement(function, block)? {
                match self.module[value].immediate {
                    Immediate::Blocks(first, second) => {
                        self.block(function, first, depth + 1)?;
                        if self.eat(if self.module[value].op == Op::If { "else" } else { "continuing" }) {
                            self.block(function, second, depth + 1)?;
                        }
                    }
                    Immediate::Cases(_) => self.cases(function, value, depth + 1)?,
                    _ => {}
                }
            }
            self.end_line()?;
        }
        Ok(())
    }

    /// A line, up to any blocks. Returns its instruction, if it is one.
    fn statement(&mut self, function: FunctionId, block: Block) -> Result<Option<Value>> {
        if self.eat("local") {
            self.variable(function, Module::add_local).map(|()| None)
        } else if self.eat("line") {
            let start = Span::of_byte(self.token.offset);
            let (file, line) = if self.at_line_end() { (None, 0) } else { (Some(self.string()?), self.number()?) };
            self.module.source.lines.push(SourceLine { start, file, line });
            Ok(None)
        } else {
            self.instruction(block).map(Some)
        }
    }

    fn cases(&mut self, function: FunctionId, switch: Value, depth: usize) -> Result<()> {
        self.expect("{")?;
        while self.next_line()? {
            let mut case = self.case()?;
            self.block(function, case.block, depth)?;
            case.falls_through = self.eat("fallthrough");
            if let Some(cases) = self.module.cases_mut(switch) {
                cases.push(case);
            }
        }
        Ok(())
    }

    fn case(&mut self) -> Result<Case> {
        self.expect("case")?;
        let label = |parser: &mut Self| if parser.eat("default") { Ok(None) } else { parser.operand().map(Some) };
        let labels = if self.token.text == "{" { Vec::new() } else { self.list(label)? };
        Ok(Case {
            values: labels.iter().flatten().copied().collect(),
            is_default: labels.contains(&None),
            falls_through: false,
            block: self.module.add_block(),
        })
    }
}
