//! The one way that passes visit, replace, insert and copy instructions.

use super::{Block, Builder, Flags, FunctionId, Handle, Immediate, Module, Op, OpSet, Value, Values};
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

type Visit<'v> = &'v mut dyn FnMut(&mut Builder, Value) -> Result<Edit>;

/// One walk. Uses follow definitions, so the walk itself applies the replacements and no use lists are needed.
struct Rewriter<'v> {
    /// The operations to visit.
    ops: &'v OpSet,
    /// Those, and the constructs.
    stops: OpSet,
    visit: Visit<'v>,
    /// By the index of each value. It is empty until the first replacement.
    replacements: Vec<Option<Value>>,
    has_replaced: bool,
}

impl<'v> Rewriter<'v> {
    fn new(ops: &'v OpSet, visit: Visit<'v>) -> Self {
        let stops = ops.union(const { OpSet::of(&[Op::If, Op::Loop, Op::Switch]) });
        Self { ops, stops, visit, replacements: Vec::new(), has_replaced: false }
    }

    /// One table serves all functions: a table for each would have the size of the module again and again.
    fn functions(mut self, module: &mut Module, functions: &mut dyn Iterator<Item = FunctionId>) -> Result<()> {
        for function in functions {
            let body = module[function].body;
            self.has_replaced = false;
            self.block(&mut Builder::at_end(module, function), body)?;
        }
        Ok(())
    }

    fn block(&mut self, b: &mut Builder, block: Block) -> Result<()> {
        let mut next = b.first(block);
        while let Some(value) = self.next_stop(b, next) {
            next = b.next(value);
            if b[value].has_blocks() {
                let mut index = 0;
                while let Some(child) = b.child(value, index) {
                    self.block(b, child)?;
                    index += 1;
                }
                if !self.ops.contains(b[value].op) {
                    continue;
                }
            }
            (b.block, b.before, b.span, b.flags) = (block, Some(value), b[value].span, Flags::empty());
            match (self.visit)(b, value)? {
                Edit::Keep => continue,
                Edit::Replace(new) if new == value => continue,
                Edit::Replace(new) => self.replace(b, value, new),
                Edit::Remove => {}
            }
            b.remove(value);
            Limit::Instructions.check(b.value_count())?;
        }
        Ok(())
    }

    /// The first of `stops` from `next` on. It and those before it get their operands' replacements.
    #[inline(always)]
    fn next_stop(&self, module: &mut Module, mut next: Option<Value>) -> Option<Value> {
        if !self.has_replaced {
            return std::iter::successors(next, |&value| module.next(value))
                .find(|&it| self.stops.contains(module[it].op));
        }
        loop {
            let value = next?;
            next = module.next(value);
            let is_stop = self.stops.contains(module[value].op);
            self.update_operands(module, value);
            if is_stop {
                return Some(value);
            }
        }
    }

    fn replace(&mut self, module: &mut Module, old: Value, new: Value) {
        if self.replacements.len() <= old.index() {
            self.replacements.resize(module.value_count(), None);
        }
        (self.replacements[old.index()], self.has_replaced) = (Some(new), true);
        if module[new].name.is_none() && new > old && !module[new].op.is_constant() {
            module[new].name = module[old].name;
        }
    }

    #[inline(always)]
    fn update_operands(&self, module: &mut Module, value: Value) {
        let mut has_changed = false;
        for operand in module.operands_mut(value) {
            if let Some(&Some(new)) = self.replacements.get(operand.index()) {
                (*operand, has_changed) = (new, true);
            }
        }
        if has_changed && module[value].op == Op::Access {
            flatten_access(module, value);
        }
    }
}

/// Joins an access with the one that has become its base, if one has.
#[inline(never)]
fn flatten_access(module: &mut Module, access: Value) {
    if let [base, indices @ ..] = module.operands(access)
        && module[*base].op == Op::Access
    {
        let flattened: Values = module.operands(*base).iter().chain(indices).copied().collect();
        let inherited = module[*base].flags & Flags::NON_UNIFORM;
        module.add_flags(access, inherited);
        module.set_operands(access, &flattened);
    }
}

impl Module {
    /// Calls `visit` on each instruction of every function, in program order, with a builder just before it.
    ///
    /// A construct is visited after the blocks inside it. New instructions and new functions are not visited.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>) -> Result<()> {
        let mut functions = self.functions();
        Rewriter::new(&OpSet::ALL, &mut visit).functions(self, &mut functions)
    }

    /// Like [`Self::rewrite`], for one function.
    pub fn rewrite_function(
        &mut self,
        function: FunctionId,
        visit: impl FnMut(&mut Builder, Value) -> Result<Edit>,
    ) -> Result<()> {
        self.rewrite_function_ops(function, &OpSet::ALL, visit)
    }

    /// Like [`Self::rewrite`], for the instructions whose operation is in `ops`. It is free if there are none.
    #[inline]
    pub fn rewrite_ops(
        &mut self,
        ops: &OpSet,
        mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>,
    ) -> Result<()> {
        let mut functions = self.functions();
        if self.uses_any(ops) { Rewriter::new(ops, &mut visit).functions(self, &mut functions) } else { Ok(()) }
    }

    /// Like [`Self::rewrite_ops`], for one function.
    #[inline]
    pub fn rewrite_function_ops(
        &mut self,
        function: FunctionId,
        ops: &OpSet,
        mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>,
    ) -> Result<()> {
        let mut functions = std::iter::once(function);
        if self.uses_any(ops) { Rewriter::new(ops, &mut visit).functions(self, &mut functions) } else { Ok(()) }
    }

    /// Like [`Self::rewrite`], for the specialization constants and their expressions.
    ///
    /// Types and entry points refer to these, so a replaced one keeps its handle and becomes a copy of its replacement.
    pub fn rewrite_module_scope(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Result<Edit>) -> Result<()> {
        let mut visit = |b: &mut Builder, value| {
            if let Edit::Replace(new) = visit(b, value)?
                && new != value
            {
                b.set_op(value, Op::CopyLogical);
                b.set_operands(value, &[new]);
                b[value].immediate = Immediate::None;
            }
            Ok(Edit::Keep)
        };
        Rewriter::new(&OpSet::ALL, &mut visit).block(&mut Builder::at_module_scope(self), Block::MODULE)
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
