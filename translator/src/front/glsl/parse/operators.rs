//! The unary and binary operators: their types, their instructions and their constant values.

use rustc_hash::FxHashSet;

use super::operand::{Constness, Operand, Shape, Traits};
use super::{Parsed, Parser, gates};
use crate::front::glsl::Flavor;
use crate::ir::{Builder, Flags, Op, Scalar, Span, Type, Value};
use crate::passes::aggregates::{Parts, for_each_index};

/// An operator that evaluates both of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    LogicalXor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unary {
    Plus,
    Negate,
    Not,
    Complement,
}

impl Binary {
    /// Its spelling, and its operation on floats, signed integers, unsigned integers and Booleans.
    const fn row(self) -> (&'static str, [Option<Op>; 4]) {
        const fn numbers(float: Op, signed: Op, unsigned: Op) -> [Option<Op>; 4] {
            [Some(float), Some(signed), Some(unsigned), None]
        }
        const fn integers(signed: Op, unsigned: Op) -> [Option<Op>; 4] {
            [None, Some(signed), Some(unsigned), None]
        }
        const fn all(float: Op, integer: Op, boolean: Op) -> [Option<Op>; 4] {
            [Some(float), Some(integer), Some(integer), Some(boolean)]
        }
        match self {
            Self::Add => ("+", numbers(Op::FAdd, Op::IAdd, Op::IAdd)),
            Self::Subtract => ("-", numbers(Op::FSub, Op::ISub, Op::ISub)),
            Self::Multiply => ("*", numbers(Op::FMul, Op::IMul, Op::IMul)),
            Self::Divide => ("/", numbers(Op::FDiv, Op::SDiv, Op::UDiv)),
            Self::Remainder => ("%", integers(Op::SMod, Op::UMod)),
            Self::ShiftLeft => ("<<", integers(Op::ShiftLeft, Op::ShiftLeft)),
            Self::ShiftRight => (">>", integers(Op::ShiftRightArithmetic, Op::ShiftRightLogical)),
            Self::And => ("&", integers(Op::BitwiseAnd, Op::BitwiseAnd)),
            Self::Or => ("|", integers(Op::BitwiseOr, Op::BitwiseOr)),
            Self::Xor => ("^", integers(Op::BitwiseXor, Op::BitwiseXor)),
            Self::Less => ("<", numbers(Op::FOrdLessThan, Op::SLessThan, Op::ULessThan)),
            Self::Greater => (">", numbers(Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan)),
            Self::LessEqual => ("<=", numbers(Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual)),
            Self::GreaterEqual => {
                (">=", numbers(Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual))
            }
            Self::Equal => ("==", all(Op::FOrdEqual, Op::IEqual, Op::LogicalEqual)),
            Self::NotEqual => ("!=", all(Op::FUnordNotEqual, Op::INotEqual, Op::LogicalNotEqual)),
            Self::LogicalXor => ("^^", [None, None, None, Some(Op::LogicalNotEqual)]),
        }
    }

    #[inline]
    fn op(self, scalar: Scalar) -> Option<Op> {
        let class = match scalar {
            Scalar::Bool => 3,
            _ if scalar.is_float() => 0,
            _ => 1 + usize::from(scalar.is_unsigned()),
        };
        self.row().1[class]
    }

    fn compares(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual | Self::Equal | Self::NotEqual)
    }
}

/// Whether two constants of one type are equal. Constants share their parts, so `equal` keeps the pairs seen.
fn are_equal(b: &mut Builder, left: Value, right: Value, equal: &mut FxHashSet<(Value, Value)>) -> bool {
    if let (Some(x), Some(y), Some(scalar)) = (b.as_bits(left), b.as_bits(right), b.type_of(left).scalar()) {
        return if scalar.is_float() { scalar.decode(x) == scalar.decode(y) } else { x == y };
    }
    // Only a null constant has no operands, and two of those are equal.
    let count = b.operands(left).len().max(b.operands(right).len()) as u32;
    !equal.insert((left, right))
        || (0..count).all(|index| {
            let (left, right) = (b.extract(left, index), b.extract(right, index));
            are_equal(b, left, right, equal)
        })
}

