//! Operands, operators, calls and paths, with parentheses only where they are needed.

use super::{Dialect, Form};
use crate::ir::{Op, Swizzle, Type, TypeKind, Value};

/// How tightly an expression binds, in C's order. A place in an expression needs at least a certain one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Precedence {
    Any,
    Conditional,
    LogicalOr,
    LogicalAnd,
    BitwiseOr,
    BitwiseXor,
    BitwiseAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Postfix,
}

impl Precedence {
    /// What the left and right operands of one of C's binary operators need.
    ///
    /// Bitwise operators and comparisons get more parentheses than C asks for, because few readers know their order.
    pub const fn operands(self) -> [Self; 2] {
        match self {
            Self::Additive => [self, Self::Multiplicative],
            Self::LogicalOr | Self::LogicalAnd => [self, Self::Equality],
            Self::Equality | Self::Relational => [Self::Shift; 2],
            Self::Multiplicative => [self, Self::Unary],
            _ => [Self::Unary; 2],
        }
    }
}

/// The parts of expressions that all dialects write alike.
pub trait Expressions<'m>: Dialect<'m> {
    /// Writes a value where it is used: its name if it has one, and else its expression.
    #[inline]
    fn operand(&mut self, value: Value, context: Precedence) {
        if self.plan.form(value) == Form::Inline || !self.has_name(value) {
            self.expression(value, context);
        } else {
            self.name(value);
        }
    }

    /// Runs `write`, in parentheses if it binds less tightly than `context` needs.
    #[inline]
    fn grouped(&mut self, own: Precedence, context: Precedence, write: impl FnOnce(&mut Self)) {
        if own < context {
            self.push("(");
        }
        write(self);
        if own < context {
            self.push(")");
        }
    }

    /// Writes a binary operator, which includes its spaces, between operands that need `sides`.
    fn infix(
        &mut self,
        operands: &[Value],
        operator: &str,
        own: Precedence,
        sides: [Precedence; 2],
        context: Precedence,
    ) {
        self.grouped(own, context, |this| {
            this.operand(operands[0], sides[0]);
            this.push(operator);
            this.operand(operands[1], sides[1]);
        });
    }

    /// Writes a unary operator. Two in a row are kept apart, so that they never make `--`.
    fn prefix(&mut self, operator: &str, operand: Value, context: Precedence) {
        self.grouped(Precedence::Unary, context, |this| {
            this.push(operator);
            this.operand(operand, Precedence::Postfix);
        });
    }

    /// Writes an [`Op::Select`] with one condition as `?:`.
    fn conditional(&mut self, select: Value, context: Precedence) {
        let [condition, accept, reject] = self.module.arguments(select);
        self.grouped(Precedence::Conditional, context, |this| {
            this.operand(condition, Precedence::LogicalOr);
            this.push(" ? ");
            this.operand(accept, Precedence::LogicalOr);
            this.push(" : ");
            this.operand(reject, Precedence::Conditional);
        });
    }

    /// Writes a known part of a value.
    #[inline]
    fn extract(&mut self, composite: Value, index: u32) {
        self.operand(composite, Precedence::Postfix);
        self.part(self.module.type_of(composite), index);
    }

    /// Writes some components of a vector.
    #[inline]
    fn shuffle(&mut self, vector: Value, swizzle: Swizzle) {
        self.operand(vector, Precedence::Postfix);
        self.swizzle(swizzle.components());
    }

    /// Writes a list of values in parentheses.
    fn arguments(&mut self, values: &[Value]) {
        self.push("(");
        for (index, &value) in values.iter().enumerate() {
            if index != 0 {
                self.push(", ");
            }
            self.operand(value, Precedence::Any);
        }
        self.push(")");
    }

    /// Writes a call of a built-in function.
    #[inline]
    fn call(&mut self, name: &str, values: &[Value]) {
        self.push(name);
        self.arguments(values);
    }

    /// Writes what selects a known part of a value of type `ty`: a member, a component or a subscript.
    #[inline]
    fn part(&mut self, ty: Type, index: u32) {
        match self.module.types.kind(ty) {
            TypeKind::Struct(_) => {
                self.push(".");
                self.member(ty, index);
            }
            _ if ty.is_vector() => self.swizzle(&[index as u8]),
            _ => {
                self.push("[");
                self.integer(index);
                self.push("]");
            }
        }
    }

    /// Writes what follows a variable of type `ty` to select by `indices`. `subscript` writes an index that varies.
    ///
    /// Compilers refuse a constant index that is out of bounds. Using one is undefined, so it is clamped.
    #[inline]
    fn path(&mut self, mut ty: Type, indices: &[Value], mut subscript: impl FnMut(&mut Self, Value)) {
        let module = self.module;
        for &index in indices {
            if let Some(bits) = module.as_bits(index) {
                let count = module.types.part_count(ty).unwrap_or(i32::MAX as u32);
                self.part(ty, bits.min(u64::from(count) - 1) as u32);
            } else {
                self.push("[");
                subscript(self, index);
                self.push("]");
            }
            ty = module.indexed(ty, index).unwrap_or(Type::VOID);
        }
    }

    /// Writes a Boolean, or its negation.
    fn condition(&mut self, value: Value, is_negated: bool) {
        match self.module.operands(value) {
            _ if !is_negated => self.operand(value, Precedence::Any),
            &[inner] if self.module[value].op == Op::LogicalNot && self.plan.form(value) == Form::Inline => {
                self.operand(inner, Precedence::Any)
            }
            _ => self.prefix("!", value, Precedence::Any),
        }
    }

    /// Runs `write` for a module-scope declaration, which goes before all that is being written now.
    fn aside(&mut self, write: impl FnOnce(&mut Self)) {
        let (start, depth) = (self.out.len(), std::mem::take(&mut self.depth));
        write(self);
        let text = &mut **self;
        if text.declarations.capacity() == 0 {
            text.declarations = String::with_capacity(512);
        }
        text.declarations.push_str(&text.out[start..]);
        text.out.truncate(start);
        text.depth = depth;
    }
}

impl<'m, D: Dialect<'m>> Expressions<'m> for D {}
