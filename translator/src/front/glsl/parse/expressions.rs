//! The grammar of expressions.

use super::operand::{Constness, Operand, Precision, Shape, Traits};
use super::operators::{Binary, Unary};
use super::symbols::Meaning;
use super::{Parsed, Parser, Stop};
use crate::front::glsl::{Flavor, Kind, Spec, Token};
use crate::ir::{Block, Flags, Op, Span, Type};

#[derive(Clone, Copy)]
enum Infix {
    Plain(Binary),
    /// `&&` or `||`.
    Lazy(Op),
}

/// A binary operator and its precedence, from 1 for the loosest.
#[inline]
fn infix(kind: Kind) -> Option<(Infix, u8)> {
    let (operator, precedence) = match kind {
        Kind::OrOr => return Some((Infix::Lazy(Op::LogicalOr), 1)),
        Kind::XorXor => (Binary::LogicalXor, 2),
        Kind::AndAnd => return Some((Infix::Lazy(Op::LogicalAnd), 3)),
        Kind::Bar => (Binary::Or, 4),
        Kind::Caret => (Binary::Xor, 5),
        Kind::Ampersand => (Binary::And, 6),
        Kind::EqualEqual => (Binary::Equal, 7),
        Kind::NotEqual => (Binary::NotEqual, 7),
        Kind::Less => (Binary::Less, 8),
        Kind::Greater => (Binary::Greater, 8),
        Kind::LessEqual => (Binary::LessEqual, 8),
        Kind::GreaterEqual => (Binary::GreaterEqual, 8),
        Kind::ShiftLeft => (Binary::ShiftLeft, 9),
        Kind::ShiftRight => (Binary::ShiftRight, 9),
        Kind::Plus => (Binary::Add, 10),
        Kind::Minus => (Binary::Subtract, 10),
        Kind::Star => (Binary::Multiply, 11),
        Kind::Slash => (Binary::Divide, 11),
        Kind::Percent => (Binary::Remainder, 11),
        _ => return None,
    };
    Some((Infix::Plain(operator), precedence))
}

#[inline]
fn assignment(kind: Kind) -> Option<Option<Binary>> {
    Some(Some(match kind {
        Kind::Assign => return Some(None),
        Kind::PlusAssign => Binary::Add,
        Kind::MinusAssign => Binary::Subtract,
        Kind::StarAssign => Binary::Multiply,
        Kind::SlashAssign => Binary::Divide,
        Kind::PercentAssign => Binary::Remainder,
        Kind::AmpersandAssign => Binary::And,
        Kind::BarAssign => Binary::Or,
        Kind::CaretAssign => Binary::Xor,
        Kind::ShiftLeftAssign => Binary::ShiftLeft,
        Kind::ShiftRightAssign => Binary::ShiftRight,
        _ => return None,
    }))
}

