//! Evaluates pure operations on constants: for GLSL's constant expressions, specialization and lowering alike.
//!
//! Floats are computed as `f64` and rounded once to their type. An undefined integer result, such as that of a
//! division by zero, is zero.

mod components;
mod vectors;

use smallvec::SmallVec;

pub use self::components::component;
use crate::ir::{Builder, Effect, Immediate, Instruction, Module, Op, Scalar, Type, Value, Values};

/// The constant that `instruction` gives for other `operands`, as [`fold_op`] finds it.
pub fn fold(b: &mut Builder, instruction: &Instruction, operands: &[Value]) -> Option<Value> {
    fold_op(b, instruction.op, instruction.ty, operands, instruction.immediate)
}

/// The constant that a well-typed operation gives, if it is pure and its operands are constants.
#[inline]
pub fn fold_op(b: &mut Builder, op: Op, ty: Type, operands: &[Value], immediate: Immediate) -> Option<Value> {
    let is_constant = operands.iter().all(|&operand| b[operand].op.is_constant()) && !operands.is_empty();
    if is_constant && op.effect() == Effect::Pure { evaluate(b, op, ty, operands, immediate) } else { None }
}

/// [`Builder::emit`], or the constant that the instruction would give.
#[inline]
pub fn emit(b: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Value {
    fold_op(b, op, ty, operands, Immediate::None).unwrap_or_else(|| b.emit(op, ty, operands))
}

/// [`Builder::apply`], or the constant that the instruction would give.
#[inline]
pub fn apply(b: &mut Builder, op: Op, operands: &[Value]) -> Value {
    let first = operands.first().map_or(Type::VOID, |&first| b.type_of(first));
    emit(b, op, op.result_type(first), operands)
}

/// [`Builder::convert`] for a scalar or a vector, or the constant that it would give.
#[inline]
pub fn convert(b: &mut Builder, value: Value, to: Scalar) -> Value {
    let ty = b.type_of(value);
    if ty.scalar() == Some(to) || !b[value].op.is_constant() {
        return b.convert(value, to);
    }
    let Some(mut numbers) = Numbers::of(b, value) else { return b.convert(value, to) };
    numbers.bits.iter_mut().for_each(|bits| *bits = components::convert(numbers.scalar, to, *bits));
    constant(b, ty.with_scalar(to), &numbers.bits).unwrap_or(value)
}

/// The components of a result, column after column, for an operation that [`component`] does not take.
pub fn whole(op: Op, ty: Type, operands: &[Numbers]) -> Option<Bits> {
    vectors::evaluate(op, ty, operands, Immediate::None)
}

/// The bits of several components.
pub type Bits = SmallVec<[u64; 4]>;

/// The components of a numeric constant, column after column.
pub struct Numbers {
    ty: Type,
    scalar: Scalar,
    bits: Bits,
}

impl Numbers {
    /// The components of a value of the numeric type `ty`.
    pub fn new(ty: Type, bits: Bits) -> Self {
        Self { ty, scalar: ty.scalar().unwrap_or(Scalar::Bool), bits }
    }

    fn of(module: &Module, value: Value) -> Option<Self> {
        fn gather(module: &Module, value: Value, bits: &mut Bits) {
            let ty = module.type_of(value);
            match module.operands(value) {
                [] => (0..ty.rows() * ty.columns()).for_each(|_| bits.push(module.as_bits(value).unwrap_or(0))),
                parts => parts.iter().for_each(|&part| gather(module, part, bits)),
            }
        }
        let ty = module.type_of(value);
        let mut numbers = Self { ty, scalar: ty.scalar()?, bits: Bits::new() };
        gather(module, value, &mut numbers.bits);
        Some(numbers)
    }

    /// The bits of a component. A scalar has the same ones at every index.
    fn at(&self, index: usize) -> u64 {
        self.bits[index.min(self.bits.len() - 1)]
    }
}

/// The numeric constant with these components, if they are as many as it has.
fn constant(module: &mut Module, ty: Type, bits: &[u64]) -> Option<Value> {
    if bits.len() as u32 != ty.rows() * ty.columns() {
        return None;
    }
    let Some(part) = module.types.part(ty, 0) else { return Some(module.constant_bits(ty, bits[0])) };
    let parts: Option<Values> = bits.chunks(part.rows() as usize).map(|bits| constant(module, part, bits)).collect();
    Some(module.constant_composite(ty, &parts?))
}

fn evaluate(b: &mut Builder, op: Op, ty: Type, operands: &[Value], immediate: Immediate) -> Option<Value> {
    let insert = |b: &mut Builder, replaced: u32| {
        b.types.part_count(ty)?;
        let part = |b: &mut Builder, index| if index == replaced { operands[1] } else { b.extract(operands[0], index) };
        Some(b.construct_with(ty, part))
    };
    match (op, immediate) {
        (Op::Extract, Immediate::Index(index)) => Some(b.extract(operands[0], index)),
        (Op::ExtractDynamic, _) => {
            let index = b.as_index(operands[1]).filter(|&index| index < b.type_of(operands[0]).rows());
            Some(b.extract(operands[0], index.unwrap_or(0)))
        }
        (Op::Insert, Immediate::Index(index)) => insert(b, index),
        (Op::InsertDynamic, _) => insert(b, b.as_index(operands[2]).unwrap_or(u32::MAX)),
        (Op::Construct, _) if !ty.is_vector() => Some(b.constant_composite(ty, operands)),
        (Op::CopyLogical, _) => (b.type_of(operands[0]) == ty).then_some(operands[0]),
        (Op::Select, _) if b.type_of(operands[0]).is_scalar() => {
            Some(operands[if b.as_bits(operands[0]) == Some(1) { 1 } else { 2 }])
        }
        _ => {
            let to = ty.scalar()?;
            let mut numbers = SmallVec::<[Numbers; 4]>::new();
            for &operand in operands {
                numbers.push(Numbers::of(b, operand)?);
            }
            let each =
                (0..ty.rows() * ty.columns()).map(|index| components::evaluate(op, to, &numbers, index as usize));
            let bits = each.collect::<Option<Bits>>().or_else(|| vectors::evaluate(op, ty, &numbers, immediate))?;
            constant(b, ty, &bits)
        }
    }
}
