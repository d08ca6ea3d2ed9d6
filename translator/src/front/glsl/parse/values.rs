//! Writes pure operations and conversions, folding those whose operands are known.

use super::operand::{Constness, Operand, Traits};
use super::{Parsed, Parser};
use crate::front::glsl::Flavor;
use crate::front::glsl::conversions::can_convert;
use crate::ir::{Block, Effect, Flags, Op, Scalar, Span, Type, Value, Values};
use crate::passes::fold::fold;

impl Parser<'_> {
    /// Folds the instruction just written if its operands are constants, or moves it among the specialization
    /// constants' expressions if they are such.
    #[inline]
    pub(super) fn settle(&mut self, value: Value) -> Value {
        let b = &self.b;
        let is_known = b.operands(value).iter().all(|&operand| b.is_module_scope(operand));
        if is_known && b.last(b.block) == Some(value) { self.evaluate(value) } else { value }
    }

    fn evaluate(&mut self, value: Value) -> Value {
        let (instruction, operands) = (self.b[value], Values::from_slice(self.b.operands(value)));
        if instruction.op.effect() != Effect::Pure || operands.is_empty() {
            return value;
        }
        if operands.iter().all(|&operand| self.b[operand].op.is_constant()) {
            let Some(constant) = fold(&mut self.b, &instruction, &operands) else { return value };
            self.b.remove(value);
            return constant;
        }
        let specializes = match instruction.op {
            Op::Construct => self.b.types.part_count(instruction.ty) == Some(operands.len() as u32),
            Op::Bitcast => true,
            Op::Select => {
                instruction.ty.is_scalar_or_vector() && self.b.type_of(operands[0]).rows() == instruction.ty.rows()
            }
            op => op.can_specialize(),
        };
        if specializes {
            self.b.remove(value);
            self.b[value].flags = Flags::empty();
            self.b.insert(Block::MODULE, None, value);
        }
        value
    }

    /// Writes a pure operation, with the current operator's flags.
    #[inline]
    pub(super) fn compute(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.b.emit(op, ty, operands);
        if !self.flags.is_empty() {
            self.b.add_flags(value, self.flags);
        }
        self.settle(value)
    }

    pub(super) fn extract(&mut self, composite: Value, index: u32) -> Value {
        let part = self.b.extract(composite, index);
        self.settle(part)
    }

    pub(super) fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        let count = self.b.value_count();
        let whole = self.b.construct(ty, parts);
        if self.b.value_count() == count {
            return whole;
        }
        if !self.flags.is_empty() {
            self.b.add_flags(whole, self.flags);
        }
        self.settle(whole)
    }

    /// A scalar repeated to fill a vector of `size`. Anything else stays as it is.
    pub(super) fn widen(&mut self, value: Value, size: u32) -> Value {
        let ty = self.b.type_of(value);
        if size == 1 || !ty.is_scalar() {
            value
        } else {
            self.construct(ty.with_rows(size), &[value; 4][..size as usize])
        }
    }

    /// A composite whose parts `part` makes from their indices.
    pub(super) fn by_part(&mut self, ty: Type, mut part: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let parts: Values = (0..self.b.types.part_count(ty).unwrap_or(1)).map(|index| part(self, index)).collect();
        self.construct(ty, &parts)
    }

    /// The same numbers with components of another type.
    #[inline]
    pub(super) fn convert(&mut self, value: Value, to: Scalar) -> Value {
        match self.b.type_of(value).scalar() {
            Some(from) if from != to => self.change_scalar(value, from, to),
            _ => value,
        }
    }

    fn change_scalar(&mut self, mut value: Value, from: Scalar, to: Scalar) -> Value {
        let ty = self.b.type_of(value);
        if ty.is_matrix() {
            return self.by_part(ty.with_scalar(to), |this, index| {
                let column = this.extract(value, index);
                this.convert(column, to)
            });
        }
        if from.is_integer() && to.is_integer() && from.is_signed() != to.is_signed() {
            value = self.convert(value, if from.is_signed() { to.signed() } else { to.unsigned() });
        }
        // Out of range the result is undefined, but authors rely on `uint(-1.0)` wrapping as it does in C compilers.
        if from.is_float() && to.is_unsigned() && self.b.as_bits(value).is_some_and(|bits| from.decode(bits) < 0.0) {
            value = self.convert(value, Scalar::I64);
        }
        let count = self.b.value_count();
        let converted = self.b.convert(value, to);
        if self.b.value_count() == count { converted } else { self.settle(converted) }
    }

    /// The operand's value as `ty`, if that is its type or an implicit conversion gives it.
    #[inline]
    pub(super) fn coerce(&mut self, operand: &Operand, ty: Type, flavor: Flavor) -> Option<Value> {
        if operand.flavor != flavor {
            None
        } else if operand.ty == ty {
            Some(operand.value)
        } else {
            let scalar = ty.scalar().filter(|_| self.converts(operand.ty, ty))?;
            self.flags = Flags::empty();
            Some(self.convert(operand.value, scalar))
        }
    }

    /// Whether `from` is `to` or converts to it implicitly.
    pub(super) fn converts(&self, from: Type, to: Type) -> bool {
        from == to
            || matches!((from.scalar(), to.scalar()), (Some(source), Some(target))
                if from.with_scalar(target) == to && can_convert(self.dialect(), source, target))
    }

    /// The component type that two numeric operands are converted to.
    #[inline]
    pub(super) fn common_scalar(&self, left: Type, right: Type) -> Option<Scalar> {
        let (left, right) = (left.scalar()?, right.scalar()?);
        if left == right {
            return Some(left);
        }
        let takes = |from, to| can_convert(self.dialect(), from, to);
        // Of such pairs as `int` and `float16_t` neither holds the other, and a float as wide as the integer holds both.
        let wider = if left.bits().max(right.bits()) == 64 { Scalar::F64 } else { Scalar::F32 };
        let has_third = left.is_float() != right.is_float() && left.bits() != right.bits();
        [left, right].into_iter().chain(has_third.then_some(wider)).find(|&to| takes(left, to) && takes(right, to))
    }

    /// The result of an operation on operands with `traits`.
    #[inline]
    pub(super) fn result(&mut self, value: Value, mut traits: Traits, span: Span) -> Parsed<Operand> {
        let ty = self.b.type_of(value);
        if traits.constness == Constness::Constant && !self.b[value].op.is_constant() {
            traits.constness = Constness::Runtime;
        }
        if ty.component() == Type::BOOL {
            traits.precision = super::operand::Precision::None;
        }
        traits.depth = traits.depth.saturating_add(1);
        if u32::from(traits.depth) > self.deepest_expression {
            return self.fail(span, format!("the expression is more than {} operations deep", self.deepest_expression));
        }
        Ok(Operand::new(value, ty, traits, span))
    }
}
