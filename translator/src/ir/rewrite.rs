//! The one way that passes visit, replace, insert and copy instructions.

use super::{Block, Builder, Flags, FunctionId, Immediate, Module, Op, OpSet, Table, Value, Values};
use crate::Result;
use crate::limits::Limit;

/// What becomes of a visited instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// It stays, with any changes that the visitor made in place.
    Keep,
    /// It goes, and this value takes its place in every use.
    Replace(Value),
    /// It goes. Nothing that stays may use its result.
    Remove,
}

/// The replacements so far. Uses follow definitions, so the walk itself applies them and no use lists are needed.
#[derive(Default)]
struct Rewriter {
    replacements: Table<Value, Option<Value>>,
    has_replaced: bool,
}

impl Rewriter {
    fn update_operands(&self, b: &mut Builder, value: Value) {
        for operand in b.operands_mut(value) {
            *operand = self.replacements[*operand].unwrap_or(*operand);
        }
        if let (Op::Access, [base, indices @ ..]) = (b[value].op, b.operands(value))
            && b[*base].op == Op::Access
        {
            let flattened: Values = b.operands(*base).iter().chain(indices).copied().collect();
            let inherited = b[*base].flags & Flags::NON_UNIFORM;
            b.add_flags(value, inherited);
            b.set_operands(value, &flattened);
        }
    }

    fn block(
        &mut self,
        b: &mut Builder,
        block: Block,
        visit: &mut impl FnMut(&mut Builder, Value) -> Result<Edit>,
    ) -> Result<()> {
        let mut next = b.first(block);
        while let Some(value) = next {
            next = b.next(value);
            if self.has_replaced {
                self.update_operands(b, value);
            }
            let mut index = 0;
            while let Some(child) = b.child(value, index) {
                self.block(b, child, visit)?;
                index += 1;
            }
            (b.block, b.before, b.span, b.flags) = (block, Some(value), b[value].span, Flags::empty());
            match visit(b, value)? {
                Edit::Keep => continue,
                Edit::Replace(new) if new == value => continue,
                Edit::Replace(new) => {
                    self.replacements[value] = Some(new);
                    self.has_replaced = true;
                    if b[new].name.is_none() && new > value && !b[new].op.is_constant() {
                        b[new].name = b[value].name;
                    }
                }
                Edit::Remove => {}
            }
            b.remove(value);
            Limit::Instructions.check(b.value_count())?;
        }
        Ok(())
    }
}

impl Module {
    /// Calls `visit` on each instruction of every function, in program order, with a builder just before it.
    ///
    /// A construct is visited after the blocks inside it. New instructions and new functions are not visited.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>) -> Result<()> {
        // One table serves all functions: a table for each would grow to the size of the module again and again.
        let mut rewriter = Rewriter::default();
        self.functions().try_for_each(|function| {
            let body = self[function].body;
            rewriter.has_replaced = false;
            rewriter.block(&mut Builder::at_end(self, function), body, &mut visit)
        })
    }

    /// Like [`Self::rewrite`], for one function.
    pub fn rewrite_function(
        &mut self,
        function: FunctionId,
        mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>,
    ) -> Result<()> {
        let body = self[function].body;
        Rewriter::default().block(&mut Builder::at_end(self, function), body, &mut visit)
    }

    /// Like [`Self::rewrite`], for the instructions whose operation is in `ops`. It is free if there are none.
    #[inline]
    pub fn rewrite_ops(
        &mut self,
        ops: &OpSet,
        mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>,
    ) -> Result<()> {
        if !self.uses_any(ops) {
            return Ok(());
        }
        self.rewrite(|b, value| if ops.contains(b[value].op) { visit(b, value) } else { Ok(Edit::Keep) })
    }

    /// Like [`Self::rewrite`], for the specialization constants and their expressions.
    ///
    /// Types and entry points refer to these, so a replaced one keeps its handle and becomes a copy of its replacement.
    pub fn rewrite_module_scope(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>) -> Result<()> {
        Rewriter::default().block(&mut Builder::at_module_scope(self), Block::MODULE, &mut |b, value| {
            if let Edit::Replace(new) = visit(b, value)?
                && new != value
            {
                b.set_op(value, Op::CopyLogical);
                b.set_operands(value, &[new]);
                b[value].immediate = Immediate::None;
            }
            Ok(Edit::Keep)
        })
    }
}

impl Builder<'_> {
    /// Writes a copy of the instructions of `source` here.
    ///
    /// `copies` maps old values to new ones. It starts with the stand-ins for parameters, variables and anything else
    /// defined outside `source`, and gains each copy. A value that it lacks stands for itself.
    pub fn copy_block(&mut self, source: Block, copies: &mut rustc_hash::FxHashMap<Value, Value>) {
        let mut next = self.first(source);
        while let Some(original) = next {
            next = self.next(original);
            let instruction = self[original];
            let mapped = |value: &Value| *copies.get(value).unwrap_or(value);
            let operands: Values = self.operands(original).iter().map(mapped).collect();
            let immediate = match instruction.immediate {
                Immediate::Target(target) => Immediate::Target(mapped(&target)),
                Immediate::Blocks(..) => Immediate::Blocks(self.add_block(), self.add_block()),
                Immediate::Cases(_) => {
                    let mut cases = self.cases(original).to_vec();
                    cases.iter_mut().for_each(|case| case.block = self.add_block());
                    self.add_cases(cases)
                }
                other => other,
            };
            (self.span, self.flags) = (instruction.span, instruction.flags);
            let copy = match instruction.op {
                Op::Access => self.access_as(instruction.ty, operands[0], &operands[1..]),
                op => self.emit_with(op, instruction.ty, &operands, immediate),
            };
            self.flags = Flags::empty();
            self[copy].name = instruction.name;
            copies.insert(original, copy);
            let mut index = 0;
            while let (Some(from), Some(to)) = (self.child(original, index), self.child(copy, index)) {
                self.at(to, None, |b| b.copy_block(from, copies));
                index += 1;
            }
        }
    }
}
