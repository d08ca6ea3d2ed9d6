//! The operators that may skip an operand: `&&`, `||` and `?:`.

use super::operand::Operand;
use super::{Parsed, Parser};
use crate::front::glsl::Kind;
use crate::ir::{Block, Contents, Effect, Flags, Immediate, Op, Space, Span, Type, Value};

impl Parser<'_> {
    /// Whether a block may as well run where the author skips it: it is short, changes nothing and cannot fault.
    fn is_harmless(&self, block: Block) -> bool {
        let b = &self.b;
        let is_harmless = |value: Value| match (b[value].op, b.operands(value)) {
            (Op::Load, &[pointer]) => {
                b.types.is_data(b[value].ty) && !matches!(b.space(pointer), Some(Space::Storage | Space::Workgroup))
            }
            // A condition may be what keeps a constant index inside an array, or off a descriptor that is not bound.
            (Op::Access, &[base, ..])
                if b.types.holds(b.pointee(base), Contents::SPECIALIZED_ARRAY)
                    || (b.space(base) == Some(Space::Uniform) && !b.types.is_block(b.pointee(base))) =>
            {
                false
            }
            (Op::Access | Op::ExtractDynamic, [_, indices @ ..]) => {
                indices.iter().all(|&index| b.as_bits(index).is_some())
            }
            (Op::SDiv | Op::UDiv | Op::SMod | Op::SRem | Op::UMod, &[_, divisor]) => {
                b.as_splat_bits(divisor).is_some_and(|bits| (1..0x80).contains(&bits))
            }
            (op, _) => op.effect() == Effect::Pure,
        };
        b.instructions(block).enumerate().all(|(count, value)| count < 32 && is_harmless(value))
    }

    /// Moves a block's code to the end of the current one.
    fn inline(&mut self, block: Block) {
        let (first, here) = (self.b.first(block), self.b.block);
        self.b.move_tail(first, here, None);
    }

    /// An `if` that gives one of two values, each computed in its own block.
    fn branch(&mut self, condition: Value, arms: [(Block, Value); 2], ty: Type) -> Value {
        let variable = (ty != Type::VOID).then(|| self.b.local(ty));
        for (block, value) in arms {
            self.b.at(block, None, |b| variable.map(|variable| b.store(variable, value)));
        }
        let construct = self.b.emit_with(Op::If, Type::VOID, &[condition], Immediate::Blocks(arms[0].0, arms[1].0));
        variable.map_or(construct, |variable| self.b.load(variable))
    }

    pub(super) fn short_circuit(&mut self, op: Op, left: Operand, precedence: u8, span: Span) -> Parsed<Operand> {
        let (left, block) = (self.condition(left)?, self.b.add_block());
        let right =
            self.inside(block, |this| this.right_operand(precedence).and_then(|right| this.condition(right)))?;
        self.flags = Flags::empty();
        let value = if self.b.as_bits(left.value) == Some((op == Op::LogicalOr).into()) {
            left.value
        } else if self.b.as_bits(left.value).is_some() {
            self.inline(block);
            right.value
        } else if self.is_harmless(block) {
            self.inline(block);
            self.compute(op, Type::BOOL, &[left.value, right.value])
        } else {
            let variable = self.b.local_with(left.value);
            self.b.at(block, None, |b| b.store(variable, right.value));
            let (test, empty) = (self.b.load(variable), self.b.add_block());
            let test = if op == Op::LogicalOr { self.b.not(test) } else { test };
            self.b.emit_with(Op::If, Type::VOID, &[test], Immediate::Blocks(block, empty));
            self.b.load(variable)
        };
        self.result(value, left.traits.merge(right.traits), span)
    }

    fn arm(&mut self, read: fn(&mut Self) -> Parsed<Operand>) -> Parsed<(Block, Operand)> {
        let block = self.b.add_block();
        self.inside(block, |this| {
            let operand = read(this)?;
            this.check_webgl_operand(&operand, "?:");
            Ok((block, if operand.ty == Type::VOID { operand } else { this.value(operand)? }))
        })
    }

    /// `condition ? accept : reject`
    pub(super) fn choice(&mut self, condition: Operand) -> Parsed<Operand> {
        let condition = self.condition(condition)?;
        let span = self.advance().span;
        let (first, accept) = self.arm(Self::expression)?;
        self.expect(Kind::Colon)?;
        let (second, reject) = self.arm(Self::assignment)?;
        let ty = self.common_scalar(accept.ty, reject.ty).map_or(accept.ty, |scalar| accept.ty.with_scalar(scalar));
        let values = [(first, accept), (second, reject)]
            .map(|(block, arm)| self.inside(block, |this| this.coerce(&arm, ty, accept.flavor)));
        let [Some(accepted), Some(rejected)] = values else {
            let (accept, reject) = (self.describe(accept.ty, accept.flavor), self.describe(reject.ty, reject.flavor));
            return self.fail(span, format!("the two results of `?:` are {accept} and {reject}"));
        };
        self.check_whole_array(ty, span);
        let is_selectable = ty.is_numeric() || !self.dialect().spec.is_webgl();
        self.check(is_selectable, span, "in WebGL, `?:` takes only scalars, vectors and matrices");
        let traits = accept.traits.merge(reject.traits).merge(condition.traits);
        self.flags = traits.flags();
        let value = match self.b.as_bits(condition.value) {
            Some(truth) => {
                self.inline(if truth != 0 { first } else { second });
                if truth != 0 { accepted } else { rejected }
            }
            None if ty.is_scalar_or_vector() && self.is_harmless(first) && self.is_harmless(second) => {
                self.inline(first);
                self.inline(second);
                // Before SPIR-V 1.4, a specialization constant's selection takes a Boolean for each component.
                let is_specialized =
                    [condition.value, accepted, rejected].iter().all(|&value| self.b.is_module_scope(value));
                let mask = self.widen(condition.value, if is_specialized { ty.rows() } else { 1 });
                self.compute(Op::Select, ty, &[mask, accepted, rejected])
            }
            None => self.branch(condition.value, [(first, accepted), (second, rejected)], ty),
        };
        Ok(Operand { flavor: accept.flavor, ..self.result(value, traits, condition.span)? })
    }
}