impl Parser<'_> {
    /// An expression, with any commas.
    #[inline]
    pub(super) fn expression(&mut self) -> Parsed<Operand> {
        let first = self.assignment()?;
        if self.peek().kind == Kind::Comma { self.sequence(first) } else { Ok(first) }
    }

    fn sequence(&mut self, mut last: Operand) -> Parsed<Operand> {
        let (span, mut constness) = (last.span, last.traits.constness);
        while self.accept(Kind::Comma) {
            self.check_webgl_operand(&last, ",");
            last = self.assignment()?;
            constness = constness.max(last.traits.constness);
        }
        self.check_webgl_operand(&last, ",");
        if self.b.types.is_data(last.ty) && last.flavor != Flavor::AtomicCounter {
            last = self.value(last)?;
        }
        // Earlier versions let a sequence of constants be a constant expression.
        last.traits.constness = if self.dialect().since(300, 430) { Constness::Runtime } else { constness };
        Ok(Operand { span, shape: if last.shape == Shape::Combined { last.shape } else { Shape::Sequence }, ..last })
    }

    /// WebGL 2, "Unsupported operations": `,` and `?:` take no `void` and nothing with an array.
    pub(super) fn check_webgl_operand(&mut self, operand: &Operand, operator: &str) {
        if self.dialect().spec == Spec::WebGl2 && (operand.ty == Type::VOID || self.holds_array(operand.ty)) {
            self.error(
                operand.span,
                format!("in WebGL 2, `{operator}` takes neither `void` nor anything with an array"),
            );
        }
    }

    /// An expression without commas.
    pub(super) fn assignment(&mut self) -> Parsed<Operand> {
        self.nested(|this| {
            let target = this.conditional()?;
            let Some(operator) = assignment(this.peek().kind) else { return Ok(target) };
            let span = this.advance().span;
            let source = this.assignment()?;
            this.assign(operator, target, source, span)
        })
    }

    /// An expression without commas or assignments.
    #[inline]
    pub(super) fn conditional(&mut self) -> Parsed<Operand> {
        let mut operand = self.prefixed()?;
        if infix(self.peek().kind).is_some() {
            operand = self.infixed(operand, 0)?;
        }
        if self.peek().kind == Kind::Question { self.choice(operand) } else { Ok(operand) }
    }

    /// Applies to `left` the operators that come next and bind more tightly than `floor`.
    fn infixed(&mut self, mut left: Operand, floor: u8) -> Parsed<Operand> {
        while let Some((operator, precedence)) = infix(self.peek().kind).filter(|found| found.1 > floor) {
            let (start, span) = (left.span, self.advance().span);
            left = match operator {
                Infix::Plain(operator) => {
                    let left = self.value(left)?;
                    let right = self.right_operand(precedence)?;
                    let right = self.value(right)?;
                    self.binary(operator, &left, &right, span)?
                }
                Infix::Lazy(op) => self.short_circuit(op, left, precedence, span)?,
            };
            left.span = start;
        }
        Ok(left)
    }

    #[inline]
    pub(super) fn right_operand(&mut self, precedence: u8) -> Parsed<Operand> {
        let right = self.prefixed()?;
        match infix(self.peek().kind) {
            Some((_, next)) if next > precedence => self.nested(|this| this.infixed(right, precedence)),
            _ => Ok(right),
        }
    }

    /// The operand as a Boolean value.
    #[inline]
    pub(super) fn condition(&mut self, operand: Operand) -> Parsed<Operand> {
        if operand.ty != Type::BOOL {
            let found = self.describe(operand.ty, operand.flavor);
            return self.fail(operand.span, format!("this is {found}, where `bool` is needed"));
        }
        self.load(operand)
    }

    /// Runs `write` in `block`.
    #[inline]
    pub(super) fn inside<T>(&mut self, block: Block, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.b.block, block);
        let result = write(self);
        self.b.block = outer;
        result
    }

    /// An operand with its prefix and postfix operators.
    #[inline]
    fn prefixed(&mut self) -> Parsed<Operand> {
        let token = self.peek();
        let mut operand = match token.kind {
            Kind::Literal => {
                self.advance();
                let (scalar, bits) = token.literal();
                Operand::new(
                    self.b.constant_bits(Type::of(scalar), bits),
                    Type::of(scalar),
                    Traits::default(),
                    token.span,
                )
            }
            Kind::Identifier => self.named(token)?,
            _ => self.other_operand(token)?,
        };
        loop {
            operand = match self.peek().kind {
                Kind::Dot => self.field(operand)?,
                Kind::LeftBracket => self.subscript(operand)?,
                Kind::Increment | Kind::Decrement => self.postfix_step(operand)?,
                _ => return Ok(operand),
            };
        }
    }

    fn postfix_step(&mut self, operand: Operand) -> Parsed<Operand> {
        let token = self.advance();
        let operator = if token.kind == Kind::Increment { Binary::Add } else { Binary::Subtract };
        Ok(self.step(operator, operand, token.span)?[0])
    }

    fn other_operand(&mut self, token: Token) -> Parsed<Operand> {
        let operator = match token.kind {
            Kind::Type => return self.constructor_call(),
            Kind::LeftParen | Kind::NonUniform => return self.parenthesized(token),
            Kind::Plus => Ok(Unary::Plus),
            Kind::Minus => Ok(Unary::Negate),
            Kind::Bang => Ok(Unary::Not),
            Kind::Tilde => Ok(Unary::Complement),
            Kind::Increment => Err(Binary::Add),
            Kind::Decrement => Err(Binary::Subtract),
            _ => return self.unexpected("an expression"),
        };
        self.advance();
        let operand = self.nested(Self::prefixed)?;
        match operator {
            Ok(operator) => self.unary(operator, operand, token.span),
            Err(step) => Ok(self.step(step, operand, token.span)?[1]),
        }
    }

    /// `(x)` or `nonuniformEXT(x)`.
    fn parenthesized(&mut self, first: Token) -> Parsed<Operand> {
        let is_non_uniform = self.accept(Kind::NonUniform);
        self.expect(Kind::LeftParen)?;
        let mut operand = self.expression()?;
        self.expect(Kind::RightParen)?;
        operand.span = first.span;
        operand.traits.is_non_uniform |= is_non_uniform;
        if is_non_uniform && operand.place.is_none() && !self.b.is_module_scope(operand.value) {
            self.b.add_flags(operand.value, Flags::NON_UNIFORM);
        }
        Ok(operand)
    }

    /// What starts with a name: a variable, a call or a struct's constructor.
    #[inline]
    fn named(&mut self, name: Token) -> Parsed<Operand> {
        if self.tokens.peek_at(1).kind == Kind::LeftParen {
            return match self.scopes.find(name.symbol()) {
                Some(&Meaning::Subroutine(uniform, ty)) => self.subroutine_call(name, uniform, ty),
                _ => {
                    if self.struct_named(name).is_some() {
                        self.constructor_call()
                    } else {
                        self.call(name)
                    }
                }
            };
        }
        match self.meaning(name) {
            Some(Meaning::Variable(variable)) => {
                self.advance();
                let variable = self.mention(variable, name.span);
                Ok(if variable.shape == Shape::WideMask { self.wide_mask(variable) } else { variable })
            }
            other => self.not_a_variable(name, other),
        }
    }

    fn not_a_variable(&mut self, name: Token, meaning: Option<Meaning>) -> Parsed<Operand> {
        let is_variable = |meaning: &&Meaning| matches!(meaning, Meaning::Variable(_));
        let (text, hidden) = (self.text(name.symbol()), self.scopes.all(name.symbol()).find(is_variable).copied());
        match meaning {
            Some(Meaning::Struct(_)) => self.constructor_call(),
            Some(Meaning::Vertices(space)) => self.vertex_member(space),
            Some(Meaning::Subroutine(uniform, ty)) => self.subroutine_call(name, uniform, ty),
            Some(Meaning::Poisoned) => Err(Stop),
            Some(_) => match hidden {
                // GLSL 1.10 keeps functions and variables apart.
                Some(Meaning::Variable(variable)) if self.dialect().version.number == 110 => {
                    self.advance();
                    Ok(self.mention(variable, name.span))
                }
                _ => self.fail(name.span, format!("`{text}` is not a variable")),
            },
            None => {
                let reason = self.why_not_built_in(text).unwrap_or_else(|| "is not declared".to_owned());
                self.error(name.span, format!("`{text}` {reason}"));
                self.scopes.insert(name.symbol(), Meaning::Poisoned);
                Err(Stop)
            }
        }
    }

    /// A use of a variable, whose type may have gained a size since its declaration.
    #[inline]
    pub(super) fn mention(&mut self, mut variable: Operand, span: Span) -> Operand {
        variable.span = span;
        if let Some(place) = &mut variable.place
            && let Some(record) = place.record
        {
            let record = &mut self.records[record];
            record.variable.is_used = true;
            match place.member {
                Some(member) => {
                    let index = self.b.i32(member.into());
                    self.extend_path(place, index);
                }
                None => (variable.ty, variable.traits.precision) = (record.variable.declared, record.precision),
            }
        }
        variable
    }

    /// An `int` that is known.
    pub(super) fn count(&mut self, number: u32, span: Span) -> Operand {
        Operand::new(
            self.b.i32(number as i32),
            Type::I32,
            Traits { precision: Precision::None, ..Traits::default() },
            span,
        )
    }
}
