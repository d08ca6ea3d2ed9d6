//! Writes the operations that a language lacks in terms of others. Each expansion exists once, for all languages.

mod bits;
mod floats;
mod functions;
mod integers;
mod linear_algebra;

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

use super::fold;
use crate::Result;
use crate::ir::{Block, Builder, Edit, Flags, FunctionId, Module, Op, OpSet, Type, Value, Values};

/// The comparisons that C's operators do not give: those that are true for a NaN, and a `!=` that is not.
pub const UNUSUAL_COMPARISONS: OpSet = OpSet::of(&[
    Op::FUnordEqual,
    Op::FOrdNotEqual,
    Op::FUnordLessThan,
    Op::FUnordGreaterThan,
    Op::FUnordLessThanEqual,
    Op::FUnordGreaterThanEqual,
]);

/// Expands each operation in `missing`, in functions and in specialization constants.
///
/// An operation that has no expansion here stays.
pub fn polyfill(module: &mut Module, missing: &OpSet) -> Result<()> {
    polyfill_where(module, missing, |_, _| true)
}

/// The same, for a language that lacks the operations only for the instructions that `wanted` picks.
#[inline]
pub fn polyfill_where(module: &mut Module, missing: &OpSet, wanted: fn(&Module, Value) -> bool) -> Result<()> {
    if module.uses_any(missing) { expand_all(module, missing, wanted) } else { Ok(()) }
}

fn expand_all(module: &mut Module, missing: &OpSet, wanted: fn(&Module, Value) -> bool) -> Result<()> {
    let mut inverses = FxHashMap::default();
    let mut visit = |b: &mut Builder, value: Value| {
        let instruction = b[value];
        if !missing.contains(instruction.op) || !wanted(b, value) {
            return Ok(Edit::Keep);
        }
        let operands = Values::from_slice(b.operands(value));
        b.flags = instruction.flags & Flags::NO_CONTRACTION;
        let expansion =
            Expander { b, missing, inverses: &mut inverses }.expand(instruction.op, instruction.ty, &operands);
        Ok(expansion.map_or(Edit::Keep, Edit::Replace))
    };
    if module.first(Block::MODULE).is_some() {
        module.rewrite_module_scope(&mut visit)?;
    }
    module.rewrite_ops(missing, visit)
}

/// A builder that also expands the missing operations that an expansion uses.
struct Expander<'a, 'm> {
    b: &'a mut Builder<'m>,
    missing: &'a OpSet,
    /// The function that inverts each type of matrix.
    inverses: &'a mut FxHashMap<Type, FunctionId>,
}

impl<'m> Deref for Expander<'_, 'm> {
    type Target = Builder<'m>;

    fn deref(&self) -> &Builder<'m> {
        self.b
    }
}

impl DerefMut for Expander<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.b
    }
}

impl Expander<'_, '_> {
    fn expand(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        if let (Op::InsertDynamic, &[vector, component, index]) = (op, operands) {
            return Some(self.b.construct_with(ty, |b, position| {
                let (is_it, old) = (b.apply_number(Op::IEqual, index, position.into()), b.extract(vector, position));
                b.select(is_it, component, old)
            }));
        }
        // These are missing only for vectors of Booleans.
        if matches!(op, Op::Select | Op::LogicalAnd | Op::LogicalOr) {
            return self.type_of(operands[0]).is_vector().then(|| {
                self.b.construct_with(ty, |b, index| {
                    let components: Values = operands.iter().map(|&operand| b.extract(operand, index)).collect();
                    b.emit(op, ty.component(), &components)
                })
            });
        }
        self.float(op, ty, operands)
            .or_else(|| self.function(op, ty, operands))
            .or_else(|| self.bits(op, ty, operands))
            .or_else(|| self.integer(op, ty, operands))
            .or_else(|| self.linear_algebra(op, ty, operands))
    }

    fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = op.result_type(self.type_of(operands[0]));
        let expansion = if self.missing.contains(op) { self.expand(op, ty, operands) } else { None };
        expansion.unwrap_or_else(|| fold::emit(self.b, op, ty, operands))
    }

    /// A binary operation whose second operand has these bits, in the type of the first.
    fn op_bits(&mut self, op: Op, left: Value, bits: u64) -> Value {
        let ty = self.type_of(left);
        let right = self.constant_bits(ty, bits);
        self.op(op, &[left, right])
    }

    /// A binary operation whose second operand is `number`, in the type of the first.
    fn op_number(&mut self, op: Op, left: Value, number: f64) -> Value {
        let bits = self.type_of(left).scalar().map_or(0, |scalar| scalar.encode(number));
        self.op_bits(op, left, bits)
    }

    /// The value with these bits where `condition` is true, and `reject` elsewhere.
    fn select_bits(&mut self, condition: Value, bits: u64, reject: Value) -> Value {
        let ty = self.type_of(reject);
        let accept = self.constant_bits(ty, bits);
        match self.as_bits(condition) {
            Some(truth) => [reject, accept][truth as usize],
            None => self.select(condition, accept, reject),
        }
    }
}
