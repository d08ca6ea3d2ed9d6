//! Runs the IR of a [`Graph`](crate::graph::Graph): a load of a global is a roll, and a store to one is recorded.

use shaderproof_translator::ir::{Block, Immediate, Module, Op, Table, Value};

use crate::graph::{TRACE_LENGTH, roll};

/// Why a block stopped before its end.
#[derive(PartialEq)]
enum Jump {
    Break(Value),
    Continue(Value),
    BreakIf,
    Stop,
}

struct Interpreter<'m> {
    module: &'m Module,
    /// Results, and the contents of variables.
    values: Table<Value, Option<u32>>,
    run: u64,
    trace: Vec<u32>,
}

/// The values that a run records.
pub fn run(module: &Module, run: u64) -> Vec<u32> {
    let mut interpreter = Interpreter { module, values: Table::default(), run, trace: Vec::new() };
    _ = interpreter.block(module[module.entry_points[0].function].body);
    interpreter.trace
}

impl Interpreter<'_> {
    fn operand(&self, value: Value, index: usize) -> u32 {
        let operand = self.module.operands(value)[index];
        let constant = self.module.as_bits(operand).map(|bits| bits as u32);
        constant.or(self.values[operand]).expect("a variable is written before it is read")
    }

    fn block(&mut self, block: Block) -> Result<(), Jump> {
        self.module.instructions(block).try_for_each(|value| self.instruction(value))
    }

    fn instruction(&mut self, value: Value) -> Result<(), Jump> {
        let (module, operand) = (self.module, |index| self.operand(value, index));
        let is_global = module.operands(value).first().is_some_and(|&first| module[first].op == Op::Global);
        self.values[value] = Some(match (module[value].op, module[value].immediate) {
            (Op::Load, _) if is_global => roll(self.run, &self.trace),
            (Op::Load, _) => operand(0),
            (Op::IAdd, _) => operand(0).wrapping_add(operand(1)),
            (Op::IMul, _) => operand(0).wrapping_mul(operand(1)),
            (Op::BitwiseAnd | Op::LogicalAnd, _) => operand(0) & operand(1),
            (Op::ULessThan, _) => u32::from(operand(0) < operand(1)),
            (Op::UGreaterThanEqual, _) => u32::from(operand(0) >= operand(1)),
            (Op::IEqual, _) => u32::from(operand(0) == operand(1)),
            (Op::INotEqual, _) => u32::from(operand(0) != operand(1)),
            (Op::LogicalOr, _) => operand(0) | operand(1),
            (Op::LogicalNot, _) => operand(0) ^ 1,
            (Op::Store, _) if is_global => {
                self.trace.push(operand(1));
                return if self.trace.len() < TRACE_LENGTH { Ok(()) } else { Err(Jump::Stop) };
            }
            (Op::Store, _) => {
                self.values[module.operands(value)[0]] = Some(operand(1));
                return Ok(());
            }
            (Op::If, Immediate::Blocks(accept, reject)) => return self.block([reject, accept][operand(0) as usize]),
            (Op::Loop, Immediate::Blocks(body, continuing)) => return self.repeat(value, body, continuing),
            (Op::Switch, _) => return self.switch(value),
            (Op::Break, Immediate::Target(target)) => return Err(Jump::Break(target)),
            (Op::Continue, Immediate::Target(target)) => return Err(Jump::Continue(target)),
            (Op::BreakIf, _) => return if operand(0) == 0 { Ok(()) } else { Err(Jump::BreakIf) },
            (Op::Return, _) => return Err(Jump::Stop),
            (op, _) => panic!("the run reached {op}"),
        });
        Ok(())
    }

    fn repeat(&mut self, value: Value, body: Block, continuing: Block) -> Result<(), Jump> {
        loop {
            let outcome = match self.block(body) {
                Err(jump) if jump != Jump::Continue(value) => Err(jump),
                _ => self.block(continuing),
            };
            match outcome {
                Err(jump) if jump == Jump::BreakIf || jump == Jump::Break(value) => return Ok(()),
                outcome => outcome?,
            }
        }
    }

    fn switch(&mut self, value: Value) -> Result<(), Jump> {
        let (module, selector) = (self.module, Some(self.operand(value, 0)));
        let cases = module.cases(value);
        let listed = cases.iter().position(|case| case.values.iter().any(|&value| module.as_index(value) == selector));
        let start = listed.or_else(|| cases.iter().position(|case| case.is_default)).unwrap_or(cases.len());
        for case in &cases[start..] {
            match self.block(case.block) {
                Ok(()) if case.falls_through => {}
                Err(jump) if jump != Jump::Break(value) => return Err(jump),
                _ => break,
            }
        }
        Ok(())
    }
}
