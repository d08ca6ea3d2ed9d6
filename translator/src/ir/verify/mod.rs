//! The verifier. Passes and back ends rely on what it checks, and check none of it again:
//!
//! - each operand is defined, has a result and is visible where it is used;
//! - each instruction has the operands, types and immediate that its operation takes (see `typing` and `images`);
//! - a terminator is last in its block, and a break or a continue names a construct around it;
//! - nothing leaves a continuing part except the `BreakIf` at its end;
//! - a switch lists no value twice, has at most one default, and does not fall out of its last case;
//! - no function recurses, and one with a result cannot run off its end;
//! - types, variables and entry points are well formed (see `declarations`), and within the [`Limit`]s.

mod declarations;
mod images;
mod typing;

pub(super) use declarations::check_type;

use super::{Block, Effect, FixedTable, FunctionId, Immediate, Module, Op, Type, Value, Values};
use crate::limits::Limit;
use crate::{Error, Result};

/// Checks that a module keeps the IR's invariants.
pub fn verify(module: &Module) -> Result<()> {
    Limit::Instructions.check(module.value_count())?;
    let mut verifier = Verifier {
        module,
        visible: FixedTable::new(module.value_count()),
        constructs: Values::new(),
        in_continuing: false,
        result: Type::VOID,
        depth: 0,
    };
    declarations::types(module)?;
    verifier.module_scope()?;
    module.functions().try_for_each(|function| verifier.function(function))?;
    if module.uses(Op::Call)
        && let Err(call) = module.call_order(module.functions())
    {
        return Err(fault(module, call, "a shader's functions cannot recurse"));
    }
    declarations::entry_points(module)
}

#[cold]
fn fault(module: &Module, value: Value, message: impl std::fmt::Display) -> Error {
    Error::invalid(module.place(value), format_args!("{}: {message}", module[value].op))
}

struct Verifier<'m> {
    module: &'m Module,
    visible: FixedTable<Value, bool>,
    /// The loops and switches that a jump from here may name.
    constructs: Values,
    in_continuing: bool,
    result: Type,
    depth: usize,
}

