//! Holds 8- and 16-bit integers in 32 bits, extended by their own signedness.
//!
//! Only an operation that can leave that form needs mending: its result is wrapped to the old width. Buffers must not
//! hold such integers, and extended arithmetic and dot products on them must already be expanded.

use super::retype::retype;
use crate::Result;
use crate::ir::{Builder, Edit, Immediate, Module, Op, Scalar, ScalarSet, Table, Type, Value, Values};

/// The scalars that this pass removes.
pub const NARROW: ScalarSet = ScalarSet::of(&[Scalar::I8, Scalar::U8, Scalar::I16, Scalar::U16]);

fn is_narrow(ty: Type) -> bool {
    ScalarSet::in_numeric(ty).intersects(NARROW)
}

fn widened(ty: Type) -> Type {
    match ty {
        _ if !is_narrow(ty) => ty,
        _ if ty.is_signed() => ty.with_scalar(Scalar::I32),
        _ => ty.with_scalar(Scalar::U32),
    }
}

/// Leaves no integer narrower than 32 bits.
pub fn widen_narrow_integers(module: &mut Module) -> Result<()> {
    if !module.scalars().intersects(NARROW) {
        return Ok(());
    }
    let mut old = Table::<Value, Option<Type>>::with_length(module.value_count());
    for value in (0..module.value_count()).map(Value::new) {
        let ty = module.type_of(value);
        old[value] = Some(ty);
        if let Some((bits, scalar)) = module.as_bits(value).zip(ty.scalar()).filter(|_| is_narrow(ty) && ty.is_signed())
        {
            module[value].immediate = Immediate::Bits((scalar.sign_extend(bits) as u64 & Scalar::I32.mask()).into());
        }
    }
    retype(module, |_, ty| widened(ty));
    // Replacing a value would hide its old type from its users, so those are read first.
    let mut old_operand = Table::<Value, Option<Type>>::with_length(module.value_count());
    module.walk_all(|value| old_operand[value] = module.operands(value).first().and_then(|&first| old[first]));
    module.rewrite(|b, value| {
        Ok(match (old[value], old_operand[value]) {
            (Some(to), Some(from)) if is_narrow(to) || is_narrow(from) => mend(b, value, from, to),
            _ => Edit::Keep,
        })
    })
}

/// `from` and `to` are the old types of the first operand and of the result.
fn mend(b: &mut Builder, value: Value, from: Type, to: Type) -> Edit {
    let (instruction, mut operands) = (b[value], Values::from_slice(b.operands(value)));
    let again = |b: &mut Builder, operands: &[Value]| {
        b.emit_with(instruction.op, instruction.ty, operands, instruction.immediate)
    };
    let result = match instruction.op {
        Op::Bitcast if from.rows() != to.rows() || from.is_float() || to.is_float() => repack(b, operands[0], from, to),
        Op::Bitcast | Op::UConvert | Op::SConvert => {
            b.convert(operands[0], widened(to).scalar().unwrap_or(Scalar::U32))
        }
        Op::BitCount => {
            operands[0] = zero_extend(b, operands[0], from);
            again(b, &operands)
        }
        Op::BitReverse => {
            let reversed = again(b, &operands);
            let down = if to.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical };
            shift(b, down, reversed, 32 - to.bits())
        }
        Op::IAdd
        | Op::ISub
        | Op::IMul
        | Op::SDiv
        | Op::SNegate
        | Op::SAbs
        | Op::Not
        | Op::ShiftLeft
        | Op::BitFieldInsert
        | Op::ConvertFToS
        | Op::ConvertFToU
        | Op::SubgroupIAdd
        | Op::SubgroupIMul => again(b, &operands),
        _ => return Edit::Keep,
    };
    Edit::Replace(wrap(b, result, to))
}

fn shift(b: &mut Builder, op: Op, value: Value, bits: u32) -> Value {
    let ty = b.type_of(value).with_scalar(Scalar::U32);
    let amount = b.constant(ty, bits.into());
    if bits == 0 { value } else { b.apply(op, &[value, amount]) }
}

fn zero_extend(b: &mut Builder, value: Value, old: Type) -> Value {
    b.apply_number(Op::BitwiseAnd, value, f64::from((1 << old.bits()) - 1))
}

/// The low bits of `value` that the type `old` holds, extended by its signedness.
fn wrap(b: &mut Builder, value: Value, old: Type) -> Value {
    match old {
        _ if !is_narrow(old) => value,
        _ if old.is_signed() => {
            let (offset, count) = (b.i32(0), b.i32(old.bits() as i32));
            b.apply(Op::BitFieldSExtract, &[value, offset, count])
        }
        _ => zero_extend(b, value, old),
    }
}

/// A bit cast that regroups components, by way of whole words. The result is not wrapped.
fn repack(b: &mut Builder, value: Value, from: Type, to: Type) -> Value {
    let words = pack(b, value, from);
    let word = |b: &mut Builder, bit: u32| {
        let word = b.extract(words, bit / 32);
        shift(b, Op::ShiftRightLogical, word, bit % 32)
    };
    match to.scalar() {
        Some(scalar) if scalar.bits() < 32 => b.construct_with(widened(to), |b, index| {
            let bits = word(b, index * scalar.bits());
            let part =
                b.bitcast(bits, if scalar.is_float() { Type::vector(scalar, 2) } else { widened(to).component() });
            b.extract(part, 0)
        }),
        _ => b.bitcast(words, to),
    }
}

/// The bits of a value whose old type is `from`, as one or two words.
fn pack(b: &mut Builder, value: Value, from: Type) -> Value {
    let words = Type::vector(Scalar::U32, (from.bits() * from.rows()).div_ceil(32));
    if from.bits() >= 32 {
        return b.bitcast(value, words);
    }
    let per_word = 32 / from.bits();
    b.construct_with(words, |b, word| {
        let mut packed = None;
        for index in word * per_word..from.rows().min((word + 1) * per_word) {
            let part = b.extract(value, index);
            let part = if from.is_float() { b.resize(part, 2) } else { zero_extend(b, part, from) };
            let part = b.bitcast(part, Type::U32);
            let part = shift(b, Op::ShiftLeft, part, index % per_word * from.bits());
            packed = Some(packed.map_or(part, |packed| b.apply(Op::BitwiseOr, &[packed, part])));
        }
        packed.unwrap_or(value)
    })
}