impl Parser<'_> {
    pub(super) fn unary(&mut self, operator: Unary, operand: Operand, span: Span) -> Parsed<Operand> {
        let Operand { ty, value, traits, flavor, .. } = self.value(operand)?;
        self.flags = traits.flags();
        let value = match operator {
            _ if flavor != Flavor::Plain => None,
            Unary::Plus if ty.is_float() || ty.is_integer() => Some(value),
            Unary::Negate if ty.is_matrix() => Some(self.by_part(ty, |this, index| {
                let column = this.extract(value, index);
                this.compute(Op::FNegate, ty.column(), &[column])
            })),
            Unary::Negate if ty.is_float() => Some(self.compute(Op::FNegate, ty, &[value])),
            Unary::Negate if ty.is_signed() => Some(self.compute(Op::SNegate, ty, &[value])),
            Unary::Negate if ty.is_integer() => {
                let zero = self.b.zero(ty);
                Some(self.compute(Op::ISub, ty, &[zero, value]))
            }
            Unary::Not if ty == Type::BOOL => Some(self.compute(Op::LogicalNot, ty, &[value])),
            Unary::Complement if ty.is_integer() => {
                self.require(&gates::INTEGER_OPERATORS, span);
                Some(self.compute(Op::Not, ty, &[value]))
            }
            _ => None,
        };
        match value {
            Some(value) => self.result(value, traits, span),
            None => {
                let spelling = ["+", "-", "!", "~"][operator as usize];
                self.fail(span, format!("`{spelling}` does not apply to {}", self.describe(ty, flavor)))
            }
        }
    }

    /// Applies an operator to two values.
    pub(super) fn binary(&mut self, operator: Binary, left: &Operand, right: &Operand, span: Span) -> Parsed<Operand> {
        let mut traits = left.traits.merge(right.traits);
        if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            traits.precision = left.traits.precision;
        }
        self.flags = traits.flags();
        let value = if left.flavor != Flavor::Plain || right.flavor != Flavor::Plain {
            None
        } else if matches!(operator, Binary::Equal | Binary::NotEqual) {
            self.equality(operator, left, right, span)
        } else {
            self.arithmetic(operator, left.value, right.value, span)
        };
        let Some(value) = value else {
            let (left, right) = (self.describe(left.ty, left.flavor), self.describe(right.ty, right.flavor));
            return self.fail(span, format!("`{}` does not apply to {left} and {right}", operator.row().0));
        };
        let mut result = self.result(value, traits, span)?;
        if left.shape == Shape::LoopIndex && operator.compares() && right.is_constant() {
            result.shape = Shape::LoopTest;
        }
        Ok(result)
    }

    fn arithmetic(&mut self, operator: Binary, left: Value, right: Value, span: Span) -> Option<Value> {
        let (left_type, right_type) = (self.b.type_of(left), self.b.type_of(right));
        if operator.row().1[0].is_none() && operator != Binary::LogicalXor {
            self.require(&gates::INTEGER_OPERATORS, span);
        }
        if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            let op = operator.op(left_type.scalar()?)?;
            let fits = right_type.is_integer() && (right_type.is_scalar() || right_type.rows() == left_type.rows());
            return fits.then(|| {
                let amount = self.widen(right, left_type.rows());
                self.compute(op, left_type, &[left, amount])
            });
        }
        let scalar = self.common_scalar(left_type, right_type)?;
        let mut op = operator.op(scalar)?;
        let (left, right) = (self.convert(left, scalar), self.convert(right, scalar));
        if matches!(op, Op::SDiv | Op::UDiv | Op::SMod | Op::UMod) && self.b[right].op.is_constant() {
            if self.b.as_splat_bits(right) == Some(0) {
                self.warn(span, "this divides by zero");
            }
            // With a negative operand the result is undefined. Constants get C's, as other compilers give them.
            if op == Op::SMod && self.b[left].op.is_constant() {
                op = Op::SRem;
            }
        }
        let (left_type, right_type) = (left_type.with_scalar(scalar), right_type.with_scalar(scalar));
        if left_type.is_scalar() && right_type.is_scalar() {
            return Some(self.compute(op, op.result_type(left_type), &[left, right]));
        }
        if operator.compares() || operator == Binary::LogicalXor {
            return None;
        }
        if op == Op::FMul && (left_type != right_type || left_type.is_matrix()) {
            return self.product(left, right, scalar);
        }
        let ty = if left_type.is_scalar() { right_type } else { left_type };
        (right_type == ty || right_type.is_scalar()).then(|| self.by_component(op, ty, left, right))
    }

    fn by_component(&mut self, op: Op, ty: Type, left: Value, right: Value) -> Value {
        let operands = [left, right].map(|value| self.widen(value, ty.rows()));
        if !ty.is_matrix() {
            return self.compute(op, ty, &operands);
        }
        self.by_part(ty, |this, index| {
            let columns =
                operands.map(|value| if this.b.type_of(value) == ty { this.extract(value, index) } else { value });
            this.compute(op, ty.column(), &columns)
        })
    }

    /// A product of floats that is not component by component.
    fn product(&mut self, left: Value, right: Value, scalar: Scalar) -> Option<Value> {
        let (a, b) = (self.b.type_of(left), self.b.type_of(right));
        if a.is_scalar() || b.is_scalar() {
            let (ty, operands) = if b.is_scalar() { (a, [left, right]) } else { (b, [right, left]) };
            let op = if ty.is_matrix() { Op::MatrixTimesScalar } else { Op::VectorTimesScalar };
            return Some(self.compute(op, ty, &operands));
        }
        let (op, ty) = match (a.is_matrix(), b.is_matrix()) {
            (true, true) if a.columns() == b.rows() => {
                (Op::MatrixTimesMatrix, Type::matrix(scalar, b.columns(), a.rows()))
            }
            (true, false) if a.columns() == b.rows() => (Op::MatrixTimesVector, a.column()),
            (false, true) if a.rows() == b.rows() => (Op::VectorTimesMatrix, Type::vector(scalar, b.columns())),
            _ => return None,
        };
        Some(self.compute(op, ty, &[left, right]))
    }

    fn equality(&mut self, operator: Binary, left: &Operand, right: &Operand, span: Span) -> Option<Value> {
        let (mut a, mut b) = (left.value, right.value);
        if left.ty != right.ty {
            let scalar = self.common_scalar(left.ty, right.ty)?;
            (left.ty.with_scalar(scalar) == right.ty.with_scalar(scalar)).then_some(())?;
            (a, b) = (self.convert(a, scalar), self.convert(b, scalar));
        }
        self.check_whole_array(left.ty, span);
        Some(self.compare(operator, a, b))
    }

    /// One Boolean for `==` or `!=` on values of one type.
    fn compare(&mut self, operator: Binary, left: Value, right: Value) -> Value {
        let ty = self.b.type_of(left);
        let (reduce, join) =
            if operator == Binary::Equal { (Op::All, Op::LogicalAnd) } else { (Op::Any, Op::LogicalOr) };
        if let Some(op) = ty.scalar().filter(|_| !ty.is_matrix()).and_then(|scalar| operator.op(scalar)) {
            let each = self.compute(op, ty.with_scalar(Scalar::Bool), &[left, right]);
            return if ty.is_scalar() { each } else { self.compute(reduce, Type::BOOL, &[each]) };
        }
        self.flags = Flags::empty();
        if self.b[left].op.is_constant() && self.b[right].op.is_constant() {
            let are_equal = are_equal(&mut self.b, left, right, &mut FxHashSet::default());
            return self.b.bool(are_equal == (operator == Binary::Equal));
        }
        let mut verdict = None;
        if self.b.types.as_array(ty).is_none() {
            for index in 0..self.b.types.part_count(ty).unwrap_or(0) {
                let (left, right) = (self.extract(left, index), self.extract(right, index));
                let part = self.compare(operator, left, right);
                verdict = Some(verdict.map_or(part, |before| self.compute(join, Type::BOOL, &[before, part])));
            }
            return verdict.unwrap_or_else(|| self.b.bool(operator == Binary::Equal));
        }
        // A long array takes a loop. Its body is filled in afterwards, since that needs the whole parser.
        let start = self.b.bool(operator == Binary::Equal);
        let (variable, left, right) =
            (self.b.local_with(start), Parts::of(&mut self.b, left), Parts::of(&mut self.b, right));
        let mut bodies = Vec::new();
        for_each_index(&mut self.b, ty, |b, index| bodies.push((b.block, left.get(b, index), right.get(b, index))));
        for (block, left, right) in bodies {
            let outer = std::mem::replace(&mut self.b.block, block);
            let (part, before) = (self.compare(operator, left, right), self.b.load(variable));
            let joined = self.b.apply(join, &[before, part]);
            self.b.store(variable, joined);
            self.b.block = outer;
        }
        self.b.load(variable)
    }

    /// GLSL 1.10 and GLSL ES 1.00 cannot assign, compare or select whole arrays.
    #[inline]
    pub(super) fn check_whole_array(&mut self, ty: Type, span: Span) {
        // GLSL ES 1.00, section 5.7, counts structs that hold arrays as well.
        if !ty.is_numeric()
            && !self.has(&gates::ARRAY_VALUES)
            && (self.b.types.as_array(ty).is_some() || (self.is_es() && self.holds_array(ty)))
        {
            self.require(&gates::ARRAY_VALUES, span);
        }
    }

    /// `target = source`, or `target OPERATOR= source`.
    pub(super) fn assign(
        &mut self,
        operator: Option<Binary>,
        target: Operand,
        source: Operand,
        span: Span,
    ) -> Parsed<Operand> {
        let place = self.assignable(&target)?;
        let mut source = self.value(source)?;
        let is_step = matches!(operator, Some(Binary::Add | Binary::Subtract)) && source.is_constant();
        if let Some(operator) = operator {
            let old = self.load(target)?;
            source = self.binary(operator, &old, &source, span)?;
        }
        self.check_whole_array(target.ty, span);
        let Some(value) = self.coerce(&source, target.ty, target.flavor) else {
            let (from, to) = (self.describe(source.ty, source.flavor), self.describe(target.ty, target.flavor));
            return self.fail(span, format!("cannot assign {from} to {to}"));
        };
        self.store(&target, place, value);
        let traits =
            Traits { depth: source.traits.depth.max(target.traits.depth), ..Traits::runtime(target.traits.precision) };
        let shape = if is_step && target.shape == Shape::LoopIndex { Shape::LoopStep } else { Shape::Other };
        Ok(Operand { shape, flavor: target.flavor, ..self.result(value, traits, span)? })
    }

    /// `++` or `--`. It gives the old value and the new one.
    pub(super) fn step(&mut self, operator: Binary, target: Operand, span: Span) -> Parsed<[Operand; 2]> {
        let place = self.assignable(&target)?;
        if !(target.ty.is_float() || target.ty.is_integer()) || target.flavor != Flavor::Plain {
            let (sign, ty) = (operator.row().0, self.describe(target.ty, target.flavor));
            return self.fail(span, format!("`{sign}{sign}` does not apply to {ty}"));
        }
        let old = self.load(target)?;
        let one =
            Operand::new(self.b.constant(target.ty.component(), 1.0), target.ty.component(), Traits::default(), span);
        let new = self.binary(operator, &old, &one, span)?;
        self.store(&target, place, new.value);
        let shape = if target.shape == Shape::LoopIndex { Shape::LoopStep } else { Shape::Other };
        let traits = Traits { constness: Constness::Runtime, ..new.traits };
        Ok([old, new].map(|operand| Operand { shape, traits, ..operand }))
    }
}