impl Verifier<'_> {
    #[inline]
    fn require(&self, value: Value, holds: bool, message: &'static str) -> Result<()> {
        if holds { Ok(()) } else { Err(fault(self.module, value, message)) }
    }

    fn module_scope(&mut self) -> Result<()> {
        let module = self.module;
        let mut are_scalars = true;
        for &constant in &module.constants {
            self.visible[constant] = true;
            are_scalars &= typing::is_scalar_constant(&module[constant]);
        }
        if !are_scalars {
            let mut others = module.constants.iter().filter(|&&it| !typing::is_scalar_constant(&module[it]));
            others.try_for_each(|&constant| self.instruction(constant))?;
        }
        for value in module.instructions(Block::MODULE) {
            let is_computed = module[value].op.effect() == Effect::Pure && module.types.is_data(module[value].ty);
            self.require(value, is_computed, "this cannot be a specialization constant")?;
            self.instruction(value)?;
            self.visible[value] = true;
        }
        for global in module.globals() {
            let fits = |value| self.visible[value] && module.type_of(value) == module.pointee(global.value);
            self.require(
                global.value,
                global.initializer.is_none_or(fits),
                "the initializer is not a constant of its type",
            )?;
            declarations::global(module, global).map_err(|message| fault(module, global.value, message))?;
            declarations::varying_size(module, global)?;
        }
        module.globals().for_each(|global| self.visible[global.value] = true);
        Ok(())
    }

    fn function(&mut self, function: FunctionId) -> Result<()> {
        let is_last = self.module.functions().next_back() == Some(function);
        let (module, function) = (self.module, &self.module[function]);
        for (block, op) in [(function.parameters, Op::Parameter), (function.locals, Op::Local)] {
            for value in module.instructions(block) {
                self.require(value, module[value].op == op, "this is not a declaration")?;
                declarations::variable(module, value).map_err(|message| fault(module, value, message))?;
                self.visible[value] = true;
            }
        }
        self.result = function.result;
        self.code(function.body, None)?;
        if !is_last {
            [function.parameters, function.locals, function.body].into_iter().for_each(|block| self.hide(block));
        }
        if function.result != Type::VOID
            && !(module.is_terminated(function.body) && module.types.is_data(function.result))
        {
            let name = module.names.text(function.name);
            return Err(Error::invalid(
                module.source.place(function.span),
                format!("function {name:?} does not return data on every path"),
            ));
        }
        Ok(())
    }

    fn hide(&mut self, block: Block) {
        self.module.instructions(block).for_each(|value| self.visible[value] = false);
    }

    /// `ending` is the terminator that only this kind of block may have.
    fn block(&mut self, block: Block, ending: Option<Op>) -> Result<()> {
        self.code(block, ending).map(|()| self.hide(block))
    }

    /// The same, but the block's results stay visible.
    fn code(&mut self, block: Block, ending: Option<Op>) -> Result<()> {
        let module = self.module;
        Limit::ControlNesting.check(self.depth)?;
        self.depth += 1;
        for value in module.instructions(block) {
            let (instruction, operands) = (&module[value], module.operands(value));
            // Most instructions are these.
            if operands.iter().all(|&operand| self.visible[operand]) && typing::is_access(module, instruction, operands)
            {
                self.visible[value] = instruction.ty != Type::VOID;
                continue;
            }
            self.instruction(value)?;
            match instruction.op.effect() {
                Effect::Nests => self.construct(value)?,
                Effect::Terminates => self.terminator(value, ending)?,
                _ if instruction.op <= Op::Parameter => return Err(fault(module, value, "a declaration is not code")),
                _ => self.visible[value] = instruction.ty != Type::VOID,
            }
        }
        self.depth -= 1;
        Ok(())
    }

    #[inline(never)]
    fn instruction(&self, value: Value) -> Result<()> {
        let (module, operands) = (self.module, self.module.operands(value));
        self.require(value, module[value].op.arity().contains(&(operands.len() as u32)), "wrong number of operands")?;
        self.require(value, operands.iter().all(|&operand| self.visible[operand]), "an operand is not defined here")?;
        if typing::is_well_typed(module, &module[value], operands) {
            Ok(())
        } else {
            Err(typing::mismatch(module, value))
        }
    }

    fn terminator(&self, value: Value, ending: Option<Op>) -> Result<()> {
        let module = self.module;
        self.require(value, module.next(value).is_none(), "instructions follow it in its block")?;
        match (module[value].op, module[value].immediate) {
            (op, Immediate::Target(target)) => {
                let fits = self.constructs.contains(&target) && (op == Op::Break || module[target].op == Op::Loop);
                self.require(value, fits, "its target is not a construct that it can leave")
            }
            (Op::BreakIf, _) => self.require(value, ending == Some(Op::BreakIf), "it does not end a continuing part"),
            (op, _) => {
                let result = module.operands(value).first().map_or(Type::VOID, |&result| module.type_of(result));
                self.require(value, op != Op::Return || result == self.result, "the type is not the function's")?;
                self.require(value, !self.in_continuing, "it leaves a loop's continuing part")
            }
        }
    }

    fn construct(&mut self, value: Value) -> Result<()> {
        let module = self.module;
        match (module[value].op, module[value].immediate) {
            (Op::Loop, Immediate::Blocks(body, continuing)) => {
                self.constructs.push(value);
                self.block(body, None)?;
                self.constructs.pop();
                let saved = (std::mem::take(&mut self.constructs), std::mem::replace(&mut self.in_continuing, true));
                self.block(continuing, Some(Op::BreakIf))?;
                (self.constructs, self.in_continuing) = saved;
            }
            (Op::Switch, _) => {
                self.cases(value)?;
                self.constructs.push(value);
                module.children(value).try_for_each(|child| self.block(child, None))?;
                self.constructs.pop();
            }
            _ => module.children(value).try_for_each(|child| self.block(child, None))?,
        }
        Ok(())
    }

    fn cases(&self, switch: Value) -> Result<()> {
        let (module, cases) = (self.module, self.module.cases(switch));
        let selector = module.type_of(module.operands(switch)[0]);
        let mut values: Values = cases.iter().flat_map(|case| case.values.iter().copied()).collect();
        let fits = |&value: &Value| module[value].op == Op::Constant && module.type_of(value) == selector;
        self.require(switch, values.iter().all(fits), "a case is not a constant of the selector's type")?;
        values.sort_unstable();
        self.require(switch, values.windows(2).all(|pair| pair[0] != pair[1]), "two cases list the same value")?;
        self.require(switch, cases.iter().filter(|case| case.is_default).count() <= 1, "it has two defaults")?;
        self.require(
            switch,
            cases.iter().all(|case| case.is_default || !case.values.is_empty()),
            "a case has no value",
        )?;
        self.require(switch, cases.last().is_none_or(|case| !case.falls_through), "its last case falls through")
    }
}
